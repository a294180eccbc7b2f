//! External agents: one connection a conversation, kept between its turns.

mod connection;
pub(crate) mod files;
pub(crate) mod own_writes;
mod permission;
mod state;
mod turn;

use std::collections::HashMap;
use std::sync::Arc;

use daybook_model::ConversationId;
use daybook_model::agent::Agent;
use daybook_model::preset::Authority;
use daybook_notes::Vault;
use parking_lot::Mutex;

use crate::{Engine, Result, SetupError, TranscriptFeed};
use connection::Connection;
pub use state::{AgentState, AgentStatus};
pub(crate) use turn::AgentTurn;

/// Each conversation's latest connection. Only that one may change what screens show.
#[derive(Default)]
pub(crate) struct Agents(Mutex<HashMap<ConversationId, Arc<Connection>>>);

impl Engine {
    /// Starts to connect, unless the conversation has a live connection to this agent. It lasts for as long
    /// as a feed of the conversation does. Sending a prompt connects by itself.
    pub async fn connect_agent(
        &self,
        conversation: ConversationId,
        vault: &Vault,
        agent: Agent,
    ) -> Result<()> {
        let mut feed = self.transcript(conversation).await?;
        let transcript = feed.current();
        if !transcript.purpose.admits(agent) {
            return Err(SetupError::AssistantOnly(agent).into());
        }
        // A running turn has made its own connection, which is not to be taken from it.
        if transcript.active().is_none() {
            self.connection(&feed, vault, agent, &self.overview().authority(&transcript));
        }
        Ok(())
    }

    /// Abandons an opening connection or ends an open one, and waits until its processes have gone.
    pub async fn disconnect_agent(&self, conversation: ConversationId) {
        let Some(connection) = self.core.agents.0.lock().get(&conversation).cloned() else { return };
        connection.end(None);
        connection.gone().await;
        self.forget_agent(&connection);
    }

    /// Waits until their processes have gone. Screens then show them as disconnected.
    pub(crate) async fn end_connections(&self, which: impl Fn(ConversationId, Agent) -> bool) {
        let mut chosen: Vec<_> = self.core.agents.0.lock().values().cloned().collect();
        chosen.retain(|connection| which(connection.conversation, connection.agent));
        chosen.iter().for_each(|connection| connection.end(None));
        for connection in chosen {
            connection.gone().await;
        }
    }

    /// The live connection if it will do. A session never gains authority in place, so a raise gets a new one.
    fn connection(
        &self,
        feed: &TranscriptFeed,
        vault: &Vault,
        agent: Agent,
        wanted: &Authority,
    ) -> Arc<Connection> {
        let conversation = feed.live.sender.borrow().id;
        let mut connections = self.core.agents.0.lock();
        let earlier = connections.get(&conversation).cloned();
        if let Some(live) = earlier.as_ref().filter(|earlier| earlier.serves(agent, wanted)) {
            return live.clone();
        }
        let connection = Arc::new(Connection::new(feed, vault, agent, wanted.clone()));
        connections.insert(conversation, connection.clone());
        self.core.feeds.overview.send_modify(|overview| {
            let offer = overview
                .agent(conversation)
                .filter(|state| state.agent == agent)
                .and_then(|state| state.offer.clone());
            let state = AgentState { agent, status: AgentStatus::Connecting(None), offer, notice: None };
            overview.agents.insert(conversation, Arc::new(state));
        });
        self.spawn(self.clone().keep_connection(connection.clone(), earlier));
        connection
    }

    /// Does nothing for a connection that has been replaced.
    fn show_agent(&self, connection: &Connection, change: impl FnOnce(&mut AgentState)) {
        self.if_latest(connection, |_| {
            self.core.feeds.overview.send_if_modified(|overview| {
                let Some(state) = overview.agents.get_mut(&connection.conversation) else { return false };
                let before = state.clone();
                change(Arc::make_mut(state));
                *state != before
            });
        });
    }

    fn forget_agent(&self, connection: &Connection) {
        self.if_latest(connection, |connections| {
            connections.remove(&connection.conversation);
            self.core
                .feeds
                .overview
                .send_modify(|overview| drop(overview.agents.remove(&connection.conversation)));
        });
    }

    fn if_latest(
        &self,
        connection: &Connection,
        act: impl FnOnce(&mut HashMap<ConversationId, Arc<Connection>>),
    ) {
        let mut connections = self.core.agents.0.lock();
        if connections.get(&connection.conversation).is_some_and(|latest| std::ptr::eq(&**latest, connection))
        {
            act(&mut connections);
        }
    }
}
