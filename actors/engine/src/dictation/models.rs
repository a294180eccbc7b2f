//! The speech model on this machine: downloading it, and keeping it in memory only while it is in use.

use std::fmt;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use daybook_backends::routes::ProviderVariables;
use daybook_model::words::size;
use daybook_network::Address;
use daybook_speech::{Hub, Model, Recogniser, SpeechError};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::{DictationError, DictationSettings};
use crate::{Engine, Error, Result};

/// The model stays loaded for this long after a dictation, since another often follows.
pub const MODEL_IDLE_TIME_MAX: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(crate) struct SpeechModels {
    /// Only leases keep it alive.
    loaded: Mutex<Option<(PathBuf, Weak<dyn Recogniser>)>>,
    /// Held while a model's folder is written or removed.
    changing: tokio::sync::Mutex<()>,
}

/// What the user is asked to agree to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelDownload {
    pub model: Model,
    pub host: String,
}

/// A recogniser in use. If it has a model in memory, that lingers after the lease ends.
pub(super) struct Lease {
    pub recogniser: Arc<dyn Recogniser>,
    lingers_in: Option<(Engine, Handle)>,
}

impl Engine {
    pub fn model_download(&self, model: Model) -> ModelDownload {
        let hub = &self.core.world.hearing.hub;
        ModelDownload {
            model,
            host: Address::parse(hub).map_or_else(|| hub.clone(), |address| address.to_string()),
        }
    }

    /// Call this only once the user has agreed. It reports the bytes that have arrived, and replaces a copy that
    /// is there. Dropping the future cancels it, and the next call goes on from where it stopped.
    pub async fn download_model(
        &self,
        model: Model,
        progress: impl FnMut(u64),
    ) -> Result<(), DictationError> {
        let address = self.core.world.hearing.hub.clone();
        let parsed = Address::parse(&address);
        let parsed = parsed
            .ok_or(Error::input("HF_ENDPOINT is not an http or https address. Correct it or unset it."))?;
        let client = self.core.network.client(&parsed, &self.transport()).await.map_err(Error::input)?;
        let _one_at_a_time = self.core.speech_models.changing.lock().await;
        Ok(Hub { client, address }.download(model, &self.models_folder()?, progress).await?)
    }

    pub async fn downloaded_models(&self) -> Vec<Model> {
        let found = self.blocking(|engine| {
            let models = engine.models_folder()?;
            Ok(Model::ALL
                .into_iter()
                .filter(|model| Model::check_folder(&model.folder(&models)).is_ok())
                .collect())
        });
        found.await.unwrap_or_default()
    }

    pub async fn remove_model(&self, model: Model) -> Result<()> {
        let folder = model.folder(&self.models_folder()?);
        let _one_at_a_time = self.core.speech_models.changing.lock().await;
        self.blocking(move |_| match std::fs::remove_dir_all(&folder) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                Err(Error::Input(format!("Cannot remove {}: {error}.", folder.display())))
            }
            _ => Ok(()),
        })
        .await
    }

    /// Nothing is loaded yet: that happens while the user speaks.
    pub(super) async fn lease_recogniser(
        &self,
        settings: &DictationSettings,
        variables: &ProviderVariables,
    ) -> Result<Lease, DictationError> {
        if settings.cloud {
            return Ok(Lease {
                recogniser: Arc::new(self.cloud_recogniser(variables).await?),
                lingers_in: None,
            });
        }
        let folder = self.model_folder(settings).await?;
        let mut loaded = self.core.speech_models.loaded.lock();
        let lingering =
            loaded.as_ref().filter(|(from, _)| *from == folder).and_then(|(_, model)| model.upgrade());
        let recogniser = lingering.unwrap_or_else(|| (self.core.world.hearing.recogniser)(folder.clone()));
        *loaded = Some((folder, Arc::downgrade(&recogniser)));
        Ok(Lease { recogniser, lingers_in: Some((self.clone(), Handle::current())) })
    }

    pub(super) async fn model_folder(&self, settings: &DictationSettings) -> Result<PathBuf, DictationError> {
        match settings.folder.clone() {
            Some(folder) => {
                Ok(self.blocking(move |_| Ok(Model::check_folder(&folder).map(|()| folder))).await??)
            }
            None if self.downloaded_models().await.contains(&settings.model) => {
                Ok(settings.model.folder(&self.models_folder()?))
            }
            None => Err(DictationError::NeedsDownload(self.model_download(settings.model))),
        }
    }

    fn models_folder(&self) -> Result<PathBuf> {
        let folder = self.core.world.hearing.models.clone();
        folder.ok_or(Error::input(
            "There is no profile to keep a speech model in. Choose a folder that has one.",
        ))
    }
}

impl DictationError {
    /// Whether the model's files are at fault, so that a fresh copy would help.
    pub fn blames_model(&self) -> bool {
        matches!(self, Self::Speech(SpeechError::Model(_)))
    }
}

impl ModelDownload {
    pub fn size(&self) -> String {
        size(self.model.bytes())
    }
}

impl fmt::Display for ModelDownload {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}, {} from {}", self.model.label(), self.size(), self.host)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if let Some((engine, runtime)) = &self.lingers_in {
            let _inside = runtime.enter();
            let (recogniser, idling) = (self.recogniser.clone(), engine.sleep(MODEL_IDLE_TIME_MAX));
            // Not one of the engine's tasks, since closing waits for those.
            runtime.spawn(async move {
                idling.await;
                drop(recogniser);
            });
        }
    }
}
