//! What each key does. A key that is not here passes on to the window.

use daybook_buffer::Direction::{Backward, Forward};
use daybook_buffer::{Motion, Unit};
use iced::Event;
use iced::keyboard::key::{Named, Physical};
use iced::keyboard::{self, Key, Modifiers};

use crate::command::{DOWN, ENTER, IS_MACOS, UP};
use crate::input::Input;
use crate::movement::Movement;
use crate::{Command, Editor, find};

pub struct Press<'a> {
    pub key: &'a Key,
    physical: Physical,
    modifiers: Modifiers,
    text: Option<&'a str>,
}

pub enum Binding {
    Input(Input),
    /// Only the widget can read the clipboard.
    Paste,
}

impl<'a> Press<'a> {
    pub fn of(event: &'a Event) -> Option<Self> {
        let Event::Keyboard(keyboard::Event::KeyPressed { key, physical_key, modifiers, text, .. }) = event
        else {
            return None;
        };
        Some(Self { key, physical: *physical_key, modifiers: *modifiers, text: text.as_deref() })
    }

    /// What this key does in the find bar, beyond what its fields do themselves.
    pub fn in_find_bar(&self, editor: &Editor) -> Option<Input> {
        use Command::{Find, FindNext, FindPrevious, Replace};
        match self.key {
            Key::Named(Named::Escape) => Some(Input::Find(find::Message::Closed)),
            Key::Named(Named::Enter) if self.modifiers == Modifiers::SHIFT => Some(Input::Run(FindPrevious)),
            _ => self
                .command(editor)
                .filter(|command| matches!(command, Find | Replace | FindNext | FindPrevious))
                .map(Input::Run),
        }
    }

    /// The command with this shortcut, if the editor can run it now.
    fn command(&self, editor: &Editor) -> Option<Command> {
        let key = match self.key {
            Key::Named(Named::Enter) => ENTER,
            Key::Named(Named::ArrowUp) => UP,
            Key::Named(Named::ArrowDown) => DOWN,
            Key::Named(Named::F3) if self.modifiers.shift() => return Some(Command::FindPrevious),
            Key::Named(Named::F3) => return Some(Command::FindNext),
            _ => self.letter()?,
        };
        let chord = match (self.modifiers, key) {
            (Modifiers::CTRL, 'y') if !IS_MACOS => Command::Redo.chord(),
            chord => chord,
        };
        Command::ALL.into_iter().find(|&command| command.chord() == chord && editor.can_run(command))
    }

    pub fn binding(&self, editor: &Editor) -> Option<Binding> {
        let input = match (self.modifiers, self.key, self.letter()) {
            (Modifiers::COMMAND, _, Some('c')) | (Modifiers::CTRL, Key::Named(Named::Insert), _) => {
                Input::Copy
            }
            (Modifiers::COMMAND, _, Some('x')) => Input::Cut,
            (Modifiers::COMMAND, _, Some('v')) | (Modifiers::SHIFT, Key::Named(Named::Insert), _) => {
                return Some(Binding::Paste);
            }
            (held, _, Some('v')) if held == Modifiers::COMMAND | Modifiers::SHIFT => {
                return Some(Binding::Paste);
            }
            _ => (self.command(editor).map(Input::Run))
                .or_else(|| self.movement().map(|movement| Input::Move(movement, self.modifiers.shift())))
                .or_else(|| self.edit().filter(|_| editor.is_editable()))?,
        };
        Some(Binding::Input(input))
    }

    fn letter(&self) -> Option<char> {
        self.key.to_latin(self.physical).map(|letter| letter.to_ascii_lowercase())
    }

    fn movement(&self) -> Option<Movement> {
        let held = self.modifiers - Modifiers::SHIFT;
        let by = |direction, unit| Movement::By(Motion(direction, unit));
        let Key::Named(key) = self.key else {
            return match self.letter().filter(|_| IS_MACOS && held == Modifiers::CTRL)? {
                'a' => Some(by(Backward, Unit::Line)),
                'e' => Some(by(Forward, Unit::Line)),
                _ => None,
            };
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

    fn edit(&self) -> Option<Input> {
        let held = self.modifiers;
        let deleted = || if held == Modifiers::SHIFT { Some(Unit::Grapheme) } else { unit(held) };
        match self.key {
            Key::Named(Named::Backspace) => Some(Input::Delete(Motion(Backward, deleted()?))),
            Key::Named(Named::Delete) => Some(Input::Delete(Motion(Forward, deleted()?))),
            Key::Named(Named::Enter) if held.is_empty() => Some(Input::BreakLine),
            Key::Named(Named::Enter) if held == Modifiers::SHIFT => Some(Input::Paste("\n".to_owned())),
            Key::Named(Named::Tab) if held.is_empty() => Some(Input::Tab(Forward)),
            Key::Named(Named::Tab) if held == Modifiers::SHIFT => Some(Input::Tab(Backward)),
            _ => {
                // Option types letters on macOS, and Windows reports AltGr as Control with Alt.
                let chord = held - Modifiers::SHIFT;
                let types = chord.is_empty()
                    || (IS_MACOS && chord == Modifiers::ALT)
                    || (cfg!(windows) && chord == Modifiers::CTRL | Modifiers::ALT);
                let text = self.text.filter(|text| types && !text.chars().any(char::is_control))?;
                Some(Input::Type(text.to_owned()))
            }
        }
    }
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
