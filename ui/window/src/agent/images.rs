//! Adding images to a composer: by path, from the desktop's dialog, by pasting and by dropping.

mod card;
mod tray;

use std::path::PathBuf;

use daybook_engine::{Error, ImageSource};
use daybook_model::ImageId;
use daybook_model::image_lease::Image;
use iced::Task;

pub use card::sent;
pub use tray::Tray;

use super::composer::{self, Request};
use super::dialogs::Dialog;
use super::{Action, Agent, Message as Outer, Surface};
use crate::background::blocking;
use crate::workspace::Workspace;

#[derive(Clone)]
pub enum Message {
    AskedFor,
    Added(Vec<ImageSource>),
    Prepared(Result<Image, Error>),
    Removed(ImageId),
    RefusalDismissed(usize),
    /// These two come before and after the text of a paste, if it has any.
    PasteBegan,
    PasteEnded,
    /// The clipboard held no image, only this text.
    NoneFound(String),
    ClipboardFailed(String),
}

impl Agent {
    pub(super) fn drop_file(&mut self, path: PathBuf, workspace: &Workspace) -> Action {
        let added = Message::Added(vec![ImageSource::File(path)]);
        if self.shown_inline(workspace).is_some() {
            return Action::Run(self.update_images(Surface::Inline, added));
        }
        self.threads = None;
        Action::ShowPanel(self.update_images(Surface::Panel, added))
    }

    pub(super) fn update_images(&mut self, surface: Surface, message: Message) -> Task<Outer> {
        let composer = self.composer_mut(surface);
        match message {
            Message::AskedFor => self.show_dialog(Dialog::Image { surface, path: String::new() }),
            Message::Added(sources) => {
                composer.tray.add(sources);
                Task::batch([composer.focus(), self.prepare_next(surface)])
            }
            Message::Prepared(outcome) => {
                let image = composer.tray.prepared(outcome);
                composer.images_mut().extend(image);
                let send = Outer::Composer(surface, composer::Message::Asked(Request::Send));
                let sending = if composer.tray.releases_send() { Task::done(send) } else { Task::none() };
                Task::batch([self.draft_edited(), self.prepare_next(surface), sending])
            }
            Message::Removed(id) => {
                composer.images_mut().retain(|image| image.id != id);
                let focus = composer.focus();
                let removing = self.attempt(|engine| async move { engine.remove_image(id).await });
                Task::batch([focus, removing, self.draft_edited()])
            }
            Message::RefusalDismissed(index) => {
                composer.tray.dismiss(index);
                composer.focus()
            }
            Message::PasteBegan => {
                composer.tray.pasted = Some(String::new());
                Task::none()
            }
            Message::PasteEnded => match composer.tray.pasted.take().unwrap_or_default() {
                text if may_stand_for_images(&text) => Task::perform(read_clipboard(text), to(surface)),
                text => self.update_images(surface, Message::NoneFound(text)),
            },
            // Pasting nothing would still replace what is selected.
            Message::NoneFound(text) if text.is_empty() => Task::none(),
            Message::NoneFound(text) => {
                composer.insert(&text);
                self.draft_edited()
            }
            Message::ClipboardFailed(cause) => {
                composer.answered(Err(Error::Input(cause)));
                Task::none()
            }
        }
    }

    /// One at a time, so that each image is told of those before it.
    fn prepare_next(&mut self, surface: Surface) -> Task<Outer> {
        let (engine, conversation) = (self.engine.clone(), self.open.id);
        let composer = self.composer_mut(surface);
        let beside = composer.images().to_vec();
        let attach = |source| async move { engine.attach_image(conversation, &beside, source).await };
        composer.tray.start(|source| Task::perform(attach(source), Message::Prepared)).map(to(surface))
    }
}

fn to(surface: Surface) -> impl Fn(Message) -> Outer {
    move |message| Outer::Composer(surface, composer::Message::Images(message))
}

/// Nothing if the dialog was cancelled, or the desktop has none.
pub(super) async fn browse() -> Option<Vec<ImageSource>> {
    // Some desktops match extensions by their exact case, and cameras write them in capitals.
    const EXTENSIONS: [&str; 8] = ["png", "jpg", "jpeg", "webp", "PNG", "JPG", "JPEG", "WEBP"];
    let chooser = rfd::AsyncFileDialog::new().set_title("Add images").add_filter("Images", &EXTENSIONS);
    Some(chooser.pick_files().await?.iter().map(|file| ImageSource::File(file.path().to_owned())).collect())
}

/// A copied file or web picture comes with its name as text. Any other text wins over a picture that
/// comes with it, as with cells copied from a spreadsheet.
fn may_stand_for_images(text: &str) -> bool {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).all(ImageSource::is_named)
}

async fn read_clipboard(text: String) -> Message {
    match blocking(ImageSource::from_clipboard).await {
        Ok(sources) if !sources.is_empty() => Message::Added(sources),
        Err(error) if text.is_empty() => Message::ClipboardFailed(error.to_string()),
        Ok(_) | Err(_) => Message::NoneFound(text),
    }
}

#[cfg(test)]
mod tests {
    use super::may_stand_for_images;

    #[test]
    fn pasted_text_is_held_back_only_if_it_is_nothing_but_the_names_of_images() {
        for text in ["", "IMG_1.JPG", "file:///photos/a.png\r\nfile:///photos/b.webp\r\n"] {
            assert!(may_stand_for_images(text), "{text}");
        }
        for text in ["Total\t42.80", "a.png\nand some words", "Plan.md"] {
            assert!(!may_stand_for_images(text), "{text}");
        }
    }
}
