//! What a turn does for an external agent.

use std::path::Path;
use std::sync::Arc;

use daybook_backends::acp::{AgentHost, AgentUpdate, Verdict};
use daybook_backends::{Finish, ToolCall, ToolResult, TurnRequest};
use daybook_model::agent::{Agent, OwnCall, Permission};
use daybook_model::approval::Status;
use daybook_model::build::Purpose;
use daybook_model::chat::{Failure, FailureKind};
use daybook_model::preset::Behaviour;
use daybook_model::profile::Policy;
use daybook_model::turn::Command;
use daybook_model::{Origin, Proposal};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Answering, TurnHost};
use crate::agent::AgentTurn;
use crate::agent::own_writes::OwnWrites;
use crate::tools::{self, Answer, Asker};
use crate::vaults::root_of;
use crate::{Error, Result, builder};

const PLAN_ONLY: &str = "Refused: Plan only is on, so nothing may be changed";
const CONFINED: &str = "Refused: Plugin Builder allows only its own tools";

impl TurnHost {
    pub(super) async fn ask_agent(&self, turn: &AgentTurn) -> Result<Finish, Failure> {
        let plan = &self.plan;
        let joining = turn.join(&self.engine, &plan.feed, &plan.vault, &plan.prompt.draft);
        let Some(joined) = plan.stop.run_until_cancelled(joining).await else { return Ok(Finish::Stopped) };
        let joined = joined?;
        // Saved first: after a crash, this is the session that may hold work that nobody saw.
        let join = Command::Join { session: joined.session().to_owned(), notice: joined.notice() };
        self.save(Some(join), self.origin)
            .await
            .map_err(|error| Failure::new(FailureKind::Internal, error.to_string()))?;
        self.watch_writes(OwnWrites::begin).await;
        let (instructions, prompt) = joined.words(&plan.prompt);
        let pictures = plan.shown.pictures.clone();
        joined
            .run(
                TurnRequest { instructions, history: Vec::new(), prompt, pictures, tools: Vec::new() },
                self,
                &plan.stop,
            )
            .await
    }

    fn agent(&self) -> &AgentTurn {
        let Answering::Agent(turn) = &self.plan.answering else {
            unreachable!("only an agent's turn hosts one")
        };
        turn
    }

    /// In Builder an agent gets nothing of the vault and no leave, whatever the policy.
    fn check_reach(&self) -> Result<()> {
        if self.plan.feed.purpose() == Purpose::Builder { Err(Error::input(CONFINED)) } else { Ok(()) }
    }

    /// Does nothing in Builder, whose agent has no vault.
    async fn watch_writes<T: Send + 'static>(
        &self,
        look: impl FnOnce(&OwnWrites) -> T + Send + 'static,
    ) -> Option<T> {
        self.check_reach().ok()?;
        let own_writes = self.own_writes.clone();
        self.engine.blocking(move |_| Ok(look(&own_writes))).await.ok()
    }

    async fn record_writes(&self, number: usize, call: Arc<OwnCall>) -> Result<()> {
        let all = self.watch_writes(move |writes| writes.complete(number, &call)).await;
        for written in all.into_iter().flatten() {
            let Asker { caller, origin, .. } = self.asker(number, self.origin);
            let (engine, vault) = (self.engine.clone(), self.plan.vault.clone());
            // Detached, so that not even Force stop loses it.
            self.engine
                .detached(async move { engine.witness(&vault, written, caller, origin).await })
                .await?;
        }
        Ok(())
    }

    fn plans_only(&self) -> bool {
        let overview = self.engine.overview();
        let now = overview.authority(&self.plan.feed.live.sender.borrow());
        self.agent().authority.lowered_to(&now).behaviour == Behaviour::Plan
    }

    /// Runs `work` with an asker who also stops waiting once the agent `gave_up`.
    async fn for_as_long_as<T, F: Future<Output = T>>(
        gave_up: CancellationToken,
        asker: Asker,
        work: impl FnOnce(Asker) -> F,
    ) -> T {
        let unattended = asker.unattended.child_token();
        let mut work = std::pin::pin!(work(Asker { unattended: unattended.clone(), ..asker }));
        tokio::select! {
            biased;
            done = &mut work => done,
            () = gave_up.cancelled() => {
                unattended.cancel();
                work.await
            }
        }
    }

    async fn review_file(&self, path: String, text: String, asker: Asker) -> Result<String> {
        self.check_reach()?;
        if self.plans_only() {
            return Err(Error::input(PLAN_ONLY));
        }
        let (engine, vault) = (&self.engine, &self.plan.vault);
        let (files, access) = (self.files.clone(), engine.with_hidden_folders(&self.plan.access));
        let own_writes = self.own_writes.clone();
        let rewritten = engine.blocking(move |_| {
            own_writes.leave_to_review(&path);
            files.rewrite(&path, &text, &access).map_err(Error::input)
        });
        let Some(edit) = rewritten.await? else { return Ok("Nothing to change".into()) };
        let proposed =
            engine.proposed_edit(vault, Proposal { root: root_of(vault)?, edit, removes: false })?;
        let review = engine.submit(vault, proposed, &asker).await?;
        if review.status() == Status::Applied {
            Ok(review.account())
        } else {
            Err(Error::Input(review.account()))
        }
    }

    async fn ask_leave(
        &self,
        agent: Agent,
        number: usize,
        call: Arc<OwnCall>,
        gave_up: CancellationToken,
    ) -> Result<Verdict> {
        self.check_reach()?;
        if self.plans_only() && (call.changes_files() || call.kind == "switch_mode") {
            return Ok(Verdict::Refused(PLAN_ONLY.into()));
        }
        let plan = &self.plan;
        let cause = self.save(None, self.origin).await?.or(self.origin.cause);
        let asker = self.asker(number, Origin { cause, ..self.origin });
        let permission = Permission { agent, root: root_of(&plan.vault)?, call: OwnCall::clone(&call) };
        // Detached, so that not even Force stop leaves a request open.
        let permit =
            self.engine.clone().permit(plan.vault.clone(), plan.access.clone(), permission, asker, gave_up);
        let verdict = self.engine.detached(permit).await?;
        if verdict == Verdict::AllowedOnce && call.changes_files() {
            self.watch_writes(move |writes| writes.expect(number, &call, true)).await;
        }
        Ok(verdict)
    }
}

