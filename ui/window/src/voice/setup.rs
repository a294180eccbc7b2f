//! Getting dictation ready: the model's download, and what Settings → Dictation asks for.

use daybook_engine::speech::{Device, LANGUAGES, Model};
use daybook_engine::{DictationChange, Engine, ModelDownload};
use daybook_look::{Icon, Tone, button, label, palette, space, surface};
use iced::widget::{Id, column, container, operation, progress_bar};
use iced::{Element, Task, border, task};

use super::{InVoice, Message as Outer, reporting};
use crate::command::Command;
use crate::dialog;
use crate::dialog::paths::choose_folder;
use crate::picker::{self, Item, Picker};

const PROGRESS_WIDTH: f32 = 120.0;

pub struct Setup {
    engine: Engine,
    /// Each is absent until the engine has answered.
    pub downloaded: Option<Vec<Model>>,
    pub microphones: Option<Vec<Device>>,
    /// A model's folder as it is being typed.
    pub folder: Option<String>,
    /// Why the last change failed.
    pub problem: Option<String>,
    download: Option<(ModelDownload, Download)>,
    dialog: Option<Dialog>,
}

enum Download {
    /// Dropping the handle cancels it.
    Running {
        bytes: u64,
        _handle: task::Handle,
    },
    Failed(String),
    Done,
}

enum Dialog {
    Consent(ModelDownload),
    Pick(Listing, Picker<DictationChange>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Languages,
    Microphones,
}

#[derive(Clone)]
pub enum Message {
    Look,
    FoundModels(Vec<Model>),
    FoundMicrophones(Vec<Device>),
    Change(DictationChange),
    Changed(Result<(), String>),
    FolderTyped(String),
    Browse,
    Choose(Listing),
    Picker(picker::Message),
    AskToDownload,
    /// The user has agreed, with its size and host in view.
    Download(Model),
    Arrived(u64),
    Downloaded(Result<(), String>),
    /// Cancels the download, or puts away what was said of it.
    DownloadDismissed,
    Remove(Model),
    Dismissed,
}

impl Setup {
    pub(super) fn new(engine: Engine) -> Self {
        Self {
            engine,
            downloaded: None,
            microphones: None,
            folder: None,
            problem: None,
            download: None,
            dialog: None,
        }
    }

    pub fn is_downloading(&self) -> bool {
        matches!(self.download, Some((_, Download::Running { .. })))
    }

    pub fn offer(&self, model: Model) -> ModelDownload {
        self.engine.model_download(model)
    }

    /// "Ready" has served its purpose once a dictation begins.
    pub(super) fn forget_success(&mut self) {
        self.download.take_if(|(_, download)| matches!(download, Download::Done));
    }

    pub(super) fn close_dialog(&mut self) {
        self.dialog = None;
    }

    pub(super) fn update(&mut self, message: Message) -> Task<Message> {
        let engine = self.engine.clone();
        match message {
            Message::Look => {
                let microphones = async move { Message::FoundMicrophones(engine.microphones().await) };
                return Task::batch([Task::future(microphones), self.find_models()]);
            }
            Message::FoundModels(models) => self.downloaded = Some(models),
            Message::FoundMicrophones(devices) => self.microphones = Some(devices),
            Message::Change(change) => {
                return Task::perform(async move { engine.change_dictation(change).await }, changed);
            }
            Message::Remove(model) => {
                return Task::perform(async move { engine.remove_model(model).await }, changed);
            }
            Message::Changed(Err(problem)) => self.problem = Some(problem),
            Message::Changed(Ok(())) => {
                (self.folder, self.problem) = (None, None);
                return self.find_models();
            }
            Message::FolderTyped(typed) => (self.folder, self.problem) = (Some(typed), None),
            Message::Browse => {
                return Task::future(choose_folder("Choose a Whisper model's folder")).and_then(|folder| {
                    Task::done(Message::Change(DictationChange::Folder(folder.display().to_string())))
                });
            }
            Message::Choose(listing) => {
                let (picker, focus) = Picker::open(listing.prompt(), self.choices(listing, ""));
                self.dialog = Some(Dialog::Pick(listing, picker));
                return focus.map(Message::Picker);
            }
            Message::Picker(message) => return self.update_picker(message),
            Message::AskToDownload if self.is_downloading() => {}
            Message::AskToDownload => {
                self.dialog = Some(Dialog::Consent(self.offer(engine.overview().settings.dictation().model)));
                return operation::focus(dialog::FIRST);
            }
            Message::Download(model) => {
                let (downloading, handle) = reporting(move |report| async move {
                    let arrived = |bytes| _ = report.unbounded_send(Message::Arrived(bytes));
                    Message::Downloaded(
                        engine.download_model(model, arrived).await.map_err(|error| error.to_string()),
                    )
                })
                .abortable();
                let running = Download::Running { bytes: 0, _handle: handle.abort_on_drop() };
                (self.download, self.dialog) = (Some((self.offer(model), running)), None);
                return downloading;
            }
            Message::Arrived(arrived) => {
                if let Some((_, Download::Running { bytes, .. })) = &mut self.download {
                    *bytes = arrived;
                }
            }
            Message::Downloaded(outcome) => {
                if let Some((_, download)) = &mut self.download {
                    *download = outcome.map_or_else(Download::Failed, |()| Download::Done);
                }
                return self.find_models();
            }
            Message::DownloadDismissed => self.download = None,
            Message::Dismissed => self.dialog = None,
        }
        Task::none()
    }

