//! A workflow, and what follows from its connections.

use std::collections::{HashMap, HashSet};

use daybook_model::route::Route;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Config, Point, Step, StepId, StepKind};

/// A draft may be incomplete or wrong in any way: [`Workflow::preflight`] says how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workflow {
    pub name: String,
    pub steps: Vec<Step>,
    /// What a newer Daybook stored, kept for it.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Workflow {
    pub fn new(name: &str, steps: Vec<Step>) -> Self {
        Self { name: name.to_owned(), steps, unknown: Map::new() }
    }

    /// The form in which drafts and pinned versions are stored.
    pub fn to_stored(&self) -> String {
        serde_json::to_string(self).expect("a workflow has only text keys")
    }

    pub fn from_stored(stored: &str) -> Option<Self> {
        serde_json::from_str(stored).ok()
    }

    pub fn step(&self, id: &StepId) -> Option<&Step> {
        self.steps.iter().find(|step| step.id == *id)
    }

    pub fn step_mut(&mut self, id: &StepId) -> Option<&mut Step> {
        self.steps.iter_mut().find(|step| step.id == *id)
    }

    pub fn goal(&self) -> &str {
        let goal = self.steps.iter().find_map(|step| match &step.config {
            Config::Goal { text } => Some(text.as_str()),
            _ => None,
        });
        goal.unwrap_or_default()
    }

    /// Each route that an AI step names, once.
    pub fn routes(&self) -> Vec<&Route> {
        let mut routes = Vec::new();
        for step in &self.steps {
            if let Config::Ai(ai) = &step.config
                && !routes.contains(&&ai.route)
            {
                routes.push(&ai.route);
            }
        }
        routes
    }

    /// Whether the two would run alike. Layout makes no difference.
    pub fn runs_like(&self, other: &Self) -> bool {
        let without_layout = |workflow: &Self| {
            let mut workflow = workflow.clone();
            workflow.steps.iter_mut().for_each(|step| step.position = Point::default());
            workflow
        };
        without_layout(self) == without_layout(other)
    }

    /// The indexes of the steps that no other step follows, Final review aside.
    pub fn leaves(&self) -> Vec<usize> {
        let followed: HashSet<_> = self.steps.iter().flat_map(|step| &step.after).collect();
        let is_leaf = |step: &Step| step.kind() != StepKind::FinalReview && !followed.contains(&step.id);
        (0..self.steps.len()).filter(|&index| is_leaf(&self.steps[index])).collect()
    }

    /// For each step, the indexes of the steps that lead straight into it. They are in the order of
    /// `steps`, whichever was connected or finishes first.
    pub fn upstream(&self) -> Vec<Vec<usize>> {
        let indexes: HashMap<_, _> = self.steps.iter().zip(0..).map(|(step, at)| (&step.id, at)).collect();
        let of = |step: &Step| {
            if step.kind() == StepKind::FinalReview {
                return self.leaves();
            }
            let mut before: Vec<usize> =
                step.after.iter().filter_map(|id| indexes.get(id).copied()).collect();
            before.sort_unstable();
            before.dedup();
            before
        };
        self.steps.iter().map(of).collect()
    }

    /// Every connection as (from, to), those into Final review included.
    pub fn connections(&self) -> Vec<(&Step, &Step)> {
        let steps = self.steps.iter().zip(self.upstream());
        steps.flat_map(|(to, from)| from.into_iter().map(move |from| (&self.steps[from], to))).collect()
    }

    /// Step indexes in the order of a step-by-step run. Steps in or behind a cycle are left out.
    pub fn order(&self) -> Vec<usize> {
        let upstream = self.upstream();
        let mut is_placed = vec![false; upstream.len()];
        let mut order = Vec::with_capacity(upstream.len());
        while let Some(next) = (0..upstream.len())
            .find(|&index| !is_placed[index] && upstream[index].iter().all(|&before| is_placed[before]))
        {
            is_placed[next] = true;
            order.push(next);
        }
        order
    }
}

/// The steps from which some path of connections leads to `step`. It is among them only in a cycle.
pub(crate) fn ancestors(upstream: &[Vec<usize>], step: usize) -> Vec<bool> {
    let mut found = vec![false; upstream.len()];
    let mut waiting = vec![step];
    while let Some(step) = waiting.pop() {
        waiting.extend(upstream[step].iter().filter(|&&before| !std::mem::replace(&mut found[before], true)));
    }
    found
}
