//! How much is decided without asking: the durable ceiling, and a conversation's own lower policy.

use daybook_model::ConversationId;
use daybook_model::conversation::{self, Conversation};
use daybook_model::preset::Preset;
use daybook_model::profile::{Command, Policy, Profile};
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
        self.override_policy(id, vault, policy, Command::Permit(policy)).await
    }

    /// Like [`Engine::set_policy`], but a preset above the ceiling raises that too, once `confirmed`.
    pub async fn choose_preset(
        &self,
        id: ConversationId,
        vault: &Vault,
        preset: Preset,
        confirmed: bool,
    ) -> Result<()> {
        let policy = preset.policy()?;
        self.override_policy(id, vault, policy, Command::RaiseCeiling { ceiling: policy, confirmed }).await
    }

    /// Returns a conversation to the ceiling, as when the user opens it from the list.
    pub async fn reset_policy(&self, id: ConversationId) -> Result<()> {
        self.execute::<Conversation>(self.by_user(), id, [conversation::Command::SetPolicy(None)])
            .await
            .map(drop)
    }

    async fn override_policy(
        &self,
        id: ConversationId,
        vault: &Vault,
        policy: Policy,
        leave: Command,
    ) -> Result<()> {
        let mut transaction = self.transaction(self.by_user());
        transaction.decide::<Profile>((), [leave]).await?;
        let commands = [self.open_conversation(vault)?, conversation::Command::SetPolicy(Some(policy))];
        transaction.decide::<Conversation>(id, commands).await?;
        transaction.commit().await.map(drop)
    }
}
