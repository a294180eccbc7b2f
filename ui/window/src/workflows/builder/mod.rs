//! One open workflow: its canvas, its inspector and its run.

mod automation;
mod choices;
mod commands;
mod edits;
pub mod face;
mod history;
mod panel;
mod run;
mod view;

use std::sync::Arc;

use daybook_backends::routes::LocalServer;
use daybook_model::WorkflowId;
use daybook_model::route::Route;
use daybook_projections::Workflows as Stored;
use daybook_workflow::{
    Availability, Config, EditRefusal, Field, GMAIL_DRAFT, Report, Step, StepId, StepKind, Workflow,
};
use iced::keyboard::key::Named;
use iced::widget::{Id, operation};
use iced::{Point, Task};

use super::actions::Chosen;
use super::automation::Standing;
use super::canvas::{self, Camera, Joint, Selection};
use super::inspector::{self, Inspector};
use super::{Action, InWorkflows, Request};
use crate::picker::{self, Item, Picker};
use choices::{Menu, Question};
use history::History;
use run::Progress;
pub use run::standing;

pub const CANVAS: Id = Id::new("workflow-canvas");

pub struct Builder {
    pub id: WorkflowId,
    pub automation: Option<Standing>,
    history: History<Burst>,
    /// The version that the report, the selection and the inspector were last brought in line with.
    shown: Arc<Workflow>,
    is_edited: bool,
    availability: Availability,
    /// The routes that `availability` was asked for.
    checked: Option<Vec<Route>>,
    report: Report,
    servers: Vec<LocalServer>,
    progress: Progress,
    selection: Selection,
    camera: Camera,
    framing: Framing,
    inspector: Inspector,
    menu: Option<Menu>,
    picker: Option<(Question, Picker<Message>)>,
    /// Why the last thing that was asked for did not happen.
    notice: Option<String>,
}

/// What the camera does when the workflow or the canvas changes size.
#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Readable,
    /// The user asked to see it all, however small.
    Whole,
    /// The user has moved it.
    Free,
}

#[derive(PartialEq)]
enum Burst {
    Typing(StepId, Field),
    Nudging(Selection),
}

#[derive(Clone, Debug)]
pub enum Message {
    Command(InWorkflows),
    Canvas(canvas::Message),
    Inspector(inspector::Message),
    Picker(picker::Message),
    Ask(Request),
    /// With where in view it was dropped.
    Add(StepKind, Joint, Option<Point>),
    Delete(Selection),
    Show(StepId, Option<Field>),
    Walk(Named),
    Nudge(Named),
    More,
    Highlighted(usize),
    ShowRun,
    BackToCanvas,
}

impl Builder {
    pub fn new(id: WorkflowId, draft: Arc<Workflow>) -> Self {
        Self {
            id,
            automation: None,
            history: History::new(draft.clone()),
            shown: draft,
            is_edited: false,
            availability: Availability::default(),
            checked: None,
            report: Report::default(),
            servers: Vec::new(),
            progress: Progress::default(),
            selection: Selection::NONE,
            camera: Camera::default(),
            framing: Framing::Readable,
            inspector: Inspector::default(),
            menu: None,
            picker: None,
            notice: None,
        }
    }

    pub fn take_edited(&mut self) -> Option<Arc<Workflow>> {
        std::mem::take(&mut self.is_edited).then(|| self.history.current().clone())
    }

    /// Takes in the draft, which may have been changed elsewhere, and the state of its run.
    pub fn follow(&mut self, draft: &Arc<Workflow>, stored: &Stored) -> Option<Action> {
        self.history.record(draft.clone(), None);
        if self.shown != *self.history.current() {
            self.shown = self.history.current().clone();
            self.report = self.shown.preflight(&self.availability);
            self.selection = self.selection.within(&self.shown);
        }
        if let Some(step) = self.progress.follow(self.id, &self.shown, stored, &self.selection) {
            self.select(&step);
        }
        let step = self.selection.step().and_then(|id| self.shown.step(id));
        let output = step.and_then(|step| self.progress.output(&step.id));
        self.inspector.show(step, output.map(|view| view.output.as_str()));

        let routes = Some(self.shown.routes().into_iter().cloned().collect());
        let is_new = self.checked != routes;
        self.checked = routes;
        is_new.then(|| Action::Ask(Request::Check(self.shown.clone())))
    }

