//! The dialog that shows what a support bundle would hold, and then writes exactly that.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use daybook_engine::{ThreadSummary, typed_path};
use daybook_inspect::{Bundle, wall_time};
use daybook_look::{Icon, Tone, button, elided, field, icon, label, size, space, surface};
use daybook_model::ConversationId;
use daybook_model::words::{self, count};
use iced::widget::{Column, column, container, operation, row};
use iced::{Center, Element, Task};

use super::manifest;
use crate::dialog::{self, paths};
use crate::panes::slot;

/// The rest are found by typing.
const THREADS_SHOWN: usize = 4;
/// What the dialog's margins, title, path and buttons take of the window's height.
const FRAME_HEIGHT: f32 = 300.0;

#[derive(Default)]
pub struct Export {
    threads: Vec<ThreadSummary>,
    query: String,
    ticked: BTreeSet<ConversationId>,
    /// The last bundle that was gathered. It stays on show while the next one is.
    bundle: Option<Arc<Bundle>>,
    stage: Stage,
    path: String,
    /// The desktop's dialog gave the path, and so has asked about replacing a file.
    may_replace: bool,
    problem: Option<String>,
}

#[derive(Default, PartialEq)]
enum Stage {
    #[default]
    Gathering,
    NotGathered,
    Ready,
    Writing,
    Written(PathBuf, u64),
}

#[derive(Clone)]
pub enum Message {
    Listed(Result<Vec<ThreadSummary>, String>),
    /// With the conversations that it was gathered for.
    Gathered(BTreeSet<ConversationId>, Result<Arc<Bundle>, String>),
    Narrowed(String),
    Ticked(ConversationId),
    Retry,
    Typed(String),
    Browse,
    Chosen(Option<PathBuf>),
    Submitted,
    Written(PathBuf, Result<u64, String>),
    Open(PathBuf),
    Dismissed,
}

pub enum Action {
    Run(Task<Message>),
    Gather(BTreeSet<ConversationId>),
    Write { bundle: Arc<Bundle>, path: PathBuf, may_replace: bool },
    Open(PathBuf),
    Dismiss,
}

impl Export {
    pub fn update(&mut self, message: Message) -> Action {
        match message {
            Message::Listed(Ok(threads)) => self.threads = threads,
            Message::Listed(Err(cause)) => self.problem = Some(cause),
            // What is written must be what is ticked, so an answer to earlier ticks is dropped.
            Message::Gathered(ticked, _) if ticked != self.ticked || self.stage != Stage::Gathering => {}
            Message::Gathered(_, Ok(bundle)) => {
                if self.path.is_empty() {
                    self.path = format!("~{}{}", std::path::MAIN_SEPARATOR, file_name(bundle.as_ref()));
                }
                (self.bundle, self.stage) = (Some(bundle), Stage::Ready);
            }
            Message::Gathered(_, Err(cause)) => {
                (self.problem, self.stage) = (Some(cause), Stage::NotGathered)
            }
            Message::Narrowed(query) => self.query = query,
            Message::Ticked(_) if self.stage == Stage::Writing => {}
            Message::Ticked(id) => {
                self.ticked = &self.ticked ^ &BTreeSet::from([id]);
                return self.update(Message::Retry);
            }
            Message::Retry => {
                (self.stage, self.problem) = (Stage::Gathering, None);
                return Action::Gather(self.ticked.clone());
            }
            Message::Typed(path) => (self.path, self.may_replace) = (path, false),
            Message::Browse => {
                let name = self.bundle.as_ref().map(|bundle| file_name(bundle));
                return Action::Run(Task::perform(browse(name.unwrap_or_default()), Message::Chosen));
            }
            Message::Chosen(Some(path)) => (self.path, self.may_replace) = (path.display().to_string(), true),
            Message::Chosen(None) => {
                self.problem = Some("No file was chosen. You can type a path instead.".into())
            }
            Message::Submitted => {
                let path = typed_path(&self.path);
                if let Some(bundle) = self.bundle.clone().filter(|_| self.stage == Stage::Ready) {
                    self.problem = paths::full(&path).err();
                    if self.problem.is_none() {
                        self.stage = Stage::Writing;
                        return Action::Write { bundle, path, may_replace: self.may_replace };
                    }
                }
            }
            Message::Written(path, Ok(bytes)) => {
                (self.bundle, self.stage) = (None, Stage::Written(path, bytes));
                return Action::Run(operation::focus(dialog::FIRST));
            }
            Message::Written(_, Err(cause)) => (self.problem, self.stage) = (Some(cause), Stage::Ready),
            Message::Open(path) => return Action::Open(path),
            Message::Dismissed => return Action::Dismiss,
        }
        Action::Run(Task::none())
    }

