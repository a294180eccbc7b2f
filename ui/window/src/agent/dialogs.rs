//! The questions that the assistant asks over the whole window.

use std::fs::File;
use std::path::PathBuf;

use daybook_editor::Link;
use daybook_engine::{Engine, ImageSource, Settings, typed_path};
use daybook_look::{Icon, Tone, button, field, label, space};
use daybook_model::ConversationId;
use daybook_model::agent::NOT_SANDBOXED;
use daybook_model::build::Purpose;
use daybook_model::preset::Preset;
use daybook_model::profile::Policy;
use daybook_notes::NotePath;
use iced::widget::{column, operation, row};
use iced::{Center, Element, Task};

use super::{Agent, Message as Outer, Surface, images};
use crate::dialog::paths::{self, Create};
use crate::dialog::{self, FIRST};
use crate::picker::{self, Item, Picker};
use crate::workspace::Workspace;

const NOTES_LISTED: usize = 100;

pub enum Dialog {
    Context { surface: Surface, typed: bool, picker: Picker<NotePath> },
    Image { surface: Surface, path: String },
    Link(Picker<Link>),
    Raise(Raise),
    Rename { id: ConversationId, title: String },
    Delete { id: ConversationId, title: String },
    Export { id: ConversationId, path: String, problem: Option<String> },
}

/// A preset that needs a higher ceiling.
#[derive(Clone, Copy)]
pub struct Raise {
    pub surface: Surface,
    pub preset: Preset,
    pub policy: Policy,
}

#[derive(Clone)]
pub enum Message {
    Raise(Raise),
    Picker(picker::Message),
    Typed(String),
    Browse,
    ImagesChosen(Vec<ImageSource>),
    Exported(Result<(), String>),
    Confirmed,
    Dismissed,
}

impl Dialog {
    pub fn export(id: ConversationId, title: &str) -> Self {
        let name: String =
            title.chars().filter(|letter| letter.is_alphanumeric() || " -_".contains(*letter)).collect();
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("Conversation");
        Self::Export { id, path: paths::in_home(&format!("{name}.md")).display().to_string(), problem: None }
    }
}

