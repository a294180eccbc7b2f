//! Everything the user can ask for by name. This one table drives the shortcuts and the palette.

use std::fmt;

use daybook_look::Icon;
use daybook_look::button::{self, Button};
use daybook_look::keys::{Code, Press};
use daybook_model::build::Purpose;
use daybook_model::voice::Mode;
use iced::keyboard::Modifiers;
use iced::keyboard::key::Named;

use crate::page::Page;
use crate::panes::Step;
use crate::picker::{self, Item};
use crate::plugin_builder::InBuilder;
use crate::plugins::InPlugins;
use crate::saved::Appearance;
use crate::scale::Zoom;
use crate::settings::Section;
use crate::settings::storage::InStorage;
use crate::timeline::InTimeline;
use crate::voice::InVoice;
use crate::workflows::InWorkflows;
use crate::workflows::actions::InActions;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    Palette,
    OpenVault,
    NewTab,
    Open(Page),
    Settings(Section),
    PauseFullAuto,
    HideFolder,
    ToggleSidebar,
    ToggleAssistant,
    Resize(Step),
    SwitchRightPane,
    NextProposal,
    Appearance(Appearance),
    Zoom(Zoom),
    RetryLog,
    Help,
    ExportBundle,
    OpenBundle,
    Quit,
    Workspace(InWorkspace),
    Assistant(InAssistant),
    Terminal(InTerminal),
    Editor(daybook_editor::Command),
    Workflows(InWorkflows),
    Actions(InActions),
    Storage(InStorage),
    Timeline(InTimeline),
    Voice(InVoice),
    Builder(InBuilder),
    Plugins(InPlugins),
}

