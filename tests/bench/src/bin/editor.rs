//! Opens a large note in the editor, headless, and types in it.
//!
//! A keystroke is timed from the key event to the next finished layout, as a window would run it.

use std::process::Command;
use std::time::Duration;
use std::{env, mem};

use anyhow::{Context, bail, ensure};
use daybook_bench::{Table, percentile, resident_mebibytes, time, timed};
use daybook_editor::Editor;
use iced::advanced::renderer::Headless;
use iced::advanced::widget::operation::focusable;
use iced::advanced::{clipboard, mouse};
use iced::futures::executor::block_on;
use iced::keyboard::key::{Named, NativeCode, Physical};
use iced::keyboard::{self, Key, Location, Modifiers};
use iced::{Event, Renderer, Size};
use iced_runtime::user_interface::{Cache, UserInterface};

const SIZE: Size = Size::new(1000.0, 800.0);
const ROUNDS: usize = 5;
/// The last stretch of a note, long enough for every round.
const END_BYTES: usize = 2500;
const SENTENCE: &str = " and a few more **typed** words, one key at a time.";

struct Window<'a> {
    editor: Editor,
    renderer: &'a mut Renderer,
    cache: Cache,
}

fn main() -> anyhow::Result<()> {
    match env::args().nth(1).as_deref() {
        Some("large") => measure("100,000 lines", &note(100_000), ["100 ms", "60 MiB", "2 ms"]),
        Some("huge") => measure("1,000,000 lines", &note(1_000_000), [""; 3]),
        Some("line") => measure(
            "One line",
            &joined((0..400_000).map(|number| format!("{number} closing words "))),
            [""; 3],
        ),
        Some(_) => bail!("name large, huge or line, or nothing for all three"),
        // Each note gets a process of its own, or it would reuse the memory that the last one freed.
        None => ["large", "huge", "line"].into_iter().try_for_each(|name| {
            ensure!(
                Command::new(env::current_exe()?).arg(name).status()?.success(),
                "the {name} note failed"
            );
            Ok(())
        }),
    }
}

fn measure(
    name: &str,
    text: &str,
    [open_target, memory_target, key_target]: [&str; 3],
) -> anyhow::Result<()> {
    let settings = daybook_look::font::settings();
    let renderer =
        <Renderer as Headless>::new(settings.default_font, settings.default_text_size, Some("tiny-skia"));
    let mut renderer = block_on(renderer).context("no software renderer")?;
    // A window has its fonts ready before it opens a note.
    Window::open(&note(40), &mut renderer);

    let title = format!("{name}, {:.1} MB", text.len() as f64 / 1e6);
    let mut table = Table::new([&title, "Median", "99th percentile", "Target"]);
    let memory_before = resident_mebibytes();
    let (opening, mut window) = timed(|| Window::open(text, &mut renderer));
    let memory =
        resident_mebibytes().zip(memory_before).map(|(after, before)| format!("{:.0} MiB", after - before));
    table.row(["open, to first layout", &time(opening), "", open_target]);
    table.row(["more memory", memory.as_deref().unwrap_or("not measured here"), "", memory_target]);

    let mut report = |work: &str, samples: Vec<Duration>| {
        table.row([work, &time(percentile(&samples, 50)), &time(percentile(&samples, 99)), key_target]);
    };
    // Each round types in another line, so that no layout comes from a cache.
    let after = |from: usize, words: &'static str| {
        text[from..].match_indices(words).map(move |(found, _)| from + found + words.len()).take(ROUNDS)
    };
    let [middle, end] = [text.len() / 2, text.len() - END_BYTES].map(|from| text.floor_char_boundary(from));
    for (place, from) in [("top", 0), ("middle", middle), ("end", end)] {
        report(&format!("keystroke at the {place}"), window.type_at(after(from, "closing"), SENTENCE));
    }
    if text.contains('\n') {
        report("keystroke in a table", window.type_at(after(middle, "| Cell"), " and more"));
        report("typing a code fence at the top", window.type_at(after(0, "words.\n"), "```rust"));
    }

    println!("{table}");
    Ok(())
}

impl<'a> Window<'a> {
    fn open(text: &str, renderer: &'a mut Renderer) -> Self {
        let editor = Editor::new(text);
        let mut interface = UserInterface::build(editor.view(), SIZE, Cache::default(), renderer);
        interface.operate(renderer, &mut focusable::focus(editor.id()));
        let cache = interface.into_cache();
        Self { editor, renderer, cache }
    }

    /// Types `text` at each offset in turn, and takes it back so that the offsets stay true.
    fn type_at(&mut self, offsets: impl Iterator<Item = usize>, text: &str) -> Vec<Duration> {
        let mut samples = Vec::new();
        for offset in offsets {
            self.editor.reveal(offset..offset);
            let version = self.editor.version();
            let presses = text.chars().map(|letter| press(Key::Character(letter.to_string().into())));
            samples.extend(presses.map(|key| self.keystroke(key)));
            assert_eq!(self.editor.version() - version, text.len() as u64, "every key must reach the note");
            for _ in text.chars() {
                self.keystroke(press(Key::Named(Named::Backspace)));
            }
        }
        samples
    }

    fn keystroke(&mut self, key: Event) -> Duration {
        let mut interface =
            UserInterface::build(self.editor.view(), SIZE, mem::take(&mut self.cache), self.renderer);
        let (handling, (cache, messages)) = timed(|| {
            let mut messages = Vec::new();
            interface.update(
                &[key],
                mouse::Cursor::Unavailable,
                self.renderer,
                &mut clipboard::Null,
                &mut messages,
            );
            (interface.into_cache(), messages)
        });
        let (laying_out, ()) = timed(|| {
            for message in messages {
                let _ = self.editor.update(message);
            }
            self.cache = UserInterface::build(self.editor.view(), SIZE, cache, self.renderer).into_cache();
        });
        handling + laying_out
    }
}

/// Headings, prose, lists, quotes, code and tables, with no two sections alike.
fn note(lines: usize) -> String {
    let section = |number: usize| {
        format!(
            "## Section {number}\n\n\
             Paragraph {number} has **bold**, *italic* and `code`, a [link](https://example.com/{number}) and a \
             [[Note {number}]]. It runs on long enough to wrap, as most paragraphs do, before its closing words.\n\n\
             - [ ] A task numbered {number}\n- An item with 日本語 in it\n  - A nested item\n\n\
             > A quoted line, number {number}\n\n\
             ```rust\nlet number = {number};\n```\n\n\
             | Name | Value |\n|---|--:|\n| Cell | {number} |\n\n\
             A last plain line for section {number}.\n\n"
        )
    };
    joined((0..lines / section(0).lines().count()).map(section))
}

/// Allocated once: growing would leave freed memory for the editor to reuse, and hide what it needs.
fn joined(pieces: impl Iterator<Item = String> + Clone) -> String {
    let mut text = String::with_capacity(pieces.clone().map(|piece| piece.len()).sum());
    text.extend(pieces);
    text
}

fn press(key: Key) -> Event {
    Event::Keyboard(keyboard::Event::KeyPressed {
        text: if let Key::Character(text) = &key { Some(text.clone()) } else { None },
        key: key.clone(),
        modified_key: key,
        physical_key: Physical::Unidentified(NativeCode::Unidentified),
        location: Location::Standard,
        modifiers: Modifiers::default(),
        repeat: false,
    })
}
