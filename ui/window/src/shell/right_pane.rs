//! The right pane: the Agent, Terminal and plugin tabs, under the commands that have no card in the conversation.

use std::sync::Arc;

use daybook_engine::plugins;
use daybook_look::{Icon, Tone, button, font, icon, label, palette, size, space, surface};
use daybook_model::Stream;
use daybook_model::approval::Kind;
use daybook_model::terminal_command::Stop;
use daybook_model::{ApprovalId, Channel};
use daybook_projections::{Inbox, ReviewView};
use iced::futures::stream;
use iced::widget::{self, Id, column, container, operation, row};
use iced::{Center, Element, Fill, Size, Task, Theme, padding};

use super::{Message, Shell};
use crate::agent::terminal_card::{self, Request};
use crate::command::{Command, InAssistant, InTerminal};
use crate::panes::slot;
use crate::plugins::InPlugins;
use crate::tab_strip::underlined;
use crate::terminal::{self, Terminals};
use crate::timeline::Anchor;
use crate::workspace::{self, Workspace};

const DOCKED_CARD: Id = Id::new("docked command");
/// The most of the window's height that a docked card takes before it scrolls.
const DOCK_SHARE_MAX: f32 = 0.45;
/// A plugin's tab takes about this much of the header, and the built-in tabs with their tools the rest.
const PANEL_TAB_WIDTH: f32 = 90.0;
const HEADER_WIDTH_MIN: f32 = 260.0;
const PANEL_NAME_CHARS_MAX: usize = 10;

#[derive(Default)]
pub struct RightPane {
    pub shows_terminal: bool,
    pub terminals: Terminals,
    /// It stays after it is decided here, so that a second click never lands on another command.
    docked: Option<ApprovalId>,
}

impl Shell {
    pub(super) fn follow_commands(&self) -> Task<Message> {
        let started = stream::unfold(self.engine.command_terminals(), async |mut started| {
            Some((started.recv().await?, started))
        });
        Task::run(started, |terminal| Message::Terminal(terminal::Message::CommandStarted(terminal)))
    }

    pub(super) fn update_terminals(&mut self, message: terminal::Message) -> Task<Message> {
        use terminal::Message::{ShowSignIn, SignInStarted};
        if matches!(
            message,
            terminal::Message::Command(InTerminal::Focus | InTerminal::New) | SignInStarted(_) | ShowSignIn
        ) {
            self.show_terminal(true);
        }
        let folder = self.workspace().map(|workspace| workspace.vault().root().to_owned());
        match self.right.terminals.update(message, folder.as_deref()) {
            terminal::Action::Run(task) => task.map(Message::Terminal),
            terminal::Action::Stop(id, reason) => {
                self.engine.stop_command(id, reason);
                Task::none()
            }
        }
    }

    pub(super) fn answer_card(&mut self, request: Request) -> Task<Message> {
        let engine = self.engine.clone();
        match request {
            Request::Run(id) => self.perform(workspace::Action::Accept(id)),
            Request::Reject(id) => self.perform(workspace::Action::Reject(id)),
            Request::Resolve(id) => Task::future(async move { engine.resolve(id).await.err() })
                .and_then(|error| Task::done(Message::Problem(Some(error.to_string())))),
            Request::Stop(id) => {
                engine.stop_command(id, Stop::Asked);
                Task::none()
            }
            Request::Timeline(id) => self.show_in_timeline(Anchor::Latest(Stream::Approval(id))),
            Request::ShowTerminal(id) => {
                self.show_terminal(true);
                self.right.terminals.show_command(id).map(Message::Terminal)
            }
        }
    }

    pub(super) fn show_terminal(&mut self, shows_terminal: bool) {
        (self.saved.panes.assistant.open, self.right.shows_terminal) = (true, shows_terminal);
        self.plugins.panel = None;
    }

    pub(super) fn is_agent_tab_chosen(&self) -> bool {
        !self.right.shows_terminal && self.plugins.panel.is_none()
    }

    pub(super) fn switch_right_pane(&mut self) -> Task<Message> {
        let is_in_terminal = self.is_terminal_showing();
        self.run(if is_in_terminal {
            Command::Assistant(InAssistant::Focus)
        } else {
            Command::Terminal(InTerminal::Focus)
        })
    }

    pub(super) fn is_terminal_showing(&self) -> bool {
        self.right.shows_terminal && self.saved.panes.assistant.open && self.workspace().is_some()
    }

