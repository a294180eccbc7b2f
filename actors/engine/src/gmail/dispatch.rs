//! The effect of an approved batch: one request for each draft, and never a second.

use std::sync::Arc;

use daybook_connectors::Failure;
use daybook_connectors::gmail::{Google, Message};
use daybook_log::codec;
use daybook_model::Who;
use daybook_model::approval::{self, Approval};
use daybook_model::gmail::{Command, GmailEffect, Receipt};
use daybook_projections::ReviewView;
use futures_util::FutureExt;
use secrecy::SecretString;

use crate::terminal::Stops;
use crate::{CrashPoint, Engine, Error, Outside, Result};

enum Mailbox<'a> {
    /// With an access token.
    Google(Box<Google>, SecretString),
    StandIn(&'a dyn Outside),
}

impl Engine {
    /// Stops at the first draft that is not created. After a refusal, approving again goes on from there.
    pub(crate) async fn create_drafts(self, review: Arc<ReviewView>, stops: Stops) -> Result<()> {
        let (id, origin) = (review.id, Self::caused(Who::Effect, review.position));
        let ready = async {
            let batch = self.gmail_batch(id).await?;
            let messages = batch.drafts.iter().map(Message::of).collect::<Result<Vec<_>, _>>()?;
            Ok::<_, Error>((batch, messages, self.mailbox().await?))
        };
        let (batch, messages, mailbox) = match ready.await {
            Ok(ready) => ready,
            Err(error) => return self.reopen(id, error, origin).await,
        };
        for (index, message) in messages.iter().enumerate().skip(review.gmail_effect.created()) {
            // A request that has left is waited for, since only its answer tells whether there is a draft.
            if self.stopped(&review, stops.clone()).now_or_never().is_some() {
                return self.reopen(id, "It was stopped before it had finished.", origin).await;
            }
            // Saved first: after a crash, this draft needs review, not a second request.
            self.execute::<GmailEffect>(origin, id, [Command::Dispatch(index)]).await?;
            self.crash_point(CrashPoint::BeforeDispatch).await;
            let outcome = match &mailbox {
                Mailbox::Google(google, access) => google.create_draft(access, message).await,
                Mailbox::StandIn(outside) => outside.create_draft(id, index, &batch.drafts[index]).await,
            };
            self.crash_point(CrashPoint::AfterDispatch).await;

            let (verdict, report) = match outcome {
                Ok(gmail_id) => {
                    let receipt =
                        Receipt { gmail_id, binding: self.hash(&codec::encode(&batch.drafts[index])) };
                    let is_last = index + 1 == messages.len();
                    (
                        is_last.then_some(approval::Command::Confirm),
                        Some(Command::ReportCreated(index, receipt)),
                    )
                }
                Err(Failure::NothingHappened(cause)) => {
                    (Some(approval::Command::Reopen(cause)), Some(Command::ReportRefused(index)))
                }
                Err(Failure::Unknown(cause)) => (Some(approval::Command::ReportUnknown(cause)), None),
            };
            let is_over = verdict.is_some();
            let mut transaction = self.transaction(origin);
            transaction.decide::<Approval>(id, Vec::from_iter(verdict)).await?;
            transaction.decide::<GmailEffect>(id, Vec::from_iter(report)).await?;
            match transaction.commit().await {
                // The answer cannot be sealed if the machine slept until the batch's key had expired.
                Err(Error::Log(_)) => {
                    return self.execute::<Approval>(origin, id, [approval::Command::Doubt]).await.map(drop);
                }
                committed => drop(committed?),
            }
            if is_over {
                break;
            }
        }
        Ok(())
    }

    async fn mailbox(&self) -> Result<Mailbox<'_>> {
        match &self.core.world.outside {
            Some(outside) => Ok(Mailbox::StandIn(&**outside)),
            None => self.gmail_access().await.map(|(google, access)| Mailbox::Google(google.into(), access)),
        }
    }
}
