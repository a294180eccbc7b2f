//! A provider's key: whether there is one, and adding, replacing and removing it.

use daybook_backends::routes::Field;
use daybook_engine::KeyStatus;
use daybook_look::{Tone, button, label, space};
use daybook_model::route::Provider;
use iced::widget::{column, row};
use iced::{Center, Element};

use super::parts::{flow, named, remark};
use super::{Context, Message, Place, Request, Settings};
use crate::dialog;
use crate::setup::{Change, KeyForm};

impl Settings {
    pub(super) fn key<'a>(
        &'a self,
        name: &'a str,
        provider: Provider,
        context: Context<'a>,
    ) -> Element<'a, Message> {
        let status = self.keys.get(&provider);
        let has_key = matches!(status, Some(Ok(KeyStatus::Saved | KeyStatus::Held)));
        let routes = &context.overview.settings.routes;
        let is_gateway = provider == Provider::Gateway;
        // The key is tied to the saved address, which must be the one that the user is looking at.
        let lacks_address =
            is_gateway && (routes.gateway_origin().is_none() || self.drafts.contains_key(&Field::GatewayUrl));
        let words = match status {
            _ if lacks_address => remark(Tone::Muted, "Save the address first."),
            _ if is_gateway && has_key && !routes.gateway_key_applies() => {
                let other = routes.gateway_key_origin.as_deref().unwrap_or("another gateway");
                let words = format!(
                    "The key was entered for {other}, so it is not sent here. Enter this gateway's key."
                );
                remark(Tone::Warning, words)
            }
            None => remark(Tone::Muted, "Asking the keychain…"),
            Some(Ok(KeyStatus::Missing)) => remark(Tone::Muted, "No key"),
            Some(Ok(KeyStatus::Saved)) => {
                remark(Tone::Success, "Saved in the keychain. Paste another to replace it.")
            }
            Some(Ok(KeyStatus::Held)) => {
                remark(Tone::Success, "Held for this run. It is forgotten when Daybook closes.")
            }
            Some(Err(_)) if self.problems.contains_key(&Place::Key(provider)) => {
                remark(Tone::Muted, "The keychain cannot be read.")
            }
            Some(Err(error)) => remark(Tone::Warning, error.to_string()),
        };
        let (input, submit) = self.key_forms.get(&provider).unwrap_or(&KeyForm::default()).view(
            provider,
            matches!(status, Some(Err(_))),
            move |typed| Message::KeyTyped(provider, typed),
            |change| context.ask(change).filter(|_| !lacks_address),
        );
        let find = context.ask(Change::FindKey(provider));
        let remove = find.as_ref().map(|_| Message::AskToRemove(provider));
        let others = [
            Some(button::secondary("Check for a saved key").on_press_maybe(find)),
            has_key.then(|| button::secondary("Remove…").on_press_maybe(remove)),
        ];
        let line = row![input.id(Place::Key(provider).id()), submit].spacing(space::SMALL).align_y(Center);
        let form = column![line, words, flow(others.into_iter().flatten().map(Into::into))];
        named(name, self.with_problem(Place::Key(provider), form.spacing(space::SMALL))).into()
    }
}

pub fn remove_dialog<'a>(provider: Provider) -> Element<'a, Message> {
    let words = "It is deleted from this machine's keychain, and Daybook has no other copy. It stays valid at the provider.";
    let remove = Message::Asked(Request::Setup(Change::RemoveKey(provider)));
    let buttons = [
        button::secondary("Cancel").on_press(Message::Dismissed).id(dialog::FIRST),
        button::danger("Remove the key").on_press(remove),
    ];
    let title = format!("Remove the {} key?", provider.label());
    dialog::view(title, label::muted(words), buttons.map(Into::into), Message::Dismissed)
}
