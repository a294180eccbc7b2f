use alacritty_terminal::term::TermMode;

use crate::terminal::{Button, Gesture, Key, Modifiers, Place, keys, pointer};

const NONE: Modifiers = Modifiers { shift: false, alt: false, control: false };
const SHIFT: Modifiers = Modifiers { shift: true, ..NONE };
const ALT: Modifiers = Modifiers { alt: true, ..NONE };
const CONTROL: Modifiers = Modifiers { control: true, ..NONE };

#[test]
fn keys_are_sent_as_xterm_sends_them() {
    for (key, modifiers, expected) in [
        (Key::Character('é'), NONE, "é"),
        (Key::Character('c'), CONTROL, "\x03"),
        (Key::Character(' '), CONTROL, "\0"),
        (Key::Character('['), CONTROL, "\x1b"),
        (Key::Character('/'), CONTROL, "\x1f"),
        (Key::Character('6'), CONTROL, "\x1e"),
        (Key::Character('b'), ALT, "\x1bb"),
        (Key::Character('h'), Modifiers { alt: true, ..CONTROL }, "\x1b\x08"),
        (Key::Enter, NONE, "\r"),
        (Key::Tab, SHIFT, "\x1b[Z"),
        (Key::Backspace, NONE, "\x7f"),
        (Key::Backspace, ALT, "\x1b\x7f"),
        (Key::Up, NONE, "\x1b[A"),
        (Key::Left, CONTROL, "\x1b[1;5D"),
        (Key::End, Modifiers { alt: true, ..SHIFT }, "\x1b[1;4F"),
        (Key::Delete, NONE, "\x1b[3~"),
        (Key::PageDown, CONTROL, "\x1b[6;5~"),
        (Key::Function(1), NONE, "\x1bOP"),
        (Key::Function(4), SHIFT, "\x1b[1;2S"),
        (Key::Function(5), NONE, "\x1b[15~"),
        (Key::Function(10), NONE, "\x1b[21~"),
        (Key::Function(12), ALT, "\x1b[24;3~"),
    ] {
        assert_eq!(keys::encode(key, modifiers, TermMode::NONE), expected, "{key:?} {modifiers:?}");
    }
}

#[test]
fn application_mode_changes_only_the_unmodified_cursor_keys() {
    let sent = |key, modifiers| keys::encode(key, modifiers, TermMode::APP_CURSOR);
    assert_eq!(
        [sent(Key::Up, NONE), sent(Key::Home, NONE), sent(Key::Up, SHIFT)],
        ["\x1bOA", "\x1bOH", "\x1b[1;2A"]
    );
}

#[test]
fn a_paste_cannot_end_its_own_bracket_or_press_keys() {
    let text = "a\x1b[201~\x03\u{9b}b\r\n\tc\n";
    assert_eq!(keys::paste(text, TermMode::BRACKETED_PASTE), "\x1b[200~a[201~b\r\tc\r\x1b[201~");
    assert_eq!(keys::paste(text, TermMode::NONE), "a[201~b\r\tc\r");
}

#[test]
fn the_mouse_is_reported_only_as_far_as_the_program_asked() {
    let (clicks, drags) = (TermMode::MOUSE_REPORT_CLICK, TermMode::MOUSE_DRAG | TermMode::SGR_MOUSE);
    for (gesture, column, mode, expected) in [
        (Gesture::Press(Button::Left), 4, TermMode::NONE, None),
        (Gesture::Press(Button::Left), 4, clicks, Some("\x1b[M %#")),
        (Gesture::Release(Button::Left), 4, clicks, Some("\x1b[M#%#")),
        (Gesture::Press(Button::Left), 300, clicks, None),
        (Gesture::Move(Some(Button::Left)), 4, clicks, None),
        (Gesture::Move(Some(Button::Left)), 300, drags, Some("\x1b[<32;301;3M")),
        (Gesture::Move(None), 4, drags, None),
        (Gesture::Release(Button::Right), 4, drags, Some("\x1b[<2;5;3m")),
        (Gesture::Press(Button::WheelDown), 4, drags, Some("\x1b[<65;5;3M")),
    ] {
        let report = pointer::report(gesture, Place { row: 2, column }, NONE, mode);
        assert_eq!(report.as_deref(), expected.map(str::as_bytes), "{gesture:?}");
    }
}
