//! How much is decided without asking: the durable ceiling, and a conversation's own lower policy.

use daybook_model::agent::Offer;
use daybook_model::conversation::Command::{SetBehaviour, SetPolicy};
use daybook_model::conversation::{self, Conversation};
use daybook_model::preset::{Behaviour, Preset};
use daybook_model::profile::{Command, Policy, Profile};
use daybook_model::{ConversationId, Refusal};
use daybook_notes::Vault;

use crate::{Engine, Result};

impl Engine {
    /// Raising it is refused unless `confirmed`. Lowering it applies at once, to running turns too.
    pub async fn set_ceiling(&self, ceiling: Policy, confirmed: bool) -> Result<()> {
        self.execute::<Profile>(self.by_user(), (), [Command::SetCeiling { ceiling, confirmed }])
            .await
            .map(drop)
    }

    /// Gives one conversation a policy of its own, which is refused above the ceiling.
    pub async fn set_policy(&self, id: ConversationId, vault: &Vault, policy: Policy) -> Result<()> {
        self.override_policy(id, vault, vec![Command::Permit(policy)], vec![SetPolicy(Some(policy))]).await
    }

    /// Sets the policy and the connected agent's mode together. A preset above the ceiling raises that too,
    /// once `confirmed`.
    pub async fn choose_preset(
        &self,
        id: ConversationId,
        vault: &Vault,
        preset: Preset,
        confirmed: bool,
    ) -> Result<()> {
        preset.available(self.offer(id).as_ref())?;
        let mut leave = vec![Command::RaiseCeiling { ceiling: preset.policy(), confirmed }];
        leave.extend((preset == Preset::FullAccess).then_some(Command::AcknowledgeFullAccess { confirmed }));
        let layers = vec![SetPolicy(Some(preset.policy())), SetBehaviour(Some(preset.behaviour()))];
        self.override_policy(id, vault, leave, layers).await
    }

    /// Picks one of the connected agent's own modes, and leaves the policy as it is.
    pub async fn set_agent_mode(&self, id: ConversationId, vault: &Vault, mode: &str) -> Result<()> {
        let offer = self.offer(id).ok_or(Refusal::PresetUnavailable)?;
        let policy = self.overview().authority(&self.transcript(id).await?.current()).policy;
        let behaviour = Behaviour::of_mode(&offer, mode, policy)?;
        self.override_policy(id, vault, Vec::new(), vec![SetBehaviour(Some(behaviour))]).await
    }

    /// Returns a conversation to the ceiling and its agent to asking, as when the user opens it from the list.
    pub async fn reset_policy(&self, id: ConversationId) -> Result<()> {
        self.execute::<Conversation>(self.by_user(), id, [SetPolicy(None), SetBehaviour(None)])
            .await
            .map(drop)
    }

    fn offer(&self, id: ConversationId) -> Option<Offer> {
        self.overview().agent(id)?.offer.clone()
    }

    async fn override_policy(
        &self,
        id: ConversationId,
        vault: &Vault,
        leave: Vec<Command>,
        mut layers: Vec<conversation::Command>,
    ) -> Result<()> {
        let mut transaction = self.transaction(self.by_user());
        transaction.decide::<Profile>((), leave).await?;
        layers.insert(0, self.open_conversation(vault)?);
        transaction.decide::<Conversation>(id, layers).await?;
        transaction.commit().await.map(drop)
    }
}
