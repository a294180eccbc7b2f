//! From pixels to a file that holds nothing else.

use daybook_model::image_lease::Format;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageEncoder};
use jpeg_encoder::ColorType;

use super::ImageError;

const JPEG_QUALITY: u8 = 88;

pub(super) fn encode(pixels: &DynamicImage, format: Format) -> Result<Vec<u8>, ImageError> {
    let (bytes, width, height) = (pixels.as_bytes(), pixels.width(), pixels.height());
    let mut encoded = Vec::new();
    let written = match format {
        Format::Png => {
            PngEncoder::new_with_quality(&mut encoded, CompressionType::Default, FilterType::Adaptive)
                .write_image(bytes, width, height, pixels.color().into())
                .map_err(|error| error.to_string())
        }
        // The JPEG encoder in `image` would take longer than all the other steps together.
        Format::Jpeg => {
            let colour = if pixels.color().has_color() { ColorType::Rgb } else { ColorType::Luma };
            jpeg_encoder::Encoder::new(&mut encoded, JPEG_QUALITY)
                .encode(bytes, width as u16, height as u16, colour)
                .map_err(|error| error.to_string())
        }
    };
    written.map(|()| encoded).map_err(ImageError::Encoding)
}
