//! A window that holds nothing but a Timeline. It opens no profile, so it runs beside Daybook or without it.

use std::path::PathBuf;

use daybook_look::keys::{Code, When, keys};
use iced::keyboard::key::Named;
use iced::widget::stack;
use iced::{Element, Size, Task, Theme};

use super::open::{self, Opening};
use super::{Action, Context, InTimeline, Request, Viewer};
use crate::command::Command;
use crate::picker::{self, Item, Picker};
use crate::saved::Appearance;

const CONTEXT: Context = Context { has_live_log: false, has_side_panes: false };

pub struct Alone {
    viewer: Viewer,
    opening: Option<Opening>,
    palette: Option<Picker<Command>>,
    pub appearance: Appearance,
    size: Size,
}

#[derive(Clone)]
pub enum Message {
    Viewer(super::Message),
    Opening(open::Message),
    Palette(picker::Message),
    Command(Command),
    Resized(Size),
    Focus { backwards: bool },
}

impl Alone {
    pub fn new(path: PathBuf, size: Size) -> (Self, Task<Message>) {
        let (mut viewer, task) = Viewer::of_path(path);
        let task = Task::batch([task, viewer.settle(size)]).map(Message::Viewer);
        (Self { viewer, opening: None, palette: None, appearance: Appearance::default(), size }, task)
    }

    pub fn title(&self) -> String {
        format!("{} – Timeline – Daybook", self.viewer.title())
    }

    pub fn update(&mut self, message: Message) -> Task<Message> {
        let handled = self.handle(message);
        Task::batch([handled, self.viewer.settle(self.size).map(Message::Viewer)])
    }

    pub fn view(&self, theme: &Theme) -> Element<'_, Message> {
        let dialog = (self.palette.as_ref().map(|palette| palette.view().map(Message::Palette)))
            .or_else(|| Some(self.opening.as_ref()?.view().map(Message::Opening)))
            .or_else(|| Some(self.viewer.dialog()?.map(Message::Viewer)));
        let viewer = self.viewer.view(CONTEXT, theme).map(Message::Viewer);
        let viewer = keys(viewer, When::First, |press| {
            Command::bound_to(press).find(|command| self.offers(*command)).map(Message::Command)
        });
        keys(stack![viewer.inert(dialog.is_some()), dialog], When::Unhandled, |press| {
            (press.code == Code::Named(Named::Tab))
                .then_some(Message::Focus { backwards: press.modifiers.shift() })
        })
        .into()
    }

    fn handle(&mut self, message: Message) -> Task<Message> {
        match message {
            Message::Command(command) => return self.run(command),
            Message::Resized(size) => self.size = size,
            Message::Focus { backwards: true } => return daybook_look::focus::previous(),
            Message::Focus { backwards: false } => return daybook_look::focus::next(),
            Message::Viewer(message) => match self.viewer.update(message) {
                Action::Run(task) => return task.map(Message::Viewer),
                Action::Ask(Request::OpenBundle) => return self.run(Command::OpenBundle),
                Action::Ask(Request::ShowLive | Request::Widen) => {}
            },
            Message::Opening(message) => match self.opening.as_mut().map(|opening| opening.update(message)) {
                Some(open::Action::Run(task)) => return task.map(Message::Opening),
                Some(open::Action::Open(path)) => {
                    let (viewer, task) = Viewer::of_path(path);
                    (self.viewer, self.opening) = (viewer, None);
                    return task.map(Message::Viewer);
                }
                Some(open::Action::Dismiss) | None => self.opening = None,
            },
            Message::Palette(message) => {
                let Some(mut palette) = self.palette.take() else { return Task::none() };
                let task = match palette.update(message) {
                    picker::Action::Dismiss => return Task::none(),
                    picker::Action::Pick(command) => return self.run(command),
                    picker::Action::Narrow(query) => palette.show(self.commands(&query)),
                    picker::Action::Run(task) => task,
                };
                self.palette = Some(palette);
                return task.map(Message::Palette);
            }
        }
        Task::none()
    }

    fn run(&mut self, command: Command) -> Task<Message> {
        match command {
            Command::Timeline(command) => self.handle(Message::Viewer(super::Message::Command(command))),
            Command::Quit => iced::exit(),
            Command::Palette => {
                let (palette, task) = Picker::open("Type a command", self.commands(""));
                self.palette = Some(palette);
                task.map(Message::Palette)
            }
            Command::OpenBundle => {
                let (opening, task) = Opening::new();
                self.opening = Some(opening);
                task
            }
            Command::Appearance(appearance) => {
                self.appearance = appearance;
                Task::none()
            }
            _ => Task::none(),
        }
    }

    fn offers(&self, command: Command) -> bool {
        match command {
            Command::Timeline(command) => command != InTimeline::Widen && self.viewer.offers(command),
            _ => matches!(
                command,
                Command::Palette | Command::OpenBundle | Command::Appearance(_) | Command::Quit
            ),
        }
    }

    fn commands(&self, query: &str) -> Vec<Item<Command>> {
        Command::matching(query, |command| self.offers(command))
    }
}