impl Agent {
    pub fn dialog(&self) -> Option<Element<'_, Outer>> {
        let cancel = || button::secondary("Cancel").on_press(Message::Dismissed);
        let input =
            |value| field::input("", value).id(FIRST).on_input(Message::Typed).on_submit(Message::Confirmed);
        let (title, body, cancel, confirm): (_, Element<'_, Message>, _, _) = match self.dialog.as_ref()? {
            Dialog::Context { picker, .. } => return Some(picker.view().map(to_picker)),
            Dialog::Link(picker) => return Some(picker.view().map(to_picker)),
            Dialog::Raise(Raise { preset, policy, .. }) => {
                let risk = match preset {
                    Preset::FullAccess => NOT_SANDBOXED,
                    _ => "You can revert any edit from its note's history.",
                };
                let words = format!(
                    "{} This sets the ceiling in Settings to {}, so new conversations start that way too. {risk}",
                    preset.describe(),
                    policy.label()
                );
                (
                    format!("Turn on {}?", preset.label()),
                    label::muted(words).into(),
                    cancel().id(FIRST),
                    button::primary("Turn on"),
                )
            }
            Dialog::Image { path, .. } => {
                let place = row![input(path), button::secondary("Browse…").on_press(Message::Browse)];
                let words = "Type the path of a PNG, JPEG or WebP file. You can also paste an image into the prompt, or drop files on the window.";
                let body = column![label::muted(words), place.spacing(space::SMALL).align_y(Center)];
                ("Add an image".into(), body.spacing(space::MEDIUM).into(), cancel(), button::primary("Add"))
            }
            Dialog::Rename { title, .. } => {
                ("Rename the conversation".into(), input(title).into(), cancel(), button::primary("Rename"))
            }
            Dialog::Delete { title, .. } if self.purpose == Purpose::Builder => {
                let words = format!(
                    "“{title}” is erased for good, with its files. A plugin that was installed from it stays installed."
                );
                (
                    "Discard the draft?".into(),
                    label::muted(words).into(),
                    cancel().id(FIRST),
                    button::danger("Discard"),
                )
            }
            Dialog::Delete { title, .. } => {
                let words = format!(
                    "“{title}” is erased for good, and its pending edits are withdrawn. Edits that were accepted stay in your notes."
                );
                (
                    "Delete the conversation?".into(),
                    label::muted(words).into(),
                    cancel().id(FIRST),
                    button::danger("Delete"),
                )
            }
            Dialog::Export { path, problem, .. } => {
                let place = row![input(path), button::secondary("Browse…").on_press(Message::Browse)];
                let problem =
                    problem.as_deref().map(|problem| label::body(problem).style(label::toned(Tone::Danger)));
                let body =
                    column![place.spacing(space::SMALL).align_y(Center), problem].spacing(space::SMALL);
                ("Export as Markdown".into(), body.into(), cancel(), button::primary("Export"))
            }
        };
        let buttons = [cancel.into(), confirm.on_press(Message::Confirmed).into()];
        Some(dialog::view(title, body, buttons, Message::Dismissed).map(Outer::Dialog))
    }

    pub(super) fn show_dialog(&mut self, dialog: Dialog) -> Task<Outer> {
        let renames = matches!(dialog, Dialog::Rename { .. });
        self.dialog = Some(dialog);
        operation::focus(FIRST).chain(if renames { operation::select_all(FIRST) } else { Task::none() })
    }

    pub(super) fn ask_for_context(
        &mut self,
        surface: Surface,
        typed: bool,
        workspace: &Workspace,
    ) -> Task<Outer> {
        let (picker, focus) =
            Picker::open("Add a note as context", notes(workspace, &self.overview.settings, ""));
        self.dialog = Some(Dialog::Context { surface, typed, picker });
        focus.map(to_picker)
    }

    pub(super) fn update_dialog(&mut self, message: Message, workspace: &Workspace) -> Task<Outer> {
        let (engine, vault, open) = (self.engine.clone(), self.vault.clone(), self.open.id);
        let exported = |outcome| Outer::Dialog(Message::Exported(outcome));
        match (message, &mut self.dialog) {
            (Message::Raise(raise), _) => self.show_dialog(Dialog::Raise(raise)),
            (Message::Picker(message), Some(Dialog::Link(_))) => self.update_links(message),
            (Message::Picker(message), _) => self.update_picker(message, workspace),
            (
                Message::Typed(typed),
                Some(
                    Dialog::Rename { title: text, .. }
                    | Dialog::Export { path: text, .. }
                    | Dialog::Image { path: text, .. },
                ),
            ) => {
                *text = typed;
                Task::none()
            }
            (Message::Browse, Some(Dialog::Image { .. })) => Task::future(images::browse())
                .and_then(|chosen| Task::done(Outer::Dialog(Message::ImagesChosen(chosen)))),
            (Message::Confirmed, Some(Dialog::Image { path, .. })) if path.trim().is_empty() => Task::none(),
            (Message::Confirmed, Some(Dialog::Image { path, .. })) => {
                let typed = vault.root().join(typed_path(path));
                self.update_dialog(Message::ImagesChosen(vec![ImageSource::File(typed)]), workspace)
            }
            (Message::ImagesChosen(chosen), &mut Some(Dialog::Image { surface, .. })) => {
                self.dialog = None;
                self.update_images(surface, images::Message::Added(chosen))
            }
            (Message::Browse, Some(Dialog::Export { id, path, .. })) => {
                Task::perform(browse(engine, *id, typed_path(path)), exported)
            }
            (Message::Confirmed, Some(Dialog::Export { id, path, .. })) => {
                Task::perform(export(engine, *id, typed_path(path), File::create_new), exported)
            }
            (Message::Exported(Err(cause)), Some(Dialog::Export { problem, .. })) => {
                *problem = Some(cause);
                Task::none()
            }
            (Message::Confirmed, _) => match self.dialog.take() {
                Some(Dialog::Raise(Raise { surface, preset, .. })) => Task::future(async move {
                    Outer::Answered(surface, engine.choose_preset(open, &vault, preset, true).await)
                }),
                Some(Dialog::Rename { id, title }) => {
                    self.attempt(|engine| async move { engine.rename_thread(id, title).await })
                }
                Some(Dialog::Delete { id, .. }) => {
                    self.attempt(|engine| async move { engine.delete_thread(id).await })
                }
                _ => Task::none(),
            },
            (Message::Dismissed, _) | (Message::Exported(Ok(())), Some(Dialog::Export { .. })) => {
                self.dialog = None;
                Task::none()
            }
            (Message::Exported(Err(cause)), _) => Task::done(Outer::Failed(cause)),
            _ => Task::none(),
        }
    }

    fn update_picker(&mut self, message: picker::Message, workspace: &Workspace) -> Task<Outer> {
        let Some(Dialog::Context { surface, typed, picker }) = &mut self.dialog else { return Task::none() };
        let (surface, typed) = (*surface, *typed);
        match picker.update(message) {
            picker::Action::Run(task) => return task.map(to_picker),
            picker::Action::Narrow(query) => {
                return picker.show(notes(workspace, &self.overview.settings, &query)).map(to_picker);
            }
            picker::Action::Pick(note) => self.composer_mut(surface).attach(note.to_string()),
            picker::Action::Dismiss if typed => self.composer_mut(surface).insert("@"),
            picker::Action::Dismiss => {}
        }
        self.dialog = None;
        Task::batch([self.composer_mut(surface).focus(), self.draft_edited()])
    }
}

pub fn to_picker(message: picker::Message) -> Outer {
    Outer::Dialog(Message::Picker(message))
}

/// A note in a folder that is hidden from the assistant could not be sent.
fn notes(workspace: &Workspace, settings: &Settings, query: &str) -> Vec<Item<NotePath>> {
    let found = workspace.tree().map(|tree| tree.quick_open(query, NOTES_LISTED)).unwrap_or_default();
    let item = |path: NotePath| Item {
        detail: path.folder().as_str().to_owned(),
        ..Item::new(path.clone(), Some(Icon::FileText), path.title())
    };
    found.into_iter().map(|found| found.path).filter(|note| !settings.hides(note)).map(item).collect()
}

/// The desktop's dialog has already asked about replacing a file.
async fn browse(engine: Engine, id: ConversationId, suggested: PathBuf) -> Result<(), String> {
    let name = suggested.file_name().unwrap_or_default().to_string_lossy();
    let chosen =
        rfd::AsyncFileDialog::new().set_file_name(name).add_filter("Markdown", &["md"]).save_file().await;
    let chosen = chosen.ok_or("No place was chosen. You can type a path instead.")?;
    export(engine, id, chosen.path().to_owned(), File::create).await
}

async fn export(engine: Engine, id: ConversationId, path: PathBuf, create: Create) -> Result<(), String> {
    let transcript = engine.transcript(id).await.map_err(|error| error.to_string())?.current();
    paths::export(path, create, move || transcript.to_markdown()).await
}
