//! What a key press means to a terminal.

use daybook_connectors::terminal::{Key, Modifiers, Scroll};
use iced::keyboard::key::Named;
use iced::keyboard::{self, Event};

pub enum Input {
    Key(Key, Modifiers),
    Text(String),
    Scroll(Scroll),
    Paste,
}

const FUNCTION_KEYS: [Named; 12] = {
    use Named::*;
    [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]
};

pub fn modifiers(held: keyboard::Modifiers) -> Modifiers {
    Modifiers { shift: held.shift(), alt: held.alt(), control: held.control() }
}

pub fn input(event: &Event) -> Option<Input> {
    let Event::KeyPressed { modified_key, physical_key, modifiers: held, text, .. } = event else {
        return None;
    };
    if held.logo() {
        return None;
    }
    // On a Mac, Option is how many characters are typed.
    let is_chord = held.control() || (held.alt() && !cfg!(target_os = "macos"));
    let is_shifted = *held == keyboard::Modifiers::SHIFT;
    let key = match modified_key {
        keyboard::Key::Named(Named::PageUp) if is_shifted => return Some(Input::Scroll(Scroll::PageUp)),
        keyboard::Key::Named(Named::PageDown) if is_shifted => return Some(Input::Scroll(Scroll::PageDown)),
        keyboard::Key::Named(Named::Insert) if is_shifted => return Some(Input::Paste),
        keyboard::Key::Named(Named::Space) if is_chord => Some(Key::Character(' ')),
        keyboard::Key::Named(name) => named(*name),
        _ if is_chord => modified_key.to_latin(*physical_key).map(Key::Character),
        _ => None,
    };
    let typed = || Some(Input::Text(text.as_ref()?.to_string()));
    key.map(|key| Input::Key(key, modifiers(*held))).or_else(typed)
}

fn named(name: Named) -> Option<Key> {
    Some(match name {
        Named::Enter => Key::Enter,
        Named::Tab => Key::Tab,
        Named::Backspace => Key::Backspace,
        Named::Escape => Key::Escape,
        Named::ArrowUp => Key::Up,
        Named::ArrowDown => Key::Down,
        Named::ArrowRight => Key::Right,
        Named::ArrowLeft => Key::Left,
        Named::Home => Key::Home,
        Named::End => Key::End,
        Named::Insert => Key::Insert,
        Named::Delete => Key::Delete,
        Named::PageUp => Key::PageUp,
        Named::PageDown => Key::PageDown,
        _ => Key::Function(FUNCTION_KEYS.iter().position(|key| *key == name)? as u8 + 1),
    })
}
