//! The open conversation: following it, keeping its draft saved, and going to another.

use std::collections::BTreeMap;
use std::time::Duration;

use daybook_engine::{Engine, Error};
use daybook_model::build::Purpose;
use daybook_model::{ConversationId, Draft, TurnId};
use daybook_notes::Vault;
use daybook_projections::Transcript;
use iced::futures::SinkExt;
use iced::{Task, task};
use serde::{Deserialize, Serialize};

use super::composer::Composer;
use super::transcript::Reader;
use super::{Action, Agent, Message};
use crate::background::after;
use crate::workspace::Workspace;

/// Each save is an event that holds the whole draft, so keystrokes are gathered for this long.
const DRAFT_DELAY: Duration = Duration::from_millis(400);

pub struct Open {
    purpose: Purpose,
    pub id: ConversationId,
    /// Where New thread leads. It is listed only once something is sent in it, so until then this is the
    /// only way back to its draft.
    blank: ConversationId,
    pub is_loaded: bool,
    /// What the log holds.
    pub saved: Drafts,
    /// What was left unsent in Inline Assist when the conversation was last open. It is there at the next opening.
    pub left_inline: Draft,
    is_saving: bool,
    /// Prompts that have left the composer and are not yet durable.
    pub sending: usize,
    _following: task::Handle,
}

/// What is unsent in each composer.
#[derive(Clone, Default, PartialEq)]
pub struct Drafts {
    pub panel: Draft,
    inline: Draft,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Remembered {
    open: ConversationId,
    blank: ConversationId,
}

impl Open {
    pub fn resume(purpose: Purpose, engine: &Engine, vault: &Vault) -> (Self, Task<Message>) {
        let vaults: BTreeMap<String, Remembered> = engine.overview().settings.section(section(purpose));
        let blank = engine.new_conversation();
        let last = vaults.get(&*vault.root().to_string_lossy()).copied();
        Self::follow(purpose, engine, vault, last.unwrap_or(Remembered { open: blank, blank }))
    }

    fn follow(
        purpose: Purpose,
        engine: &Engine,
        vault: &Vault,
        remembered: Remembered,
    ) -> (Self, Task<Message>) {
        let (following, handle) =
            transcripts(purpose, engine.clone(), vault.clone(), remembered.open).abortable();
        let open = Self {
            purpose,
            id: remembered.open,
            blank: remembered.blank,
            is_loaded: false,
            saved: Drafts::default(),
            left_inline: Draft::default(),
            is_saving: false,
            sending: 0,
            _following: handle.abort_on_drop(),
        };
        let remembering = open.remember(engine, vault);
        (open, Task::batch([following, remembering]))
    }

    fn remember(&self, engine: &Engine, vault: &Vault) -> Task<Message> {
        let (engine, root) = (engine.clone(), vault.root().to_string_lossy().into_owned());
        let (section, remembered) = (section(self.purpose), Remembered { open: self.id, blank: self.blank });
        let saving = async move {
            let saved = engine.update_settings(|settings| {
                let mut vaults: BTreeMap<String, Remembered> = settings.section(section);
                vaults.insert(root, remembered);
                settings.set_section(section, &vaults);
            });
            // A log that cannot be written has a banner of its own.
            if saved.await.is_err() {
                tracing::warn!("the open conversation was not remembered");
            }
        };
        Task::future(saving).discard()
    }
}

impl Agent {
    /// Why the conversation, the route and the vault must stay as they are just now.
    pub fn lock(&self) -> Option<&'static str> {
        let sending = self.is_sending().then_some("A prompt is being sent.");
        self.overview.locks_routes(self.open.id).or(sending)
    }

    /// Whether a prompt has left its composer and is not yet durable.
    pub fn is_sending(&self) -> bool {
        self.open.sending > 0
    }

    /// Saves what has been typed since the last save.
    pub fn flush_draft(&self) -> impl Future<Output = Result<(), Error>> + use<> {
        let (engine, vault, id) = (self.engine.clone(), self.vault.clone(), self.open.id);
        let saved = self.open.saved.clone();
        let drafts = if self.open.is_loaded { self.drafts() } else { saved.clone() };
        async move {
            if drafts.panel != saved.panel {
                engine.save_draft(id, &vault, drafts.panel).await?;
            }
            if drafts.inline != saved.inline {
                engine.save_inline_draft(id, &vault, drafts.inline).await?;
            }
            Ok(())
        }
    }

    pub(super) fn drafts(&self) -> Drafts {
        Drafts { panel: self.composer.draft(), inline: self.unsent_inline() }
    }

    pub(super) fn show_transcript(&mut self, transcript: Transcript, workspace: &Workspace) -> Task<Message> {
        if transcript.id != self.open.id {
            return Task::none();
        }
        let mut tasks = Vec::new();
        if self.open.blank == self.open.id && (transcript.erased || !transcript.turns.is_empty()) {
            self.open.blank = self.engine.new_conversation();
            tasks.push(self.open.remember(&self.engine, &self.vault));
        }
        if transcript.erased {
            return self.follow(self.open.blank);
        }
        if !std::mem::replace(&mut self.open.is_loaded, true) {
            self.open.saved =
                Drafts { panel: transcript.draft.clone(), inline: transcript.inline_draft.clone() };
            self.open.left_inline = transcript.inline_draft.clone();
            self.composer.restore(transcript.draft.clone());
            tasks.extend([self.draft_edited(), self.follow_route()]);
        }
        let returned = transcript
            .queued
            .clone()
            .filter(|queued| queued.returned && self.reader.transcript().queued.as_ref() != Some(queued));
        tasks.push(self.reader.show(transcript).map(Message::Reader));
        tasks.extend(returned.map(|queued| self.take_back(queued.draft)));
        tasks.extend(self.hand_over_to_review(workspace));
        Task::batch(tasks)
    }

