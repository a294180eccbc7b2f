//! The colours that programs ask for, and the theme's answers.

use alacritty_terminal::term::color::Colors;
pub use alacritty_terminal::vte::ansi::Rgb;
use alacritty_terminal::vte::ansi::{self, NamedColor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Foreground,
    Background,
    Indexed(u8),
    Exact(Rgb),
}

/// What a theme chooses. The other 240 indexed colours are xterm's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colours {
    pub foreground: Rgb,
    pub background: Rgb,
    pub named: [Rgb; 16],
}

impl Colour {
    /// `redefined` holds the colours that the program has chosen for itself.
    pub(super) fn of(colour: ansi::Color, redefined: &Colors) -> Self {
        let index = match colour {
            ansi::Color::Spec(exact) => return Self::Exact(exact),
            ansi::Color::Named(named) => named as usize,
            ansi::Color::Indexed(index) => index.into(),
        };
        redefined[index].map_or(Self::numbered(index), Self::Exact)
    }

    /// By the library's numbering, which goes on past 255.
    pub(super) fn numbered(index: usize) -> Self {
        match u8::try_from(index) {
            Ok(index) => Self::Indexed(index),
            Err(_) if index == NamedColor::Background as usize => Self::Background,
            Err(_) => Self::Foreground,
        }
    }
}

impl Colours {
    pub fn resolve(&self, colour: Colour) -> Rgb {
        match colour {
            Colour::Foreground => self.foreground,
            Colour::Background => self.background,
            Colour::Exact(exact) => exact,
            Colour::Indexed(index @ ..16) => self.named[usize::from(index)],
            Colour::Indexed(index @ ..232) => {
                let level = |step: u8| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / step % 6)];
                Rgb { r: level(36), g: level(6), b: level(1) }
            }
            Colour::Indexed(index) => {
                let grey = 8 + 10 * (index - 232);
                Rgb { r: grey, g: grey, b: grey }
            }
        }
    }
}
