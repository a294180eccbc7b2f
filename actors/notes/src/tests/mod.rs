//! Tests of the vault, its search and the tools, on real folders.

mod arrange;
mod edit_tools;
mod links;
mod paths;
mod relink;
mod search;
mod tools;
mod watch;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

use crate::{FolderPath, NotePath, Vault};

const COMPOSED: &str = "Caf\u{e9}";
const DECOMPOSED: &str = "Cafe\u{301}";

/// A vault in a scratch folder. Paths that start with `../` are beside it.
struct Scratch {
    vault: Vault,
    _parent: tempfile::TempDir,
}

impl Scratch {
    fn with(files: &[(&str, &str)]) -> Self {
        let parent = tempfile::tempdir().unwrap();
        fs::create_dir(parent.path().join("vault")).unwrap();
        let scratch = Self { vault: Vault::open(parent.path().join("vault")).unwrap(), _parent: parent };
        files.iter().for_each(|(path, text)| scratch.put(path, text));
        scratch
    }

    fn at(&self, path: &str) -> PathBuf {
        self.vault.root().join(path)
    }

    /// Writes as another program would.
    fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), bytes).unwrap();
    }

    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.at(path)).unwrap();
    }

    /// Every file in the vault, hidden ones included.
    fn files(&self) -> Vec<String> {
        fn walk(folder: &Path) -> Vec<PathBuf> {
            let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
            entries
                .flat_map(|path| if path.is_dir() && !path.is_symlink() { walk(&path) } else { vec![path] })
                .collect()
        }
        let mut files: Vec<_> =
            walk(self.vault.root()).iter().map(|path| self.vault.within(path).unwrap()).collect();
        files.sort();
        files
    }

    fn listed(&self) -> Vec<String> {
        self.vault.tree().notes().iter().map(NotePath::to_string).collect()
    }

    fn found(&self, query: &str) -> Vec<String> {
        self.vault.search(query, 20).unwrap().iter().map(|hit| hit.path.to_string()).collect()
    }
}

fn note(path: &str) -> NotePath {
    NotePath::new(path).unwrap()
}

fn folder(path: &str) -> FolderPath {
    FolderPath::new(path).unwrap()
}

/// A command that runs one test of this binary in a process of its own.
#[cfg(target_os = "linux")]
fn rerun(test: &str) -> std::process::Command {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture"]).stdout(std::process::Stdio::piped());
    command
}

fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
