use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use daybook_log::storage::Memory;
use daybook_log::{Damage, Log, Problem};
use daybook_model::chat::Usage;
use daybook_model::route::{Answerer, Provider};
use daybook_model::run::{self, StepKind, StepOutcome};
use daybook_model::turn::{self, Voice};
use daybook_model::{Channel, Content, Event, Fact, Origin, Position, Scope, Stream, Timestamp, Who};
use daybook_model::{ConversationId, Draft, Prompt, conversation, profile};
use daybook_projections::StepState;
use uuid::Uuid;

use super::*;
use crate::{Bundle, Disclosure, Filter, Growth, encode, stream_id};

const CHAT: ConversationId = ConversationId(Uuid::from_u128(1));
const OTHER_CHAT: ConversationId = ConversationId(Uuid::from_u128(2));

struct Story(Log);

impl Story {
    fn new() -> Self {
        Self(Log::open_in(Arc::new(Memory::new()), Default::default()).unwrap())
    }

    /// Each event falls a second after the last.
    fn add(&self, stream: Stream, event: Event<Fact>) -> Position {
        let (next, origin) =
            (self.0.head() + 1, Origin { by: Who::User, channel: Channel::Window, cause: None });
        let expected = self.0.revision(stream_id(stream)).unwrap();
        let growth = Growth { stream, expected, unfinished: false, events: &[event] };
        let commit = encode(Uuid::from_u128(next.into()).into(), Timestamp(next * 1000), origin, [growth]);
        tokio::runtime::Builder::new_current_thread()
            .build()
            .unwrap()
            .block_on(self.0.append(&commit))
            .unwrap()
            .first
    }

    /// Five events and one for each piece of the reply.
    fn turn(&self, chat: ConversationId, prompt: &str, reply: &[&str]) {
        let turn = Uuid::from_u64_pair(self.0.head() + 1, 0).into();
        let own = |fact| self.add(Stream::Conversation(chat), Event::bare(Fact::Conversation(fact)));
        let sealed = |fact, content| {
            self.add(Stream::Turn(turn), Event::sealed(Fact::Turn(fact), Scope::Conversation(chat), content))
        };
        own(conversation::Fact::DraftSaved);
        own(conversation::Fact::TurnBegan { turn });
        let started = turn::Fact::Started {
            conversation: chat,
            answerer: Answerer::Provider(Provider::Local),
            copy_of: None,
        };
        let draft = Draft { text: prompt.into(), ..Draft::default() };
        sealed(started, Content::Prompt(Arc::new(Prompt { draft, ..Prompt::default() })));
        for piece in reply {
            sealed(
                turn::Fact::Said { voice: Voice::Reply(None), bytes: piece.len() },
                Content::Text((*piece).into()),
            );
        }
        let ended = turn::Fact::Ended { outcome: turn::Outcome::Completed, usage: Usage::default() };
        self.add(Stream::Turn(turn), Event::bare(Fact::Turn(ended)));
        own(conversation::Fact::TurnEnded { turn, remembered: true });
    }

    fn live(&self) -> Timeline {
        Timeline::live(self.0.clone())
    }

    fn bundle(&self) -> Bundle {
        Bundle::gather(&self.0, Disclosure::Conversations(BTreeSet::new()), Timestamp(0)).unwrap()
    }
}

fn opened(bundle: Bundle) -> Timeline {
    Timeline::of(&Recording::Bundle(Arc::new(bundle)), &mut |_| ControlFlow::Continue(())).unwrap().unwrap()
}

fn look(timeline: &mut Timeline, moves: impl Into<Vec<Move>>) -> Sight {
    timeline.look(moves.into(), &mut |_| ControlFlow::Continue(())).unwrap().unwrap()
}

fn position(sight: Sight) -> Position {
    sight.chosen.unwrap().row.position
}

fn said(sight: Sight) -> Vec<String> {
    let Scene::Conversation { transcript, .. } = sight.chosen.unwrap().scene else { panic!("no transcript") };
    transcript.turns.iter().map(|turn| format!("{}: {}", turn.prompt.draft.text, turn.reply())).collect()
}

#[test]
fn a_transcript_is_shown_as_it_stood_whichever_way_it_is_reached() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["Good ", "morning"]);
    story.turn(CHAT, "Bye", &["Farewell"]);
    let mut timeline = story.live();
    assert_eq!(said(look(&mut timeline, [])), ["Hello: Good morning", "Bye: Farewell"]);
    assert_eq!(said(look(&mut timeline, [Move::Choose(4)])), ["Hello: Good "]);
    assert_eq!(said(look(&mut timeline, [Move::Step(1)])), ["Hello: Good morning"]);
}

