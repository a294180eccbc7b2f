//! The bundled fonts. Scripts that they lack fall back to the system's fonts.

use iced::Font;
use iced::font::{Style, Weight};

pub const REGULAR: Font = Font::with_name("Inter");
pub const ITALIC: Font = Font { style: Style::Italic, ..REGULAR };
pub const SEMIBOLD: Font = Font { weight: Weight::Semibold, ..REGULAR };
pub const BOLD: Font = Font { weight: Weight::Bold, ..REGULAR };
pub const BOLD_ITALIC: Font = Font { style: Style::Italic, ..BOLD };
/// Bundled in the normal and the bold weight, upright and italic.
pub const MONO: Font = Font::with_name("JetBrains Mono");
pub const ICONS: Font = Font::with_name("lucide");

const FILES: [&[u8]; 10] = [
    include_bytes!("../fonts/Inter-Regular.otf"),
    include_bytes!("../fonts/Inter-Italic.otf"),
    include_bytes!("../fonts/Inter-SemiBold.otf"),
    include_bytes!("../fonts/Inter-Bold.otf"),
    include_bytes!("../fonts/Inter-BoldItalic.otf"),
    include_bytes!("../fonts/JetBrainsMono-Regular.ttf"),
    include_bytes!("../fonts/JetBrainsMono-Italic.ttf"),
    include_bytes!("../fonts/JetBrainsMono-Bold.ttf"),
    include_bytes!("../fonts/JetBrainsMono-BoldItalic.ttf"),
    lucide_icons::LUCIDE_FONT_BYTES,
];

/// Settings that load these fonts and make them the default, for the window and for headless tests.
pub fn settings() -> iced::Settings {
    iced::Settings {
        fonts: FILES.map(Into::into).into(),
        default_font: REGULAR,
        default_text_size: crate::size::BODY.into(),
        ..iced::Settings::default()
    }
}
