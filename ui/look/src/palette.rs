//! The light and dark colours, and the themes that carry them.

use std::sync::LazyLock;

use iced::theme::Mode;
use iced::{Color, Theme, color};

/// Every colour in the window. Reach it from a theme with [`palette`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Palette {
    /// Behind a note.
    pub page: Color,
    /// Behind side panes and bars.
    pub panel: Color,
    /// Cards, menus, dialogs and text fields.
    pub raised: Color,
    /// Translucent, so that it works on every surface. So are `pressed`, `selection` and `scrim`.
    pub hover: Color,
    pub pressed: Color,
    pub selection: Color,
    pub scrim: Color,
    pub border: Color,
    pub border_strong: Color,
    pub text: Color,
    pub text_muted: Color,
    pub text_faint: Color,
    pub accent: Color,
    /// Text on a surface filled with `accent` or `danger`.
    pub on_accent: Color,
    pub success: Color,
    pub warning: Color,
    pub danger: Color,
    /// Behind a search match.
    pub highlight: Color,
    pub code_background: Color,
    pub code_text: Color,
    /// Behind added lines; `added_word` is the stronger mark on the words that changed.
    pub added: Color,
    pub added_word: Color,
    pub removed: Color,
    pub removed_word: Color,
}

impl Palette {
    pub const LIGHT: Self = Self {
        page: color!(0xffffff),
        panel: color!(0xf7f7f8),
        raised: color!(0xffffff),
        hover: color!(0x1c1e30, 0.05),
        pressed: color!(0x1c1e30, 0.09),
        selection: color!(0x4f5bd5, 0.20),
        scrim: color!(0x14151c, 0.28),
        border: color!(0xe5e5e9),
        border_strong: color!(0xcfd0d7),
        text: color!(0x1f2026),
        text_muted: color!(0x565863),
        text_faint: color!(0x6e707c),
        accent: color!(0x4f5bd5),
        on_accent: color!(0xffffff),
        success: color!(0x18793b),
        warning: color!(0x946200),
        danger: color!(0xc9302f),
        highlight: color!(0xffd23f, 0.45),
        code_background: color!(0xf3f3f6),
        code_text: color!(0x9a3769),
        added: color!(0xe9f8ed),
        added_word: color!(0xb2ebc0),
        removed: color!(0xfdeeed),
        removed_word: color!(0xf9c4c1),
    };

    pub const DARK: Self = Self {
        page: color!(0x1c1d22),
        panel: color!(0x16171b),
        raised: color!(0x25262d),
        hover: color!(0xe4e6ff, 0.06),
        pressed: color!(0xe4e6ff, 0.11),
        selection: color!(0x8e9bff, 0.28),
        scrim: color!(0x000000, 0.50),
        border: color!(0x2c2d35),
        border_strong: color!(0x41434e),
        text: color!(0xe2e3e9),
        text_muted: color!(0xa9abb7),
        text_faint: color!(0x8b8d9a),
        accent: color!(0x8e9bff),
        on_accent: color!(0x12132a),
        success: color!(0x62c987),
        warning: color!(0xe5b454),
        danger: color!(0xf4817c),
        highlight: color!(0xe5b454, 0.32),
        code_background: color!(0x26272e),
        code_text: color!(0xe9a3c4),
        added: color!(0x1c2e25),
        added_word: color!(0x235435),
        removed: color!(0x342224),
        removed_word: color!(0x682d2f),
    };

    /// The colour of text or an icon in this tone.
    pub fn tone(&self, tone: Tone) -> Color {
        match tone {
            Tone::Plain => self.text,
            Tone::Muted => self.text_muted,
            Tone::Faint => self.text_faint,
            Tone::Accent => self.accent,
            Tone::Success => self.success,
            Tone::Warning => self.warning,
            Tone::Danger => self.danger,
        }
    }

    /// A translucent wash of this tone, to put behind text.
    pub fn tint(&self, tone: Tone) -> Color {
        self.tone(tone).scale_alpha(0.11)
    }

    fn into_theme(self, name: &'static str) -> Theme {
        let Self { page, text, accent, success, warning, danger, .. } = self;
        Theme::custom(
            name,
            iced::theme::Palette { background: page, text, primary: accent, success, warning, danger },
        )
    }
}

/// What a colour means, so that a view can choose one without knowing the theme.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Muted,
    Faint,
    Accent,
    Success,
    Warning,
    Danger,
}

/// The colours that go with a theme.
pub fn palette(theme: &Theme) -> &'static Palette {
    if theme.extended_palette().is_dark { &Palette::DARK } else { &Palette::LIGHT }
}

/// The theme for a light or dark desktop. Light when the desktop has no preference.
pub fn theme(mode: Mode) -> Theme {
    static LIGHT: LazyLock<Theme> = LazyLock::new(|| Palette::LIGHT.into_theme("Daybook Light"));
    static DARK: LazyLock<Theme> = LazyLock::new(|| Palette::DARK.into_theme("Daybook Dark"));
    match mode {
        Mode::Dark => DARK.clone(),
        Mode::Light | Mode::None => LIGHT.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The WCAG AA minimum for body text.
    const CONTRAST_MIN: f32 = 4.5;

    #[test]
    fn every_tone_is_readable_on_every_surface() {
        use Tone::*;
        for colors in [Mode::Light, Mode::Dark].map(|mode| palette(&theme(mode))) {
            for surface in [colors.page, colors.panel, colors.raised] {
                for tone in [Plain, Muted, Faint, Accent, Success, Warning, Danger] {
                    let contrast = colors.tone(tone).relative_contrast(surface);
                    assert!(contrast >= CONTRAST_MIN, "{tone:?} on {surface:?} has {contrast}");
                }
            }
            for mark in [colors.added_word, colors.removed_word] {
                assert!(colors.text.relative_contrast(mark) >= CONTRAST_MIN);
            }
        }
    }
}
