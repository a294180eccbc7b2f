//! Plugin manifests and their sandboxed JavaScript runtime.
//!
//! It must never know the actors or the log. A script reaches nothing but the [`Host`] of its call.

mod call;
mod examples;
mod fault;
mod folder;
mod host;
mod invalid;
mod invisible;
mod limits;
mod manifest;
mod plugin;
#[cfg(test)]
mod tests;

pub use call::{Outcome, isolate_scripts};
pub use examples::examples;
pub use fault::Fault;
pub use host::{Found, Host, Lines, OpenNote, SampleHost, Sought};
pub use invalid::Invalid;
pub use limits::{FILES_MAX, PLUGIN_KIB_MAX};
pub use manifest::{Entry, Hosts, Kind, Manifest, Permission};
pub use plugin::{Files, MAIN, MANIFEST, Plugin, check_file, check_totals};

/// How to write a plugin, for people and models alike.
pub const API: &str = include_str!("../../../docs/plugin-api.md");
