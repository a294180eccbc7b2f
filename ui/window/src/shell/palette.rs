//! The command palette.

use daybook_engine::plugins::Kind;
use iced::Task;

use super::{Message, Shell};
use crate::command::Command;
use crate::picker::{self, Action, Item, Picker};

/// So many of the commands last picked head the list, until something is typed.
const PICKED_KEPT: usize = 5;

impl Shell {
    pub(super) fn open_palette(&mut self) -> Task<Message> {
        let (palette, task) = Picker::open("Type a command", self.commands(""));
        self.palette = Some(palette);
        task.map(Message::Palette)
    }

    pub(super) fn update_palette(&mut self, message: picker::Message) -> Task<Message> {
        let Some(mut palette) = self.palette.take() else { return Task::none() };
        let task = match palette.update(message) {
            Action::Dismiss => return Task::none(),
            Action::Pick(command) => {
                self.picked.retain(|earlier| *earlier != command);
                self.picked.insert(0, command);
                self.picked.truncate(PICKED_KEPT);
                return self.run(command);
            }
            Action::Narrow(query) => palette.show(self.commands(&query)),
            Action::Run(task) => task,
        };
        self.palette = Some(palette);
        task.map(Message::Palette)
    }

    fn commands(&self, query: &str) -> Vec<Item<Command>> {
        let own = Command::matching("", |command| self.offers(command));
        let added =
            [Kind::Command, Kind::Panel].into_iter().flat_map(|kind| self.plugins.palette_items(kind));
        let mut items =
            picker::matching(query, own.into_iter().chain(added.filter(|item| self.offers(item.value))));
        if query.is_empty() {
            let place = |command| self.picked.iter().position(|picked| *picked == command);
            items.sort_by_key(|item| place(item.value).unwrap_or(PICKED_KEPT));
        }
        items
    }
}
