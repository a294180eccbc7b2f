use std::cell::{Cell, RefCell, RefMut};
use std::ops::Range;

use daybook_buffer::{Buffer, Selection, Text};
use daybook_model::edit::NoteEdit;
use iced::widget::{Id, column, operation, space, stack};
use iced::{Element, Rectangle, Task};

use crate::find::Find;
use crate::layout::{Scene, Spot};
use crate::pointer::Drag;
use crate::popup::Popup;
use crate::review::Review;
use crate::viewport::{Approach, Viewport};
use crate::widget::Page;
use crate::{Link, Message};

/// One open note: its text, caret, undo history and scroll position, and any edit under review.
///
/// It is `Send`, so a large note can be prepared off the UI thread. Every offset is a byte offset into the file.
pub struct Editor {
    pub(crate) id: Id,
    pub(crate) note: Buffer,
    pub(crate) review: Option<Review>,
    pub(crate) find: Option<Find>,
    pub(crate) popup: Option<Popup>,
    pub(crate) drag: Option<Drag>,
    /// Where in the column the caret tries to stay while it moves up and down.
    pub(crate) goal_x: Option<f32>,
    pub(crate) caret_ends_line: bool,
    /// Copied text, until the widget puts it on the clipboard.
    pub(crate) copied: Cell<Option<String>>,

    is_read_only: bool,
    /// What [`Editor::reveal`] last selected.
    pointed_out: Option<Range<usize>>,
    is_focused: Cell<bool>,
    /// The widget scrolls and lays out through a shared reference, which spares the window a rebuild.
    pub(crate) viewport: RefCell<Viewport>,
}

