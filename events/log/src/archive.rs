//! The ZIP files that leave a profile: backups and support bundles.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::storage::sync_folder;

/// What a ZIP archive starts with.
const SIGNATURE: &[u8] = b"PK\x03\x04";

/// Writes an archive whose members only their owner can read.
pub struct Writer<W: Write + Seek> {
    zip: ZipWriter<Shield<W>>,
    options: SimpleFileOptions,
}

/// Why an archive cannot be read.
#[derive(Debug)]
pub enum Fault {
    /// It is some other kind of file.
    Foreign,
    Damaged,
    Unreadable(io::Error),
}

impl<W: Write + Seek> Writer<W> {
    /// `file` is empty. Without a level, nothing is compressed.
    pub fn new(file: W, deflate_level: Option<i64>) -> Self {
        let method = deflate_level.map_or(CompressionMethod::Stored, |_| CompressionMethod::Deflated);
        let options =
            SimpleFileOptions::default().compression_method(method).compression_level(deflate_level);
        Self { zip: ZipWriter::new(Shield::new(file)), options: options.unix_permissions(0o600) }
    }

    pub fn member(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.zip.start_file(name, self.options)?;
        self.extend(bytes)
    }

    /// Adds to the latest member.
    pub fn extend(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.zip.write_all(bytes)
    }

    pub fn finish(self) -> io::Result<()> {
        self.zip.finish()?.finish()
    }
}

/// Makes a durable file that appears whole or not at all, and that only its owner can read. Returns what
/// `write` does, and the file's size.
pub fn save<T, E: From<io::Error>>(
    path: &Path,
    replace: bool,
    write: impl FnOnce(BufWriter<&File>) -> Result<T, E>,
) -> Result<(T, u64), E> {
    if !replace && path.exists() {
        return Err(io::Error::from(io::ErrorKind::AlreadyExists).into());
    }
    let path = std::path::absolute(path)?;
    let folder = path.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such folder"))?;
    // Its own errors would name the draft, which the user never asked for.
    let draft = tempfile::Builder::new().prefix(".daybook-").tempfile_in(folder);
    let draft = draft.map_err(|error| io::Error::from(error.kind()))?;
    let written = write(BufWriter::new(draft.as_file()))?;
    draft.as_file().sync_all()?;
    let saved = if replace { draft.persist(&path) } else { draft.persist_noclobber(&path) };
    let bytes = saved.map_err(|failure| failure.error)?.metadata()?.len();
    sync_folder(folder)?;
    Ok((written, bytes))
}

/// A file to [`read`], and its size.
pub fn open(path: &Path) -> Result<(BufReader<File>, u64), Fault> {
    let metadata = fs::metadata(path).map_err(Fault::Unreadable)?;
    // Opening a pipe or a device could wait for ever.
    if !metadata.is_file() {
        return Err(Fault::Foreign);
    }
    Ok((BufReader::new(File::open(path).map_err(Fault::Unreadable)?), metadata.len()))
}

/// An archive, and the bytes of the member that says what it is.
pub fn read<R: BufRead + Seek>(
    mut file: R,
    manifest: &str,
    manifest_bytes_max: u64,
) -> Result<(ZipArchive<R>, Vec<u8>), Fault> {
    if !file.fill_buf().map_err(Fault::Unreadable)?.starts_with(SIGNATURE) {
        return Err(Fault::Foreign);
    }
    let mut archive = ZipArchive::new(file).map_err(|_| Fault::Damaged)?;
    let member = archive.by_name(manifest).map_err(|error| match error {
        ZipError::FileNotFound => Fault::Foreign,
        _ => Fault::Damaged,
    })?;
    let mut bytes = Vec::new();
    member.take(manifest_bytes_max + 1).read_to_end(&mut bytes).map_err(|_| Fault::Damaged)?;
    if bytes.len() as u64 > manifest_bytes_max { Err(Fault::Foreign) } else { Ok((archive, bytes)) }
}

/// Keeps its first failure for [`Shield::finish`], and drops what is written after it. A ZIP writer that
/// meets a failure itself tries again when it is dropped, and prints the raw error.
struct Shield<W> {
    file: io::Result<W>,
    position: u64,
    length: u64,
}

impl<W: Write + Seek> Shield<W> {
    /// `file` is empty.
    fn new(file: W) -> Self {
        Self { file: Ok(file), position: 0, length: 0 }
    }

    fn finish(self) -> io::Result<()> {
        self.file?.flush()
    }

    fn attempt(&mut self, work: impl FnOnce(&mut W) -> io::Result<()>) {
        if let Ok(Err(error)) = self.file.as_mut().map(work) {
            self.file = Err(error);
        }
    }
}

impl<W: Write + Seek> Write for Shield<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|file| file.write_all(bytes));
        self.position += bytes.len() as u64;
        self.length = self.length.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush);
        Ok(())
    }
}

impl<W: Write + Seek> Seek for Shield<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(by) => self.position.saturating_add_signed(by),
            SeekFrom::End(by) => self.length.saturating_add_signed(by),
        };
        if position != self.position {
            self.attempt(|file| file.seek(SeekFrom::Start(position)).map(drop));
        }
        self.position = position;
        Ok(position)
    }
}
