use std::fs;

use daybook_model::image_lease::IMAGE_PIXELS_MAX;
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::codecs::webp::WebPEncoder;
use image::{
    GenericImageView, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, LumaA, Rgb, RgbImage,
};
use image::{Rgba, RgbaImage};
use jpeg_encoder::ColorType;
use memchr::memmem;

use super::*;

const RED: [u8; 3] = [220, 20, 20];
const GREEN: [u8; 3] = [20, 220, 20];
const BLUE: [u8; 3] = [20, 20, 220];
const WHITE: [u8; 3] = [240, 240, 240];
const FORMATS: [(&str, ImageFormat); 3] =
    [("a.jpg", ImageFormat::Jpeg), ("a.png", ImageFormat::Png), ("a.webp", ImageFormat::WebP)];
const SECRET: &[u8] = b"Taken at home";

fn normalise(name: &str, bytes: &[u8]) -> Result<Normalised, ImageError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    ImageSource::File(folder.path().join(name)).normalise()
}

#[track_caller]
fn refusal(name: &str, bytes: &[u8]) -> ImageError {
    normalise(name, bytes).err().expect("it was accepted")
}

/// The pixels that would be sent, after checking that the descriptor is true of them.
#[track_caller]
fn sent(Normalised { descriptor, encoded }: &Normalised) -> DynamicImage {
    assert_eq!(image::guess_format(encoded).unwrap().to_mime_type(), descriptor.format.media_type());
    let pixels = image::load_from_memory(encoded).unwrap();
    assert_eq!((pixels.width(), pixels.height()), (descriptor.width, descriptor.height));
    assert_eq!(encoded.len() as u64, descriptor.bytes);
    pixels
}

#[track_caller]
fn assert_colour(pixels: &DynamicImage, (x, y): (u32, u32), wanted: [u8; 3]) {
    let found = pixels.get_pixel(x, y).0;
    assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) < 12), "{found:?} is not {wanted:?}");
}

fn file(pixels: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    pixels.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A file with an orientation tag, and a secret in both its EXIF data and its colour profile.
fn tagged_file(pixels: &RgbImage, format: ImageFormat, orientation: u8) -> Vec<u8> {
    fn write(mut encoder: impl ImageEncoder, pixels: &RgbImage, orientation: u8) {
        let directory = [1, 0, 0x12, 0x01, 3, 0, 1, 0, 0, 0, orientation, 0, 0, 0, 0, 0, 0, 0];
        encoder.set_exif_metadata([b"II*\0\x08\0\0\0", &directory[..], SECRET].concat()).unwrap();
        encoder.set_icc_profile(SECRET.repeat(20)).unwrap();
        pixels.write_with_encoder(encoder).unwrap();
    }
    let mut bytes = Vec::new();
    match format {
        ImageFormat::Jpeg => write(JpegEncoder::new_with_quality(&mut bytes, 95), pixels, orientation),
        ImageFormat::Png => write(PngEncoder::new(&mut bytes), pixels, orientation),
        _ => write(WebPEncoder::new_lossless(&mut bytes), pixels, orientation),
    }
    bytes
}

/// Four quarters, in reading order.
fn quarters(width: u32, height: u32, colours: [[u8; 3]; 4]) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| Rgb(colours[(y * 2 / height * 2 + x * 2 / width) as usize]))
}

fn noise(width: u32, height: u32) -> RgbImage {
    let mut pixels = RgbImage::new(width, height);
    fastrand::Rng::with_seed(1).fill(&mut pixels);
    pixels
}

/// `png` with one more chunk after its header.
fn with_chunk(png: &[u8], kind_and_data: &[u8]) -> Vec<u8> {
    let (length, checksum) = (kind_and_data.len() as u32 - 4, crc32fast::hash(kind_and_data));
    [&png[..33], &length.to_be_bytes(), kind_and_data, &checksum.to_be_bytes(), &png[33..]].concat()
}