    /// While a program has the keyboard it gets every key but these.
    pub(super) fn may_take_keys(&self, command: Command, is_logo_held: bool) -> bool {
        use crate::command::InWorkspace::{FocusFiles, FocusNote};
        let terminals = &self.right.terminals;
        match command {
            Command::Palette
            | Command::SwitchRightPane
            | Command::Workspace(FocusFiles | FocusNote)
            | Command::Assistant(InAssistant::Focus)
            | Command::Terminal(InTerminal::Focus | InTerminal::New) => true,
            // They are heard earlier, where a repeat can be told from a press.
            Command::Voice(_) => false,
            Command::Terminal(_) => terminals.is_focused(),
            _ => is_logo_held || !terminals.is_typed_in(),
        }
    }

    pub(super) fn settle_right_pane(&mut self) -> Task<Message> {
        let is_showing = self.is_terminal_showing();
        let mut panes = self.saved.panes;
        panes.assistant.open = true;
        let terminals = &mut self.right.terminals;
        terminals.fit(Size::new(panes.widths(self.size.width).1 - 1.0, self.size.height - size::BAR));
        self.engine.set_terminal_size(terminals.room);
        self.agent
            .iter_mut()
            .for_each(|agent| agent.set_terminals(terminals.commands(), terminals.has_sign_in()));
        terminals.settle(is_showing).map(Message::Terminal)
    }

    /// Docks a command that has just come to need a person, unless its card is in the conversation.
    pub(super) fn dock_new_commands(&mut self, before: &Inbox) {
        if self.docked().is_some_and(|review| review.status().is_settled() && self.is_in_conversation(review))
        {
            self.undock();
        }
        let was_waiting = |id| before.get(id).is_some_and(|review| review.needs_person());
        let is_busy = self.docked().is_some_and(|review| !review.status().is_settled());
        let new = self
            .waiting_commands()
            .find(|review| !was_waiting(review.id) && !self.has_card_elsewhere(review));
        if let Some(id) = new.map(|review| review.id) {
            self.saved.panes.assistant.open = true;
            self.right.docked = self.right.docked.filter(|_| is_busy).or(Some(id));
        }
    }

    /// Docks the waiting command after the docked one, and gives it the keyboard.
    pub(super) fn review_next_command(&mut self) -> Task<Message> {
        let waiting: Vec<_> = self.waiting_commands().map(|review| review.id).collect();
        let next = waiting.iter().position(|id| Some(*id) == self.right.docked).map_or(0, |index| index + 1);
        self.right.docked = waiting.get(next).or(waiting.first()).copied();
        self.saved.panes.assistant.open = true;
        operation::focus(DOCKED_CARD)
    }

    pub(super) fn undock(&mut self) {
        self.right.docked = None;
    }

    pub(super) fn waiting_commands(&self) -> impl Iterator<Item = &Arc<ReviewView>> {
        self.overview
            .inbox
            .unsettled()
            .filter(|review| review.kind() == Kind::Terminal && review.needs_person())
    }

