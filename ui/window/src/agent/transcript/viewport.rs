//! The scrolling widget that builds and lays out only the rows in view.

use std::collections::HashMap;

use daybook_look::{palette, space};
use iced::advanced::widget::{Operation, Tree, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, layout, mouse, overlay, renderer};
use iced::{Element, Event, Fill, Length, Point, Rectangle, Renderer, Size, Theme, Vector, border};

use super::Message;
use super::rows::Entry;
use super::scroll::{Place, Scroll, guess_height};

const WHEEL_STEP: f32 = 60.0;
const THUMB_HEIGHT_MIN: f32 = 32.0;
const BAR_WIDTH: f32 = 10.0;

pub struct Viewport<'a> {
    entries: &'a [Entry],
    scroll: &'a Scroll,
    build: Box<dyn Fn(Place) -> Element<'a, Message> + 'a>,
    is_selecting: bool,
    was_away: bool,
    shown: Vec<Element<'a, Message>>,
}

#[derive(Default)]
struct State {
    /// The place of each child.
    places: Vec<Place>,
    /// `None` while everything fits.
    bar: Option<Bar>,
    /// Where on the thumb it is being held.
    grip: Option<f32>,
}

#[derive(Clone, Copy)]
struct Bar {
    thumb_top: f32,
    thumb_height: f32,
    /// The depth of the first row in view when the thumb is at the bottom.
    depth_max: f32,
}

/// Lays rows out on demand, keeping the state of those that were in view before.
struct Measurer<'a, 'b> {
    build: &'b dyn Fn(Place) -> Element<'a, Message>,
    elements: HashMap<Place, Element<'a, Message>>,
    trees: HashMap<Place, Tree>,
    nodes: HashMap<Place, layout::Node>,
    renderer: &'b Renderer,
    limits: layout::Limits,
}

impl<'a> Viewport<'a> {
    pub fn new(
        entries: &'a [Entry],
        scroll: &'a Scroll,
        is_selecting: bool,
        build: impl Fn(Place) -> Element<'a, Message> + 'a,
    ) -> Self {
        let was_away = scroll.is_away.get();
        Self { entries, scroll, build: Box::new(build), is_selecting, was_away, shown: Vec::new() }
    }

    /// Returns whether the event was the scrollbar's or the wheel's.
    fn steer(&self, state: &mut State, event: &mouse::Event, bounds: Rectangle, pointer: Point) -> bool {
        let y = pointer.y - bounds.y;
        let Some(bar) = state.bar else { return false };
        match *event {
            mouse::Event::WheelScrolled { delta } if bounds.contains(pointer) => {
                self.scroll.by(match delta {
                    mouse::ScrollDelta::Lines { y, .. } => -y * WHEEL_STEP,
                    mouse::ScrollDelta::Pixels { y, .. } => -y,
                });
                return true;
            }
            mouse::Event::ButtonPressed(mouse::Button::Left) if track(bounds).contains(pointer) => {
                if (0.0..bar.thumb_height).contains(&(y - bar.thumb_top)) {
                    state.grip = Some(y - bar.thumb_top);
                    return true;
                }
                state.grip = Some(bar.thumb_height / 2.0);
            }
            mouse::Event::ButtonReleased(mouse::Button::Left) => return state.grip.take().is_some(),
            mouse::Event::CursorMoved { .. } => {}
            _ => return false,
        }
        let Some(grip) = state.grip else { return false };
        let share = ((y - grip) / (bounds.height - bar.thumb_height)).max(0.0);
        match Place::at_depth(share * bar.depth_max, self.entries).filter(|_| share < 1.0) {
            Some(place) => self.scroll.to(place, 0.0),
            None => self.scroll.to_end(),
        }
        true
    }

