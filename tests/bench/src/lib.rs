//! Benchmarks against the speed targets.
