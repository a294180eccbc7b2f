//! Mends the links that a rename or a move has broken, by changing their targets and no other byte.

mod written;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use rayon::prelude::*;

use crate::path::{caseless, is_note_name, without_extension};
use crate::{Link, LinkTarget, NotePath, ReadOnly, Tree, Vault, VaultError};
use written::{Syntax, Written};

/// What would end a Markdown link's destination, or change its meaning.
const ESCAPED: &AsciiSet =
    &CONTROLS.add(b' ').add(b'%').add(b'#').add(b'(').add(b')').add(b'<').add(b'>').add(b'|').add(b':');

/// The notes whose links no longer lead where they did, each with its mended text.
#[derive(Clone, Debug, Default)]
pub struct Relinking(Vec<Mended>);

#[derive(Clone, Debug)]
struct Mended {
    path: NotePath,
    base: String,
    text: String,
    links: usize,
}

impl Relinking {
    pub fn links(&self) -> usize {
        self.0.iter().map(|note| note.links).sum()
    }

    pub fn notes(&self) -> impl ExactSizeIterator<Item = &NotePath> {
        self.0.iter().map(|note| &note.path)
    }
}

impl Vault {
    /// Finds what a move has broken, and writes nothing. `before` is the tree as it was, and `moved` gives
    /// the new path of each note that went elsewhere.
    pub fn broken_links(
        &self,
        before: &Tree,
        moved: impl Fn(&NotePath) -> Option<NotePath> + Sync,
    ) -> Relinking {
        let after = self.tree();
        let now_at = |path: &NotePath| moved(path).unwrap_or_else(|| path.clone());
        let mend = |was_at: &NotePath| {
            let path = now_at(was_at);
            let base = self.read(&path).ok().filter(|note| note.read_only != Some(ReadOnly::NotUtf8))?.text;
            let (mut text, mut copied, mut links) = (String::new(), 0, 0);
            for written in written::links(&base) {
                let target = &base[written.target.clone()];
                let Some(meant) = before.note_at(was_at, target, written.syntax) else { continue };
                let wanted = now_at(&meant);
                let leads_there =
                    |target: &str| after.note_at(&path, target, written.syntax).as_ref() == Some(&wanted);
                if !leads_there(target)
                    && let Some(new) = spellings(target, &written, &meant, &path, &wanted)
                        .find(|new| written.can_hold(new) && leads_there(new))
                {
                    text.extend([&base[copied..written.target.start], &new]);
                    (copied, links) = (written.target.end, links + 1);
                }
            }
            (links > 0).then(|| Mended { text: text + &base[copied..], path, base, links })
        };
        Relinking(before.notes().par_iter().filter_map(mend).collect())
    }

    /// Writes each note that still holds the text its links were found in. Returns why the others were left.
    pub fn relink(&self, relinking: &Relinking) -> Vec<VaultError> {
        let write = |note: &Mended| self.write(&note.path, Some(&note.base), &note.text).err();
        relinking.0.iter().filter_map(write).collect()
    }
}

impl Tree {
    fn note_at(&self, from: &NotePath, target: &str, syntax: Syntax) -> Option<NotePath> {
        let link = if syntax == Syntax::Markdown { Link::markdown(target)? } else { Link::wiki(target) };
        match self.resolve(from, &link)? {
            LinkTarget::Note(path) => Some(path),
            LinkTarget::Missing(_) => None,
        }
    }
}

/// Ways to name `wanted` in the note `from`. The first is in the style of `old`, which named `meant`.
fn spellings(
    old: &str,
    written: &Written,
    meant: &NotePath,
    from: &NotePath,
    wanted: &NotePath,
) -> impl Iterator<Item = String> + use<> {
    let is_markdown = written.syntax == Syntax::Markdown;
    let spell = |path: &str| {
        let path = if is_note_name(old) { path } else { without_extension(path) };
        if is_markdown { escape(path) } else { path.to_owned() }
    };
    let named = |path: &str| caseless(without_extension(path));
    let was_from_root = old.contains('/') && named(old) == named(&spell(meant.as_str()));
    let (rooted, relative) = (format!("/{wanted}"), relative(from, wanted));
    let like_old = match old {
        _ if old.starts_with('/') => rooted.clone(),
        _ if old.starts_with("./") && !relative.starts_with("../") => format!("./{relative}"),
        // Other programs read a Markdown link only from the note it stands in.
        _ if old.starts_with('.') || (is_markdown && !was_from_root) => relative,
        _ if old.contains('/') => wanted.to_string(),
        _ => wanted.name().to_owned(),
    };
    [spell(&like_old), spell(wanted.as_str()), spell(&rooted)].into_iter()
}

fn relative(from: &NotePath, to: &NotePath) -> String {
    let (from, to): (Vec<_>, Vec<_>) = (from.as_str().split('/').collect(), to.as_str().split('/').collect());
    let folders = &from[..from.len() - 1];
    let shared = folders.iter().zip(&to[..to.len() - 1]).take_while(|(one, other)| one == other).count();
    "../".repeat(folders.len() - shared) + &to[shared..].join("/")
}

/// Letters of other scripts stay readable.
fn escape(path: &str) -> String {
    let escape = |letter: char| match u8::try_from(letter) {
        Ok(byte) if byte.is_ascii() => percent_encode(&[byte], ESCAPED).to_string(),
        _ => letter.into(),
    };
    path.chars().map(escape).collect()
}