    pub fn banner(&self) -> Option<Element<'_, Outer>> {
        let (offer, download) = self.download.as_ref()?;
        let name = offer.model.label();
        let dismiss = button::icon(Icon::X, "Dismiss").on_press(Message::DownloadDismissed).into();
        let banner = match download {
            Download::Running { bytes, .. } => {
                let words = match *bytes < offer.model.bytes() {
                    true => format!(
                        "Downloading {name}: {} of {}",
                        daybook_model::words::size(*bytes),
                        offer.size()
                    ),
                    false => format!("Checking {name}…"),
                };
                let bar = progress_bar(0.0..=offer.model.bytes() as f32, *bytes as f32).girth(space::TIGHT);
                let bar = bar.style(|theme| progress_bar::Style {
                    background: palette(theme).pressed.into(),
                    bar: palette(theme).accent.into(),
                    border: border::rounded(space::HAIR),
                });
                let cancel = button::ghost("Cancel").on_press(Message::DownloadDismissed);
                surface::banner(
                    Tone::Accent,
                    words,
                    [container(bar).width(PROGRESS_WIDTH).into(), cancel.into()],
                )
            }
            Download::Failed(cause) => {
                let retry = button::secondary("Retry").on_press(Message::Download(offer.model));
                surface::banner(Tone::Danger, cause, [retry.into(), dismiss])
            }
            Download::Done => {
                let keys = Command::Voice(InVoice::Toggle).shortcut().unwrap_or_default();
                surface::banner(
                    Tone::Success,
                    format!("{name} is ready. Press {keys} to dictate."),
                    [dismiss],
                )
            }
        };
        Some(Element::from(banner).map(Outer::Setup))
    }

    pub fn dialog(&self) -> Option<Element<'_, Outer>> {
        let offer = match self.dialog.as_ref()? {
            Dialog::Pick(_, picker) => {
                return Some(picker.view().map(|message| Outer::Setup(Message::Picker(message))));
            }
            Dialog::Consent(offer) => offer,
        };
        let body = column![
            label::body(format!("Dictation needs {offer}. It is downloaded once, and kept in your profile.")),
            label::muted("It runs on this machine, so what you say is neither sent anywhere nor stored."),
        ];
        let dismiss = Outer::Setup(Message::Dismissed);
        let buttons = [
            button::ghost("Other options").on_press(Outer::OpenSettings),
            button::secondary("Not now").on_press(dismiss.clone()),
            button::primary("Download")
                .id(dialog::FIRST)
                .on_press(Outer::Setup(Message::Download(offer.model))),
        ];
        Some(dialog::view(
            "Download the speech model?",
            body.spacing(space::SMALL),
            buttons.map(Into::into),
            dismiss,
        ))
    }

    fn find_models(&self) -> Task<Message> {
        let engine = self.engine.clone();
        Task::future(async move { Message::FoundModels(engine.downloaded_models().await) })
    }

    fn update_picker(&mut self, message: picker::Message) -> Task<Message> {
        let Some(Dialog::Pick(listing, mut picker)) = self.dialog.take() else { return Task::none() };
        let task = match picker.update(message) {
            picker::Action::Run(task) => task,
            picker::Action::Narrow(typed) => picker.show(self.choices(listing, &typed)),
            picker::Action::Dismiss => return operation::focus(listing.id()),
            picker::Action::Pick(change) => {
                return Task::batch([operation::focus(listing.id()), self.update(Message::Change(change))]);
            }
        };
        self.dialog = Some(Dialog::Pick(listing, picker));
        task.map(Message::Picker)
    }

    fn choices(&self, listing: Listing, typed: &str) -> Vec<Item<DictationChange>> {
        let change = match listing {
            Listing::Languages => DictationChange::Language,
            Listing::Microphones => DictationChange::Microphone,
        };
        let named = self.entries(listing).into_iter().map(|(id, name)| (Some(id.to_owned()), name));
        let all = [(None, listing.unset())].into_iter().chain(named);
        picker::matching(typed, all.map(|(id, name)| Item::new(change(id), None, name)))
    }

    /// The IDs to choose from, with their names.
    pub fn entries(&self, listing: Listing) -> Vec<(&str, &str)> {
        match listing {
            Listing::Languages => LANGUAGES.to_vec(),
            Listing::Microphones => {
                self.microphones.iter().flatten().map(|device| (&*device.id, &*device.name)).collect()
            }
        }
    }
}

impl Listing {
    /// Of the button that opens it.
    pub fn id(self) -> Id {
        format!("dictation-{self:?}").into()
    }

    /// The name of choosing none.
    pub fn unset(self) -> &'static str {
        match self {
            Self::Languages => "Detect it",
            Self::Microphones => "The system's choice",
        }
    }

    fn prompt(self) -> &'static str {
        match self {
            Self::Languages => "The language that you dictate in",
            Self::Microphones => "The microphone to listen to",
        }
    }
}

fn changed(outcome: daybook_engine::Result<()>) -> Message {
    Message::Changed(outcome.map_err(|error| error.to_string()))
}
