//! A table stored in sled as numbered pages. A subject's hash picks its page, and every page must exist.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Entry, Label, Shelf, Subject, Table};
use crate::StreamId;
use crate::codec::{self, Bytes};

/// The average size of a page: a lookup reads a whole one.
const PAGE_BYTES: usize = 1536;
/// This many runs of one level are merged into one of the next, so a lookup visits few.
const MERGED_RUNS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    id: Uuid,
    pages: u32,
    level: u8,
}

/// Entries in the order of their hashes.
type Entries<'a> = Box<dyn Iterator<Item = io::Result<(Subject, Entry)>> + 'a>;

impl Run {
    /// Stores `table` after `runs`, merging the newest of them into it when enough have gathered.
    /// Returns the runs that then make up the index; those merged away are still on the shelf.
    pub fn add(shelf: &Shelf, runs: &[Self], table: Table) -> io::Result<Vec<Self>> {
        let (mut kept, mut level) = (runs, 0);
        while let Some((older, peers)) = kept.split_last_chunk::<{ MERGED_RUNS - 1 }>()
            && peers.iter().all(|run| run.level <= level)
        {
            (kept, level) = (older, level + 1);
        }
        let merged = &runs[kept.len()..];
        let pages = merged.iter().map(|run| run.pages).sum::<u32>() + pages_for(&table);
        let run = Self { id: Uuid::new_v4(), pages, level };

        let mut newest: Vec<_> = table.0.into_iter().collect();
        newest.sort_unstable_by_key(|(subject, _)| hash(*subject));
        let older = merged.iter().map(|run| Box::new(run.entries(shelf)) as Entries);
        run.store(shelf, older.chain([Box::new(newest.into_iter().map(Ok)) as Entries]))?;
        Ok([kept, &[run]].concat())
    }

    pub fn get(&self, shelf: &Shelf, subject: Subject) -> io::Result<Option<Entry>> {
        let page = self.page(shelf, self.page_of(subject))?;
        let mut rest = page.as_slice();
        while !rest.is_empty() {
            let (found, entry): (Subject, Bytes) = codec::take(&mut rest)?;
            if found == subject {
                return Ok(Some(codec::decode(entry.0)?));
            }
        }
        Ok(None)
    }

    pub fn load(&self, shelf: &Shelf) -> io::Result<Table> {
        self.entries(shelf).collect::<io::Result<_>>().map(Table)
    }

    pub fn remove(&self, shelf: &Shelf) -> io::Result<()> {
        (0..self.pages).try_for_each(|number| shelf.remove(self.label(number)))
    }

    /// Merges the sources, oldest first, a page at a time, so that a large index is never all in memory.
    fn store<'a>(&self, shelf: &Shelf, sources: impl Iterator<Item = Entries<'a>>) -> io::Result<()> {
        let mut sources: Vec<_> = sources.map(Iterator::peekable).collect();
        for number in 0..self.pages {
            let mut entries = BTreeMap::<_, Entry>::new();
            let is_later = |(subject, _): &(Subject, Entry)| self.page_of(*subject) > number;
            for source in &mut sources {
                while let Some(next) = source.next_if(|next| !next.as_ref().is_ok_and(is_later)) {
                    let (subject, entry) = next?;
                    entries.entry((hash(subject), subject)).or_default().extend(entry);
                }
            }
            let mut page = Vec::with_capacity(PAGE_BYTES);
            for ((_, subject), entry) in entries {
                codec::put(&mut page, &(subject, Bytes(&codec::encode(&entry))));
            }
            shelf.put(self.label(number), page)?;
        }
        Ok(())
    }

    fn entries(&self, shelf: &Shelf) -> impl Iterator<Item = io::Result<(Subject, Entry)>> {
        let decode = move |number| -> io::Result<Vec<_>> {
            let page = self.page(shelf, number)?;
            let (mut rest, mut entries) = (page.as_slice(), Vec::new());
            while !rest.is_empty() {
                let (subject, entry): (Subject, Bytes) = codec::take(&mut rest)?;
                entries.push(Ok((subject, codec::decode(entry.0)?)));
            }
            Ok(entries)
        };
        (0..self.pages).flat_map(move |number| decode(number).unwrap_or_else(|error| vec![Err(error)]))
    }

    fn page(&self, shelf: &Shelf, number: u32) -> io::Result<Vec<u8>> {
        shelf.get(self.label(number))?.ok_or_else(|| io::Error::other("the index has lost a page"))
    }

    /// Keeps the order of the hashes, whatever the number of pages.
    fn page_of(&self, subject: Subject) -> u32 {
        ((u64::from(hash(subject)) * u64::from(self.pages)) >> u32::BITS) as u32
    }

    fn label(&self, number: u32) -> Label<'static> {
        Label::Page(self.id, number.to_be_bytes())
    }
}

fn hash(subject: Subject) -> u32 {
    let (Subject::Stream(StreamId { id, .. }) | Subject::Scope(id)) = subject;
    crc32fast::hash(id.as_bytes())
}

fn pages_for(table: &Table) -> u32 {
    (table.0.iter().map(|row| codec::encode(&row).len()).sum::<usize>() / PAGE_BYTES + 1) as u32
}
