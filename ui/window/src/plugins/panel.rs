//! A plugin's Markdown, as a tab of the right pane.

use std::path::PathBuf;
use std::time::Duration;

use daybook_editor::Editor;
use daybook_engine::PluginEntry;
use daybook_engine::plugins::Permission;
use daybook_look::{Icon, button, label, space, surface};
use daybook_notes::NotePath;
use iced::task::Handle;
use iced::widget::{center, container, right};
use iced::{Element, Fill, Task};

use super::{InPlugins, Message};

/// Changes are gathered for this long, since each may have the plugin read every note.
const REDRAW_DELAY: Duration = Duration::from_secs(1);

pub struct Panel {
    pub entry: PluginEntry,
    /// `None` until its first call has ended. The editor shows no image, so it fetches none.
    pub page: Option<Result<Editor, String>>,
    /// What the last call was started for. `None` asks for a new call at once.
    basis: Option<Basis>,
    /// Dropping it stops the call.
    call: Option<Handle>,
}

/// Everything outside the plugin that its page may depend on.
#[derive(Clone, Default, PartialEq)]
pub struct Basis {
    pub root: PathBuf,
    pub note: Option<NotePath>,
    pub hidden_folders: Vec<String>,
    pub vault_changes: u64,
}

impl Panel {
    pub fn new(entry: PluginEntry) -> Self {
        Self { entry, page: None, basis: None, call: None }
    }

    pub fn refresh(&mut self) {
        (self.basis, self.call) = (None, None);
    }

    /// Starts `drawing` if the page is out of date, and no call is under way.
    pub fn settle(
        &mut self,
        mut basis: Basis,
        drawing: impl Future<Output = Result<String, String>> + Send + 'static,
    ) -> Task<Message> {
        let manifest = self.entry.plugin.manifest();
        if !manifest.permits(Permission::OpenNote) {
            basis = if manifest.permits(Permission::ReadNotes) {
                Basis { note: None, ..basis }
            } else {
                Basis::default()
            };
        }
        // One that was stopped waits for a person, or it would use up its time again at every save.
        let has_failed = self.basis.is_some() && matches!(self.page, Some(Err(_)));
        if self.call.is_some() || has_failed || self.basis.as_ref() == Some(&basis) {
            return Task::none();
        }
        let is_same_view =
            self.basis.as_ref().is_some_and(|old| (&old.root, &old.note) == (&basis.root, &basis.note));
        let (task, handle) = Task::future(async move {
            if is_same_view {
                tokio::time::sleep(REDRAW_DELAY).await;
            }
            Message::Drawn(drawing.await)
        })
        .abortable();
        (self.basis, self.call) = (Some(basis), Some(handle.abort_on_drop()));
        task
    }

    pub fn drawn(&mut self, outcome: Result<String, String>) {
        self.call = None;
        let outcome =
            outcome.map(|text| if text.trim().is_empty() { "*Nothing to show.*".into() } else { text });
        match (&mut self.page, outcome) {
            (Some(Ok(editor)), Ok(text)) => editor.reload(&text),
            (page, outcome) => *page = Some(outcome.map(|text| Editor::new(&text).read_only(true).compact())),
        }
    }

    pub fn focus(&self) -> Task<Message> {
        self.page.iter().flatten().next().map_or_else(Task::none, Editor::focus)
    }

    pub fn header(&self) -> Element<'_, Message> {
        let refresh = self.call.is_none().then_some(Message::Command(InPlugins::RefreshPanel));
        right(button::icon(Icon::RefreshCw, "Refresh the panel").on_press_maybe(refresh))
            .padding([0.0, space::TIGHT + space::HAIR])
            .into()
    }

    pub fn view(&self) -> Element<'_, Message> {
        match &self.page {
            Some(Ok(editor)) => container(editor.view().map(Message::InPanel)).height(Fill).into(),
            Some(Err(cause)) if self.call.is_none() => {
                let again =
                    button::secondary("Try again").on_press(Message::Command(InPlugins::RefreshPanel));
                surface::empty_state(
                    Icon::CircleAlert,
                    "This panel could not be shown",
                    cause,
                    [again.into()],
                )
            }
            _ => center(label::muted(format!("Running {}…", self.entry.plugin.manifest().name))).into(),
        }
    }
}
