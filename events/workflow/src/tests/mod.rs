mod files;
mod graphs;
mod recurrences;

use crate::{StepId, Workflow, file};

const DAILY_PLAN: &str = r#"name = "Daily plan"

[[step]]
id = "goal"
kind = "goal"
text = "Plan my day"

[[step]]
id = "plan"
kind = "ai"
after = ["goal"]
with = "anthropic"
instructions = """
Write three priorities.
Keep them short."""

[[step]]
id = "save"
kind = "write-note"
after = ["plan"]
path = "notes/plan-{{date}}.md"

[[step]]
id = "review"
kind = "final-review"   # follows the leaves by itself
"#;

fn daily_plan() -> Workflow {
    file::import(DAILY_PLAN).unwrap()
}

fn id(text: &str) -> StepId {
    StepId::new(text)
}
