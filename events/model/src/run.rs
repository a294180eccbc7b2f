//! One execution of a workflow.

mod kind;

pub use kind::{Mode, StepKind};
