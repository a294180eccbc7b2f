//! Reads and verifies a log without running it.
