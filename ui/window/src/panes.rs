//! The three panes side by side, and how wide the outer two are.

use daybook_look::{GRIP_WIDTH, grip, surface};
use iced::widget::{container, row, space, stack};
use iced::{Element, Fill};
use serde::{Deserialize, Serialize};

const SIDEBAR_WIDTH_MIN: f32 = 180.0;
const ASSISTANT_WIDTH_MIN: f32 = 290.0;
/// The outer panes give way before the note gets narrower than this.
const NOTE_WIDTH_MIN: f32 = 400.0;
/// A window that would leave the note less than this shows one outer pane at a time.
const NOTE_WIDTH_CRAMPED: f32 = 320.0;
const STEP_WIDTH: f32 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Panes {
    pub sidebar: Pane,
    pub assistant: Pane,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pane {
    pub open: bool,
    width: f32,
    /// It was closed for want of room, and comes back when there is some.
    #[serde(default)]
    gave_way: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Drag {
    Sidebar(f32),
    Assistant(f32),
    Ended,
}

/// A drag by the keyboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    WidenSidebar,
    NarrowSidebar,
    WidenAssistant,
    NarrowAssistant,
}

impl Default for Panes {
    fn default() -> Self {
        let pane = |width| Pane { open: true, width, gave_way: false };
        Self { sidebar: pane(250.0), assistant: pane(380.0) }
    }
}

impl Panes {
    pub fn drag(&mut self, drag: Drag, window: f32) {
        let (sidebar, assistant) = self.widths(window);
        let room = window - NOTE_WIDTH_MIN;
        // In a narrow window the panes show less than their widths. Starting from what shows keeps the edge
        // under the pointer.
        for (pane, shown) in [(&mut self.sidebar, sidebar), (&mut self.assistant, assistant)] {
            pane.width = if pane.open { shown } else { pane.width };
        }
        match drag {
            Drag::Sidebar(x) => self.sidebar.width = x.min(room - assistant).max(SIDEBAR_WIDTH_MIN),
            Drag::Assistant(x) => {
                self.assistant.width = (window - x).min(room - sidebar).max(ASSISTANT_WIDTH_MIN);
            }
            Drag::Ended => {}
        }
    }

    pub fn step(&mut self, step: Step, window: f32) {
        let (sidebar, assistant) = self.widths(window);
        let drag = match step {
            Step::WidenSidebar => Drag::Sidebar(sidebar + STEP_WIDTH),
            Step::NarrowSidebar => Drag::Sidebar(sidebar - STEP_WIDTH),
            Step::WidenAssistant => Drag::Assistant(window - assistant - STEP_WIDTH),
            Step::NarrowAssistant => Drag::Assistant(window - assistant + STEP_WIDTH),
        };
        self.drag(drag, window);
    }

    pub fn can_step(&self, step: Step, window: f32) -> bool {
        let mut after = *self;
        after.step(step, window);
        after.widths(window) != self.widths(window)
    }

    /// Hides both outer panes, or brings both back.
    pub fn widen(&mut self) {
        let were_hidden = !self.sidebar.open && !self.assistant.open;
        (self.sidebar.open, self.assistant.open) = (were_hidden, were_hidden);
    }

    /// Where only one outer pane fits, keeps the one that was opened since `before`, or else the assistant.
    pub fn fit(&mut self, before: Self, window: f32) {
        let has_room = window >= SIDEBAR_WIDTH_MIN + NOTE_WIDTH_CRAMPED + ASSISTANT_WIDTH_MIN;
        for pane in [&mut self.sidebar, &mut self.assistant] {
            pane.open |= pane.gave_way && has_room;
            pane.gave_way &= !pane.open;
        }
        if !has_room && self.sidebar.open && self.assistant.open {
            let is_sidebar_new = !before.sidebar.open && before.assistant.open;
            let pane = if is_sidebar_new { &mut self.assistant } else { &mut self.sidebar };
            (pane.open, pane.gave_way) = (false, true);
        }
    }

    /// The widths of the outer panes in a window this wide; zero for one that is closed.
    pub fn widths(&self, window: f32) -> (f32, f32) {
        let span = |pane: Pane, least: f32| {
            if pane.open { (least, pane.width.max(least) - least) } else { (0.0, 0.0) }
        };
        let (sidebar, sidebar_extra) = span(self.sidebar, SIDEBAR_WIDTH_MIN);
        let (assistant, assistant_extra) = span(self.assistant, ASSISTANT_WIDTH_MIN);
        let spare = window - NOTE_WIDTH_MIN - sidebar - assistant;
        let share = (spare / (sidebar_extra + assistant_extra).max(1.0)).clamp(0.0, 1.0);
        ((sidebar + sidebar_extra * share).round(), (assistant + assistant_extra * share).round())
    }

    pub fn view<'a, Message: Clone + 'a>(
        &self,
        window: f32,
        on_drag: fn(Drag) -> Message,
        sidebar: impl FnOnce(f32) -> Element<'a, Message>,
        middle: Element<'a, Message>,
        assistant: impl FnOnce() -> Element<'a, Message>,
    ) -> Element<'a, Message> {
        let (left, right) = self.widths(window);
        let side = |content, width| container(content).width(width).height(Fill).style(surface::panel);
        let panes = row![
            slot(self.sidebar.open.then(|| side(row![sidebar(left), surface::vertical_divider()], left))),
            container(middle).width(Fill).height(Fill),
            slot(self.assistant.open.then(|| side(row![surface::vertical_divider(), assistant()], right))),
        ];
        let handle = |drag: fn(f32) -> Drag| grip(move |x| on_drag(drag(x)), on_drag(Drag::Ended));
        // The grips lie mostly over the note's margins, clear of the sidebar's scrollbar.
        let grips = row![
            slot(self.sidebar.open.then(|| row![space().width(left - 2.0), handle(Drag::Sidebar)])),
            space().width(Fill),
            slot(
                self.assistant
                    .open
                    .then(|| row![handle(Drag::Assistant), space().width(right - GRIP_WIDTH + 2.0)])
            ),
        ];
        stack![panes, grips].into()
    }
}

/// Holds the place of something that comes and goes. iced matches widgets by position, so without it the
/// neighbours would lose their focus and scroll position.
pub fn slot<'a, Message: 'a>(content: Option<impl Into<Element<'a, Message>>>) -> Element<'a, Message> {
    content.map_or_else(|| space().into(), Into::into)
}
