//! What the editor does with keys, the pointer and commands.

use std::ops::Range;

use daybook_buffer::{Buffer, Direction, Motion, Selection, Unit};
use iced::keyboard::Modifiers;
use iced::{Point, Rectangle};

use crate::layout::{Fragment, Spot, Target, row_at};
use crate::markup::{Inline, Style};
use crate::viewport::Approach;
use crate::{Action, Command, Editor, Link, find};

/// How much of the screen Page Up and Page Down pass.
const PAGE_SHARE: f32 = 0.9;

/// Something that happened in the editor's view. Hand it to [`Editor::update`].
#[derive(Clone, Debug)]
pub struct Message(pub(crate) Input);

#[derive(Clone, Debug)]
pub enum Input {
    Run(Command),
    /// With whether the selection is extended.
    Move(Movement, bool),
    Type(String),
    Paste(String),
    Delete(Motion),
    BreakLine,
    Tab(Direction),
    Copy,
    Cut,
    Press {
        point: Point,
        unit: Unit,
        modifiers: Modifiers,
    },
    Drag(Point),
    Release,
    /// The selection moved on screen, so whatever the window pins to it must follow.
    Scrolled,
    Find(find::Message),
}

#[derive(Clone, Copy, Debug)]
pub enum Movement {
    By(Motion),
    /// An arrow, which points the other way in right-to-left text.
    Sideways(Motion),
    Vertical(Direction),
    /// To an end of the wrapped line.
    LineEdge(Direction),
    Page(Direction),
}

/// A selection being made with the pointer.
pub struct Drag {
    pub revealed: Option<Range<usize>>,
    unit: Unit,
    /// What the press selected, which stays selected whichever way the pointer goes.
    origin: Range<usize>,
    /// The link that was pressed, and the selection to go back to if it turns out to be a click.
    link: Option<(Link, Selection)>,
}

impl Editor {
    pub fn update(&mut self, Message(input): Message) -> Action {
        match input {
            Input::Run(command) => return self.run(command),
            Input::Move(movement, extend) => self.move_caret(movement, extend),
            Input::Type(text) => return self.edit(|note| note.type_text(&text)),
            Input::Paste(text) => return self.edit(|note| note.paste(&text)),
            Input::Delete(motion) => return self.edit(|note| note.delete(motion)),
            Input::BreakLine => return self.edit(Buffer::break_line),
            Input::Tab(direction) => return self.tab(direction),
            Input::Copy => self.copy(),
            Input::Cut => {
                self.copy();
                return self.edit(|note| note.paste(""));
            }
            Input::Press { point, unit, modifiers } => return self.press(point, unit, modifiers),
            Input::Drag(point) => self.drag_to(point),
            Input::Release => return self.release(),
            Input::Scrolled => {}
            Input::Find(message) => return self.update_find(message),
        }
        Action::None
    }

    /// Whether `command` means anything now. The palette need not list the others.
    pub fn can_run(&self, command: Command) -> bool {
        let review = self.review.as_ref().filter(|review| !review.is_provisional() && review.count() > 0);
        match command {
            Command::SelectAll | Command::Find | Command::FindNext | Command::FindPrevious => true,
            Command::OpenLink => self.review.is_none(),
            Command::NextChange | Command::PreviousChange => review.is_some(),
            Command::ToggleChange => review.is_some_and(|review| review.is_per_change()),
            _ => self.is_editable(),
        }
    }

    pub fn run(&mut self, command: Command) -> Action {
        if !self.can_run(command) {
            return Action::None;
        }
        match command {
            Command::Undo => return self.edit(Buffer::undo),
            Command::Redo => return self.edit(Buffer::redo),
            Command::SelectAll => {
                self.shown_mut().select(0..usize::MAX);
                self.viewport.get_mut().invalidate();
            }
            Command::Find => return self.open_find(false),
            Command::Replace => return self.open_find(true),
            Command::FindNext => return self.find_again(Direction::Forward),
            Command::FindPrevious => return self.find_again(Direction::Backward),
            Command::Bold => return self.edit(|note| note.toggle_markup("**")),
            Command::Italic => return self.edit(|note| note.toggle_markup("*")),
            Command::Strikethrough => return self.edit(|note| note.toggle_markup("~~")),
            Command::Highlight => return self.edit(|note| note.toggle_markup("==")),
            Command::Code => return self.edit(|note| note.toggle_markup("`")),
            Command::InsertLink => return self.edit(Buffer::insert_link),
            Command::ToggleTask => return self.edit(|note| note.toggle_tasks(note.selection().range())),
            Command::OpenLink => return self.link_at_caret().map_or(Action::None, Action::OpenLink),
            Command::NextChange => self.show_change(|current, count| (current + 1) % count),
            Command::PreviousChange => self.show_change(|current, count| (current + count - 1) % count),
            Command::ToggleChange => {
                if let Some(review) = &mut self.review {
                    review.decide(review.current(), !review.is_skipped(review.current()));
                }
                self.show_change(|current, _| current);
            }
        }
        Action::None
    }

