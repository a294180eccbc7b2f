//! A note as it is searched.

use super::fold::fold_into;
use crate::NotePath;
use crate::headings::headings;
use crate::path::split;

/// The parts of a note that rank differently, each folded for comparison.
#[derive(Clone, Default)]
pub struct Folded {
    pub title: Vec<u8>,
    pub folder: Vec<u8>,
    /// One a line. Folded text has no line feeds, so no phrase matches across two.
    pub headings: Vec<u8>,
    pub body: Vec<u8>,
}

impl Folded {
    /// Becomes this note, reusing its memory. The headings are left out until they are needed.
    pub fn set(&mut self, path: &NotePath, text: &str) {
        let parts = [
            (&mut self.title, path.title()),
            (&mut self.folder, split(path.as_str()).0),
            (&mut self.body, text),
        ];
        for (folded, text) in parts {
            folded.clear();
            fold_into(folded, text);
        }
        self.headings.clear();
    }

    pub fn add_headings(&mut self, text: &str) {
        for (_, heading) in headings(text) {
            fold_into(&mut self.headings, heading);
            self.headings.push(b'\n');
        }
    }
}
