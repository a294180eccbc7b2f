//! Models: the assistant's route, and what each provider needs.

use daybook_backends::catalog;
use daybook_backends::routes::{Field, Unavailable};
use daybook_engine::Error;
use daybook_look::{Tone, button, choice, label, space};
use daybook_model::route::{Provider, Route};
use iced::Element;
use iced::widget::{Column, column};

use super::parts::{flow, group, indented, named, remark};
use super::{Context, Message, Place, Settings};
use crate::setup::{Change, RouteOption, Standing, route_options};

impl Settings {
    pub(super) fn models<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let keys = group(
            "API keys",
            "Keys go to the system keychain, never to a file. A key is first tried when you send.",
        )
        .push(overridden(Provider::OpenAi, context))
        .push(self.key("OpenAI", Provider::OpenAi, context))
        .push(overridden(Provider::Anthropic, context))
        .push(self.key("Anthropic", Provider::Anthropic, context));
        column![self.route(context), keys.spacing(space::LARGE), self.local(context), self.gateway(context)]
    }

    fn route<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let route = context.overview.settings.route();
        let resolved = self.resolved.iter().flatten().next().map(|(_, model)| model.as_str());
        let servers = self.servers.iter().flatten().next().map_or(&[][..], Vec::as_slice);
        let options = route_options(&route, resolved, servers);
        let pill = |option: &RouteOption| match &option.standing {
            Standing::Offered(change) | Standing::NoneFound(change) => {
                choice::pill(option.name.clone(), option.is_current, context.ask(change.clone()))
            }
            Standing::Saved(why) => choice::pill(format!("{} · {why}", option.name), true, None),
        };
        let rows = Provider::ALL.map(|provider| {
            let own = options.iter().filter(|option| option.provider == provider);
            named(provider.label(), flow(own.map(pill))).into()
        });
        let is_auto = route == Route::Auto;
        let name = if is_auto { "Auto" } else { "Reset to Auto" };
        let auto = named("Default", choice::pill(name, is_auto, context.ask(Change::Route(Route::Auto))));
        group(
            "Assistant model",
            "Auto uses the provider whose key you connected last. A model that you pick is never swapped.",
        )
        .push(column![auto].extend(rows).spacing(space::SMALL))
        .push(self.with_problem(Place::Route, self.outcome(is_auto, context)))
    }

    /// Who would answer now, and why.
    fn outcome<'a>(&'a self, is_auto: bool, context: Context<'a>) -> Element<'a, Message> {
        if let Route::Agent { agent, .. } = context.overview.settings.route() {
            return remark(
                Tone::Success,
                format!("Prompts go to {}, which was picked in Run with.", agent.label()),
            );
        }
        let (provider, model) = match &self.resolved {
            None => return remark(Tone::Muted, "Checking…"),
            Some(Err(Error::Route(
                Unavailable::NoProvider | Unavailable::Keychain { provider: None, .. },
            ))) => {
                return remark(
                    Tone::Muted,
                    "Auto has no key to use yet. Add one below, or pick a Local model.",
                );
            }
            Some(Err(Error::Route(Unavailable::NoKey(provider)))) => {
                return remark(Tone::Warning, format!("{} needs a key. Add it below.", provider.label()));
            }
            Some(Err(error)) => return remark(Tone::Warning, error.to_string()),
            Some(Ok((provider, model))) => (*provider, catalog::label(*provider, model)),
        };
        let name = provider.label();
        let words = match context.overview.settings.routes.last_connected {
            _ if !is_auto => format!("Prompts go to {name} · {model}."),
            Some(last) if last == provider => {
                format!("Auto resolves to {model}, because you connected {name} last.")
            }
            _ => format!("Auto resolves to {model}, because {name} is the first provider with a key."),
        };
        remark(Tone::Success, words)
    }

    fn local<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let found = match &self.servers {
            None => vec![remark(Tone::Muted, "Looking…")],
            Some(Err(error)) => vec![remark(Tone::Warning, error.to_string())],
            Some(Ok(servers)) if servers.is_empty() => vec![remark(Tone::Muted, "No server answered.")],
            Some(Ok(servers)) => Vec::from_iter(servers.iter().map(|server| match server.models.len() {
                0 => remark(Tone::Warning, format!("{} has no chat model loaded.", server.url)),
                1 => remark(Tone::Success, format!("{} has 1 model.", server.url)),
                count => remark(Tone::Success, format!("{} has {count} models.", server.url)),
            })),
        };
        let found = column![
            Column::with_children(found),
            button::secondary("Look again").on_press(Message::LookAgain)
        ];
        let about = "A model server on this machine. Without an address, Daybook looks for llama.cpp, Ollama and LM Studio.";
        let default =
            label::caption("For when no model is picked above. Left empty, it is the server's first.");
        group("Local", about)
            .push(overridden(Provider::Local, context))
            .push(self.entry("Address", Field::LocalUrl, context))
            .push(indented(found.spacing(space::SMALL)))
            .push(
                column![self.entry("Model", Field::LocalModel, context), indented(default)]
                    .spacing(space::TIGHT),
            )
    }

    fn gateway<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let tiers = catalog::models(Provider::Gateway).iter();
        let tiers = tiers.map(|tier| self.entry(&tier.label, Field::GatewayTier(&tier.id), context));
        group("Gateway", "An OpenAI-compatible gateway that your organisation runs. It takes text only.")
            .push(overridden(Provider::Gateway, context))
            .push(self.entry("Address", Field::GatewayUrl, context))
            .push(self.key("Key", Provider::Gateway, context))
            .push(label::muted("The gateway's model name for each tier."))
            .push(Column::with_children(tiers).spacing(space::SMALL))
    }
}

fn overridden(provider: Provider, context: Context<'_>) -> Option<Element<'_, Message>> {
    let (names, route) = (context.variables.names(provider).join(" and "), provider.label());
    let words =
        format!("Daybook was started with {names}, which the {route} route uses in place of what is saved.");
    (!names.is_empty()).then(|| remark(Tone::Accent, words))
}
