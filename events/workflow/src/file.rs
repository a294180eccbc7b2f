//! A workflow as a TOML file.

mod read;

use std::fmt;

use toml::Value;

pub use self::read::import;
use crate::{Config, Field, Step, StepId, Workflow};

/// Everything that is wrong with a file, one mistake a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BadFile(pub Vec<Mistake>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Counted from 1.
    pub line: usize,
    pub step: Option<StepId>,
    pub message: String,
}

pub fn export(workflow: &Workflow) -> String {
    let mut lines = vec![format!("name = {}", Value::from(workflow.name.as_str()))];
    for step in &workflow.steps {
        lines.push("\n[[step]]".to_owned());
        let mut put = |key: &str, value: Value| lines.push(format!("{key} = {value}"));
        put("id", step.id.as_str().into());
        put("kind", step.kind().id().into());
        for &field in [Field::Name, Field::After].iter().chain(Field::of(step.kind())) {
            if let Some(value) = value(step, field) {
                put(field.key(), value);
            }
        }
        put("position", vec![step.position.x, step.position.y].into());
    }
    lines.join("\n") + "\n"
}

/// `None` where leaving the field out says the same.
fn value(step: &Step, field: Field) -> Option<Value> {
    match (&step.config, field) {
        (_, Field::Name) if step.name == step.kind().label() => None,
        (_, Field::After) if step.after.is_empty() => None,
        (_, Field::After) => Some(step.after.iter().map(StepId::as_str).collect::<Vec<_>>().into()),
        (Config::Ai(ai), Field::Route) => Some(ai.route.to_string().into()),
        (Config::Ai(ai), Field::Access) => Some(ai.access.id().into()),
        (Config::Action(action), Field::Permitted) => (!action.permitted).then_some(false.into()),
        _ => step.text(field).filter(|text| !text.is_empty()).map(Value::from),
    }
}

impl fmt::Display for BadFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Mistake::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for BadFile {}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.step {
            Some(step) => write!(out, "Line {}, step `{step}`: {}", self.line, self.message),
            None => write!(out, "Line {}: {}", self.line, self.message),
        }
    }
}
