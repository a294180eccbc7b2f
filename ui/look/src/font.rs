//! The bundled fonts. Scripts that they lack fall back to the system's fonts.
//!
//! Their ligatures are taken out, because a reviewer must see each character and iced cannot turn a feature off.

use std::sync::{Arc, Once, PoisonError};

use iced::Font;
use iced::advanced::graphics::text::cosmic_text::fontdb::Source;
use iced::advanced::graphics::text::font_system;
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

/// Finds the system's fonts and adds these. It happens once, and a second caller waits for the first.
pub fn load() {
    static LOADED: Once = Once::new();
    LOADED.call_once(|| {
        let mut system = font_system().write().unwrap_or_else(PoisonError::into_inner);
        for file in FILES {
            // iced's own way would copy each file.
            system.raw().db_mut().load_font_source(Source::Binary(Arc::new(file)));
        }
    });
}

/// Makes these fonts the default. They must be [loaded](load) before any text is laid out.
pub fn defaults() -> iced::Settings {
    iced::Settings {
        default_font: REGULAR,
        default_text_size: crate::size::BODY.into(),
        ..iced::Settings::default()
    }
}

/// Both at once, for whoever has nothing else to do meanwhile.
pub fn settings() -> iced::Settings {
    load();
    defaults()
}
