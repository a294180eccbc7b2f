//! How large the whole interface is drawn.

use std::fmt;

use serde::{Deserialize, Serialize};

/// In percent, on top of the display's own scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Scale(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    In,
    Out,
    To(Scale),
}

impl Scale {
    const USUAL: Self = Self(100);
    pub const STEPS: [Self; 8] =
        [Self(80), Self(90), Self::USUAL, Self(110), Self(125), Self(150), Self(175), Self(200)];

    pub fn factor(self) -> f32 {
        f32::from(self.0) / 100.0
    }

    pub fn zoomed(self, zoom: Zoom) -> Self {
        match zoom {
            Zoom::In => Self::STEPS.into_iter().find(|step| *step > self).unwrap_or(self),
            Zoom::Out => Self::STEPS.into_iter().rfind(|step| *step < self).unwrap_or(self),
            Zoom::To(scale) => scale,
        }
    }
}

impl Zoom {
    pub const RESET: Self = Self::To(Scale::USUAL);
}

impl Default for Scale {
    fn default() -> Self {
        Self::USUAL
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}%", self.0)
    }
}
