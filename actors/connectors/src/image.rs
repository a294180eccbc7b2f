//! Turns a file or pasted pixels into an image that is fit to send: upright, within the limits, and
//! encoded afresh from its pixels, so that no metadata comes along.

mod clipboard;
mod decode;
mod encode;
mod error;
mod scale;

use std::fmt;
use std::path::PathBuf;

use daybook_model::image_lease::{Descriptor, Format, IMAGE_BYTES_MAX};
use image::DynamicImage;
use image::metadata::Orientation;

pub use error::ImageError;
use scale::Size;

const SOURCE_BYTES_MAX: u64 = 40 << 20;
/// A 64-megapixel camera's photo is a little over 64 million pixels.
const SOURCE_PIXELS_MAX: u64 = 64 << 20;
/// Encoded size is only roughly in proportion to area, so aiming this much lower saves a further round.
const BYTES_MARGIN: f64 = 0.85;

#[derive(Clone)]
pub enum ImageSource {
    File(PathBuf),
    /// Rows from the top, four bytes a pixel, as a clipboard gives them.
    Rgba {
        width: u32,
        height: u32,
        pixels: Vec<u8>,
    },
}

pub struct Normalised {
    pub descriptor: Descriptor,
    pub encoded: Vec<u8>,
}

struct Decoded {
    /// Eight bits a channel, with alpha only if some pixel needs it.
    pixels: DynamicImage,
    orientation: Orientation,
    target: Format,
}

impl ImageSource {
    /// What to call it on screen. It must never be saved.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Rgba { .. } => "Pasted image".into(),
        }
    }

    /// Waits for the disk, and takes a processor and several frames of memory while it runs.
    pub fn normalise(self) -> Result<Normalised, ImageError> {
        let Decoded { mut pixels, orientation, target } = match self {
            Self::File(path) => decode::file(&path)?,
            Self::Rgba { width, height, pixels } => decode::rgba(width, height, pixels)?,
        };
        let source = Size::of(&pixels);
        // Turning is slow, so it is done to the smaller frame.
        pixels = scale::resize(pixels, source.within_limits());
        pixels.apply_orientation(orientation);
        loop {
            let encoded = encode::encode(&pixels, target)?;
            let (size, bytes) = (Size::of(&pixels), encoded.len() as u64);
            if bytes <= IMAGE_BYTES_MAX {
                let (Size { width, height }, scaled) = (size, size.pixels() < source.pixels());
                let descriptor = Descriptor { format: target, width, height, bytes, scaled };
                return Ok(Normalised { descriptor, encoded });
            }
            let area = BYTES_MARGIN * IMAGE_BYTES_MAX as f64 / bytes as f64;
            pixels = scale::resize(pixels, size.times(area.sqrt()));
        }
    }
}

/// Neither the name nor the pixels.
impl fmt::Debug for ImageSource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ImageSource").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
