//! The vault's saved conversations, with search.

use std::time::Duration;

use daybook_engine::ThreadSummary;
use daybook_inspect::zoned;
use daybook_look::keys::{When, keys};
use daybook_look::list::{self, List};
use daybook_look::{Icon, Tone, button, elided, field, font, size, space, surface};
use daybook_model::build::Purpose;
use daybook_model::words::count;
use daybook_model::{ConversationId, Timestamp};
use iced::keyboard::key::Named;
use iced::widget::{self, Id, column, container, mouse_area, operation, row};
use iced::{Center, Element, Fill, Task, padding, task};

use super::{Action, Agent, Message as Outer};
use crate::command::{Command, InAssistant};
use crate::panes::slot;
use crate::workspace::Workspace;

const ROW_HEIGHT: f32 = 56.0;
/// A search reads every conversation, so it waits for a pause in the typing.
const SEARCH_DELAY: Duration = Duration::from_millis(150);

/// What can be done to one conversation.
pub const TOOLS: [(Icon, InAssistant); 4] = [
    (Icon::Pencil, InAssistant::Rename),
    (Icon::GitBranch, InAssistant::Fork),
    (Icon::Download, InAssistant::Export),
    (Icon::Trash2, InAssistant::Delete),
];

pub struct Threads {
    purpose: Purpose,
    query_id: Id,
    query: String,
    /// Each with the line that matched the query, if there is one. `None` until the first answer.
    found: Option<Vec<(ThreadSummary, String)>>,
    selected: usize,
    list: List,
    _searching: Option<task::Handle>,
}

#[derive(Clone)]
pub enum Message {
    Typed(String),
    Found(Vec<(ThreadSummary, String)>),
    Moved(usize),
    Hovered(usize),
    Scrolled(f32),
    Picked(ConversationId),
    Command(InAssistant),
}

impl Threads {
    pub fn selected(&self) -> Option<&ThreadSummary> {
        self.found.as_ref()?.get(self.selected).map(|(thread, _)| thread)
    }

    pub fn view<'a>(
        &'a self,
        open: ConversationId,
        lock: Option<&'a str>,
        now: Timestamp,
    ) -> Element<'a, Message> {
        let (search, none_yet) = match self.purpose {
            Purpose::Assistant => ("Search conversations", "No conversations yet"),
            Purpose::Builder => ("Search drafts", "No drafts yet"),
        };
        let query = field::input(search, &self.query)
            .id(self.query_id.clone())
            .icon(field::leading(Icon::Search))
            .on_input(Message::Typed)
            .on_submit_maybe(self.selected().map(|thread| Message::Picked(thread.id)));
        let found = self.found.as_deref().unwrap_or_default();
        let list = match (&self.found, self.query.trim()) {
            (None, _) => widget::space().into(),
            (_, "") if found.is_empty() => surface::empty_state(
                Icon::MessagesSquare,
                none_yet,
                "Those you start in this vault are kept here.",
                [],
            ),
            _ if found.is_empty() => {
                surface::empty_state(Icon::SearchX, "Nothing matches", "Try fewer words.", [])
            }
            _ => self.list.view(found.len(), Fill, Message::Scrolled, move |index| {
                self.row(index, &found[index], open, now)
            }),
        };
        let lock = lock.map(|reason| surface::banner(Tone::Muted, reason, []));
        keys(column![container(query).padding(space::SMALL), slot(lock), list], When::Focused, |press| {
            match press.plain()? {
                Named::Escape => Some(Message::Command(InAssistant::Focus)),
                Named::F2 => Some(Message::Command(InAssistant::Rename)),
                key => list::step(key, self.selected, found.len()).map(Message::Moved),
            }
        })
        .into()
    }

    fn row<'a>(
        &self,
        index: usize,
        (thread, line): &'a (ThreadSummary, String),
        open: ConversationId,
        now: Timestamp,
    ) -> Element<'a, Message> {
        let turns = count(thread.turns, "turn");
        let detail =
            format!("{} · {}", age(thread.updated_at, now), if line.is_empty() { &turns } else { line });
        let title = elided(&thread.title).tone(Tone::Plain).font(if thread.id == open {
            font::SEMIBOLD
        } else {
            font::REGULAR
        });
        let tools = TOOLS.into_iter().filter(|_| index == self.selected).filter_map(|(symbol, command)| {
            Some(
                Command::of(self.purpose, command)?
                    .icon_button(symbol)
                    .on_press(Message::Command(command))
                    .into(),
            )
        });
        let below = row![elided(detail).size(size::CAPTION).tone(Tone::Faint), widget::row(tools)];
        let face =
            button::list_row(column![title, below.align_y(Center).height(Fill)], index == self.selected)
                .padding(padding::all(space::SMALL).bottom(space::HAIR));
        mouse_area(face.height(Fill).on_press(Message::Picked(thread.id)))
            .on_move(move |_| Message::Hovered(index))
            .into()
    }
}

