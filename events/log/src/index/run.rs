//! A table stored in sled as numbered pages. A subject's hash picks its page, and every page must exist.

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
        let mut merged = Table::default();
        for run in &runs[kept.len()..] {
            merged.extend(run.load(shelf)?);
        }
        merged.extend(table);
        Ok([kept, &[Self::store(shelf, &merged, level)?]].concat())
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
        let mut table = Table::default();
        for number in 0..self.pages {
            let page = self.page(shelf, number)?;
            let mut rest = page.as_slice();
            while !rest.is_empty() {
                let (subject, entry): (Subject, Bytes) = codec::take(&mut rest)?;
                table.0.insert(subject, codec::decode(entry.0)?);
            }
        }
        Ok(table)
    }

    pub fn remove(&self, shelf: &Shelf) -> io::Result<()> {
        (0..self.pages).try_for_each(|number| shelf.remove(self.label(number)))
    }

    fn store(shelf: &Shelf, table: &Table, level: u8) -> io::Result<Self> {
        let (mut encoded, mut entry_bytes) = (Vec::new(), Vec::new());
        let mut spans = Vec::with_capacity(table.0.len());
        for (&subject, entry) in &table.0 {
            let start = encoded.len();
            entry_bytes.clear();
            codec::put(&mut entry_bytes, entry);
            codec::put(&mut encoded, &(subject, Bytes(&entry_bytes)));
            spans.push((subject, start..encoded.len()));
        }
        let run = Self { id: Uuid::new_v4(), pages: (encoded.len() / PAGE_BYTES + 1) as u32, level };
        let mut pages = vec![Vec::new(); run.pages as usize];
        for (subject, span) in spans {
            pages[run.page_of(subject) as usize].extend_from_slice(&encoded[span]);
        }
        pages.into_iter().zip(0..).try_for_each(|(page, number)| shelf.put(run.label(number), page))?;
        Ok(run)
    }

    fn page(&self, shelf: &Shelf, number: u32) -> io::Result<Vec<u8>> {
        shelf.get(self.label(number))?.ok_or_else(|| io::Error::other("the index has lost a page"))
    }

    fn page_of(&self, subject: Subject) -> u32 {
        let (Subject::Stream(StreamId { id, .. }) | Subject::Scope(id)) = subject;
        crc32fast::hash(id.as_bytes()) % self.pages
    }

    fn label(&self, number: u32) -> Label<'static> {
        Label::Page(self.id, number.to_be_bytes())
    }
}
