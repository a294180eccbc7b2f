//! Making an image smaller.

use daybook_model::image_lease::{IMAGE_EDGE_MAX, IMAGE_PIXELS_MAX};
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{U8, U8x3, U8x4};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer};
use image::{DynamicImage, ImageBuffer, Pixel};

/// An image that has to be scaled anyway is brought within what every provider takes.
const SCALED_EDGE_MAX: u32 = 8_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub fn of(pixels: &DynamicImage) -> Self {
        Self { width: pixels.width(), height: pixels.height() }
    }

    pub fn pixels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The largest size of the same shape that may be sent.
    pub fn within_limits(self) -> Self {
        let edge = self.width.max(self.height);
        if edge <= IMAGE_EDGE_MAX && self.pixels() <= IMAGE_PIXELS_MAX {
            return self;
        }
        let by_area = (IMAGE_PIXELS_MAX as f64 / self.pixels() as f64).sqrt();
        self.times(by_area.min(f64::from(SCALED_EDGE_MAX) / f64::from(edge)))
    }

    pub fn times(self, factor: f64) -> Self {
        let scale = |edge: u32| ((f64::from(edge) * factor) as u32).max(1);
        Self { width: scale(self.width), height: scale(self.height) }
    }
}

pub(super) fn resize(pixels: DynamicImage, size: Size) -> DynamicImage {
    match pixels {
        _ if Size::of(&pixels) == size => pixels,
        DynamicImage::ImageLuma8(grey) => resample::<U8, _>(&grey, size).into(),
        DynamicImage::ImageRgb8(colour) => resample::<U8x3, _>(&colour, size).into(),
        other => resample::<U8x4, _>(&other.into_rgba8(), size).into(),
    }
}

/// `Layout` is the resizer's name for `P`.
fn resample<Layout: PixelTrait, P: Pixel<Subpixel = u8>>(
    source: &ImageBuffer<P, Vec<u8>>,
    Size { width, height }: Size,
) -> ImageBuffer<P, Vec<u8>> {
    const FITS: &str = "a buffer holds the pixels that its size says";
    let mut scaled = ImageBuffer::new(width, height);
    let from = TypedImageRef::<Layout>::from_buffer(source.width(), source.height(), source).expect(FITS);
    let mut to = TypedImage::<Layout>::from_buffer(width, height, &mut scaled).expect(FITS);
    // Keeps small print sharp, at two thirds of the cost of Lanczos.
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new().resize_typed(&from, &mut to, &options).expect("nothing is cropped");
    scaled
}