    pub(super) fn right_pane<'a>(&'a self, workspace: &Workspace, theme: &Theme) -> Element<'a, Message> {
        let (terminals, shows_terminal) = (&self.right.terminals, self.right.shows_terminal);
        let (agent, panel) =
            (self.agent.as_ref().filter(|_| self.is_agent_tab_chosen()), self.plugins.panel.as_ref());
        let needs_person = self
            .overview
            .inbox
            .unsettled()
            .any(|review| review.needs_person() && self.is_in_conversation(review));
        let is_running = self
            .overview
            .inbox
            .running_commands()
            .any(|review| terminals.commands().any(|id| id == review.id));
        let header = row![
            tab("Agent", self.is_agent_tab_chosen(), needs_person, Command::Assistant(InAssistant::Focus)),
            tab("Terminal", shows_terminal, is_running, Command::Terminal(InTerminal::Focus)),
            self.panel_tabs(),
            slot(panel.map(|panel| panel.header().map(Message::Plugins))),
            slot(agent.map(|agent| agent.header(workspace).map(Message::Agent))),
            slot(shows_terminal.then(|| terminals.header().map(Message::Terminal))),
        ];
        column![
            underlined(header.align_y(Center).padding(padding::left(space::TIGHT + space::HAIR)))
                .height(size::BAR),
            slot(self.dock()),
            slot(panel.map(|panel| panel.view().map(Message::Plugins))),
            slot(agent.map(|agent| agent.view(workspace, theme).map(Message::Agent))),
            slot(shows_terminal.then(|| terminals.view(&self.overview.inbox).map(Message::Terminal))),
        ]
        .width(Fill)
        .into()
    }

    /// As many as there is room for, and always the chosen one. A button lists them all.
    fn panel_tabs(&self) -> Element<'_, Message> {
        let panels: Vec<_> = self.plugins.offered(plugins::Kind::Panel).collect();
        let is_chosen = |entry| self.plugins.panel.as_ref().is_some_and(|panel| panel.entry == entry);
        let chosen = panels.iter().position(|(_, entry)| is_chosen(entry.clone()));
        let room =
            ((self.saved.panes.widths(self.size.width).1 - HEADER_WIDTH_MIN) / PANEL_TAB_WIDTH) as usize;
        let shown = room.max(usize::from(chosen.is_some()));
        let first = chosen.map_or(0, |chosen| (chosen + 1).saturating_sub(shown));
        let tabs = panels.iter().enumerate().skip(first).take(shown).map(|(index, (command, own))| {
            let mut letters = own.entry.name.chars();
            let name: String = letters.by_ref().take(PANEL_NAME_CHARS_MAX).collect();
            let name = if letters.next().is_some() { name + "…" } else { name };
            tab(name, chosen == Some(index), false, Command::Plugins(*command))
        });
        let all = Command::Plugins(InPlugins::ChoosePanel);
        let more =
            (panels.len() > shown).then(|| all.icon_button(Icon::Puzzle).on_press(Message::Command(all)));
        widget::row(tabs).push(more).align_y(Center).into()
    }

    fn has_card_elsewhere(&self, review: &ReviewView) -> bool {
        self.is_in_conversation(review) || self.is_in_workflows(review)
    }

    fn dock(&self) -> Option<Element<'_, Message>> {
        let others = self.waiting_commands().filter(|review| Some(review.id) != self.right.docked);
        let others = others.filter(|review| !self.has_card_elsewhere(review)).count();
        let next = |words| button::ghost(words).on_press(Message::Command(Command::NextProposal));
        let Some(review) = self.docked() else {
            let words = if others == 1 {
                "A command awaits your review.".into()
            } else {
                format!("{others} commands await your review.")
            };
            return (others > 0)
                .then(|| surface::banner(Tone::Accent, words, [next("Review".to_owned()).into()]).into());
        };
        let heading = row![
            label::muted(format!("Proposed by: {}", review.subject.caller.label())).width(Fill),
            (others > 0).then(|| next(format!("{others} more"))),
            button::icon(Icon::X, "Put away").on_press(Message::Undock),
        ];
        let has_terminal = self.right.terminals.commands().any(|id| id == review.id);
        let card = terminal_card::view(review, has_terminal, Some(DOCKED_CARD)).map(Message::Card);
        // Run scrolls with the command, so it is reached only past the command's end.
        let card = surface::scroll(container(card).padding(padding::all(space::SMALL).top(0)));
        let content = column![
            heading
                .align_y(Center)
                .padding(padding::all(space::TIGHT).left(space::MEDIUM).right(space::TIGHT + space::HAIR)),
            container(card).max_height(self.size.height * DOCK_SHARE_MAX),
            surface::divider(),
        ];
        Some(content.into())
    }

    fn docked(&self) -> Option<&Arc<ReviewView>> {
        let review = self.overview.inbox.get(self.right.docked?)?;
        let is_decided_here = review.decided.is_some_and(|origin| origin.channel == Channel::Window);
        (review.needs_person() || is_decided_here).then_some(review)
    }

    fn is_in_conversation(&self, review: &ReviewView) -> bool {
        self.agent
            .as_ref()
            .is_some_and(|agent| review.subject.caller.conversation() == Some(agent.conversation_id()))
    }
}

/// `has_news` marks the tab while it is not the one in view.
fn tab<'a>(
    name: impl widget::text::IntoFragment<'a>,
    is_active: bool,
    has_news: bool,
    command: Command,
) -> Element<'a, Message> {
    let mark = (has_news && !is_active)
        .then(|| icon(Icon::CircleDot).size(size::CAPTION).style(label::toned(Tone::Accent)));
    let name = label::body(name).font(font::SEMIBOLD).style(label::toned(if is_active {
        Tone::Plain
    } else {
        Tone::Faint
    }));
    let face = widget::button(
        container(row![name, mark].spacing(space::TIGHT).align_y(Center)).center_y(size::CONTROL),
    )
    .padding([0.0, space::SMALL])
    .style(move |theme, status| {
        let style = button::row_style(false, theme, status);
        if is_active { style.with_background(palette(theme).pressed) } else { style }
    })
    .on_press(Message::Command(command));
    button::focusable(face, Message::Command(command))
}
