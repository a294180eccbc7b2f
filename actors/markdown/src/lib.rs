//! Blocks, byte-exact edits, diffs and merges of Markdown text.
