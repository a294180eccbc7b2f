//! What a step's card says.

use daybook_look::{Icon, Tone, elided, font, icon, label, size, space};
use daybook_projections::{RunView, StepState};
use daybook_workflow::{Report, Step};
use iced::widget::{column, container, row};
use iced::{Center, Element, Fill, padding};

use crate::workflows::canvas::Marks;
use crate::workflows::inspector::status;
use crate::workflows::kinds;

/// Clear of the rail.
const INDENT: f32 = 22.0;
/// From further away a card shows only its name, large enough to read.
const DETAILED_ZOOM_MIN: f32 = 0.5;

pub fn of<'a, Message: 'a>(
    step: &'a Step,
    report: &Report,
    run: Option<&RunView>,
    zoom: f32,
) -> (Marks, Element<'a, Message>) {
    let problem = report.problems_of(&step.id).next();
    let view = run.and_then(|run| run.step(&step.id)).filter(|view| view.state != StepState::NotStarted);
    let is_next = run.and_then(|run| Some(&run.shape.steps[run.next?].id)) == Some(&step.id);
    let status = view.map(status);
    let marks = Marks { rail: status.as_ref().map(|(tone, ..)| *tone), has_problem: problem.is_some() };
    let frame = |words| container(words).padding(padding::left(INDENT).right(space::MEDIUM)).center_y(Fill);
    if zoom < DETAILED_ZOOM_MIN {
        let name = label::strong(step.title()).size(size::DISPLAY).line_height(1.15);
        return (marks, frame(Element::from(name.style(label::toned(Tone::Plain)))).into());
    }
    let (tone, symbol, words) = match (status, problem) {
        (Some((tone, symbol, words)), _) => (tone, Some(symbol), words),
        _ if is_next => (Tone::Plain, Some(Icon::StepForward), "Up next".into()),
        (_, Some(problem)) => (Tone::Warning, Some(Icon::TriangleAlert), problem.flaw.to_string()),
        (None, None) => (Tone::Faint, None, kinds::footnote(step)),
    };
    let heading = row![
        icon(kinds::symbol(step.kind())).size(size::NOTE).style(label::toned(Tone::Accent)),
        elided(step.title()).font(font::SEMIBOLD).size(size::NOTE).tone(Tone::Plain),
    ];
    let footnote = row![
        symbol.map(|symbol| icon(symbol).size(size::BODY).style(label::toned(tone))),
        elided(words).tone(tone),
    ];
    let lines = column![
        heading.spacing(space::TIGHT + space::HAIR).align_y(Center),
        elided(kinds::summary(step)).tone(Tone::Muted),
        footnote.spacing(space::TIGHT).align_y(Center),
    ];
    (marks, frame(lines.spacing(space::TIGHT).into()).into())
}
