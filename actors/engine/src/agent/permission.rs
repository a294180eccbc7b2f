//! An agent's request to use one of its own tools. Unlike a proposal, it does not outlive whoever asked.

use std::sync::Arc;

use daybook_backends::acp::Verdict;
use daybook_markdown::NOTE_BYTES_MAX;
use daybook_model::agent::{OwnCall, Permission};
use daybook_model::approval::{Approval, Command, Lapse, Status, Target};
use daybook_model::{Content, Origin, Who};
use daybook_notes::Vault;
use daybook_notes::tools::Access;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::approval::Proposed;
use crate::tools::Asker;
use crate::{Engine, Error, Result};

const NOBODY_THERE: &str = "Rejected, because nobody was there to allow it";

impl Engine {
    pub(crate) async fn permit(
        self,
        vault: Vault,
        access: Access,
        mut permission: Permission,
        asker: Asker,
        gave_up: CancellationToken,
    ) -> Result<Verdict> {
        let (within, access) = (vault.clone(), self.with_hidden_folders(&access));
        let examined = self.blocking(move |_| {
            show_in_its_note(&mut permission.call, &within);
            Ok((only_reads_notes(&permission, &within, &access), permission))
        });
        let (reads_notes, permission) = examined.await?;
        let content = Content::Permission(Arc::new(permission));
        let proposed = Proposed { target: Target::Permission { reads_notes }, content, person_only: false };
        let (id, _) = self.propose(&vault, proposed, asker.caller, asker.policy, asker.origin).await?;
        self.apply_policy(id).await?;

        let undecided = tokio::select! {
            biased;
            _ = self.review_when(id, |review| review.status() != Status::Pending) => None,
            () = asker.stop.cancelled() => Some(Command::Withdraw),
            () = gave_up.cancelled() => Some(Command::Lapse(Lapse::Abandoned)),
            () = asker.unattended.cancelled() => Some(Command::Reject),
        };
        let origin = Origin { by: Who::Effect, ..asker.origin };
        let nobody_there = matches!(undecided, Some(Command::Reject));
        match self.execute::<Approval>(origin, id, Vec::from_iter(undecided)).await {
            // A person was quicker.
            Ok(_) | Err(Error::Refused(_)) => {}
            Err(error) => return Err(error),
        }
        if matches!(self.review(id).await?.status(), Status::Accepted { .. }) {
            // Saved before the agent hears it, so that what has lapsed was never allowed.
            let is_awaited = !gave_up.is_cancelled() && !asker.stop.is_cancelled();
            let outcome = if is_awaited { Command::Confirm } else { Command::Lapse(Lapse::Abandoned) };
            self.execute::<Approval>(origin, id, [outcome]).await?;
        }
        let review = self.review(id).await?;
        Ok(match review.status() {
            Status::Applied => Verdict::AllowedOnce,
            Status::Rejected if nobody_there => Verdict::Refused(NOBODY_THERE.into()),
            _ => Verdict::Refused(review.account()),
        })
    }
}

/// Claude Code describes a write over a whole note as if the note were new, and a replacement by its words
/// alone, however often they occur.
fn show_in_its_note(call: &mut OwnCall, vault: &Vault) {
    let [diff] = &mut call.diffs[..] else { return };
    let Ok(note) = vault.locate(&diff.path).and_then(|path| vault.read(&path)) else { return };
    if let Some(old) = &diff.before {
        let replaces_all =
            serde_json::from_str::<Value>(&call.input).is_ok_and(|input| input["replace_all"] == true);
        let places = note.text.matches(old).count();
        let is_placed = !old.is_empty() && (places == 1 || places > 1 && replaces_all);
        if !is_placed || places * diff.after.len() > NOTE_BYTES_MAX {
            return;
        }
        diff.after = note.text.replace(old, &diff.after);
    }
    diff.before = Some(note.text);
}

/// A search or a listing could reach a hidden folder, so only the reading of named notes counts.
fn only_reads_notes(Permission { call, .. }: &Permission, vault: &Vault, access: &Access) -> bool {
    let is_note = |path: &String| vault.read_with_access(path, access).is_ok();
    call.kind == "read" && call.diffs.is_empty() && !call.paths.is_empty() && call.paths.iter().all(is_note)
}
