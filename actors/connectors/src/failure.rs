//! The one thing to know about outside work that failed: whether it is safe to try again.

use daybook_network::root_cause;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    NothingHappened(String),
    /// It may have happened all the same.
    #[error("{0}")]
    Unknown(String),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let cause = root_cause(&error);
        if error.is_connect() || error.is_builder() {
            Self::NothingHappened(format!("No connection could be made: {cause}."))
        } else {
            Self::Unknown(format!("No complete answer arrived: {cause}."))
        }
    }
}
