//! Lays the builder out: a header, the run's bar, the canvas with its tools, and the panel.

use daybook_look::button::{self, Button};
use daybook_look::keys::{Code, Press, When, keys};
use daybook_look::{Icon, Side, Tone, elided, font, label, popover, size, space, surface};
use daybook_model::words::count;
use daybook_workflow::Mode;
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;
use iced::widget::{Row, column, container, mouse_area, opaque, pin, row, space as gap, stack};
use iced::{Center, Element, Fill, FillPortion, Point, Vector};

use super::commands::direction;
use super::{Builder, CANVAS, Message, face};
use crate::panes::slot;
use crate::workflows::canvas::{self, Canvas, Scene, Selection};
use crate::workflows::commands::Reach;
use crate::workflows::{Context, InWorkflows, library};

pub const UNDER_ADD_BUTTON: Point = Point::new(space::SMALL, size::BAR);
const PANEL_WIDTH: f32 = 320.0;
/// In a narrower tab the panel goes under the canvas, since workflows grow sideways.
const SIDE_BY_SIDE_WIDTH_MIN: f32 = 880.0;
/// In a narrower tab most buttons give up their words.
const LABELLED_WIDTH_MIN: f32 = 620.0;
const AUTOMATE_LABELLED_WIDTH_MIN: f32 = 760.0;
const PAN_STEP: f32 = 80.0;

