//! The close barrier: neither the window nor the vault goes while that would lose something unasked.

use daybook_look::{button, label};
use daybook_model::approval::Status;
use daybook_notes::open_note::Saving;
use iced::widget::operation;
use iced::{Element, Task};

use super::{Screen, Shell};
use crate::agent::Agent;
use crate::dialog;
use crate::workflows::actions::is_outside;

pub struct Leaving {
    to: Destination,
    /// Asked for twice, so a slow save is worth mentioning.
    insisted: bool,
    /// The user has agreed to stop the assistant, or to give up what cannot be saved.
    stopping: bool,
    discarding: bool,
    /// The system asked, so nobody may be there to read a notice.
    pub(super) signalled: bool,
    /// What the dialog is showing.
    shown: Option<Obstacle>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    Exit,
    /// Like `Exit`, but the log is then replaced and the window starts over.
    Replacement,
    Welcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Obstacle {
    Dictating,
    Saving,
    NoteUnsaved,
    LogUnsaved,
    SettingUnsaved,
    CommandRunning,
    JobRunning,
    TurnRunning,
    WorkflowRunning,
}

#[derive(Clone, Copy, Debug)]
pub enum Message {
    Stay,
    Retry,
    Stop,
    Discard,
    CancelDictation,
}

impl Shell {
    pub(super) fn leave(&mut self, to: Destination) -> Task<super::Message> {
        if matches!(self.screen, Screen::Closed) {
            return Task::none();
        }
        let insisted = self.leaving.is_some();
        self.leaving =
            Some(Leaving { to, insisted, stopping: false, discarding: false, signalled: false, shown: None });
        self.palette = None;
        self.flush();
        Task::none()
    }

    /// Stops what is running without asking. What cannot be saved is given up only at a further signal,
    /// once the window has said so.
    pub(super) fn leave_on_signal(&mut self) {
        let was_told =
            self.leaving.as_ref().is_some_and(|leaving| leaving.signalled && leaving.shown.is_some());
        drop(self.leave(Destination::Exit));
        if let Some(leaving) = &mut self.leaving {
            (leaving.signalled, leaving.stopping, leaving.discarding) = (true, true, was_told);
        }
    }

    pub(super) fn update_leaving(&mut self, message: Message) -> Task<super::Message> {
        let Some(leaving) = &mut self.leaving else { return Task::none() };
        match message {
            Message::Stay => self.leaving = None,
            Message::Stop => leaving.stopping = true,
            Message::Discard => leaving.discarding = true,
            Message::CancelDictation => self.voice.cancel(),
            Message::Retry => {
                self.engine.retry_save();
                self.flush();
            }
        }
        Task::none()
    }

    pub(super) fn try_leaving(&mut self) -> Task<super::Message> {
        let (saving, is_sending) = (self.saving(), self.agents().any(Agent::is_sending));
        let Some(leaving) = &mut self.leaving else { return Task::none() };
        // The window's copy may be a moment behind.
        let overview = self.engine.overview();
        let (to, exits) = (leaving.to, leaving.to != Destination::Welcome);
        // An approval can outlive its run.
        let is_acting = (overview.inbox.unsettled())
            .any(|review| is_outside(review) && matches!(review.status(), Status::Accepted { .. }));
        let obstacle = [
            (Obstacle::Dictating, !leaving.signalled && self.voice.is_unfinished()),
            (Obstacle::LogUnsaved, exits && !leaving.discarding && overview.unsaved.is_some()),
            (Obstacle::Saving, !leaving.discarding && (saving == Saving::Underway || is_sending)),
            (Obstacle::NoteUnsaved, !leaving.discarding && saving == Saving::Failed),
            (Obstacle::SettingUnsaved, exits && !leaving.discarding && self.settings.unsaved().is_some()),
            (
                Obstacle::CommandRunning,
                exits && !leaving.stopping && self.overview.inbox.running_commands().next().is_some(),
            ),
            (Obstacle::JobRunning, exits && !leaving.stopping && self.right.terminals.has_job()),
            (Obstacle::TurnRunning, exits && !leaving.stopping && !overview.running.is_empty()),
            (
                Obstacle::WorkflowRunning,
                exits && !leaving.stopping && (is_acting || !overview.runs.is_empty()),
            ),
        ];
        let Some((obstacle, _)) = obstacle.into_iter().find(|(_, stands)| *stands) else {
            self.leaving = None;
            return self.depart(to);
        };
        let shown = (obstacle != Obstacle::Saving || leaving.insisted).then_some(obstacle);
        let is_new = std::mem::replace(&mut leaving.shown, shown) != shown;
        if is_new && shown.is_some() { operation::focus(dialog::FIRST) } else { Task::none() }
    }

