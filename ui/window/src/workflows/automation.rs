//! Automations in the Workflows tab: the trigger form, a workflow's panel, and the overview of them all.

mod dialogs;
mod form;
mod overview;
pub mod panel;

use std::sync::Arc;

use daybook_look::{Icon, Tone, label};
use daybook_model::run::Phase;
use daybook_model::{Timestamp, VaultId, WorkflowId};
use daybook_projections::{AutomationView, Automations, DraftStatus};
use daybook_workflow::{Recurrence, Workflow};
use iced::widget::operation;
use iced::{Element, Task};
use jiff::tz::TimeZone;

use super::{Action, Load, Message as Outer, Request as OuterRequest, Workflows};
use dialogs::Dialog;
pub use dialogs::Message;

/// What the tab knows of the automations, and what it is asking about one.
#[derive(Default)]
pub struct Schedules {
    /// `None` until they are loaded.
    stored: Option<Automations>,
    failure: Option<String>,
    vault: VaultId,
    now: Timestamp,
    /// The overview stands in front of the rest of the tab.
    pub is_managing: bool,
    dialog: Option<(WorkflowId, Dialog)>,
}

/// One automation as it is shown.
pub struct Standing {
    automation: Arc<AutomationView>,
    draft: DraftStatus,
    /// It is bound to the open vault.
    is_here: bool,
    now: Timestamp,
    /// For its history's times, if its trigger cannot be read.
    zone: Option<TimeZone>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OfAutomation {
    /// Creates one, or shows the one that there is.
    Automate,
    RunNow,
    EditTrigger,
    UpdateLive,
    Pause,
    Resume,
    History,
    Delete,
    ManageAll,
}

/// What is wanted of the engine.
#[derive(Clone, Debug)]
pub enum Request {
    Create(Arc<Workflow>, Recurrence),
    EditTrigger(Recurrence),
    UpdateLive(Arc<Workflow>),
    RunNow,
    Pause,
    Resume,
    Delete,
}

impl Schedules {
    pub fn show(&mut self, stored: Automations, vault: VaultId, now: Timestamp) {
        (self.stored, self.failure, self.vault, self.now) = (Some(stored), None, vault, now);
    }

    pub fn not_loaded(&mut self, cause: String) {
        self.failure = Some(cause);
    }

    pub fn all(&self) -> &[Arc<AutomationView>] {
        self.stored.as_ref().map_or(&[], |stored| &stored.all)
    }

    pub fn get(&self, id: WorkflowId) -> Option<&Arc<AutomationView>> {
        self.stored.as_ref()?.get(id)
    }

    pub fn last_run_failed(&self, id: WorkflowId) -> bool {
        let latest = self.get(id).and_then(|automation| automation.latest(self.now)?.execution());
        latest
            .is_some_and(|execution| matches!(execution.phase, Phase::Ended(outcome) if outcome.is_failure()))
    }
}

impl Standing {
    /// As it stood at some moment, with no draft to compare it with.
    pub fn at(automation: Arc<AutomationView>, now: Timestamp, zone: TimeZone) -> Self {
        Self { automation, draft: DraftStatus::Unavailable, is_here: true, now, zone: Some(zone) }
    }

    pub fn offers(&self, command: OfAutomation) -> bool {
        use OfAutomation::*;
        let is_active = self.automation.state.is_active();
        match command {
            Automate | EditTrigger | History | Delete | ManageAll => true,
            RunNow => self.is_here && !self.is_running(),
            UpdateLive => {
                self.draft == DraftStatus::Drifted || (self.draft == DraftStatus::Live && !self.is_here)
            }
            Pause => is_active,
            Resume => !is_active,
        }
    }

    fn is_running(&self) -> bool {
        let latest = self.automation.latest(self.now).and_then(|entry| entry.execution());
        latest.is_some_and(|execution| !matches!(execution.phase, Phase::Ended(_)))
    }
}

impl Workflows {
    pub(super) fn standing(&self, id: WorkflowId) -> Option<Standing> {
        let Schedules { vault, now, .. } = self.schedules;
        let automation = self.schedules.get(id)?.clone();
        // The draft in the window may be ahead of the saved one.
        let draft = match self.drafts.get(id) {
            Some(draft) if automation.has_drifted(draft) => DraftStatus::Drifted,
            Some(_) => DraftStatus::Live,
            None => automation.draft_in((self.load == Load::Done).then_some(&self.stored)),
        };
        Some(Standing { is_here: automation.state.pin.vault == vault, automation, draft, now, zone: None })
    }

    pub(super) fn run_automation(&mut self, id: WorkflowId, command: OfAutomation) -> Action {
        use OfAutomation::*;
        let ask = |request| Action::Ask(OuterRequest::Automation(id, request));
        let recurrence = self.schedules.get(id).map(|automation| automation.recurrence.clone());
        match (command, recurrence) {
            (ManageAll, _) => self.manage_automations(),
            (Automate, Some(_)) => {
                self.builder.iter_mut().for_each(|builder| builder.deselect());
                Action::Run(self.focus().chain(operation::focus(panel::FIRST)))
            }
            (Automate | EditTrigger, Some(None) | None) => Action::Run(
                Task::perform(form::usual(), move |usual| Message::Trigger(id, usual)).map(Outer::Automation),
            ),
            (EditTrigger, Some(Some(recurrence))) => self.update_automation(Message::Trigger(id, recurrence)),
            (UpdateLive, _) => self.ask_about(id, Dialog::UpdateLive),
            (History, _) => self.ask_about(id, Dialog::History),
            (Delete, _) => self.ask_about(id, Dialog::Delete),
            (RunNow, _) => ask(Request::RunNow),
            (Pause, _) => ask(Request::Pause),
            (Resume, _) => ask(Request::Resume),
        }
    }

    pub(super) fn manage_automations(&mut self) -> Action {
        self.schedules.is_managing = true;
        Action::Run(self.focus())
    }

    pub(super) fn overview_focus(&self) -> Option<Task<Outer>> {
        self.schedules.is_managing.then(|| operation::focus(overview::BACK))
    }
}

/// Active or Paused, on a pill.
pub fn status<'a, Message: 'a>(automation: &AutomationView) -> Element<'a, Message> {
    let (tone, symbol) =
        if automation.state.is_active() { (Tone::Success, Icon::Clock) } else { (Tone::Muted, Icon::Pause) };
    label::chip(tone, Some(symbol), automation.state.status.label())
}