impl Builder {
    pub fn view<'a>(&'a self, context: Context<'a>) -> Element<'a, Message> {
        let sheet = container(self.sheet()).style(surface::panel);
        let panel = keys(self.panel(context), When::Focused, |press| {
            (press.plain()? == Named::Escape).then_some(Message::BackToCanvas)
        });
        let panel = container(panel).width(Fill).height(Fill).style(surface::page);
        let body: Element<'_, _> = if context.width >= SIDE_BY_SIDE_WIDTH_MIN {
            row![sheet, surface::vertical_divider(), panel.width(PANEL_WIDTH)].into()
        } else {
            column![sheet.height(FillPortion(1)), surface::divider(), panel.height(FillPortion(1))].into()
        };
        column![self.header(context.width), surface::divider(), slot(self.run_bar()), body].into()
    }

    pub fn dialog(&self) -> Option<Element<'_, Message>> {
        self.picker.as_ref().map(|(_, picker)| picker.view().map(Message::Picker))
    }

    /// Has a button run a command, while that is on offer, and tell its keys.
    pub(super) fn wired<'a>(&self, button: Button<'a, Message>, command: InWorkflows) -> Button<'a, Message> {
        let button = button.on_press_maybe(self.offers(command).then_some(Message::Command(command)));
        command.shortcut().into_iter().fold(button, Button::shortcut)
    }

    pub(super) fn tool<'a>(&self, symbol: Icon, command: InWorkflows) -> Element<'a, Message> {
        self.wired(button::icon(symbol, command.name()), command).into()
    }

    fn header(&self, width: f32) -> Element<'_, Message> {
        let start = |mode: Mode, symbol| {
            let button = match mode {
                Mode::Run => button::primary(mode.label()).icon(symbol),
                _ if width >= LABELLED_WIDTH_MIN => button::secondary(mode.label()).icon(symbol),
                _ => button::icon(symbol, mode.label()),
            };
            // A tooltip would cover Stop, just under the pointer that has started the run.
            if self.progress.locks() {
                return button;
            }
            let tip = self.obstacle(mode).unwrap_or_else(|| super::panel::explain(mode).into());
            self.wired(button.tooltip(tip), InWorkflows::Start(mode))
        };
        let more = popover(
            button::icon(Icon::Ellipsis, "More").on_press(Message::More),
            self.menu.as_ref().filter(|menu| menu.at.is_none()).map(|menu| menu.view()),
            Side::Below,
            Message::BackToCanvas,
        );
        let content = row![
            self.tool(Icon::ChevronLeft, InWorkflows::ShowAll),
            mouse_area(elided(library::title(self.workflow())).font(font::SEMIBOLD).size(size::PROSE))
                .on_double_click(Message::Command(InWorkflows::Rename)),
            self.automate_button(width >= AUTOMATE_LABELLED_WIDTH_MIN),
            start(Mode::DryRun, Icon::FlaskConical),
            start(Mode::StepThrough, Icon::StepForward),
            start(Mode::Run, Icon::Play),
            more,
        ];
        let content = content.spacing(space::TIGHT + space::HAIR).align_y(Center);
        let header = container(content).padding([0.0, space::TIGHT + space::HAIR]);
        header.center_y(size::BAR + space::TIGHT).style(surface::page).into()
    }

    fn sheet(&self) -> Element<'_, Message> {
        let (workflow, run) = (self.workflow(), self.progress.on_canvas());
        let (marks, faces) =
            workflow.steps.iter().map(|step| face::of(step, &self.report, run, self.camera.zoom)).unzip();
        let scene = Scene {
            workflow,
            selection: &self.selection,
            camera: self.camera,
            connections: Scene::connections_of(workflow),
            marks,
            is_locked: self.progress.locks(),
        };
        let canvas = Element::from(Canvas { scene, faces }).map(Message::Canvas);
        let canvas = keys(canvas, When::Focused, |press| self.key(press)).focusable(CANVAS, |_| None);
        let menu = self.menu.as_ref().and_then(|menu| {
            let floating = popover(gap(), Some(menu.view()), Side::Below, Message::BackToCanvas);
            Some(pin(floating).position(menu.at?))
        });
        stack![canvas, self.tools(), slot(menu)].into()
    }

    fn tools(&self) -> Element<'_, Message> {
        use InWorkflows::*;
        let group = |tools: Row<'static, Message>| {
            opaque(container(tools.align_y(Center)).padding(space::HAIR).style(surface::floating))
        };
        let editing = row![
            self.wired(button::ghost("Add step").icon(Icon::Plus), AddStep),
            self.tool(Icon::Undo2, Undo),
            self.tool(Icon::Redo2, Redo),
            self.tool(Icon::Network, Tidy),
        ];
        let zoom = button::ghost(format!("{:.0}%", self.camera.zoom * 100.0)).tooltip(ActualSize.name());
        let looking = row![
            self.tool(Icon::Minus, ZoomOut),
            self.wired(zoom, ActualSize),
            self.tool(Icon::Plus, ZoomIn),
            self.tool(Icon::Scan, Fit),
            self.tool(Icon::Maximize2, Widen),
        ];
        let problems = match self.report.problems.len() {
            _ if self.progress.locks() => Some(label::chip(Tone::Muted, Some(Icon::Lock), "Locked")),
            0 => None,
            problems => {
                let words = count(problems, "problem");
                let list = Message::Canvas(canvas::Message::Selected(Selection::NONE));
                Some(group(row![button::ghost(words).icon(Icon::TriangleAlert).on_press(list)]))
            }
        };
        let notice = self.notice.as_deref().map(|notice| {
            container(surface::banner(Tone::Warning, notice, [])).padding(1).style(surface::floating)
        });
        let top = row![group(editing), gap().width(Fill), slot(problems)].align_y(Center);
        let tools = column![top, slot(notice), gap().height(Fill), group(looking)];
        tools.spacing(space::TIGHT).padding(space::SMALL).into()
    }

    fn key(&self, press: Press) -> Option<Message> {
        let command = |command| Some(Message::Command(command));
        match (press.code, press.modifiers) {
            (Code::Named(key), held) if direction(key) != Vector::ZERO => Some(match held {
                Modifiers::SHIFT => Message::Nudge(key),
                Modifiers::ALT => Message::Canvas(canvas::Message::Panned(direction(key) * -PAN_STEP)),
                _ => Message::Walk(key),
            }),
            (Code::Named(Named::Escape), _) => (self.selection != Selection::NONE)
                .then_some(Message::Canvas(canvas::Message::Selected(Selection::NONE))),
            (Code::Named(Named::Backspace), _) => command(InWorkflows::DeleteSelected),
            (Code::Character('=' | '+'), _) => command(InWorkflows::ZoomIn),
            (Code::Character('y'), Modifiers::COMMAND) => command(InWorkflows::Redo),
            _ => InWorkflows::bound_to(press, Reach::Canvas).and_then(command),
        }
    }
}