#[test]
fn every_orientation_arrives_upright_and_without_metadata() {
    // How a camera stores the same scene under each of the tags 1 to 8.
    let stored = [
        quarters(64, 32, [RED, GREEN, BLUE, WHITE]),
        quarters(64, 32, [GREEN, RED, WHITE, BLUE]),
        quarters(64, 32, [WHITE, BLUE, GREEN, RED]),
        quarters(64, 32, [BLUE, WHITE, RED, GREEN]),
        quarters(32, 64, [RED, BLUE, GREEN, WHITE]),
        quarters(32, 64, [GREEN, WHITE, RED, BLUE]),
        quarters(32, 64, [WHITE, GREEN, BLUE, RED]),
        quarters(32, 64, [BLUE, RED, WHITE, GREEN]),
    ];
    for (name, format) in FORMATS {
        for (orientation, pixels) in (1..).zip(&stored) {
            let source = tagged_file(pixels, format, orientation);
            let normalised = normalise(name, &source).unwrap();
            let upright = sent(&normalised);
            assert_eq!((upright.dimensions(), normalised.descriptor.scaled), ((64, 32), false));
            for (place, colour) in [((8, 8), RED), ((56, 8), GREEN), ((8, 24), BLUE), ((56, 24), WHITE)] {
                assert_colour(&upright, place, colour);
            }
            assert!(memmem::find(&source, SECRET).is_some());
            for trace in [SECRET, b"Exif", b"eXIf", b"ICC_PROFILE", b"iCCP"] {
                assert_eq!(memmem::find(&normalised.encoded, trace), None, "{name} {orientation}");
            }
        }
    }
}

#[test]
fn text_fields_and_trailing_bytes_stay_behind() {
    let plain = |format| file(noise(16, 16), format);
    let png = with_chunk(&plain(ImageFormat::Png), &[b"tEXtComment\0", SECRET].concat());
    // Phones append a video or a depth map to a photo.
    let jpeg = [&plain(ImageFormat::Jpeg), SECRET].concat();
    for (name, source) in [("a.png", png), ("a.jpg", jpeg)] {
        assert_eq!(memmem::find(&normalise(name, &source).unwrap().encoded, SECRET), None);
    }
}

#[test]
fn webp_becomes_jpeg_unless_a_pixel_is_transparent() {
    for (alpha, format) in [(255, Format::Jpeg), (100, Format::Png)] {
        let mut pixels = RgbaImage::from_pixel(8, 8, Rgba([220, 20, 20, 255]));
        pixels[(7, 7)][3] = alpha;
        let normalised = normalise("a.webp", &file(pixels, ImageFormat::WebP)).unwrap();
        assert_eq!((normalised.descriptor.format, sent(&normalised).get_pixel(7, 7)[3]), (format, alpha));
    }
}

#[test]
fn print_grey_and_deep_colours_come_out_right() {
    let jpeg = |colour, pixel: &[u8]| {
        let mut bytes = Vec::new();
        jpeg_encoder::Encoder::new(&mut bytes, 95).encode(&pixel.repeat(256), 16, 16, colour).unwrap();
        bytes
    };
    let png = |pixels: DynamicImage| file(pixels, ImageFormat::Png);
    let cases = [
        (jpeg(ColorType::Cmyk, &[35, 235, 235, 0]), RED),
        (jpeg(ColorType::CmykAsYcck, &[235, 235, 35, 0]), BLUE),
        (jpeg(ColorType::Luma, &[240]), WHITE),
        (png(ImageBuffer::from_pixel(16, 16, Rgb(GREEN.map(|value| u16::from(value) * 257))).into()), GREEN),
        (png(ImageBuffer::from_pixel(16, 16, Luma([240 * 257_u16])).into()), WHITE),
        (png(ImageBuffer::from_pixel(16, 16, LumaA([240 * 257_u16, 30_000])).into()), WHITE),
    ];
    for (source, colour) in cases {
        assert_colour(&sent(&normalise("scan", &source).unwrap()), (8, 8), colour);
    }
}

#[test]
fn pasted_pixels_become_an_exact_png() {
    let pixels = DynamicImage::from(noise(9, 5)).into_rgba8();
    let pasted = |width, pixels| ImageSource::Rgba { width, height: 5, pixels }.normalise();
    assert_eq!(sent(&pasted(9, pixels.to_vec()).unwrap()).into_rgba8(), pixels);
    assert!(matches!(pasted(10, pixels.to_vec()), Err(ImageError::Malformed(_))));
    assert!(matches!(pasted(0, Vec::new()), Err(ImageError::Empty)));
}

