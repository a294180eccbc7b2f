//! What probes, npm and agents are told. Whatever is not named here or in the registry is withheld.

use std::collections::BTreeMap;

use daybook_network::{Address, Transport};

/// Enough to find the user's home, language, desktop and keychain.
#[cfg(unix)]
const PLATFORM: &[&str] = &[
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TMPDIR",
    "TZ",
    "USER",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
    "XDG_STATE_HOME",
    "ZDOTDIR",
];
#[cfg(windows)]
const PLATFORM: &[&str] = &[
    "APPDATA",
    "COMSPEC",
    "HOME",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];
/// Without these, a version manager's `node` cannot find the real one.
const VERSION_MANAGERS: [&str; 5] = ["ASDF_DATA_DIR", "FNM_DIR", "MISE_DATA_DIR", "NVM_DIR", "VOLTA_HOME"];

const PROXY_VARIABLES: [&str; 4] = ["HTTPS_PROXY", "HTTP_PROXY", "https_proxy", "http_proxy"];
const NO_PROXY_VARIABLES: [&str; 2] = ["NO_PROXY", "no_proxy"];
/// The note tools are served here, and their secret must not pass through a proxy.
const THIS_MACHINE: &str = "localhost,127.0.0.1,::1";
const NODE_CA_VARIABLE: &str = "NODE_EXTRA_CA_CERTS";

pub(super) type Variables = BTreeMap<String, String>;

/// The environment that Daybook itself was given.
pub(super) struct Ambient(pub Variables);

impl Ambient {
    /// What every program gets.
    pub fn platform(&self) -> Variables {
        self.only(PLATFORM.iter().copied().chain(VERSION_MANAGERS))
    }

    pub fn only<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Variables {
        let value = |wanted: &str| {
            let is_it = |name: &str| name == wanted || cfg!(windows) && name.eq_ignore_ascii_case(wanted);
            self.0.iter().find(|(name, _)| is_it(name)).map(|(_, value)| value.clone())
        };
        names.into_iter().filter_map(|name| Some((name.to_owned(), value(name)?))).collect()
    }
}

/// The proxy and CA file in Settings, as Node reads them. A program may have a `ca_variable` of its own.
pub(super) fn way_out(transport: &Transport, ca_variable: Option<&str>) -> Variables {
    let mut variables = Variables::new();
    if let Some(typed) = &transport.proxy {
        // One that cannot be read is passed on to fail, rather than have traffic go round it.
        let proxy = Address::parse_proxy(typed).map_or(typed.clone(), |proxy| proxy.as_str().to_owned());
        variables.extend(PROXY_VARIABLES.map(|name| (name.into(), proxy.clone())));
        variables.extend(NO_PROXY_VARIABLES.map(|name| (name.into(), THIS_MACHINE.into())));
    }
    if let Some(file) = &transport.ca_file {
        let names = [NODE_CA_VARIABLE].into_iter().chain(ca_variable);
        variables.extend(names.map(|name| (name.into(), file.display().to_string())));
    }
    variables
}
