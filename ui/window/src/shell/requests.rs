//! Carries out what the screens ask of the engine.

use daybook_engine::{Engine, Error, Result};
use daybook_model::words::count;
use daybook_model::{ApprovalId, Stream};
use daybook_notes::{Vault, VaultError};
use iced::Task;

use super::{Message, Shell};
use crate::background::{blocking, open_link};
use crate::timeline::Anchor;
use crate::workspace::{self, Action, Arrangement, Entry, Workspace};

impl Shell {
    pub(super) fn in_workspace(&mut self, act: impl FnOnce(&mut Workspace) -> Action) -> Task<Message> {
        self.workspace_mut().map(act).map_or_else(Task::none, |action| self.perform(action))
    }

    pub(super) fn perform(&mut self, action: Action) -> Task<Message> {
        let Some(vault) = self.workspace().map(|workspace| workspace.vault().clone()) else {
            return Task::none();
        };
        let engine = self.engine.clone();
        let answer = match action {
            Action::None => Task::none(),
            Action::Run(task) => task,
            Action::Command(command) => return self.run(command),
            Action::Timeline(write) => return self.show_in_timeline(Anchor::Latest(Stream::Approval(write))),
            Action::Problem(problem) => return Task::done(Message::Problem(Some(problem))),
            Action::OpenLink(address) => {
                return Task::perform(open_link(address), |opened| Message::Problem(opened.err()));
            }
            Action::NeedsAttention(tab) if self.leaving.take_if(|leaving| !leaving.signalled).is_some() => {
                Task::done(workspace::Message::Selected(tab))
            }
            Action::NeedsAttention(_) => Task::none(),
            Action::Accept(id) => return self.after_saving(Message::Accept(id)),
            Action::RetryEdit(id) => return self.update_agent(crate::agent::Message::RetryEdit(id)),
            Action::Reject(id) => {
                Task::future(
                    async move { workspace::Message::Decided(id, for_user(engine.reject(id).await)) },
                )
            }
            Action::LoadHistory(tab, path) => Task::future(async move {
                workspace::Message::history_loaded(tab, for_user(engine.note_history(&vault, &path).await))
                    .await
            }),
            Action::Revert(tab, path, write) => Task::future(async move {
                workspace::Message::reverted(
                    tab,
                    for_user(engine.revert(&vault, &path, write).await.map(drop)),
                )
            }),
            Action::Arrange(arrangement) => Task::future(async move {
                let listed = vault.clone();
                let before = blocking(move || listed.tree()).await;
                let outcome = for_user(arrange(&engine, &vault, arrangement).await);
                blocking(move || {
                    let broken = outcome.as_ref().ok().and_then(|done| done.broken_links(&vault, &before));
                    workspace::Message::Arranged(outcome, vault.tree(), broken)
                })
                .await
            }),
        };
        answer.map(Message::Workspace)
    }

    pub(super) fn accept(&self, id: ApprovalId) -> Task<Message> {
        let skipped = self.workspace().map(|workspace| workspace.skipped(id)).unwrap_or_default();
        let engine = self.engine.clone();
        Task::future(async move {
            let outcome = for_user(engine.accept(id, skipped).await.map(drop));
            Message::Workspace(workspace::Message::Decided(id, outcome))
        })
    }
}

/// Returns what was done, with paths as they are spelled on disk. Moves go through the engine, which takes
/// each note's history along.
async fn arrange(engine: &Engine, vault: &Vault, arrangement: Arrangement) -> Result<Arrangement> {
    let vault = vault.clone();
    Ok(match arrangement {
        Arrangement::MoveNote { from, to } => {
            Arrangement::MoveNote { to: engine.move_note(&vault, &from, &to).await?, from }
        }
        Arrangement::MoveFolder { from, to } => {
            Arrangement::MoveFolder { to: engine.move_folder(&vault, &from, &to).await?, from }
        }
        Arrangement::Relink(relinking) => {
            let mending = relinking.clone();
            match blocking(move || vault.relink(&mending)).await.as_slice() {
                [] => Arrangement::Relink(relinking),
                left @ [first, ..] => {
                    let notes = count(left.len(), "note");
                    return Err(Error::Input(format!("The links in {notes} were not updated. {first}")));
                }
            }
        }
        Arrangement::CreateUntitled(folder) => {
            Arrangement::Create(Entry::Note(blocking(move || vault.create_untitled(&folder)).await?))
        }
        Arrangement::Create(entry) => Arrangement::Create(
            on_disk(entry, move |entry| match entry {
                Entry::Note(path) => vault.write(path, None, ""),
                Entry::Folder(path) => vault.create_folder(path),
            })
            .await?,
        ),
        Arrangement::Trash(entry) => Arrangement::Trash(
            on_disk(entry, move |entry| match entry {
                Entry::Note(path) => vault.trash_note(path),
                Entry::Folder(path) => vault.trash_folder(path),
            })
            .await?,
        ),
    })
}

async fn on_disk(
    entry: Entry,
    work: impl FnOnce(&Entry) -> Result<(), VaultError> + Send + 'static,
) -> Result<Entry, VaultError> {
    blocking(move || work(&entry).map(|()| entry)).await
}

pub(super) fn for_user<Value>(outcome: Result<Value, impl ToString>) -> Result<Value, String> {
    outcome.map_err(|error| error.to_string())
}
