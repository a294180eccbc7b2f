//! The one report that decides whether a workflow may start, whichever control asks.

mod checks;

use std::fmt;

use daybook_model::route::Route;

use crate::limits::STEPS_MAX;
use crate::template::BadTemplate;
use crate::{Field, Mode, StepId, StepKind, Workflow};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// In the order of the steps.
    pub problems: Vec<Problem>,
    /// The steps that need a person, with their titles.
    pub gated: Vec<(StepId, String)>,
}

/// What exists outside the workflow just now.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Availability {
    /// Each route that cannot answer, with the reason.
    pub unavailable_routes: Vec<(Route, String)>,
    /// The targets of the actions that are enabled.
    pub actions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Start(Mode),
    Automate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// `None` for the workflow as a whole.
    pub step: Option<StepId>,
    pub field: Option<Field>,
    pub flaw: Flaw,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("The workflow needs a Goal step.")]
    NoGoal,
    #[error("A workflow can have at most {STEPS_MAX} steps.")]
    TooManySteps,
    #[error("A workflow has only one {}.", .0.label())]
    OnlyOne(StepKind),
    #[error("Another step has the same ID.")]
    RepeatedId,
    #[error("It follows `{0}`, but there is no such step.")]
    NoSuchStep(StepId),
    #[error("The Goal comes first: nothing leads into it.")]
    IntoGoal,
    #[error("Nothing can follow Final review.")]
    AfterFinalReview,
    #[error("It is part of a cycle ({0}). Remove one of those connections.")]
    Cycle(String),
    #[error("It is unreachable: no connection leads to it from the Goal.")]
    Unreachable,
    #[error("No text leads into it: Terminal, Coding agent and Gmail steps hand nothing on.")]
    NoInput,
    #[error("Fill in “{}”.", .0.label())]
    Missing(Field),
    #[error("“{}” can have at most {} characters.", .0.label(), .1)]
    TooLong(Field, usize),
    #[error("“{}” must be a single line.", .0.label())]
    NotOneLine(Field),
    #[error(transparent)]
    Template(BadTemplate),
    #[error("The address must be a full one that starts with https://.")]
    NotHttps,
    #[error("Fetch reads only public pages, and this address is on this computer or a private network.")]
    NotPublic,
    #[error("Fetch does not send a user name or password. Take them out of the address.")]
    Credentials,
    #[error("Replace the starter address with the page to fetch.")]
    StarterUrl,
    #[error("The recipient must be an email address.")]
    NotAnAddress,
    #[error("The model {0} is unavailable. {1}")]
    ModelUnavailable(Route, String),
    #[error("The action “{0}” is unavailable. Enable it again, or choose another.")]
    ActionUnavailable(String),
    #[error("This step is not permitted to ask for its action. Choose the action again to permit it.")]
    NotPermitted,
}

/// Why a control is not offered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Blocked {
    #[error("{0}")]
    Problem(Problem),
    #[error("“{0}” needs a person, so this workflow cannot run unattended. Use Dry run or Step through.")]
    Gated(String),
}

impl Workflow {
    pub fn preflight(&self, availability: &Availability) -> Report {
        let gated = self.steps.iter().filter(|step| step.kind().is_gated());
        Report {
            problems: checks::all(self, availability),
            gated: gated.map(|step| (step.id.clone(), step.title().to_owned())).collect(),
        }
    }
}

impl Report {
    pub fn allows(&self, control: Control) -> Result<(), Blocked> {
        let is_unattended = matches!(control, Control::Start(Mode::Run) | Control::Automate);
        if let Some((_, title)) = self.gated.first().filter(|_| is_unattended) {
            return Err(Blocked::Gated(title.clone()));
        }
        let is_simulated = control == Control::Start(Mode::DryRun);
        match self.problems.iter().find(|problem| !(is_simulated && problem.flaw.is_only_live())) {
            Some(problem) => Err(Blocked::Problem(problem.clone())),
            None => Ok(()),
        }
    }

    pub fn problems_of<'a>(&'a self, step: &'a StepId) -> impl Iterator<Item = &'a Problem> {
        self.problems.iter().filter(move |problem| problem.step.as_ref() == Some(step))
    }
}

impl Control {
    pub const ALL: [Self; 4] =
        [Self::Start(Mode::DryRun), Self::Start(Mode::StepThrough), Self::Start(Mode::Run), Self::Automate];

    /// The name of its command.
    pub fn id(self) -> &'static str {
        match self {
            Self::Start(Mode::DryRun) => "dry-run",
            Self::Start(Mode::StepThrough) => "step",
            Self::Start(Mode::Run) => "run",
            Self::Automate => "automate",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Start(mode) => mode.label(),
            Self::Automate => "Automate",
        }
    }
}

impl Flaw {
    /// Whether a dry run, which calls no model and fetches nothing, can go ahead anyway.
    fn is_only_live(&self) -> bool {
        matches!(self, Self::ModelUnavailable(..) | Self::StarterUrl)
    }

    /// Whether it is work still to be done or something absent here, rather than a mistake. A file may
    /// have these, so that an unfinished draft can be exported and imported.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.is_only_live()
            || matches!(self, Self::Missing(_) | Self::ActionUnavailable(_) | Self::NotPermitted)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.step {
            Some(step) => write!(out, "Step `{step}`: {}", self.flaw),
            None => self.flaw.fmt(out),
        }
    }
}
