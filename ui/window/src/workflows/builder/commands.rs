//! Carries out the builder's commands, opens its menus, and moves about by keyboard.

use daybook_look::Icon;
use daybook_workflow::{Step, StepId, StepKind};
use iced::keyboard::key::Named;
use iced::{Point, Rectangle, Size, Vector};

use super::choices::{self, Menu, Question};
use super::{Action, Builder, Burst, Framing, Message, edits, focus_canvas};
use crate::picker::Item;
use crate::workflows::canvas::{self, Joint, Port, Selection, card};
use crate::workflows::{InWorkflows, Request};

const ZOOM_STEP: f32 = 1.25;
const NUDGE: f32 = 13.0;

impl Builder {
    pub fn offers(&self, command: InWorkflows) -> bool {
        use InWorkflows::*;
        let (can_edit, run) = (!self.progress.locks(), self.progress.run());
        match command {
            New | Import | ShowAll | Duplicate | Export | SelectAll | GoToStep => true,
            Fit | ZoomIn | ZoomOut | ActualSize | Widen => true,
            Rename | Delete | AddStep | Tidy => can_edit,
            Start(mode) => self.obstacle(mode).is_none(),
            Automation(command) => self.offers_of_automation(command),
            Advance => run.is_some_and(|run| run.next.is_some()),
            Stop => run.is_some_and(|run| run.outcome().is_none()),
            Hide => self.progress.detail().is_some(),
            Undo => can_edit && self.history.can_undo(),
            Redo => can_edit && self.history.can_redo(),
            EditStep => self.selected().is_some(),
            Connect => can_edit && self.selected().is_some_and(|step| Port::Out.is_offered_by(step.kind())),
            DuplicateSteps => can_edit && !self.selection.steps().is_empty(),
            DeleteSelected => can_edit && self.selection != Selection::NONE,
            NextProblem => self.report.problems.iter().any(|problem| problem.step.is_some()),
        }
    }

    pub fn run(&mut self, command: InWorkflows) -> Action {
        use InWorkflows::*;
        let (selection, run) = (self.selection.clone(), self.progress.run().map(|run| (run.id, run.next)));
        let mut request = None;
        match (command, run) {
            (Start(mode), _) if !self.offers(command) => self.notice = self.obstacle(mode),
            (Automation(_), _) => self.notice = self.obstacle_to_automating(),
            _ if !self.offers(command) => return Action::none(),
            (Start(mode), _) => {
                self.progress.is_starting = true;
                request = Some(Request::Start(self.id, self.history.current().clone(), mode));
            }
            (Advance, Some((run, Some(step)))) => request = Some(Request::Advance(run, step)),
            (Stop, Some((run, _))) => request = Some(Request::Stop(run)),
            (Hide, Some((run, _))) => (self.progress.hidden, request) = (Some(run), Some(Request::Hide(run))),
            (Widen, _) => request = Some(Request::Widen),
            (Undo | Redo, _) => {
                if command == Undo {
                    self.history.undo()
                } else {
                    self.history.redo()
                }
                self.is_edited = true;
                return Action::none();
            }
            (AddStep, _) => self.open_new_steps(self.joint(), None),
            (EditStep, _) => return self.edit_step(None),
            (Connect, _) => return Action::Run(self.ask(Question::Connect)),
            (GoToStep, _) => return Action::Run(self.ask(Question::GoTo)),
            (DuplicateSteps, _) => {
                self.edit(None, |workflow| edits::duplicate(workflow, selection.steps()));
                self.reveal();
            }
            (DeleteSelected, _) => return self.update(Message::Delete(selection)),
            (SelectAll, _) => {
                self.selection =
                    Selection::Steps(self.workflow().steps.iter().map(|step| step.id.clone()).collect());
            }
            (NextProblem, _) => self.next_problem(),
            (Tidy, _) => {
                self.edit(None, |workflow| {
                    workflow.tidy();
                    Ok(selection)
                });
                self.frame(Framing::Whole);
            }
            (Fit, _) => self.frame(Framing::Whole),
            (ZoomIn, _) => self.zoom(ZOOM_STEP),
            (ZoomOut, _) => self.zoom(ZOOM_STEP.recip()),
            (ActualSize, _) => self.zoom(self.camera.zoom.recip()),
            (New | Import | ShowAll | Rename | Duplicate | Export | Delete | Advance | Stop | Hide, _) => {}
        }
        // Pressing a button takes the keyboard from the canvas, where the next key is most likely meant.
        request.map_or_else(focus_canvas, Action::Refocus)
    }

    pub(super) fn select(&mut self, step: &StepId) {
        self.selection = Selection::of(step);
        self.reveal();
    }

    fn frame(&mut self, framing: Framing) {
        self.framing = framing;
        self.reveal();
    }

    pub(super) fn reveal(&mut self) {
        match (self.framing, around(self.workflow().steps.iter())) {
            // It has not been laid out yet, and comes back here once it is.
            _ if self.camera.size == Size::ZERO => return,
            (Framing::Whole, Some(all)) => return self.camera.fit(all),
            (Framing::Readable, Some(all)) => self.camera.fit_readably(all),
            _ => {}
        }
        let selected = self.workflow().steps.iter().filter(|step| self.selection.steps().contains(&step.id));
        if let Some(area) = around(selected) {
            self.camera.reveal(area);
        }
    }

