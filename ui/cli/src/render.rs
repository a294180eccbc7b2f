//! Text for a terminal.

use std::borrow::Cow;
use std::fmt::Write;

use daybook_inspect::{Check, zoned};
use daybook_markdown::diff::{self, Kind, Line};
use daybook_model::words::acts_on_terminal;
use daybook_model::{Proposal, Timestamp};
use jiff::tz::TimeZone;
use serde_json::Value;

/// Whether to use colour.
#[derive(Clone, Copy)]
pub struct Paint(pub bool);

impl Paint {
    pub fn dim(self, text: &str) -> String {
        self.with("2", text)
    }

    pub fn bold(self, text: &str) -> String {
        self.with("1", text)
    }

    pub fn marked(self, text: &str) -> String {
        self.with("7;33", text)
    }

    /// A word-level diff: changed words are reversed in colour.
    pub fn diff(self, proposal: &Proposal) -> String {
        self.changes(
            proposal.edit.before.as_deref().unwrap_or_default(),
            &proposal.result(&[]).unwrap_or_default(),
        )
    }

    pub fn changes(self, before: &str, after: &str) -> String {
        let mut out = String::new();
        for hunk in diff::lines(before, after).hunks {
            let number = hunk.lines.iter().find_map(|line| line.before).unwrap_or(1);
            let _ = writeln!(out, "{}", self.dim(&format!("@@ line {number} @@")));
            hunk.lines.iter().for_each(|line| self.diff_line(line, &mut out));
        }
        out
    }

    fn diff_line(self, line: &Line, out: &mut String) {
        let (sign, colour) = match line.kind {
            Kind::Context => (" ", "0"),
            Kind::Removed => ("-", "31"),
            Kind::Added => ("+", "32"),
        };
        out.push_str(&self.with(colour, sign));
        let mut shown = 0;
        for range in &line.changed {
            out.push_str(&self.with(colour, &line.text[shown..range.start]));
            out.push_str(&self.with(&format!("{colour};7"), &line.text[range.clone()]));
            shown = range.end;
        }
        out.push_str(&self.with(colour, &line.text[shown..]));
        out.extend(line.changed_ending.map(|ending| self.dim(&format!(" ({ending})"))));
        out.push('\n');
    }

    fn with(self, code: &str, text: &str) -> String {
        if self.0 && !text.is_empty() {
            format!("\x1b[{code}m{}\x1b[0m", plain(text))
        } else {
            plain(text).into()
        }
    }
}

/// Spells out whatever could move the cursor, recolour the terminal or reorder a line.
pub fn plain(text: &str) -> Cow<'_, str> {
    let acts = |c: char| acts_on_terminal(c) && c != '\n' && c != '\t';
    if !text.contains(acts) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if acts(c) { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out.into()
}

/// Like [`plain`], on one line.
pub fn line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}

/// Like [`plain`], set off so that it cannot pass for what is printed around it.
pub fn quoted(text: &str) -> String {
    format!("│ {}", plain(text).replace('\n', "\n│ "))
}

pub fn check(check: &Check) -> String {
    line(&format!("{:<18} {:<12} {}", check.name, check.status.label(), check.detail))
}

pub fn json(value: &Value) -> String {
    format!("{value}\n")
}

pub fn error(error: &anyhow::Error) -> String {
    format!("error: {}\n", plain(&format!("{error:#}")))
}

/// RFC 3339, in UTC.
pub fn instant(time: Timestamp) -> String {
    format!("{:.3}", zoned(time, &TimeZone::UTC).timestamp())
}

pub fn local_time(time: Timestamp) -> String {
    zoned(time, &TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_model_cannot_drive_the_terminal() {
        assert_eq!(super::plain("a\x1b[2J\rb\u{202e}\r\n\t猫"), "a\\u{1b}[2J\\rb\\u{202e}\n\t猫");
    }
}
