//! The main flows, driven without a display.