/// What the editor asks of the window.
#[must_use]
#[derive(Debug)]
pub enum Action {
    None,
    /// The text changed and wants saving.
    Edited,
    OpenLink(Link),
    /// Run this, and bring its messages back to [`Editor::update`].
    Run(Task<Message>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selected {
    pub range: Range<usize>,
    pub text: String,
}

impl Editor {
    /// Takes the whole file, byte-order mark and line endings included.
    pub fn new(text: &str) -> Self {
        let mut note = Buffer::new(text);
        // A first keystroke before the opening dashes would undo the frontmatter.
        if let Some(body) = note
            .outline()
            .frontmatter()
            .and_then(|lines| note.text().line_after(&note.text().line_at(lines.end)))
        {
            note.move_to(body.start, false);
        }
        Self {
            id: Id::unique(),
            note,
            review: None,
            find: None,
            popup: None,
            drag: None,
            goal_x: None,
            caret_ends_line: false,
            copied: Cell::new(None),

            is_read_only: false,
            pointed_out: None,
            is_focused: Cell::new(false),
            viewport: RefCell::new(Viewport::new()),
        }
    }

    pub fn read_only(self, is_read_only: bool) -> Self {
        Self { is_read_only, ..self }
    }

    /// Smaller type and margins, for a side pane.
    pub fn compact(mut self) -> Self {
        self.viewport.get_mut().make_compact();
        self
    }

    pub fn view(&self) -> Element<'_, Message> {
        // Above the text, so that it hides no match. Its place is held, or the page would lose its focus.
        let bar = self.find.as_ref().map_or_else(|| space().into(), |find| find.view(self));
        column![bar, stack![Element::new(Page::new(self)), self.view_popup()]].into()
    }

    /// The name by which focus operations know this editor.
    pub fn id(&self) -> Id {
        self.id.clone()
    }

    pub fn focus<T>(&self) -> Task<T> {
        operation::focus(self.id())
    }

    /// The note as it should be saved. Cheap, and never shows an edit that is only under review.
    pub fn snapshot(&self) -> Text {
        self.note.text().clone()
    }

    /// Rises whenever the note changes.
    pub fn version(&self) -> u64 {
        self.note.version()
    }

    /// `None` if nothing is selected, or during a review.
    pub fn selection(&self) -> Option<Selected> {
        Some(Selected { range: self.selected_range()?, text: self.note.selected_text().into_owned() })
    }

    /// Where [`Editor::selection`] is, without the cost of copying it.
    pub fn selected_range(&self) -> Option<Range<usize>> {
        Some(self.note.selection().range()).filter(|range| !range.is_empty() && self.review.is_none())
    }

    /// The lines on screen of a finished selection, as wide as the text, from the top left corner of the view.
    pub fn selection_bounds(&self) -> Option<Rectangle> {
        let is_busy =
            self.drag.is_some() || self.review.is_some() || self.find.is_some() || self.popup.is_some();
        if is_busy || self.note.selection().is_empty() {
            return None;
        }
        let viewport = self.arranged();
        let bounds = viewport.areas(&self.note.selection().range()).reduce(|all, area| all.union(&area))?;
        let margin = viewport.margin();
        let lines = Rectangle { x: margin, width: viewport.size().width - 2.0 * margin, ..bounds };
        lines.intersection(&Rectangle::with_size(viewport.size()))
    }

    /// Whether the selection is still the one that [`Editor::reveal`] made, and so not the user's own.
    pub fn is_selection_pointed_out(&self) -> bool {
        self.pointed_out.is_some() && self.pointed_out == self.selected_range()
    }

    /// Selects `range` of the note and scrolls to it. An empty range places the caret.
    pub fn reveal(&mut self, range: Range<usize>) {
        self.note.select(range);
        self.pointed_out = self.selected_range();
        if self.review.is_none() {
            self.show_selection(Approach::Jump);
        }
    }

    /// Takes text that changed outside. The caret and the view stay on their text; undo and any review end.
    pub fn reload(&mut self, text: &str) {
        self.end_review();
        let top = self.note.reload(text, self.viewport.get_mut().top());
        self.text_replaced(top);
    }

    /// Shows `edit` in place, from its first change. The note is read-only until the review ends.
    pub fn begin_review(&mut self, edit: &NoteEdit) {
        self.end_review();
        let review = Review::new(edit);
        let top = review.to_shown(self.viewport.get_mut().top());
        self.review = Some(review);
        self.text_replaced(top);
        self.show_change(|_, _| 0);
    }

    /// The indexes of the changes that the user has skipped.
    pub fn skipped(&self) -> Vec<usize> {
        self.review.as_ref().map(Review::skipped).unwrap_or_default()
    }

    /// Shows the accepted text dimmed while it is written. `false` returns to the review, as it was left.
    pub fn provisional(&mut self, is_provisional: bool) {
        let Some(review) = &mut self.review else { return };
        let top = review.to_original(self.viewport.get_mut().top());
        review.set_provisional(is_provisional);
        let top = review.to_shown(top);
        self.text_replaced(top);
    }

    /// Returns to the note as it was, with no undo step added.
    pub fn end_review(&mut self) {
        if let Some(review) = self.review.take() {
            let top = review.to_original(self.viewport.get_mut().top());
            self.text_replaced(top);
        }
    }

    /// Ends any review and takes the text that was written, as exactly one undo step.
    pub fn apply_accepted(&mut self, text: &str) {
        let top = self.viewport.get_mut().top();
        // A provisional view already shows this text, so the same row stays on top.
        let kept = self.review.as_ref().is_some_and(Review::is_provisional).then_some(top);
        self.end_review();
        let top = self.note.rewrite(text, self.viewport.get_mut().top());
        self.text_replaced(kept.unwrap_or(top));
    }

    pub(crate) fn is_editable(&self) -> bool {
        !self.is_read_only && self.review.is_none()
    }

    /// The text on screen: the note, or its review.
    pub(crate) fn shown(&self) -> &Buffer {
        self.review.as_ref().map_or(&self.note, Review::buffer)
    }

    pub(crate) fn shown_mut(&mut self) -> &mut Buffer {
        self.review.as_mut().map_or(&mut self.note, Review::buffer_mut)
    }

    pub(crate) fn caret(&self) -> Spot {
        Spot { offset: self.shown().selection().head, ends_line: self.caret_ends_line }
    }

    pub(crate) fn set_focused(&self, is_focused: bool) {
        if self.is_focused.replace(is_focused) != is_focused {
            self.viewport.borrow_mut().invalidate();
        }
    }

    /// Where markup shows: at the caret, or all along a selection within one line. It stands still during a
    /// drag, or text would move under the pointer.
    pub(crate) fn revealed(&self) -> Option<Range<usize>> {
        if let Some(drag) = &self.drag {
            return drag.revealed.clone();
        }
        let selection = self.shown().selection();
        let range = selection.range();
        let is_one_line = self.shown().text().line_at(range.start).end >= range.end;
        let is_shown = (self.is_focused.get() && self.is_editable()) || !selection.is_empty();
        is_shown.then_some(if is_one_line { range } else { selection.head..selection.head })
    }

    pub(crate) fn scene(&self) -> Scene<'_> {
        let review = self.review.as_ref().filter(|review| !review.is_provisional());
        Scene { buffer: self.shown(), revealed: self.revealed(), review }
    }

    pub(crate) fn arranged(&self) -> RefMut<'_, Viewport> {
        let mut viewport = self.viewport.borrow_mut();
        viewport.arrange(&self.scene());
        viewport
    }

    pub(crate) fn show_selection(&mut self, approach: Approach) {
        let caret = self.caret();
        let viewport = self.viewport.get_mut();
        viewport.invalidate();
        viewport.show(caret, approach);
    }

    /// Goes to the change that `choose` picks, given the current one and how many there are.
    pub(crate) fn show_change(&mut self, choose: impl Fn(usize, usize) -> usize) {
        let Some(review) = self.review.as_mut().filter(|review| review.count() > 0) else { return };
        review.set_current(choose(review.current(), review.count()));
        let start = review.change(review.current()).start;
        review.buffer_mut().select(Selection::caret(start));
        self.show_selection(Approach::Jump);
    }

    fn text_replaced(&mut self, top: usize) {
        (self.drag, self.popup) = (None, None);
        self.viewport.get_mut().set_top(top);
        self.refresh_matches();
    }
}
