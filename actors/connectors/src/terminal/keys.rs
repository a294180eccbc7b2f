//! The bytes that xterm sends for keys and for pasted text.

use alacritty_terminal::term::TermMode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// As Shift and the layout have made it.
    Character(char),
    Enter,
    Tab,
    Backspace,
    Escape,
    Up,
    Down,
    Right,
    Left,
    Home,
    End,
    Insert,
    Delete,
    PageUp,
    PageDown,
    /// F1 to F12.
    Function(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub shift: bool,
    pub alt: bool,
    pub control: bool,
}

pub(super) fn encode(key: Key, modifiers: Modifiers, mode: TermMode) -> String {
    let Modifiers { shift, alt, control } = modifiers;
    let held = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(control);
    let lettered = |letter: char, is_application: bool| match held {
        1 if is_application => format!("\x1bO{letter}"),
        1 => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{held}{letter}"),
    };
    let cursor = |letter| lettered(letter, mode.contains(TermMode::APP_CURSOR));
    let numbered =
        |number: u8| if held == 1 { format!("\x1b[{number}~") } else { format!("\x1b[{number};{held}~") };
    let plain = |letter: char| if alt { format!("\x1b{letter}") } else { letter.into() };
    match key {
        Key::Character(letter) if control => plain(control_code(letter)),
        Key::Character(letter) => plain(letter),
        Key::Enter if mode.contains(TermMode::LINE_FEED_NEW_LINE) => plain('\r') + "\n",
        Key::Enter => plain('\r'),
        Key::Tab if shift => "\x1b[Z".into(),
        Key::Tab => plain('\t'),
        Key::Backspace => plain(if control { '\x08' } else { '\x7f' }),
        Key::Escape => plain('\x1b'),
        Key::Up => cursor('A'),
        Key::Down => cursor('B'),
        Key::Right => cursor('C'),
        Key::Left => cursor('D'),
        Key::Home => cursor('H'),
        Key::End => cursor('F'),
        Key::Insert => numbered(2),
        Key::Delete => numbered(3),
        Key::PageUp => numbered(5),
        Key::PageDown => numbered(6),
        Key::Function(number @ 1..=4) => lettered(char::from(b'O' + number), true),
        Key::Function(5) => numbered(15),
        Key::Function(number @ 6..=10) => numbered(number + 11),
        Key::Function(number @ 11..=12) => numbered(number + 12),
        Key::Function(_) => String::new(),
    }
}

/// Without its control characters, pasted text can neither end its own bracket nor press keys.
pub(super) fn paste(text: &str, mode: TermMode) -> String {
    let mut text = text.replace("\r\n", "\r").replace('\n', "\r");
    text.retain(|letter| !letter.is_control() || matches!(letter, '\r' | '\t'));
    if mode.contains(TermMode::BRACKETED_PASTE) { format!("\x1b[200~{text}\x1b[201~") } else { text }
}

fn control_code(letter: char) -> char {
    match letter {
        '@'..='_' | 'a'..='z' => char::from(letter as u8 & 0x1f),
        ' ' | '2' => '\0',
        '3'..='7' => char::from(letter as u8 - b'3' + 0x1b),
        '/' | '-' => '\x1f',
        '8' | '?' => '\x7f',
        _ => letter,
    }
}