    fn depart(&mut self, to: Destination) -> Task<super::Message> {
        let (layout, drafts) = (self.remember(), self.agents().map(Agent::flush_draft).collect::<Vec<_>>());
        let remembered = async move {
            for draft in drafts {
                if draft.await.is_err() {
                    tracing::warn!("the draft was not saved");
                }
            }
            layout.await;
        };
        if to == Destination::Welcome {
            return Task::batch([Task::future(remembered).discard(), self.show_welcome(None)]);
        }
        self.screen = Screen::Closed;
        let engine = self.engine.clone();
        let shells = self.right.terminals.end_shells();
        let closed = async move {
            tokio::select! {
                () = remembered => {}
                _ = engine.save_failed() => {}
            }
            tokio::join!(engine.close(), shells);
        };
        let replacement = self.storage.replacement.take().filter(|_| to == Destination::Replacement);
        Task::future(closed).then(move |()| {
            replacement
                .clone()
                .map_or_else(iced::exit, |replacement| Task::done(super::Message::Replace(replacement)))
        })
    }

    pub(super) fn leaving_dialog(&self) -> Option<Element<'_, Message>> {
        let leaving = self.leaving.as_ref()?;
        let give_up = match leaving.to {
            Destination::Exit | Destination::Replacement => "Close without saving",
            Destination::Welcome => "Leave without saving",
        };
        let stay = button::secondary("Keep open").on_press(Message::Stay);
        let discard = button::danger(give_up).on_press(Message::Discard);
        let retry = button::primary("Retry").on_press(Message::Retry).id(dialog::FIRST);
        let (title, body, buttons) = match leaving.shown? {
            Obstacle::Dictating => (
                "A dictation is not finished",
                "What you have said is not written anywhere yet, and would be lost.".to_owned(),
                vec![button::danger(give_up).on_press(Message::CancelDictation), stay.id(dialog::FIRST)],
            ),
            Obstacle::Saving => (
                "Still saving",
                "Your changes are being written. This goes on by itself once the disk has answered.".to_owned(),
                vec![discard, stay.id(dialog::FIRST)],
            ),
            Obstacle::NoteUnsaved => {
                let mut failures = self.workspace()?.save_failures();
                failures.extend(self.workflows.save_failure());
                ("Your typing is not saved", failures.join("\n"), vec![discard, stay, retry])
            }
            Obstacle::LogUnsaved => {
                ("The latest changes are not saved", self.overview.unsaved.clone().unwrap_or_default(), vec![discard, stay, retry])
            }
            Obstacle::SettingUnsaved => (
                "A setting is not saved",
                format!("What you typed in Settings → {} would be lost.", self.settings.unsaved()?.title()),
                vec![discard, stay.id(dialog::FIRST)],
            ),
            Obstacle::CommandRunning => (
                "A command is still running",
                "Closing stops it, perhaps half done, and it is not run again.".to_owned(),
                vec![button::danger("Stop and close").on_press(Message::Stop), stay.id(dialog::FIRST)],
            ),
            Obstacle::JobRunning => (
                "A program is running in the terminal",
                "Closing stops it, and what it has not saved is lost.".to_owned(),
                vec![button::danger("Stop and close").on_press(Message::Stop), stay.id(dialog::FIRST)],
            ),
            Obstacle::WorkflowRunning => (
                "A workflow is still running",
                "Closing stops it. What its steps have produced is lost, except notes already written.".to_owned(),
                vec![button::danger("Stop and close").on_press(Message::Stop), stay.id(dialog::FIRST)],
            ),
            Obstacle::TurnRunning => (
                "The assistant is still working",
                "Closing stops it. What it has written so far is kept, and a proposed edit still waits for you \
                 next time."
                    .to_owned(),
                vec![stay, button::primary("Stop and close").on_press(Message::Stop).id(dialog::FIRST)],
            ),
        };
        Some(dialog::view(title, label::muted(body), buttons.into_iter().map(Into::into), Message::Stay))
    }
}
