//! The backup file: an uncompressed ZIP archive of a log's segments and keys.

mod restore;

use std::fs;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use zip::{CompressionMethod, ZipArchive};

use crate::archive::{self, Fault};
use crate::cipher::Key;
use crate::frame::Place;
use crate::keys::{self, HASH_KEY};
use crate::storage::{SEGMENTS, Storage, with_checksum};
use crate::{Error, FORMAT_VERSION, Position, generation};

pub use restore::Restore;
pub(crate) use restore::{finish_restore, is_restoring};

const MANIFEST: &str = "daybook-backup.json";
const MANIFEST_BYTES_MAX: u64 = 4096;

/// What a backup says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// Unix milliseconds.
    pub made: u64,
    /// The position of its last event.
    pub head: Position,
}

/// Why a backup was not restored. The profile is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is not a Daybook backup")]
    Foreign,
    #[error("it is cut short or damaged; use another copy")]
    Damaged,
    #[error("it has format {found} and this Daybook reads up to {FORMAT_VERSION}; update Daybook")]
    Newer { found: u32 },
    #[error("it holds a file that no Daybook backup has, so it has been altered; use another copy")]
    Altered,
    #[error("it cannot be read: {0}")]
    Unreadable(io::Error),
    #[error(transparent)]
    Profile(#[from] Error),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Foreign => Self::Foreign,
            Fault::Damaged => Self::Damaged,
            Fault::Unreadable(error) => Self::Unreadable(error),
        }
    }
}

/// A backup whose manifest and names are in order. Its bytes are checked as it is unpacked.
pub struct Backup {
    archive: ZipArchive<BufReader<fs::File>>,
    pub manifest: Manifest,
    pub bytes: u64,
}

impl Backup {
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        let (file, length) = archive::open(path)?;
        let (mut archive, manifest) = archive::read(file, MANIFEST, MANIFEST_BYTES_MAX)?;
        let manifest = read_manifest(&manifest)?;
        let mut bytes = 0u64;
        for number in 0..archive.len() {
            let member = archive.by_index_raw(number).map_err(|_| Refusal::Damaged)?;
            bytes = bytes.saturating_add(member.size());
            let is_plain = member.is_file() && member.compression() == CompressionMethod::Stored;
            // Uncompressed members that do not overlap cannot fill a disk with more than the file's size.
            if !is_plain || bytes > length || !str::from_utf8(member.name_raw()).is_ok_and(is_member) {
                return Err(Refusal::Altered);
            }
        }
        Ok(Self { archive, manifest, bytes: length })
    }

    fn unpack(&mut self, storage: &dyn Storage) -> Result<(), Refusal> {
        let mut bytes = Vec::new();
        for number in 0..self.archive.len() {
            let mut member = self.archive.by_index(number).map_err(|_| Refusal::Damaged)?;
            let name = String::from_utf8_lossy(member.name_raw()).into_owned();
            bytes.clear();
            // A segment's offsets are 32 bits wide.
            (&mut member).take(u32::MAX.into()).read_to_end(&mut bytes).map_err(|_| Refusal::Damaged)?;
            if name != MANIFEST {
                storage.put(&name, &bytes).map_err(Error::from)?;
            }
        }
        Ok(())
    }
}

fn read_manifest(bytes: &[u8]) -> Result<Manifest, Refusal> {
    /// The one field that every format keeps.
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }

    match serde_json::from_slice(bytes) {
        Ok(Version { format }) if format > FORMAT_VERSION => Err(Refusal::Newer { found: format }),
        _ => serde_json::from_slice(bytes).map_err(|_| Refusal::Damaged),
    }
}

/// Only a name that Daybook would itself give a file, so none can lead out of the profile.
fn is_member(path: &str) -> bool {
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    [MANIFEST, HASH_KEY].contains(&path)
        || folder == SEGMENTS && generation::parse(name).is_some_and(|start| start.generation == 0)
        || keys::parse(name).is_some_and(|scope| keys::path(scope) == path)
}

/// Writes a backup.
pub(crate) struct Packer<W: Write + Seek>(archive::Writer<W>);

impl<W: Write + Seek> Packer<W> {
    pub fn new(file: W) -> Self {
        Self(archive::Writer::new(file, None))
    }

    pub fn segment(&mut self, place: Place, bytes: &[u8]) -> io::Result<()> {
        if place.offset == 0 { self.0.member(&generation::path(place), bytes) } else { self.0.extend(bytes) }
    }

    pub fn key(&mut self, path: &str, key: Key) -> io::Result<()> {
        self.0.member(path, &with_checksum(key.0.to_vec()))
    }

    pub fn finish(mut self, made: u64, head: Position) -> io::Result<Manifest> {
        let manifest = Manifest { format: FORMAT_VERSION, made, head };
        self.0.member(MANIFEST, &serde_json::to_vec(&manifest)?)?;
        self.0.finish()?;
        Ok(manifest)
    }
}
