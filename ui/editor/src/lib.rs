//! The live-preview Markdown editor widget.
