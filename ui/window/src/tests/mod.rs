//! The main flows, driven by keys and clicks through the real widgets and the real engine, without a display.

mod actions;
#[cfg(unix)]
mod agents;
mod assistant;
mod automations;
mod closing;
mod desk;
mod images;
mod keyboard;
mod notes;
mod plugin_builder;
mod plugins;
mod review;
mod settings;
mod storage;
#[cfg(unix)]
mod terminal;
mod timeline;
mod voice;
mod workflows;