    pub fn recheck(&mut self) {
        self.checked = None;
    }

    pub fn checked(&mut self, availability: Availability) {
        self.report = self.shown.preflight(&availability);
        self.availability = availability;
    }

    pub fn found(&mut self, servers: Vec<LocalServer>) -> Action {
        self.servers = servers;
        self.narrow()
    }

    pub fn choose_action(&mut self, chosen: Chosen) -> Action {
        let next = if chosen.target == GMAIL_DRAFT { Field::Recipient } else { Field::Target };
        self.update_inspector(inspector::Message::Action(chosen));
        self.edit_step(Some(next))
    }

    pub fn started(&mut self, outcome: Result<(), String>) {
        self.progress.is_starting = false;
        self.notice = outcome.err();
        self.recheck();
    }

    pub fn close_menu(&mut self) {
        (self.menu, self.notice) = (None, None);
    }

    pub fn update(&mut self, message: Message) -> Action {
        if !matches!(message, Message::Highlighted(_) | Message::Canvas(canvas::Message::Resized(_))) {
            self.close_menu();
        }
        match message {
            Message::Command(command) => return self.run(command),
            Message::Canvas(message) => return self.update_canvas(message),
            Message::Inspector(inspector::Message::ChooseModel) => {
                let finding = Task::done(super::Message::Ask(Request::FindLocalServers));
                return Action::Run(Task::batch([self.ask(Question::Model), finding]));
            }
            Message::Inspector(inspector::Message::Copy) => {
                let view = self.selection.step().and_then(|step| self.progress.output(step));
                return Action::Run(
                    view.map_or_else(Task::none, |view| iced::clipboard::write(view.output.clone())),
                );
            }
            Message::Ask(request) | Message::Inspector(inspector::Message::Ask(request)) => {
                return Action::Ask(request);
            }
            Message::Inspector(message) => self.update_inspector(message),
            Message::Picker(message) => return self.update_picker(message),
            Message::Add(kind, joint, dropped) => {
                let camera = self.camera;
                let (dropped, middle) =
                    (dropped.map(|at| camera.on_sheet(at)), camera.on_sheet(camera.middle()));
                if self.edit(None, |workflow| edits::add(workflow, kind, &joint, dropped, middle)) {
                    self.reveal();
                    return self.edit_step(None);
                }
            }
            Message::Delete(selection) => {
                self.edit(None, |workflow| edits::delete(workflow, &selection));
                return focus_canvas();
            }
            Message::Show(step, field) => {
                self.select(&step);
                return field.map_or_else(focus_canvas, |field| self.edit_step(Some(field)));
            }
            Message::Walk(key) => self.walk(key),
            Message::Nudge(key) => self.nudge(key),
            Message::More => self.open_more(),
            Message::Highlighted(index) => self.menu.iter_mut().for_each(|menu| menu.highlighted = index),
            Message::ShowRun => self.progress.hidden = None,
            Message::BackToCanvas => return focus_canvas(),
        }
        Action::none()
    }

    fn update_canvas(&mut self, message: canvas::Message) -> Action {
        use canvas::Message::*;
        if matches!(message, Panned(_) | Zoomed(..) | Moved(..) | Add(..)) {
            self.framing = Framing::Free;
        }
        match message {
            Resized(size) => {
                self.camera.size = size;
                self.reveal();
            }
            Panned(by) => self.camera.offset += by,
            Zoomed(about, factor) => self.camera.zoom_about(about, factor),
            Selected(selection) => self.selection = selection,
            Opened(step) => {
                self.select(&step);
                return self.edit_step(None);
            }
            Moved(steps, by) => {
                self.edit(None, |workflow| {
                    edits::shift(workflow, &steps, by);
                    Ok(Selection::Steps(steps))
                });
            }
            Linked(from, to) => {
                self.edit(None, |workflow| workflow.connect(&from, &to).map(|()| Selection::of(&to)));
            }
            Add(at, joint) => self.open_new_steps(joint, Some(at)),
            Extend(joint) => self.open_new_steps(joint, None),
            Menu(at, selection) => {
                self.selection = selection;
                self.open_context(at);
            }
        }
        Action::none()
    }

