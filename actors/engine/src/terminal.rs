//! Proposed terminal commands: the tool that asks for one, and who sees it run.

mod run;
pub(crate) mod tool;

use std::collections::HashMap;
use std::sync::Arc;

use daybook_connectors::terminal::{Output, Session, Size};
use daybook_model::approval::Caller;
use daybook_model::terminal_command::{ShellCommand, Stop};
use daybook_model::{ApprovalId, ConversationId};
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use crate::Engine;

/// A command that has started in a terminal of its own.
#[derive(Clone)]
pub struct CommandTerminal {
    pub id: ApprovalId,
    pub command: Arc<ShellCommand>,
    pub session: Session,
}

type CommandOutput = (Arc<ShellCommand>, Output);

/// Why an accepted command, action or Gmail batch is to end, once there is a reason.
pub(crate) type Stops = watch::Receiver<Option<Stop>>;

/// Whose commands a command line is waiting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Approval(ApprovalId),
    Conversation(ConversationId),
}

/// What running commands need that the log never holds.
#[derive(Default)]
pub(crate) struct Terminals {
    stops: Mutex<HashMap<ApprovalId, watch::Sender<Option<Stop>>>>,
    window: Mutex<Option<mpsc::UnboundedSender<CommandTerminal>>>,
    size: Mutex<Size>,
    listeners: Mutex<Vec<(Audience, mpsc::UnboundedSender<CommandOutput>)>>,
}

impl Engine {
    /// From now on, a command that no command line is waiting on starts in a terminal, which arrives here.
    pub fn command_terminals(&self) -> mpsc::UnboundedReceiver<CommandTerminal> {
        let (sender, receiver) = mpsc::unbounded_channel();
        *self.core.terminals.window.lock() = Some(sender);
        receiver
    }

    /// The size at which the next such terminal starts.
    pub fn set_terminal_size(&self, size: Size) {
        *self.core.terminals.size.lock() = size;
    }

    pub(crate) fn terminal_size(&self) -> Size {
        *self.core.terminals.size.lock()
    }

    /// While the receiver lives, these commands run without a terminal and their output arrives in it.
    pub fn command_output(&self, audience: Audience) -> mpsc::UnboundedReceiver<CommandOutput> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let mut listeners = self.core.terminals.listeners.lock();
        listeners.retain(|(_, listener)| !listener.is_closed());
        listeners.push((audience, sender));
        receiver
    }

    /// From the moment that this returns, [`Self::stop_command`] reaches whoever holds the result.
    pub(crate) fn stops_of(&self, id: ApprovalId) -> Stops {
        let (sender, stops) = watch::channel(None);
        let mut all = self.core.terminals.stops.lock();
        all.retain(|_, sender| !sender.is_closed());
        all.insert(id, sender);
        stops
    }

    /// Ends a command or an action if it is running, and a Gmail batch before its next draft. The first reason
    /// is the one recorded, unless force follows.
    pub fn stop_command(&self, id: ApprovalId, reason: Stop) {
        if let Some(stop) = self.core.terminals.stops.lock().get(&id) {
            stop.send_modify(|stop| *stop = stop.filter(|_| reason != Stop::Forced).or(Some(reason)));
        }
    }

    /// Ends the running commands of the callers that `of` picks.
    pub(crate) fn stop_commands(&self, of: impl Fn(Caller) -> bool, reason: Stop) {
        let inbox = self.overview().inbox;
        for review in inbox.running_commands().filter(|review| of(review.subject.caller)) {
            self.stop_command(review.id, reason);
        }
    }
}
