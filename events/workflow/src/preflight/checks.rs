//! What the preflight report looks for.

use daybook_model::internet::is_public;

use super::{Availability, Flaw, Problem};
use crate::editing::is_single;
use crate::graph::ancestors;
use crate::limits::{FIELD_CHARACTERS_MAX, NAME_CHARACTERS_MAX, STEPS_MAX};
use crate::starter::STARTER_URL;
use crate::{ActionStep, Config, Field, Step, StepKind, Workflow, template};

pub(super) fn all(workflow: &Workflow, availability: &Availability) -> Vec<Problem> {
    let overall = |field, flaw| Problem { step: None, field, flaw };
    if workflow.steps.len() > STEPS_MAX {
        return vec![overall(None, Flaw::TooManySteps)];
    }
    let steps = workflow.steps.iter().enumerate();
    let mut repeated =
        steps.filter(|(index, step)| workflow.steps[..*index].iter().any(|other| other.id == step.id));
    // Until IDs are unique, nobody can say what a connection means.
    if let Some((_, step)) = repeated.next() {
        return vec![Problem { step: Some(step.id.clone()), field: None, flaw: Flaw::RepeatedId }];
    }
    let mut problems = Vec::new();
    problems.extend(length(Field::Name, &workflow.name).map(|flaw| overall(Some(Field::Name), flaw)));
    let goal = workflow.steps.iter().position(|step| step.kind() == StepKind::Goal);
    problems.extend(goal.is_none().then(|| overall(None, Flaw::NoGoal)));

    let upstream = workflow.upstream();
    let ancestors: Vec<_> = (0..upstream.len()).map(|step| ancestors(&upstream, step)).collect();
    for (index, step) in workflow.steps.iter().enumerate() {
        let mut found = |field, flaw| problems.push(Problem { step: Some(step.id.clone()), field, flaw });
        let earlier = &workflow.steps[..index];
        if is_single(step.kind()) && earlier.iter().any(|other| other.kind() == step.kind()) {
            found(None, Flaw::OnlyOne(step.kind()));
        } else if let Some(flaw) = connections(workflow, index, goal, &ancestors) {
            found(Some(Field::After), flaw);
        }
        for &field in [Field::Name].iter().chain(Field::of(step.kind())) {
            let too_long = step.text(field).and_then(|text| length(field, text));
            if let Some(flaw) = too_long.or_else(|| setting(step, field, availability)) {
                found(Some(field), flaw);
            }
        }
    }
    problems
}

fn connections(
    workflow: &Workflow,
    index: usize,
    goal: Option<usize>,
    ancestors: &[Vec<bool>],
) -> Option<Flaw> {
    let step = &workflow.steps[index];
    for id in &step.after {
        match workflow.step(id).map(Step::kind) {
            None => return Some(Flaw::NoSuchStep(id.clone())),
            Some(StepKind::FinalReview) => return Some(Flaw::AfterFinalReview),
            Some(_) => {}
        }
    }
    match step.kind() {
        StepKind::FinalReview => None,
        _ if ancestors[index][index] => {
            let cycle =
                (0..ancestors.len()).filter(|&other| ancestors[index][other] && ancestors[other][index]);
            let ids: Vec<_> = cycle.map(|other| workflow.steps[other].id.as_str()).collect();
            Some(Flaw::Cycle(ids.join(", ")))
        }
        StepKind::Goal => (!step.after.is_empty()).then_some(Flaw::IntoGoal),
        _ if !ancestors[index][goal?] => Some(Flaw::Unreachable),
        kind if kind == StepKind::WriteNote || step.is_gmail_draft() => {
            let mut before = step.after.iter().filter_map(|id| workflow.step(id));
            before.all(|before| !before.hands_on()).then_some(Flaw::NoInput)
        }
        _ => None,
    }
}

fn length(field: Field, text: &str) -> Option<Flaw> {
    let most = if field == Field::Name { NAME_CHARACTERS_MAX } else { FIELD_CHARACTERS_MAX };
    text.chars().nth(most).map(|_| Flaw::TooLong(field, most))
}

fn setting(step: &Step, field: Field, availability: &Availability) -> Option<Flaw> {
    let text = step.text(field).unwrap_or_default().trim();
    let is_required = match field {
        Field::Text | Field::Instructions | Field::Url | Field::Path | Field::Target | Field::Command => true,
        Field::Recipient | Field::Subject if !step.is_gmail_draft() => return None,
        Field::Recipient | Field::Subject => true,
        _ => false,
    };
    match (&step.config, field) {
        _ if is_required && text.is_empty() => Some(Flaw::Missing(field)),
        (_, Field::Url | Field::Recipient | Field::Subject) if text.contains(char::is_control) => {
            Some(Flaw::NotOneLine(field))
        }
        (_, Field::Url) if text == STARTER_URL => Some(Flaw::StarterUrl),
        (_, Field::Url) => address(text),
        (_, Field::Path) => template::check(text).err().map(Flaw::Template),
        (_, Field::Recipient) => (!text.contains('@')).then_some(Flaw::NotAnAddress),
        (Config::Ai(ai), Field::Route) => {
            let (route, reason) =
                availability.unavailable_routes.iter().find(|(route, _)| *route == ai.route)?;
            Some(Flaw::ModelUnavailable(route.clone(), reason.clone()))
        }
        (Config::Action(ActionStep { target, label, .. }), Field::Target) => {
            let name = if label.is_empty() { target } else { label };
            (!availability.actions.contains(target)).then(|| Flaw::ActionUnavailable(name.clone()))
        }
        (Config::Action(action), Field::Permitted) => {
            (!action.permitted && !action.target.is_empty()).then_some(Flaw::NotPermitted)
        }
        _ => None,
    }
}

/// Only what can be read off it. Where a name leads is checked when it is fetched.
fn address(url: &str) -> Option<Flaw> {
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => authority.split(':').next(),
    };
    let host = host.unwrap_or_default().trim_end_matches('.');
    let is_local = host.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"));
    if authority.contains('@') {
        Some(Flaw::Credentials)
    } else if !scheme.eq_ignore_ascii_case("https") || host.is_empty() || authority.contains(' ') {
        Some(Flaw::NotHttps)
    } else {
        (is_local || host.parse().is_ok_and(|address| !is_public(address))).then_some(Flaw::NotPublic)
    }
}
