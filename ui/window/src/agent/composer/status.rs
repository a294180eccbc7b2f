//! The cards that stand in for the message field until its destination is ready.

use daybook_backends::routes::{Field, Unavailable};
use daybook_engine::Error;
use daybook_look::button::{self, Button};
use daybook_look::{Icon, Tone, elided, field, icon, label, space, surface};
use daybook_model::route::Provider;
use iced::widget::text::IntoFragment;
use iced::widget::{self, Column, column, row};
use iced::{Center, Element};

use super::{Composer, Destination, Menu, Message as Outer, Obstacle, Request};
use crate::setup::{Change, KeyForm};

/// The setup card offers this many local models. Run with lists them all.
const LOCAL_MODELS_SHOWN: usize = 3;

/// What has been entered on a status card.
#[derive(Default)]
pub struct Setup {
    /// Whose key it is, when the route does not say.
    provider: Option<Provider>,
    key: KeyForm,
    address: String,
}

#[derive(Clone)]
pub enum Message {
    ProviderChosen(Provider),
    KeyTyped(String),
    AddressTyped(String),
}

impl Setup {
    pub fn update(&mut self, message: Message) {
        match message {
            Message::ProviderChosen(provider) => self.provider = Some(provider),
            Message::KeyTyped(key) => self.key.typed = key,
            Message::AddressTyped(address) => self.address = address,
        }
    }

    pub fn answered(&mut self, outcome: &Result<(), Error>) {
        match outcome {
            // This also keeps one provider's key from turning up on another's card.
            Ok(()) => *self = Self::default(),
            Err(error) => self.key.failed(error),
        }
    }
}

