use daybook_look::{Palette, radius, space};
use iced::advanced::renderer::{Quad, Renderer as _};
use iced::advanced::text::Renderer as _;
use iced::{Rectangle, Renderer, Vector};

use super::{Grip, Scrollbar, State};
use crate::Editor;
use crate::layout::Shape;

const CARET_WIDTH: f32 = 2.0;
/// How much of the page's colour lies over text that is not yet confirmed.
const VEIL_OPACITY: f32 = 0.5;

pub(super) fn page(
    renderer: &mut Renderer,
    editor: &Editor,
    state: &State,
    colors: &'static Palette,
    bounds: Rectangle,
) {
    editor.viewport.borrow_mut().recolor(colors);
    let corner = Vector::new(bounds.x.round(), bounds.y.round());
    renderer.with_layer(bounds, |renderer| {
        rows(renderer, editor, colors, corner, bounds);
        selection(renderer, editor, state, colors, corner);
        scrollbar(renderer, editor, state, colors, corner);
    });
    if editor.review.as_ref().is_some_and(|review| review.is_provisional()) {
        let veil = Shape::fill(bounds, colors.page.scale_alpha(VEIL_OPACITY));
        renderer.with_layer(bounds, |renderer| fill(renderer, veil, Vector::ZERO));
    }
}

/// A layer draws its text over all its shapes, so what is filled later still lies behind these words.
fn rows(renderer: &mut Renderer, editor: &Editor, colors: &Palette, corner: Vector, clip: Rectangle) {
    for (row_corner, row) in editor.arranged().rows() {
        let corner = corner + row_corner;
        for shape in &row.shapes {
            fill(renderer, *shape, corner);
        }
        for fragment in &row.fragments {
            for shape in &fragment.shapes {
                fill(renderer, *shape, corner + fragment.shift());
            }
        }
        for (origin, shaped) in row.texts() {
            renderer.fill_paragraph(&shaped.paragraph, origin + corner, colors.text, clip);
        }
    }
}

/// Search matches, the selection and the caret.
fn selection(renderer: &mut Renderer, editor: &Editor, state: &State, colors: &Palette, corner: Vector) {
    let viewport = editor.arranged();
    let selected = editor.shown().selection().range();
    if let Some(find) = &editor.find {
        let end = viewport.rows().last().map_or(0, |(_, row)| row.range.end);
        for range in find.matches.overlapping(viewport.top()..end) {
            let outline = if range == selected { 1.5 } else { 0.0 };
            for area in viewport.areas(&range) {
                let shape =
                    Shape::fill(area.expand([-1.0, 1.0]), colors.highlight).outlined(colors.warning, outline);
                fill(renderer, shape.rounded(radius::SMALL), corner);
            }
        }
    }
    let is_match = editor.find.as_ref().is_some_and(|find| find.matches.position(&selected).is_some());
    if !selected.is_empty() && !is_match {
        let color = colors.selection.scale_alpha(if state.is_focused { 1.0 } else { 0.7 });
        for area in viewport.areas(&selected) {
            fill(renderer, Shape::fill(area, color), corner);
        }
    }
    if let Some(caret) =
        viewport.caret(editor.caret()).filter(|_| state.has_caret(editor) && selected.is_empty())
    {
        let bar = Rectangle { x: (caret.x - CARET_WIDTH / 2.0).round(), width: CARET_WIDTH, ..caret };
        // A dark caret is still drawn, so that a blink repaints nothing but the caret.
        let color = colors.accent.scale_alpha(if state.is_caret_dark { 0.0 } else { 1.0 });
        fill(renderer, Shape::fill(bar.expand([-space::HAIR, 0.0]), color), corner);
    }
}

fn scrollbar(renderer: &mut Renderer, editor: &Editor, state: &State, colors: &Palette, corner: Vector) {
    let Some(mut bar) = Scrollbar::of(editor) else { return };
    let mut is_active = state.is_over_scrollbar;
    if let Some(Grip::Thumb { progress, .. }) = state.grip {
        (bar.progress, is_active) = (progress, true);
    }
    let (inset, color) = if is_active { (3.0, colors.text_faint) } else { (4.0, colors.border_strong) };
    let thumb = bar.thumb().expand(-inset);
    fill(renderer, Shape::fill(thumb, color).rounded(thumb.width / 2.0), corner);
}

fn fill(renderer: &mut Renderer, Shape { bounds, color, border }: Shape, corner: Vector) {
    if bounds.width > 0.0 && bounds.height > 0.0 {
        renderer.fill_quad(Quad { bounds: bounds + corner, border, ..Quad::default() }, color);
    }
}
