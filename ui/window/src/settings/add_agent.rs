//! Add an agent: approving a reviewed package, and taking that back.

use daybook_engine::{Adapter, Standing};
use daybook_look::{Icon, Tone, button, icon, label, size, space, surface};
use daybook_model::agent::{Agent, NOT_SANDBOXED};
use iced::widget::{Column, column, container, row};
use iced::{Center, Element, Fill};

use super::parts::{group, remark};
use super::{Context, Message, Place, Request, Settings};

const TERM_WIDTH: f32 = 76.0;

impl Settings {
    pub(super) fn add_agent<'a>(&'a self, context: Context<'a>) -> Column<'a, Message> {
        let about =
            "A coding agent can answer in place of a model. It signs in and bills through its own account.";
        let cards =
            Agent::ALL.map(|agent| self.with_problem(Place::Agent(agent), self.agent(agent, context)).into());
        group("Add an agent", about).push(Column::with_children(cards).spacing(space::SMALL))
    }

    /// The button that comes first on a card always has the card's ID, so the keyboard stays with it.
    fn agent<'a>(&self, agent: Agent, context: Context<'a>) -> Element<'a, Message> {
        let (adapter, id) = (Adapter::of(agent), Place::Agent(agent).id());
        let standing = context.overview.settings.standing(agent);
        let is_confirming = standing == Standing::NotAdded && self.adding == Some(agent);
        let detail = match standing {
            Standing::Added => "Select it in Run with to connect".into(),
            _ => format!("Version {} · needs Node.js {} or newer", adapter.version, adapter.node_min),
        };
        let controls = match standing {
            Standing::NotAdded if is_confirming => row![],
            Standing::NotAdded => {
                row![button::secondary("Add").id(id.clone()).on_press(Message::Adding(agent, true))]
            }
            Standing::Added | Standing::Selected => {
                let remove =
                    context.overview.locks_all_routes().is_none().then_some(Request::RemoveAgent(agent));
                row![
                    button::secondary("Added").icon(Icon::Check),
                    button::ghost("Remove").id(id.clone()).on_press_maybe(remove.map(Message::Asked)),
                ]
            }
        };
        let title = row![
            icon(Icon::Bot).size(size::NOTE),
            column![label::strong(agent.label()), label::caption(detail)].width(Fill),
            controls.spacing(space::TIGHT),
        ];
        let confirmation = is_confirming.then(|| {
            let term = |name, value: String| {
                row![container(label::muted(name)).width(TERM_WIDTH), label::code(value)].align_y(Center)
            };
            let terms = column![
                term("Package", adapter.package.clone()),
                term("Version", adapter.version.clone()),
                term("Command", adapter.command()),
            ];
            let download = format!(
                "It is downloaded from npm, about {} MB, when you first select it.",
                adapter.megabytes
            );
            let approve =
                button::primary("Approve and add").id(id).on_press(Message::Asked(Request::AddAgent(agent)));
            column![
                surface::divider(),
                terms.spacing(space::TIGHT),
                label::muted(download),
                remark(Tone::Warning, NOT_SANDBOXED),
                row![approve, button::secondary("Cancel").on_press(Message::Adding(agent, false))]
                    .spacing(space::SMALL),
            ]
            .spacing(space::MEDIUM)
        });
        surface::card(
            column![title.spacing(space::MEDIUM).align_y(Center), confirmation].spacing(space::MEDIUM),
        )
        .into()
    }
}
