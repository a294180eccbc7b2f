//! The conversation and the draft, side by side where there is room.

use daybook_engine::Plugins;
use daybook_engine::plugins::{Invalid, Plugin};
use daybook_look::keys::{When, keys};
use daybook_look::{Icon, Tone, button, choice, elided, font, label, size, space, surface};
use iced::keyboard::key::Named;
use iced::widget::{self, Id, column, container, row};
use iced::{Center, Element, Fill, Theme};

use super::{Builder, InBuilder, Message};
use crate::agent;
use crate::panes::slot;
use crate::plugins::{code, summary};
use crate::workspace::Workspace;

const SIDE_BY_SIDE_WIDTH_MIN: f32 = 640.0;
pub(super) const DRAFT: Id = Id::new("plugin draft");
pub(super) const BODY: Id = Id::new("plugin draft body");
const CONVERSATION_WIDTH_MIN: f32 = 290.0;
const CONVERSATION_WIDTH_MAX: f32 = 520.0;
const CONVERSATION_SHARE: f32 = 0.42;
/// Every line that is shown is laid out, also while a reply streams beside it.
const LINES_SHOWN_MAX: usize = 400;
const ARROW_STEP: f32 = 42.0;
const PAGE_STEP: f32 = 8.0 * ARROW_STEP;

impl Builder {
    pub fn view<'a>(
        &'a self,
        workspace: &Workspace,
        installed: Option<&Plugins>,
        width: f32,
        theme: &Theme,
    ) -> Element<'a, Message> {
        let header = container(self.agent.header(workspace)).center_y(size::BAR);
        let conversation =
            Element::from(column![header, self.agent.view(workspace, theme)]).map(Message::Agent);
        let conversation = container(conversation).height(Fill).style(surface::panel);
        let draft = (!self.draft.files.is_empty()).then(|| self.draft_view(installed));
        if width < SIDE_BY_SIDE_WIDTH_MIN {
            return column![conversation, draft.map(|draft| column![surface::divider(), draft])].into();
        }
        let draft = draft.unwrap_or_else(|| {
            let advice = "The plugin's code and permissions appear here as the model writes them.";
            surface::empty_state(Icon::FileCode, "No files yet", advice, [])
        });
        let share =
            (width * CONVERSATION_SHARE).clamp(CONVERSATION_WIDTH_MIN, CONVERSATION_WIDTH_MAX).round();
        row![conversation.width(share), surface::vertical_divider(), draft].into()
    }

    pub fn dialog(&self) -> Option<Element<'_, Message>> {
        Some(self.agent.dialog()?.map(Message::Agent))
    }

    fn draft_view(&self, installed: Option<&Plugins>) -> Element<'_, Message> {
        let draft = &self.draft;
        let findings = draft.verdict.as_ref().map(|verdict| match verdict {
            Ok(plugin) => summary(plugin.manifest()),
            Err(invalid) => self.problems(invalid),
        });
        let pill = |path: &String| {
            choice::pill(path.clone(), *path == draft.shown, Some(Message::FileChosen(path.clone())))
        };
        let files = widget::row(draft.files.keys().map(pill)).spacing(space::TIGHT).wrap();
        let body = column![slot(findings), files, draft.files.get(&draft.shown).map(|text| file(text))];
        let body = surface::scroll(body.spacing(space::MEDIUM).padding(space::LARGE)).id(BODY).height(Fill);
        let body = keys(body, When::Focused, |press| {
            Some(Message::ScrolledBy(match press.plain()? {
                Named::ArrowUp => -ARROW_STEP,
                Named::ArrowDown => ARROW_STEP,
                Named::PageUp => -PAGE_STEP,
                Named::PageDown => PAGE_STEP,
                _ => return None,
            }))
        });
        column![self.draft_header(installed), surface::divider(), body.focusable(DRAFT, |_| None)].into()
    }

    fn draft_header(&self, installed: Option<&Plugins>) -> Element<'_, Message> {
        let plugin = self.draft.plugin();
        let present = plugin.zip(installed).and_then(|(plugin, list)| list.named(&plugin.manifest().id));
        let is_installed = present.is_some_and(|present| Some(&present.plugin) == plugin);
        let status = match &self.draft.verdict {
            None => label::chip(Tone::Muted, Some(Icon::CircleDashed), "Checking…"),
            Some(Err(_)) if self.is_being_written() => {
                label::chip(Tone::Muted, Some(Icon::CircleDashed), "Unfinished")
            }
            Some(Err(_)) => label::chip(Tone::Danger, Some(Icon::CircleAlert), "Not valid"),
            Some(Ok(_)) if is_installed => label::chip(Tone::Success, Some(Icon::PackageCheck), "Installed"),
            Some(Ok(_)) => label::chip(Tone::Success, Some(Icon::CircleCheck), "Valid"),
        };
        let review = match present {
            Some(_) if is_installed => button::secondary("Review"),
            Some(_) => button::primary("Review and update"),
            None => button::primary("Review and install"),
        };
        let name = plugin
            .map(Plugin::manifest)
            .map_or("Draft".into(), |manifest| format!("{} {}", manifest.name, manifest.version));
        let header = row![
            elided(name).font(font::SEMIBOLD).tone(Tone::Plain),
            status,
            review.on_press_maybe(plugin.map(|_| Message::Command(InBuilder::Review)))
        ];
        container(header.spacing(space::SMALL).align_y(Center))
            .center_y(size::BAR)
            .padding([0.0, space::LARGE])
            .into()
    }

    fn problems<'a>(&self, invalid: &'a Invalid) -> Element<'a, Message> {
        let tone = if self.is_being_written() { Tone::Muted } else { Tone::Danger };
        let problems = invalid.problems.iter().map(|problem| surface::banner(tone, problem, []).into());
        let suggestion =
            Message::Agent(agent::Message::Suggested("Validate the draft, and mend what is wrong."));
        let ask = (!self.is_being_written()).then(|| button::secondary("Ask for a fix").on_press(suggestion));
        widget::column(problems).push(ask).spacing(space::SMALL).into()
    }

    fn is_being_written(&self) -> bool {
        self.agent.transcript().active().is_some()
    }
}

fn file(text: &str) -> Element<'_, Message> {
    let shown: usize = text.split_inclusive('\n').take(LINES_SHOWN_MAX).map(str::len).sum();
    let rest = (shown < text.len()).then(|| label::caption("The rest of this file is in the review."));
    column![code(&text[..shown], 1), rest].spacing(space::SMALL).into()
}
