use iced::{Point, Rectangle};

use crate::Editor;

/// How wide a strip at the right edge takes the pointer.
const TRACK_WIDTH: f32 = 14.0;
const THUMB_HEIGHT_MIN: f32 = 32.0;

/// Where the scrollbar is, from the corner of the view.
pub struct Scrollbar {
    pub track: Rectangle,
    thumb_height: f32,
    pub progress: f32,
}

impl Scrollbar {
    /// `None` if the whole note is on screen.
    pub fn of(editor: &Editor) -> Option<Self> {
        let viewport = editor.arranged();
        let (size, (above, below)) = (viewport.size(), viewport.hidden_shares(editor.shown().text()));
        let hidden = above + below;
        (hidden > f32::EPSILON).then(|| Self {
            track: Rectangle { x: size.width - TRACK_WIDTH, y: 0.0, width: TRACK_WIDTH, height: size.height },
            thumb_height: (size.height * (1.0 - hidden)).max(THUMB_HEIGHT_MIN).min(size.height - 1.0),
            progress: above / hidden,
        })
    }

    pub fn thumb(&self) -> Rectangle {
        Rectangle {
            y: (self.travel() * self.progress).round(),
            height: self.thumb_height.round(),
            ..self.track
        }
    }

    /// How far down the thumb a press takes hold. Beside the thumb, it jumps there and is held by its middle.
    pub fn hold(&self, point: Point) -> f32 {
        if self.thumb().contains(point) { point.y - self.thumb().y } else { self.thumb_height / 2.0 }
    }

    /// The progress that puts the top of the thumb at `y`.
    pub fn progress_at(&self, y: f32) -> f32 {
        (y / self.travel()).clamp(0.0, 1.0)
    }

    fn travel(&self) -> f32 {
        self.track.height - self.thumb_height
    }
}