    fn bar(&self, places: &[Place], nodes: &[layout::Node], height: f32) -> Option<Bar> {
        let depth = |place: &Place, node: &layout::Node, y: f32| {
            let row = node.bounds();
            place.depth(((y - row.y) / row.height.max(1.0)).clamp(0.0, 1.0), self.entries)
        };
        let above = depth(places.first()?, nodes.first()?, 0.0);
        let whole = guess_height(self.entries);
        let below = if self.scroll.is_away.get() {
            whole - depth(places.last()?, nodes.last()?, height)
        } else {
            0.0
        };
        let depth_max = above + below.max(0.0);
        let thumb_height = (height * height / (height + whole)).max(THUMB_HEIGHT_MIN);
        (depth_max > 0.0).then(|| Bar {
            thumb_top: above / depth_max * (height - thumb_height),
            thumb_height,
            depth_max,
        })
    }
}

impl Measurer<'_, '_> {
    fn height(&mut self, place: Place) -> f32 {
        let node = self.nodes.entry(place).or_insert_with(|| {
            let element = self.elements.entry(place).or_insert_with(|| (self.build)(place));
            let tree = self.trees.entry(place).or_insert_with(Tree::empty);
            tree.diff(&*element);
            element.as_widget_mut().layout(tree, self.renderer, &self.limits)
        });
        // Whole pixels, so that no seam shows where rows share a background.
        node.size().height.ceil()
    }

    /// The row that a point lies in, and how far into it, given as a distance from the top of `place`.
    fn settle(&mut self, entries: &[Entry], mut place: Place, mut distance: f32) -> (Place, f32) {
        while distance < 0.0
            && let Some(previous) = place.previous(entries)
        {
            (place, distance) = (previous, distance + self.height(previous));
        }
        while distance >= self.height(place)
            && let Some(next) = place.next(entries)
        {
            (place, distance) = (next, distance - self.height(place));
        }
        (place, distance.max(0.0))
    }

    /// The first row in view, which is nowhere lower than what shows the end at the bottom.
    fn top(&mut self, entries: &[Entry], scroll: &Scroll, height: f32) -> Option<(Place, f32)> {
        if scroll.is_away.get() {
            let (place, hidden) = scroll.top.get();
            let (place, hidden) = self.settle(entries, place.within(entries)?, hidden);
            let (bottom, shown) = self.settle(entries, place, hidden + height);
            if shown < self.height(bottom) {
                return Some((place, hidden));
            }
            scroll.to_end();
        }
        let last = Place::last(entries)?;
        let distance = self.height(last) - height;
        Some(self.settle(entries, last, distance))
    }
}

