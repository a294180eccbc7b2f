//! How much image there may be in one place.

use super::Descriptor;

const MIB: u64 = 1 << 20;

pub const IMAGE_EDGE_MAX: u32 = 8_192;
pub const IMAGE_PIXELS_MAX: u64 = 4_194_304;
/// The most whose base64 stays under 5 MiB, which is what providers measure.
pub const IMAGE_BYTES_MAX: u64 = (5 * MIB - 1) / 4 * 3;
pub const TURN_IMAGES_MAX: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    images: usize,
    bytes: u64,
    pixels: u64,
}

impl Budget {
    pub const TURN: Self = Self { images: TURN_IMAGES_MAX, bytes: 20 * MIB, pixels: 16_777_216 };
    /// One conversation's live history, whose number of turns already bounds its number of images.
    pub const HISTORY: Self = Self { images: usize::MAX, ..Self::TURN };
    /// Drafts, running turns and live histories together.
    pub const PROCESS: Self = Self { images: 64, bytes: 40 * MIB, pixels: 33_554_432 };

    /// What is left after one more image, or `None` if it does not fit.
    pub fn spend(self, image: Descriptor) -> Option<Self> {
        Some(Self {
            images: self.images.checked_sub(1)?,
            bytes: self.bytes.checked_sub(image.bytes)?,
            pixels: self.pixels.checked_sub(image.pixels())?,
        })
    }

    pub fn holds(self, images: impl IntoIterator<Item = Descriptor>) -> bool {
        images.into_iter().try_fold(self, Self::spend).is_some()
    }
}
