//! Shows a Markdown file in the editor alone, for work on its look. Nothing is saved.
//!
//! `cargo run -p daybook-editor --example preview -- NOTE.md [light|dark] [EDIT.json]`

use std::error::Error;
use std::{env, fs};

use daybook_editor::{Action, Editor, Message};
use daybook_model::edit::NoteEdit;
use iced::Task;
use iced::theme::Mode;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let text = fs::read_to_string(arguments.next().ok_or("name a Markdown file")?)?;
    let mode = if arguments.next().as_deref() == Some("dark") { Mode::Dark } else { Mode::Light };
    let edit: Option<NoteEdit> = match arguments.next() {
        Some(path) => Some(serde_json::from_slice(&fs::read(path)?)?),
        None => None,
    };
    let boot = move || {
        let mut editor = Editor::new(&text);
        edit.iter().for_each(|edit| editor.begin_review(edit));
        let focus = editor.focus();
        (editor, focus)
    };
    let application = iced::application(boot, update, Editor::view).settings(daybook_look::font::settings());
    Ok(application.title("Editor preview").theme(daybook_look::theme(mode)).run()?)
}

fn update(editor: &mut Editor, message: Message) -> Task<Message> {
    match editor.update(message) {
        Action::Run(task) => task,
        Action::Edited => {
            editor.suggest_links(|typed| vec![typed.to_owned(), format!("Archive/{typed}")]);
            Task::none()
        }
        Action::None | Action::OpenLink(_) => Task::none(),
    }
}
