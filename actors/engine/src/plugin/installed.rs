//! The installed plugins with their manifests, and what they add.

use std::path::PathBuf;

use daybook_model::approval::Caller;
use daybook_model::{PluginId, Recorded};
use daybook_plugins::{Entry, Kind, Plugin};
use daybook_projections::Installations;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plugins {
    /// By name.
    pub installed: Vec<InstalledPlugin>,
    /// Their key is missing, their history is damaged or a newer Daybook wrote them. They can only be removed.
    pub unreadable: Vec<PluginId>,
    installations: Installations,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InstalledPlugin {
    pub id: PluginId,
    pub plugin: Plugin,
    pub is_enabled: bool,
    pub folder: Option<PathBuf>,
}

/// An action, command or panel, with the very code that it had when it was looked up.
#[derive(Clone, Debug, PartialEq)]
pub struct PluginEntry {
    pub owner: PluginId,
    pub plugin: Plugin,
    pub kind: Kind,
    pub entry: Entry,
}

impl Plugins {
    /// Takes the ID in its manifest.
    pub fn named(&self, id: &str) -> Option<&InstalledPlugin> {
        self.installed.iter().find(|installed| installed.plugin.manifest().id.eq_ignore_ascii_case(id.trim()))
    }

    /// The name of the plugin that made a proposal, for as long as it is installed.
    pub fn name_of(&self, caller: Caller) -> Option<&str> {
        let Caller::Plugin { plugin } = caller else { return None };
        Some(&self.installed.iter().find(|installed| installed.id == plugin)?.plugin.manifest().name)
    }

    /// Who made a proposal, with the name if it is a plugin.
    pub fn proposer(&self, caller: Caller) -> String {
        let name = self.name_of(caller).map(|name| format!(" ({name})"));
        format!("{}{}", caller.label(), name.unwrap_or_default())
    }

    /// Of the enabled plugins.
    pub fn entries(&self, kind: Kind) -> impl Iterator<Item = PluginEntry> {
        let enabled = self.installed.iter().filter(|installed| installed.is_enabled);
        enabled.flat_map(InstalledPlugin::entries).filter(move |entry| entry.kind == kind)
    }

    /// Whether its code is still the code that is trusted and enabled.
    pub fn allows(&self, entry: &PluginEntry) -> bool {
        self.installed.iter().any(|installed| {
            let is_same = installed.plugin.fingerprint() == entry.plugin.fingerprint();
            installed.id == entry.owner && installed.is_enabled && is_same
        })
    }

    /// What installing `plugin` would do to one that is there, for its review.
    pub fn replacement(&self, plugin: &Plugin) -> Option<String> {
        let old = &self.named(&plugin.manifest().id)?.plugin;
        if old == plugin {
            return None;
        }
        let (before, now) = (old.manifest(), plugin.manifest());
        let asks_more = now.permissions.iter().any(|permission| !before.permits(*permission))
            || now.hosts.0.iter().any(|host| !before.hosts.0.contains(host));
        let more = if asks_more { ", and asks for more than it did" } else { "" };
        Some(format!(
            "This replaces the installed {} {}{more}. Workflow steps that chose its actions must choose them again.",
            before.name, before.version
        ))
    }

    pub(crate) fn action(&self, target: &str) -> Option<PluginEntry> {
        self.entries(Kind::Action).find(|action| action.targets().iter().any(|own| own == target))
    }

    /// Returns whether anything changed.
    pub(crate) fn apply(&mut self, events: &[Recorded]) -> bool {
        let changed = events.iter().fold(false, |changed, event| self.installations.apply(event) | changed);
        if changed {
            self.read_manifests();
        }
        changed
    }

    pub(super) fn distrust(&mut self, id: PluginId) {
        self.installations.distrust(id);
        self.read_manifests();
    }

    fn read_manifests(&mut self) {
        (self.installed, self.unreadable) = Default::default();
        for (id, view) in self.installations.all() {
            let installed = view.code.as_ref().and_then(|code| {
                let (plugin, folder) =
                    (Plugin::new(code.files.clone()).ok()?, code.folder.clone().map(Into::into));
                Some(InstalledPlugin { id, plugin, is_enabled: view.is_enabled(), folder })
            });
            match installed {
                Some(installed) => self.installed.push(installed),
                None => self.unreadable.push(id),
            }
        }
        self.installed.sort_by_cached_key(|installed| installed.plugin.manifest().name.to_lowercase());
    }
}

impl InstalledPlugin {
    pub fn entries(&self) -> impl Iterator<Item = PluginEntry> {
        self.plugin.manifest().entries().map(|(kind, entry)| PluginEntry {
            owner: self.id,
            plugin: self.plugin.clone(),
            kind,
            entry: entry.clone(),
        })
    }
}

impl PluginEntry {
    /// Names it in whichever version of its plugin is trusted.
    pub fn target(&self) -> String {
        format!("plugin:{}/{}", self.plugin.manifest().id, self.entry.id)
    }

    /// Names it in this version alone. The picker saves this, so that new code never slips into a step.
    pub fn pinned_target(&self) -> String {
        format!("{}@{}", self.target(), self.plugin.short_fingerprint())
    }

    pub fn label(&self) -> String {
        format!("{} → {}", self.plugin.manifest().name, self.entry.name)
    }

    pub(crate) fn targets(&self) -> [String; 2] {
        [self.target(), self.pinned_target()]
    }

    /// What a reviewer is shown of it.
    pub(crate) fn describe(&self) -> String {
        let manifest = self.plugin.manifest();
        let call = format!(
            "{}() in {} {} ({})",
            self.entry.function,
            manifest.id,
            manifest.version,
            self.plugin.short_fingerprint()
        );
        let abilities = manifest.abilities().into_iter().map(|ability| format!("- {ability}"));
        [call, "It may:".into()]
            .into_iter()
            .chain(abilities)
            .chain(manifest.caution())
            .collect::<Vec<_>>()
            .join("\n")
    }
}
