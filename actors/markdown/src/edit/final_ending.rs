//! A note without a final line ending is edited as if it had one, and ends up without one again.

use std::borrow::Cow;

use daybook_model::edit::Change;

use crate::lines::{self, BREAKS};

pub fn with_final_ending(text: &str) -> Cow<'_, str> {
    if text.len() == lines::first_start(text) || text.ends_with(BREAKS) {
        return Cow::Borrowed(text);
    }
    Cow::Owned([text, lines::ending_near(text, text.len())].concat())
}

/// Turns changes to the text with the extra ending into changes to `text`. Each still stands alone.
pub fn fitted(mut changes: Vec<Change>, text: &str, body_start: usize) -> Vec<Change> {
    for change in changes.iter_mut().filter(|change| change.end > text.len()) {
        change.end = text.len();
        if change.start > text.len() {
            change.start = text.len();
            change.text.insert_str(0, lines::ending_near(text, text.len()));
        } else if change.text.is_empty() && change.start > body_start {
            change.start = lines::without_ending(&text[..change.start]).len();
        }
        drop_ending(&mut change.text);
    }
    // A deletion at the end has taken the line ending of the block above, which that block's change must leave.
    if let [.., above, last] = changes.as_mut_slice()
        && above.end > last.start
    {
        above.end = last.start;
        drop_ending(&mut above.text);
    }
    changes
}

fn drop_ending(text: &mut String) {
    text.truncate(lines::without_ending(text).len());
}