#[test]
fn a_size_within_the_limits_is_kept_and_any_other_keeps_its_shape() {
    let fitted = |width, height| {
        let size = Size { width, height }.within_limits();
        assert!(size.pixels() <= IMAGE_PIXELS_MAX);
        (size.width, size.height)
    };
    assert_eq!([fitted(1, 1), fitted(2048, 2048), fitted(8192, 512)], [(1, 1), (2048, 2048), (8192, 512)]);
    assert_eq!([fitted(4032, 3024), fitted(2049, 2048)], [(2364, 1773), (2048, 2047)]);
    assert_eq!([fitted(400, 16_000), fitted(64_000, 1)], [(200, 8000), (8000, 1)]);
}

#[test]
fn an_image_that_is_too_long_is_scaled_and_turned_and_says_so() {
    let source = tagged_file(&quarters(16_000, 16, [GREEN, WHITE, RED, BLUE]), ImageFormat::Png, 6);
    let normalised = normalise("a.png", &source).unwrap();
    let pixels = sent(&normalised);
    assert_eq!((pixels.dimensions(), normalised.descriptor.scaled), ((8, 8000), true));
    assert_colour(&pixels, (0, 0), RED);
    assert_colour(&pixels, (7, 7999), WHITE);
}

#[test]
fn an_image_that_is_too_heavy_is_scaled_until_its_base64_fits() {
    let mut pixels = vec![0; 1000 * 1000 * 4];
    fastrand::Rng::with_seed(1).fill(&mut pixels);
    let descriptor = ImageSource::Rgba { width: 1000, height: 1000, pixels }.normalise().unwrap().descriptor;
    assert!(descriptor.scaled && descriptor.base64_bytes() < 5 << 20, "{descriptor}");
    assert!(descriptor.width == descriptor.height && descriptor.width > 850, "{descriptor}");
}

#[test]
fn an_enormous_source_is_refused_from_its_header() {
    let mut jpeg = file(GrayImage::new(8, 8), ImageFormat::Jpeg);
    let frame = memmem::find(&jpeg, &[0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[8192_u16.to_be_bytes(), 8193_u16.to_be_bytes()].concat());
    assert_eq!(refusal("a.jpg", &jpeg), ImageError::TooManyPixels { width: 8193, height: 8192 });

    let mut png = file(GrayImage::new(8, 8), ImageFormat::Png);
    png[16..24].copy_from_slice(&[60_000_u32.to_be_bytes(); 2].concat());
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    assert_eq!(refusal("a.png", &png), ImageError::TooManyPixels { width: 60_000, height: 60_000 });

    let heavy = tempfile::NamedTempFile::new().unwrap();
    heavy.as_file().set_len(SOURCE_BYTES_MAX + 1).unwrap();
    assert_eq!(ImageSource::File(heavy.path().into()).normalise().err(), Some(ImageError::TooManyBytes));
}

#[test]
fn an_animation_is_refused() {
    let png = with_chunk(&file(noise(4, 4), ImageFormat::Png), b"acTL\0\0\0\x02\0\0\0\0");
    let chunk = |kind: &[u8], data: &[u8]| [kind, &(data.len() as u32).to_le_bytes(), data].concat();
    let still = file(noise(4, 4), ImageFormat::WebP);
    let frame = chunk(b"ANMF", &[&[0, 0, 0, 0, 0, 0, 3, 0, 0, 3, 0, 0, 100, 0, 0, 0], &still[12..]].concat());
    let header = [chunk(b"VP8X", &[2, 0, 0, 0, 3, 0, 0, 3, 0, 0]), chunk(b"ANIM", &[0; 6])].concat();
    let webp = chunk(b"RIFF", &[b"WEBP", &header[..], &frame, &frame].concat());
    let frame_control = [&b"fcTL\0\0\0\0\0\0\0\x04\0\0\0\x04"[..], &[0; 14]].concat();
    assert_eq!(refusal("a.png", &with_chunk(&png, &frame_control)), ImageError::Animated);
    assert_eq!(refusal("a.webp", &webp), ImageError::Animated);
}

#[test]
fn a_truncated_file_is_refused_wherever_it_was_cut() {
    for (name, format) in FORMATS {
        let whole = tagged_file(&noise(24, 24), format, 1);
        // The last bytes of a PNG come after all of its pixels.
        for length in (12..whole.len() - 20).step_by(37) {
            assert_eq!(refusal(name, &whole[..length]), ImageError::Truncated, "{name} at {length}");
        }
    }
}

#[test]
fn a_whole_thumbnail_does_not_hide_a_truncated_photo() {
    let mut photo = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut photo, 90);
    encoder.add_exif_metadata(&file(noise(8, 8), ImageFormat::Jpeg)).unwrap();
    encoder.encode(&noise(64, 64), 64, 64, ColorType::Rgb).unwrap();
    assert!(normalise("a.jpg", &photo).is_ok());
    assert_eq!(refusal("a.jpg", &photo[..photo.len() - 500]), ImageError::Truncated);
}

