//! What each key does. A key that is not here passes on to the window.

use daybook_buffer::Direction::{Backward, Forward};
use daybook_buffer::{Motion, Unit};
use daybook_look::keys::{Code, Press};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key, Modifiers};

use crate::command::{DOWN, ENTER, IS_MACOS, UP};
use crate::input::Input;
use crate::movement::Movement;
use crate::{Command, Editor, find};

/// What a key does in the note. One that means nothing else types its text.
pub fn in_note(editor: &Editor, event: &keyboard::Event) -> Option<Input> {
    let keyboard::Event::KeyPressed { key, physical_key, modifiers, text, .. } = event else { return None };
    let code = match key {
        Key::Named(named) => Some(Code::Named(*named)),
        _ => key.to_latin(*physical_key).map(|letter| Code::Character(letter.to_ascii_lowercase())),
    };
    let bound = code.map(|code| Press { code, modifiers: *modifiers }).and_then(|press| {
        suggestion(editor, press)
            .or_else(|| transfer(press))
            .or_else(|| command(editor, press).map(Input::Run))
            .or_else(|| movement(press).map(|movement| Input::Move(movement, modifiers.shift())))
            .or_else(|| edit(press).filter(|_| editor.is_editable()))
            .or_else(|| closing(press).filter(|_| editor.find.is_some()))
    });
    bound.or_else(|| typed(*modifiers, text.as_ref()?).filter(|_| editor.is_editable()))
}

/// What a key does in the find bar, beyond what its fields do themselves.
pub fn in_find_bar(editor: &Editor, press: Press) -> Option<Input> {
    use Command::{Find, FindNext, FindPrevious, Replace};
    if (press.modifiers, press.code) == (Modifiers::SHIFT, Code::Named(Named::Enter)) {
        return Some(Input::Run(FindPrevious));
    }
    let finding =
        command(editor, press).filter(|command| matches!(command, Find | Replace | FindNext | FindPrevious));
    finding.map(Input::Run).or_else(|| closing(press))
}

fn closing(press: Press) -> Option<Input> {
    (press.plain()? == Named::Escape).then_some(Input::Find(find::Message::Closed))
}

fn suggestion(editor: &Editor, press: Press) -> Option<Input> {
    let target = editor.suggestion()?;
    match press.plain()? {
        Named::ArrowUp => Some(Input::StepSuggestion(Backward)),
        Named::ArrowDown => Some(Input::StepSuggestion(Forward)),
        Named::Enter | Named::Tab => Some(Input::CompleteLink(target.clone())),
        _ => None,
    }
}

fn transfer(Press { code, modifiers }: Press) -> Option<Input> {
    match (modifiers, code) {
        (Modifiers::COMMAND, Code::Character('c')) | (Modifiers::CTRL, Code::Named(Named::Insert)) => {
            Some(Input::Copy)
        }
        (Modifiers::COMMAND, Code::Character('x')) => Some(Input::Cut),
        (Modifiers::SHIFT, Code::Named(Named::Insert)) => Some(Input::RequestPaste),
        (_, Code::Character('v')) if modifiers - Modifiers::SHIFT == Modifiers::COMMAND => {
            Some(Input::RequestPaste)
        }
        _ => None,
    }
}

/// The command with this shortcut, if the editor can run it now.
fn command(editor: &Editor, Press { code, modifiers }: Press) -> Option<Command> {
    let chord = match code {
        Code::Named(Named::Enter) => (modifiers, ENTER),
        Code::Named(Named::ArrowUp) => (modifiers, UP),
        Code::Named(Named::ArrowDown) => (modifiers, DOWN),
        Code::Named(Named::F3) if modifiers.shift() => Command::FindPrevious.chord(),
        Code::Named(Named::F3) => Command::FindNext.chord(),
        Code::Named(_) => return None,
        Code::Character('y') if modifiers == Modifiers::CTRL && !IS_MACOS => Command::Redo.chord(),
        Code::Character(letter) => (modifiers, letter),
    };
    Command::ALL.into_iter().find(|&command| command.chord() == chord && editor.can_run(command))
}

fn movement(Press { code, modifiers }: Press) -> Option<Movement> {
    let held = modifiers - Modifiers::SHIFT;
    let by = |direction, unit| Movement::By(Motion(direction, unit));
    let key = match code {
        Code::Named(key) => key,
        Code::Character('a') if IS_MACOS && held == Modifiers::CTRL => return Some(by(Backward, Unit::Line)),
        Code::Character('e') if IS_MACOS && held == Modifiers::CTRL => return Some(by(Forward, Unit::Line)),
        Code::Character(_) => return None,
    };
    let direction = match key {
        Named::ArrowLeft | Named::ArrowUp | Named::Home | Named::PageUp => Backward,
        _ => Forward,
    };
    let is_macos_command = IS_MACOS && held == Modifiers::LOGO;
    Some(match key {
        Named::ArrowLeft | Named::ArrowRight if is_macos_command => Movement::LineEdge(direction),
        Named::ArrowLeft | Named::ArrowRight => Movement::Sideways(Motion(direction, unit(held)?)),
        Named::ArrowUp | Named::ArrowDown if is_macos_command => by(direction, Unit::Document),
        Named::ArrowUp | Named::ArrowDown if held.is_empty() => Movement::Vertical(direction),
        Named::Home | Named::End if held == Modifiers::COMMAND => by(direction, Unit::Document),
        Named::Home | Named::End if held.is_empty() => Movement::LineEdge(direction),
        Named::PageUp | Named::PageDown if held.is_empty() => Movement::Page(direction),
        _ => return None,
    })
}

fn edit(Press { code, modifiers: held }: Press) -> Option<Input> {
    let deleted = || if held == Modifiers::SHIFT { Some(Unit::Grapheme) } else { unit(held) };
    match code {
        Code::Named(Named::Backspace) => Some(Input::Delete(Motion(Backward, deleted()?))),
        Code::Named(Named::Delete) => Some(Input::Delete(Motion(Forward, deleted()?))),
        Code::Named(Named::Enter) if held.is_empty() => Some(Input::BreakLine),
        Code::Named(Named::Enter) if held == Modifiers::SHIFT => Some(Input::Paste("\n".to_owned())),
        Code::Named(Named::Tab) if held.is_empty() => Some(Input::Tab(Forward)),
        Code::Named(Named::Tab) if held == Modifiers::SHIFT => Some(Input::Tab(Backward)),
        _ => None,
    }
}

fn typed(modifiers: Modifiers, text: &str) -> Option<Input> {
    // Option types letters on macOS, and Windows reports AltGr as Control with Alt.
    let held = modifiers - Modifiers::SHIFT;
    let types = held.is_empty()
        || (IS_MACOS && held == Modifiers::ALT)
        || (cfg!(windows) && held == Modifiers::CTRL | Modifiers::ALT);
    (types && !text.chars().any(char::is_control)).then(|| Input::Type(text.to_owned()))
}

/// How far an arrow or a deletion goes with these keys held.
fn unit(held: Modifiers) -> Option<Unit> {
    match held {
        _ if held.is_empty() => Some(Unit::Grapheme),
        Modifiers::ALT if IS_MACOS => Some(Unit::Word),
        Modifiers::LOGO if IS_MACOS => Some(Unit::Line),
        Modifiers::CTRL if !IS_MACOS => Some(Unit::Word),
        _ => None,
    }
}
