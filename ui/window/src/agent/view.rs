//! The Agent panel: its header, the conversation or the list of them, and the composer.

use daybook_look::{Icon, Side, Tone, button, elided, icon, label, menu, popover, size, space, surface};
use daybook_model::agent::NOT_SANDBOXED;
use daybook_model::build::Purpose;
use iced::widget::{self, center, column, container, row};
use iced::{Center, Element, Fill, Theme, padding};

use super::composer::Activity;
use super::threads::TOOLS;
use super::{Agent, Message, Surface};
use crate::command::{Command, InAssistant};
use crate::command_menu;
use crate::panes::slot;
use crate::workspace::Workspace;

const MENU_WIDTH: f32 = 280.0;
const SUGGESTIONS_WIDTH: f32 = 320.0;
const ABOUT_A_NOTE: [(Icon, &str); 3] = [
    (Icon::AlignLeft, "Summarise this note"),
    (Icon::SpellCheck, "Fix the spelling and grammar in this note"),
    (Icon::Link, "Find notes related to this one"),
];
const ABOUT_THE_VAULT: [(Icon, &str); 3] = [
    (Icon::Library, "What are my notes mostly about?"),
    (Icon::ListTodo, "Gather my unfinished tasks"),
    (Icon::FilePlus, "Start a note to plan my week"),
];
const PLUGIN_IDEAS: [(Icon, &str); 3] = [
    (Icon::Workflow, "A workflow action that turns text into a checklist"),
    (Icon::PanelRight, "A panel that lists my unfinished tasks"),
    (Icon::Command, "A command that adds a table of contents to the open note"),
];
const DRAFT_ONLY: &str =
    "The model writes and tries it in a draft. Nothing is installed until you have reviewed it.";

