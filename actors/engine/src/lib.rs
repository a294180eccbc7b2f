//! The actors, and the handle that every interface enters by.
//!
//! Only this crate knows ractor or writes the log. It must never know iced, or print anything.

mod action;
mod actor;
mod agent;
mod approval;
mod automation;
mod builder;
mod consent;
mod conversation;
mod dictation;
mod doctor;
mod effects;
mod engine;
mod error;
mod feeds;
mod fork;
mod gmail;
mod hidden;
mod image;
mod launch;
mod models;
mod note_history;
mod plugin;
mod policy;
mod recovery;
mod retention;
mod run;
mod scheduler;
pub mod selection;
mod settings;
pub mod sharing;
pub mod storage;
mod store;
mod support;
mod terminal;
mod text_input;
mod timeline;
pub mod tools;
mod turn;
mod typed_path;
mod vaults;
mod workflow;
mod world;

pub use action::PreparedAction;
pub use agent::{AgentState, AgentStatus};
pub use builder::validate_draft;
pub use consent::Standing;
pub use conversation::ThreadSummary;
pub use daybook_connectors::ImageSource;
pub use daybook_connectors::action::{CustomAction, Invocation};
pub use daybook_connectors::agent::{Adapter, Progress as SetupProgress, SetupError, VaultConfiguration};
pub use daybook_connectors::gmail::{Readiness, SignIn};
pub use daybook_plugins as plugins;
pub use daybook_speech as speech;
pub use dictation::{
    Dictated, DictationChange, DictationError, DictationSettings, Hearing, MODEL_IDLE_TIME_MAX, ModelDownload,
};
pub use engine::Engine;
pub use error::{Error, Result};
pub use feeds::{Overview, TranscriptFeed};
pub use launch::{AgentProcess, Launched};
pub use models::KeyStatus;
pub use plugin::{InstalledPlugin, NoteInView, PluginCall, PluginEntry, PluginResult, Plugins};
pub use run::{RUN_TIME_MAX, StartRun};
pub use scheduler::{ADMITTED_RUNS_MAX, HEAVY_RUNS_MAX, QUEUE_TIME_MAX};
pub use settings::{ProfileFollower, Settings};
pub use terminal::{Audience, CommandTerminal};
pub use text_input::{UnreadableText, read_text, read_workflow_file};
pub use turn::{ATTACHED_NOTES_MAX, Ask, PROMPT_BYTES_MAX};
pub use typed_path::typed_path;
pub use world::{CrashPoint, Executor, Outside, World};
