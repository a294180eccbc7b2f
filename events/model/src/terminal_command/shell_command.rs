//! The text of a command, and how to show it so that nothing in it goes unseen.

use serde::{Deserialize, Serialize};
use unicode_general_category::{GeneralCategory, get_general_category};

/// More than anyone can review, and well inside what every platform takes as one argument.
pub const COMMAND_BYTES_MAX: usize = 8 * 1024;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShellCommand {
    /// The vault's folder, where it runs.
    pub root: String,
    /// Given to the shell as one argument, exactly as it is.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidCommand {
    #[error("The command is empty.")]
    Empty,
    #[error("The command holds a NUL character, which no shell can be given.")]
    Nul,
    #[error("The command is over the limit of {COMMAND_BYTES_MAX} bytes. Propose something shorter.")]
    TooLong,
}

/// A stretch of text as a reviewer is shown it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Visible(&'a str),
    /// The name of a character that cannot be seen. That of a line break ends with one.
    Hidden(String),
}

impl ShellCommand {
    pub fn check(text: &str) -> Result<(), InvalidCommand> {
        match text {
            _ if text.len() > COMMAND_BYTES_MAX => Err(InvalidCommand::TooLong),
            _ if text.contains('\0') => Err(InvalidCommand::Nul),
            _ if text.trim().is_empty() => Err(InvalidCommand::Empty),
            _ => Ok(()),
        }
    }

    /// What to know before running it, if it is not what it seems at a glance.
    pub fn caution(&self) -> Option<&'static str> {
        if self.text.contains(|letter| is_hidden(letter) && !matches!(letter, '\n' | '\t')) {
            Some("This command holds hidden characters, named here between ⟨ and ⟩.")
        } else if !self.text.is_ascii() {
            Some("This command holds characters outside ASCII, which can look like others.")
        } else {
            None
        }
    }
}

/// Splits `text` around each character that is invisible, passes for a space, or moves other text.
pub fn reveal(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for stretch in text.split_inclusive(is_hidden) {
        let visible = stretch.strip_suffix(is_hidden).unwrap_or(stretch);
        pieces.extend((!visible.is_empty()).then_some(Piece::Visible(visible)));
        pieces.extend(stretch[visible.len()..].chars().map(|hidden| Piece::Hidden(name(hidden))));
    }
    pieces
}

/// Like [`reveal`], as plain text on one line.
pub fn spell_out(text: &str) -> String {
    let pieces = reveal(text);
    let shown = pieces.iter().map(|piece| match piece {
        Piece::Visible(text) => text,
        Piece::Hidden(name) => name.trim_end(),
    });
    shown.collect()
}

fn is_hidden(letter: char) -> bool {
    use GeneralCategory::*;
    let by_category = matches!(
        get_general_category(letter),
        Control | Format | SpaceSeparator | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
    );
    // Letters, marks and symbols that draw nothing: fillers, variation selectors and blanks.
    let is_blank = matches!(
        letter,
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{2800}'
            | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{fffc}' | '\u{1d159}' | '\u{e0100}'..='\u{e01ef}'
    );
    // The brackets are named too, so that a command cannot forge a name.
    (by_category && letter != ' ') || is_blank || matches!(letter, '⟨' | '⟩')
}

fn name(hidden: char) -> String {
    match hidden {
        '\n' => "⟨LF⟩\n".into(),
        '\r' => "⟨CR⟩".into(),
        '\t' => "⟨TAB⟩".into(),
        '\x1b' => "⟨ESC⟩".into(),
        _ => format!("⟨U+{:04X}⟩", u32::from(hidden)),
    }
}