/// The commands that need an open vault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InWorkspace {
    QuickOpen,
    Search,
    FocusFiles,
    FocusNote,
    NewNote,
    NewFolder,
    Rename,
    Move,
    Trash,
    CopyPath,
    Save,
    History,
    CloseTab,
    ReopenTab,
    NextTab,
    PreviousTab,
    NextReview,
    Accept,
    Reject,
    RetryEdit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InAssistant {
    Focus,
    FocusTranscript,
    InlineAssist,
    AddContext,
    AddImage,
    RunWith,
    AgentModel,
    Permissions,
    ReviewRequest,
    SignIn,
    Reconnect,
    CancelConnecting,
    Repair,
    Stop,
    ForceStop,
    Unqueue,
    Retry,
    CopyReply,
    OpenLink,
    NewThread,
    Threads,
    Rename,
    Fork,
    Export,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InTerminal {
    Focus,
    New,
    Close,
    Next,
    Previous,
    Copy,
    Paste,
    SelectAll,
    Clear,
    Stop,
}

pub const PRIMARY: Modifiers = Modifiers::COMMAND;
pub const SHIFTED: Modifiers = PRIMARY.union(Modifiers::SHIFT);
/// Ctrl with a letter belongs to the program in a terminal.
const IN_TERMINAL: Modifiers = if cfg!(target_os = "macos") { PRIMARY } else { SHIFTED };
const CTRL_SHIFTED: Modifiers = Modifiers::CTRL.union(Modifiers::SHIFT);

const TABLE: &[(Command, &str, Option<Shortcut>)] = {
    use Command::{Assistant, Terminal, Workspace};
    use InWorkspace::*;
    &[
        (Workspace(Accept), "Accept the proposed edit", named(PRIMARY, Named::Enter)),
        (Workspace(Reject), "Reject the proposed edit", named(SHIFTED, Named::Backspace)),
        (Workspace(RetryEdit), "Retry: ask for another edit", None),
        (Workspace(NextReview), "Review the next proposed edit", letter(SHIFTED, 'r')),
        (Command::NextProposal, "Review the next proposed command", None),
        (Command::Actions(InActions::Review), "Review the next Gmail draft or action", None),
        // These come before the rows whose keys they share, and take them only in a terminal.
        (Terminal(InTerminal::Stop), "Terminal: stop the command", None),
        (Terminal(InTerminal::Copy), "Terminal: copy", letter(IN_TERMINAL, 'c')),
        (Terminal(InTerminal::Paste), "Terminal: paste", letter(IN_TERMINAL, 'v')),
        (Terminal(InTerminal::SelectAll), "Terminal: select all", letter(IN_TERMINAL, 'a')),
        (Terminal(InTerminal::Clear), "Terminal: clear the scrollback", None),
        (Terminal(InTerminal::Close), "Terminal: close the tab", letter(IN_TERMINAL, 'w')),
        (Terminal(InTerminal::Next), "Terminal: next tab", named(Modifiers::CTRL, Named::Tab)),
        (Terminal(InTerminal::Previous), "Terminal: previous tab", named(CTRL_SHIFTED, Named::Tab)),
        (Workspace(QuickOpen), "Open a note", letter(PRIMARY, 'p')),
        (Workspace(Search), "Search all notes", letter(SHIFTED, 'f')),
        (Workspace(NewNote), "New note", letter(PRIMARY, 'n')),
        (Workspace(NewFolder), "New folder", letter(SHIFTED, 'n')),
        (Workspace(Rename), "Rename", named(Modifiers::empty(), Named::F2)),
        (Workspace(Move), "Move to a folder", letter(SHIFTED, 'm')),
        (Workspace(Trash), "Move to the trash", None),
        (Workspace(CopyPath), "Copy the full path", None),
        (Workspace(History), "Note history", letter(SHIFTED, 'y')),
        (Workspace(Save), "Save now", letter(PRIMARY, 's')),
        (Workspace(CloseTab), "Close the tab", letter(PRIMARY, 'w')),
        (Workspace(ReopenTab), "Reopen the closed tab", letter(SHIFTED, 't')),
        // The system takes Command+Tab on macOS.
        (Workspace(NextTab), "Next tab", named(Modifiers::CTRL, Named::Tab)),
        (Workspace(PreviousTab), "Previous tab", named(CTRL_SHIFTED, Named::Tab)),
        (Workspace(FocusFiles), "Go to the file tree", letter(PRIMARY, '1')),
        (Workspace(FocusNote), "Go to the note", letter(PRIMARY, '2')),
        (Assistant(InAssistant::Focus), "Ask the assistant", letter(PRIMARY, '3')),
        (Assistant(InAssistant::FocusTranscript), "Go to the transcript", letter(PRIMARY, '4')),
        (Assistant(InAssistant::InlineAssist), "Inline Assist", named(PRIMARY, Named::Enter)),
        (Assistant(InAssistant::AddContext), "Add context to the prompt", letter(SHIFTED, 'a')),
        (Assistant(InAssistant::AddImage), "Add an image to the prompt", None),
        (Assistant(InAssistant::RunWith), "Run with: choose a model or an agent", letter(SHIFTED, 'e')),
        (Assistant(InAssistant::Permissions), "Assistant permissions", None),
        (Assistant(InAssistant::AgentModel), "Agent: choose its model", None),
        (Assistant(InAssistant::ReviewRequest), "Agent: review its request", letter(SHIFTED, 'l')),
        (Assistant(InAssistant::SignIn), "Agent: sign in", None),
        (Assistant(InAssistant::Reconnect), "Agent: reconnect", None),
        (Assistant(InAssistant::CancelConnecting), "Agent: cancel connecting", None),
        (Assistant(InAssistant::Repair), "Agent: repair and reconnect", None),
        (Assistant(InAssistant::Stop), "Stop the assistant", letter(PRIMARY, '.')),
        (Assistant(InAssistant::ForceStop), "Force stop the assistant", None),
        (Assistant(InAssistant::Unqueue), "Take back the queued prompt", None),
        (Assistant(InAssistant::Retry), "Retry the last prompt", None),
        (Assistant(InAssistant::CopyReply), "Copy the last reply", None),
        (Assistant(InAssistant::OpenLink), "Open a link in the last reply", None),
        (Assistant(InAssistant::NewThread), "New thread", letter(SHIFTED, 'j')),
        (Assistant(InAssistant::Threads), "Saved conversations", letter(SHIFTED, 'o')),
        (Assistant(InAssistant::Rename), "Rename the conversation", None),
        (Assistant(InAssistant::Fork), "Fork the conversation", None),
        (Assistant(InAssistant::Export), "Export the conversation", None),
        (Assistant(InAssistant::Delete), "Delete the conversation", None),
        (Command::Voice(InVoice::Toggle), "Dictate: start or finish", letter(SHIFTED, 'v')),
        (
            Command::Voice(InVoice::Start(Mode::QuickDictation)),
            "Start Quick Dictation (or hold the keys)",
            letter(SHIFTED, 'd'),
        ),
        (Command::Voice(InVoice::Start(Mode::VoiceControl)), "Start Voice Control", None),
        (Command::Voice(InVoice::Cancel), "Cancel dictation", None),
        (Command::Voice(InVoice::Retry), "Retry the dictation", None),
        (Command::Voice(InVoice::Download), "Download the speech model", None),
        (Command::Voice(InVoice::CancelDownload), "Cancel the speech model's download", None),
        (Terminal(InTerminal::Focus), "Go to the terminal", letter(PRIMARY, '5')),
        (Terminal(InTerminal::New), "New terminal", letter(CTRL_SHIFTED, '`')),
        (Command::SwitchRightPane, "Switch between Agent and Terminal", letter(Modifiers::CTRL, '`')),
        (Command::ToggleSidebar, "Show or hide the sidebar", letter(PRIMARY, '\\')),
        (Command::ToggleAssistant, "Show or hide the assistant", letter(PRIMARY, 'j')),
        (Command::Resize(Step::WidenSidebar), "Widen the sidebar", None),
        (Command::Resize(Step::NarrowSidebar), "Narrow the sidebar", None),
        (Command::Resize(Step::WidenAssistant), "Widen the assistant", None),
        (Command::Resize(Step::NarrowAssistant), "Narrow the assistant", None),
        (Command::NewTab, "New tab", letter(PRIMARY, 't')),
        (Command::Open(Page::Workflows), "Open Workflows", None),
        (Command::Actions(InActions::Manage), "Edit custom actions", None),
        (Command::Actions(InActions::Gmail), "Check or connect Gmail", None),
        (Command::Open(Page::Builder), "Open Plugin Builder", None),
        (Command::Open(Page::Timeline), "Open the Timeline", None),
        (Command::Plugins(InPlugins::Install), "Plugins: install from a folder", None),
        (Command::Plugins(InPlugins::ChoosePanel), "Plugins: show a panel", None),
        (Command::Plugins(InPlugins::RefreshPanel), "Plugins: refresh the panel", None),
        (Command::Plugins(InPlugins::Stop), "Plugins: stop the command", None),
        (Command::Open(Page::Settings), "Open Settings", letter(PRIMARY, ',')),
        (Command::PauseFullAuto, "Pause Full Auto", None),
        (Command::HideFolder, "Hide a folder from the assistant…", None),
        (Command::Settings(Section::Models), "Settings: models and keys", None),
        (Command::Settings(Section::Agents), "Settings: add an agent, permission approvals", None),
        (Command::Settings(Section::Dictation), "Settings: dictation and voice", None),
        (Command::Settings(Section::Plugins), "Settings: plugins and examples", None),
        (Command::Settings(Section::Privacy), "Settings: privacy and hidden folders", None),
        (Command::Settings(Section::Network), "Settings: network and proxy", None),
        (Command::Settings(Section::Storage), "Settings: storage and how long things are kept", None),
        (Command::Storage(InStorage::Compact), "Storage: compact now", None),
        (Command::Storage(InStorage::BackUp), "Storage: back up…", None),
        (Command::Storage(InStorage::Restore), "Storage: restore a backup…", None),
        (Command::Storage(InStorage::Salvage), "Storage: salvage the damaged log…", None),
        (Command::Storage(InStorage::Discard), "Storage: discard what is set aside…", None),
        (Command::Settings(Section::Appearance), "Settings: appearance", None),
        (Command::Appearance(Appearance::System), "Theme: follow the system", None),
        (Command::Appearance(Appearance::Light), "Theme: light", None),
        (Command::Appearance(Appearance::Dark), "Theme: dark", None),
        (Command::Zoom(Zoom::In), "Zoom in", letter(PRIMARY, '+')),
        (Command::Zoom(Zoom::Out), "Zoom out", letter(PRIMARY, '-')),
        (Command::Zoom(Zoom::RESET), "Reset the zoom", letter(PRIMARY, '0')),
        (Command::OpenVault, "Open another vault", letter(PRIMARY, 'o')),
        (Command::RetryLog, "Retry saving to the log", None),
        (Command::Help, "Help", named(Modifiers::empty(), Named::F1)),
        (Command::ExportBundle, "Export support bundle…", None),
        (Command::OpenBundle, "Open bundle…", None),
        (Command::Palette, "Show all commands", letter(SHIFTED, 'p')),
        (Command::Quit, "Quit", letter(PRIMARY, 'q')),
    ]
};

#[derive(Clone, Copy)]
pub struct Shortcut(pub Press);

pub const fn letter(modifiers: Modifiers, letter: char) -> Option<Shortcut> {
    Some(Shortcut(Press { code: Code::Character(letter), modifiers }))
}

pub const fn named(modifiers: Modifiers, key: Named) -> Option<Shortcut> {
    Some(Shortcut(Press { code: Code::Named(key), modifiers }))
}

impl Command {
    /// The window's own commands, and those of the Workflows tab and the editor, which hear their own keys.
    pub fn all() -> impl Iterator<Item = Self> {
        let editor = daybook_editor::Command::ALL.iter().copied().map(Self::Editor);
        let workflows = InWorkflows::all().map(Self::Workflows);
        workflows
            .chain(InTimeline::all().map(Self::Timeline))
            .chain(InBuilder::all().map(Self::Builder))
            .chain(TABLE.iter().map(|(command, ..)| *command))
            .chain(editor)
    }

    /// One of the assistant's commands under the name that it has for this purpose, if it has one.
    pub fn of(purpose: Purpose, command: InAssistant) -> Option<Self> {
        match purpose {
            Purpose::Assistant => Some(command.into()),
            Purpose::Builder => InBuilder::like(command).map(Self::Builder),
        }
    }

    /// The palette's rows for what has been typed into it.
    pub fn matching(query: &str, is_offered: impl Fn(Self) -> bool) -> Vec<Item<Self>> {
        let offered = Self::all().filter(|command| *command != Self::Palette && is_offered(*command));
        let item =
            |command: Self| Item { shortcut: command.shortcut(), ..Item::new(command, None, command.name()) };
        picker::matching(query, offered.map(item))
    }

    pub fn for_press(press: Press) -> Option<Self> {
        Self::bound_to(press).next()
    }

    /// Commands that are never on offer together may share their keys.
    pub fn bound_to(mut press: Press) -> impl Iterator<Item = Self> {
        // Many layouts have the plus sign above the equals sign.
        if matches!(press.code, Code::Character('=' | '+')) {
            press = Press { code: Code::Character('+'), modifiers: press.modifiers - Modifiers::SHIFT };
        }
        let rows =
            TABLE.iter().filter(move |(.., shortcut)| shortcut.is_some_and(|shortcut| shortcut.0 == press));
        rows.map(|(command, ..)| *command)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Editor(command) => command.label(),
            Self::Workflows(command) => command.name(),
            Self::Timeline(command) => command.name(),
            Self::Builder(command) => command.name(),
            Self::Plugins(InPlugins::Use(..)) => "Use a plugin",
            _ => self.row().1,
        }
    }

    pub fn shortcut(self) -> Option<String> {
        match self {
            Self::Editor(command) => Some(command.shortcut()),
            Self::Workflows(command) => command.shortcut(),
            Self::Timeline(command) => command.shortcut(),
            Self::Builder(command) => command.shortcut(),
            Self::Plugins(_) => None,
            _ => self.row().2.map(|shortcut| shortcut.to_string()),
        }
    }

    /// A button whose tooltip gives this command's name and shortcut.
    pub fn icon_button<'a, Message>(self, icon: Icon) -> Button<'a, Message> {
        self.hint(button::icon(icon, self.name()))
    }

    /// Adds this command's shortcut to a button's tooltip.
    pub fn hint<Message>(self, button: Button<'_, Message>) -> Button<'_, Message> {
        self.shortcut().into_iter().fold(button, Button::shortcut)
    }

    fn row(self) -> &'static (Self, &'static str, Option<Shortcut>) {
        TABLE.iter().find(|(command, ..)| *command == self).expect("every command has a row")
    }
}

