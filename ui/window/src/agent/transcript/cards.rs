//! The rows between a turn's words: its context, thoughts, tool calls and how it ended.

use daybook_backends::catalog;
use daybook_editor::Link;
use daybook_look::{Icon, Tone, button, elided, icon, label, palette, radius, size, space, surface};
use daybook_model::approval::Kind;
use daybook_model::build::Purpose;
use daybook_model::chat::{FailureKind, Usage};
use daybook_model::turn::{Outcome, Status};
use daybook_model::{ImageId, Stream, TurnId};
use daybook_projections::{Part, ReviewView, ToolCard, TurnView};
use iced::widget::{self, column, container, row};
use iced::{Center, Element, Fill, Theme, border, padding};

use super::edit_card::BEGINNING_LINES;
use super::prose::shaded;
use super::rows::Row;
use super::scroll::Place;
use super::{Message, Reader, Request, own_work};
use crate::agent::chip::Chip;
use crate::agent::images;
use crate::agent::terminal_card;
use crate::timeline::{self, Anchor};

const REMARK_WIDTH_MAX: f32 = 110.0;

/// The tool call that made a proposal.
pub struct Call<'a> {
    pub turn: TurnId,
    pub card: Option<&'a ToolCard>,
    /// Whether its arguments and result are showing, and what changes that.
    is_open: bool,
    toggle: Message,
}

impl Reader {
    /// The card of an edit, a command or an agent's request. Outside a transcript it has no `call`.
    pub fn review_card<'a>(
        &'a self,
        review: &'a ReviewView,
        call: Option<Call<'a>>,
        theme: &Theme,
    ) -> Element<'a, Message> {
        match review.kind() {
            Kind::Terminal => {
                let card = terminal_card::view(review, self.terminals.contains(&review.id), None);
                let card = card.map(|request| Message::Asked(Request::Card(request)));
                container(card).padding(padding::top(space::SMALL)).into()
            }
            Kind::Permission => self.permission_card(review, call, theme),
            _ => self.edit_card(review, call, theme),
        }
    }

    pub(super) fn row<'a>(&'a self, place: Place, theme: &Theme) -> Element<'a, Message> {
        let entry = &self.entries[place.turn];
        let toggle = |part| Message::Toggled { turn: place.turn, part };
        let is_retained = |id| self.leases.of(self.transcript.id).any(|(held, _)| held == id);
        let content = match entry.rows()[place.row] {
            Row::Line(ref line, speaker) => self.line(place, line, speaker, theme),
            Row::Context => context(&entry.turn, is_retained, theme),
            Row::Thought { part } => {
                let is_thinking = !entry.turn.has_ended() && part + 1 == entry.turn.parts.len();
                let name = if is_thinking { "Thinking…" } else { "Thoughts" };
                disclosure(Icon::Lightbulb, Tone::Faint, name, "", entry.is_open(part), toggle(part))
            }
            Row::Tool { part } => {
                let call =
                    entry.turn.parts[..part].iter().filter(|other| matches!(other, Part::Tool(_))).count();
                let link = link(Anchor::Call(entry.turn.id, call));
                entry
                    .card(part)
                    .map(|card| tool(card, &entry.turn, entry.is_open(part), toggle(part), link))
                    .into()
            }
            Row::Edit { part, review } => {
                let call = Call {
                    turn: entry.turn.id,
                    card: entry.card(part),
                    is_open: entry.is_open(part),
                    toggle: toggle(part),
                };
                self.transcript
                    .review(review)
                    .map(|review| self.review_card(review, Some(call), theme))
                    .into()
            }
            Row::Changes { part, ref changes } => {
                let changes =
                    changes.view(theme, if entry.is_open(part) { usize::MAX } else { BEGINNING_LINES });
                container(terminal_card::framed(changes, false)).padding(padding::top(space::TIGHT)).into()
            }
            Row::Notice(notice) => own_work::notice(notice),
            Row::Plan => own_work::plan(&entry.turn.plan),
            Row::Footer => self.footer(place, &entry.turn),
        };
        let content = match place.row {
            0 if self.remembered_from == Some(place.turn) => column![context_limit(), content].into(),
            _ => content,
        };
        let top = if place.row == 0 { space::MEDIUM } else { 0.0 };
        container(content).padding(padding::horizontal(space::MEDIUM).top(top)).into()
    }

    fn footer<'a>(&'a self, place: Place, turn: &'a TurnView) -> Element<'a, Message> {
        let Status::Ended(outcome) = turn.status() else { return self.progress(turn) };
        let ask = |request| Message::Asked(request);
        let can_continue = !self.transcript.damaged && !self.is_past;
        let is_given_back = self.transcript.gives_back(turn, outcome);
        let retry = (can_continue && !is_given_back && self.transcript.active().is_none())
            .then(|| ask(Request::Retry(turn.id)));
        let ending = explain(outcome, turn).map(|(tone, symbol, cause)| {
            let is_last = place.turn + 1 == self.entries.len();
            let retry =
                retry.clone().filter(|_| is_last).map(|retry| button::secondary("Retry").on_press(retry));
            let given_back = is_given_back
                .then(|| label::muted("Nothing was built, and the prompt went back to the composer."));
            let words = column![label::strong(turn.status().label()), label::muted(cause), given_back]
                .spacing(space::HAIR);
            let content = row![icon(symbol).style(label::toned(tone)), words.width(Fill), retry];
            container(content.spacing(space::SMALL).align_y(Center))
                .padding([space::SMALL, space::MEDIUM])
                .style(move |theme| {
                    container::background(palette(theme).tint(tone)).border(border::rounded(radius::CONTROL))
                })
        });
        let model = turn
            .provider()
            .map_or(turn.prompt.model.as_str(), |provider| catalog::label(provider, &turn.prompt.model));
        let fork = can_continue.then(|| ask(Request::Fork(turn.id)));
        let actions = row![
            elided(format!("{model}{}", tokens(turn.usage)).trim_start_matches(" · ").to_owned())
                .size(size::CAPTION)
                .tone(Tone::Faint),
            self.copy_button(place, "Copy the reply"),
            button::icon(Icon::RotateCcw, "Send this prompt again").on_press_maybe(retry),
            (self.transcript.purpose == Purpose::Assistant).then(|| button::icon(
                Icon::GitBranch,
                "Fork from here"
            )
            .on_press_maybe(fork)),
            link(Anchor::Latest(Stream::Turn(turn.id))),
        ];
        let top = if ending.is_some() { space::SMALL } else { space::HAIR };
        column![ending, actions.align_y(Center)].spacing(space::HAIR).padding(padding::top(top)).into()
    }

    fn progress<'a>(&'a self, turn: &'a TurnView) -> Element<'a, Message> {
        let mut reviews = turn.tools().filter_map(|card| self.transcript.review(card.approval?));
        let (symbol, tone, words) = match turn.retrying {
            _ if turn.status() == Status::Stopping => (Icon::CircleStop, Tone::Faint, "Stopping…"),
            Some(FailureKind::RateLimited) => (Icon::RefreshCw, Tone::Warning, "Rate limited. Trying again…"),
            Some(_) => (Icon::RefreshCw, Tone::Warning, "The provider did not answer. Trying again…"),
            None if reviews.any(|review| review.needs_person()) => {
                (Icon::Hand, Tone::Accent, "Waiting for your review")
            }
            None => (Icon::Ellipsis, Tone::Faint, "Working…"),
        };
        let status =
            row![icon(symbol).style(label::toned(tone)), label::caption(words).style(label::toned(tone))];
        let status = row![
            status.spacing(space::SMALL).align_y(Center).width(Fill),
            link(Anchor::Latest(Stream::Turn(turn.id)))
        ];
        container(status.align_y(Center)).center_y(size::CONTROL + space::HAIR).into()
    }
}

