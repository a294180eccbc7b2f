use iced::keyboard::Modifiers;

pub(crate) const IS_MACOS: bool = cfg!(target_os = "macos");

/// Something the editor can do on request, from a shortcut or from the command palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Undo,
    Redo,
    SelectAll,
    Find,
    Replace,
    FindNext,
    FindPrevious,
    Bold,
    Italic,
    Strikethrough,
    Highlight,
    Code,
    InsertLink,
    ToggleTask,
    OpenLink,
    NextChange,
    PreviousChange,
    ToggleChange,
}

/// The key of a shortcut: a lower-case letter, or one of the symbols below.
pub(crate) type Chord = (Modifiers, char);
pub(crate) const ENTER: char = '↵';
pub(crate) const UP: char = '↑';
pub(crate) const DOWN: char = '↓';

impl Command {
    pub const ALL: [Self; 18] = [
        Self::Undo,
        Self::Redo,
        Self::SelectAll,
        Self::Find,
        Self::Replace,
        Self::FindNext,
        Self::FindPrevious,
        Self::Bold,
        Self::Italic,
        Self::Strikethrough,
        Self::Highlight,
        Self::Code,
        Self::InsertLink,
        Self::ToggleTask,
        Self::OpenLink,
        Self::NextChange,
        Self::PreviousChange,
        Self::ToggleChange,
    ];

    pub fn label(self) -> &'static str {
        self.describe().0
    }

    /// As this platform writes it, such as `Ctrl+Shift+Z` or `⇧⌘Z`.
    pub fn shortcut(self) -> String {
        shortcut(self.chord())
    }

    pub(crate) fn chord(self) -> Chord {
        self.describe().1
    }

    fn describe(self) -> (&'static str, Chord) {
        let (command, alt) = (Modifiers::COMMAND, Modifiers::ALT);
        let shifted = command | Modifiers::SHIFT;
        match self {
            Self::Undo => ("Undo", (command, 'z')),
            Self::Redo => ("Redo", (shifted, 'z')),
            Self::SelectAll => ("Select all", (command, 'a')),
            Self::Find => ("Find in note", (command, 'f')),
            // Command-H hides the application.
            Self::Replace => {
                ("Replace in note", if IS_MACOS { (command | alt, 'f') } else { (command, 'h') })
            }
            Self::FindNext => ("Find next", (command, 'g')),
            Self::FindPrevious => ("Find previous", (shifted, 'g')),
            Self::Bold => ("Toggle bold", (command, 'b')),
            Self::Italic => ("Toggle italic", (command, 'i')),
            Self::Strikethrough => ("Toggle strikethrough", (shifted, 'x')),
            Self::Highlight => ("Toggle highlight", (shifted, 'h')),
            Self::Code => ("Toggle inline code", (command, 'e')),
            Self::InsertLink => ("Insert link", (shifted, 'k')),
            Self::ToggleTask => ("Toggle checkbox", (command, 'l')),
            Self::OpenLink => ("Open link at caret", (alt, ENTER)),
            Self::NextChange => ("Next change", (alt, DOWN)),
            Self::PreviousChange => ("Previous change", (alt, UP)),
            Self::ToggleChange => ("Keep or skip change", (alt, ENTER)),
        }
    }
}

pub(crate) fn shortcut((modifiers, key): Chord) -> String {
    let names = if IS_MACOS {
        [(Modifiers::ALT, "⌥"), (Modifiers::SHIFT, "⇧"), (Modifiers::COMMAND, "⌘")]
    } else {
        [(Modifiers::COMMAND, "Ctrl+"), (Modifiers::ALT, "Alt+"), (Modifiers::SHIFT, "Shift+")]
    };
    let held: String =
        names.iter().filter(|(held, _)| modifiers.contains(*held)).map(|(_, name)| *name).collect();
    if key == ENTER && !IS_MACOS { held + "Enter" } else { format!("{held}{}", key.to_ascii_uppercase()) }
}
