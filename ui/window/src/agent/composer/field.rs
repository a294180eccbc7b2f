//! The message field's keys and text.

use daybook_engine::PROMPT_BYTES_MAX;
use iced::keyboard::Key;
use iced::keyboard::key::Named;
use iced::widget::text_editor::{Action, Binding, Content, Edit, KeyPress, Status};

use super::undo::Direction;
use super::{Message, Request};
use crate::agent::images::Message::{PasteBegan, PasteEnded};

/// The stock editor takes time quadratic in the lines of one paste, so it is given this many at a time.
const PASTE_LINES_MAX: usize = 200;

pub fn binding(press: KeyPress) -> Option<Binding<Message>> {
    let Status::Focused { .. } = press.status else { return None };
    let held = press.modifiers;
    // Windows reports AltGr as Ctrl with Alt.
    let own = match press.key.to_latin(press.physical_key).filter(|_| held.command() && !held.alt()) {
        Some('z' | 'Z') if !held.shift() => Some(Message::Stepped(Direction::Back)),
        Some('z' | 'Z' | 'y' | 'Y') => Some(Message::Stepped(Direction::Forward)),
        _ => {
            (press.key == Key::Named(Named::Enter) && !held.shift()).then_some(Message::Asked(Request::Send))
        }
    };
    if let Some(message) = own {
        return Some(Binding::Custom(message));
    }
    let around = |message| Binding::Custom(Message::Images(message));
    Some(match Binding::from_key_press(press)? {
        Binding::Paste => Binding::Sequence(vec![around(PasteBegan), Binding::Paste, around(PasteEnded)]),
        // A shortcut with nothing to do, such as Stop between turns, types nothing.
        Binding::Insert(_) if held.command() && !held.alt() => return None,
        binding => binding,
    })
}

/// Keeps the same `Content`, since a new one would shape every line and not just those in view.
pub fn replace(content: &mut Content, text: &str) {
    content.perform(Action::SelectAll);
    content.perform(Action::Edit(Edit::Delete));
    insert(content, text);
}

/// The error is for the user.
pub fn paste(content: &mut Content, pasted: &str) -> Result<(), String> {
    if content.text().len() + pasted.len() > PROMPT_BYTES_MAX {
        return Err("That is too long for a prompt. Put it in a note and add the note as context.".into());
    }
    insert(content, pasted);
    Ok(())
}

pub fn begins_word(content: &Content) -> bool {
    let caret = content.cursor().position;
    let before = content.line(caret.line).and_then(|line| line.text.get(..caret.column)?.chars().next_back());
    before.is_none_or(char::is_whitespace)
}

fn insert(content: &mut Content, text: &str) {
    let text = daybook_look::label::shapeable(text);
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    for lines in lines.chunks(PASTE_LINES_MAX) {
        content.perform(Action::Edit(Edit::Paste(lines.concat().into())));
    }
}
