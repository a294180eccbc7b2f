//! Pure folds from events to what a screen or a report shows.
//!
//! Projections never read a clock, disk or network.

mod export;
mod history;
mod leases;
mod note_history;
mod review;
mod search;
mod threads;
mod transcript;
mod turn;

pub use history::*;
pub use leases::Leases;
pub use note_history::*;
pub use review::*;
pub use search::*;
pub use threads::*;
pub use transcript::*;
pub use turn::*;

#[cfg(test)]
mod tests;