/// The buttons at the end of a proposal's card.
pub(super) fn review_tools<'a>(review: &ReviewView, call: Option<Call>) -> Element<'a, Message> {
    let arguments = call.map(|call| {
        button::icon(Icon::Braces, "Arguments and result").selected(call.is_open).on_press(call.toggle)
    });
    row![arguments, link(Anchor::Latest(Stream::Approval(review.id)))].into()
}

fn link<'a>(anchor: Anchor) -> Element<'a, Message> {
    timeline::link(Message::Asked(Request::Timeline(anchor))).into()
}

/// Why a turn did not simply complete.
fn explain(outcome: Outcome, turn: &TurnView) -> Option<(Tone, Icon, &str)> {
    let (tone, symbol, usual) = match outcome {
        Outcome::Completed => return None,
        Outcome::CutShort => (Tone::Warning, Icon::Scissors, "Ask it to go on from there."),
        Outcome::Stopped | Outcome::ForceStopped | Outcome::Interrupted if turn.provider().is_none() => {
            (Tone::Muted, Icon::CircleStop, "The agent may have done work that is not shown here.")
        }
        Outcome::Stopped | Outcome::ForceStopped => {
            (Tone::Muted, Icon::CircleStop, "The model will not be reminded of this turn.")
        }
        Outcome::Interrupted => (
            Tone::Warning,
            Icon::TriangleAlert,
            "Daybook closed during this turn. The model will not be reminded of it.",
        ),
        Outcome::Failed(_) => (Tone::Danger, Icon::CircleAlert, "The turn could not finish."),
    };
    Some((tone, symbol, turn.detail.as_deref().unwrap_or(usual)))
}

