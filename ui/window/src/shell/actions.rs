//! Carries out what the dialogs about Action steps ask for.

use std::path::PathBuf;

use daybook_engine::{Invocation, Overview, plugins};
use daybook_model::approval::Kind;
use daybook_model::{ApprovalId, Stream};
use daybook_projections::ReviewView;
use iced::{Element, Task};

use super::requests::for_user;
use super::{Message as Outer, Shell, workflows as tab};
use crate::background::open_link;
use crate::command::{Command, InWorkspace};
use crate::timeline::Anchor;
use crate::workflows;
use crate::workflows::actions::{self, Action, Chosen, InActions, Message, Preview, Purpose, Request};

impl Shell {
    pub(super) fn run_in_actions(&mut self, command: InActions) -> Task<Outer> {
        match command {
            InActions::Manage => self.pick_action(Purpose::Manage),
            InActions::Gmail => self.update_actions(Message::OpenGmail),
            InActions::Review => {
                // In turn, so that one put off until later does not hide the others.
                let waiting: Vec<_> = self.waiting_actions().iter().map(|review| review.id).collect();
                let after_last = waiting.iter().skip_while(|id| Some(**id) != self.last_reviewed).nth(1);
                after_last.or(waiting.first()).map_or_else(Task::none, |id| self.review_action(*id))
            }
        }
    }

    pub(super) fn pick_action(&mut self, purpose: Purpose) -> Task<Outer> {
        let of_plugins = self.plugins.offered(plugins::Kind::Action).map(|(_, action)| Chosen::from(&action));
        self.actions
            .pick(purpose, &self.overview.settings.custom_actions(), of_plugins.collect())
            .map(Outer::Actions)
    }

    pub(super) fn review_action(&mut self, id: ApprovalId) -> Task<Outer> {
        let engine = self.engine.clone();
        let shown = Task::batch([self.actions.review(id).map(Outer::Actions), self.see_if_lapsed(id)]);
        self.last_reviewed = Some(id);
        if self.overview.inbox.get(id).is_some_and(|review| review.kind() == Kind::Action) {
            let preview = Preview::Action(engine.prepared_action(id));
            return Task::batch([shown, self.update_actions(Message::Previewed(id, preview))]);
        }
        let opened = async move {
            for_user(engine.gmail_batch(id).await).map_or_else(Preview::Unreadable, Preview::Drafts)
        };
        let opened = Task::perform(opened, move |preview| Outer::Actions(Message::Previewed(id, preview)));
        Task::batch([shown, opened, self.grant_to_actions(Request::Check)])
    }

    /// Opens the approval that the run in view has just come to.
    pub(super) fn refresh_actions(&mut self, before: &Overview) -> Task<Outer> {
        if self.overview.settings.custom_actions() != before.settings.custom_actions() {
            self.workflows.recheck();
        }
        let is_new =
            |review: &&ReviewView| before.inbox.get(review.id).is_none() && self.is_in_workflows(review);
        let new = self.waiting_actions().into_iter().find(is_new).map(|review| review.id);
        new.filter(|_| self.dialog().is_none()).map_or_else(Task::none, |id| self.review_action(id))
    }

    pub(super) fn update_actions(&mut self, message: Message) -> Task<Outer> {
        let was_connecting = self.actions.is_connecting();
        let action = self.actions.update(message, &self.overview.settings.custom_actions());
        if was_connecting && !self.actions.is_connecting() {
            self.signing_in = None;
        }
        match action {
            Action::Run(task) => task.map(Outer::Actions),
            Action::Ask(request) => self.grant_to_actions(request),
        }
    }

    /// The open vault's: those that need a decision, and then those that lapsed unseen.
    pub(super) fn waiting_actions(&self) -> Vec<&ReviewView> {
        let waiting = self.overview.inbox.unsettled().filter(|review| review.needs_person());
        let lapsed = self.overview.inbox.lapsed_steps();
        let vault = self.workspace().map(|workspace| self.engine.vault_id(workspace.vault()));
        let all = waiting.filter(|review| actions::is_outside(review)).chain(lapsed);
        all.filter(|review| Some(review.subject.vault) == vault).map(|review| &**review).collect()
    }

