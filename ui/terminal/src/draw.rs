//! Draws a screen, in as few pieces as its colours and styles allow.

use daybook_connectors::terminal::{Cell, Colour, Colours, Cursor, CursorShape, Flags, Place, Screen};
use daybook_look::{Palette, font, space};
use iced::advanced::renderer::{Quad, Renderer as _};
use iced::advanced::text::{self, Renderer as _};
use iced::font::{Style, Weight};
use iced::{Color, Font, Rectangle, Renderer, Size, Vector, alignment, border};

use crate::geometry::{CELL, Geometry, TEXT_SIZE};
use crate::strokes;
use crate::theme::color;

const DIM_OPACITY: f32 = 0.65;
const CURSOR_THICKNESS: f32 = 2.0;
/// Programs choose colours without knowing the theme. Text fainter than this is drawn in black or white.
const CONTRAST_MIN: f32 = 1.6;
/// The named colours are chosen to be read as text, so more is asked of what is written on them.
const CONTRAST_ON_NAMED_MIN: f32 = 3.5;

pub(crate) struct Painter<'a> {
    pub renderer: &'a mut Renderer,
    pub geometry: Geometry,
    pub colours: Colours,
    pub palette: &'a Palette,
}

impl Painter<'_> {
    pub fn screen(&mut self, screen: &Screen, cursor: Option<Cursor>, is_active: bool) {
        // For a frame after a resize, the screen may be larger than the widget.
        let size = self.geometry.size();
        for (row, cells) in screen.rows.iter().take(size.rows.into()).enumerate() {
            let cells = &cells[..cells.len().min(size.columns.into())];
            let cursor = cursor.filter(|cursor| cursor.place.row == row && cursor.place.column < cells.len());
            self.backgrounds(row, cells);
            cursor.into_iter().for_each(|cursor| self.cursor(cursor, &cells[cursor.place.column], is_active));
            let covered = cursor.filter(|cursor| is_active && cursor.shape == CursorShape::Block);
            self.letters(row, cells, covered.map(|cursor| cursor.place.column));
        }
    }

    pub fn scrollbar(&mut self, screen: &Screen, is_held: bool) {
        if let Some(thumb) = self.geometry.thumb(screen) {
            let quad = Quad {
                bounds: thumb.shrink(space::TIGHT),
                border: border::rounded(space::HAIR),
                ..Quad::default()
            };
            self.renderer
                .fill_quad(quad, if is_held { self.palette.text_faint } else { self.palette.border_strong });
        }
    }

    fn backgrounds(&mut self, row: usize, cells: &[Cell]) {
        for (column, run) in runs(cells, |cell, next| cell.background == next.background) {
            if run[0].background != Colour::Background {
                self.fill(
                    self.geometry.cells(Place { row, column }, run.len()),
                    self.color(run[0].background),
                );
            }
        }
        let is_alike = |cell: &Cell, next: &Cell| {
            cell.is_selected == next.is_selected || next.flags.contains(Flags::WIDE_CHAR_SPACER)
        };
        for (column, run) in runs(cells, is_alike).filter(|(_, run)| run[0].is_selected) {
            self.fill(self.geometry.cells(Place { row, column }, run.len()), self.palette.selection);
        }
    }

    /// `covered` is the column under a solid cursor.
    fn letters(&mut self, row: usize, cells: &[Cell], covered: Option<usize>) {
        let under_cursor = covered.map(|column| Cell {
            foreground: Colour::Background,
            background: Colour::Foreground,
            ..cells[column].clone()
        });
        let mut cells = std::borrow::Cow::from(cells);
        if let Some((column, cell)) = covered.zip(under_cursor) {
            cells.to_mut()[column] = cell;
        }
        // Only ASCII is sure to be in the font and so to keep to the grid. A line is drawn in one piece.
        let is_alike = |cell: &Cell, next: &Cell| {
            let joins = (is_ascii(cell) && is_ascii(next))
                || (cell.letter == next.letter && "─━═█".contains(cell.letter));
            joins
                && (cell.foreground, cell.background, cell.flags)
                    == (next.foreground, next.background, next.flags)
        };
        for (column, run) in runs(&cells, is_alike) {
            self.run(self.geometry.cells(Place { row, column }, run.len()), run);
        }
    }

    fn run(&mut self, area: Rectangle, cells: &[Cell]) {
        let first = &cells[0];
        let parts = strokes::of(first.letter);
        let ink = if parts.is_empty() { self.legible(first) } else { self.color(first.foreground) };
        let ink = if first.flags.contains(Flags::DIM) { ink.scale_alpha(DIM_OPACITY) } else { ink };
        let line = |below_top: f32| Rectangle { y: area.y + below_top, height: 1.0, ..area };
        if first.flags.intersects(Flags::ALL_UNDERLINES) {
            self.fill(line(CELL.height - 2.0), ink);
        }
        if first.flags.contains(Flags::STRIKEOUT) {
            self.fill(line(CELL.height / 2.0), ink);
        }
        if parts.is_empty() {
            return self.text(area, cells, ink);
        }
        for part in parts {
            let stretched = Rectangle { width: part.width + area.width - CELL.width, ..part };
            self.fill(
                stretched + Vector::new(area.x, area.y),
                ink.scale_alpha(strokes::opacity(first.letter)),
            );
        }
    }

    fn text(&mut self, area: Rectangle, cells: &[Cell], ink: Color) {
        let first = &cells[0];
        let content: String =
            if is_ascii(first) { cells.iter().map(|cell| cell.letter).collect() } else { first.text() };
        let content = content.trim_end_matches(' ');
        if content.is_empty() {
            return;
        }
        let font = Font {
            weight: if first.flags.contains(Flags::BOLD) { Weight::Bold } else { Weight::Normal },
            style: if first.flags.contains(Flags::ITALIC) { Style::Italic } else { Style::Normal },
            ..font::MONO
        };
        // Room for a wide or leaning letter, which also keeps the line from wrapping.
        let room = Size::new(area.width + 2.0 * CELL.width, area.height);
        let text = text::Text {
            content: content.to_owned(),
            bounds: room,
            size: TEXT_SIZE.into(),
            line_height: text::LineHeight::Absolute(CELL.height.into()),
            font,
            align_x: text::Alignment::Left,
            align_y: alignment::Vertical::Top,
            // Basic shaping forms no ligatures, and finds no other font either.
            shaping: if is_ascii(first) { text::Shaping::Basic } else { text::Shaping::Advanced },
            wrapping: text::Wrapping::None,
        };
        self.renderer.fill_text(text, area.position(), ink, Rectangle::new(area.position(), room));
    }

    fn cursor(&mut self, cursor: Cursor, cell: &Cell, is_active: bool) {
        let area = self.geometry.cells(cursor.place, 1 + usize::from(cell.flags.contains(Flags::WIDE_CHAR)));
        let bounds = match cursor.shape {
            _ if !is_active => {
                let outline = Quad {
                    bounds: area,
                    border: border::width(1).color(self.palette.text_faint),
                    ..Quad::default()
                };
                return self.renderer.fill_quad(outline, Color::TRANSPARENT);
            }
            CursorShape::Beam => Rectangle { width: CURSOR_THICKNESS, ..area },
            CursorShape::Underline => {
                Rectangle { y: area.y + area.height - CURSOR_THICKNESS, height: CURSOR_THICKNESS, ..area }
            }
            _ => area,
        };
        self.fill(bounds, self.palette.accent);
    }

    fn legible(&self, cell: &Cell) -> Color {
        let (ink, paper) = (self.color(cell.foreground), self.color(cell.background));
        let contrast = |ink: &Color| ink.relative_contrast(paper);
        let least = if matches!(cell.background, Colour::Indexed(..16)) {
            CONTRAST_ON_NAMED_MIN
        } else {
            CONTRAST_MIN
        };
        match [Color::BLACK, Color::WHITE] {
            _ if contrast(&ink) >= least || ink == paper => ink,
            [black, white] if contrast(&black) > contrast(&white) => black,
            [_, white] => white,
        }
    }

    fn color(&self, colour: Colour) -> Color {
        color(self.colours.resolve(colour))
    }

    fn fill(&mut self, bounds: Rectangle, color: Color) {
        self.renderer.fill_quad(Quad { bounds, snap: true, ..Quad::default() }, color);
    }
}

/// Stretches of neighbouring cells that are alike, each with its first column.
fn runs(
    cells: &[Cell],
    is_alike: impl FnMut(&Cell, &Cell) -> bool,
) -> impl Iterator<Item = (usize, &[Cell])> {
    cells
        .chunk_by(is_alike)
        .scan(0, |column, run| Some((std::mem::replace(column, *column + run.len()), run)))
}

fn is_ascii(cell: &Cell) -> bool {
    cell.letter.is_ascii() && cell.marks.is_empty()
}
