//! A Fetch step.

use daybook_connectors::fetch::fetch;
use daybook_model::run::StepFailure;

use super::step::{Context, Ending};

impl Context {
    pub async fn fetch(&self, url: &str) -> Ending {
        match fetch(&*self.engine.core.world.internet, &self.engine.transport(), url).await {
            Ok(text) => Ending::done(text, ""),
            Err(error) => Ending::failed(StepFailure::Fetch, error),
        }
    }
}
