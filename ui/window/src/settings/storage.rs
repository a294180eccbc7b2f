//! Storage: what takes the space, compaction, backups and salvage.
//!
//! The shell holds it, since its dialogs and its notice also show with no vault open.

mod dialogs;
mod view;

use std::path::{Path, PathBuf};

use daybook_engine::storage::{self, Backup, Freed, SetAside, Usage};
use daybook_engine::{Error, Result, typed_path};
use daybook_model::words::size;
use iced::Task;
use iced::widget::operation;
use rfd::AsyncFileDialog;

pub(super) use view::view;

use crate::background::blocking;
use crate::dialog::FIRST;
use crate::dialog::paths::{self, in_home};

const NOT_CHOSEN: &str = "No file was chosen. You can type a path instead.";

#[derive(Default)]
pub struct Storage {
    /// Absent until the engine has answered.
    usage: Option<Result<Usage>>,
    /// What is under way.
    working: Option<&'static str>,
    /// How the last piece of work ended.
    outcome: Option<Result<String>>,
    dialog: Option<Dialog>,
    /// How the restore or salvage ended that this session began with.
    pub notice: Option<Result<String>>,
    /// What is to be done once the engine has closed.
    pub replacement: Option<Replacement>,
}

enum Dialog {
    File { purpose: Purpose, path: String, problem: Option<String> },
    Restore(Backup),
    Salvage,
    Discard,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    BackUp,
    Restore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InStorage {
    Compact,
    BackUp,
    Restore,
    Salvage,
    Discard,
}

/// Work that replaces the log, and so needs the profile to itself.
#[derive(Clone)]
pub enum Replacement {
    Restore(PathBuf),
    Salvage,
}

#[derive(Clone)]
pub enum Message {
    Measured(Result<Usage>),
    Compacted(Result<Freed>),
    BackedUp(Result<Backup>),
    Discarded(Result<Vec<SetAside>>),
    Read(Result<Backup>),
    Typed(String),
    Browse,
    Browsed(Option<PathBuf>),
    Confirmed,
    Dismissed,
    NoticeDismissed,
}

pub enum Action {
    None,
    Run(Task<Message>),
    Measure,
    Compact,
    Discard,
    BackUp {
        file: PathBuf,
        replace: bool,
    },
    /// Close the engine, for the sake of `replacement`.
    Close,
}

impl Storage {
    pub fn offers(&self, command: InStorage, is_damaged: bool) -> bool {
        self.working.is_none()
            && match command {
                InStorage::Compact | InStorage::BackUp => !is_damaged,
                InStorage::Restore | InStorage::Discard => true,
                InStorage::Salvage => is_damaged,
            }
    }

    pub fn run(&mut self, command: InStorage) -> Action {
        let ask = |purpose, path| Dialog::File { purpose, path, problem: None };
        self.outcome = None;
        match command {
            InStorage::Compact => {
                self.working = Some("Compacting… You can go on working.");
                Action::Compact
            }
            InStorage::BackUp => self.open(ask(Purpose::BackUp, in_home(&file_name()).display().to_string())),
            InStorage::Restore => self.open(ask(Purpose::Restore, String::new())),
            InStorage::Salvage => self.open(Dialog::Salvage),
            InStorage::Discard => self.open(Dialog::Discard),
        }
    }

