//! Lists the links of the last reply, so that the keyboard can follow them.

use daybook_editor::Link;
use daybook_look::Icon;
use iced::Task;

use super::dialogs::{Dialog, to_picker};
use super::{Agent, Message, transcript};
use crate::picker::{self, Item, Picker};

impl Agent {
    /// Each goes by where it leads, since a model can put any words on a link.
    pub(super) fn links(&self) -> Vec<Item<Link>> {
        let reply = self.transcript().turns.last().map(|turn| turn.reply()).unwrap_or_default();
        let item = |(link, words): (Link, String)| {
            let (icon, place) = match &link {
                Link::Note(place) | Link::Path(place) => (Icon::FileText, place.clone()),
                Link::Url(place) => (Icon::Globe, place.clone()),
            };
            let detail = if words == place { String::new() } else { words };
            Item { detail, ..Item::new(link, Some(icon), place) }
        };
        transcript::links(&reply).into_iter().map(item).collect()
    }

    pub(super) fn ask_for_link(&mut self) -> Task<Message> {
        let (picker, focus) = Picker::open("Open a link in the last reply", self.links());
        self.dialog = Some(Dialog::Link(picker));
        focus.map(to_picker)
    }

    pub(super) fn update_links(&mut self, message: picker::Message) -> Task<Message> {
        let Some(Dialog::Link(mut picker)) = self.dialog.take() else { return Task::none() };
        let task = match picker.update(message) {
            picker::Action::Run(task) => task,
            picker::Action::Narrow(query) => picker.show(picker::matching(&query, self.links().into_iter())),
            picker::Action::Pick(link) => {
                return Task::done(Message::Reader(transcript::Message::Asked(transcript::Request::Open(
                    link,
                ))));
            }
            picker::Action::Dismiss => return Task::none(),
        };
        self.dialog = Some(Dialog::Link(picker));
        task.map(to_picker)
    }
}
