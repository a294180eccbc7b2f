//! The durable log: segments, index and sealed content.
