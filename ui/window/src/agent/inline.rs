//! Inline Assist: a prompt beside the selected text, which goes into the open conversation.

use daybook_look::keys::{When, keys};
use daybook_look::{Icon, Tone, button, icon, label, size, space, surface};
use daybook_model::approval::Kind;
use daybook_model::turn::{Outcome, Status};
use daybook_model::{Draft, Selection};
use daybook_projections::{ReviewView, Transcript, TurnView};
use iced::keyboard::key::Named;
use iced::widget::{self, column, container, opaque, responsive, row};
use iced::{Center, Element, Fill, Padding, Rectangle, Task};

use super::composer::{Activity, Composer, Offer, Request};
use super::{Action, Agent, Message as Outer, Surface};
use crate::command::{Command, InAssistant};
use crate::workspace::Workspace;

const WIDTH: f32 = 590.0;
/// What the prompt needs beside the selection, with a few lines typed.
const ROOM: f32 = 230.0;
/// The dictation strip, with a few lines heard.
const DICTATION_ROOM: f32 = 90.0;

pub struct Inline {
    pub composer: Composer,
    selection: Selection,
    sent: Option<Sent>,
}

struct Sent {
    draft: Draft,
    /// Its turn is none of the first so many.
    turns_before: usize,
    is_acknowledged: bool,
}

#[derive(Clone, Copy)]
enum Phase<'a> {
    Drafting,
    Sending,
    Queued,
    Working(&'a TurnView),
    Ended(&'a TurnView),
}

#[derive(Clone, Copy)]
pub enum Message {
    /// Stops its turn if one is under way, and otherwise closes it.
    Escaped,
    Retry,
    OpenAssistant,
}

impl Inline {
    /// The prompt stays in the field, so that it can be changed and sent again.
    pub fn send(&mut self, transcript: &Transcript) -> Option<Draft> {
        let (Phase::Drafting | Phase::Ended(_)) = self.phase(transcript) else { return None };
        let draft = self.composer.draft();
        self.sent =
            Some(Sent { draft: draft.clone(), turns_before: transcript.turns.len(), is_acknowledged: false });
        Some(draft)
    }

    pub fn acknowledge(&mut self, was_taken: bool) {
        self.sent = self.sent.take().filter(|_| was_taken).map(|sent| Sent { is_acknowledged: true, ..sent });
    }

    /// Returns whether this draft, which will not be sent after all, is its own.
    pub fn reclaim(&mut self, draft: &Draft) -> bool {
        self.sent.take_if(|sent| sent.draft == *draft).is_some() || self.composer.draft() == *draft
    }

    /// The user has gone back to the note, and closing loses nothing.
    pub fn is_abandoned(&self, workspace: &Workspace, transcript: &Transcript) -> bool {
        !self.is_about_selection(workspace)
            && match self.phase(transcript) {
                Phase::Drafting => self.composer.is_blank(),
                Phase::Ended(turn) => turn.prompt.draft == self.composer.draft(),
                Phase::Sending | Phase::Queued | Phase::Working(_) => false,
            }
    }

    fn is_about_selection(&self, workspace: &Workspace) -> bool {
        let Selection { start, text, .. } = &self.selection;
        self.is_in(workspace) && workspace.selected_range() == Some(*start..start + text.len())
    }

    fn is_in(&self, workspace: &Workspace) -> bool {
        workspace.active_note().is_some_and(|note| note.as_str() == self.selection.path)
    }

    fn phase<'a>(&self, transcript: &'a Transcript) -> Phase<'a> {
        let Some(sent) = &self.sent else { return Phase::Drafting };
        let turn =
            transcript.turns.iter().skip(sent.turns_before).rfind(|turn| turn.prompt.draft == sent.draft);
        let is_queued = transcript.queued.as_ref().is_some_and(|queued| queued.draft == sent.draft);
        match turn {
            Some(turn) if turn.has_ended() => Phase::Ended(turn),
            Some(turn) => Phase::Working(turn),
            None if is_queued => Phase::Queued,
            None if sent.is_acknowledged => Phase::Drafting,
            None => Phase::Sending,
        }
    }
}

