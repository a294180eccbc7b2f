//! One line or table cell of styled text, which can be selected and whose links can be clicked.

use std::ops::Range;

use daybook_editor::Link;
use daybook_look::{Palette, font, radius, size};
use iced::advanced::text::{self, Paragraph as _, Renderer as _, Span};
use iced::advanced::widget::{Operation, Tree, tree};
use iced::advanced::{Clipboard, Layout, Renderer as _, Shell, Widget, layout, mouse, renderer};
use iced::{Color, Element, Event, Fill, Font, Length, Point, Rectangle, Renderer, Shrink, Size, Theme};
use iced::{alignment, border};

use super::Message;
use super::line::{Style, Styled};
use super::selection::Spot;

type Paragraph = <Renderer as text::Renderer>::Paragraph;

pub struct Passage<'a> {
    pub content: &'a Styled,
    pub face: Face,
    /// Where it begins.
    pub spot: Spot,
    pub selected: Range<usize>,
    /// A drag is under way, and may reach into it.
    pub is_selecting: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Face {
    pub font: Font,
    pub size: f32,
    pub color: Color,
    pub colors: &'static Palette,
}

#[derive(Default)]
struct State {
    paragraph: Paragraph,
    shaped_from: Option<(Styled, Face, f32)>,
    last_click: Option<mouse::Click>,
    hovered: Option<Link>,
    pressed: Option<Link>,
}

impl Face {
    pub fn line_height(self) -> f32 {
        (self.size * 1.5).round()
    }

    fn span<'a>(self, text: &'a str, style: &Style) -> Span<'a, (), Font> {
        let span = Span::new(text).color_maybe(style.link.as_ref().map(|_| self.colors.accent));
        match (style.bold, style.italic) {
            _ if style.code => {
                let color = span.color.unwrap_or(self.colors.code_text);
                span.font(font::MONO).size(self.size - (size::PROSE - size::BODY)).color(color)
            }
            (true, true) => span.font(font::BOLD_ITALIC),
            (true, false) => span.font(font::SEMIBOLD),
            (false, true) => span.font(font::ITALIC),
            (false, false) => span,
        }
    }
}

impl Passage<'_> {
    fn shape(&self, width: f32) -> Paragraph {
        let Styled { text, runs } = self.content;
        let spans: Vec<_> =
            runs.iter().map(|(range, style)| self.face.span(&text[range.clone()], style)).collect();
        Paragraph::with_spans(text::Text {
            content: spans.as_slice(),
            bounds: Size::new(width, f32::INFINITY),
            size: self.face.size.into(),
            line_height: text::LineHeight::Absolute(self.face.line_height().into()),
            font: self.face.font,
            align_x: text::Alignment::Default,
            align_y: alignment::Vertical::Top,
            shaping: text::Shaping::Advanced,
            wrapping: text::Wrapping::WordOrGlyph,
        })
    }

    fn spot_at(&self, paragraph: &Paragraph, point: Point) -> Spot {
        let byte = paragraph.hit_test(point).map_or(0, text::Hit::cursor);
        Spot { byte: self.content.text.floor_char_boundary(byte), ..self.spot }
    }

    fn link_at(&self, paragraph: &Paragraph, point: Point) -> Option<&Link> {
        let mut links =
            self.content.runs.iter().filter_map(|(range, style)| Some((range, style.link.as_ref()?)));
        let is_hit = |range| areas(paragraph, range).any(|area| area.contains(point));
        links.find(|(range, _)| is_hit(range)).map(|(_, link)| link)
    }
}

