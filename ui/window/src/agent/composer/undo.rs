//! Undo and redo for the message field, which the stock editor lacks.

use std::collections::VecDeque;

use iced::widget::text_editor::{Action, Content, Cursor, Edit};

use super::field;

const STEPS_MAX: usize = 100;

#[derive(Default)]
pub struct Undo {
    past: VecDeque<Snapshot>,
    future: VecDeque<Snapshot>,
    /// What the latest step is made of, for as long as more of the same may join it.
    run: Option<Run>,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Back,
    Forward,
}

struct Snapshot {
    text: String,
    caret: Cursor,
}

#[derive(Clone, Copy, PartialEq)]
enum Run {
    Word,
    Spaces,
    Erasing,
}

impl Undo {
    /// A word with the spaces after it is one step, and so is a run of deletions.
    pub fn perform(&mut self, content: &mut Content, action: Action) {
        let run = match action {
            Action::Edit(Edit::Insert(' ')) => Some(Run::Spaces),
            Action::Edit(Edit::Insert(_)) => Some(Run::Word),
            Action::Edit(Edit::Backspace | Edit::Delete) => Some(Run::Erasing),
            _ => None,
        };
        let joins =
            run.is_some() && (run == self.run || (self.run, run) == (Some(Run::Word), Some(Run::Spaces)));
        if action.is_edit() && !joins {
            self.begin_step(content);
        }
        self.run = run;
        content.perform(action);
    }

    /// Call this before changing the text in any other way.
    pub fn begin_step(&mut self, content: &Content) {
        if self.past.len() == STEPS_MAX {
            self.past.pop_front();
        }
        self.past.push_back(Snapshot::of(content));
        self.future.clear();
        self.run = None;
    }

    pub fn step(&mut self, content: &mut Content, direction: Direction) {
        let (from, to) = match direction {
            Direction::Back => (&mut self.past, &mut self.future),
            Direction::Forward => (&mut self.future, &mut self.past),
        };
        let now = Snapshot::of(content);
        // A refused paste, or Backspace at the start, left a step that changed nothing.
        if let Some(then) = std::iter::from_fn(|| from.pop_back()).find(|then| then.text != now.text) {
            field::replace(content, &then.text);
            content.move_to(then.caret);
            to.push_back(now);
        }
        self.run = None;
    }
}

impl Snapshot {
    fn of(content: &Content) -> Self {
        Self { text: content.text(), caret: Cursor { selection: None, ..content.cursor() } }
    }
}