#[test]
fn content_that_cannot_be_read_is_one_marker() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["Good ", "morning"]);
    assert_eq!(said(look(&mut opened(story.bundle()), [])), ["[not in bundle]: [not in bundle]"]);

    let mut timeline = story.live();
    assert_eq!(&*look(&mut timeline, []).rows[2].excerpt, "Hello");
    story.add(Stream::Conversation(CHAT), Event::bare(Fact::Conversation(conversation::Fact::Erased)));
    let sight = look(&mut timeline, [Move::Choose(7)]);
    assert!(!format!("{sight:?}").contains("Hello"));
    assert_eq!(said(sight), ["[erased]: [erased]"]);
}

#[test]
fn a_long_conversation_shows_its_latest_turns_and_the_way_to_the_rest() {
    let story = Story::new();
    (1..=21).for_each(|turn| story.turn(CHAT, &turn.to_string(), &["Yes"]));
    let mut timeline = story.live();
    let sight = look(&mut timeline, []);
    let Some(Scene::Conversation { earlier: Some(earlier), .. }) =
        sight.chosen.clone().map(|chosen| chosen.scene)
    else {
        panic!("no turn is left out")
    };
    assert_eq!(said(sight).first().unwrap(), "2: Yes");
    assert_eq!(said(look(&mut timeline, [Move::Choose(earlier)])), ["1: Yes"]);
}

#[test]
fn the_playhead_follows_new_events_until_it_is_moved() {
    let story = Story::new();
    let mut timeline = story.live();
    assert!(
        look(&mut timeline, [Move::Scrub(0.5, None), Move::Step(1), Move::Zoom(None, 2.0)]).chosen.is_none()
    );
    story.turn(CHAT, "One", &[]);
    assert_eq!(position(look(&mut timeline, [])), 5);
    look(&mut timeline, [Move::Step(-1)]);
    story.turn(CHAT, "Two", &[]);
    assert_eq!(position(look(&mut timeline, [])), 4);
    assert_eq!(position(look(&mut timeline, [Move::Follow])), 10);
}

#[test]
fn search_finds_content_in_the_live_log_and_none_in_a_bundle_without_it() {
    let story = Story::new();
    story.turn(CHAT, "Plant TULIPS", &["Yes"]);
    story.turn(OTHER_CHAT, "What else?", &["More tulips"]);
    let filter = Filter { text: "tulips".into(), ..Filter::default() };
    let search = [Move::Sift(Criteria { filter, ..Criteria::default() })];
    let found = look(&mut story.live(), search.clone()).rows;
    assert_eq!(found.iter().map(|row| row.position).collect::<Vec<_>>(), [3, 10]);
    assert_eq!(look(&mut opened(story.bundle()), search).matches, 0);
}

#[test]
fn keeping_to_a_conversation_takes_its_turns_along() {
    let story = Story::new();
    story.turn(CHAT, "Mine", &["Yes"]);
    story.turn(OTHER_CHAT, "Theirs", &["No"]);
    let within = Criteria { within: Some(Stream::Conversation(CHAT)), ..Criteria::default() };
    let sight = look(&mut story.live(), [Move::Sift(within), Move::Unfold("turn")]);
    let lanes: Vec<_> = sight.lanes.shown.iter().map(|lane| (&*lane.name, lane.marks.len())).collect();
    assert_eq!(lanes, [("conversation", 3), ("turn", 3), ("Mine", 3)]);
    assert_eq!(sight.within.as_deref(), Some("Mine"));
}

#[test]
fn scrubbing_along_a_lane_keeps_to_its_events() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["a", "b", "c", "d", "e"]);
    let mut timeline = story.live();
    assert_eq!(position(look(&mut timeline, [Move::Scrub(0.35, None)])), 4);
    assert_eq!(position(look(&mut timeline, [Move::Scrub(0.35, Some(LaneKey::Kind("conversation")))])), 2);
    assert_eq!(position(look(&mut timeline, [Move::Scrub(7.0, None)])), 10);
}

#[test]
fn a_jump_can_be_gone_back_from_and_one_to_nowhere_says_so() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["Yes"]);
    let mut timeline = story.live();
    assert_eq!(position(look(&mut timeline, [Move::Jump(Anchor::Time(Timestamp(3_500)))])), 3);
    assert!(look(&mut timeline, [Move::Jump(Anchor::Position(99))]).notice.is_some());
    assert_eq!(position(look(&mut timeline, [Move::Back])), 6);
}

#[test]
fn a_run_without_its_graph_still_shows_its_steps() {
    let story = Story::new();
    let add = |fact| story.add(Stream::Run(Uuid::from_u128(9).into()), Event::bare(Fact::Run(fact)));
    add(run::Fact::Queued { plan: run::Plan::default() });
    add(run::Fact::Began);
    let (started, outcome) = (Timestamp(0), StepOutcome::Done);
    add(run::Fact::StepEnded {
        report: run::StepReport { step: 0, kind: StepKind::Goal, started, duration_ms: 0, outcome },
    });
    add(run::Fact::StepStarted { step: 1, kind: StepKind::Ai });
    add(run::Fact::StepStarted { step: usize::MAX, kind: StepKind::Ai });
    let Scene::Run { run, no_graph, .. } = look(&mut opened(story.bundle()), []).chosen.unwrap().scene else {
        panic!("no run")
    };
    let steps: Vec<_> = run.each_step().map(|(step, view)| (step.kind(), view.state)).collect();
    assert_eq!(steps, [(StepKind::Goal, StepState::Ended(outcome)), (StepKind::Ai, StepState::Active)]);
    assert!(no_graph.is_some());
}