    pub fn view(&self, window_height: f32) -> Element<'_, Message> {
        if let Stage::Written(path, bytes) = &self.stage {
            let words =
                format!("{}. Daybook sends it nowhere: attach it to your report.", words::size(*bytes));
            let body =
                column![label::code(path.display().to_string()), label::muted(words)].spacing(space::SMALL);
            let buttons = [
                button::secondary("Look through it").on_press(Message::Open(path.clone())).into(),
                button::primary("Done").on_press(Message::Dismissed).id(dialog::FIRST).into(),
            ];
            return dialog::view("The bundle is written", body, buttons, Message::Dismissed);
        }
        let manifest = self.bundle.as_ref().map(|bundle| &bundle.manifest);
        let contents = column![
            label::muted(
                "One file for whoever is helping you. It holds none of your words unless you add some."
            ),
            slot((!self.threads.is_empty()).then(|| self.conversations())),
            label::strong("What it holds"),
            slot(
                (self.stage == Stage::Gathering && manifest.is_none())
                    .then(|| label::muted("Reading the log…"))
            ),
            slot(manifest.map(manifest::contents)),
            slot(manifest.map(manifest::checks)),
        ];
        let contents = surface::scroll(contents.spacing(space::MEDIUM));
        let path = field::input("Where to write it", &self.path).id(dialog::FIRST);
        let path = path.on_input(Message::Typed).on_submit(Message::Submitted);
        let retry = (self.stage == Stage::NotGathered)
            .then(|| button::secondary("Retry").on_press(Message::Retry).into());
        let frame = FRAME_HEIGHT + if self.problem.is_some() { size::BAR + space::LARGE } else { 0.0 };
        let body = column![
            container(contents).max_height(window_height - frame),
            row![path, button::secondary("Browse…").on_press(Message::Browse)]
                .spacing(space::SMALL)
                .align_y(Center),
            self.problem.as_deref().map(|cause| surface::banner(Tone::Danger, cause, retry)),
        ];
        let export = button::primary(match (&self.stage, self.ticked.len()) {
            (Stage::Gathering, _) => "Reading the log…".into(),
            (Stage::Writing, _) => "Writing…".into(),
            (_, 0) => "Export".into(),
            (_, ticked) => format!("Export with {}", count(ticked, "conversation")),
        });
        let buttons = [
            button::secondary("Cancel").on_press(Message::Dismissed).into(),
            export.on_press_maybe((self.stage == Stage::Ready).then_some(Message::Submitted)).into(),
        ];
        dialog::wide("Export a support bundle", body.spacing(space::MEDIUM), buttons, Message::Dismissed)
    }

    fn conversations(&self) -> Element<'_, Message> {
        let query = self.query.trim().to_lowercase();
        let found = self.threads.iter().filter(|thread| thread.title.to_lowercase().contains(&query));
        let first: Vec<_> = found.map(|thread| thread.id).take(THREADS_SHOWN).collect();
        let shown = self
            .threads
            .iter()
            .filter(|thread| first.contains(&thread.id) || self.ticked.contains(&thread.id));
        let rows = shown.map(|thread| {
            let (symbol, tone) = if self.ticked.contains(&thread.id) {
                (Icon::SquareCheck, Tone::Accent)
            } else {
                (Icon::Square, Tone::Faint)
            };
            let title = if thread.title.is_empty() { "Untitled" } else { &thread.title };
            let content = row![
                icon(symbol).style(label::toned(tone)),
                elided(title).tone(Tone::Plain),
                label::caption(count(thread.turns, "turn")),
            ];
            let line = button::list_row(content.spacing(space::SMALL).align_y(Center), false);
            button::focusable(line.on_press(Message::Ticked(thread.id)), Message::Ticked(thread.id))
        });
        let search = (self.threads.len() > THREADS_SHOWN).then(|| {
            let hint = format!("Find among {}", count(self.threads.len(), "conversation"));
            field::input(&hint, &self.query).icon(field::leading(Icon::Search)).on_input(Message::Narrowed)
        });
        let content = column![
            label::strong("Add the content of conversations, if it would help"),
            search,
            Column::with_children(rows)
        ];
        container(surface::card(content.spacing(space::TIGHT + space::HAIR)))
            .padding(iced::padding::right(space::MEDIUM))
            .into()
    }
}

fn file_name(bundle: &Bundle) -> String {
    let time = wall_time(bundle.manifest.exported, &bundle.manifest.zone());
    format!("daybook-bundle-{}.zip", time.replace(' ', "-").replace(':', ""))
}

async fn browse(name: String) -> Option<PathBuf> {
    Some(rfd::AsyncFileDialog::new().set_file_name(name).save_file().await?.path().to_owned())
}
