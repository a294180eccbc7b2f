//! The user's OAuth client and sign-in. None of it is in the log, and none of it approves a draft.

use std::path::PathBuf;

use daybook_connectors::Keychain;
use daybook_connectors::gmail::{Account, GmailError, Google, OAuthClient, Readiness, SignIn};
use secrecy::SecretString;

use crate::{Engine, Result};

impl Engine {
    /// Asks the keychain afresh, and contacts nobody.
    pub async fn check_gmail(&self) -> Result<Readiness> {
        self.with_account(|keychain| {
            keychain.refresh();
            Account::readiness(keychain)
        })
        .await
    }

    /// Starts signing in with the client in `file`, or else the saved one. Open [`SignIn::url`] in a browser,
    /// then call [`Self::finish_gmail_sign_in`]. Nothing saved changes until that succeeds.
    pub async fn begin_gmail_sign_in(&self, file: Option<PathBuf>) -> Result<SignIn> {
        let client = self.with_account(|keychain| {
            // Better to learn of a missing keychain now than after the consent page.
            Account::readiness(keychain)?;
            file.map_or_else(|| Ok(Account::load(keychain)?.client), |file| OAuthClient::read(&file))
        });
        Ok(SignIn::begin(self.google(client.await?).await?).await?)
    }

    pub async fn finish_gmail_sign_in(&self, sign_in: SignIn) -> Result<()> {
        let account = sign_in.finish().await?;
        self.with_account(move |keychain| account.save(keychain)).await
    }

    /// Forgets the sign-in and the client.
    pub async fn disconnect_gmail(&self) -> Result<()> {
        self.with_account(Account::remove).await
    }

    pub(super) async fn gmail_access(&self) -> Result<(Google, SecretString)> {
        let Account { client, refresh_token } = self.with_account(Account::load).await?;
        let google = self.google(client.clone()).await?;
        let access = google.access(&refresh_token.ok_or(GmailError::NotConnected)?).await;
        if matches!(access, Err(GmailError::Revoked)) {
            self.with_account(|keychain| Account { client, refresh_token: None }.save(keychain)).await?;
        }
        Ok((google, access?))
    }

    async fn google(&self, client: OAuthClient) -> Result<Google> {
        Ok(Google::reach(client, &self.core.network, &self.transport()).await?)
    }

    async fn with_account<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Keychain) -> Result<T, GmailError> + Send + 'static,
    ) -> Result<T> {
        self.blocking(|engine| Ok(work(&engine.core.world.keychain)?)).await
    }
}
