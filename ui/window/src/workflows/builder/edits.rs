//! What each gesture does to the workflow, and where new steps are put.

use daybook_workflow::layout::{COLUMN_PITCH, ROW_PITCH};
use daybook_workflow::{Config, EditRefusal, Point, Step, StepId, StepKind, Workflow};
use iced::Vector;

use crate::workflows::canvas::{CARD, Joint, Port, Selection, card};

/// Each edit answers with what should be selected afterwards.
pub type Edited = Result<Selection, EditRefusal>;

/// Adds a step where it was `dropped`, or else beside what it joins, or else in the `middle` of the view.
/// An AI step starts with a model that the workflow already uses.
pub fn add(
    workflow: &mut Workflow,
    kind: StepKind,
    joint: &Joint,
    dropped: Option<iced::Point>,
    middle: iced::Point,
) -> Edited {
    let position_of = |step| workflow.step(step).map(|step| step.position).ok_or(EditRefusal::NoStep);
    let centre = Vector::new(CARD.width, CARD.height) * 0.5;
    let wanted = match (joint, dropped) {
        (Joint::Loose, _) => whole(dropped.unwrap_or(middle) - centre),
        (Joint::Port(_, Port::Out), Some(at)) => whole(at - Vector::new(0.0, centre.y)),
        (Joint::Port(_, Port::In), Some(at)) => whole(at - Vector::new(CARD.width, centre.y)),
        (Joint::Port(step, Port::In), None) => moved(position_of(step)?, -COLUMN_PITCH, 0),
        (Joint::Port(step, Port::Out) | Joint::Between(step, _), _) => {
            moved(position_of(step)?, COLUMN_PITCH, 0)
        }
    };
    let route = workflow.routes().pop().cloned();
    let id = workflow.add(kind, wanted)?;
    if let (Some(route), Some(Step { config: Config::Ai(ai), .. })) = (route, workflow.step_mut(&id)) {
        ai.route = route;
    }
    match joint {
        _ if kind == StepKind::FinalReview => {}
        Joint::Loose => {}
        Joint::Port(step, port) => {
            let (from, to) = port.ordered(step, &id);
            workflow.connect(from, to)?;
        }
        Joint::Between(from, to) => {
            workflow.connect(from, &id)?;
            if workflow.step(to).is_some_and(|to| to.kind() != StepKind::FinalReview) {
                workflow.disconnect(from, to)?;
                workflow.connect(&id, to)?;
            }
        }
    }
    if *joint != Joint::Loose {
        push_followers(workflow, &id);
    }
    step_aside(workflow, &id);
    Ok(Selection::of(&id))
}

/// The copies keep their inputs, and their connections among themselves.
pub fn duplicate(workflow: &mut Workflow, steps: &[StepId]) -> Edited {
    let originals: Vec<_> = steps.iter().filter_map(|id| workflow.step(id).cloned()).collect();
    let copies = originals.iter().map(|step| workflow.add(step.kind(), step.position));
    let copies = copies.collect::<Result<Vec<_>, _>>()?;
    for (original, id) in originals.iter().zip(&copies) {
        let copy = workflow.step_mut(id).ok_or(EditRefusal::NoStep)?;
        (copy.name, copy.config) = (original.name.clone(), original.config.clone());
        for before in &original.after {
            let copied = originals.iter().position(|step| step.id == *before);
            workflow.connect(copied.map_or(before, |index| &copies[index]), id)?;
        }
        step_aside(workflow, id);
    }
    Ok(Selection::Steps(copies))
}

pub fn delete(workflow: &mut Workflow, selection: &Selection) -> Edited {
    match selection {
        Selection::Connection(from, to) => workflow.disconnect(from, to)?,
        Selection::Steps(steps) => {
            // Among other steps the Goal just stays, so that everything else can go at once.
            let outcomes: Vec<_> = steps.iter().map(|step| workflow.delete(step)).collect();
            outcomes.into_iter().reduce(Result::or).unwrap_or(Ok(()))?;
        }
    }
    Ok(Selection::NONE)
}

pub fn shift(workflow: &mut Workflow, steps: &[StepId], by: Vector) {
    for step in workflow.steps.iter_mut().filter(|step| steps.contains(&step.id)) {
        step.position = moved(step.position, by.x as i32, by.y as i32);
    }
}

/// Moves what follows a new step to the right, until its connections run forwards.
fn push_followers(workflow: &mut Workflow, new: &StepId) {
    let upstream = workflow.upstream();
    let mut is_pushed: Vec<_> = workflow.steps.iter().map(|step| step.id == *new).collect();
    for step in workflow.order() {
        let pushers = upstream[step].iter().filter(|&&before| is_pushed[before]);
        let least = pushers.map(|&before| moved(workflow.steps[before].position, COLUMN_PITCH, 0).x).max();
        if let Some(x) = least.filter(|x| *x > workflow.steps[step].position.x) {
            (workflow.steps[step].position.x, is_pushed[step]) = (x, true);
        }
    }
}

/// Moves a step down until it covers no other.
fn step_aside(workflow: &mut Workflow, id: &StepId) {
    for _ in 0..workflow.steps.len() {
        let Some(area) = workflow.step(id).map(card) else { return };
        if !workflow.steps.iter().any(|other| other.id != *id && card(other).intersects(&area)) {
            return;
        }
        shift(workflow, std::slice::from_ref(id), Vector::new(0.0, ROW_PITCH as f32));
    }
}

/// A file can give any position at all.
fn moved(position: Point, right: i32, down: i32) -> Point {
    Point { x: position.x.saturating_add(right), y: position.y.saturating_add(down) }
}

fn whole(point: iced::Point) -> Point {
    Point { x: point.x.round() as i32, y: point.y.round() as i32 }
}
