//! A proposed edit in its note's tab, and the bar that accepts or rejects it.

use std::sync::Arc;

use daybook_engine::Plugins;
use daybook_look::{Icon, Tone, button, elided, icon, label, palette, size, space, surface};
use daybook_model::ApprovalId;
use daybook_model::approval::Status;
use daybook_model::edit::{self, NoteEdit};
use daybook_notes::NotePath;
use daybook_notes::open_note::{File, Saving};
use daybook_projections::ReviewView;
use iced::widget::{column, container, responsive, row};
use iced::{Center, Element, Fill, Right, Shrink};

use super::{Message, Notice, Tab};
use crate::command::{Command, InWorkspace};
use crate::workspace::reviews::{awaits_review, path_of};

const GAP: f32 = space::TIGHT + space::HAIR;
/// In a narrower bar the buttons go below the words.
const ONE_ROW_WIDTH_MIN: f32 = 370.0;

pub struct Review {
    view: Arc<ReviewView>,
    showing: Showing,
    /// It arrived while the user was typing here, and waits to be asked for.
    held: bool,
    /// A decision is on its way to the engine.
    submitted: bool,
}

/// What the editor has been told to show.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Showing {
    Note,
    Changes,
    Provisional,
}

impl Tab {
    pub fn review_id(&self) -> Option<ApprovalId> {
        self.review.as_ref().map(|review| review.view.id)
    }

    /// There is a proposal here that asking for it would bring into view.
    pub fn is_review_hidden(&self) -> bool {
        self.review.as_ref().is_some_and(|review| review.held || self.history.is_some())
    }

    pub fn skipped(&self) -> Vec<usize> {
        self.editor.skipped()
    }

    /// Only what is on screen can be accepted.
    pub fn can_accept(&self) -> bool {
        self.can_reject() && self.review.as_ref().is_some_and(|review| review.showing == Showing::Changes)
    }

    pub fn can_reject(&self) -> bool {
        self.history.is_none() && self.review.as_ref().is_some_and(Review::is_undecided)
    }

    /// Only a turn can be asked again. After a failed write, Retry means that write.
    pub fn can_retry(&self) -> bool {
        self.can_reject() && self.review.as_ref().is_some_and(Review::can_be_asked_again)
    }

    /// Marks the proposal as decided until the engine has [answered](Self::answered).
    pub fn submit(&mut self) -> Option<ApprovalId> {
        let review = self.review.as_mut().filter(|review| review.is_undecided())?;
        review.submitted = true;
        Some(review.view.id)
    }

    pub fn answered(&mut self) {
        self.review.iter_mut().for_each(|review| review.submitted = false);
    }

    /// Shows this proposal now, in place of any other that is undecided.
    pub fn present(&mut self, view: Arc<ReviewView>) {
        (self.history, self.typed_at) = (None, None);
        match &mut self.review {
            Some(review) if review.view.id == view.id || !review.is_undecided() => review.held = false,
            _ => {
                self.hide_review();
                self.review = Some(Review::new(view, false));
            }
        }
    }

    /// Brings the editor into line with the engine's reviews. Calling it again changes nothing.
    pub fn follow_reviews(&mut self, reviews: &[Arc<ReviewView>]) {
        if let Some(review) = &mut self.review {
            let latest = reviews.iter().find(|latest| latest.id == review.view.id);
            let was_settled = review.view.status().is_settled();
            latest.into_iter().for_each(|latest| review.view = latest.clone());
            let status = latest.map(|latest| latest.status());
            let is_over = match status {
                Some(Status::Pending | Status::Accepted { .. }) => false,
                // The review stays up until the file has been read, so that the old text does not flash.
                Some(Status::Applied | Status::Conflict) if !was_settled => {
                    self.note.touched();
                    self.notice = (status == Some(Status::Conflict)).then_some(Notice::ReviewConflict);
                    false
                }
                Some(Status::Applied | Status::Conflict) => {
                    self.note.is_in_step() || review.showing == Showing::Note
                }
                _ => true,
            };
            if is_over {
                self.hide_review();
                self.review = None;
            }
        }
        if self.review.is_none() {
            let next = about(reviews, self.path()).find(|review| awaits_review(review));
            self.review = next.map(|view| Review::new(view.clone(), self.is_being_typed_in()));
        }
        self.show_review();
    }

    fn show_review(&mut self) {
        let fits = self.review_fits();
        let Some(review) = &mut self.review else { return };
        let Some(edit) = review.edit() else { return };
        let is_pending = review.view.status() == Status::Pending;
        let wanted = match review.showing {
            Showing::Note if review.held || !is_pending => Showing::Note,
            _ if is_pending && !fits => Showing::Note,
            _ if is_pending => Showing::Changes,
            _ => Showing::Provisional,
        };
        match (review.showing, wanted) {
            (showing, wanted) if showing == wanted => {}
            (_, Showing::Note) => self.editor.end_review(),
            (Showing::Note, _) => self.editor.begin_review(edit),
            (_, wanted) => self.editor.provisional(wanted == Showing::Provisional),
        }
        review.showing = wanted;
    }

    pub(super) fn hide_review(&mut self) {
        self.editor.end_review();
        self.review.iter_mut().for_each(|review| review.showing = Showing::Note);
    }