impl Widget<Message, Theme, Renderer> for Viewport<'_> {
    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    /// Which rows there are is known only in `layout`, which compares them.
    fn diff(&self, _tree: &mut Tree) {}

    fn size(&self) -> Size<Length> {
        Size::new(Fill, Fill)
    }

    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        let (size, state) = (limits.max(), tree.state.downcast_mut::<State>());
        let mut rows = Measurer {
            build: &self.build,
            elements: state.places.iter().copied().zip(self.shown.drain(..)).collect(),
            trees: state.places.drain(..).zip(tree.children.drain(..)).collect(),
            nodes: HashMap::new(),
            renderer,
            limits: layout::Limits::new(Size::ZERO, Size::new(size.width, f32::INFINITY)),
        };
        let top = rows.top(self.entries, self.scroll, size.height);
        self.scroll.top.set(top.unwrap_or_default());
        self.scroll.page_height.set(size.height);
        let (mut next, mut y) = top.map_or((None, 0.0), |(place, hidden)| (Some(place), -hidden.round()));
        let mut nodes = Vec::new();
        while let Some(place) = next.filter(|_| y < size.height) {
            let height = rows.height(place);
            nodes.extend(rows.nodes.remove(&place).map(|node| node.move_to((0.0, y))));
            self.shown.extend(rows.elements.remove(&place));
            tree.children.extend(rows.trees.remove(&place));
            state.places.push(place);
            (next, y) = (place.next(self.entries), y + height);
        }
        state.bar = self.bar(&state.places, &nodes, size.height);
        layout::Node::with_children(size, nodes)
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        operation.traverse(&mut |operation| {
            for ((row, tree), layout) in self.shown.iter_mut().zip(&mut tree.children).zip(layout.children())
            {
                row.as_widget_mut().operate(tree, layout, renderer, operation);
            }
        });
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        renderer: &Renderer,
        clipboard: &mut dyn Clipboard,
        shell: &mut Shell<'_, Message>,
        _viewport: &Rectangle,
    ) {
        let bounds = layout.bounds();
        if self.was_away != self.scroll.is_away.get() {
            self.was_away = self.scroll.is_away.get();
            shell.publish(Message::Scrolled);
        }
        let mut cursor_inside = inside(cursor, bounds);
        if let (Event::Mouse(event), Some(pointer)) = (event, cursor.land().position()) {
            if !cursor.is_levitating() && self.steer(tree.state.downcast_mut(), event, bounds, pointer) {
                shell.publish(Message::Scrolled);
                return shell.capture_event();
            }
            if self.is_selecting && matches!(event, mouse::Event::CursorMoved { .. }) {
                let y = pointer.y.min(bounds.y + bounds.height).max(bounds.y);
                cursor_inside = mouse::Cursor::Available(Point::new(pointer.x, y));
                if y != pointer.y {
                    self.scroll.by(pointer.y - y);
                    shell.publish(Message::Scrolled);
                }
            }
        }
        for ((row, tree), layout) in self.shown.iter_mut().zip(&mut tree.children).zip(layout.children()) {
            row.as_widget_mut().update(
                tree,
                event,
                layout,
                cursor_inside,
                renderer,
                clipboard,
                shell,
                &bounds,
            );
        }
        match event {
            Event::Mouse(mouse::Event::ButtonReleased(mouse::Button::Left))
                if self.is_selecting || cursor.is_over(bounds) =>
            {
                shell.publish(Message::Released)
            }
            Event::Mouse(mouse::Event::ButtonPressed(mouse::Button::Left))
                if cursor.is_over(bounds) && !shell.is_event_captured() =>
            {
                shell.publish(Message::Deselected);
            }
            _ => {}
        }
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _viewport: &Rectangle,
        renderer: &Renderer,
    ) -> mouse::Interaction {
        let bounds = layout.bounds();
        let rows = self.shown.iter().zip(&tree.children).zip(layout.children());
        let interactions = rows.map(|((row, tree), layout)| {
            row.as_widget().mouse_interaction(tree, layout, inside(cursor, bounds), &bounds, renderer)
        });
        interactions.max().unwrap_or_default()
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        style: &renderer::Style,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _viewport: &Rectangle,
    ) {
        let (bounds, state) = (layout.bounds(), tree.state.downcast_ref::<State>());
        renderer.with_layer(bounds, |renderer| {
            for ((row, tree), layout) in self.shown.iter().zip(&tree.children).zip(layout.children()) {
                row.as_widget().draw(tree, renderer, theme, style, layout, inside(cursor, bounds), &bounds);
            }
            if let Some(bar) = state.bar {
                let corner = Point::new(track(bounds).center_x() - space::HAIR, bounds.y + bar.thumb_top);
                let bounds = Rectangle::new(corner, Size::new(space::TIGHT, bar.thumb_height));
                let thumb =
                    renderer::Quad { bounds, border: border::rounded(space::HAIR), ..Default::default() };
                let colors = palette(theme);
                renderer.fill_quad(
                    thumb,
                    if state.grip.is_some() { colors.text_faint } else { colors.border_strong },
                );
            }
        });
    }

    fn overlay<'b>(
        &'b mut self,
        tree: &'b mut Tree,
        layout: Layout<'b>,
        renderer: &Renderer,
        viewport: &Rectangle,
        translation: Vector,
    ) -> Option<overlay::Element<'b, Message, Theme, Renderer>> {
        overlay::from_children(&mut self.shown, tree, layout, renderer, viewport, translation)
    }
}

fn track(bounds: Rectangle) -> Rectangle {
    Rectangle { x: bounds.x + bounds.width - BAR_WIDTH, width: BAR_WIDTH, ..bounds }
}

/// The parts of rows that are scrolled out of view must not feel the pointer.
fn inside(cursor: mouse::Cursor, bounds: Rectangle) -> mouse::Cursor {
    if cursor.is_over(bounds) { cursor } else { mouse::Cursor::Unavailable }
}
