//! How long an image takes from a file on disk to the base64 that is sent.

use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use daybook_bench::{Table, percentile, time, timed};
use daybook_connectors::ImageSource;
use image::codecs::png::PngEncoder;
use image::{ImageEncoder, Rgb, RgbImage};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};

const RUNS: usize = 9;
/// The orientation tag of a phone that is held upright.
const PORTRAIT: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let photo = photo(4032, 3024);
    let landscape = jpeg(&photo, None)?;
    let cases = [
        ("12-megapixel JPEG", "250ms", landscape.clone()),
        ("12-megapixel JPEG, turned", "250ms", jpeg(&photo, Some(PORTRAIT))?),
        ("4K screenshot, PNG", "", png(&screenshot(3840, 2160))?),
        ("Truncated JPEG", "", landscape[..landscape.len() / 2].to_vec()),
    ];
    let mut table = Table::new(["", "source", "median", "fastest", "target", "result"]);
    for (name, target, bytes) in cases {
        let path = folder.path().join("image");
        std::fs::write(&path, &bytes)?;
        let (samples, results): (Vec<Duration>, Vec<String>) =
            (0..RUNS).map(|_| timed(|| prepare(&path))).unzip();
        let size = format!("{:.1} MB", bytes.len() as f64 / 1e6);
        table.row([
            name,
            &size,
            &time(percentile(&samples, 50)),
            &time(percentile(&samples, 0)),
            target,
            &results[0],
        ]);
    }
    print!("{table}");
    Ok(())
}

fn prepare(path: &Path) -> String {
    match ImageSource::File(path.into()).normalise() {
        Ok(normalised) => {
            std::hint::black_box(BASE64_STANDARD.encode(&normalised.encoded));
            normalised.descriptor.to_string()
        }
        Err(refusal) => refusal.to_string(),
    }
}

/// Shapes with enough grain that the file is as heavy as a phone's.
fn photo(width: u32, height: u32) -> RgbImage {
    let mut random = fastrand::Rng::with_seed(1);
    RgbImage::from_fn(width, height, |x, y| {
        let grain = random.f32() * 22.0;
        let wave = |across: f32, down: f32| (x as f32 / across).sin() * (y as f32 / down).cos() * 90.0;
        Rgb([wave(310.0, 170.0), wave(47.0, 230.0), wave(130.0, 29.0)]
            .map(|value| (value + 110.0 + grain) as u8))
    })
}

/// Lines of dark glyphs on a light page.
fn screenshot(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| {
        let letter = fastrand::Rng::with_seed(u64::from(x / 16 * 1000 + y / 40)).u64(..26);
        let strokes = fastrand::Rng::with_seed(letter).u64(..);
        let inked =
            x % 1280 < 900 && x % 16 < 12 && y % 40 < 20 && strokes >> (y % 40 / 4 * 4 + x % 16 / 3) & 1 == 1;
        Rgb([if inked { 30 } else { 250 }; 3])
    })
}

fn jpeg(pixels: &RgbImage, exif: Option<&[u8]>) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 92);
    encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
    exif.map(|exif| encoder.add_exif_metadata(exif)).transpose()?;
    encoder.encode(pixels, pixels.width() as u16, pixels.height() as u16, ColorType::Rgb)?;
    Ok(bytes)
}

fn png(pixels: &RgbImage) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes).write_image(
        pixels,
        pixels.width(),
        pixels.height(),
        image::ExtendedColorType::Rgb8,
    )?;
    Ok(bytes)
}
