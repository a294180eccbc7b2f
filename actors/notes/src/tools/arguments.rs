//! A call's arguments, checked against its tool's parameters.

use serde_json::{Map, Value};

use super::{Tool, ToolError, quote};

pub struct Arguments {
    tool: &'static Tool,
    values: Map<String, Value>,
}

impl Arguments {
    pub(super) fn parse(tool: &'static Tool, json: &str) -> Result<Self, ToolError> {
        let mut arguments = Self { tool, values: Map::new() };
        // A call without arguments is streamed as no text at all.
        match serde_json::from_str(if json.trim().is_empty() { "null" } else { json }) {
            Ok(Value::Object(values)) => arguments.values = values,
            Ok(Value::Null) => {}
            Ok(_) => return Err(arguments.refuse("The arguments are not an object.")),
            Err(error) => return Err(arguments.refuse(format!("The arguments are not valid JSON: {error}."))),
        }
        arguments.values.retain(|_, value| !value.is_null());
        let is_known = |name: &str| tool.parameters.iter().any(|parameter| parameter.name == name);
        match arguments.values.keys().find(|name| !is_known(name)) {
            Some(name) => Err(arguments.refuse(format!("There is no argument `{}`.", quote(name)))),
            None => Ok(arguments),
        }
    }

    pub fn value(&self, name: &str) -> Result<&Value, ToolError> {
        self.values.get(name).ok_or_else(|| self.refuse(format!("`{name}` is missing.")))
    }

    pub fn text(&self, name: &str) -> Result<&str, ToolError> {
        self.value(name)?.as_str().ok_or_else(|| self.refuse(format!("`{name}` must be a string.")))
    }

    /// Models often fill an argument they have no use for with an empty string.
    pub fn optional_text(&self, name: &str) -> Result<Option<&str>, ToolError> {
        let text = self.values.contains_key(name).then(|| self.text(name)).transpose()?;
        Ok(text.filter(|text| !text.trim().is_empty()))
    }

    pub fn optional_count(&self, name: &str) -> Result<Option<usize>, ToolError> {
        let Some(value) = self.values.get(name) else { return Ok(None) };
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if number >= 1.0 && number.fract() == 0.0 => Ok(Some(number as usize)),
            _ => Err(self.refuse(format!("`{name}` must be a whole number, 1 or more."))),
        }
    }

    pub fn refuse(&self, problem: impl Into<String>) -> ToolError {
        let parameters = self.tool.parameters.iter();
        let names: Vec<_> = parameters
            .map(|parameter| [parameter.name, if parameter.required { "" } else { "?" }].concat())
            .collect();
        ToolError::Arguments {
            problem: problem.into(),
            usage: format!("{}({})", self.tool.name, names.join(", ")),
        }
    }
}
