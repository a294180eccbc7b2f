//! The bytes that xterm sends for the mouse, to programs that have asked for it.

use alacritty_terminal::term::TermMode;

use super::{Modifiers, Place};

/// The oldest encoding adds this to each number, to make it printable.
const PRINTABLE: usize = 32;
const MOTION: usize = 32;
const NO_BUTTON: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Press(Button),
    Release(Button),
    /// With the button that is held.
    Move(Option<Button>),
}

/// Numbered as in a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Left = 0,
    Middle = 1,
    Right = 2,
    WheelUp = 64,
    WheelDown = 65,
}

/// `None` if the program does not want to hear of it, or the place is too far out for its encoding.
pub(super) fn report(
    gesture: Gesture,
    place: Place,
    modifiers: Modifiers,
    mode: TermMode,
) -> Option<Vec<u8>> {
    let is_sgr = mode.contains(TermMode::SGR_MOUSE);
    let (button, wanted_in) = match gesture {
        Gesture::Release(_) if !is_sgr => (NO_BUTTON, TermMode::MOUSE_MODE),
        Gesture::Press(button) | Gesture::Release(button) => (button as usize, TermMode::MOUSE_MODE),
        Gesture::Move(Some(button)) => {
            (MOTION + button as usize, TermMode::MOUSE_DRAG | TermMode::MOUSE_MOTION)
        }
        Gesture::Move(None) => (MOTION + NO_BUTTON, TermMode::MOUSE_MOTION),
    };
    if !mode.intersects(wanted_in) {
        return None;
    }
    let Modifiers { shift, alt, control } = modifiers;
    let code = button + 4 * usize::from(shift) + 8 * usize::from(alt) + 16 * usize::from(control);
    let (column, row) = (place.column + 1, place.row + 1);
    if is_sgr {
        let end = if matches!(gesture, Gesture::Release(_)) { 'm' } else { 'M' };
        return Some(format!("\x1b[<{code};{column};{row}{end}").into());
    }
    let mut bytes = b"\x1b[M".to_vec();
    for number in [code, column, row].map(|number| number + PRINTABLE) {
        if mode.contains(TermMode::UTF8_MOUSE) {
            bytes.extend(char::from_u32(number as u32)?.to_string().bytes());
        } else {
            bytes.push(number.try_into().ok()?);
        }
    }
    Some(bytes)
}
