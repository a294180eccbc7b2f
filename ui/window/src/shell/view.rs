//! Puts the screens together, with the banners and dialogs that belong to the whole window.

use daybook_look::keys::{Code, Press, When, keys};
use daybook_look::{Icon, Tone, button, label, size, space, surface};
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;
use iced::widget::{Column, center, column, container, row, stack};
use iced::{Element, Fill, Theme};

use super::{Message, Screen, Shell};
use crate::command::{Command, InWorkspace};
use crate::panes::slot;
use crate::settings::storage::InStorage;
use crate::tab_strip::{self, TabLabel, underlined};
use crate::welcome::vault_name;
use crate::workflows::InWorkflows;
use crate::workspace::Workspace;

/// In a narrower pane the palette's button, which Help has too, makes way for a tab.
const ROOMY_WIDTH: f32 = 560.0;

impl Shell {
    pub fn title(&self) -> String {
        let workspace = self.workspace();
        let note = workspace.and_then(Workspace::active_note).map(|path| path.title().to_owned());
        let note = note.or_else(|| Some(workspace?.active_page()?.title().to_owned()));
        let vault = workspace.map(|workspace| vault_name(workspace.vault().root()));
        [note, vault, Some("Daybook".into())].into_iter().flatten().collect::<Vec<_>>().join(" – ")
    }