impl From<InWorkspace> for Command {
    fn from(command: InWorkspace) -> Self {
        Self::Workspace(command)
    }
}

impl From<InAssistant> for Command {
    fn from(command: InAssistant) -> Self {
        Self::Assistant(command)
    }
}

impl fmt::Display for Shortcut {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names =
            if cfg!(target_os = "macos") { ["⌃", "⇧", "⌘"] } else { ["Ctrl+", "Shift+", "Super+"] };
        for (modifier, name) in [Modifiers::CTRL, Modifiers::SHIFT, Modifiers::LOGO].into_iter().zip(names) {
            if self.0.modifiers.contains(modifier) {
                out.write_str(name)?;
            }
        }
        match self.0.code {
            Code::Character('+') if !cfg!(target_os = "macos") => out.write_str("Plus"),
            Code::Character('-') if !cfg!(target_os = "macos") => out.write_str("Minus"),
            Code::Character(letter) => write!(out, "{}", letter.to_ascii_uppercase()),
            Code::Named(key) => write!(out, "{key:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_takes_none_of_the_editors_shortcuts() {
        for editor in daybook_editor::Command::ALL.map(Command::Editor) {
            let taken = TABLE.iter().find(|(command, ..)| command.shortcut() == editor.shortcut());
            assert_eq!(taken.map(|(command, ..)| command), None, "{editor:?}");
        }
    }
}