#[test]
fn saved_settings_are_shown_on_request_and_leave_the_last_screen_in_view() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["Yes"]);
    story.add(Stream::Profile, Event::bare(Fact::Profile(profile::Fact::SettingsSaved)));
    let mut timeline = story.live();
    let sight = look(&mut timeline, []);
    assert_eq!((sight.matches, sight.events), (6, 6));
    let filter = Filter { streams: vec!["profile".parse().unwrap()], ..Filter::default() };
    let sight = look(&mut timeline, [Move::Sift(Criteria { filter, ..Criteria::default() })]);
    assert_eq!((sight.matches, sight.events), (1, 7));
    assert_eq!(said(sight), ["Hello: Yes"]);
}

#[test]
fn the_lanes_scroll_to_an_event_that_is_stepped_to() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["Yes"]);
    let sight = look(&mut story.live(), [Move::Resize(Room { lanes: 1, ..Room::default() }), Move::Step(-1)]);
    assert_eq!(sight.lanes.shown[0].key, LaneKey::Kind("turn"));
}

#[test]
fn damage_is_shown_where_it_lies() {
    let story = Story::new();
    story.turn(CHAT, "Hello", &["Yes"]);
    let (mut bundle, file, streams) = (story.bundle(), "log/1.segment".into(), BTreeSet::new());
    bundle.manifest.damage =
        vec![Damage { problem: Problem::BadBytes(9), file, offset: 0, lost: 4..4, streams, exact: true }];
    bundle.manifest.absences.salvaged.push(6..6);
    let sight = look(&mut opened(bundle), [Move::NextDamage]);
    let marked: Vec<_> =
        sight.rows.iter().filter(|row| !row.damage.is_empty()).map(|row| row.position).collect();
    assert_eq!((marked, sight.lanes.damage.len()), (vec![4, 6], 2));
    assert_eq!(position(sight), 4);
}

#[test]
fn any_moves_leave_a_view_that_counts_each_event_in_it_once() {
    let story = Story::new();
    (0..40).for_each(|turn| story.turn([CHAT, OTHER_CHAT][turn % 2], "Hello", &["Yes"]));
    let (mut timeline, mut random) = (story.live(), fastrand::Rng::with_seed(7));
    for _ in 0..300 {
        let (share, steps) = (random.f32() * 3.0 - 1.0, random.isize(-300..300));
        let moves = [
            Move::Scrub(share, None),
            Move::Step(steps),
            Move::Skip(share),
            Move::Zoom(Some(share), random.f32() * 4.0 + 0.01),
            Move::Pan(share),
            Move::Centre(share),
            Move::ListTo(share),
            Move::ScrollList(steps),
            Move::Resize(Room { columns: random.usize(1..300), lanes: 2, rows: random.usize(0..9) }),
        ];
        let sight = look(&mut timeline, [random.choice(moves).unwrap()]);
        let marked: u32 = sight.lanes.shown.iter().flat_map(|lane| &lane.marks).map(|mark| mark.events).sum();
        assert_eq!(marked as usize, sight.lanes.events);
        assert!(sight.lanes.events >= 8 && sight.chosen.is_some());
    }
}

#[test]
fn a_timeline_that_is_open_across_a_compaction_shows_every_event_and_the_next() {
    let story = Story::new();
    story.turn(OTHER_CHAT, "Doomed", &["Yes"]);
    let doomed = story.0.head();
    story.turn(CHAT, "Hello", &["Good morning"]);
    let mut timeline = story.live();
    look(&mut timeline, []);

    let streams = [Stream::Conversation(OTHER_CHAT), Stream::Turn(Uuid::from_u64_pair(1, 0).into())];
    let streams = streams.map(stream_id).into();
    story.0.compact(&daybook_log::Plan { head: story.0.head(), streams, ..Default::default() }).unwrap();
    story.turn(CHAT, "Bye", &["Farewell"]);
    assert_eq!(said(look(&mut timeline, [])), ["Hello: Good morning", "Bye: Farewell"]);
    for wanted in 1..=story.0.head() {
        assert_eq!(position(look(&mut timeline, [Move::Jump(Anchor::Position(wanted))])), wanted);
    }
    assert!(look(&mut story.live(), [Move::Jump(Anchor::Position(doomed))]).notice.is_some());
}