    pub fn update(&mut self, message: Message) -> Action {
        match (message, &mut self.dialog) {
            (Message::Measured(usage), _) => self.usage = Some(usage),
            (Message::Compacted(freed), _) => {
                (self.working, self.outcome) = (None, Some(freed.map(|freed| freed.report())));
                return Action::Measure;
            }
            (Message::Discarded(removed), _) => {
                (self.working, self.outcome) =
                    (None, Some(removed.map(|removed| SetAside::report(&removed))));
                return Action::Measure;
            }
            (Message::BackedUp(Err(error)), Some(Dialog::File { problem, .. })) => {
                (self.working, *problem) = (None, Some(error.to_string()));
            }
            (Message::BackedUp(backup), _) => {
                let report =
                    |backup: Backup| format!("Wrote {} ({}).", backup.file.display(), size(backup.bytes));
                (self.working, self.outcome, self.dialog) = (None, Some(backup.map(report)), None);
            }
            (Message::Read(Ok(backup)), Some(Dialog::File { .. })) => {
                return self.open(Dialog::Restore(backup));
            }
            (Message::Read(Err(error)), Some(Dialog::File { problem, .. })) => {
                *problem = Some(error.to_string())
            }
            (Message::Typed(typed), Some(Dialog::File { path, problem, .. })) => {
                (*path, *problem) = (typed, None)
            }
            (Message::Browse, Some(Dialog::File { purpose, .. })) => {
                return Action::Run(Task::perform(browse(*purpose), Message::Browsed));
            }
            // The desktop's dialog has already asked about replacing a file.
            (Message::Browsed(Some(file)), _) => return self.take_file(file, true),
            (Message::Browsed(None), Some(Dialog::File { problem, .. })) => {
                *problem = Some(NOT_CHOSEN.into())
            }
            (Message::Confirmed, Some(Dialog::File { path, .. })) => {
                let file = typed_path(path);
                return self.take_file(file, false);
            }
            (Message::Confirmed, Some(Dialog::Restore(backup))) => {
                let file = backup.file.clone();
                return self.close_for(Replacement::Restore(file));
            }
            (Message::Confirmed, Some(Dialog::Salvage)) => return self.close_for(Replacement::Salvage),
            (Message::Confirmed, Some(Dialog::Discard)) => {
                (self.dialog, self.working) = (None, Some("Removing what is set aside…"));
                return Action::Discard;
            }
            (Message::Dismissed, _) => self.dialog = None,
            (Message::NoticeDismissed, _) => self.notice = None,
            _ => {}
        }
        Action::None
    }

    fn take_file(&mut self, file: PathBuf, replace: bool) -> Action {
        let Some(Dialog::File { purpose, problem, .. }) = &mut self.dialog else { return Action::None };
        *problem = paths::full(&file).err();
        match purpose {
            _ if problem.is_some() || self.working.is_some() => Action::None,
            Purpose::BackUp => {
                self.working = Some("Writing the backup…");
                Action::BackUp { file, replace }
            }
            Purpose::Restore => {
                Action::Run(Task::perform(blocking(move || Backup::read(&file)), Message::Read))
            }
        }
    }

    fn close_for(&mut self, replacement: Replacement) -> Action {
        (self.dialog, self.replacement) = (None, Some(replacement));
        Action::Close
    }

    fn open(&mut self, dialog: Dialog) -> Action {
        self.dialog = Some(dialog);
        Action::Run(Task::batch([operation::focus(FIRST), operation::select_all(FIRST)]))
    }
}

impl Replacement {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Restore(_) => "Checking and restoring the backup…",
            Self::Salvage => "Salvaging the log…",
        }
    }

    /// Returns what to tell the user. It waits for the disk.
    pub fn carry_out(self, profile: &Path) -> Result<String, Error> {
        Ok(match self {
            Self::Restore(file) => storage::restore(profile, &file)?.report(),
            Self::Salvage => storage::salvage(profile)?
                .map_or(storage::NOTHING_TO_SALVAGE.into(), |salvaged| salvaged.report()),
        })
    }
}

async fn browse(purpose: Purpose) -> Option<PathBuf> {
    let dialog = AsyncFileDialog::new().add_filter("Daybook backup", &["zip"]);
    let chosen = match purpose {
        Purpose::BackUp => dialog.set_file_name(file_name()).save_file().await,
        Purpose::Restore => dialog.pick_file().await,
    };
    Some(chosen?.path().to_owned())
}

fn file_name() -> String {
    let today = jiff::Timestamp::now().to_zoned_datetime(crate::zone::local());
    format!("daybook-backup-{}.zip", today.date())
}
