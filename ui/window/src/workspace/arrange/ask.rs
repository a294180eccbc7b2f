//! Opening those dialogs, and how they look.

use daybook_look::{Icon, Tone, button, elided, field, label, space};
use daybook_model::words::count;
use daybook_notes::{FolderPath, NotePath};
use iced::widget::{column, operation};
use iced::{Element, Task};

use super::{Dialog, Found, Message, Naming};
use crate::dialog;
use crate::picker::{self, Item, Picker};
use crate::welcome::vault_name;
use crate::workspace::tab::Arrival;
use crate::workspace::{self, Action, Entry, Workspace, files};

const NOTES_LISTED_MAX: usize = 50;
const RELINKED_NOTES_NAMED_MAX: usize = 5;

impl Workspace {
    pub(in crate::workspace) fn ask_for_note(&mut self) -> Task<workspace::Message> {
        let (picker, task) = Picker::open("Find or create a note", self.notes_matching(""));
        self.dialog = Some(Dialog::Open(picker));
        task.map(from_picker)
    }

    pub(in crate::workspace) fn ask_for_destination(&mut self, entry: Entry) -> Task<workspace::Message> {
        let (picker, task) =
            Picker::open(format!("Move “{}” to…", entry.name()), self.folders_matching(&entry, ""));
        self.dialog = Some(Dialog::Destination(entry, picker));
        task.map(from_picker)
    }

    pub(in crate::workspace) fn ask_for_name(&mut self, naming: Naming) -> Task<workspace::Message> {
        let typed = match &naming {
            Naming::Rename(entry) => entry.name().to_owned(),
            Naming::NewNote(_) | Naming::NewFolder(_) => String::new(),
        };
        self.ask(Dialog::Name { naming, typed, problem: None }).chain(operation::select_all(dialog::FIRST))
    }

    pub(in crate::workspace) fn ask(&mut self, dialog: Dialog) -> Task<workspace::Message> {
        self.dialog = Some(dialog);
        operation::focus(dialog::FIRST)
    }

    pub(in crate::workspace) fn ask_to_discard(&mut self, index: usize) -> Action {
        let shown = self.activate(index, Arrival::QUIET);
        Action::Run(shown.chain(self.ask(Dialog::Discard(self.tabs[index].id))))
    }

    /// Quick open may have been opened before the vault was scanned.
    pub(in crate::workspace) fn refresh_dialog(&mut self) -> Task<workspace::Message> {
        let Some(Dialog::Open(picker)) = &self.dialog else { return Task::none() };
        let notes = self.notes_matching(picker.query());
        let Some(Dialog::Open(picker)) = &mut self.dialog else { return Task::none() };
        picker.show(notes).map(from_picker)
    }

