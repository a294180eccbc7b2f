//! The bundled fonts. Scripts that they lack fall back to the system's fonts.
//!
//! Their ligatures are taken out, because a reviewer must see each character and iced cannot turn a feature off.

use std::sync::{Arc, Once, PoisonError};

use iced::Font;
use iced::advanced::graphics::text::cosmic_text::fontdb::Source;
use iced::advanced::graphics::text::font_system;
use iced::font::{Family, Style, Weight};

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
        let fonts = system.raw().db_mut();
        // An installed copy would be chosen first, and it has the ligatures.
        let installed = fonts.faces().filter(|face| face.families.iter().any(|(name, _)| is_bundled(name)));
        for id in installed.map(|face| face.id).collect::<Vec<_>>() {
            fonts.remove_face(id);
        }
        for file in FILES {
            // iced's own way would copy each file.
            fonts.load_font_source(Source::Binary(Arc::new(file)));
        }
    });
}

fn is_bundled(family: &str) -> bool {
    [REGULAR, MONO, ICONS].iter().any(|font| matches!(font.family, Family::Name(name) if name == family))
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

#[cfg(test)]
mod tests {
    use iced::advanced::graphics::text::cosmic_text::{AttrsList, ShapeLine, Shaping};
    use iced::advanced::graphics::text::to_attributes;

    use super::*;

    #[test]
    fn each_character_is_drawn_as_itself() {
        load();
        let mut system = font_system().write().unwrap();
        let mono = |font: Font| Font { family: MONO.family, ..font };
        let faces = [REGULAR, ITALIC, BOLD, BOLD_ITALIC];
        for font in faces.into_iter().chain(faces.map(mono)).chain([SEMIBOLD]) {
            let mut glyphs = |text: &str| -> Vec<u16> {
                let line = ShapeLine::new(
                    system.raw(),
                    text,
                    &AttrsList::new(&to_attributes(font)),
                    Shaping::Advanced,
                    4,
                );
                let words = line.spans.iter().flat_map(|span| &span.words);
                words.flat_map(|word| &word.glyphs).map(|glyph| glyph.glyph_id).collect()
            };
            for sign in ["<!--", "-->", "!=", "=>", "&&", ">>"] {
                let apart: Vec<_> = sign.chars().flat_map(|letter| glyphs(&letter.to_string())).collect();
                assert_eq!(glyphs(sign), apart, "{sign} in {font:?}");
            }
        }
    }
}