    /// Selects the nearest step in the direction of an arrow key.
    pub(super) fn walk(&mut self, key: Named) {
        let (steps, heading) = (&self.workflow().steps, direction(key));
        let Some(from) = self.selection.steps().last().and_then(|id| self.workflow().step(id)) else {
            return steps.first().map(|step| step.id.clone()).into_iter().for_each(|step| self.select(&step));
        };
        let costs = steps.iter().filter_map(|step| {
            let gap = card(step).position() - card(from).position();
            let (ahead, aside) =
                (gap.x * heading.x + gap.y * heading.y, gap.x * heading.y + gap.y * heading.x);
            (ahead > 0.0).then_some((ahead + 2.0 * aside.abs(), step))
        });
        if let Some(step) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, step)| step.id.clone()) {
            self.select(&step);
        }
    }

    pub(super) fn nudge(&mut self, key: Named) {
        let selection = self.selection.clone();
        self.framing = Framing::Free;
        self.edit(Some(Burst::Nudging(selection.clone())), |workflow| {
            edits::shift(workflow, selection.steps(), direction(key) * NUDGE);
            Ok(selection)
        });
        self.reveal();
    }

    pub(super) fn open_new_steps(&mut self, joint: Joint, dropped: Option<Point>) {
        if !self.offers(InWorkflows::AddStep) {
            return;
        }
        let beside = match &joint {
            Joint::Port(step, _) | Joint::Between(step, _) => self.workflow().step(step),
            Joint::Loose => None,
        };
        let beside = beside.map(|step| Port::Out.on(card(step)) * self.camera.transformation());
        let at = dropped.or(beside).unwrap_or(super::view::UNDER_ADD_BUTTON);
        self.open_menu(Some(at), choices::new_steps(self.workflow(), &joint, dropped));
    }

    pub(super) fn open_context(&mut self, at: Point) {
        use InWorkflows::*;
        let commands: &[_] = match &self.selection {
            Selection::Connection(..) => &[(Icon::Plus, AddStep), (Icon::Trash2, DeleteSelected)],
            Selection::Steps(steps) if steps.is_empty() => &[(Icon::Network, Tidy), (Icon::Scan, Fit)],
            Selection::Steps(_) => &[
                (Icon::Pencil, EditStep),
                (Icon::Plus, AddStep),
                (Icon::Spline, Connect),
                (Icon::Copy, DuplicateSteps),
                (Icon::Trash2, DeleteSelected),
            ],
        };
        let mut choices = Vec::new();
        if self.selection == Selection::NONE && self.offers(AddStep) {
            choices = choices::new_steps(self.workflow(), &Joint::Loose, Some(at));
        }
        choices.extend(self.offered(commands));
        self.open_menu(Some(at), choices);
    }

    pub(super) fn open_more(&mut self) {
        use InWorkflows::*;
        let commands = [
            (Icon::Pencil, Rename),
            (Icon::Copy, Duplicate),
            (Icon::Download, Export),
            (Icon::Trash2, Delete),
        ];
        self.open_menu(None, self.offered(&commands));
    }

    fn offered(&self, commands: &[(Icon, InWorkflows)]) -> Vec<Item<Message>> {
        let offered = commands.iter().filter(|(_, command)| self.offers(*command));
        offered.map(|&(symbol, command)| choices::command(symbol, command)).collect()
    }

    fn open_menu(&mut self, at: Option<Point>, choices: Vec<Item<Message>>) {
        self.menu = (!choices.is_empty()).then_some(Menu { at, choices, highlighted: 0 });
    }

    /// A step added by command follows what is selected, or else the last step.
    fn joint(&self) -> Joint {
        let workflow = self.workflow();
        let selected = self.selected().filter(|step| step.kind() != StepKind::FinalReview);
        let before = selected.or_else(|| Some(&workflow.steps[*workflow.leaves().last()?]));
        match (&self.selection, before) {
            (Selection::Connection(from, to), _) => Joint::Between(from.clone(), to.clone()),
            (_, Some(step)) => Joint::Port(step.id.clone(), Port::Out),
            (_, None) => Joint::Loose,
        }
    }

    fn next_problem(&mut self) {
        let mut steps: Vec<_> =
            self.report.problems.iter().filter_map(|problem| problem.step.clone()).collect();
        steps.dedup();
        let current = steps.iter().position(|step| Some(step) == self.selection.step());
        self.select(&steps[current.map_or(0, |index| (index + 1) % steps.len())]);
    }

    fn zoom(&mut self, factor: f32) {
        let selected = self.selected().map(|step| card(step).center() * self.camera.transformation());
        self.update_canvas(canvas::Message::Zoomed(selected.unwrap_or(self.camera.middle()), factor));
    }
}

pub fn direction(key: Named) -> Vector {
    match key {
        Named::ArrowLeft => Vector::new(-1.0, 0.0),
        Named::ArrowRight => Vector::new(1.0, 0.0),
        Named::ArrowUp => Vector::new(0.0, -1.0),
        Named::ArrowDown => Vector::new(0.0, 1.0),
        _ => Vector::ZERO,
    }
}

fn around<'a>(steps: impl Iterator<Item = &'a Step>) -> Option<Rectangle> {
    steps.map(card).reduce(|area, card| area.union(&card))
}