impl Agent {
    /// A layer over the note: the prompt if it is open, or else the toolbar of a selection.
    pub fn inline_layer<'a>(&'a self, workspace: &'a Workspace) -> Option<Element<'a, Outer>> {
        let selected = workspace.selection_bounds();
        let Some(inline) = self.shown_inline(workspace) else {
            let is_wanted = workspace.can_assist_inline() && !workspace.is_selection_a_match();
            return selected.filter(|_| is_wanted).map(toolbar);
        };
        let selected = selected.filter(|_| inline.is_about_selection(workspace));
        let strip = if inline.composer.dictation.is_some() { DICTATION_ROOM } else { 0.0 };
        let room = ROOM + strip + inline.composer.tray.height(inline.composer.images());
        let layer = responsive(move |page| {
            let prompt = opaque(container(self.inline_prompt(inline)).max_width(WIDTH));
            let left = selected
                .map_or(f32::MAX, |area| area.x)
                .min(page.width - WIDTH - space::LARGE)
                .max(space::LARGE);
            let margins = Padding { left, ..Padding::new(space::LARGE) };
            let layer = container(prompt).width(Fill).height(Fill);
            match selected.map(|area| (area.y - space::SMALL, area.y + area.height + space::SMALL)) {
                Some((_, below)) if below + room <= page.height && self.destination.obstacle.is_none() => {
                    layer.padding(margins.top(below))
                }
                Some((above, _)) if above >= room && self.destination.obstacle.is_none() => {
                    layer.padding(margins.bottom(page.height - above)).align_bottom(Fill)
                }
                _ => layer.padding(margins).align_bottom(Fill),
            }
            .into()
        });
        Some(layer.into())
    }

    pub(super) fn shown_inline(&self, workspace: &Workspace) -> Option<&Inline> {
        self.inline.as_ref().filter(|inline| inline.is_in(workspace) && workspace.is_editing())
    }

    pub(super) fn is_inline_queued(&self) -> bool {
        matches!(self.inline_phase(), Some(Phase::Queued))
    }

    /// Without its own note and selection, which would be stale by the time that it is opened again.
    pub(super) fn unsent_inline(&self) -> Draft {
        let Some(inline) = &self.inline else { return self.open.left_inline.clone() };
        let draft = inline.composer.draft();
        let is_sent = match inline.phase(self.reader.transcript()) {
            Phase::Drafting | Phase::Sending => false,
            _ => inline.sent.as_ref().is_some_and(|sent| sent.draft == draft),
        };
        if is_sent || inline.composer.is_blank() {
            return Draft::default();
        }
        let added = draft.notes.into_iter().filter(|note| *note != inline.selection.path);
        Draft { text: draft.text, notes: added.collect(), images: draft.images, ..Draft::default() }
    }

    /// What was typed for an earlier selection and never sent is carried over.
    pub(super) fn open_inline(&mut self, workspace: &Workspace) -> Task<Outer> {
        let Some(selection) = workspace.selection() else { return Task::none() };
        if self.inline.as_ref().is_none_or(|inline| inline.selection != selection) {
            let mut composer = Composer::new(Draft {
                notes: vec![selection.path.clone()],
                selection: Some(selection.clone()),
                inline: true,
                ..Draft::default()
            });
            composer.restore(self.unsent_inline());
            self.open.left_inline = Draft::default();
            self.inline = Some(Inline { composer, selection, sent: None });
        }
        self.composer_mut(Surface::Inline).focus()
    }

    /// Closes the prompt once its turn has proposed an edit, and shows that edit if the user is still there.
    pub(super) fn hand_over_to_review(&mut self, workspace: &Workspace) -> Option<Task<Outer>> {
        let (Phase::Working(turn) | Phase::Ended(turn)) = self.inline_phase()? else { return None };
        let proposed = self.reviews_of(turn).find(|review| review.kind() == Kind::NoteEdit)?.id;
        let is_there = self.inline.as_ref()?.is_in(workspace);
        let reviewing = if is_there { Task::done(Outer::HandedOver(proposed)) } else { Task::none() };
        Some(Task::batch([self.close_inline(), reviewing]))
    }

    pub(super) fn update_inline(&mut self, message: Message, workspace: &Workspace) -> Action {
        match (message, self.inline_phase()) {
            (Message::Retry, _) => self.grant(Surface::Inline, Request::Send, workspace),
            (Message::Escaped, Some(Phase::Queued | Phase::Working(_))) => {
                self.grant(Surface::Inline, Request::Stop, workspace)
            }
            (Message::Escaped, Some(Phase::Sending)) => Action::Run(Task::none()),
            (Message::Escaped, _) => Action::FocusNote(self.close_inline()),
            (Message::OpenAssistant, _) => {
                self.reader.follow();
                Action::ShowPanel(Task::batch([self.close_inline(), self.switch_to(self.open.id)]))
            }
        }
    }

