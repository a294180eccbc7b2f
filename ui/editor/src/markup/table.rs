use std::ops::Range;

use daybook_buffer::{Alignment, Prefix, Text, alignments};

/// How far above a row its table's header is looked for. Rows further down show as source.
const TABLE_ROWS_MAX: usize = 2000;

#[derive(Clone)]
pub struct Table {
    pub header: Range<usize>,
    pub dashes: Range<usize>,
    pub alignments: Vec<Alignment>,
}

/// Finds the table of a line. It remembers the last answer, so a screen of rows searches upward once.
#[derive(Default)]
pub struct Tables {
    /// Neighbouring lines that all have a pipe and share one answer.
    known: Option<(Range<usize>, Option<Table>)>,
}

impl Tables {
    pub fn of(&mut self, text: &Text, line: &Range<usize>) -> Option<Table> {
        if !Table::may_hold(text, line) {
            return None;
        }
        if let Some(table) = text.line_after(line).and_then(|below| Table::headed_by(text, line, &below)) {
            return Some(table);
        }
        let mut below = line.clone();
        let mut table = None;
        for above in
            text.lines_above(line).take(TABLE_ROWS_MAX).take_while(|above| Table::may_hold(text, above))
        {
            if let Some((lines, known)) =
                self.known.as_ref().filter(|(lines, _)| lines.contains(&below.start))
            {
                (below.start, table) = (lines.start, known.clone());
                break;
            }
            table = Table::headed_by(text, &above, &below);
            if table.is_some() {
                break;
            }
            below = above;
        }
        self.known = Some((below.start..line.end, table.clone()));
        table
    }
}

impl Table {
    /// Whether `line` could be a row of some table.
    pub fn may_hold(text: &Text, line: &Range<usize>) -> bool {
        let head = text.head(line);
        head.contains('|') && Prefix::parse(&head).marker.is_none()
    }

    fn headed_by(text: &Text, header: &Range<usize>, dashes: &Range<usize>) -> Option<Self> {
        let head = text.head(dashes);
        if !head.contains('-') {
            return None;
        }
        let alignments = alignments(&head[Prefix::parse(&head).indent.end..])?;
        Some(Self { header: header.clone(), dashes: dashes.clone(), alignments })
    }
}
