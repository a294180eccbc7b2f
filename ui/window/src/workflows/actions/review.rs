//! The approval of Gmail drafts or a custom action: exactly what would leave, the decision, and how it ended.

use daybook_engine::{PreparedAction, Readiness};
use daybook_inspect::zoned;
use daybook_look::{Icon, Tone, button, font, icon, label, palette, radius, size, space, surface};
use daybook_model::ApprovalId;
use daybook_model::approval::{Kind, Status};
use daybook_model::attempt::Attempt;
use daybook_model::gmail::{Batch, GmailDraft};
use daybook_projections::{Inbox, ReviewView};
use iced::widget::text::Wrapping;
use iced::widget::{Column, Id, Text, column, container, row};
use iced::{Center, Element, Fill, border};

use super::{Message, Preview, Request};
use crate::dialog;

/// What a dialog's margins, title and buttons take of the window's height.
const FRAME_HEIGHT: f32 = 240.0;
const NOTICE_HEIGHT: f32 = 65.0;
const SCROLL_HEIGHT_MIN: f32 = 120.0;
const FIELD_NAME_WIDTH: f32 = 56.0;

pub struct Review {
    pub id: ApprovalId,
    pub preview: Option<Preview>,
    pub readiness: Option<Readiness>,
    /// Why the last decision was not taken.
    pub problem: Option<String>,
}

impl Review {
    pub fn new(id: ApprovalId) -> Self {
        Self { id, preview: None, readiness: None, problem: None }
    }

    pub fn view<'a>(&'a self, inbox: &'a Inbox, window_height: f32) -> Option<Element<'a, Message>> {
        let review = inbox.get(self.id)?;
        let (what, caution) = match &self.preview {
            None => (column![label::muted("Opening…")], None),
            Some(Preview::Unreadable(cause)) => (column![label::muted(cause)], None),
            Some(Preview::Drafts(batch)) => (drafts(batch, review), batch.caution()),
            Some(Preview::Action(prepared)) => (
                action(review, prepared.as_deref()),
                prepared.as_ref().and_then(|prepared| prepared.caution()),
            ),
        };
        let is_pending = review.status() == Status::Pending;
        let needs_sign_in =
            is_pending && self.readiness.is_some_and(|readiness| readiness != Readiness::Connected);
        let banner = |tone, words: String| Element::from(surface::banner(tone, words, []));
        let problem = self.problem.as_ref().or(review.problem.as_ref()).filter(|_| review.needs_person());
        let notices = [
            caution.filter(|_| is_pending).map(|caution| banner(Tone::Warning, caution.into())),
            problem.map(|problem| banner(Tone::Danger, problem.clone())),
            standing(review).map(|(tone, words)| banner(tone, words)),
        ];
        let body =
            bounded(what.spacing(space::MEDIUM), notices.into_iter().flatten().collect(), window_height);

        let ask = |request: fn(ApprovalId) -> Request| Message::Ask(request(self.id));
        let close = |name| button::ghost(name).on_press(Message::Dismissed);
        let buttons = match review.status() {
            Status::Pending => {
                let approve = match &self.preview {
                    _ if needs_sign_in => button::primary("Connect Gmail…").on_press(Message::OpenGmail),
                    Some(Preview::Drafts(batch)) => {
                        let left = batch.drafts.len() - review.gmail_effect.created();
                        let words =
                            if left == 1 { "Create draft".into() } else { format!("Create {left} drafts") };
                        button::primary(words).on_press(ask(Request::Accept))
                    }
                    Some(Preview::Action(Some(_))) => {
                        button::primary("Approve").on_press(ask(Request::Accept))
                    }
                    _ => button::primary("Approve"),
                };
                vec![close("Later"), button::secondary("Reject").on_press(ask(Request::Reject)), approve]
            }
            Status::OutcomeUnknown => {
                vec![close("Later"), button::secondary("Mark as reviewed").on_press(ask(Request::Resolve))]
            }
            _ => vec![button::secondary("Close").on_press(Message::Dismissed)],
        };
        Some(dialog::wide(
            title(review),
            body,
            [crate::timeline::link(ask(Request::Timeline))].into_iter().chain(buttons).map(Into::into),
            Message::Dismissed,
        ))
    }
}

/// Whether it is one of the kinds that are reviewed here.
pub fn is_outside(review: &ReviewView) -> bool {
    matches!(review.kind(), Kind::Gmail | Kind::Action)
}

/// Stands beside a step while its approval is open.
pub fn card<'a, Outer: Clone + 'a>(review: &ReviewView, first: Id, open: Outer) -> Element<'a, Outer> {
    let symbol = if review.kind() == Kind::Gmail { Icon::Mail } else { Icon::Zap };
    let content = column![
        row![icon(symbol), label::strong(title(review))].spacing(space::SMALL).align_y(Center),
        label::muted(format!("{}.", review.account())),
        button::primary("Review…").id(first).on_press(open),
    ];
    surface::card(content.spacing(space::SMALL)).width(Fill).into()
}

