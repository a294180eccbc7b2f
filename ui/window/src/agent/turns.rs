//! Carries out what a composer asks: sending, queueing and stopping turns, and changing who answers.

use daybook_engine::{Ask, Engine, Error};
use daybook_model::approval::Caller;
use daybook_model::route::{Answerer, Route};
use daybook_model::{ApprovalId, Draft, Refusal, TurnId};
use iced::Task;

use super::composer::{Offer, Request};
use super::dialogs::{self, Raise};
use super::{Action, Agent, Message, Surface};
use crate::workspace::Workspace;

const OTHER_ROUTE: &str = "This edit came from another route. Check Run with, then press Retry again.";

impl Agent {
    pub(super) fn grant(&mut self, surface: Surface, request: Request, workspace: &Workspace) -> Action {
        let (id, vault) = (self.open.id, self.vault.clone());
        let asking = match request {
            Request::Send => return self.send(surface, workspace),
            Request::AddContext { typed } => {
                return Action::Run(self.ask_for_context(surface, typed, workspace));
            }
            Request::Voice(message) => return Action::Voice(message, self.composer(surface).focus()),
            Request::FindLocalServers => return Action::Run(self.find_local_servers()),
            Request::External(request) => return self.grant_external(request),
            Request::SetMode(mode) => {
                self.answer(surface, |engine| async move { engine.set_agent_mode(id, &vault, &mode).await })
            }
            Request::NewThread => self.new_thread(),
            Request::Stop if surface == Surface::Inline && self.is_inline_queued() => self.unqueue(),
            Request::Stop => self.attempt(|engine| async move { engine.stop(id).await }),
            Request::ForceStop => self.attempt(|engine| async move { engine.force_stop(id).await }),
            Request::RetrySave => {
                self.engine.retry_save();
                Task::none()
            }
            Request::CheckAgain => Task::done(Message::Answered(surface, Ok(()))),
            Request::Setup(change) => self.answer(surface, |engine| change.apply_for(self.purpose, engine)),
            Request::SetPolicy(policy) => {
                self.attempt(|engine| async move { engine.set_policy(id, &vault, policy).await })
            }
            Request::ChoosePreset(preset) => {
                let engine = self.engine.clone();
                Task::future(async move {
                    match engine.choose_preset(id, &vault, preset, false).await {
                        Err(Error::Refused(Refusal::NeedsConfirmation(policy))) => {
                            Message::Dialog(dialogs::Message::Raise(Raise { surface, preset, policy }))
                        }
                        outcome => Message::Answered(surface, outcome),
                    }
                })
            }
        };
        Action::Run(Task::batch([asking, self.composer_mut(surface).focus()]))
    }

    pub(super) fn submit(&mut self, surface: Surface, draft: Draft) -> Task<Message> {
        let ask = Ask { from_composer: surface == Surface::Panel, ..self.ask(draft.clone()) };
        let engine = self.engine.clone();
        Task::future(async move { Message::Sent(surface, Box::new(draft), engine.send_or_queue(ask).await) })
    }

    pub(super) fn resubmit(&self, turn: TurnId) -> Task<Message> {
        let ask = self.ask(Draft::default());
        self.reader.follow();
        self.attempt(|engine| async move { engine.retry_turn(turn, ask).await.map(drop) })
    }

    /// An edit from another conversation opens that one first. It may have had another route, and its prompt is
    /// never sent elsewhere unseen.
    pub(super) fn retry_edit(&mut self, id: ApprovalId) -> Action {
        // From the engine, since the note can show an edit before the transcript does.
        let caller = self.engine.overview().inbox.get(id).map(|review| review.subject.caller);
        let Some(Caller::Turn { conversation, turn, .. }) = caller else { return Action::Run(Task::none()) };
        if conversation == self.open.id {
            return Action::AfterSaving(Message::Resubmit(turn));
        }
        let answerer = match self.route() {
            Route::Agent { agent, .. } => Some(Answerer::Agent(agent)),
            _ => self.destination.resolved.as_ref().map(|(provider, _)| Answerer::Provider(*provider)),
        };
        Action::ShowPanel(self.switch_and(conversation, move |transcript| {
            let is_same = transcript.turn(turn)?.answerer == answerer;
            Some(if is_same { Message::RetryEdit(id) } else { Message::Failed(OTHER_ROUTE.into()) })
        }))
    }

