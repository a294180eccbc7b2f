//! `daybook policy`.

use daybook_engine::{Engine, Error};
use daybook_model::Refusal;
use daybook_model::profile::Policy;
use serde_json::json;

use crate::console::Console;

pub async fn run(
    engine: &Engine,
    ceiling: Option<Policy>,
    yes: bool,
    console: &Console,
) -> anyhow::Result<()> {
    if let Some(ceiling) = ceiling {
        match engine.set_ceiling(ceiling, yes).await {
            Err(Error::Refused(refusal @ Refusal::NeedsConfirmation(_))) => {
                let effect = ceiling.describe();
                let advice = format!("{refusal} {effect} Pass --yes to confirm.");
                console.require_consent(&format!("{effect} Raise the policy to {ceiling}?"), &advice).await?;
                engine.set_ceiling(ceiling, true).await?;
            }
            outcome => outcome?,
        }
    }
    let ceiling = engine.overview().ceiling;
    console.result(|| json!({ "policy": ceiling }), || format!("{ceiling}\n"));
    Ok(())
}
