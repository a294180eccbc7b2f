//! Writes each target's first inputs, made from the repository's own samples, under the given folder.

use std::error::Error;
use std::fs;
use std::io::{Cursor, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use daybook_fuzz::{FIRST_SEGMENT, FRAME_MARKER, MEMBER, checked_in_profile, options, repository};
use daybook_inspect::{Bundle, Disclosure, ReplayError, Source};
use daybook_log::Reader;
use daybook_log::storage::Disk;
use daybook_model::{Position, Recorded};
// Its runtime takes the coverage of the instrumented crates.
use libfuzzer_sys as _;
use zip::ZipArchive;

/// Short inputs run faster, and a change is likelier to hit what matters.
const EVENTS_PER_BUNDLE: usize = 8;
const FRAMES_PER_LOG: [usize; 3] = [3, 8, usize::MAX];

const NOTES: [&str; 5] = [
    "---\na: b\n---\n# Title\n\none *two*\nthree ^ref\n\nUnder\n===\n",
    "- a\n  - b\n\n1. c\n- [x] d\n\n> [!tip] e\n> f\n",
    "| a | b |\n|:--|--:|\n| **1** | [c](https://d) |\n\n```rust\ne\n```\n\n---\n",
    "\u{feff}<div>\r\n</div>\r\n\r\n%%\r\na\r\n%%\r\n\r\n$$\r\nb\r\n$$\r\n\r\n[a]: /b\r\n\r\n猫",
    "a\n\nb\n",
];
const EDITS: [&str; 6] = [
    "u00new",
    "i11new\0d00",
    "c02\0s13new",
    r#"[{"op":"update","id":"@0","type":"heading","level":2,"text":"a"},{"op":"delete","ids":["@1"]}]"#,
    r#"[{"op":"insert","after":"@0","type":"table","table":{"headers":["a"],"rows":[["b"]]}}]"#,
    r#"[{"op":"insert","after":null,"type":"codeBlock","language":"a","text":"b"}]"#,
];

type Seeds = Vec<Vec<u8>>;

fn main() -> Result<(), Box<dyn Error>> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).ok_or("Name a folder.")?);
    let backup = fs::read(checked_in_profile().with_file_name("backup.zip"))?;
    let edits = NOTES.iter().flat_map(|note| EDITS.map(|edit| format!("{note}\0{edit}").into_bytes()));
    let targets = [
        ("log", segments(&backup)?),
        ("backup", vec![members(&backup)?, backup]),
        ("bundle", bundles()?),
        ("edit", edits.collect()),
        ("workflow", toml_files(&repository().join("events/workflow/src/starter"))?),
        ("manifest", toml_files(&repository().join("actors/plugins/src/examples"))?),
        ("scenario", toml_files(&repository().join("replay/scenario/scenarios"))?),
    ];
    for (target, seeds) in targets {
        fs::create_dir_all(corpus.join(target))?;
        for (number, seed) in seeds.iter().enumerate() {
            fs::write(corpus.join(target).join(format!("seed-{number}")), seed)?;
        }
    }
    Ok(())
}

fn segments(backup: &[u8]) -> Result<Seeds, Box<dyn Error>> {
    let whole = fs::read(checked_in_profile().join(FIRST_SEGMENT))?;
    let end_of = |frames| memchr::memmem::find_iter(&whole, FRAME_MARKER).nth(frames).unwrap_or(whole.len());
    let mut with_every_frame = Vec::new();
    ZipArchive::new(Cursor::new(backup))?.by_name(FIRST_SEGMENT)?.read_to_end(&mut with_every_frame)?;
    let beginnings = FRAMES_PER_LOG.map(|frames| whole[..end_of(frames)].to_vec());
    Ok(beginnings.into_iter().chain([with_every_frame]).collect())
}

fn bundles() -> Result<Seeds, Box<dyn Error>> {
    let reader = Reader::open_in(std::sync::Arc::new(Disk::new(checked_in_profile())), options().clock)?;
    let events = reader.events_from(1)?;
    let mut seeds = Vec::new();
    for slice in events.chunks(EVENTS_PER_BUNDLE) {
        let mut file = Cursor::new(Vec::new());
        Bundle::gather(&Slice(slice), Disclosure::Everything, slice[0].time)?.write(&mut file)?;
        seeds.push(members(file.get_ref())?);
    }
    Ok(seeds)
}

/// The opposite of [`daybook_fuzz::archive`].
fn members(archive: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut archive, mut members) = (ZipArchive::new(Cursor::new(archive))?, Vec::new());
    for number in 0..archive.len() {
        let mut member = archive.by_index(number)?;
        members.extend([MEMBER, member.name_raw(), b"\n"].concat());
        member.read_to_end(&mut members)?;
    }
    Ok(members)
}

fn toml_files(folder: &Path) -> std::io::Result<Seeds> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => files.extend(toml_files(&path)?),
            path if path.extension() == Some("toml".as_ref()) => files.push(fs::read(path)?),
            _ => {}
        }
    }
    Ok(files)
}

struct Slice<'a>(&'a [Recorded]);

impl Source for Slice<'_> {
    fn replay(
        &self,
        from: Position,
        _: bool,
        visit: impl FnMut(&Recorded) -> ControlFlow<()>,
    ) -> Result<Position, ReplayError> {
        let _ = self.0.iter().filter(|event| event.position >= from).try_for_each(visit);
        Ok(self.0.last().map_or(from, |event| event.position + 1))
    }
}
