//! The few measures that every screen is built from, in logical pixels.

/// Gaps and padding.
pub mod space {
    pub const HAIR: f32 = 2.0;
    pub const TIGHT: f32 = 4.0;
    pub const SMALL: f32 = 8.0;
    pub const MEDIUM: f32 = 12.0;
    pub const LARGE: f32 = 16.0;
    pub const SECTION: f32 = 24.0;
}

/// Corner radii.
pub mod radius {
    pub const SMALL: f32 = 4.0;
    pub const CONTROL: f32 = 6.0;
    pub const CARD: f32 = 10.0;
}

/// Text sizes, then the heights of things that hold one line of text.
pub mod size {
    pub const CAPTION: f32 = 12.0;
    /// Controls, lists and everything else around the notes.
    pub const BODY: f32 = 13.0;
    /// Running text in a narrow pane, such as a reply or a diff.
    pub const PROSE: f32 = 14.0;
    pub const NOTE: f32 = 16.0;
    pub const TITLE: f32 = 17.0;
    pub const DISPLAY: f32 = 28.0;
    pub const ICON: f32 = 15.0;

    pub const CONTROL: f32 = 28.0;
    /// The tab strip and the pane headers, which line up across the window.
    pub const BAR: f32 = 40.0;
}
