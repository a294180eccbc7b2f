//! Works out whether the chosen route can take a turn, and what stands in the way if not.

use daybook_backends::routes::{LocalServer, Unavailable};
use daybook_engine::Error;
use daybook_model::TurnId;
use daybook_model::chat::FailureKind;
use daybook_model::route::{Provider, Route};
use daybook_model::turn::{self, Status};
use iced::{Task, task};

use super::composer::{Activity, Obstacle};
use super::{Agent, Message, Surface};

/// The provider and model that would answer, or `None` if an external agent would.
pub type Outcome = Result<Option<(Provider, String)>, Error>;

#[derive(Default)]
pub struct Routing {
    unavailable: Option<Unavailable>,
    /// A turn whose failure the user has since done something about.
    forgiven: Option<TurnId>,
    /// The composer to give the keyboard back to, since a card may take its field's place or leave it.
    pub returns_to: Option<Surface>,
    /// Dropping it abandons a check that a later one has overtaken.
    _checking: Option<task::Handle>,
}

impl Agent {
    pub(super) fn route(&self) -> Route {
        self.overview.settings.route_for(self.purpose)
    }

    pub(super) fn resolve(&mut self) -> Task<Message> {
        let (engine, variables, purpose) = (self.engine.clone(), self.variables.clone(), self.purpose);
        let checking = async move {
            Message::Resolved(match engine.overview().settings.route_for(purpose) {
                Route::Agent { .. } => Ok(None),
                route => {
                    let resolved = engine.resolve_route(&route, &variables).await;
                    resolved.map(|resolved| Some((resolved.provider, resolved.model)))
                }
            })
        };
        let (checking, handle) = Task::future(checking).abortable();
        self.routing._checking = Some(handle.abort_on_drop());
        checking
    }

    /// Looks again after the user has changed something.
    pub(super) fn reconsider(&mut self) -> Task<Message> {
        self.routing.forgiven =
            self.reader.transcript().turns.last().filter(|turn| turn.has_ended()).map(|turn| turn.id);
        self.resolve()
    }

    pub(super) fn resolved(&mut self, outcome: Outcome) -> Task<Message> {
        (self.destination.resolved, self.routing.unavailable) = match outcome {
            Ok(resolved) => (resolved, None),
            Err(Error::Route(reason)) => (None, Some(reason)),
            Err(error) => return Task::done(Message::Failed(error.to_string())),
        };
        let is_first_setup = matches!(
            self.routing.unavailable,
            Some(Unavailable::NoProvider | Unavailable::Keychain { provider: None, .. })
        );
        let focus = self.routing.returns_to.take().map(|surface| self.composer_mut(surface).focus());
        Task::batch(focus.into_iter().chain(is_first_setup.then(|| self.find_local_servers())))
    }

    pub(super) fn find_local_servers(&self) -> Task<Message> {
        let (engine, variables) = (self.engine.clone(), self.variables.clone());
        // A bad local address is explained by the card of the Local route.
        Task::future(async move {
            Message::LocalServers(engine.local_servers(&variables).await.unwrap_or_default())
        })
    }

    /// The list under Run with may be open, and Enter must still pick the choice that was highlighted.
    pub(super) fn found_local_servers(&mut self, servers: Vec<LocalServer>) -> Task<Message> {
        let inline = self.inline.as_mut().map(|inline| &mut inline.composer);
        let composers = inline.into_iter().chain([&mut self.composer]);
        let open: Vec<_> = composers
            .filter_map(|composer| Some((composer.highlighted_choice(&self.destination)?, composer)))
            .collect();
        self.destination.local_servers = servers;
        Task::batch(open.into_iter().map(|(name, composer)| composer.highlight(&name, &self.destination)))
    }

    pub(super) fn describe_destination(&mut self) {
        (self.destination.route, self.destination.connection) = (self.route(), self.connection());
        let (obstacle, lock, transcript) = (self.obstacle(), self.lock(), self.reader.transcript());
        let destination = &mut self.destination;
        (destination.obstacle, destination.lock) = (obstacle, lock);
        // From the engine, since news of an attached image can overtake the overview that holds its lease.
        destination.leases = self.engine.overview().images;
        destination.ceiling = self.overview.ceiling;
        destination.authority = self.overview.authority(transcript);
        destination.settings = self.overview.settings.clone();
        destination.activity = match transcript.active().map(|turn| turn.status()) {
            None => Activity::Idle,
            Some(Status::Stopping) => Activity::Stopping,
            Some(_) => Activity::Working,
        };
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let unsaved = self.overview.unsaved.clone().map(Obstacle::Unsaved);
        let damaged = self.reader.transcript().damaged.then_some(Obstacle::Damaged);
        if let Some(connection) = self.destination.connection.clone() {
            return unsaved.or(damaged).or((!connection.is_ready()).then_some(Obstacle::Agent(connection)));
        }
        unsaved
            .or(damaged)
            .or_else(|| self.routing.unavailable.clone().map(Obstacle::Unavailable))
            .or_else(|| self.refusal())
    }

    /// What the provider said last time, if the next prompt would only hear the same.
    fn refusal(&self) -> Option<Obstacle> {
        let (provider, _) = self.destination.resolved.as_ref()?;
        let last = self.reader.transcript().turns.last()?;
        match last.status() {
            _ if last.provider() != Some(*provider) || self.routing.forgiven == Some(last.id) => None,
            Status::Ended(turn::Outcome::Failed(FailureKind::OutOfCredit)) => {
                Some(Obstacle::OutOfCredit(*provider))
            }
            Status::Ended(turn::Outcome::Failed(FailureKind::Unauthorized))
                if *provider != Provider::Local =>
            {
                Some(Obstacle::KeyRefused(*provider))
            }
            _ => None,
        }
    }
}
