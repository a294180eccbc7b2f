//! The desktop window.
//!
//! It must never hold a rule, and its thread never waits on a disk, the network or the keychain. Screens own
//! drafts and focus and return an `Action`; only the `shell`, its `agent` and `voice` talk to the engine.

mod agent;
mod app;
mod background;
mod command;
mod command_menu;
mod dialog;
mod diff;
mod help;
mod page;
mod panes;
mod picker;
mod plugin_builder;
mod plugins;
mod saved;
mod scale;
mod settings;
mod setup;
mod shell;
mod signals;
mod tab_strip;
mod terminal;
#[cfg(test)]
mod tests;
mod timeline;
mod voice;
mod welcome;
mod workflows;
mod workspace;
mod zone;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::rc::Rc;

use daybook_backends::routes::ProviderVariables;
use daybook_engine::sharing::Host;
use iced::{Size, window};

pub use agent::transcript::Reader;
use app::App;

const SIZE: Size = Size::new(1280.0, 820.0);
const SIZE_MIN: Size = Size::new(800.0, 500.0);

#[derive(Clone, Debug)]
pub struct Launch {
    pub profile: PathBuf,
    /// Without one, the last vault opens.
    pub vault: Option<PathBuf>,
    /// A bundle or a profile's folder to show in a Timeline alone, instead of opening `profile`.
    pub timeline: Option<PathBuf>,
    /// Serves the commands that other processes forward while the window holds the profile.
    pub guests: Host,
    variables: ProviderVariables,
}

impl Launch {
    /// With the providers' addresses and keys from this process's environment.
    pub fn new(profile: PathBuf, vault: Option<PathBuf>, guests: Host) -> Self {
        Self { profile, vault, timeline: None, guests, variables: ProviderVariables::from_environment() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is no display to open a window on. `daybook --help` lists the commands that need none.")]
    NoDisplay,
    #[error(
        "The display could not be reached. Check DISPLAY or WAYLAND_DISPLAY, and that the X11 or Wayland libraries are installed."
    )]
    DisplayUnreachable,
    #[error("The window could not be opened: {0}")]
    Graphics(#[from] iced::Error),
}

/// Shows the window until it is closed. Call it on the main thread, outside any async runtime.
pub fn run(launch: Launch) -> Result<(), Error> {
    // Without this check the windowing library would panic.
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        return Err(Error::NoDisplay);
    }
    // Connecting to the display keeps this thread busy for longer than the fonts take.
    std::thread::spawn(daybook_look::font::load);
    let window = window::Settings {
        size: SIZE,
        min_size: Some(SIZE_MIN),
        exit_on_close_request: false,
        icon: icon(),
        #[cfg(target_os = "linux")]
        platform_specific: window::settings::PlatformSpecific {
            application_id: "daybook".into(),
            ..Default::default()
        },
        ..window::Settings::default()
    };
    let started = Rc::new(Cell::new(false));
    let starting = started.clone();
    let boot = move || {
        starting.set(true);
        daybook_look::font::load();
        App::new(launch.clone())
    };
    let application = iced::application(boot, App::update, App::view)
        .settings(daybook_look::font::defaults())
        .executor::<background::Executor>()
        .window(window)
        .title(App::title)
        .theme(App::theme)
        .scale_factor(App::scale)
        .subscription(App::subscription);
    match panic::catch_unwind(AssertUnwindSafe(|| application.run())) {
        Ok(outcome) => Ok(outcome?),
        // It also panics, before the app starts, at a display that is named but cannot be reached.
        Err(_) if !started.get() => Err(Error::DisplayUnreachable),
        Err(fault) => panic::resume_unwind(fault),
    }
}

/// The variable to set, and its value, where iced would choose badly. On Linux without a graphics card it
/// would take a software Vulkan driver, which is several times slower than tiny-skia and needs twice the memory.
pub fn renderer_choice() -> Option<(&'static str, &'static str)> {
    const VARIABLE: &str = "ICED_BACKEND";
    // The first card with an open driver, with NVIDIA's, and under WSL.
    const CARDS: [&str; 3] = ["/dev/dri/renderD128", "/dev/nvidiactl", "/dev/dxg"];
    let is_open = cfg!(all(target_os = "linux", feature = "gpu")) && std::env::var_os(VARIABLE).is_none();
    (is_open && !CARDS.iter().any(|card| std::path::Path::new(card).exists()))
        .then_some((VARIABLE, "tiny-skia"))
}

/// For X11 and Windows. Wayland and macOS take it from the package.
fn icon() -> Option<window::Icon> {
    let picture = image::load_from_memory(include_bytes!("../icon.png")).ok()?.into_rgba8();
    let (width, height) = picture.dimensions();
    window::icon::from_rgba(picture.into_raw(), width, height).ok()
}
