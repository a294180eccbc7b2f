//! What a terminal shows at one moment, copied out so that drawing it never holds up the program.

use alacritty_terminal::Term;
use alacritty_terminal::event::{EventListener, WindowSize};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Point};
pub use alacritty_terminal::term::cell::Flags;
use alacritty_terminal::term::{MIN_COLUMNS, MIN_SCREEN_LINES, point_to_viewport, viewport_to_point};
pub use alacritty_terminal::vte::ansi::CursorShape;

use super::Colour;

/// A program can pile any number of marks onto one cell.
const MARKS_MAX: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    pub rows: Vec<Vec<Cell>>,
    /// `None` if it is hidden or scrolled out of view.
    pub cursor: Option<Cursor>,
    /// The lines that have scrolled off the top, and how many of them the view has gone back.
    pub history: usize,
    pub scrolled: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    pub letter: char,
    /// Combining marks and the like.
    pub marks: String,
    pub foreground: Colour,
    pub background: Colour,
    pub flags: Flags,
    pub is_selected: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub place: Place,
    pub shape: CursorShape,
}

/// A cell in view, counted from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Screen {
    pub(super) fn of(term: &Term<impl EventListener>) -> Self {
        let content = term.renderable_content();
        let mut rows = vec![Vec::new(); term.screen_lines()];
        for cell in content.display_iter {
            let Some(point) = point_to_viewport(content.display_offset, cell.point) else { continue };
            let (foreground, background) =
                if cell.flags.contains(Flags::INVERSE) { (cell.bg, cell.fg) } else { (cell.fg, cell.bg) };
            rows[point.line].push(Cell {
                letter: if cell.c.is_control() || cell.flags.contains(Flags::HIDDEN) { ' ' } else { cell.c },
                marks: cell.zerowidth().into_iter().flatten().take(MARKS_MAX).collect(),
                foreground: Colour::of(foreground, content.colors),
                background: Colour::of(background, content.colors),
                flags: cell.flags,
                is_selected: content.selection.is_some_and(|selection| selection.contains(cell.point)),
            });
        }
        let shape = content.cursor.shape;
        let cursor = point_to_viewport(content.display_offset, content.cursor.point)
            .filter(|point| point.line < rows.len() && shape != CursorShape::Hidden)
            .map(|point| Cursor { place: Place { row: point.line, column: point.column.0 }, shape });
        Self { rows, cursor, history: term.history_size(), scrolled: content.display_offset }
    }

    /// Each row as text, without the blanks at its end.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.rows.iter().map(|row| {
            let cells = row.iter().filter(|cell| !cell.flags.contains(Flags::WIDE_CHAR_SPACER));
            cells.map(Cell::text).collect::<String>().trim_end().to_owned()
        })
    }
}

impl Cell {
    pub fn text(&self) -> String {
        format!("{}{}", self.letter, self.marks)
    }
}

impl Place {
    pub(super) fn in_grid<Listener>(self, term: &Term<Listener>) -> Point {
        let point =
            Point::new(self.row.min(term.screen_lines() - 1), Column(self.column).min(term.last_column()));
        viewport_to_point(term.grid().display_offset(), point)
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { columns: 80, rows: 24 }
    }
}

impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.screen_lines()
    }

    fn screen_lines(&self) -> usize {
        usize::from(self.rows).max(MIN_SCREEN_LINES)
    }

    fn columns(&self) -> usize {
        usize::from(self.columns).max(MIN_COLUMNS)
    }
}

impl From<Size> for WindowSize {
    /// Zero tells a program that the size in pixels is not known.
    fn from(size: Size) -> Self {
        Self {
            num_lines: size.screen_lines() as u16,
            num_cols: size.columns() as u16,
            cell_width: 0,
            cell_height: 0,
        }
    }
}