impl Composer {
    pub(super) fn status_card<'a>(
        &'a self,
        obstacle: &'a Obstacle,
        destination: &'a Destination,
    ) -> Column<'a, Outer> {
        let ask = |request| Some(Outer::Asked(request)).filter(|_| destination.lock.is_none());
        let only = |name, request| button::primary(name).id(self.id.clone()).on_press(Outer::Asked(request));
        let other_model =
            || button::secondary("Choose another model").on_press(Outer::MenuOpened(Menu::RunWith));
        let card = match obstacle {
            Obstacle::Unsaved(cause) => {
                let words = format!("Nothing is lost while this window stays open. The cause: {cause}");
                return heading(Icon::HardDrive, Tone::Danger, "This conversation is not saved", words)
                    .push(only("Retry", Request::RetrySave));
            }
            Obstacle::Agent(connection) => {
                return self.agent_card(connection, destination.has_sign_in_terminal);
            }
            Obstacle::Damaged => {
                let words = "Part of it was lost, so it can be read and exported but not continued.";
                heading(Icon::TriangleAlert, Tone::Warning, "This conversation is damaged", words)
                    .push(only("New thread", Request::NewThread))
            }
            Obstacle::OutOfCredit(provider) => {
                let words = "Add credit or ask whoever manages the account, then continue.";
                heading(Icon::Wallet, Tone::Warning, format!("{} is out of credit", provider.label()), words)
                    .push(buttons([only("Continue", Request::CheckAgain), other_model()]))
            }
            Obstacle::KeyRefused(provider) => {
                let title = format!("{} refused the key", provider.label());
                heading(
                    Icon::KeyRound,
                    Tone::Danger,
                    title,
                    "It may be mistyped, expired or revoked. Paste another.",
                )
                .push(self.key_form(
                    *provider,
                    false,
                    button::ghost("Keep this key").on_press_maybe(ask(Request::CheckAgain)),
                    ask,
                ))
            }
            Obstacle::Unavailable(reason) => match reason {
                Unavailable::NoProvider | Unavailable::Keychain { provider: None, .. } => {
                    self.first_setup(reason, destination, ask)
                }
                Unavailable::NoKey(provider) | Unavailable::Keychain { provider: Some(provider), .. } => {
                    let title = format!("Connect {}", provider.label());
                    heading(
                        Icon::KeyRound,
                        Tone::Accent,
                        title,
                        "Paste an API key. Your prompts and the notes they use go to this provider.",
                    )
                    .push(self.new_key(*provider, reason, ask))
                }
                Unavailable::NoLocalServer { .. }
                | Unavailable::NotOnThisMachine(_)
                | Unavailable::InvalidAddress(Provider::Local) => {
                    heading(Icon::Laptop, Tone::Warning, "No local server", reason.to_string())
                        .push(self.address_form(Field::LocalUrl, ask))
                }
                Unavailable::NoGateway | Unavailable::InvalidAddress(Provider::Gateway) => {
                    let words = "Enter the http or https address of your organisation's OpenAI-compatible gateway. Its key comes next.";
                    heading(Icon::Network, Tone::Accent, "Set up the gateway", words)
                        .push(self.address_form(Field::GatewayUrl, ask))
                }
                Unavailable::ModelBlocked(_) => {
                    heading(Icon::Ban, Tone::Danger, "This model is blocked", reason.to_string())
                        .push(other_model().filled().id(self.id.clone()))
                }
                _ => heading(Icon::CircleAlert, Tone::Warning, "This model is not ready", reason.to_string())
                    .push(buttons([only("Check again", Request::CheckAgain), other_model()])),
            },
        };
        card.push(destination.lock.map(label::caption))
    }

    fn first_setup<'a>(
        &'a self,
        reason: &Unavailable,
        destination: &'a Destination,
        ask: impl Ask,
    ) -> Column<'a, Outer> {
        let chosen = self.setup.provider.unwrap_or(Provider::OpenAi);
        let choice = |provider: Provider| {
            button::ghost(provider.label())
                .selected(provider == chosen)
                .on_press(Outer::Setup(Message::ProviderChosen(provider)))
        };
        let servers = destination.local_servers.iter();
        let models = servers.flat_map(|server| server.models.iter().map(move |model| (server, model)));
        let local = models.take(LOCAL_MODELS_SHOWN).map(|(server, model)| {
            let pick = ask(Request::Setup(Change::Local { url: server.url.clone(), model: model.clone() }));
            let content = row![icon(Icon::Laptop), elided(model).tone(Tone::Plain), label::caption("Local")];
            let line = button::list_row(content.spacing(space::SMALL).align_y(Center), false)
                .on_press_maybe(pick.clone());
            match pick {
                Some(pick) => button::focusable(line, pick),
                None => line.into(),
            }
        });
        let none_found = destination.local_servers.is_empty().then(|| {
            let advice =
                label::caption("No account? Start Ollama, LM Studio or llama.cpp.").width(iced::Fill);
            row![advice, button::ghost("Look again").on_press(Outer::Asked(Request::FindLocalServers))]
                .align_y(Center)
        });
        heading(
            Icon::Sparkles,
            Tone::Accent,
            "Set up the assistant",
            "Paste an API key, or use a model on this machine.",
        )
        .push(row![choice(Provider::OpenAi), choice(Provider::Anthropic)].spacing(space::TIGHT))
        .push(self.new_key(chosen, reason, ask))
        .push(surface::divider())
        .push(widget::column(local).push(none_found))
    }

    fn new_key<'a>(&'a self, provider: Provider, reason: &Unavailable, ask: impl Ask) -> Column<'a, Outer> {
        let cause = matches!(reason, Unavailable::Keychain { .. }).then(|| reason.to_string());
        let find = button::ghost("Check for a saved key")
            .on_press_maybe(ask(Request::Setup(Change::FindKey(provider))));
        let form = self.key_form(provider, cause.is_some(), find, ask);
        form.push(cause.map(|cause| label::caption(cause).style(label::toned(Tone::Warning))))
    }

    fn key_form<'a>(
        &'a self,
        provider: Provider,
        lacks_keychain: bool,
        other: Button<'a, Outer>,
        ask: impl Ask,
    ) -> Column<'a, Outer> {
        let typed = |key| Outer::Setup(Message::KeyTyped(key));
        let (input, submit) =
            self.setup.key.view(provider, lacks_keychain, typed, |change| ask(Request::Setup(change)));
        column![input.id(self.id.clone()), buttons([submit, other])].spacing(space::SMALL)
    }

    fn address_form(&self, field: Field, ask: impl Ask) -> Column<'_, Outer> {
        let address = self.setup.address.trim();
        let save =
            ask(Request::Setup(Change::Enter(field, address.to_owned()))).filter(|_| !address.is_empty());
        let input = field::input(field.example(), &self.setup.address)
            .id(self.id.clone())
            .on_input(|address| Outer::Setup(Message::AddressTyped(address)))
            .on_submit_maybe(save.clone());
        let again = (field == Field::LocalUrl)
            .then(|| button::secondary("Look again").on_press(Outer::Asked(Request::CheckAgain)));
        column![
            input,
            buttons([button::primary("Use this address").on_press_maybe(save)].into_iter().chain(again))
        ]
        .spacing(space::SMALL)
    }
}

/// Gives the message for a request, unless routes are locked.
trait Ask: Fn(Request) -> Option<Outer> + Copy {}
impl<Function: Fn(Request) -> Option<Outer> + Copy> Ask for Function {}

pub fn heading<'a>(
    symbol: Icon,
    tone: Tone,
    title: impl IntoFragment<'a>,
    words: impl IntoFragment<'a>,
) -> Column<'a, Outer> {
    let title = row![icon(symbol).style(label::toned(tone)), label::strong(title)]
        .spacing(space::SMALL)
        .align_y(Center);
    column![column![title, label::muted(words)].spacing(space::TIGHT)].spacing(space::SMALL)
}

pub fn buttons<'a>(buttons: impl IntoIterator<Item = Button<'a, Outer>>) -> Element<'a, Outer> {
    widget::row(buttons.into_iter().map(Into::into)).spacing(space::SMALL).wrap().into()
}
