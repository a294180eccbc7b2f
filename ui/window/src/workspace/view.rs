//! The sidebar, the tabs and the page of a vault.

use daybook_engine::Plugins;
use daybook_look::{Icon, Tone, button, elided, font, icon, label, size, space, surface};
use iced::widget::{Column, center, column, container, row};
use iced::{Center, Element, Fill, Theme};

use super::{Message, Workspace};
use crate::command::{Command, InWorkspace};
use crate::tab_strip::{TabLabel, underlined};
use crate::welcome::vault_name;

const HINTS_WIDTH: f32 = 300.0;
/// In a narrower sidebar New folder, which the tree's menu has too, makes way for the vault's name.
const ROOMY_WIDTH: f32 = 220.0;

impl Workspace {
    pub fn sidebar(&self, width: f32, theme: &Theme) -> Element<'_, Message> {
        let tool = |symbol, command: Command| command.icon_button(symbol).on_press(Message::Command(command));
        let name = row![elided(vault_name(self.vault.root())).font(font::SEMIBOLD).tone(Tone::Plain)];
        let switch = button::list_row(name, false).on_press(Message::Command(Command::OpenVault));
        let header = row![
            button::with_tooltip(switch, label::caption(Command::OpenVault.name())),
            tool(Icon::SquarePen, InWorkspace::NewNote.into()),
            (width >= ROOMY_WIDTH).then(|| tool(Icon::FolderPlus, InWorkspace::NewFolder.into())),
        ];
        let list = if self.search.is_active() {
            self.search.results(theme).map(Message::Search)
        } else {
            self.files.view().map(Message::Files)
        };
        column![
            underlined(header.align_y(Center).padding([0.0, space::SMALL])).height(size::BAR),
            container(self.search.field().map(Message::Search)).padding(space::SMALL),
            list,
        ]
        .width(Fill)
        .into()
    }

    pub fn tab_labels<Outer>(&self, wrap: fn(Message) -> Outer) -> impl Iterator<Item = TabLabel<'_, Outer>> {
        let notes = self.tabs.iter().enumerate().map(move |(index, tab)| TabLabel {
            title: tab.path().title(),
            mark: tab.mark(),
            active: index == self.active && self.active_page.is_none(),
            preview: tab.is_replaceable(),
            on_select: wrap(Message::Selected(tab.id)),
            on_close: wrap(Message::Closed(tab.id)),
        });
        notes.chain(self.pages.iter().map(move |&page| TabLabel {
            title: page.title(),
            mark: Some((page.icon(), Tone::Faint)),
            active: self.active_page == Some(page),
            preview: false,
            on_select: wrap(Message::Command(Command::Open(page))),
            on_close: wrap(Message::PageClosed(page)),
        }))
    }

    pub fn page(&self, theme: &Theme, plugins: Option<&Plugins>) -> Element<'_, Message> {
        match self.active_tab() {
            Some(tab) => {
                let id = tab.id;
                tab.view(theme, plugins).map(move |message| Message::Tab(id, message))
            }
            None => no_note(),
        }
    }

    /// Points to the proposals that are not in view.
    pub fn waiting_reviews(&self) -> Option<Element<'_, Message>> {
        let in_view = self.active_tab().and_then(|tab| tab.review_id());
        let mut elsewhere = self.pending_reviews().filter(|review| Some(review.id) != in_view);
        elsewhere.next().map(|first| {
            let words = match elsewhere.count() {
                0 => format!("An edit to {} awaits your review.", first.path()),
                more => format!("{} edits await your review.", more + 1),
            };
            let next = Command::from(InWorkspace::NextReview);
            surface::banner(
                Tone::Accent,
                words,
                [next.hint(button::secondary("Review")).on_press(Message::Command(next)).into()],
            )
            .into()
        })
    }
}

fn no_note<'a>() -> Element<'a, Message> {
    let hints = [
        InWorkspace::QuickOpen.into(),
        InWorkspace::NewNote.into(),
        InWorkspace::Search.into(),
        Command::Palette,
    ];
    let hint = |command: Command| {
        let content = row![elided(command.name()), command.shortcut().map(label::key_hint)].align_y(Center);
        button::list_row(content, false).on_press(Message::Command(command)).into()
    };
    let content = column![
        icon(Icon::NotebookPen).size(size::DISPLAY).style(label::toned(Tone::Faint)),
        label::strong("No note is open").size(size::PROSE),
        Column::with_children(hints.map(hint)),
    ];
    center(content.spacing(space::MEDIUM).align_x(Center).width(HINTS_WIDTH)).into()
}