    /// Whether the editor holds exactly the text that the edit was made for.
    fn review_fits(&self) -> bool {
        let Some(edit) = self.review.as_ref().and_then(Review::edit) else { return false };
        let file = self.note.file();
        self.note.saving() == Saving::Done
            && *file != File::Unread
            && file.text().map(|text| &**text) == edit.before.as_deref()
    }

    pub(super) fn review_bar(&self, plugins: Option<&Plugins>) -> Option<Element<'_, Message>> {
        let review =
            self.review.as_ref().filter(|_| self.history.is_none() && *self.note.file() != File::Unread)?;
        let (view, edit) = (&review.view, review.edit()?);
        let is_stale = view.status() == Status::Pending && !self.review_fits();
        let summary = match view.status() {
            Status::Pending => self.summary(view, edit),
            _ => "Writing to the note…".to_owned(),
        };
        let remark = |tone, words: String| label::caption(words).style(label::toned(tone)).into();
        let stale = "The note has changed since, so this no longer fits. Reject it and ask again.";
        let remarks = [
            is_stale.then(|| remark(Tone::Warning, stale.into())),
            edit.caution.map(|caution| remark(Tone::Warning, caution.describe().into())),
            view.problem
                .as_ref()
                .map(|problem| remark(Tone::Danger, format!("Nothing was written. {problem}"))),
        ];
        let proposer = plugins.unwrap_or(&Plugins::default()).proposer(view.subject.caller);
        let main = responsive(move |room| {
            let words = column![
                label::strong(summary.clone()),
                elided(proposer.clone()).size(size::CAPTION).tone(Tone::Muted),
            ];
            let words = row![icon(Icon::Sparkles).style(label::toned(Tone::Accent)), words.width(Fill)];
            let words = words.spacing(GAP).align_y(Center);
            let buttons = self.review_buttons(review, is_stale);
            if room.width >= ONE_ROW_WIDTH_MIN {
                row![words, buttons].align_y(Center).into()
            } else {
                column![words, buttons].spacing(GAP).align_x(Right).into()
            }
        });
        let content = column![main.height(Shrink)].extend(remarks.into_iter().flatten());
        let bar = container(content.spacing(space::TIGHT))
            .padding([space::SMALL, space::MEDIUM])
            .style(|theme| surface::page(theme).background(palette(theme).tint(Tone::Accent)));
        Some(column![surface::divider(), bar].into())
    }

    fn review_buttons(&self, review: &Review, is_stale: bool) -> Element<'_, Message> {
        let press = |button, command: InWorkspace, enabled: bool| {
            Command::from(command).hint(button).on_press_maybe(enabled.then_some(Message::Reviewed(command)))
        };
        let proceed = if review.held && !is_stale {
            press(button::primary("Review"), InWorkspace::NextReview, true)
        } else {
            let verb = if review.view.problem.is_some() { "Retry" } else { "Accept" };
            press(button::primary(verb).icon(Icon::Check), InWorkspace::Accept, self.can_accept())
        };
        let again = review
            .can_be_asked_again()
            .then(|| press(button::ghost("Retry"), InWorkspace::RetryEdit, self.can_retry()));
        let reject = press(button::secondary("Reject"), InWorkspace::Reject, self.can_reject());
        row![again, reject, proceed].spacing(GAP).into()
    }

    fn summary(&self, view: &ReviewView, edit: &NoteEdit) -> String {
        let (count, skipped) = (edit.changes.len(), self.skipped().len());
        match count {
            _ if view.proposal.as_ref().is_some_and(|proposal| proposal.removes) => {
                "Remove this note?".into()
            }
            _ if edit.before.is_none() => "New note proposed".into(),
            _ if skipped > 0 => format!("{} of {count} changes kept", count - skipped),
            1 => "1 change proposed".into(),
            _ if edit.review == edit::Review::Whole => format!("{count} changes, decided together"),
            _ => format!("{count} changes proposed"),
        }
    }
}

impl Review {
    fn new(view: Arc<ReviewView>, held: bool) -> Self {
        Self { view, showing: Showing::Note, held, submitted: false }
    }

    fn edit(&self) -> Option<&NoteEdit> {
        self.view.proposal.as_ref().map(|proposal| &proposal.edit)
    }

    fn can_be_asked_again(&self) -> bool {
        self.view.subject.caller.turn().is_some() && self.view.problem.is_none()
    }

    fn is_undecided(&self) -> bool {
        self.view.status() == Status::Pending && !self.submitted
    }
}

pub fn applied(reviews: &[Arc<ReviewView>]) -> impl Iterator<Item = &Arc<ReviewView>> {
    reviews.iter().filter(|review| review.status() == Status::Applied)
}

/// The note's written edits in order, then any that is being written: the watcher may see that one first.
pub fn accepted<'a>(
    reviews: &'a [Arc<ReviewView>],
    note: &NotePath,
) -> impl Iterator<Item = &'a Arc<ReviewView>> + use<'a> {
    let written = about(reviews, note).filter(|review| review.status() == Status::Applied);
    written.chain(about(reviews, note).filter(|review| matches!(review.status(), Status::Accepted { .. })))
}

fn about<'a>(
    reviews: &'a [Arc<ReviewView>],
    note: &NotePath,
) -> impl Iterator<Item = &'a Arc<ReviewView>> + use<'a> {
    let key = note.key();
    reviews.iter().filter(move |review| path_of(review).is_some_and(|path| path.key() == key))
}
