//! The workflow graph: its steps, the edits a canvas makes, the preflight report, the file format and
//! the recurrence of a schedule.
//!
//! Nothing here touches a clock, disk or network, or knows which models and actions exist: all of that
//! arrives as arguments.

mod editing;
mod field;
pub mod file;
mod graph;
pub mod layout;
pub mod limits;
mod preflight;
mod recurrence;
mod starter;
mod step;
pub mod template;
#[cfg(test)]
mod tests;

pub use daybook_model::run::{Mode, StepKind};
pub use editing::EditRefusal;
pub use field::Field;
pub use graph::Workflow;
pub use preflight::{Availability, Blocked, Control, Flaw, Problem, Report};
pub use recurrence::{BadRecurrence, Days, Recurrence, TimeOfDay, Zone};
pub use starter::Starter;
pub use step::{
    ActionStep, AiAccess, AiStep, Config, GMAIL_DESCRIPTION, GMAIL_DRAFT, GMAIL_LABEL, Point, Step, StepId,
};
