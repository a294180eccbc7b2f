//! The message field's keys and text.

use daybook_engine::PROMPT_BYTES_MAX;
use iced::keyboard::Key;
use iced::keyboard::key::Named;
use iced::widget::text_editor::{Action, Binding, Content, Edit, KeyPress, Motion, Status};

use super::{Message, Request};
use crate::agent::images::Message::{PasteBegan, PasteEnded};

/// The stock editor takes time quadratic in the lines of one paste, so a longer one rebuilds the field.
const PASTE_IN_PLACE_BYTES_MAX: usize = 32 * 1024;

pub fn binding(press: KeyPress) -> Option<Binding<Message>> {
    let is_enter = press.key == Key::Named(Named::Enter) && matches!(press.status, Status::Focused { .. });
    if is_enter && !press.modifiers.shift() {
        return Some(Binding::Custom(Message::Asked(Request::Send)));
    }
    let around = |message| Binding::Custom(Message::Images(message));
    Some(match Binding::from_key_press(press)? {
        Binding::Paste => Binding::Sequence(vec![around(PasteBegan), Binding::Paste, around(PasteEnded)]),
        binding => binding,
    })
}

/// With the caret at the end.
pub fn content_with(text: &str) -> Content {
    let mut content = Content::with_text(text);
    content.perform(Action::Move(Motion::DocumentEnd));
    content
}

/// The error is for the user.
pub fn paste(content: &mut Content, pasted: &str) -> Result<(), String> {
    if content.text().len() + pasted.len() > PROMPT_BYTES_MAX {
        return Err("That is too long for a prompt. Put it in a note and add the note as context.".into());
    }
    if pasted.len() <= PASTE_IN_PLACE_BYTES_MAX {
        content.perform(Action::Edit(Edit::Paste(pasted.to_owned().into())));
        return Ok(());
    }
    if content.selection().is_some() {
        content.perform(Action::Edit(Edit::Delete));
    }
    let caret = content.cursor().position;
    let lines_before =
        content.lines().take(caret.line).map(|line| line.text.len() + line.ending.as_str().len());
    let mut text = content.text();
    text.insert_str(text.floor_char_boundary(lines_before.sum::<usize>() + caret.column), pasted);
    *content = content_with(&text);
    Ok(())
}

pub fn begins_word(content: &Content) -> bool {
    let caret = content.cursor().position;
    let before = content.line(caret.line).and_then(|line| line.text.get(..caret.column)?.chars().next_back());
    before.is_none_or(char::is_whitespace)
}
