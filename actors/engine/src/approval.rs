//! Proposing a note edit, and deciding it.

mod write;

use std::sync::Arc;

use daybook_model::approval::{Approval, Caller, Command, Status, Subject};
use daybook_model::conversation::{self, Conversation};
use daybook_model::edit::Review;
use daybook_model::profile::{self, Policy, Profile};
use daybook_model::turn::{self, Turn};
use daybook_model::{ApprovalId, Origin, Proposal, Refusal, Who};
use daybook_notes::{NotePath, Vault};
use daybook_projections::ReviewView;

pub(crate) use write::{text_of, write_to_vault};

use crate::tools::Asker;
use crate::{Engine, Error, Result};

impl Engine {
    /// Accepts all but the `skipped` changes, and waits for the write. The review that comes back is
    /// applied, in conflict, or pending again with the reason that the note could not be written.
    pub async fn accept(&self, id: ApprovalId, skipped: Vec<usize>) -> Result<Arc<ReviewView>> {
        let review = self.review(id).await?;
        let after = match &review.proposal {
            _ if review.status() != Status::Pending => {
                return Err(Refusal::NotPending(review.status().fate()).into());
            }
            None => {
                return Err(Error::input("This proposal can no longer be read, so it can only be rejected."));
            }
            Some(_) if skipped.is_empty() => review.subject.after,
            Some(proposal) if proposal.edit.review == Review::Whole => {
                return Err(Error::input("The changes of this proposal are accepted or rejected together."));
            }
            Some(proposal) => self.digest(proposal.result(&skipped).as_deref()),
        };
        let origin = Origin { cause: Some(review.position), ..self.by_user() };
        self.execute::<Approval>(origin, id, [Command::Accept { skipped, after }]).await?;
        self.written(id).await
    }

    pub async fn reject(&self, id: ApprovalId) -> Result<()> {
        let origin = Origin { cause: Some(self.review(id).await?.position), ..self.by_user() };
        self.execute::<Approval>(origin, id, [Command::Reject]).await.map(drop)
    }

    /// Marks an unknown outcome as looked into.
    pub async fn resolve(&self, id: ApprovalId) -> Result<()> {
        self.execute::<Approval>(self.by_user(), id, [Command::Resolve]).await.map(drop)
    }

    /// Puts a proposal up for review and waits for as long as its asker does.
    pub(crate) async fn submit(
        &self,
        vault: &Vault,
        proposal: Proposal,
        asker: &Asker,
    ) -> Result<Arc<ReviewView>> {
        let (id, is_new) = self.propose(vault, proposal, asker.caller, asker.policy, asker.origin).await?;
        if is_new {
            self.apply_policy(id).await?;
            // A write that fails goes back to a person, and the asker need not wait for that.
            let decided =
                self.review_when(id, |review| review.status().is_settled() || review.problem.is_some());
            tokio::select! {
                biased;
                review = decided => return review,
                () = asker.stop.cancelled() => {}
                () = asker.unattended.cancelled() => {}
            }
            let origin = Self::caused(Who::Effect, self.review(id).await?.position);
            self.execute::<Approval>(origin, id, [Command::Detach]).await?;
        }
        self.written(id).await
    }

    /// Returns the approval, and whether it is new rather than one that was already asked for.
    pub(crate) async fn propose(
        &self,
        vault: &Vault,
        proposal: Proposal,
        caller: Caller,
        policy: Policy,
        origin: Origin,
    ) -> Result<(ApprovalId, bool)> {
        let subject = Subject {
            caller,
            vault: self.vault_id(vault),
            note: self.note_id(vault, &NotePath::new(&proposal.edit.path)?),
            before: self.digest(proposal.edit.before.as_deref()),
            after: self.digest(proposal.result(&[]).as_deref()),
            policy: policy.min(self.overview().ceiling),
            drastic: proposal.edit.caution.is_some(),
        };
        let _one_at_a_time = self.core.proposing.lock().await;
        let inbox = self.overview().inbox;
        let existing =
            inbox.unsettled().find(|review| subject.repeats(&review.subject)).map(|review| review.id);
        let id = existing.unwrap_or_else(|| self.new_id());
        let mut transaction = self.transaction(origin);
        if let Some(turn) = caller.turn() {
            transaction.decide::<Turn>(turn, [turn::Command::OpenReview(id)]).await?;
        }
        if existing.is_none() {
            transaction
                .decide::<Approval>(id, [Command::Propose { subject, proposal: Arc::new(proposal) }])
                .await?;
        }
        transaction.commit().await?;
        Ok((id, existing.is_none()))
    }

    /// Waits out a write that is under way.
    pub(crate) async fn written(&self, id: ApprovalId) -> Result<Arc<ReviewView>> {
        self.review_when(id, |review| !matches!(review.status(), Status::Writing { .. })).await
    }

    async fn apply_policy(&self, id: ApprovalId) -> Result<()> {
        let review = self.review(id).await?;
        if !review.awaits_policy() {
            return Ok(());
        }
        let origin = Self::caused(Who::Policy, review.position);
        let accepted = async {
            let mut transaction = self.transaction(origin);
            transaction.decide::<Profile>((), [profile::Command::Permit(Policy::Auto)]).await?;
            if let Some(id) = review.subject.caller.conversation() {
                transaction.decide::<Conversation>(id, [conversation::Command::Permit(Policy::Auto)]).await?;
            }
            transaction.decide::<Approval>(id, [Command::AcceptByPolicy]).await?;
            transaction.commit().await
        };
        match accepted.await {
            // The policy was lowered first, or a person was quicker.
            Err(Error::Refused(_)) => self.execute::<Approval>(origin, id, [Command::Detach]).await.map(drop),
            outcome => outcome.map(drop),
        }
    }
}