fn context<'a>(
    turn: &'a TurnView,
    is_retained: impl Fn(ImageId) -> bool,
    theme: &Theme,
) -> Element<'a, Message> {
    let draft = &turn.prompt.draft;
    let open = |path: &str| Some(Message::LinkClicked(Link::Note(format!("/{path}"))));
    let inline = draft.inline.then(|| Chip::new(Icon::Sparkles, "Inline Assist"));
    let notes = draft.notes.iter().map(|path| Chip::note(path).on_press(open(path)));
    let selection = draft.selection.as_ref().map(|selection| Chip::selection(&selection.text));
    let chips: Vec<_> = inline.into_iter().chain(notes).chain(selection).map(Element::from).collect();
    let top = if chips.is_empty() && draft.images.is_empty() { 0.0 } else { space::TIGHT };
    let chips = (!chips.is_empty()).then(|| widget::row(chips).spacing(space::TIGHT).wrap());
    let images = draft.images.iter().map(|image| images::sent(image, is_retained(image.id)));
    let attached = widget::column(images).push(chips).spacing(space::TIGHT);
    // With no words above them, images are the whole of the prompt.
    let (top, top_corners) =
        if draft.text.trim().is_empty() { (radius::CARD, radius::CARD) } else { (top, 0.0) };
    let bottom =
        shaded(attached, palette(theme).tint(Tone::Accent), border::bottom(radius::CARD).top(top_corners));
    let bottom =
        bottom.padding(padding::horizontal(space::MEDIUM).top(top).bottom(radius::CARD - space::HAIR));
    container(bottom).padding(padding::bottom(space::HAIR)).into()
}

fn context_limit<'a>() -> Element<'a, Message> {
    let words = label::caption("The model no longer sees the turns above");
    let marker = row![surface::divider(), words, surface::divider()].spacing(space::SMALL).align_y(Center);
    marker.height(size::CONTROL).padding(padding::bottom(space::MEDIUM)).into()
}

fn tool<'a>(
    card: &'a ToolCard,
    turn: &TurnView,
    is_open: bool,
    toggle: Message,
    link: Element<'a, Message>,
) -> Element<'a, Message> {
    let (symbol, tone, outcome) = match &card.answer {
        Some(answer) if answer.failed => (Icon::CircleX, Tone::Danger, answer.summary.as_str()),
        Some(answer) => (Icon::CircleCheck, Tone::Success, answer.summary.as_str()),
        None if turn.has_ended() => (Icon::CircleSlash, Tone::Faint, "Did not finish"),
        None => (Icon::CircleDashed, Tone::Accent, "Running…"),
    };
    row![disclosure(symbol, tone, &card.title, outcome, is_open, toggle), link].align_y(iced::Bottom).into()
}

/// One line that opens to show the rows behind it.
fn disclosure<'a>(
    symbol: Icon,
    tone: Tone,
    name: &'a str,
    remark: &'a str,
    is_open: bool,
    toggle: Message,
) -> Element<'a, Message> {
    // A failure's cause gets a line of its own, since it is what the reader wants to know.
    let (cause, remark) = if tone == Tone::Danger { (Some(remark), "") } else { (None, remark) };
    let faint = |words| elided(words).size(size::CAPTION).tone(Tone::Faint);
    let content = row![
        icon(symbol).style(label::toned(tone)),
        column![elided(name), cause.map(faint)].width(Fill),
        container(faint(remark).shrink()).max_width(REMARK_WIDTH_MAX),
        icon(if is_open { Icon::ChevronDown } else { Icon::ChevronRight }).style(label::toned(Tone::Faint)),
    ];
    let line =
        button::list_row(content.spacing(space::SMALL).align_y(Center), false).on_press(toggle.clone());
    let framed = container(button::focusable(line, toggle)).style(|theme| {
        container::Style::default()
            .border(border::rounded(radius::CONTROL).width(1).color(palette(theme).border))
    });
    container(framed).padding(padding::top(space::TIGHT + space::HAIR)).into()
}

/// Nothing if the provider reported nothing.
fn tokens(usage: Usage) -> String {
    let count = |tokens: u64| {
        if tokens < 1_000 { tokens.to_string() } else { format!("{:.1}k", tokens as f64 / 1e3) }
    };
    if usage == Usage::default() {
        return String::new();
    }
    format!(" · {} in, {} out", count(usage.input_tokens), count(usage.output_tokens))
}
