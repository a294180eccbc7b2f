//! A Fetch step.

use daybook_model::run::StepFailure;

use super::step::{Context, Ending};

impl Context {
    pub async fn fetch(&self, url: &str) -> Ending {
        Ending::failed(StepFailure::Fetch, format!("There is no connector that can fetch {url}."))
    }
}
