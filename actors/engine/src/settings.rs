//! The user's settings.

use std::ops::ControlFlow;

use daybook_backends::catalog;
use daybook_backends::routes::{Field, RouteSettings, Unavailable};
use daybook_inspect::Source;
use daybook_model::build::Purpose;
use daybook_model::profile::{self, Command, Policy, Profile};
use daybook_model::route::{Provider, Route};
use daybook_model::{Fact, Position, Recorded};
use daybook_network::Transport;
use daybook_notes::FolderPath;
use daybook_notes::tools::Access;
use serde::{Deserialize, Serialize};

use crate::{Engine, Error, Result};

/// Kept in the log as sealed JSON, since they name folders and addresses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// `None` until the user picks one.
    pub route: Option<Route>,
    pub routes: RouteSettings,
    /// Folders that no note tool may see, relative to whichever vault is open.
    pub hidden_folders: Vec<String>,
    /// The window's own sections, and whatever a later release has added.
    #[serde(flatten)]
    pub other: serde_json::Map<String, serde_json::Value>,
}

/// Follows a profile's settings and ceiling without holding the profile.
#[derive(Default)]
pub struct ProfileFollower {
    pub settings: Settings,
    pub ceiling: Policy,
    next: Position,
}

impl Engine {
    pub(crate) fn transport(&self) -> Transport {
        self.overview().settings.routes.transport()
    }

    /// Saves nothing if `change` changes nothing.
    pub async fn update_settings(&self, change: impl FnOnce(&mut Settings) + Send) -> Result<()> {
        let _one_at_a_time = self.core.configuring.lock().await;
        let saved = self.overview().settings;
        let mut settings = Settings::clone(&saved);
        change(&mut settings);
        if settings != *saved {
            let json = serde_json::to_string(&settings).map_err(Error::input)?;
            self.execute::<Profile>(self.by_user(), (), [Command::SaveSettings(json)]).await?;
        }
        Ok(())
    }

    /// Checks a value as it was typed, and saves it. A blank one clears the field. A gateway that is
    /// configured so becomes the route of a user who has not picked one.
    pub async fn configure(&self, field: Field, typed: String) -> Result<()> {
        let value = self.checked(field, typed).await?;
        self.update_settings(|settings| settings.routes.set(field, value)).await
    }

    /// The same for a user who can see the route, which therefore stays as it is.
    pub async fn enter_setting(&self, field: Field, typed: String) -> Result<()> {
        let value = self.checked(field, typed).await?;
        self.update_settings(|settings| {
            settings.route = Some(settings.route());
            settings.routes.set(field, value);
        })
        .await
    }

    /// Picks the Assistant's route, which selects it if it is an agent. `None` is that of a new profile.
    pub async fn choose_route(&self, route: Option<Route>) -> Result<()> {
        match route {
            Some(route) => self.choose_route_for(Purpose::Assistant, route).await,
            None => self.update_settings(|settings| settings.route = None).await,
        }
    }

    pub async fn choose_route_for(&self, purpose: Purpose, route: Route) -> Result<()> {
        match &route {
            Route::Pinned { provider, model: Some(model) }
                if catalog::standing(*provider, model) == catalog::Standing::Blocked =>
            {
                return Err(Unavailable::ModelBlocked(model.clone()).into());
            }
            Route::Agent { agent, .. } if purpose.admits(*agent) => self.select_agent(*agent).await?,
            _ => {}
        }
        self.update_settings(|settings| settings.set_route_for(purpose, route)).await
    }

    /// Picks a model together with the local server that offered it.
    pub async fn choose_local_model(&self, purpose: Purpose, url: String, model: String) -> Result<()> {
        self.update_settings(|settings| {
            settings.routes.local_url = Some(url);
            settings.set_route_for(purpose, Route::Pinned { provider: Provider::Local, model: Some(model) });
        })
        .await
    }

    async fn checked(&self, field: Field, typed: String) -> Result<Option<String>> {
        self.blocking(move |_| field.check(&typed).map_err(Error::input)).await
    }
}

impl Settings {
    pub fn route(&self) -> Route {
        self.route.clone().unwrap_or_else(|| self.routes.initial_route())
    }

    /// What the note tools may reach before a turn narrows it.
    pub fn access(&self) -> Access {
        let hidden = self.hidden_folders.iter().filter_map(|folder| FolderPath::parse(folder).ok());
        Access { hidden: hidden.collect(), ..Access::default() }
    }

    /// One of the window's sections, or its default if it is not there.
    pub fn section<T: for<'a> Deserialize<'a> + Default>(&self, name: &str) -> T {
        self.other.get(name).and_then(|value| T::deserialize(value).ok()).unwrap_or_default()
    }

    pub fn set_section(&mut self, name: &str, section: &impl Serialize) {
        self.other.extend(serde_json::to_value(section).map(|value| (name.to_owned(), value)));
    }

    pub(crate) fn of(event: &Recorded) -> Self {
        serde_json::from_str(event.text()).unwrap_or_default()
    }
}

impl ProfileFollower {
    pub fn catch_up(&mut self, log: &impl Source) -> Result<()> {
        let mut latest = None;
        let next = log.replay(self.next, false, |event| {
            match event.fact {
                Fact::Profile(profile::Fact::CeilingSet { ceiling }) => self.ceiling = ceiling,
                Fact::Profile(profile::Fact::SettingsSaved) => latest = Some(event.position),
                _ => {}
            }
            ControlFlow::Continue(())
        })?;
        if let Some(position) = latest {
            log.replay(position, true, |event| {
                self.settings = Settings::of(event);
                ControlFlow::Break(())
            })?;
        }
        self.next = next;
        Ok(())
    }
}
