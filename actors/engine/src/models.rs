//! Which model answers, and the keys that it needs.

use std::sync::Arc;

use daybook_backends::routes::{LocalServer, ProviderVariables, Resolved, Router, USUAL_LOCAL_URLS};
use daybook_connectors::{Keychain, KeychainError};
use daybook_model::route::{Provider, Route};
use secrecy::{ExposeSecret, SecretString};

use crate::{Engine, Error, Result, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyStatus {
    Missing,
    Saved,
    /// In memory, for this run only.
    Held,
}

pub(crate) fn router(world: &World) -> Router {
    let keychain = world.keychain.clone();
    let keys = move |provider: Provider| keychain.get(provider.id()).map_err(|error| error.to_string());
    Router::new(Arc::new(keys), &USUAL_LOCAL_URLS)
}

impl Engine {
    /// The model that would answer now, or [`Error::Route`] with the reason that none would. Nothing
    /// leaves this machine, so a key that is there may still be refused later.
    pub async fn resolve_route(&self, route: &Route, variables: &ProviderVariables) -> Result<Resolved> {
        match &self.core.world.backends {
            Some(scripted) => Ok(scripted(route)),
            None => Ok(self.core.router.resolve(route, &self.overview().settings.routes, variables).await?),
        }
    }

    /// The model servers that answer on this machine.
    pub async fn local_servers(&self, variables: &ProviderVariables) -> Result<Vec<LocalServer>> {
        Ok(self.core.router.local_servers(&self.overview().settings.routes, variables).await?)
    }

    pub async fn key_status(&self, provider: Provider) -> Result<KeyStatus> {
        self.with_keychain(move |keychain| {
            Ok(match keychain.get(provider.id())? {
                None => KeyStatus::Missing,
                Some(_) if keychain.is_held(provider.id()) => KeyStatus::Held,
                Some(_) => KeyStatus::Saved,
            })
        })
        .await
    }

    pub async fn save_key(&self, provider: Provider, key: SecretString) -> Result<()> {
        self.with_keychain(move |keychain| keychain.set(provider.id(), key.expose_secret())).await?;
        self.key_entered(provider).await
    }

    /// Keeps a key in memory until the process ends, for when there is no keychain.
    pub async fn hold_key(&self, provider: Provider, key: SecretString) -> Result<()> {
        self.with_keychain(move |keychain| keychain.hold(provider.id(), key.expose_secret())).await?;
        self.key_entered(provider).await
    }

    pub async fn remove_key(&self, provider: Provider) -> Result<()> {
        self.with_keychain(move |keychain| keychain.remove(provider.id())).await?;
        self.key_changed(None).await
    }

    /// Asks the keychain afresh, for a key that was saved on this machine by other means.
    pub async fn find_key(&self, provider: Provider) -> Result<KeyStatus> {
        self.core.world.keychain.refresh();
        let status = self.key_status(provider).await?;
        self.key_changed((status != KeyStatus::Missing).then_some(provider)).await?;
        Ok(status)
    }

    async fn key_entered(&self, provider: Provider) -> Result<()> {
        if provider == Provider::Gateway {
            self.update_settings(|settings| {
                settings.routes.gateway_key_origin = settings.routes.gateway_origin()
            })
            .await?;
        }
        self.key_changed(Some(provider)).await
    }

    async fn key_changed(&self, connected: Option<Provider>) -> Result<()> {
        if let Some(provider @ (Provider::OpenAi | Provider::Anthropic)) = connected {
            self.update_settings(|settings| settings.routes.last_connected = Some(provider)).await?;
        }
        self.core.feeds.overview.send_modify(|overview| overview.keys_version += 1);
        Ok(())
    }

    async fn with_keychain<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Keychain) -> Result<T, KeychainError> + Send + 'static,
    ) -> Result<T> {
        self.blocking(|engine| work(&engine.core.world.keychain).map_err(Error::Keychain)).await
    }
}
