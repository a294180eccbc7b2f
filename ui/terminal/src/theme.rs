//! The sixteen named colours, to go with the light and the dark theme.

use daybook_connectors::terminal::{Colours, Rgb};
use daybook_look::palette;
use iced::{Color, Theme};

/// Black, red, green, yellow, blue, magenta, cyan and white, and then their bright forms.
const LIGHT: [u32; 16] = [
    0x1f2026, 0xc9302f, 0x18793b, 0x946200, 0x3558d4, 0x9a37a8, 0x0b7285, 0xcfd0d7, //
    0x6e707c, 0xe0443f, 0x1f9149, 0xb07600, 0x4f6df0, 0xb44cc4, 0x108ca3, 0xf3f3f6,
];
const DARK: [u32; 16] = [
    0x2c2d35, 0xf4817c, 0x62c987, 0xe5b454, 0x7f9dff, 0xd394f0, 0x5cc8d7, 0xc8cad3, //
    0x7b7d8a, 0xff9f9a, 0x86e0a5, 0xf5cd7e, 0xa3b8ff, 0xe4b2fa, 0x86dfeb, 0xffffff,
];

pub fn colours(theme: &Theme) -> Colours {
    let of_color = |color: Color| {
        let [r, g, b, _] = color.into_rgba8();
        Rgb { r, g, b }
    };
    let of_number = |number: u32| {
        let [_, r, g, b] = number.to_be_bytes();
        Rgb { r, g, b }
    };
    Colours {
        foreground: of_color(palette(theme).text),
        background: of_color(palette(theme).page),
        named: if theme.extended_palette().is_dark { DARK } else { LIGHT }.map(of_number),
    }
}

pub fn color(Rgb { r, g, b }: Rgb) -> Color {
    Color::from_rgb8(r, g, b)
}
