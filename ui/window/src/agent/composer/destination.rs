//! What a composer is told about where its prompt would go.

use daybook_backends::routes::{LocalServer, Unavailable};
use daybook_model::profile::Policy;
use daybook_model::route::{Provider, Route};
use daybook_projections::Leases;

#[derive(Default)]
pub struct Destination {
    pub route: Route,
    /// The model that the route leads to, once that is known.
    pub resolved: Option<(Provider, String)>,
    /// Its status card takes the place of the message field.
    pub obstacle: Option<Obstacle>,
    pub local_servers: Vec<LocalServer>,
    pub policy: Policy,
    pub ceiling: Policy,
    /// Why the route and keys cannot be changed just now.
    pub lock: Option<&'static str>,
    pub activity: Activity,
    /// The images that can still be sent.
    pub leases: Leases,
}

#[derive(Clone)]
pub enum Obstacle {
    Unsaved(String),
    Damaged,
    Unavailable(Unavailable),
    OutOfCredit(Provider),
    KeyRefused(Provider),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Activity {
    #[default]
    Idle,
    Working,
    Stopping,
}
