//! An image as the log describes it, and as a model is shown it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ImageId;
use crate::words::size;

/// An image in a draft or a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub id: ImageId,
    pub descriptor: Descriptor,
}

/// All that is ever saved of an image. It describes the normalised image, not its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Descriptor {
    pub format: Format,
    pub width: u32,
    pub height: u32,
    pub bytes: u64,
    /// It was made smaller to fit the limits.
    pub scaled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Png,
    Jpeg,
}

/// An image in a request. It cannot be serialised, so it cannot find its way into the log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub image: Image,
    pub data: Data,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Data {
    Encoded(Arc<[u8]>),
    /// Still in memory, but left out of this request.
    Omitted,
    NotRetained,
}

impl Descriptor {
    pub fn pixels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn base64_bytes(&self) -> u64 {
        self.bytes.div_ceil(3) * 4
    }
}

impl Format {
    pub fn label(self) -> &'static str {
        match self {
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }
}

impl Picture {
    pub fn not_retained(image: Image) -> Self {
        Self { image, data: Data::NotRetained }
    }

    pub fn encoded(&self) -> Option<&[u8]> {
        match &self.data {
            Data::Encoded(bytes) => Some(bytes),
            Data::Omitted | Data::NotRetained => None,
        }
    }

    /// What a model is told in place of an image that it is not shown.
    pub fn marker(&self) -> Option<String> {
        let descriptor = self.image.descriptor;
        match self.data {
            Data::Encoded(_) => None,
            Data::Omitted => Some(format!("[Image omitted from this request: {descriptor}.]")),
            Data::NotRetained => Some(format!(
                "[Image not retained: {descriptor}. You cannot see it. If you need it, ask the user to attach it again.]"
            )),
        }
    }
}

/// Such as `JPEG · 2364 × 1773 · 1.2 MB`.
impl fmt::Display for Descriptor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} · {} × {} · {}", self.format.label(), self.width, self.height, size(self.bytes))
    }
}

/// Never the bytes themselves.
impl fmt::Debug for Data {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Encoded(bytes) => write!(out, "Encoded({} bytes)", bytes.len()),
            Self::Omitted => out.write_str("Omitted"),
            Self::NotRetained => out.write_str("NotRetained"),
        }
    }
}