    pub(super) fn new_thread(&mut self) -> Task<Message> {
        self.switch_to(self.open.blank)
    }

    pub(super) fn switch_to(&mut self, id: ConversationId) -> Task<Message> {
        self.switch_and(id, |_| None)
    }

    /// `then` gives what follows once another conversation is open and back on the saved policy.
    pub(super) fn switch_and(
        &mut self,
        id: ConversationId,
        then: impl FnOnce(&Transcript) -> Option<Message> + Send + 'static,
    ) -> Task<Message> {
        if id == self.open.id {
            self.threads = None;
            return self.composer.focus();
        }
        if let Some(reason) = self.lock() {
            return Task::done(Message::Failed(reason.into()));
        }
        self.threads = None;
        let flushed = self.flush_draft();
        let leaving = self.attempt(|_| flushed);
        let engine = self.engine.clone();
        let resetting = async move {
            let transcript = engine.transcript(id).await?.current();
            if transcript.policy.is_some() || transcript.behaviour.is_some() {
                engine.reset_policy(id).await?;
            }
            Ok::<_, Error>(then(&transcript))
        };
        let resetting = Task::perform(resetting, |reset| {
            reset.unwrap_or_else(|error| Some(Message::Failed(error.to_string())))
        })
        .and_then(Task::done);
        Task::batch([leaving, self.follow(id), resetting, self.composer.focus()])
    }

    pub(super) fn fork(&self, id: ConversationId, until: Option<TurnId>) -> Action {
        if let Some(reason) = self.lock() {
            return Action::Problem(reason.into());
        }
        let engine = self.engine.clone();
        Action::Run(Task::perform(async move { engine.fork_thread(id, until).await }, |forked| {
            forked.map_or_else(|error| Message::Failed(error.to_string()), Message::Open)
        }))
    }

    pub(super) fn draft_edited(&mut self) -> Task<Message> {
        let is_due = !std::mem::replace(&mut self.open.is_saving, true);
        if is_due { after(DRAFT_DELAY, Message::DraftDue(self.open.id)) } else { Task::none() }
    }

    pub(super) fn save_draft(&mut self, id: ConversationId) -> Task<Message> {
        if id != self.open.id {
            return Task::none();
        }
        let drafts = self.drafts();
        // The saved draft is a prompt's only copy until the prompt itself is durable.
        if self.is_sending() || !self.open.is_loaded || drafts == self.open.saved {
            self.open.is_saving = false;
            return Task::none();
        }
        Task::perform(self.flush_draft(), move |outcome| Message::DraftSaved(id, Box::new(drafts), outcome))
    }

    pub(super) fn draft_saved(
        &mut self,
        id: ConversationId,
        drafts: Drafts,
        outcome: Result<(), Error>,
    ) -> Task<Message> {
        if id != self.open.id {
            return Task::none();
        }
        self.open.is_saving = false;
        if outcome.is_err() {
            self.composer.answered(outcome);
            return Task::none();
        }
        self.open.saved = drafts;
        if self.drafts() == self.open.saved { Task::none() } else { self.draft_edited() }
    }

    fn follow(&mut self, id: ConversationId) -> Task<Message> {
        let following;
        (self.open, following) = Open::follow(
            self.purpose,
            &self.engine,
            &self.vault,
            Remembered { open: id, blank: self.open.blank },
        );
        (self.reader, self.composer, self.inline) =
            (Reader::default(), Composer::new(Draft::default()), None);
        Task::batch([following, self.follow_route()])
    }
}

/// The section of the settings that holds a [`Remembered`] for each vault's folder.
fn section(purpose: Purpose) -> &'static str {
    match purpose {
        Purpose::Assistant => "conversations",
        Purpose::Builder => "builds",
    }
}

/// Each state of a conversation. Those that come faster than the window takes them are merged.
fn transcripts(purpose: Purpose, engine: Engine, vault: Vault, id: ConversationId) -> Task<Message> {
    Task::stream(iced::stream::channel(0, async move |mut output| {
        let opening = async {
            let mut feed = engine.transcript(id).await?;
            let saved = feed.current();
            if purpose == Purpose::Builder && saved.purpose != purpose && !saved.erased && !saved.damaged {
                engine.open_build(id, &vault).await?;
            }
            Ok::<_, Error>(feed)
        };
        let mut feed = match opening.await {
            Ok(feed) => feed,
            Err(error) => return drop(output.send(Message::Failed(error.to_string())).await),
        };
        let mut transcript = feed.current();
        while output.send(Message::Transcript(Box::new(transcript))).await.is_ok() {
            transcript = feed.next().await;
        }
    }))
}