impl Agent {
    pub(super) fn toggle_threads(&mut self) -> Task<Outer> {
        if self.threads.take().is_some() {
            return self.composer.focus();
        }
        let (list, query_id) = (List::new(ROW_HEIGHT), Id::unique());
        let focus = operation::focus(query_id.clone());
        self.threads = Some(Threads {
            purpose: self.purpose,
            query_id,
            query: String::new(),
            found: None,
            selected: 0,
            list,
            _searching: None,
        });
        Task::batch([self.list_threads(), focus])
    }

    pub(super) fn list_threads(&mut self) -> Task<Outer> {
        let Some(threads) = &mut self.threads else { return Task::none() };
        let (engine, here, query) =
            (self.engine.clone(), self.engine.vault_id(&self.vault), threads.query.trim().to_owned());
        let purpose = self.purpose;
        let listing = async move {
            if query.is_empty() {
                return Ok(engine
                    .threads_for(purpose)
                    .await?
                    .into_iter()
                    .map(|thread| (thread, String::new()))
                    .collect());
            }
            tokio::time::sleep(SEARCH_DELAY).await;
            engine.search_threads_for(purpose, &query).await
        };
        let (listing, handle) = Task::perform(listing, move |found| match found {
            Ok(found) => Outer::Threads(Message::Found(
                found.into_iter().filter(|(thread, _)| thread.vault == here).collect(),
            )),
            Err(error) => Outer::Failed(error.to_string()),
        })
        .abortable();
        threads._searching = Some(handle.abort_on_drop());
        listing
    }

    pub(super) fn update_threads(&mut self, message: Message, workspace: &Workspace) -> Action {
        let Some(threads) = &mut self.threads else { return Action::Run(Task::none()) };
        match message {
            Message::Command(command) => return self.run(command, workspace),
            Message::Picked(id) => return Action::Run(self.switch_to(id)),
            Message::Typed(query) => {
                (threads.query, threads.selected) = (query, 0);
                return Action::Run(Task::batch([threads.list.reveal(0), self.list_threads()]));
            }
            Message::Moved(index) => {
                threads.selected = index;
                return Action::Run(threads.list.reveal(index));
            }
            Message::Found(found) => {
                threads.selected = threads.selected.min(found.len().saturating_sub(1));
                threads.found = Some(found);
            }
            Message::Hovered(index) => threads.selected = index,
            Message::Scrolled(offset) => threads.list.offset = offset,
        }
        Action::Run(Task::none())
    }
}

/// The time for today, and the date for any other day.
fn age(then: Timestamp, now: Timestamp) -> String {
    let zone = crate::zone::local();
    let (then, now) = (zoned(then, &zone), zoned(now, &zone));
    then.strftime(if then.date() == now.date() { "Today, %H:%M" } else { "%-d %b %Y" }).to_string()
}
