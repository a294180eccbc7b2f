//! The list of workflows.

use daybook_look::{Icon, Tone, button, elided, font, icon, label, size, space, surface};
use daybook_model::WorkflowId;
use daybook_model::words::count;
use daybook_projections::Workflows as Stored;
use daybook_workflow::Workflow;
use iced::widget::{Column, Id, Row, center_x, column, container, row};
use iced::{Center, Element, Fill};

use super::automation::{self, OfAutomation, Schedules};
use super::builder::standing;
use super::drafts::Drafts;
use super::{InWorkflows, Message, kinds};

pub const NEW: Id = Id::new("new-workflow");
pub const UNREADABLE: &str = "Unreadable workflow";
const WIDTH: f32 = 720.0;
/// How many of a workflow's steps its row has an icon for.
const SYMBOLS_SHOWN: usize = 6;

pub fn view<'a>(drafts: &'a Drafts, stored: &'a Stored, schedules: &Schedules) -> Element<'a, Message> {
    let new = button::primary("New workflow").icon(Icon::Plus).id(NEW);
    let new = new.on_press(Message::Command(InWorkflows::New));
    let all = drafts.all();
    if all.is_empty() && stored.unreadable.is_empty() {
        let advice = "A workflow joins steps, such as asking a model and writing a note, \
                      to run when you ask or on a schedule.";
        return surface::empty_state(Icon::Workflow, "No workflows yet", advice, [new.into()]);
    }
    let import = button::secondary("Import…").on_press(Message::Command(InWorkflows::Import));
    let manage = Message::Command(InWorkflows::Automation(OfAutomation::ManageAll));
    let manage = (!schedules.all().is_empty()).then(|| button::secondary("Automations").on_press(manage));
    // In a narrow pane the buttons go below the title.
    let buttons = row![manage, import, new].spacing(space::SMALL).wrap();
    let heading = row![label::title("Workflows"), buttons].spacing(space::LARGE).align_y(Center).wrap();
    let rows = all.into_iter().map(|(id, workflow)| entry(id, workflow, stored, schedules));
    let rows = Column::with_children(rows.chain(stored.unreadable.iter().copied().map(unreadable)));
    let page = column![heading, rows.spacing(space::SMALL)];
    surface::scroll(center_x(page.spacing(space::LARGE).max_width(WIDTH)).padding(space::SECTION)).into()
}

pub fn title(workflow: &Workflow) -> &str {
    Some(workflow.name.trim()).filter(|name| !name.is_empty()).unwrap_or("Untitled workflow")
}

fn entry<'a>(
    id: WorkflowId,
    workflow: &'a Workflow,
    stored: &Stored,
    schedules: &Schedules,
) -> Element<'a, Message> {
    let symbols = workflow.steps.iter().take(SYMBOLS_SHOWN).map(|step| {
        icon(kinds::symbol(step.kind())).size(size::BODY).style(label::toned(Tone::Faint)).into()
    });
    let facts = Row::with_children(symbols).push(label::caption(count(workflow.steps.len(), "step")));
    let facts = facts.push(schedules.get(id).map(|automation| automation::status(automation)));
    // A run's detail goes when Daybook closes, but an automation's history stays.
    let failed = || label::chip(Tone::Danger, Some(Icon::CircleAlert), "Last run failed");
    let latest = stored.latest_run(id).map(|run| standing(run));
    let facts = facts.push(latest.or_else(|| schedules.last_run_failed(id).then(failed)));
    let words = column![
        elided(title(workflow)).font(font::SEMIBOLD).size(size::PROSE).tone(Tone::Plain),
        elided(workflow.goal()).tone(Tone::Muted),
        facts.spacing(space::TIGHT + space::HAIR).align_y(Center).wrap(),
    ];
    let open = button::list_row(words.spacing(space::TIGHT), false).on_press(Message::Open(id));
    let is_locked = stored.is_locked(id);
    let tools = row![
        tool(id, Icon::Pencil, InWorkflows::Rename, !is_locked),
        tool(id, Icon::Copy, InWorkflows::Duplicate, true),
        tool(id, Icon::Download, InWorkflows::Export, true),
        tool(id, Icon::Trash2, InWorkflows::Delete, !is_locked),
    ];
    let content = row![button::focusable(open, Message::Open(id)), tools];
    container(content.spacing(space::TIGHT).align_y(Center))
        .padding(space::SMALL)
        .style(surface::raised)
        .into()
}

fn unreadable<'a>(id: WorkflowId) -> Element<'a, Message> {
    let words =
        column![label::strong(UNREADABLE), label::muted("Its key is missing, or a newer Daybook saved it.")];
    surface::card(row![words.width(Fill), tool(id, Icon::Trash2, InWorkflows::Delete, true)].align_y(Center))
        .into()
}

fn tool<'a>(id: WorkflowId, symbol: Icon, command: InWorkflows, is_enabled: bool) -> Element<'a, Message> {
    button::icon(symbol, command.name())
        .on_press_maybe(is_enabled.then_some(Message::For(id, command)))
        .into()
}
