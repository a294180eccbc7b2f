//! Why an image cannot be attached.

use super::{SOURCE_BYTES_MAX, SOURCE_PIXELS_MAX};

/// Its text never names the file: whoever shows it knows which one it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("There is no such file.")]
    NotFound,
    #[error("The file cannot be read: {0}.")]
    Unreadable(String),
    #[error("That is not a file. Choose a PNG, JPEG or WebP image.")]
    NotAFile,
    #[error("The image is empty.")]
    Empty,
    #[error("The file is over the limit of {} MiB. Export a smaller copy.", SOURCE_BYTES_MAX >> 20)]
    TooManyBytes,
    #[error(
        "The image is {width} × {height}, over the limit of {} megapixels. Export a smaller copy.",
        SOURCE_PIXELS_MAX >> 20
    )]
    TooManyPixels { width: u32, height: u32 },
    #[error("This file is not a PNG, JPEG or WebP image. Export it as one of those.")]
    Unknown,
    #[error("{0} images cannot be sent. Export it as PNG, JPEG or WebP.")]
    Unsupported(String),
    #[error("The file is named as {named} but holds {found}. Correct its extension.")]
    Mismatched { named: String, found: String },
    #[error("Animated images cannot be sent. Export a single frame.")]
    Animated,
    #[error("The file is truncated. Copy or download it again.")]
    Truncated,
    #[error("The image is damaged: {0}. Export it again.")]
    Malformed(String),
    #[error("The clipboard cannot be read: {0}.")]
    Clipboard(String),
    #[error("The image could not be encoded: {0}.")]
    Encoding(String),
}

impl From<std::io::Error> for ImageError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::NotFound,
            _ => Self::Unreadable(error.to_string()),
        }
    }
}

impl From<image::ImageError> for ImageError {
    fn from(error: image::ImageError) -> Self {
        match error {
            // Decoders read from memory, where nothing can go wrong but running out.
            image::ImageError::IoError(_) => Self::Truncated,
            error => {
                let cause = std::error::Error::source(&error).unwrap_or(&error).to_string();
                Self::Malformed(cause.trim().trim_end_matches('.').to_owned())
            }
        }
    }
}