    fn update_inspector(&mut self, message: inspector::Message) {
        let Some(mut step) = self.selected().cloned() else { return };
        if let Some(flaw) = message.excess() {
            self.notice = Some(flaw.to_string());
            return;
        }
        let burst =
            self.inspector.update(message, &mut step).map(|field| Burst::Typing(step.id.clone(), field));
        if self.selected() != Some(&step) {
            self.edit(burst, |workflow| {
                *workflow.step_mut(&step.id).ok_or(EditRefusal::NoStep)? = step.clone();
                Ok(Selection::of(&step.id))
            });
        }
    }

    fn update_picker(&mut self, message: picker::Message) -> Action {
        let Some((_, picker)) = &mut self.picker else { return Action::none() };
        match picker.update(message) {
            picker::Action::Run(task) => Action::Run(task.map(from_picker)),
            picker::Action::Narrow(_) => self.narrow(),
            picker::Action::Pick(message) => {
                self.picker = None;
                self.update(message)
            }
            picker::Action::Dismiss => {
                self.picker = None;
                Action::none()
            }
        }
    }

    fn ask(&mut self, question: Question) -> Task<super::Message> {
        let (picker, task) = Picker::open(question.prompt(), self.answers(question));
        self.picker = Some((question, picker));
        task.map(from_picker)
    }

    fn narrow(&mut self) -> Action {
        let Some((question, mut picker)) = self.picker.take() else { return Action::none() };
        let task = picker.show(picker::matching(picker.query(), self.answers(question).into_iter()));
        self.picker = Some((question, picker));
        Action::Run(task.map(from_picker))
    }

    fn answers(&self, question: Question) -> Vec<Item<Message>> {
        match (question, self.selected()) {
            (Question::GoTo, _) => choices::steps(self.workflow()),
            (Question::Connect, Some(step)) => choices::connections(self.workflow(), step),
            (Question::Model, Some(Step { config: Config::Ai(ai), .. })) => {
                let is_available =
                    self.availability.unavailable_routes.iter().all(|(route, _)| *route != ai.route);
                choices::models(&ai.route, is_available, &self.servers)
            }
            _ => Vec::new(),
        }
    }

    /// Every change to the workflow but an undo comes through here. Returns whether it was made.
    fn edit(&mut self, burst: Option<Burst>, change: impl FnOnce(&mut Workflow) -> edits::Edited) -> bool {
        if self.progress.locks() {
            self.notice = Some(run::LOCKED.into());
            return false;
        }
        let mut workflow = self.workflow().clone();
        match change(&mut workflow) {
            Ok(selection) => {
                self.history.record(Arc::new(workflow), burst);
                (self.selection, self.is_edited) = (selection, true);
                true
            }
            Err(refusal) => {
                self.notice = Some(refusal.to_string());
                false
            }
        }
    }

    fn edit_step(&self, field: Option<Field>) -> Action {
        if self.progress.locks() {
            let waits = self.selection.step().and_then(|step| self.progress.output(step)?.approval);
            return Action::Run(waits.map_or_else(Task::none, |_| operation::focus(inspector::GATE)));
        }
        let field = field.or(self.selected().map(inspector::main_field));
        Action::Run(field.map_or_else(Task::none, |field| operation::focus(inspector::field_id(field))))
    }

    fn workflow(&self) -> &Workflow {
        self.history.current()
    }

    fn selected(&self) -> Option<&Step> {
        self.workflow().step(self.selection.step()?)
    }
}

fn focus_canvas() -> Action {
    Action::Run(operation::focus(CANVAS))
}

fn from_picker(message: picker::Message) -> super::Message {
    super::Message::Builder(Message::Picker(message))
}