    /// Changes the note, if it may be changed, and brings the caret into view.
    pub(crate) fn edit(&mut self, change: impl FnOnce(&mut Buffer)) -> Action {
        let action = self.edit_in_place(change);
        if self.is_editable() {
            self.show_selection(Approach::Nearest);
        }
        action
    }

    fn edit_in_place(&mut self, change: impl FnOnce(&mut Buffer)) -> Action {
        let version = self.version();
        if self.is_editable() {
            change(&mut self.note);
            (self.goal_x, self.caret_ends_line, self.drag) = (None, false, None);
        }
        if self.version() == version {
            return Action::None;
        }
        self.viewport.get_mut().invalidate();
        self.refresh_matches();
        Action::Edited
    }

    fn copy(&mut self) {
        let text = self.shown().selected_text();
        if !text.is_empty() {
            self.copied.set(Some(text.into_owned()));
        }
    }

    fn tab(&mut self, direction: Direction) -> Action {
        let is_table = self.arranged().row(&self.scene(), self.caret().offset).is_table;
        self.edit(|note| match direction {
            _ if is_table => note.move_to_cell(direction),
            Direction::Forward => note.indent(),
            Direction::Backward => note.outdent(),
        })
    }

    fn link_at_caret(&self) -> Option<Link> {
        let (text, caret) = (self.note.text(), self.caret().offset);
        let row = row_at(text, caret);
        let links =
            Inline::parse(&text.slice(row.clone()), Style::PLAIN, Some(caret - row.start..caret - row.start))
                .links;
        links.into_iter().find(|link| link.is_revealed).map(|link| link.link)
    }

    fn move_caret(&mut self, movement: Movement, extend: bool) {
        let caret = self.caret();
        let row = self.arranged().row(&self.scene(), caret.offset);
        let fragment = row.fragment_at(caret.offset);
        let x = self.goal_x.take().unwrap_or(row.caret(caret).x);
        self.caret_ends_line = false;
        match movement {
            Movement::Sideways(Motion(direction, unit))
                if fragment.is_some_and(Fragment::is_right_to_left) =>
            {
                let direction =
                    if direction == Direction::Forward { Direction::Backward } else { Direction::Forward };
                self.shown_mut().move_by(Motion(direction, unit), extend);
            }
            Movement::By(motion) | Movement::Sideways(motion) => self.shown_mut().move_by(motion, extend),
            Movement::LineEdge(direction) => {
                let line = self.shown().text().line_at(caret.offset);
                let content_start = row.fragments.last().map_or(line.start, |last| last.source.start);
                let wrapped = fragment.filter(|_| !row.is_table).map(|fragment| fragment.line_of(caret));
                match (direction, wrapped) {
                    (Direction::Backward, Some(wrapped))
                        if wrapped.start > content_start || row.range != line =>
                    {
                        self.place_caret(Spot::before(wrapped.start), extend);
                    }
                    (Direction::Forward, Some(wrapped)) if wrapped.end > content_start => {
                        self.place_caret(Spot { offset: wrapped.end, ends_line: true }, extend);
                    }
                    _ => self.shown_mut().move_by(Motion(direction, Unit::Line), extend),
                }
            }
            // With no caret to follow, the arrows scroll.
            Movement::Vertical(direction) if !self.is_editable() && !extend => {
                return self.viewport.get_mut().scroll_by(signed(direction, crate::widget::LINE_PIXELS));
            }
            Movement::Vertical(direction) => {
                let spot = self.arranged().step(&self.scene(), caret, x, direction);
                self.place_caret(spot, extend);
                self.goal_x = Some(x);
            }
            Movement::Page(direction) => {
                let spot = self.turn_page(caret, x, direction);
                self.place_caret(spot, extend);
                self.goal_x = Some(x);
            }
        }
        self.show_selection(Approach::Nearest);
    }

