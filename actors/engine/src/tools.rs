//! The tools behind review: one implementation for built-in chat and MCP.

use std::ops::ControlFlow;

use daybook_backends::{ToolCall, ToolDefinition, ToolResult};
use daybook_model::approval::{Caller, Kind, Status};
use daybook_model::edit::NoteEdit;
use daybook_model::profile::Policy;
use daybook_model::{Origin, Proposal, Who};
use daybook_notes::Vault;
use daybook_notes::tools::{self, Access, Outcome, Scope};
use daybook_projections::ReviewView;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::terminal;
use crate::vaults::root_of;
use crate::{Engine, Error, Result};

/// Whoever called a tool, and for how long they will wait on a review.
pub(crate) struct Asker {
    pub caller: Caller,
    pub origin: Origin,
    pub policy: Policy,
    pub unattended: CancellationToken,
    pub stop: CancellationToken,
}

/// What a tool's call asks to have reviewed.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Edit(NoteEdit),
    Command(String),
}

pub struct Answer {
    /// For the model.
    pub result: ToolResult,
    /// For the tool's card.
    pub summary: String,
}

pub fn definitions(access: &Access) -> Vec<ToolDefinition> {
    with_terminal(tools::definitions(access), access)
}

pub fn every_definition() -> Vec<ToolDefinition> {
    with_terminal(tools::every_definition(), &Access::default())
}

fn with_terminal(note_tools: Vec<tools::Definition>, access: &Access) -> Vec<ToolDefinition> {
    let definitions = note_tools.into_iter().map(|tool| ToolDefinition {
        name: tool.name,
        description: tool.description,
        schema: tool.schema,
        read_only: tool.read_only,
    });
    definitions.chain(terminal::tool::definition(access)).collect()
}

/// A title for a call's card.
pub(crate) fn describe(name: &str, arguments: &str) -> String {
    if name == terminal::tool::NAME { terminal::tool::TITLE.into() } else { tools::describe(name, arguments) }
}

/// Runs a tool as far as it goes without a review: to its answer, or to what it proposes.
/// This waits for the disk, and needs no profile.
pub fn run(vault: &Vault, access: &Access, call: &ToolCall) -> ControlFlow<Answer, Request> {
    if call.name == terminal::tool::NAME {
        return match terminal::tool::parse(&call.arguments, access) {
            Ok(command) => ControlFlow::Continue(Request::Command(command)),
            Err(refusal) => ControlFlow::Break(Answer::failed(refusal)),
        };
    }
    ControlFlow::Break(match vault.call(&call.name, &call.arguments, access) {
        Ok(Outcome::Proposal(edit)) => return ControlFlow::Continue(Request::Edit(edit)),
        Ok(Outcome::Answer { json, summary }) => Answer::new(json, summary),
        Ok(Outcome::NoOp) => Answer::new(json!({ "status": "no-op" }).to_string(), "Nothing to change"),
        Err(refusal) => Answer::failed(refusal),
    })
}

impl Engine {
    /// Puts an MCP client's request up for review, and waits for the decision until `unattended` is cancelled.
    pub async fn submit_for_mcp(
        &self,
        vault: &Vault,
        request: Request,
        policy: Policy,
        unattended: CancellationToken,
    ) -> Answer {
        let origin = Origin { by: Who::Agent, ..self.by_user() };
        let stop = self.core.closing.clone();
        let asker = Asker { caller: Caller::Mcp, origin, policy, unattended, stop };
        let (engine, vault) = (self.clone(), vault.clone());
        // A proposal that is saved only after its caller gave up must still reach a policy or a person.
        let answered = self.detached(async move { Ok(engine.answer(&vault, request, asker).await) });
        answered.await.unwrap_or_else(Answer::failed)
    }

    pub(crate) async fn call_tool(
        &self,
        vault: &Vault,
        access: &Access,
        call: ToolCall,
        asker: Asker,
    ) -> Answer {
        let is_narrowed = access.scope != Scope::Vault;
        let (owned, access) = (vault.clone(), self.with_hidden_folders(access));
        match self.blocking(move |_| Ok(run(&owned, &access, &call))).await {
            Ok(ControlFlow::Break(answer)) => answer,
            // A new note is outside what the user attached, so only a person can allow it.
            Ok(ControlFlow::Continue(Request::Edit(edit))) if is_narrowed && edit.before.is_none() => {
                self.answer(vault, Request::Edit(edit), Asker { policy: Policy::Ask, ..asker }).await
            }
            Ok(ControlFlow::Continue(request)) => self.answer(vault, request, asker).await,
            Err(error) => Answer::failed(error),
        }
    }

    /// A folder may have been hidden, or a hidden one moved, since the caller began.
    pub(crate) fn with_hidden_folders(&self, access: &Access) -> Access {
        Access { hidden: self.overview().settings.access().hidden, ..access.clone() }
    }

    async fn answer(&self, vault: &Vault, request: Request, asker: Asker) -> Answer {
        let reviewed = async {
            let proposed = match request {
                Request::Edit(edit) => {
                    self.proposed_edit(vault, Proposal { root: root_of(vault)?, edit, removes: false })?
                }
                Request::Command(text) => self.proposed_command(vault, text)?,
            };
            self.submit(vault, proposed, &asker).await
        };
        reviewed.await.and_then(|review| Answer::of(&review)).unwrap_or_else(Answer::failed)
    }
}

impl Answer {
    pub(crate) fn new(text: String, summary: impl Into<String>) -> Self {
        Self { result: ToolResult { text, is_error: false }, summary: summary.into() }
    }

    pub fn failed(cause: impl ToString) -> Self {
        Self { result: ToolResult { text: cause.to_string(), is_error: true }, summary: cause.to_string() }
    }

    fn of(review: &ReviewView) -> Result<Self> {
        let result = match review.kind() {
            Kind::NoteEdit => edit_result(review)?,
            Kind::Terminal => terminal::tool::result(review),
            Kind::Action | Kind::Gmail | Kind::Permission => unreachable!("no tool proposes these"),
        };
        Ok(Self::new(result.to_string(), review.account()))
    }
}

fn edit_result(review: &ReviewView) -> Result<Value> {
    Ok(match review.status() {
        Status::Applied if review.skipped.is_empty() => json!({ "status": "applied" }),
        Status::Applied => json!({
            "status": "applied",
            "note": format!("The user skipped {} of the changes. Read the note to see it now.", review.skipped.len()),
        }),
        Status::Rejected | Status::Withdrawn | Status::Lapsed(_) => json!({ "status": "rejected" }),
        Status::Conflict => {
            return Err(Error::input("The note changed before the edit could be written. Read it again."));
        }
        Status::Pending | Status::Accepted { .. } | Status::OutcomeUnknown | Status::Reviewed => json!({
            "status": "pending",
            "id": review.id,
            "note": "The edit awaits the user's review and is not in the note yet. Do not propose it again.",
        }),
    })
}
