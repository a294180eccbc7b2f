//! A bundle as a ZIP file. Nothing is ever unpacked to disk, and no size in the file is trusted.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use daybook_log::archive;
use serde_json::Value;

use super::manifest::VERSION;
use super::{Bundle, BundleError, Manifest, record};

pub const BUNDLE_FORMAT: u64 = 1;
/// For the events once unpacked, which is about twelve million without content. It bounds the file too.
pub const BUNDLE_BYTES_MAX: u64 = 1 << 30;
const MANIFEST_BYTES_MAX: u64 = 16 << 20;

const MANIFEST: &str = "manifest.json";
const EVENTS: &str = "events.bin";
/// IDs are random, so trying harder makes an export slower and hardly smaller.
const DEFLATE_LEVEL: i64 = 2;

impl Bundle {
    pub fn open(path: &Path) -> Result<Self, BundleError> {
        let (file, bytes) = archive::open(path)?;
        if bytes > BUNDLE_BYTES_MAX { Err(BundleError::TooLarge) } else { Self::read(file) }
    }

    /// Checks every checksum and every event, so that a bundle that opens can be read to its end.
    pub fn read(file: impl BufRead + Seek) -> Result<Self, BundleError> {
        let (mut archive, manifest) = archive::read(file, MANIFEST, MANIFEST_BYTES_MAX)?;
        let mut bundle = Self::empty(read_manifest(&manifest)?);
        let events = archive.by_name(EVENTS).map_err(broken)?;
        let length = events.size();
        if length > BUNDLE_BYTES_MAX {
            return Err(BundleError::TooLarge);
        }
        let mut events = BufReader::new(events);
        while !events.fill_buf().map_err(broken)?.is_empty() {
            bundle.read_record(&mut events, length)?;
        }
        let last = bundle.index.last().map_or(0, |(position, _)| *position);
        let is_whole = bundle.index.len() as u64 == bundle.manifest.total_events()
            && (last..u64::MAX).contains(&bundle.manifest.head);
        if is_whole { Ok(bundle) } else { Err(BundleError::Broken) }
    }

    /// Whether nothing is at `path` but an empty file or a bundle. A slip of the keyboard must not replace a note.
    pub fn may_replace(path: &Path) -> bool {
        use BundleError::{NewerEvents, NewerFormat};
        let is_bundle = || matches!(Self::open(path), Ok(_) | Err(NewerFormat(_) | NewerEvents(_)));
        path.metadata().map_or(true, |found| found.is_file() && (found.len() == 0 || is_bundle()))
    }

    /// Replaces `path` in one step with a file that only its owner can read, and returns its size.
    pub fn save(&self, path: &Path) -> Result<u64, BundleError> {
        let saved = archive::save(path, true, |file| self.write(file));
        saved.map(|((), bytes)| bytes).map_err(|error| BundleError::Write(Arc::new(error)))
    }

    pub fn write(&self, file: impl Write + Seek) -> io::Result<()> {
        let mut archive = archive::Writer::new(file, Some(DEFLATE_LEVEL));
        archive.member(MANIFEST, &serde_json::to_vec_pretty(&self.manifest)?)?;
        archive.member(EVENTS, &self.records)?;
        archive.finish()
    }

    /// Each record is judged as it arrives, so that a gigabyte of nonsense is refused at its first bytes.
    fn read_record(&mut self, events: &mut impl Read, declared: u64) -> Result<(), BundleError> {
        let (start, mut header) = (self.records.len(), [0; record::HEADER_BYTES]);
        events.read_exact(&mut header).map_err(broken)?;
        let (facts, body) = record::lengths(&header).ok_or(BundleError::Broken)?;
        let end = start + header.len() + facts + body;
        if end as u64 > declared {
            return Err(BundleError::Broken);
        }
        self.records.extend(header);
        self.records.resize(end, 0);
        events.read_exact(&mut self.records[start + header.len()..]).map_err(broken)?;
        let event =
            record::get(&self.records[start..], true).ok_or_else(|| match &self.manifest.version {
                version if version == VERSION => BundleError::Broken,
                version => BundleError::NewerEvents(version.clone()),
            })?;
        if event.position <= self.index.last().map_or(0, |(position, _)| *position) {
            return Err(BundleError::Broken);
        }
        self.index.push((event.position, start));
        Ok(())
    }
}

fn read_manifest(bytes: &[u8]) -> Result<Manifest, BundleError> {
    // The format comes first, since a newer one may have any other fields.
    let manifest: Value = serde_json::from_slice(bytes).map_err(|_| BundleError::Foreign)?;
    match manifest["daybook_bundle"].as_u64().ok_or(BundleError::Foreign)? {
        ..=BUNDLE_FORMAT => serde_json::from_value(manifest).map_err(broken),
        newer => Err(BundleError::NewerFormat(newer)),
    }
}

fn broken<Cause>(_: Cause) -> BundleError {
    BundleError::Broken
}