/// Keeps an approval in reach whatever is in view, as after a restart.
pub fn reminder<'a, Outer: Clone + 'a>(waiting: &[&ReviewView], open: Outer) -> Option<Element<'a, Outer>> {
    let words = match waiting {
        [] => return None,
        [one] if one.status() == Status::OutcomeUnknown => {
            format!("The outcome of a workflow's {} is unknown.", one.kind().noun())
        }
        [one] if one.status().is_settled() => format!("A workflow's {} {}.", one.kind().noun(), one.fate()),
        [one] => format!("A workflow's {} awaits your review.", one.kind().noun()),
        many => format!("{} requests from workflows await your review.", many.len()),
    };
    Some(surface::banner(Tone::Accent, words, [button::secondary("Review").on_press(open).into()]).into())
}

/// Scrolls what would push a dialog's notices and buttons out of the window.
pub(super) fn bounded<'a>(
    content: impl Into<Element<'a, Message>>,
    notices: Vec<Element<'a, Message>>,
    window_height: f32,
) -> Element<'a, Message> {
    let room = window_height - FRAME_HEIGHT - notices.len() as f32 * NOTICE_HEIGHT;
    let content =
        container(surface::scroll(content).spacing(space::TIGHT)).max_height(room.max(SCROLL_HEIGHT_MIN));
    column![content].extend(notices).spacing(space::SMALL).into()
}

fn title(review: &ReviewView) -> String {
    match &review.action {
        Some(used) => used.name.clone(),
        None if review.kind() == Kind::Gmail => "Create in Gmail".into(),
        None => "Custom action".into(),
    }
}

fn standing(review: &ReviewView) -> Option<(Tone, String)> {
    let unknown = |advice| (Tone::Warning, format!("Outcome unknown, so it is not tried again. {advice}"));
    Some(match review.status() {
        Status::Pending => return None,
        Status::OutcomeUnknown if review.kind() == Kind::Gmail => unknown("Look for it in Gmail's Drafts."),
        Status::OutcomeUnknown => unknown("Check whether it took effect."),
        _ if review.has_succeeded() => (Tone::Success, format!("{}.", review.account())),
        Status::Applied => (Tone::Danger, format!("{}.", review.account())),
        Status::Lapsed(_) if review.kind() == Kind::Action => {
            (Tone::Muted, format!("{}. It did not run. To use it, run the workflow again.", review.account()))
        }
        _ => (Tone::Muted, format!("{}.", review.account())),
    })
}

fn drafts<'a>(batch: &'a Batch, review: &ReviewView) -> Column<'a, Message> {
    let expires = review.subject.expires().filter(|_| review.status() == Status::Pending);
    let expires = expires
        .map(|time| zoned(time, &crate::zone::local()).strftime(" Approve by %A at %H:%M.").to_string());
    let origin = format!(
        "From “{}”. Daybook only saves drafts, and never sends them.{}",
        batch.workflow,
        expires.unwrap_or_default()
    );
    let cards = batch
        .drafts
        .iter()
        .enumerate()
        .map(|(index, each)| draft(each, review.gmail_effect.draft(index), review));
    column![label::muted(origin)].extend(cards)
}

fn draft<'a>(draft: &'a GmailDraft, attempt: Attempt<()>, review: &ReviewView) -> Element<'a, Message> {
    let state = match (attempt, review.status()) {
        (Attempt::Ended(()), _) => Some(label::chip(Tone::Success, Some(Icon::Check), "Created")),
        (_, Status::Pending | Status::Accepted { .. }) => None,
        (Attempt::OutcomeUnknown, _) => {
            Some(label::chip(Tone::Warning, Some(Icon::TriangleAlert), "Outcome unknown"))
        }
        (Attempt::NotStarted, _) => Some(label::chip(Tone::Muted, Some(Icon::Ban), "Not created")),
    };
    let line = |name, value: Text<'a>| {
        row![label::muted(name).width(FIELD_NAME_WIDTH), whole(value)].spacing(space::SMALL)
    };
    let head = column![line("To", label::body(&draft.to)), line("Subject", label::strong(&draft.subject))];
    let content = column![
        row![head.spacing(space::TIGHT).width(Fill), state].padding(space::MEDIUM),
        surface::divider(),
        container(whole(label::body(&draft.body).size(size::PROSE))).padding(space::MEDIUM),
    ];
    container(content).style(surface::raised).into()
}

fn action<'a>(review: &'a ReviewView, prepared: Option<&'a PreparedAction>) -> Column<'a, Message> {
    let Some(used) = &review.action else {
        return column![label::muted(review.absence())];
    };
    let place =
        prepared.and_then(PreparedAction::place).map(|folder| format!(" It runs in {}.", folder.display()));
    let input = match prepared {
        Some(prepared) => well(prepared.payload_name(), &prepared.payload),
        None => label::caption("The text that it was given is not kept.").into(),
    };
    let origin = format!("From “{}”.{}", used.workflow, place.unwrap_or_default());
    column![label::muted(origin), well("Action", &used.invocation), input]
}

fn well<'a>(name: &'a str, text: &'a str) -> Element<'a, Message> {
    let text = container(whole(label::body(text).font(font::MONO))).padding(space::SMALL).style(|theme| {
        surface::page(theme).background(palette(theme).hover).border(border::rounded(radius::CONTROL))
    });
    column![label::strong(name).size(size::CAPTION), text].spacing(space::TIGHT).into()
}

/// Wrapped, and never cut short.
fn whole(text: Text<'_>) -> Text<'_> {
    text.wrapping(Wrapping::WordOrGlyph).width(Fill)
}