#[test]
fn a_jpeg_that_has_lost_its_middle_is_refused_but_one_with_harmless_extras_is_not() {
    for (progressive, restart_interval) in [(false, 0), (false, 4), (true, 0)] {
        let mut whole = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut whole, 85);
        encoder.set_progressive(progressive);
        encoder.set_restart_interval(restart_interval);
        encoder.encode(&noise(96, 96), 96, 96, ColorType::Rgb).unwrap();
        let (from, to) = (whole.len() / 2, whole.len() * 3 / 4);
        // Part of a progressive file can be a whole picture, only coarser.
        for filling in [&[][..], &[0xFF; 64]].into_iter().filter(|_| !progressive) {
            let damaged = [&whole[..from], filling, &whole[to..]].concat();
            assert_eq!(
                normalise("a.jpg", &damaged).err(),
                Some(ImageError::Malformed("some of its pixels are missing".into())),
                "{restart_interval}"
            );
        }
        let tables = memmem::find(&whole, &[0xFF, 0xDB]).unwrap();
        let padded = [&whole[..tables], &[0; 8], &whole[tables..]].concat();
        for harmless in [padded, whole.repeat(2)] {
            assert_eq!(normalise("a.jpg", &harmless).err(), None);
        }
    }
}

#[test]
fn a_file_with_bytes_changed_is_refused_or_comes_out_as_a_valid_image() {
    let mut random = fastrand::Rng::with_seed(7);
    for (name, format) in FORMATS {
        let whole = file(noise(8, 8), format);
        for _ in 0..100 {
            let mut changed = whole.clone();
            changed[random.usize(..whole.len())] ^= 1 << random.u8(..3);
            if let Ok(normalised) = normalise(name, &changed) {
                sent(&normalised);
            }
        }
    }
}

#[test]
fn a_name_may_be_silent_about_the_format_but_not_wrong() {
    let jpeg = file(noise(8, 8), ImageFormat::Jpeg);
    for name in ["IMG_1.JPG", "a.jpeg", "a.jfif", "scan", "Shot at 10.30.00"] {
        assert!(normalise(name, &jpeg).is_ok(), "{name}");
    }
    assert_eq!(refusal("a.PNG", &jpeg), ImageError::Mismatched { named: "PNG".into(), found: "JPEG".into() });
}

#[test]
fn what_is_not_a_supported_image_is_refused_with_the_cause() {
    assert_eq!(refusal("a.gif", b"GIF89a\x01\0\x01\0"), ImageError::Unsupported("GIF".into()));
    assert_eq!(refusal("a.png", b"<svg/>"), ImageError::Unknown);
    assert_eq!(refusal("a.png", b""), ImageError::Empty);
    let folder = tempfile::tempdir().unwrap();
    let at = |path| ImageSource::File(path).normalise().err();
    assert_eq!(at(folder.path().into()), Some(ImageError::NotAFile));
    assert_eq!(at(folder.path().join("gone.png")), Some(ImageError::NotFound));
}