impl Widget<Message, Theme, Renderer> for Passage<'_> {
    fn tag(&self) -> tree::Tag {
        tree::Tag::of::<State>()
    }

    fn state(&self) -> tree::State {
        tree::State::new(State::default())
    }

    fn size(&self) -> Size<Length> {
        Size::new(Fill, Shrink)
    }

    fn layout(&mut self, tree: &mut Tree, _renderer: &Renderer, limits: &layout::Limits) -> layout::Node {
        let (state, width) = (tree.state.downcast_mut::<State>(), limits.max().width);
        let shaped_from = state.shaped_from.as_ref().map(|(content, face, width)| (content, *face, *width));
        if shaped_from != Some((self.content, self.face, width)) {
            state.paragraph = self.shape(width);
            state.shaped_from = Some((self.content.clone(), self.face, width));
        }
        layout::Node::new(Size::new(width, state.paragraph.min_height().max(self.face.line_height()).ceil()))
    }

    fn operate(&mut self, _: &mut Tree, layout: Layout<'_>, _: &Renderer, operation: &mut dyn Operation) {
        operation.text(None, layout.bounds(), &self.content.text);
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
        let Event::Mouse(event) = event else { return };
        let (state, bounds) = (tree.state.downcast_mut::<State>(), layout.bounds());
        let over = cursor.position_in(bounds);
        let link = over.and_then(|point| self.link_at(&state.paragraph, point));
        if state.hovered.as_ref() != link {
            let left = std::mem::replace(&mut state.hovered, link.cloned());
            left.into_iter().for_each(|link| shell.publish(Message::LinkLeft(link)));
            link.into_iter().for_each(|link| shell.publish(Message::LinkEntered(link.clone())));
        }
        match (event, over) {
            (mouse::Event::ButtonPressed(mouse::Button::Left), Some(point)) => {
                let click = mouse::Click::new(point, mouse::Button::Left, state.last_click);
                (state.last_click, state.pressed) = (Some(click), link.cloned());
                shell.publish(Message::Pressed(self.spot_at(&state.paragraph, point), click.kind()));
                shell.capture_event();
            }
            (mouse::Event::ButtonReleased(mouse::Button::Left), _) => {
                let clicked = state.pressed.take().filter(|pressed| Some(pressed) == link);
                if let Some(link) = clicked.filter(|_| self.selected.is_empty()) {
                    shell.publish(Message::LinkClicked(link));
                }
            }
            (mouse::Event::CursorMoved { .. }, _) if self.is_selecting => {
                // Of the cells beside the pointer, the last one that begins before it has the last word.
                let point = cursor.position_from(bounds.position()).filter(|point| {
                    (0.0..=bounds.height).contains(&point.y) && (self.spot.cell == 0 || point.x >= 0.0)
                });
                point
                    .into_iter()
                    .for_each(|point| shell.publish(Message::Dragged(self.spot_at(&state.paragraph, point))));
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
        _renderer: &Renderer,
    ) -> mouse::Interaction {
        match tree.state.downcast_ref::<State>().hovered {
            _ if !cursor.is_over(layout.bounds()) => mouse::Interaction::None,
            Some(_) => mouse::Interaction::Pointer,
            None => mouse::Interaction::Text,
        }
    }

    fn draw(
        &self,
        tree: &Tree,
        renderer: &mut Renderer,
        _theme: &Theme,
        _style: &renderer::Style,
        layout: Layout<'_>,
        _cursor: mouse::Cursor,
        viewport: &Rectangle,
    ) {
        let (state, colors) = (tree.state.downcast_ref::<State>(), self.face.colors);
        let mut mark = |range, top: f32, height: f32, color: Color, radius: f32| {
            for area in areas(&state.paragraph, range) {
                let bounds =
                    Rectangle { y: area.y + top, height, ..area } + (layout.position() - Point::ORIGIN);
                renderer.fill_quad(
                    renderer::Quad { bounds, border: border::rounded(radius), ..Default::default() },
                    color,
                );
            }
        };
        let height = self.face.line_height();
        for (range, style) in &self.content.runs {
            if style.code {
                mark(range, 1.0, height - 2.0, colors.hover, radius::SMALL);
            }
            if style.struck {
                mark(range, height / 2.0, 1.0, self.face.color, 0.0);
            }
            if style.link.is_some() && style.link == state.hovered {
                mark(range, height - 3.0, 1.0, colors.accent, 0.0);
            }
        }
        mark(&self.selected, 0.0, height, colors.selection, 0.0);
        renderer.fill_paragraph(&state.paragraph, layout.position(), self.face.color, *viewport);
    }
}

impl<'a> From<Passage<'a>> for Element<'a, Message> {
    fn from(passage: Passage<'a>) -> Self {
        Element::new(passage)
    }
}

/// What a range of bytes covers on each wrapped line.
fn areas<'a>(paragraph: &'a Paragraph, range: &'a Range<usize>) -> impl Iterator<Item = Rectangle> + 'a {
    paragraph.buffer().layout_runs().filter_map(|run| {
        let glyphs = run.glyphs.iter().filter(|glyph| range.contains(&glyph.start));
        let boxes = glyphs.map(|glyph| Rectangle {
            x: glyph.x,
            y: run.line_top,
            width: glyph.w,
            height: run.line_height,
        });
        boxes.reduce(|area, next| area.union(&next))
    })
}
