//! The card of an external agent's request to use a tool of its own: all that it asks for, and the answer.

use daybook_look::{Icon, Tone, button, icon, label, space, surface};
use daybook_model::Who;
use daybook_model::agent::{OwnCall, Permission};
use daybook_model::approval::Status;
use daybook_model::terminal_command::spell_out;
use daybook_projections::ReviewView;
use iced::widget::text::Wrapping;
use iced::widget::{self, Id, column, container, row};
use iced::{Center, Element, Fill, Theme, padding};
use serde_json::Value;

use super::cards::{Call, review_tools};
use super::edit_card::BEGINNING_LINES;
use super::{Extent, Message, Reader, Request};
use crate::agent::terminal_card::{framed, revealed};

/// The Allow once button of the request that has waited longest.
pub const ALLOW: Id = Id::new("allow once");
/// The rest is behind the card's button, where only what is in view is laid out.
const SHOWN_BYTES_MAX: usize = 8 * 1024;

struct Particulars {
    command: String,
    /// Its other arguments, and whatever its paths and title add to those, one a line.
    details: String,
}

impl Reader {
    pub fn waiting_request(&self) -> Option<&ReviewView> {
        let reviews =
            self.transcript.active()?.tools().filter_map(|card| self.transcript.review(card.approval?));
        reviews.map(|review| &**review).find(|review| review.permission.is_some() && review.needs_person())
    }