    /// With no query, the open tabs come first, and then the notes that were closed lately.
    pub(super) fn notes_matching(&self, query: &str) -> Vec<Item<Found>> {
        let Some(tree) = self.files.tree() else { return Vec::new() };
        let open = self.tabs.iter().map(|tab| tab.path()).filter(|path| Some(*path) != self.active_note());
        let lately = open
            .chain(self.closed.iter().rev())
            .filter(|path| query.is_empty() && tree.notes().contains(path));
        let mut paths: Vec<NotePath> = Vec::new();
        for path in lately
            .cloned()
            .chain(tree.quick_open(query, NOTES_LISTED_MAX).into_iter().map(|found| found.path))
        {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        let is_named = |new: &NotePath| {
            paths.iter().any(|path| path.title().to_lowercase() == new.title().to_lowercase())
        };
        let new = FolderPath::default().note(query).ok().filter(|new| !is_named(new));
        let new = new
            .map(|path| Item::new(Found::New(path.clone()), Some(Icon::FilePlus), format!("Create {path}")));
        let item = |path: NotePath| Item {
            detail: path.folder().as_str().to_owned(),
            ..Item::new(Found::Note(path.clone()), Some(Icon::FileText), path.title())
        };
        let open = paths.iter().take_while(|path| self.tabs.iter().any(|tab| tab.path() == *path)).count();
        let pages = self.pages.iter().filter(|page| Some(**page) != self.active_page);
        let pages = pages.map(|&page| Item::new(Found::Page(page), Some(page.icon()), page.title()));
        // A page is never put before a note that matches what is typed.
        let place = if query.is_empty() { open } else { paths.len() };
        let mut items: Vec<_> = paths.into_iter().map(item).collect();
        items.splice(place..place, picker::matching(query, pages));
        items.extend(new);
        items
    }

    pub(super) fn folders_matching(&self, moved: &Entry, query: &str) -> Vec<Item<FolderPath>> {
        let all = self.files.tree().map(|tree| files::folders(tree.root())).unwrap_or_default();
        let elsewhere = |folder: &FolderPath| moved.can_move_to(folder);
        let item =
            |folder: FolderPath| Item::new(folder.clone(), Some(Icon::Folder), self.folder_name(&folder));
        picker::matching(query, all.into_iter().filter(elsewhere).map(item))
    }

    fn folder_name(&self, folder: &FolderPath) -> String {
        if folder.is_root() { vault_name(self.vault.root()) } else { folder.to_string() }
    }

    pub fn dialog(&self) -> Option<Element<'_, workspace::Message>> {
        let cancel = button::secondary("Cancel").on_press(Message::Dismissed);
        let confirm = |label| button::primary(label).on_press(Message::Confirmed);
        let (title, body, buttons): (String, Element<'_, Message>, _) = match self.dialog.as_ref()? {
            Dialog::Open(picker) => return Some(picker.view().map(from_picker)),
            Dialog::Destination(_, picker) => return Some(picker.view().map(from_picker)),
            Dialog::Name { naming, typed, problem } => {
                let (title, placeholder, folder, verb) = match naming {
                    Naming::NewNote(folder) => ("New note".into(), "Untitled", folder.clone(), "Create"),
                    Naming::NewFolder(folder) => ("New folder".into(), "Name", folder.clone(), "Create"),
                    Naming::Rename(entry) => {
                        (format!("Rename “{}”", entry.name()), "Name", entry.parent(), "Rename")
                    }
                };
                let name = field::input(placeholder, typed).id(dialog::FIRST).on_input(Message::Typed);
                let remark = match problem {
                    Some(problem) => label::caption(problem).style(label::toned(Tone::Danger)),
                    None => label::caption(format!("In {}", self.folder_name(&folder))),
                };
                let body = column![name.on_submit(Message::Confirmed), remark].spacing(space::SMALL);
                (title, body.into(), [cancel, confirm(verb)])
            }
            Dialog::Trash(entry) => {
                let body = match entry {
                    Entry::Note(_) => "You can restore it from your system's trash.",
                    Entry::Folder(_) => {
                        "Everything in the folder goes with it. You can restore it from your system's trash."
                    }
                };
                let trash =
                    button::danger("Move to the trash").on_press(Message::Confirmed).id(dialog::FIRST);
                (format!("Trash “{}”?", entry.name()), label::muted(body).into(), [cancel, trash])
            }
            Dialog::CreateMissing(path) => {
                let body = label::muted(format!("The link leads to {path}, which does not exist yet."));
                (
                    format!("Create “{}”?", path.title()),
                    body.into(),
                    [cancel, confirm("Create").id(dialog::FIRST)],
                )
            }
            Dialog::Relink(relinking) => {
                let notes = relinking.notes().len();
                let named =
                    relinking.notes().take(RELINKED_NOTES_NAMED_MAX).map(|note| elided(note.as_str()).into());
                let others = notes.saturating_sub(RELINKED_NOTES_NAMED_MAX);
                let body = column![
                    label::muted(
                        "They no longer lead where they did. Only the names in the links will change."
                    ),
                    column(named).spacing(space::TIGHT),
                    (others > 0).then(|| label::caption(format!("and {others} more"))),
                ];
                (
                    format!("Update {} in {}?", count(relinking.links(), "link"), count(notes, "note")),
                    body.spacing(space::SMALL).into(),
                    [
                        button::secondary("Leave them").on_press(Message::Dismissed),
                        confirm("Update").id(dialog::FIRST),
                    ],
                )
            }
            Dialog::Discard(id) => {
                let cause = self.tabs[self.index_of(*id)?].note.failure().map(ToString::to_string);
                let discard = button::danger("Close without saving").on_press(Message::Confirmed);
                let keep = button::secondary("Keep open").on_press(Message::Dismissed).id(dialog::FIRST);
                (
                    "Your typing is not saved".into(),
                    label::muted(cause.unwrap_or_default()).into(),
                    [discard, keep],
                )
            }
        };
        Some(
            dialog::view(title, body, buttons.map(Into::into), Message::Dismissed)
                .map(workspace::Message::Dialog),
        )
    }
}

pub fn from_picker(message: picker::Message) -> workspace::Message {
    workspace::Message::Dialog(Message::Picker(message))
}
