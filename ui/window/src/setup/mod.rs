//! Choosing who answers, as both the composer and Settings offer it.

mod key;
mod routes;

use daybook_backends::routes::Field;
use daybook_engine::{Engine, Error, KeyStatus, typed_path};
use daybook_model::build::Purpose;
use daybook_model::route::{Provider, Route};
use secrecy::SecretString;

pub use key::KeyForm;
pub use routes::{RouteOption, Standing, pinned_model, route_options};

#[derive(Clone)]
pub enum Change {
    Route(Route),
    Local { url: String, model: String },
    Enter(Field, String),
    SaveKey(Provider, SecretString),
    HoldKey(Provider, SecretString),
    FindKey(Provider),
    RemoveKey(Provider),
}

impl Change {
    pub async fn apply(self, engine: Engine) -> Result<(), Error> {
        self.apply_for(Purpose::Assistant, engine).await
    }

    /// Only the route is chosen for one purpose. Keys and addresses serve both.
    pub async fn apply_for(self, purpose: Purpose, engine: Engine) -> Result<(), Error> {
        match self {
            Self::Route(route) => engine.choose_route_for(purpose, route).await,
            Self::Local { url, model } => engine.choose_local_model(purpose, url, model).await,
            Self::Enter(Field::CaFile, typed) => {
                let path = typed_path(&typed);
                engine.enter_setting(Field::CaFile, path.display().to_string()).await
            }
            Self::Enter(field, typed) => engine.enter_setting(field, typed).await,
            Self::SaveKey(provider, key) => engine.save_key(provider, key).await,
            Self::HoldKey(provider, key) => engine.hold_key(provider, key).await,
            Self::RemoveKey(provider) => engine.remove_key(provider).await,
            Self::FindKey(provider) => match engine.find_key(provider).await? {
                KeyStatus::Missing => {
                    Err(Error::Input(format!("The keychain holds no {} key.", provider.label())))
                }
                KeyStatus::Saved | KeyStatus::Held => Ok(()),
            },
        }
    }
}
