//! Proposing a note edit or a command, and deciding it.

mod write;

use std::sync::Arc;

use daybook_model::approval::{Approval, Caller, Command, Status, Subject, Target};
use daybook_model::conversation::{self, Conversation};
use daybook_model::edit::Review;
use daybook_model::profile::{self, Policy, Profile};
use daybook_model::turn::{self, Turn};
use daybook_model::{ApprovalId, Content, Origin, Refusal, Who};
use daybook_notes::Vault;
use daybook_projections::ReviewView;

pub(crate) use write::{text_of, whole_change, write_to_vault};

use crate::tools::Asker;
use crate::{Engine, Error, Result};

/// Something to put up for review.
pub(crate) struct Proposed {
    pub target: Target,
    pub content: Content,
    /// No policy may accept it.
    pub person_only: bool,
}

impl Engine {
    /// Accepts all but the `skipped` changes of a note edit, or a command, and waits until it has been carried
    /// out. The review that comes back is applied, in conflict, or pending again with the reason.
    pub async fn accept(&self, id: ApprovalId, skipped: Vec<usize>) -> Result<Arc<ReviewView>> {
        self.withdraw_expired().await?;
        let review = self.review(id).await?;
        // The approval itself turns that down, and records the lapse.
        let is_late = review.subject.expires().is_some_and(|expires| expires <= self.now());
        let command = match &review.proposal {
            _ if review.status() != Status::Pending => {
                return Err(Refusal::NotPending(review.status().fate(review.kind())).into());
            }
            _ if !review.is_readable() && !is_late => {
                return Err(Error::input("This proposal can no longer be read, so it can only be rejected."));
            }
            _ if skipped.is_empty() => Command::Accept,
            Some(proposal) if proposal.edit.review == Review::PerChange => {
                Command::AcceptPart { after: self.digest(proposal.result(&skipped).as_deref()), skipped }
            }
            _ => return Err(Error::input("The changes of this proposal are accepted or rejected together.")),
        };
        let origin = Origin { cause: Some(review.position), ..self.by_user() };
        self.execute::<Approval>(origin, id, [command]).await?;
        self.carried_out(id).await
    }

    pub async fn reject(&self, id: ApprovalId) -> Result<()> {
        let origin = Origin { cause: Some(self.review(id).await?.position), ..self.by_user() };
        self.execute::<Approval>(origin, id, [Command::Reject]).await.map(drop)
    }

    /// Marks an unknown outcome as looked into, or a lapsed step as seen.
    pub async fn resolve(&self, id: ApprovalId) -> Result<()> {
        self.execute::<Approval>(self.by_user(), id, [Command::Resolve]).await.map(drop)
    }

    /// Nobody can review a proposal whose key has expired. Gmail drafts lapse long before theirs does.
    pub(crate) async fn withdraw_expired(&self) -> Result<()> {
        let (overview, now) = (&self.core.feeds.overview, self.now());
        let inbox = overview.borrow().inbox.clone();
        let expired = inbox.pending().filter(|review| review.has_outlived_key(now));
        for review in expired.filter(|review| review.subject.expires().is_none()) {
            let origin = Self::caused(Who::Effect, review.position);
            self.execute::<Approval>(origin, review.id, [Command::Withdraw]).await?;
        }
        overview.send_if_modified(|overview| overview.inbox.forget_expired(now));
        Ok(())
    }

    /// Puts a proposal up for review and waits for as long as its asker does.
    pub(crate) async fn submit(
        &self,
        vault: &Vault,
        proposed: Proposed,
        asker: &Asker,
    ) -> Result<Arc<ReviewView>> {
        let (id, is_new) = self.propose(vault, proposed, asker.caller, asker.policy, asker.origin).await?;
        if is_new {
            self.apply_policy(id).await?;
            // An effect that fails goes back to a person, and the asker need not wait for that.
            let decided = self.review_when(id, |review| {
                review.status().is_settled()
                    || review.status() == Status::OutcomeUnknown
                    || review.problem.is_some()
            });
            tokio::select! {
                biased;
                review = decided => return review,
                () = asker.stop.cancelled() => {}
                () = asker.unattended.cancelled() => {}
            }
            let origin = Self::caused(Who::Effect, self.review(id).await?.position);
            self.execute::<Approval>(origin, id, [Command::Detach]).await?;
        }
        self.carried_out(id).await
    }

    /// Returns the approval, and whether it is new rather than one that was already asked for.
    pub(crate) async fn propose(
        &self,
        vault: &Vault,
        proposed: Proposed,
        caller: Caller,
        policy: Policy,
        origin: Origin,
    ) -> Result<(ApprovalId, bool)> {
        let Proposed { target, content, person_only } = proposed;
        let policy = policy.min(self.overview().ceiling);
        let mut subject = Subject { caller, vault: self.vault_id(vault), target, policy, person_only };
        let _one_at_a_time = self.core.proposing.lock().await;
        let inbox = self.overview().inbox;
        let existing =
            inbox.unsettled().find(|review| subject.repeats(&review.subject)).map(|review| review.id);
        // Whoever else asked for it, what may already have happened is not done again behind the user's back.
        subject.person_only |= inbox
            .unsettled()
            .any(|review| review.status() != Status::Pending && subject.does_the_same_as(&review.subject));
        let id = existing.unwrap_or_else(|| self.new_id());
        let mut transaction = self.transaction(origin);
        if let Caller::Turn { turn, call, .. } = caller {
            transaction.decide::<Turn>(turn, [turn::Command::OpenReview { call, approval: id }]).await?;
        }
        if existing.is_none() {
            transaction
                .decide::<Approval>(id, [Command::Propose { subject, content: content.into() }])
                .await?;
        }
        transaction.commit().await?;
        Ok((id, existing.is_none()))
    }

    /// Hands an accepted proposal back to a person, because nothing came of it.
    pub(crate) async fn reopen(&self, id: ApprovalId, cause: impl ToString, origin: Origin) -> Result<()> {
        self.execute::<Approval>(origin, id, [Command::Reopen(cause.to_string())]).await.map(drop)
    }

    /// Waits out a write or a command that is under way.
    pub(crate) async fn carried_out(&self, id: ApprovalId) -> Result<Arc<ReviewView>> {
        self.review_when(id, |review| !matches!(review.status(), Status::Accepted { .. })).await
    }

    pub(crate) async fn apply_policy(&self, id: ApprovalId) -> Result<()> {
        let review = self.review(id).await?;
        let Some(least) = review.subject.least_policy().filter(|_| review.awaits_policy()) else {
            return Ok(());
        };
        let origin = Self::caused(Who::Policy, review.position);
        let accepted = async {
            let mut transaction = self.transaction(origin);
            transaction.decide::<Profile>((), [profile::Command::Permit(least)]).await?;
            if let Some(id) = review.subject.caller.conversation() {
                transaction.decide::<Conversation>(id, [conversation::Command::Permit(least)]).await?;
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
