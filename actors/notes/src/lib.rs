//! The vault, its blocks, edits, diffs, search and note tools.