    pub(super) fn permission_card<'a>(
        &'a self,
        review: &'a ReviewView,
        made_by: Option<Call<'a>>,
        theme: &Theme,
    ) -> Element<'a, Message> {
        let Some(Permission { agent, call, .. }) = review.permission.as_deref() else {
            let footer =
                row![self.answer(review), widget::space().width(Fill), review_tools(review, made_by)];
            let content = column![label::muted(review.absence()), footer.align_y(Center)]
                .spacing(space::SMALL)
                .padding(space::SMALL);
            return container(framed(content, review.needs_person()))
                .padding(padding::top(space::SMALL))
                .into();
        };
        let needs_person = review.needs_person();
        let (symbol, wish) = match call.kind.as_str() {
            "execute" => (Icon::SquareTerminal, "run a command"),
            "edit" => (Icon::FilePen, "change a file"),
            "delete" => (Icon::Trash2, "delete a file"),
            "move" => (Icon::FolderInput, "move a file"),
            "read" | "search" => (Icon::FileSearch, "read files"),
            "fetch" => (Icon::Globe, "use the network"),
            _ => (Icon::Wrench, "use a tool"),
        };
        let verb = if needs_person { "wants" } else { "asked" };
        let title = label::strong(format!("{} {verb} to {wish}", agent.label())).width(Fill);
        let Particulars { command, details } = Particulars::of(call);
        let is_cut = command.len().max(details.len()) > SHOWN_BYTES_MAX;
        let beginning = |text: &str| text[..text.floor_char_boundary(SHOWN_BYTES_MAX)].to_owned();
        let about = column![
            row![icon(symbol), title].spacing(space::SMALL).align_y(Center),
            (!command.is_empty()).then(|| revealed(&beginning(&command))),
            (!details.is_empty()).then(|| label::muted(beginning(&details)).wrapping(Wrapping::WordOrGlyph)),
        ];

        let preview = self.previews.get(&review.id);
        let is_whole = preview.and_then(|preview| preview.extent) == Some(Extent::Whole);
        let changes = preview.and_then(|preview| preview.changes.as_deref());
        let has_more =
            !is_whole && changes.map_or(!call.diffs.is_empty(), |changes| changes.lines() > BEGINNING_LINES);
        let show_all = has_more.then(|| {
            button::ghost("Show all changes")
                .width(Fill)
                .on_press(Message::Unfolded(review.id, Extent::Whole))
        });

        let cut = is_cut
            .then_some((Tone::Warning, "This is only the beginning. Open its arguments to read the rest."));
        let failure = made_by
            .as_ref()
            .and_then(|call| call.card?.answer.as_ref())
            .filter(|answer| answer.failed && review.has_succeeded());
        let notices = cut.into_iter().chain(failure.map(|answer| (Tone::Danger, answer.summary.as_str())));
        let caution = needs_person.then(|| {
            let words = if call.changes_files() {
                "The agent does this itself. Only a change to a note can be reverted, from its history."
            } else {
                "The agent does this itself, so Daybook cannot revert it."
            };
            container(label::caption(words))
                .padding(padding::horizontal(space::SMALL + space::HAIR).top(space::TIGHT))
        });
        let content = column![
            about
                .spacing(space::SMALL)
                .padding(padding::all(space::SMALL + space::HAIR).bottom(space::TIGHT)),
            changes.map(|changes| changes.view(theme, if is_whole { usize::MAX } else { BEGINNING_LINES })),
            show_all,
            widget::column(notices.map(|(tone, words)| surface::banner(tone, words, []).into())),
            caution,
            row![self.answer(review), widget::space().width(Fill), review_tools(review, made_by)]
                .align_y(Center)
                .padding(space::SMALL),
        ];
        container(framed(content, needs_person)).padding(padding::top(space::SMALL)).into()
    }

    /// The buttons that answer it, or else how it was answered.
    fn answer<'a>(&self, review: &ReviewView) -> Element<'a, Message> {
        let by_policy = review.decided.is_some_and(|origin| origin.by == Who::Policy);
        let (tone, symbol, words) = match review.status() {
            Status::Pending if review.needs_person() => {
                let allow =
                    button::primary("Allow once").on_press(Message::Asked(Request::Accept(review.id)));
                let is_first =
                    !self.is_past && self.waiting_request().is_some_and(|first| first.id == review.id);
                let reject = button::secondary("Reject").on_press(Message::Asked(Request::Reject(review.id)));
                return row![if is_first { allow.id(ALLOW) } else { allow }, reject]
                    .spacing(space::SMALL)
                    .into();
            }
            Status::OutcomeUnknown => {
                return button::secondary("Mark as reviewed")
                    .on_press(Message::Asked(Request::Resolve(review.id)))
                    .into();
            }
            Status::Pending => (Tone::Muted, Icon::Ellipsis, "Deciding"),
            Status::Accepted { .. } | Status::Applied if by_policy => {
                (Tone::Success, Icon::ShieldCheck, "Auto-approved")
            }
            Status::Accepted { .. } | Status::Applied => (Tone::Success, Icon::Check, "Allowed once"),
            Status::Rejected => (Tone::Muted, Icon::X, "Rejected"),
            Status::Withdrawn => (Tone::Muted, Icon::Undo2, "Withdrawn"),
            Status::Lapsed(_) | Status::Conflict => {
                (Tone::Muted, Icon::Hourglass, "Lapsed: the agent stopped waiting")
            }
            Status::Reviewed => (Tone::Muted, Icon::Eye, "Outcome reviewed"),
        };
        label::chip(tone, Some(symbol), words)
    }
}

impl Particulars {
    fn of(call: &OwnCall) -> Self {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (mut command, mut details) = (String::new(), Vec::new());
        match serde_json::from_str(&call.input) {
            // A diff says all that the arguments do.
            _ if !call.diffs.is_empty() => {}
            Ok(Value::Object(mut arguments)) => {
                command = arguments.shift_remove("command").as_ref().map(text).unwrap_or_default();
                details.extend(arguments.iter().map(|(name, value)| format!("{name}: {}", text(value))));
            }
            _ => command.clone_from(&call.input),
        }
        // Some agents give a command only as the title.
        if command.is_empty() && call.kind == "execute" {
            command.clone_from(&call.title);
        }
        for extra in call.paths.iter().chain(call.diffs.is_empty().then_some(&call.title)) {
            let says = |said: &String| said.contains(extra.trim_matches('`'));
            if !details.iter().chain([&command]).chain(call.diffs.iter().map(|diff| &diff.path)).any(says) {
                details.push(extra.clone());
            }
        }
        Self { command, details: details.iter().map(|line| spell_out(line)).collect::<Vec<_>>().join("\n") }
    }
}