impl AgentHost for TurnHost {
    fn begin_call(&self, description: Arc<OwnCall>) -> BoxFuture<'_, Option<usize>> {
        self.begin(Command::CallOwnTool(description))
            .map(|begun| begun.ok().map(|(number, _)| number))
            .boxed()
    }

    fn record(&self, update: AgentUpdate) {
        self.save_soon(match update {
            AgentUpdate::Plan(entries) => Command::Plan(entries),
            AgentUpdate::CallDescribed { call, description } => Command::DescribeCall { call, description },
            AgentUpdate::CallEnded { call, failed, summary, output } => {
                Command::AnswerTool { call, failed, summary, text: output }
            }
        });
    }

    fn expect_change(&self, call: usize, description: Arc<OwnCall>) -> BoxFuture<'_, ()> {
        self.watch_writes(move |writes| writes.expect(call, &description, false)).map(drop).boxed()
    }

    fn record_change(&self, call: usize, description: Arc<OwnCall>) -> BoxFuture<'_, ()> {
        let recorded = self.record_writes(call, description);
        recorded
            .map(|recorded| {
                recorded.unwrap_or_else(|_| tracing::warn!("an agent's own write was not recorded"))
            })
            .boxed()
    }

    fn permit(
        &self,
        call: usize,
        description: Arc<OwnCall>,
        gave_up: CancellationToken,
    ) -> BoxFuture<'_, Verdict> {
        let verdict = self.ask_leave(self.agent().agent, call, description, gave_up);
        verdict.map(|verdict| verdict.unwrap_or_else(|error| Verdict::Refused(error.to_string()))).boxed()
    }

    fn call_note_tool(&self, call: ToolCall, gave_up: CancellationToken) -> BoxFuture<'_, ToolResult> {
        let intent = self.intent(&call);
        let run = async move |asker| {
            let reads = |tool: &daybook_backends::ToolDefinition| tool.name == call.name && tool.read_only;
            let offered = match self.plan.feed.purpose() {
                Purpose::Assistant => tools::every_definition,
                Purpose::Builder => builder::tools::definitions,
            };
            if self.plans_only() && !offered().iter().any(reads) {
                return Answer::failed(PLAN_ONLY);
            }
            self.run_tool(call, asker).await
        };
        self.on_a_card(self.begin(intent), |asker| Self::for_as_long_as(gave_up, asker, run)).boxed()
    }

    /// The agent reports the tool that reads, so this needs no card of its own.
    fn read_file(&self, path: String, skip: usize, count: usize) -> BoxFuture<'_, Result<String, String>> {
        let (files, access) = (self.files.clone(), self.engine.with_hidden_folders(&self.plan.access));
        let reach = self.check_reach();
        let read = self.engine.blocking(move |_| {
            reach.and_then(|()| files.read(&path, skip, count, &access).map_err(Error::input))
        });
        read.map(|read| read.map_err(|error| error.to_string())).boxed()
    }

    fn reviews_write(&self, path: &Path) -> bool {
        !self.plans_only() && self.files.carry(path)
    }

    fn write_file(
        &self,
        call: Option<usize>,
        path: String,
        text: String,
        gave_up: CancellationToken,
    ) -> BoxFuture<'_, Result<(), String>> {
        let within = Path::new(&path).strip_prefix(self.plan.vault.root());
        let title = format!("Write {}", within.map_or(path.clone(), |within| within.display().to_string()));
        let intent = Command::CallTool {
            name: "write_file".into(),
            title,
            arguments: json!({ "path": path }).to_string(),
        };
        let run = async move |asker: Asker| {
            // Auto does not cover the agent's own write tools, and this review stands in for their request.
            let policy =
                if call.is_some() && asker.policy == Policy::Auto { Policy::Ask } else { asker.policy };
            let reviewed = self.review_file(path, text, Asker { policy, ..asker }).await;
            reviewed.map_or_else(Answer::failed, |account| Answer::new(account.clone(), account))
        };
        let begun = async move {
            match call {
                Some(call) => Ok((call, self.save(None, self.origin).await?.or(self.origin.cause))),
                None => self.begin(intent).await,
            }
        };
        let written = self.on_a_card(begun, |asker| Self::for_as_long_as(gave_up, asker, run));
        written.map(|result| if result.is_error { Err(result.text) } else { Ok(()) }).boxed()
    }
}
