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
/// From further away a card leaves out its summary, and its other words stop shrinking.
const SUMMARY_ZOOM_MIN: f32 = 0.8;
/// From further still it shows only its name.
const FOOTNOTE_ZOOM_MIN: f32 = 0.58;
const NAME_LINE_HEIGHT: f32 = 1.15;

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
    if zoom < FOOTNOTE_ZOOM_MIN {
        let size = (size::CAPTION / zoom).min(size::DISPLAY);
        let name = label::strong(step.title()).size(size).line_height(NAME_LINE_HEIGHT);
        // A third line would be cut in half by the card's edge.
        let name = container(name.style(label::toned(Tone::Plain)));
        let name = name.max_height((2.0 * size * NAME_LINE_HEIGHT).floor()).clip(true);
        return (marks, frame(Element::from(name)).into());
    }
    let (tone, symbol, words) = match (status, problem) {
        (Some((tone, symbol, words)), _) => (tone, Some(symbol), words),
        _ if is_next => (Tone::Plain, Some(Icon::StepForward), "Up next".into()),
        (_, Some(problem)) => (Tone::Warning, Some(Icon::TriangleAlert), problem.flaw.to_string()),
        (None, None) => (Tone::Faint, None, kinds::footnote(step)),
    };
    let has_summary = zoom >= SUMMARY_ZOOM_MIN;
    let scale = (SUMMARY_ZOOM_MIN / zoom).max(1.0);
    let heading = row![
        has_summary
            .then(|| icon(kinds::symbol(step.kind())).size(size::NOTE).style(label::toned(Tone::Accent))),
        elided(step.title()).font(font::SEMIBOLD).size(size::NOTE * scale).tone(Tone::Plain),
    ];
    let footnote = row![
        symbol.map(|symbol| icon(symbol).size(size::BODY * scale).style(label::toned(tone))),
        elided(words).size(size::BODY * scale).tone(tone),
    ];
    let lines = column![
        heading.spacing(space::TIGHT + space::HAIR).align_y(Center),
        has_summary.then(|| elided(kinds::summary(step)).tone(Tone::Muted)),
        footnote.spacing(space::TIGHT).align_y(Center),
    ];
    (marks, frame(lines.spacing(space::TIGHT).into()).into())
}