    /// Scrolls a screen, and returns the spot that is then where the caret was. At the end it is the end.
    fn turn_page(&self, caret: Spot, x: f32, direction: Direction) -> Spot {
        let (scene, mut viewport) = (self.scene(), self.arranged());
        let height = viewport.size().height;
        let first_row = |viewport: &crate::viewport::Viewport| {
            viewport.rows().next().map(|(corner, row)| (corner, row.range.start))
        };
        let (before, y) =
            (first_row(&viewport), viewport.caret(caret).as_ref().map_or(height / 2.0, Rectangle::center_y));
        viewport.scroll_by(signed(direction, height * PAGE_SHARE));
        viewport.arrange(&scene);
        let after = first_row(&viewport).filter(|after| Some(*after) != before);
        let spot = after.and_then(|(corner, _)| viewport.hit(Point::new(corner.x + x, y)));
        spot.unwrap_or_else(|| {
            Spot::before(scene.buffer.text().moved(caret.offset, Motion(direction, Unit::Document)))
        })
    }

    fn place_caret(&mut self, spot: Spot, extend: bool) {
        self.shown_mut().move_to(spot.offset, extend);
        self.caret_ends_line = spot.ends_line;
    }

    fn press(&mut self, point: Point, unit: Unit, modifiers: Modifiers) -> Action {
        let selection = self.shown().selection();
        let target = self.target_at(point, modifiers);
        let link = match target {
            Some(Target::Checkbox { line_start }) => {
                return self.edit_in_place(|note| note.toggle_tasks(line_start..line_start));
            }
            Some(Target::Decision { change, skip }) => {
                if let Some(review) = &mut self.review {
                    review.decide(change, skip);
                }
                self.viewport.get_mut().invalidate();
                return Action::None;
            }
            Some(Target::Link { link, .. }) if unit == Unit::Grapheme => Some((link, selection)),
            _ => None,
        };
        let Some(spot) = self.arranged().hit(point) else { return Action::None };
        let text = self.shown().text();
        let origin = match unit {
            Unit::Grapheme if modifiers.shift() => selection.anchor..selection.anchor,
            Unit::Grapheme => spot.offset..spot.offset,
            // The first click may have revealed markup and moved the text, so its place counts, not this one's.
            _ => text.unit_at(selection.range().start, unit),
        };
        self.drag = Some(Drag { revealed: self.revealed(), unit, origin: origin.clone(), link });
        self.goal_x = None;
        if unit == Unit::Grapheme {
            self.drag_to(point);
        } else {
            self.shown_mut().select(origin);
        }
        Action::None
    }

    /// What a click at `point` would act on, rather than place the caret in.
    pub(crate) fn target_at(&self, point: Point, modifiers: Modifiers) -> Option<Target> {
        self.arranged().target_at(point).filter(|target| match target {
            Target::Link { is_revealed, .. } => {
                self.review.is_none() && (modifiers.command() || !(*is_revealed || modifiers.shift()))
            }
            Target::Checkbox { .. } => self.is_editable(),
            Target::Decision { .. } => true,
        })
    }

    fn drag_to(&mut self, point: Point) {
        let Some(Drag { unit, origin, .. }) = &self.drag else { return };
        let Some(spot) = self.arranged().hit(point) else { return };
        let text = self.shown().text();
        let reached = text.unit_at(text.snap(spot.offset), *unit);
        let selection = if reached.start < origin.start {
            Selection { anchor: origin.end, head: reached.start }
        } else {
            Selection { anchor: origin.start, head: reached.end.max(origin.end) }
        };
        self.shown_mut().select(selection);
        self.caret_ends_line = spot.ends_line;
    }

    fn release(&mut self) -> Action {
        let link =
            self.drag.take().and_then(|drag| drag.link).filter(|_| self.shown().selection().is_empty());
        self.viewport.get_mut().invalidate();
        let Some((link, selection)) = link else { return Action::None };
        self.shown_mut().select(selection);
        Action::OpenLink(link)
    }
}

fn signed(direction: Direction, distance: f32) -> f32 {
    if direction == Direction::Forward { distance } else { -distance }
}
