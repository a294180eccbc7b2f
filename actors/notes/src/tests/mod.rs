//! Tests of the vault, its search and the tools, on real folders.
