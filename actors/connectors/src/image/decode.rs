//! From a source to its pixels. Whatever a header can rule out is refused before any are decoded.

use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::path::Path;

use daybook_model::image_lease::Format;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, Limits, RgbImage, RgbaImage};
use memchr::memmem;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::{Decoded, ImageError, SOURCE_BYTES_MAX, SOURCE_PIXELS_MAX, Size};

pub(super) fn file(path: &Path) -> Result<Decoded, ImageError> {
    let bytes = read(path)?;
    let format = identify(path, &bytes)?;
    let mut decoder = open(format, &bytes)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    // A picture with a damaged orientation tag is shown as it is stored, here as in any viewer.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let pixels = match format {
        ImageFormat::Jpeg => strict_jpeg(&bytes, width, height, decoder.color_type().has_color())?,
        _ => simplify(DynamicImage::from_decoder(decoder)?),
    };
    let lossless = format == ImageFormat::Png || pixels.has_alpha();
    Ok(Decoded { pixels, orientation, target: if lossless { Format::Png } else { Format::Jpeg } })
}

pub(super) fn rgba(width: u32, height: u32, pixels: Vec<u8>) -> Result<Decoded, ImageError> {
    check_size(width, height)?;
    let pixels = RgbaImage::from_raw(width, height, pixels).ok_or_else(pixels_missing)?;
    Ok(Decoded {
        pixels: simplify(pixels.into()),
        orientation: Orientation::NoTransforms,
        target: Format::Png,
    })
}

fn read(path: &Path) -> Result<Vec<u8>, ImageError> {
    // Asked before opening, since opening a pipe waits for a writer.
    let metadata = fs::metadata(path)?;
    match metadata.len() {
        _ if !metadata.is_file() => Err(ImageError::NotAFile),
        0 => Err(ImageError::Empty),
        length if length > SOURCE_BYTES_MAX => Err(ImageError::TooManyBytes),
        length => {
            let mut bytes = Vec::with_capacity(length as usize);
            File::open(path)?.take(length).read_to_end(&mut bytes)?;
            Ok(bytes)
        }
    }
}

/// The content decides. An extension only counts against it when it names another image format.
fn identify(path: &Path, bytes: &[u8]) -> Result<ImageFormat, ImageError> {
    let found = image::guess_format(bytes).map_err(|_| ImageError::Unknown)?;
    if !matches!(found, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP) {
        return Err(ImageError::Unsupported(name(found)));
    }
    match ImageFormat::from_path(path) {
        Ok(named) if named != found => Err(ImageError::Mismatched { named: name(named), found: name(found) }),
        _ => Ok(found),
    }
}

fn name(format: ImageFormat) -> String {
    match format {
        ImageFormat::WebP => "WebP".into(),
        format => format!("{format:?}").to_uppercase(),
    }
}

/// Reads the header of a still image that is all there.
fn open(format: ImageFormat, bytes: &[u8]) -> Result<Box<dyn ImageDecoder + '_>, ImageError> {
    let input = Cursor::new(bytes);
    let (animated, decoder): (_, Box<dyn ImageDecoder>) = match format {
        ImageFormat::Png => {
            // The limits bound what compressed text and profiles may unpack to.
            let decoder = PngDecoder::with_limits(input, Limits::default())?;
            (decoder.is_apng()?, Box::new(decoder))
        }
        ImageFormat::WebP if webp_is_whole(bytes) => {
            let decoder = WebPDecoder::new(input)?;
            (decoder.has_animation(), Box::new(decoder))
        }
        ImageFormat::Jpeg if jpeg_is_whole(bytes) => (false, Box::new(JpegDecoder::new(input)?)),
        _ => return Err(ImageError::Truncated),
    };
    if animated { Err(ImageError::Animated) } else { Ok(decoder) }
}

fn webp_is_whole(bytes: &[u8]) -> bool {
    let declared = bytes.get(4..).and_then(|rest| rest.split_first_chunk());
    declared.is_some_and(|(length, rest)| u32::from_le_bytes(*length) as usize <= rest.len())
}

/// Tells a file that was cut short from one that is damaged, without decoding it.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
    // The leading segments are stepped over, because a thumbnail in one has an end marker of its own.
    let mut rest = &bytes[2..];
    while let [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memmem::rfind(rest, &END_OF_IMAGE).is_some()
}

/// The `image` crate runs this same decoder leniently, which paints grey whatever follows the damage.
fn strict_jpeg(bytes: &[u8], width: u32, height: u32, has_colour: bool) -> Result<DynamicImage, ImageError> {
    let options = DecoderOptions::default()
        .jpeg_set_out_colorspace(if has_colour { ColorSpace::RGB } else { ColorSpace::Luma })
        .set_max_width(width as usize)
        .set_max_height(height as usize);
    let damaged = |_: DecodeErrors| pixels_missing();
    // Stray bytes between the headers are common, and cost no pixel.
    let mut decoder =
        zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options.set_strict_mode(false));
    decoder.decode_headers().map_err(damaged)?;
    decoder.set_options(decoder.options().set_strict_mode(true));
    let samples = decoder.decode().map_err(damaged)?;
    let pixels = match has_colour {
        true => RgbImage::from_raw(width, height, samples).map(DynamicImage::from),
        false => GrayImage::from_raw(width, height, samples).map(DynamicImage::from),
    };
    pixels.ok_or_else(pixels_missing)
}

fn pixels_missing() -> ImageError {
    ImageError::Malformed("some of its pixels are missing".into())
}

fn check_size(width: u32, height: u32) -> Result<(), ImageError> {
    match (Size { width, height }).pixels() {
        0 => Err(ImageError::Empty),
        1..=SOURCE_PIXELS_MAX => Ok(()),
        _ => Err(ImageError::TooManyPixels { width, height }),
    }
}

fn simplify(pixels: DynamicImage) -> DynamicImage {
    if pixels.has_alpha() {
        let rgba = pixels.into_rgba8();
        let opaque = rgba.pixels().all(|pixel| pixel[3] == u8::MAX);
        if opaque { DynamicImage::from(rgba).into_rgb8().into() } else { rgba.into() }
    } else if pixels.color().has_color() {
        pixels.into_rgb8().into()
    } else {
        pixels.into_luma8().into()
    }
}