    pub(super) fn actions_reminder(&self) -> Option<Element<'_, Outer>> {
        let mut elsewhere = self.waiting_actions();
        elsewhere.retain(|review| !self.is_in_workflows(review));
        actions::reminder(&elsewhere, Outer::Command(Command::Actions(InActions::Review)))
    }

    /// If this cannot be saved, the reminder stays.
    fn see_if_lapsed(&self, id: ApprovalId) -> Task<Outer> {
        let engine = self.engine.clone();
        if self.overview.inbox.lapsed_steps().any(|review| review.id == id) {
            Task::future(async move { engine.resolve(id).await }).discard()
        } else {
            Task::none()
        }
    }

    fn grant_to_actions(&mut self, request: Request) -> Task<Outer> {
        let engine = self.engine.clone();
        let task = match request {
            Request::Choose(chosen) => {
                return self.update_workflows(tab::Message::Tab(workflows::Message::ActionChosen(chosen)));
            }
            Request::Timeline(id) => {
                // Its own request would give the keyboard back to the page that is being left.
                drop(self.actions.update(Message::Dismissed, &[]));
                return self.show_in_timeline(Anchor::Latest(Stream::Approval(id)));
            }
            Request::Refocus => {
                return self.run(self.page_in_view.map_or(InWorkspace::FocusNote.into(), Command::Open));
            }
            Request::NewAction => {
                let invocation = Invocation::Request { url: String::new(), json_field: String::new() };
                Task::done(Message::Edit(engine.new_action(invocation)))
            }
            Request::Save(action, secret) => Task::future(async move {
                Message::Saved(
                    for_user(engine.save_action((*action).clone(), secret).await).map(|()| Some(*action)),
                )
            }),
            Request::Remove(id) => Task::future(async move {
                Message::Saved(for_user(engine.remove_action(&id).await).map(|()| None))
            }),
            Request::Check => {
                Task::future(async move { Message::Checked(for_user(engine.check_gmail().await)) })
            }
            Request::Connect(file) => self.sign_in(file),
            Request::Disconnect => Task::future(async move {
                Message::Checked(for_user(engine.disconnect_gmail().await.and(engine.check_gmail().await)))
            }),
            Request::Copy(text) => iced::clipboard::write(text),
            Request::Accept(id) => {
                // Google may turn out to have revoked the sign-in.
                let is_gmail = self.overview.inbox.get(id).is_some_and(|review| review.kind() == Kind::Gmail);
                let decided = Task::future(async move {
                    Message::Decided(for_user(engine.accept(id, Vec::new()).await).map(drop))
                });
                if is_gmail { decided.chain(Task::done(Message::Ask(Request::Check))) } else { decided }
            }
            Request::Reject(id) => Task::perform(async move { engine.reject(id).await }, closing),
            Request::Resolve(id) => Task::perform(async move { engine.resolve(id).await }, closing),
        };
        task.map(Outer::Actions)
    }

    fn sign_in(&mut self, file: Option<PathBuf>) -> Task<Message> {
        let (engine, finisher) = (self.engine.clone(), self.engine.clone());
        let begun = Task::future(async move { for_user(engine.begin_gmail_sign_in(file).await) });
        let (task, handle) = begun
            .then(move |begun| {
                let (engine, sign_in) = match begun {
                    Ok(sign_in) => (finisher.clone(), sign_in),
                    Err(cause) => return Task::done(Message::Checked(Err(cause))),
                };
                Task::done(Message::SigningIn(sign_in.url())).chain(Task::future(async move {
                    // If no browser opens, the dialog offers the link.
                    let _ = open_link(sign_in.url()).await;
                    let finished = engine.finish_gmail_sign_in(sign_in).await;
                    Message::Checked(for_user(finished.and(engine.check_gmail().await)))
                }))
            })
            .abortable();
        self.signing_in = Some(handle.abort_on_drop());
        task
    }
}

fn closing(decided: daybook_engine::Result<()>) -> Message {
    if decided.is_ok() { Message::Dismissed } else { Message::Decided(for_user(decided)) }
}
