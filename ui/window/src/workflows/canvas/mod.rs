//! The widget on which steps are laid out and connected. It reports what the pointer meant, and edits nothing.

mod camera;
mod curve;
mod gesture;
mod paint;
mod scene;

use daybook_look::palette;
use daybook_workflow::StepId;
use iced::advanced::widget::{Operation, Tree, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, layout, mouse, renderer};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key};
use iced::{
    Element, Event, Fill, Length, Point, Rectangle, Renderer, Size, Theme, Transformation, Vector, window,
};

pub use camera::Camera;
use gesture::{Gesture, Pointer};
use paint::Painter;
use scene::Hit;
pub use scene::{CARD, Marks, Port, Scene, Selection, card};

/// Below this, the words on a card would only be a smudge.
const LEGIBLE_ZOOM_MIN: f32 = 0.12;

pub struct Canvas<'a> {
    pub scene: Scene<'a>,
    /// What is written on each step's card.
    pub faces: Vec<Element<'a, Message>>,
}

/// Points and distances are in view, except for `Moved`.
#[derive(Clone, Debug)]
pub enum Message {
    Resized(Size),
    Panned(Vector),
    Zoomed(Point, f32),
    Selected(Selection),
    Opened(StepId),
    Moved(Vec<StepId>, Vector),
    Linked(StepId, StepId),
    /// A new step is wanted here.
    Add(Point, Joint),
    /// A new step is wanted, wherever there is room.
    Extend(Joint),
    Menu(Point, Selection),
}

/// What a new step will be connected to.
#[derive(Clone, Debug, PartialEq)]
pub enum Joint {
    Loose,
    Port(StepId, Port),
    Between(StepId, StepId),
}

impl<'a> From<Canvas<'a>> for Element<'a, Message> {
    fn from(canvas: Canvas<'a>) -> Self {
        Element::new(canvas)
    }
}

