//! Enter, Tab, Backspace and checkboxes in lists and quotes.

use std::ops::Range;

use crate::history::Cause;
use crate::{Buffer, Marker, Prefix, Selection};

/// How many lines are searched for an item's parent or siblings.
const LIST_LINES_MAX: usize = 1000;
const TAB_COLUMNS: usize = 4;

/// A line with its prefix read.
struct Item {
    line: Range<usize>,
    prefix: Prefix,
    /// The prefix's own text.
    text: String,
}

impl Buffer {
    /// Breaks the line and continues its list, quote or indentation. On an empty item it ends the list.
    pub fn break_line(&mut self) {
        let range = self.selection().range();
        let item = self.item(self.text().line_at(range.start));
        let Prefix { quotes, indent, marker, task, .. } = item.prefix.clone();
        if range.start < item.content_start() {
            return self.paste("\n");
        }
        if item.content_start() == item.line.end && range.is_empty() && !self.is_code(&item.line) {
            if marker.is_some() && !indent.is_empty() {
                return self.outdent();
            }
            if marker.is_some() || quotes > 0 {
                let kept = if marker.is_some() { indent.start } else { item.text.rfind('>').unwrap_or(0) };
                return self.replace(item.line.start + kept..item.line.end, "", Cause::Command);
            }
        }
        let inserted = [
            self.line_ending_at(range.start),
            &item.text[..indent.end],
            &marker.map(Marker::following).unwrap_or_default(),
            task.map_or("", |_| "[ ] "),
        ]
        .concat();
        let after = Selection::caret(range.start + inserted.len());
        let mut edits = vec![(range.clone(), inserted)];
        if range.end <= item.line.end {
            edits.extend(self.renumbered_after(&item));
        }
        let splices = edits.into_iter().rev().map(|(range, text)| self.splice(range, text)).collect();
        self.commit(splices, after, Cause::Command);
    }

    /// Nests the selected list items or indents the selected lines. Elsewhere it types a tab.
    pub fn indent(&mut self) {
        let items = self.selected_items();
        let first = &items[0];
        if items.len() == 1 && first.prefix.marker.is_none() {
            return self.type_text("\t");
        }
        let above = self.items_above(first).find(|above| above.columns() <= first.columns());
        let sibling = above.filter(|above| above.columns() == first.columns());
        let nested = self.items_above(first).take_while(|above| above.columns() > first.columns()).last();
        // Follow the list's own indentation. A child must otherwise start where its parent's content does.
        let step = match (&nested, sibling) {
            (Some(nested), _) => {
                nested.indentation().strip_prefix(first.indentation()).unwrap_or("\t").to_owned()
            }
            (None, Some(sibling)) if !sibling.indentation().contains('\t') => {
                " ".repeat(sibling.prefix.marker_end - sibling.prefix.indent.end)
            }
            _ => "\t".to_owned(),
        };
        let edits = items.iter().filter(|item| !item.line.is_empty()).map(|item| {
            let start = item.line.start + item.prefix.indent.end;
            match (item.prefix.marker, &nested) {
                (Some(Marker::Number(..)), Some(nested)) if items.len() == 1 => (
                    item.marker(),
                    step.clone() + &nested.prefix.marker.map(Marker::following).unwrap_or_default(),
                ),
                (Some(Marker::Number(_, sign)), None) if items.len() == 1 => {
                    (item.marker(), format!("{step}1{sign} "))
                }
                _ => (start..start, step.clone()),
            }
        });
        self.replace_each(edits);
    }

    /// Moves the selected lines out by one level.
    pub fn outdent(&mut self) {
        let items = self.selected_items();
        let first = &items[0];
        let parent = self.items_above(first).find(|above| above.columns() < first.columns());
        let step = parent.as_ref().map_or(TAB_COLUMNS, |parent| first.columns() - parent.columns());
        let mut edits = Vec::new();
        for item in &items {
            let wanted = item.columns().saturating_sub(step);
            let indentation = item.indentation();
            let kept =
                (0..=indentation.len()).rfind(|&kept| columns(&indentation[..kept]) <= wanted).unwrap_or(0);
            edits.push((
                item.line.start + item.prefix.indent.start + kept..item.marker().start,
                String::new(),
            ));
        }
        if let ([item], Some(marker @ Marker::Number(..))) =
            (&items[..], parent.and_then(|item| item.prefix.marker))
            && matches!(item.prefix.marker, Some(Marker::Number(..)))
        {
            edits.push((item.marker(), marker.following()));
        }
        self.replace_each(edits);
    }

