//! `propose_terminal_command`.

use std::sync::Arc;

use daybook_backends::ToolDefinition;
use daybook_model::Content;
use daybook_model::approval::{Status, Target};
use daybook_model::terminal_command::{Ending, ShellCommand};
use daybook_notes::Vault;
use daybook_notes::tools::{Access, Scope};
use daybook_projections::ReviewView;
use serde_json::{Value, json};

use crate::approval::Proposed;
use crate::vaults::root_of;
use crate::{Engine, Error, Result};

pub const NAME: &str = "propose_terminal_command";
pub const TITLE: &str = "Propose a command";

const DESCRIPTION: &str = if cfg!(windows) {
    "Proposes a PowerShell command, to run in the vault's folder once the user approves it. You get its \
     status and exit code, never its output. Use the note tools to read or change notes."
} else {
    "Proposes a shell command, to run in the vault's folder once the user approves it. You get its status \
     and exit code, never its output. Use the note tools to read or change notes."
};

/// A command could read any note, so the tool is there only when every note is in reach anyway.
pub fn definition(access: &Access) -> Option<ToolDefinition> {
    let command = json!({ "type": "string", "description": "The command, exactly as it is to run." });
    (access.scope == Scope::Vault).then(|| ToolDefinition {
        name: NAME,
        description: DESCRIPTION,
        schema: json!({
            "type": "object",
            "properties": { "command": command },
            "required": ["command"],
            "additionalProperties": false,
        }),
        read_only: false,
    })
}

/// The command that a call asks for.
pub fn parse(arguments: &str, access: &Access) -> Result<String> {
    if definition(access).is_none() {
        return Err(Error::input(
            "Commands cannot be proposed here: only what the user attached is in reach.",
        ));
    }
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    match (arguments["command"].as_str(), arguments.as_object()) {
        (Some(text), Some(all)) if all.len() == 1 => {
            ShellCommand::check(text).map_err(Error::input).map(|()| text.to_owned())
        }
        _ => Err(Error::input("Pass one argument, `command`, as a string. It runs in the vault's folder.")),
    }
}

/// What the model is told.
pub fn result(review: &ReviewView) -> Value {
    let told = |status: &str, note: &str| json!({ "status": status, "id": review.id, "note": note });
    match (review.status(), review.ending()) {
        (_, Some(Ending::Exited { code })) => json!({ "status": "applied", "exit_code": code }),
        (_, Some(ending)) => told("stopped", &format!("The command {}, perhaps half done.", ending.fate())),
        (Status::Rejected | Status::Withdrawn, _) => json!({ "status": "rejected" }),
        (Status::Pending, _) => {
            told("pending", "The command awaits the user's review and has not run. Do not propose it again.")
        }
        _ => told(
            Status::OutcomeUnknown.id(),
            "The command was started and nobody saw it end. The user has to check. Do not propose it again.",
        ),
    }
}

impl Engine {
    pub(crate) fn proposed_command(&self, vault: &Vault, text: String) -> Result<Proposed> {
        ShellCommand::check(&text).map_err(Error::input)?;
        let target = Target::Terminal { command: self.hash(text.as_bytes()) };
        let content = Content::ShellCommand(Arc::new(ShellCommand { root: root_of(vault)?, text }));
        Ok(Proposed { target, content, person_only: false })
    }
}
