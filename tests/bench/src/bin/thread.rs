//! Streams replies into a long conversation, headless.
//!
//! A token is timed from the projection that takes it, through the copy that the window is sent, to the
//! transcript's next finished layout.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use daybook_bench::{Table, percentile, time, timed};
use daybook_model::chat::Usage;
use daybook_model::route::{Answerer, Provider};
use daybook_model::turn::{self, Outcome, Voice};
use daybook_model::{
    Body, Channel, CommandId, Content, ConversationId, Draft, Fact, Origin, Prompt, Recorded,
};
use daybook_model::{Stream, Timestamp, TurnId, Who, conversation};
use daybook_projections::Transcript;
use daybook_window::Reader;
use iced::advanced::renderer::Headless;
use iced::futures::executor::block_on;
use iced::{Renderer, Size, Theme};
use iced_runtime::user_interface::{Cache, UserInterface};
use uuid::Uuid;

const SIZE: Size = Size::new(420.0, 800.0);
const REPLY: Voice = Voice::Reply(None);
const LONG_REPLY_BYTES: usize = 100_000;
const TIMED_BYTES: usize = 4_000;

/// Gives the numbered piece of a reply of some shape.
type Piece = fn(usize) -> String;

const SHAPES: [(&str, &str, Piece); 5] = [
    ("mixed Markdown", "", section),
    ("one paragraph", "", |number| format!("Sentence {number} goes on with **a few** more words. ")),
    ("one list", "", |number| format!("1. Item {number} links to [[Note {number}]] and says more\n")),
    ("one code block", "```rust\n", |number| format!("let value_{number} = measure({number}) + offset;\n")),
    ("one table", "| Name | Count | Remark |\n|---|---|---|\n", |number| {
        format!("| Row {number} | {number} | some words about it |\n")
    }),
];

#[derive(Clone)]
struct Story {
    transcript: Transcript,
    turn: TurnId,
    position: u64,
}

struct Pane<'a> {
    reader: Reader,
    renderer: &'a mut Renderer,
    cache: Cache,
}

fn main() -> anyhow::Result<()> {
    let settings = daybook_look::font::settings();
    let renderer =
        <Renderer as Headless>::new(settings.default_font, settings.default_text_size, Some("tiny-skia"));
    let mut renderer = block_on(renderer).context("no software renderer")?;
    // A window has its fonts ready before it opens a conversation.
    Pane::open(&Story::of(4), &mut renderer);

    for (messages, target) in [(10_000, "2 ms"), (100_000, "")] {
        let story = Story::of(messages);
        let mut table = Table::new([&format!("{messages} messages"), "Median", "99th percentile", "Target"]);
        let (opening, _) = timed(|| drop(Pane::open(&story, &mut renderer)));
        table.row(["open, to first layout", &time(opening), "", ""]);
        let mut report = |work: &str, samples: Vec<Duration>| {
            table.row([work, &time(percentile(&samples, 50)), &time(percentile(&samples, 99)), target]);
        };
        report("a token in a new reply", stream(story.clone(), "", 0, section, &mut renderer));
        for (name, start, piece) in SHAPES {
            let samples = stream(story.clone(), start, LONG_REPLY_BYTES, piece, &mut renderer);
            report(&format!("a token after 100 KB of {name}"), samples);
        }
        println!("{table}");
    }
    Ok(())
}

/// Times each word that follows the first `said_bytes` of a reply.
fn stream(
    mut story: Story,
    start: &str,
    said_bytes: usize,
    piece: Piece,
    renderer: &mut Renderer,
) -> Vec<Duration> {
    let mut pieces = (0..).map(piece);
    let mut take = |bytes: usize| {
        let mut text = String::new();
        while text.len() < bytes {
            text.extend(pieces.next());
        }
        text
    };
    story.ask("Go on at length");
    story.transcript.stream(story.turn, REPLY, &(start.to_owned() + &take(said_bytes)));
    let mut pane = Pane::open(&story, renderer);
    let time_word = |word| {
        let (duration, ()) = timed(|| {
            story.transcript.stream(story.turn, REPLY, word);
            pane.show(&story);
        });
        duration
    };
    take(TIMED_BYTES).split_inclusive(' ').map(time_word).collect()
}

fn section(number: usize) -> String {
    format!(
        "## Part {number}\n\nThis paragraph has **bold** words, `code`, a link to [[Note {number}]] and enough \
         text to wrap over a few lines of a narrow pane.\n\n- One point\n- Another point\n\n```sh\nrun {number}\n```\n\n"
    )
}

impl<'a> Pane<'a> {
    fn open(story: &Story, renderer: &'a mut Renderer) -> Self {
        let mut pane = Self { reader: Reader::default(), renderer, cache: Cache::default() };
        pane.show(story);
        pane
    }

    fn show(&mut self, story: &Story) {
        // The task would compute diffs, and nothing here proposes an edit.
        drop(self.reader.show(story.transcript.clone()));
        let view = self.reader.view(&Theme::Light);
        self.cache = UserInterface::build(view, SIZE, mem::take(&mut self.cache), self.renderer).into_cache();
    }
}

impl Story {
    fn of(messages: usize) -> Self {
        let mut story = Self {
            transcript: Transcript::new(ConversationId::default()),
            turn: TurnId::default(),
            position: 0,
        };
        for number in 0..messages / 2 {
            story.ask(&format!("Question {number}, about one of my notes"));
            let reply = section(number);
            story.in_turn(
                turn::Fact::Said { voice: REPLY, bytes: reply.len() },
                Body::Open(Content::Text(reply)),
            );
            story.in_turn(
                turn::Fact::Ended { outcome: Outcome::Completed, usage: Usage::default() },
                Body::Empty,
            );
            story.in_conversation(conversation::Fact::TurnEnded { turn: story.turn, remembered: true });
        }
        story
    }

    fn ask(&mut self, text: &str) {
        self.turn = Uuid::from_u128(self.position.into()).into();
        self.in_conversation(conversation::Fact::TurnBegan { turn: self.turn });
        let prompt = Prompt { draft: Draft { text: text.into(), ..Draft::default() }, ..Prompt::default() };
        let started = turn::Fact::Started {
            conversation: self.transcript.id,
            answerer: Answerer::Provider(Provider::Local),
            copy_of: None,
        };
        self.in_turn(started, Body::Open(Content::Prompt(Arc::new(prompt))));
    }

    fn in_conversation(&mut self, fact: conversation::Fact) {
        self.record(Stream::Conversation(self.transcript.id), Fact::Conversation(fact), Body::Empty);
    }

    fn in_turn(&mut self, fact: turn::Fact, body: Body) {
        self.record(Stream::Turn(self.turn), Fact::Turn(fact), body);
    }

    fn record(&mut self, stream: Stream, fact: Fact, body: Body) {
        self.position += 1;
        self.transcript.apply(&Recorded {
            position: self.position,
            stream,
            revision: self.position,
            time: Timestamp(0),
            command: CommandId::default(),
            origin: Origin { by: Who::User, channel: Channel::Window, cause: None },
            fact,
            body,
        });
    }
}