impl Agent {
    pub fn view<'a>(&'a self, workspace: &Workspace, theme: &Theme) -> Element<'a, Message> {
        match &self.threads {
            Some(threads) => threads.view(self.open.id, self.lock(), self.engine.now()).map(Message::Threads),
            None => self.conversation(workspace, theme),
        }
    }

    /// What goes beside the Agent and Terminal tabs.
    pub fn header(&self, workspace: &Workspace) -> Element<'_, Message> {
        // The Assistant's header is too full for a title, which has a line of its own there.
        let title = match (self.purpose, self.reader.transcript().title.as_str()) {
            (Purpose::Assistant, _) => "",
            _ if self.threads.is_some() => "Drafts",
            (_, "") => "New draft",
            (_, title) => title,
        };
        let tool = |symbol, command| {
            Some(Command::of(self.purpose, command)?.icon_button(symbol).on_press(Message::Command(command)))
        };
        let new = match self.lock() {
            Some(reason) => Some(button::icon(Icon::Plus, reason)),
            None => tool(Icon::Plus, InAssistant::NewThread),
        };
        let menu = self.menu.map(|highlighted| {
            let tools = TOOLS.into_iter().filter_map(|(symbol, command)| {
                let on_press = self.offers(command, workspace).then_some(Message::Command(command));
                Some((symbol, Command::of(self.purpose, command)?.name(), on_press))
            });
            let tools: Vec<_> = tools.collect();
            let (rows, pick) = (tools.len(), tools.get(highlighted).and_then(|(.., press)| press.clone()));
            let items = tools.into_iter().enumerate().map(|(row, (symbol, name, on_press))| {
                menu::item(Some(symbol), name, None, row == highlighted, on_press)
            });
            command_menu::walked(menu::menu(items, MENU_WIDTH), rows, highlighted, pick, |row| {
                Message::Menu(Some(row))
            })
        });
        let more = button::icon(Icon::Ellipsis, "More").on_press(Message::Menu(Some(0)));
        row![
            elided(title).size(size::CAPTION).tone(Tone::Faint),
            new,
            tool(Icon::History, InAssistant::Threads).map(|list| list.selected(self.threads.is_some())),
            popover(more, menu, Side::Below, Message::Menu(None)),
        ]
        .align_y(Center)
        .padding(padding::left(space::MEDIUM).right(space::TIGHT + space::HAIR))
        .into()
    }

    fn conversation<'a>(&'a self, workspace: &Workspace, theme: &Theme) -> Element<'a, Message> {
        let (transcript, offer) = (self.reader.transcript(), self.offer(workspace));
        let promise = match self.destination.connection {
            Some(_) => NOT_SANDBOXED,
            None => "The assistant can search, read and edit them. Every edit can be reviewed and reverted.",
        };
        let (title, promise, prompts) = match self.purpose {
            Purpose::Assistant if offer.note.is_some() => ("Ask about your notes", promise, &ABOUT_A_NOTE),
            Purpose::Assistant => ("Ask about your notes", promise, &ABOUT_THE_VAULT),
            Purpose::Builder => ("Describe a plugin", DRAFT_ONLY, &PLUGIN_IDEAS),
        };
        let reading = match transcript.turns.is_empty() {
            false => self.reader.view(theme).map(Message::Reader),
            true if !self.open.is_loaded => widget::space().into(),
            true if self.destination.obstacle.is_some() => suggestions(title, promise, &[]),
            true => suggestions(title, promise, prompts),
        };
        let queued = transcript.queued.as_ref().map(|queued| {
            let remove = Command::from(InAssistant::Unqueue)
                .icon_button(Icon::Undo2)
                .on_press(Message::Command(InAssistant::Unqueue));
            let content = row![
                label::chip(Tone::Accent, Some(Icon::Clock), "Next"),
                elided(if queued.draft.text.trim().is_empty() { "Image" } else { &queued.draft.text })
                    .tone(Tone::Muted),
                remove
            ];
            content.spacing(space::SMALL).align_y(Center).padding(padding::bottom(space::TIGHT))
        });
        let activity = self.destination.activity;
        let placeholder = match activity {
            Activity::Idle if self.purpose == Purpose::Builder && transcript.files.is_empty() => {
                "What should the plugin do?"
            }
            Activity::Idle if self.purpose == Purpose::Builder => "What should change?",
            Activity::Idle if self.destination.offer().is_some_and(|offer| !offer.commands.is_empty()) => {
                "Ask, @ to add a note, / for commands"
            }
            Activity::Idle => "Ask about your notes, or @ to add one",
            _ if queued.is_some() => "Replace the queued prompt",
            _ => "Queue the next prompt",
        };
        let composer = self.composer.view(&self.destination, activity, &offer, placeholder);
        let state = self.destination.connection.as_ref().and_then(|connection| connection.state.as_ref());
        let notice = state.and_then(|state| state.notice).filter(|_| activity == Activity::Idle);
        let dock = column![
            slot(notice.map(super::transcript::notice)),
            slot(queued),
            composer.map(|message| Message::Composer(Surface::Panel, message))
        ];
        let title = (self.purpose == Purpose::Assistant && !transcript.title.is_empty()).then(|| {
            let words = elided(&transcript.title).size(size::CAPTION).tone(Tone::Faint);
            column![container(words).padding([space::TIGHT + space::HAIR, space::MEDIUM]), surface::divider()]
        });
        let dock = dock.padding([space::TIGHT, space::SMALL]);
        column![slot(title), container(reading).height(Fill), dock].into()
    }
}

fn suggestions<'a>(
    title: &'a str,
    promise: &'a str,
    prompts: &[(Icon, &'static str)],
) -> Element<'a, Message> {
    let suggestion = |(symbol, prompt)| {
        let content = row![icon(symbol), label::body(prompt)].spacing(space::SMALL).align_y(Center);
        let line =
            button::list_row(content, false).padding(space::SMALL).on_press(Message::Suggested(prompt));
        button::focusable(container(line).style(surface::raised), Message::Suggested(prompt))
    };
    let words = column![label::strong(title).size(size::PROSE), label::muted(promise).center(),];
    let content = column![
        icon(Icon::Sparkles).size(size::DISPLAY).style(label::toned(Tone::Faint)),
        words.spacing(space::TIGHT).align_x(Center),
        widget::column(prompts.iter().copied().map(suggestion)).spacing(space::TIGHT + space::HAIR),
    ];
    center(content.spacing(space::MEDIUM).align_x(Center).max_width(SUGGESTIONS_WIDTH))
        .padding(space::LARGE)
        .clip(true)
        .into()
}