    pub fn view(&self, theme: &Theme) -> Element<'_, Message> {
        let screen = match &self.screen {
            Screen::Opening => center(iced::widget::space()).style(surface::panel).into(),
            Screen::Closed => center(label::muted("Closing…")).style(surface::panel).into(),
            Screen::Welcome(welcome) => self.timeline_without_vault(theme).unwrap_or_else(|| {
                let help = iced::widget::right(self.help_button()).padding(space::TIGHT + space::HAIR);
                column![self.banners(), stack![welcome.view(&self.saved.vaults).map(Message::Welcome), help]]
                    .into()
            }),
            Screen::Workspace(workspace) => self.saved.panes.view(
                self.size.width,
                Message::Drag,
                |width| workspace.sidebar(width, theme).map(Message::Workspace),
                self.middle(workspace, theme),
                || self.right_pane(workspace, theme),
            ),
        };
        let dialog = self.dialog();
        let in_dialog = dialog.is_some();
        let shortcuts = keys(screen, When::First, |press| self.shortcut(press)).inert(in_dialog);
        let layers = self.with_voice_keys(stack![shortcuts, dialog].into(), in_dialog);
        keys(layers, When::Unhandled, move |press| match press.code {
            Code::Named(Named::Tab) if press.modifiers.is_empty() => Some(Message::FocusNext),
            Code::Named(Named::Tab) if press.modifiers == Modifiers::SHIFT => Some(Message::FocusPrevious),
            Code::Named(Named::PageUp) if press.modifiers.is_empty() => Some(Message::ScrollPages(-1.0)),
            Code::Named(Named::PageDown) if press.modifiers.is_empty() => Some(Message::ScrollPages(1.0)),
            Code::Named(Named::Escape) if !in_dialog => Some(Message::Command(InWorkspace::FocusNote.into())),
            _ => {
                let stray = InWorkflows::for_stray(press).map(Command::Workflows);
                let quit = Command::for_press(press).filter(|command| *command == Command::Quit);
                quit.or(stray.filter(|command| !in_dialog && self.offers(*command))).map(Message::Command)
            }
        })
        .into()
    }

    fn shortcut(&self, press: Press) -> Option<Message> {
        let takes =
            |command: &Command| self.may_take_keys(*command, press.modifiers.logo()) && self.offers(*command);
        Command::bound_to(press).map(|command| self.where_typed(command)).find(takes).map(Message::Command)
    }

    pub(super) fn dialog(&self) -> Option<Element<'_, Message>> {
        let leaving = self.leaving_dialog().map(|dialog| dialog.map(Message::Leaving));
        leaving
            .or_else(|| Some(self.palette.as_ref()?.view().map(Message::Palette)))
            .or_else(|| {
                Some(self.actions.dialog(&self.overview.inbox, self.size.height)?.map(Message::Actions))
            })
            .or_else(|| Some(self.right.terminals.dialog()?.map(Message::Terminal)))
            .or_else(|| Some(self.agent.as_ref()?.dialog()?.map(Message::Agent)))
            .or_else(|| Some(self.plugins.dialog(self.size.height)?.map(Message::Plugins)))
            .or_else(|| self.builder_dialog())
            .or_else(|| Some(self.settings.dialog()?.map(Message::Settings)))
            .or_else(|| Some(self.voice.setup.dialog()?.map(Message::Voice)))
            .or_else(|| self.help_dialog())
            .or_else(|| self.timeline_dialog())
            .or_else(|| Some(self.storage.dialog()?.map(Message::Storage)))
            .or_else(|| self.workflows_dialog())
            .or_else(|| Some(self.workspace()?.dialog()?.map(Message::Workspace)))
    }

    fn middle<'a>(&'a self, workspace: &'a Workspace, theme: &Theme) -> Element<'a, Message> {
        let tabs: Vec<TabLabel<'_, Message>> = workspace.tab_labels(Message::Workspace).collect();
        let tool = |symbol, command: Command| command.icon_button(symbol).on_press(Message::Command(command));
        let tools = |content| underlined(container(content).padding([0.0, space::TIGHT + space::HAIR]));
        let (sidebar, assistant) = self.saved.panes.widths(self.size.width);
        let is_roomy = self.size.width - sidebar - assistant >= ROOMY_WIDTH;
        let strip = row![
            tools(row![tool(Icon::PanelLeft, Command::ToggleSidebar)]).width(size::BAR),
            slot((!tabs.is_empty()).then(surface::vertical_divider)),
            tab_strip::view(tabs, Some(Message::Command(InWorkspace::QuickOpen.into()))),
            tools(row![
                self.new_tab_button(),
                slot(is_roomy.then(|| tool(Icon::Command, Command::Palette))),
                self.help_button(),
                tool(Icon::PanelRight, Command::ToggleAssistant)
            ])
            .width(size::BAR + if is_roomy { 3.0 } else { 2.0 } * size::CONTROL),
        ];
        column![
            container(strip).height(size::BAR).style(surface::panel),
            self.banners(),
            match workspace.active_page() {
                Some(page) => container(self.page_view(page, theme)).height(Fill).into(),
                None => self.assisted_page(workspace, theme),
            },
            // Below the page, so that the text does not jump under the caret when a proposal arrives.
            slot(workspace.waiting_reviews()).map(Message::Workspace),
            slot(self.plugins.banner()).map(Message::Plugins),
            slot(self.actions_reminder()),
            slot(self.settings_reminder()),
            self.voice_bars(),
        ]
        .into()
    }

    fn banners(&self) -> Element<'_, Message> {
        let dismiss = |message| button::icon(Icon::X, "Dismiss").on_press(message).into();
        let unsaved = self.overview.unsaved.as_ref().map(|cause| {
            let retry = button::primary("Retry").on_press(Message::Command(Command::RetryLog));
            let words =
                format!("Daybook cannot save conversations or decisions, so they are on hold until you retry. The cause: {cause}");
            surface::banner(Tone::Danger, words, [retry.into()])
        });
        let damage = self.overview.damage.first().filter(|_| !self.damage_dismissed).map(|place| {
            let words = "Part of Daybook's log is damaged. Your notes are not affected. \
                         Salvage keeps all that can still be read.";
            let salvage = button::secondary("Salvage…")
                .tooltip(place.to_string())
                .on_press(Message::Command(Command::Storage(InStorage::Salvage)));
            surface::banner(Tone::Warning, words, [salvage.into(), dismiss(Message::DismissDamage)])
        });
        let problem = (self.problem.as_deref())
            .map(|problem| surface::banner(Tone::Warning, problem, [dismiss(Message::Problem(None))]));
        Column::with_children([unsaved, damage, problem].map(slot))
            .push(slot(self.storage.notice().map(|notice| notice.map(Message::Storage))))
            .width(Fill)
            .into()
    }
}