    /// Releases the images that it never sent. The others are their turn's, which can still be retried.
    fn close_inline(&mut self) -> Task<Outer> {
        let images = self.inline.take().map(|inline| inline.composer.draft().images).unwrap_or_default();
        let remove = |id| self.attempt(|engine| async move { engine.remove_image(id).await });
        let removing = Task::batch(images.into_iter().map(|image| remove(image.id)));
        Task::batch([removing, self.draft_edited()])
    }

    fn reviews_of<'a>(&'a self, turn: &'a TurnView) -> impl Iterator<Item = &'a ReviewView> {
        turn.tools()
            .filter_map(|card| self.reader.transcript().review(card.approval?))
            .map(|review| &**review)
    }

    fn inline_phase(&self) -> Option<Phase<'_>> {
        self.inline.as_ref().map(|inline| inline.phase(self.reader.transcript()))
    }

    fn inline_prompt<'a>(&'a self, inline: &'a Inline) -> Element<'a, Outer> {
        let phase = inline.phase(self.reader.transcript());
        // Only the transcript has room to show all that an agent asks for.
        let is_asking =
            matches!(phase, Phase::Working(turn) if self.reviews_of(turn).any(ReviewView::needs_person));
        let (activity, tone, words) = match phase {
            Phase::Drafting => (Activity::Idle, Tone::Plain, "Inline Assist"),
            Phase::Sending => (Activity::Idle, Tone::Muted, "Sending…"),
            Phase::Queued => (Activity::Working, Tone::Muted, "Queued behind the running turn"),
            Phase::Working(turn) if turn.status() == Status::Stopping => {
                (Activity::Stopping, Tone::Muted, "Stopping…")
            }
            Phase::Working(_) if is_asking => {
                (Activity::Working, Tone::Accent, "The agent needs your permission")
            }
            Phase::Working(_) => (Activity::Working, Tone::Muted, "Working…"),
            Phase::Ended(turn) => match turn.status() {
                Status::Ended(Outcome::Completed) => (Activity::Idle, Tone::Plain, "No edit was proposed"),
                Status::Ended(Outcome::Failed(_)) => {
                    (Activity::Idle, Tone::Danger, turn.detail.as_deref().unwrap_or("Failed"))
                }
                status => (Activity::Idle, Tone::Plain, status.label()),
            },
        };
        let on = |message| Outer::Inline(message);
        let next_steps = matches!(phase, Phase::Ended(_)).then(|| {
            row![
                button::ghost("Retry").on_press(on(Message::Retry)),
                button::ghost("Open Assistant").on_press(on(Message::OpenAssistant))
            ]
        });
        let answer =
            is_asking.then(|| button::primary("Review").on_press(Outer::Command(InAssistant::ReviewRequest)));
        let close = (activity == Activity::Idle)
            .then(|| button::icon(Icon::X, "Close").shortcut("Escape").on_press(on(Message::Escaped)));
        let heading = row![
            icon(Icon::Sparkles).style(label::toned(Tone::Accent)),
            container(label::body(words).style(label::toned(tone)))
                .padding([space::TIGHT + 1.0, space::SMALL])
                .width(Fill),
            next_steps,
            answer,
            close,
        ];
        let composer =
            inline.composer.view(&self.destination, activity, &Offer::default(), "Describe the change");
        let content = column![
            heading.align_y(Center).height(iced::Shrink).padding(iced::padding::left(space::SMALL)),
            composer.map(|message| Outer::Composer(Surface::Inline, message)),
        ];
        let frame = container(content.spacing(space::TIGHT))
            .padding(space::TIGHT)
            .style(|theme| surface::floating(theme).background(daybook_look::palette(theme).panel));
        keys(frame, When::Focused, move |press| {
            (press.plain()? == Named::Escape).then(|| on(Message::Escaped))
        })
        .into()
    }
}

/// In the margin, where it covers no text.
fn toolbar<'a>(selected: Rectangle) -> Element<'a, Outer> {
    let assist = Command::from(InAssistant::InlineAssist)
        .icon_button(Icon::Sparkles)
        .selected(true)
        .on_press(Outer::Command(InAssistant::InlineAssist));
    widget::pin(opaque(assist)).x(selected.x - size::CONTROL - space::HAIR).y(selected.y - 1.0).into()
}