    pub(super) fn sent(
        &mut self,
        surface: Surface,
        draft: Draft,
        outcome: Result<Option<Draft>, Error>,
    ) -> Task<Message> {
        self.open.sending -= 1;
        // There is one place in the queue, and what held it is not thrown away.
        let outcome = outcome.map(|displaced| match displaced {
            Some(displaced) if surface == Surface::Panel => self.give_back(displaced),
            Some(displaced) => self.composer.restore(displaced),
            None => {}
        });
        let route_failed = matches!(outcome, Err(Error::Route(_) | Error::Setup(_)));
        match (surface, &outcome) {
            (Surface::Panel, Ok(())) => self.open.saved.panel = Draft::default(),
            (Surface::Panel, Err(_)) => self.composer.restore(draft),
            (Surface::Inline, _) => {
                self.inline.iter_mut().for_each(|inline| inline.acknowledge(outcome.is_ok()))
            }
        }
        // A status card says it better.
        if route_failed {
            return Task::batch([self.resolve(), self.draft_edited()]);
        }
        self.composer_mut(surface).answered(outcome);
        self.draft_edited()
    }

    pub(super) fn answered(&mut self, surface: Surface, outcome: Result<(), Error>) -> Task<Message> {
        let succeeded = outcome.is_ok();
        self.composer_mut(surface).answered(outcome);
        self.routing.returns_to = succeeded.then_some(surface);
        if succeeded { self.reconsider() } else { Task::none() }
    }

    pub(super) fn unqueue(&mut self) -> Task<Message> {
        self.reader.transcript().queued.clone().map_or_else(Task::none, |queued| self.take_back(queued.draft))
    }

    /// Returns the queued prompt to its composer, which is saved before the queue lets go of it.
    pub(super) fn take_back(&mut self, draft: Draft) -> Task<Message> {
        self.give_back(draft);
        let (id, flushed) = (self.open.id, self.flush_draft());
        self.open.saved = self.drafts();
        self.attempt(|engine| async move {
            flushed.await?;
            engine.unqueue(id).await
        })
    }

    /// Nothing is offered from a folder that is hidden from the assistant.
    pub(super) fn offer(&self, workspace: &Workspace) -> Offer {
        let note = workspace.readable_note().filter(|note| !self.overview.settings.hides(note));
        Offer { note: note.cloned(), selection: note.and(workspace.chosen_range()) }
    }

    fn send(&mut self, surface: Surface, workspace: &Workspace) -> Action {
        // Until a new build is on the log, a prompt would make it a conversation of the Assistant.
        let is_ours = self.reader.transcript().purpose == self.purpose;
        if !is_ours
            || self.composer_mut(surface).tray.hold_send()
            || !self.composer(surface).can_send(&self.destination)
        {
            return Action::Run(Task::none());
        }
        self.composer_mut(surface).tray.dismiss_all();
        let draft = match &mut self.inline {
            Some(inline) if surface == Surface::Inline => match inline.send(self.reader.transcript()) {
                Some(draft) => draft,
                None => return Action::Run(Task::none()),
            },
            _ => {
                let draft = self.composer.prompt(&self.offer(workspace), || workspace.selection());
                self.composer.clear();
                draft
            }
        };
        self.open.sending += 1;
        self.reader.follow();
        Action::AfterSaving(Message::Submit(surface, draft))
    }

    fn give_back(&mut self, draft: Draft) {
        // Inline Assist keeps its prompt in view all along.
        if !self.inline.as_mut().is_some_and(|inline| inline.reclaim(&draft)) {
            self.composer.restore(draft);
        }
    }

    pub(super) fn ask(&self, draft: Draft) -> Ask {
        Ask { variables: self.variables.clone(), ..Ask::new(self.open.id, self.vault.clone(), draft) }
    }

    fn answer<Work>(&self, surface: Surface, work: impl FnOnce(Engine) -> Work) -> Task<Message>
    where
        Work: Future<Output = Result<(), Error>> + Send + 'static,
    {
        Task::perform(work(self.engine.clone()), move |outcome| Message::Answered(surface, outcome))
    }
}