impl Widget<Message, Theme, Renderer> for Canvas<'_> {
    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<Pointer>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(Pointer::default())
    }

    fn children(&self) -> Vec<Tree> {
        self.faces.iter().map(Tree::new).collect()
    }

    fn diff(&self, tree: &mut Tree) {
        // A drag holds indexes, which a key press in the middle of it may have outdated.
        if tree.children.len() != self.faces.len() {
            tree.state.downcast_mut::<Pointer>().drag = None;
        }
        tree.diff_children(&self.faces);
    }

    fn size(&self) -> Size<Length> {
        Size::new(Fill, Fill)
    }

    /// Each face is laid out at its natural size, with its corner where the card's is in view.
    fn layout(&mut self, tree: &mut Tree, renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        let (scene, card) = (&self.scene, layout::Limits::new(CARD, CARD));
        let faces = self.faces.iter_mut().zip(&mut tree.children).enumerate().map(|(step, (face, tree))| {
            let corner = scene.card(step).position() * scene.camera.transformation();
            face.as_widget_mut().layout(tree, renderer, &card).move_to(corner)
        });
        layout::Node::with_children(limits.max(), faces.collect())
    }

    fn operate(
        &mut self,
        tree: &mut Tree,
        layout: Layout<'_>,
        renderer: &Renderer,
        operation: &mut dyn Operation,
    ) {
        for ((face, tree), layout) in self.faces.iter_mut().zip(&mut tree.children).zip(layout.children()) {
            face.as_widget_mut().operate(tree, layout, renderer, operation);
        }
    }

    fn update(
        &mut self,
        tree: &mut Tree,
        event: &Event,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _renderer: &Renderer,
        _clipboard: &mut dyn Clipboard,
        shell: &mut Shell<'_, Message>,
        _viewport: &Rectangle,
    ) {
        let (pointer, scene, bounds) = (tree.state.downcast_mut::<Pointer>(), &self.scene, layout.bounds());
        let inside = cursor.position_in(bounds);
        let was_dragging = pointer.drag.is_some();
        let message = match (event, inside) {
            (Event::Window(window::Event::RedrawRequested(_)), _) if scene.camera.size != bounds.size() => {
                Some(Message::Resized(bounds.size()))
            }
            (Event::Keyboard(keyboard::Event::ModifiersChanged(modifiers)), _) => {
                pointer.modifiers = *modifiers;
                None
            }
            (Event::Keyboard(keyboard::Event::KeyPressed { key: Key::Named(Named::Escape), .. }), _) => {
                pointer.drag.take().inspect(|_| shell.capture_event());
                None
            }
            (Event::Mouse(mouse::Event::CursorMoved { position }), _) => {
                let hovered = inside.filter(|_| !was_dragging).map(|at| scene.hit(scene.camera.on_sheet(at)));
                if std::mem::replace(&mut pointer.hovered, hovered) != hovered {
                    shell.request_redraw();
                }
                pointer.move_to(*position - (bounds.position() - Point::ORIGIN), scene)
            }
            (Event::Mouse(mouse::Event::ButtonPressed(button)), Some(at)) if !was_dragging => {
                pointer.at = at;
                pointer.press(*button, scene)
            }
            (Event::Mouse(mouse::Event::ButtonReleased(_)), _) => pointer.release(scene),
            (Event::Mouse(mouse::Event::WheelScrolled { delta }), Some(at)) => {
                pointer.at = at;
                Some(pointer.scroll(*delta))
            }
            _ => return,
        };
        message.into_iter().for_each(|message| shell.publish(message));
        if was_dragging && !matches!(event, Event::Window(_)) {
            shell.request_redraw();
        }
    }

    fn mouse_interaction(
        &self,
        tree: &Tree,
        layout: Layout<'_>,
        cursor: mouse::Cursor,
        _viewport: &Rectangle,
        _renderer: &Renderer,
    ) -> mouse::Interaction {
        let pointer = tree.state.downcast_ref::<Pointer>();
        let gesture = pointer.drag.filter(|drag| drag.has_moved).map(|drag| drag.gesture);
        match (gesture, pointer.hovered.filter(|_| cursor.is_over(layout.bounds()))) {
            (Some(Gesture::Pan | Gesture::Move(_)), _) => mouse::Interaction::Grabbing,
            (Some(_), _) | (None, Some(Hit::Port(..))) => mouse::Interaction::Crosshair,
            (None, Some(Hit::Card(_) | Hit::Connection(..))) => mouse::Interaction::Pointer,
            (None, Some(Hit::Sheet) | None) => mouse::Interaction::None,
        }
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        theme: &Theme,
        style: &renderer::Style,
        layout: Layout<'_>,
        _cursor: mouse::Cursor,
        _viewport: &Rectangle,
    ) {
        let (bounds, zoom) = (layout.bounds(), self.scene.camera.zoom);
        let painter = Painter::new(&self.scene, tree.state.downcast_ref(), palette(theme), bounds);
        let cards = |renderer: &mut Renderer, raised: bool| {
            for (step, (face, layout)) in self.faces.iter().zip(layout.children()).enumerate() {
                if painter.is_raised(step) != raised || !painter.is_in_view(step) {
                    continue;
                }
                painter.card(renderer, step);
                if zoom < LEGIBLE_ZOOM_MIN {
                    continue;
                }
                let (from, to) = (layout.position(), painter.cards[step].position() * painter.transformation);
                let transformation = Transformation::translate(to.x.round(), to.y.round())
                    * Transformation::scale(zoom)
                    * Transformation::translate(-from.x, -from.y);
                renderer.with_transformation(transformation, |renderer| {
                    let (tree, away) = (&tree.children[step], mouse::Cursor::Unavailable);
                    face.as_widget().draw(tree, renderer, theme, style, layout, away, &layout.bounds());
                });
            }
        };
        // Within a layer all text lies over all shapes, so what must cover text needs a layer of its own.
        let layer = painter.layer();
        renderer.with_layer(layer, |renderer| {
            painter.grid(renderer);
            painter.connections(renderer);
            cards(renderer, false);
        });
        renderer.with_layer(layer, |renderer| cards(renderer, true));
        renderer.with_layer(layer, |renderer| painter.gesture(renderer));
    }
}