    /// Ticks or clears the checkbox of each line in `range`, and gives one to a line that has none.
    pub fn toggle_tasks(&mut self, range: Range<usize>) {
        let edits = self.items_in(range).into_iter().map(|item| {
            let start = item.marker().end;
            match (item.prefix.task, item.prefix.marker) {
                (Some(done), _) => (start + 1..start + 2, if done { " " } else { "x" }.to_owned()),
                (None, Some(_)) => (start..start, "[ ] ".to_owned()),
                (None, None) => (start..start, "- [ ] ".to_owned()),
            }
        });
        self.replace_each(edits);
    }

    /// Deletes the checkbox or list marker just before the caret, whole. Returns whether there was one.
    pub(crate) fn delete_marker(&mut self) -> bool {
        let caret = self.selection().head;
        let item = self.item(self.text().line_at(caret));
        let follows_marker = item.prefix.marker.is_some() && caret == item.content_start();
        if follows_marker {
            let start = if item.prefix.task.is_some() { item.marker().end } else { item.marker().start };
            self.replace(start..caret, "", Cause::Command);
        }
        follows_marker
    }

    /// The edits that make room for a new number after `item`, as far as its siblings count up by one.
    fn renumbered_after(&self, item: &Item) -> Vec<(Range<usize>, String)> {
        let Some(Marker::Number(number, sign)) = item.prefix.marker else { return Vec::new() };
        let below = self.text().lines_from(item.line.start).skip(1).take(LIST_LINES_MAX);
        below
            .map(|line| self.item(line))
            .filter(|below| !below.line.is_empty() && below.columns() <= item.columns())
            .zip((number + 1..).map(|number| Marker::Number(number, sign)))
            .take_while(|(below, marker)| {
                below.columns() == item.columns() && below.prefix.marker == Some(*marker)
            })
            .map(|(below, marker)| (below.marker(), marker.following()))
            .collect()
    }

    fn is_code(&self, line: &Range<usize>) -> bool {
        self.outline().code_at(line.start).is_some_and(|block| block.opening != line.start)
    }

    fn item(&self, line: Range<usize>) -> Item {
        let head = self.text().head(&line);
        let mut prefix = Prefix::parse(&head);
        if self.is_code(&line) {
            let end = prefix.indent.end;
            prefix = Prefix { marker: None, task: None, marker_end: end, end, ..prefix };
        }
        Item { text: head[..prefix.end].to_owned(), line, prefix }
    }

    fn selected_items(&self) -> Vec<Item> {
        self.items_in(self.selection().range())
    }

    /// The lines that `range` touches: always at least one, and not a last one that it only reaches.
    fn items_in(&self, range: Range<usize>) -> Vec<Item> {
        let lines = self.text().lines_from(range.start);
        let touched = lines.take_while(|line| line.start < range.end || line.start <= range.start);
        touched.map(|line| self.item(line)).collect()
    }

    /// The items above `item` in the same list, nearest first.
    fn items_above(&self, item: &Item) -> impl Iterator<Item = Item> {
        let above = self.text().lines_above(&item.line).take(LIST_LINES_MAX).map(|line| self.item(line));
        above
            .take_while(|above| above.prefix.end > 0 || above.line.is_empty())
            .filter(|above| above.prefix.marker.is_some())
    }
}

impl Item {
    fn content_start(&self) -> usize {
        self.line.start + self.prefix.end
    }

    /// The list marker and its space. Empty, at the end of the indentation, if there is none.
    fn marker(&self) -> Range<usize> {
        self.line.start + self.prefix.indent.end..self.line.start + self.prefix.marker_end
    }

    fn indentation(&self) -> &str {
        &self.text[self.prefix.indent.clone()]
    }

    fn columns(&self) -> usize {
        columns(self.indentation())
    }
}

fn columns(indentation: &str) -> usize {
    indentation.bytes().map(|blank| if blank == b'\t' { TAB_COLUMNS } else { 1 }).sum()
}
