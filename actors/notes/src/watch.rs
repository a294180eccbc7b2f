//! Hearing of changes to the vault, whoever makes them.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::catalog::{Marks, Memory};
use crate::path::is_note_name;
use crate::{FolderPath, NotePath, Tree, Vault, VaultError};

/// A burst of changes has ended once the vault has been still for this long.
const QUIET: Duration = Duration::from_millis(40);
/// A burst that goes on is reported this often.
const BURST_MAX: Duration = Duration::from_millis(400);
/// Indexing takes every core, so it leaves a window that has just opened the time to draw. A search does not wait.
const FIRST_INDEX_DELAY: Duration = Duration::from_millis(150);

/// Keeps the vault watched until it is dropped.
pub struct Watch {
    vault: Vault,
    memory: Arc<Memory>,
    _watcher: RecommendedWatcher,
}

/// What one burst of changes may have touched. Our own writes are reported too, so judge by content.
#[derive(Clone, Debug)]
pub struct Changes {
    /// The new tree, if a note or folder came or went.
    pub tree: Option<Arc<Tree>>,
    marks: Marks,
}

impl Changes {
    /// Whether the note may have been changed, created or removed.
    pub fn touches(&self, path: &NotePath) -> bool {
        self.marks.covers(path.as_str())
    }
}

impl Vault {
    /// Calls `on_change` from a thread of its own after each burst of changes, and meanwhile keeps the
    /// tree and a search index in memory. Ask for [`Vault::tree`] after this call, so that nothing is
    /// missed in between. If this fails the vault still works, by reading the disk for every answer.
    pub fn watch(&self, on_change: impl FnMut(Changes) + Send + 'static) -> Result<Watch, VaultError> {
        let failed =
            |cause: &dyn ToString| VaultError::system("watch", self.root().display(), cause.to_string());
        let memory = Memory::new();
        let (sender, receiver) = mpsc::channel();
        let listener = Listener { vault: self.clone(), memory: memory.clone(), sender };
        let config =
            notify::Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let mut watcher = RecommendedWatcher::new(move |event| listener.hear(event), config)
            .map_err(|error| failed(&error))?;
        watcher.watch(self.root(), RecursiveMode::Recursive).map_err(|error| failed(&error))?;
        self.catalog().trust(&memory);

        let reporter =
            Reporter { vault: self.clone(), tree: memory.tree(self), memory: Arc::downgrade(&memory) };
        let watch = Watch { vault: self.clone(), memory, _watcher: watcher };
        std::thread::Builder::new()
            .name("vault-watch".into())
            .spawn(move || reporter.run(&receiver, on_change))
            .map_err(|error| failed(&error))?;
        Ok(watch)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.vault.catalog().forget(&self.memory);
    }
}

/// Runs on the system watcher's thread, so it only takes note.
struct Listener {
    vault: Vault,
    memory: Arc<Memory>,
    sender: Sender<String>,
}

impl Listener {
    fn hear(&self, event: notify::Result<notify::Event>) {
        let (rescan, is_deaf) = match event {
            Ok(event) => {
                // Windows reports a folder as modified whenever something in it is.
                let is_edit = matches!(event.kind, EventKind::Modify(ModifyKind::Any | ModifyKind::Data(_)));
                let is_departure =
                    matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
                let matters =
                    |path: &String| FolderPath::new(path).is_ok() && (!is_edit || is_note_name(path));
                event
                    .paths
                    .iter()
                    .filter_map(|path| self.vault.within(path))
                    .filter(matters)
                    .for_each(|path| self.note(path));
                (
                    event.need_rescan(),
                    is_departure && event.paths.iter().any(|path| path == self.vault.root()),
                )
            }
            Err(error) => (true, matches!(error.kind, notify::ErrorKind::MaxFilesWatch)),
        };
        if is_deaf {
            // Some changes will go unheard from now on, so only the disk can be trusted.
            self.vault.catalog().forget(&self.memory);
        }
        if rescan {
            self.note(String::new());
        }
    }

    fn note(&self, path: String) {
        self.memory.mark(&path);
        // The reporter only goes away when the watch does.
        let _ = self.sender.send(path);
    }
}

struct Reporter {
    vault: Vault,
    memory: Weak<Memory>,
    tree: Arc<Tree>,
}

impl Reporter {
    fn run(mut self, receiver: &Receiver<String>, mut on_change: impl FnMut(Changes)) -> Option<()> {
        std::thread::sleep(FIRST_INDEX_DELAY);
        loop {
            self.memory.upgrade()?.with_index(&self.vault, |_| ());
            let marks = next_burst(receiver)?;
            let memory = self.memory.upgrade()?;
            // A new folder is reported before it is watched. Looking again now finds what was put in
            // it between an early look and the start of its watch.
            marks.paths().for_each(|path| memory.mark(path));
            let tree = memory.tree(&self.vault);
            let is_new = !Arc::ptr_eq(&tree, &self.tree);
            self.tree = tree.clone();
            on_change(Changes { tree: is_new.then_some(tree), marks });
        }
    }
}

/// Sleeps until something changes, then gathers changes until they pause.
fn next_burst(receiver: &Receiver<String>) -> Option<Marks> {
    let mut marks = Marks::default();
    marks.insert(&receiver.recv().ok()?);
    let started = Instant::now();
    while started.elapsed() < BURST_MAX
        && let Ok(path) = receiver.recv_timeout(QUIET)
    {
        marks.insert(&path);
    }
    Some(marks)
}
