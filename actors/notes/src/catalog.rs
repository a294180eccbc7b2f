//! What is remembered about a vault while it is watched: its tree and its search index.
//!
//! A change only marks its path. Whoever next needs the tree or the index looks at the marked paths
//! first, so no answer is older than the last change that was heard of. An unwatched vault remembers
//! nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::search::Index;
use crate::{FolderPath, NotePath, Tree, Vault};

/// Past this many marked paths, one scan of everything is cheaper than looking at each.
const MARKS_MAX: usize = 2000;

#[derive(Default)]
pub struct Catalog(Mutex<Vec<Arc<Memory>>>);

/// The tree and the index are kept apart so that the tree never waits for notes to be read.
pub struct Memory {
    listing: Marked<Listing>,
    index: Marked<Index>,
}

struct Marked<T> {
    marks: Mutex<Marks>,
    value: Mutex<T>,
}

/// Paths at or below which something has changed. The empty path stands for everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks(BTreeSet<String>);

#[derive(Default)]
struct Listing {
    folders: BTreeMap<String, FolderPath>,
    notes: BTreeMap<String, NotePath>,
    tree: Arc<Tree>,
}

impl Catalog {
    pub fn mark(&self, path: &str) {
        for memory in self.0.lock().iter() {
            memory.mark(path);
        }
    }

    /// The memory of a watch that can be trusted, if there is one.
    pub fn memory(&self) -> Option<Arc<Memory>> {
        self.0.lock().first().cloned()
    }

    pub fn trust(&self, memory: &Arc<Memory>) {
        self.0.lock().push(memory.clone());
    }

    pub fn forget(&self, memory: &Arc<Memory>) {
        self.0.lock().retain(|other| !Arc::ptr_eq(other, memory));
    }
}

impl Memory {
    pub fn new() -> Arc<Self> {
        let memory = Self { listing: Marked::new(), index: Marked::new() };
        memory.mark("");
        Arc::new(memory)
    }

    pub fn mark(&self, path: &str) {
        self.listing.marks.lock().insert(path);
        self.index.marks.lock().insert(path);
    }

    /// The same `Arc` for as long as no note or folder comes or goes.
    pub fn tree(&self, vault: &Vault) -> Arc<Tree> {
        let mut listing = self.listing.value.lock();
        let mut changed = false;
        for path in self.listing.take_marks() {
            let scan = vault.scan(&path);
            changed |= replace_below(&mut listing.folders, &path, scan.folders, FolderPath::as_str);
            changed |= replace_below(&mut listing.notes, &path, scan.notes, NotePath::as_str);
        }
        if changed {
            listing.tree =
                Arc::new(Tree::new(listing.folders.values().cloned(), listing.notes.values().cloned()));
        }
        listing.tree.clone()
    }

    pub fn with_index<T>(&self, vault: &Vault, consult: impl FnOnce(&Index) -> T) -> T {
        let mut index = self.index.value.lock();
        for path in self.index.take_marks() {
            index.refresh(vault, &path);
        }
        consult(&index)
    }
}

impl<T: Default> Marked<T> {
    fn new() -> Self {
        Self { marks: Mutex::default(), value: Mutex::default() }
    }

    fn take_marks(&self) -> BTreeSet<String> {
        mem::take(&mut self.marks.lock().0)
    }
}

impl Marks {
    pub fn insert(&mut self, path: &str) {
        if self.covers(path) {
            return;
        }
        if path.is_empty() || self.0.len() >= MARKS_MAX {
            self.0 = BTreeSet::from([String::new()]);
        } else {
            self.0.insert(path.into());
        }
    }

    pub fn covers(&self, path: &str) -> bool {
        let mut ends = path.match_indices('/').map(|(end, _)| end).chain([0, path.len()]);
        ends.any(|end| self.0.contains(&path[..end]))
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

/// Puts `found` in place of the entries at and below `path`. Returns whether any key came or went.
fn replace_below<T>(
    entries: &mut BTreeMap<String, T>,
    path: &str,
    found: Vec<T>,
    key: impl Fn(&T) -> &str,
) -> bool {
    let old = take_below(entries, path);
    let changed = old.len() != found.len() || found.iter().any(|entry| !old.contains_key(key(entry)));
    entries.extend(found.into_iter().map(|entry| (key(&entry).to_owned(), entry)));
    changed
}

/// Removes the entries at and below `path`.
pub fn take_below<T>(entries: &mut BTreeMap<String, T>, path: &str) -> BTreeMap<String, T> {
    if path.is_empty() {
        return mem::take(entries);
    }
    // `0` is the character after `/`, so this range is exactly the paths inside the folder.
    let mut taken: BTreeMap<_, _> =
        entries.extract_if(format!("{path}/")..format!("{path}0"), |_, _| true).collect();
    taken.extend(entries.remove_entry(path));
    taken
}
