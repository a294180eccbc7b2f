//! Images on the clipboard.

use std::path::Path;

use arboard::{Clipboard, Error};
use image::ImageFormat;

use super::{ImageError, ImageSource};

impl ImageSource {
    /// The image files that were copied, or else the picture. Waits for the program that holds them.
    pub fn from_clipboard() -> Result<Vec<Self>, ImageError> {
        let unreadable = |error: Error| ImageError::Clipboard(error.to_string().trim_end_matches('.').into());
        let mut clipboard = Clipboard::new().map_err(unreadable)?;
        // Files come first, because a file manager may offer their icon as a picture too.
        let files = clipboard.get().file_list().unwrap_or_default();
        if !files.is_empty() {
            return Ok(files.into_iter().map(Self::File).collect());
        }
        match clipboard.get_image() {
            Ok(picture) => {
                let (width, height) = (picture.width as u32, picture.height as u32);
                Ok(vec![Self::Rgba { width, height, pixels: picture.bytes.into_owned() }])
            }
            Err(Error::ContentNotAvailable) => Ok(Vec::new()),
            Err(error) => Err(unreadable(error)),
        }
    }

    /// Whether a name or an address ends as an image's does, of whatever format.
    pub fn is_named(name: impl AsRef<Path>) -> bool {
        ImageFormat::from_path(name).is_ok()
    }
}
