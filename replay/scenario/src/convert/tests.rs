use std::sync::Arc;

use daybook_inspect::kind_of;
use daybook_log::Reader;
use daybook_log::storage::Disk;

use super::*;
use crate::run::tests::{passes, shipped};

const SEEDS: u64 = 3;

fn events(source: &impl Source) -> Vec<Recorded> {
    source.events_from(1).unwrap()
}

/// Each event with labels for its IDs, and with its content if `with_content`.
fn labelled(events: &[Recorded], with_content: bool) -> Vec<String> {
    let mut names = Names::default();
    let line = |event: &Recorded| {
        let seen = Seen::of(&Recorded { body: daybook_model::Body::Empty, ..event.clone() }, &mut names);
        let content = with_content.then(|| content(event, &mut names)).flatten();
        format!("{:?} {} {} {} {content:?}", event.time, seen.stream, seen.kind, seen.facts)
    };
    events.iter().map(line).collect()
}

/// Converts all of `source`, and checks that the scenario passes and gives the very same events.
#[track_caller]
fn round_trip(source: &impl Source, with_content: bool) -> String {
    let text = convert(source, with_content, |_| true).unwrap();
    let (original, mut given) = (events(source), events(&passes(&text).log));
    given.retain(|event| event.origin.by == Who::Injection);
    // A placeholder stands where the original has nothing to read.
    given.iter_mut().zip(&original).filter(|(_, original)| original.content().is_none()).for_each(
        |(given, original)| {
            given.body = original.body.clone();
        },
    );
    assert_eq!(labelled(&given, with_content), labelled(&original, with_content), "{text}");
    text
}

fn log_of(name: &str) -> Reader {
    passes(&shipped().into_iter().find(|(file, _)| file == name).unwrap().1).log
}

#[test]
fn the_log_of_every_shipped_scenario_comes_back_event_for_event() {
    for (_, text) in shipped() {
        let log = passes(&text).log;
        round_trip(&log, true);
        let content_free = round_trip(&log, false);
        for content in
            ["Monday", "Plan.md", "Today", "deploy", "example.com", "Move the date", "Daily plan", "08:30 "]
        {
            assert!(!content_free.contains(content), "{content} is in:\n{content_free}");
        }
    }
}

#[test]
fn the_log_of_random_use_and_crashes_comes_back_event_for_event() {
    for seed in 0..SEEDS {
        let disk = Arc::new(crate::simulator::play(seed).unwrap().disk);
        let log = Reader::open_in(disk, Arc::new(|| 0)).unwrap();
        round_trip(&log, true);
        round_trip(&log, false);
    }
}

#[test]
fn the_profile_that_holds_every_kind_of_event_comes_back_event_for_event() {
    let profile = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/profiles/format-1/profile");
    let log = Reader::open_in(Arc::new(Disk::new(profile)), Arc::new(|| 0)).unwrap();
    round_trip(&log, true);
    round_trip(&log, false);
}

#[test]
fn a_plugin_keeps_its_code_and_loses_its_folder() {
    let log = passes(
        "given = [{ event = 'plugin.Trusted', content.plugin = { folder = '/real', files = { 'main.js' = '1' } } }]
        then.states.plugin = 'enabled'",
    )
    .log;
    assert!(matches!(events(&log)[0].content(), Some(Content::Plugin(code)) if code.folder.is_none()));
    assert!(round_trip(&log, true).contains(r#"content = { Plugin = { files = { "main.js" = "1" } } }"#));
}

#[test]
fn any_one_event_brings_along_what_makes_it_possible() {
    for name in ["edit-and-revert.toml", "occurrence-catches-up.toml", "gmail-answers.toml"] {
        let log = log_of(name);
        for chosen in events(&log) {
            let text = convert(&log, false, |event| event.position == chosen.position).unwrap();
            assert!(
                text.contains(&format!("# event {}, ", chosen.position)) && !text.contains("left out"),
                "{text}"
            );
            passes(&text);
        }
    }
}

#[test]
fn a_slice_leaves_out_other_conversations() {
    let text =
        convert(&log_of("policy.toml"), true, |event| kind_of(event.fact) == "approval.Applied").unwrap();
    assert!(
        text.contains("conversation/1") && !text.contains("conversation/2") && !text.contains("Withdrawn"),
        "{text}"
    );
}

#[test]
fn a_proposal_in_a_content_free_slice_can_still_be_approved() {
    let text = convert(&log_of("edit-and-revert.toml"), false, |event| {
        (kind_of(event.fact), event.position < 15) == ("approval.Proposed", true)
    });
    let given = text.as_deref().unwrap().split("[then]").next().unwrap();
    passes(&format!("{given}[[when]]\ndo = 'approve'\nthen.files = {{ 'note-1.md' = '[text 2]' }}"));
}

#[test]
fn any_text_survives_the_round_trip() {
    let text = r#""a\r\nb\t\u0000\u007f\u001b \"\"\" ''' \\ # [then] 猫 \u2028""#;
    let steps = format!("when = [{{ do = 'draft', text = {text} }}]");
    let log = passes(&format!("{steps}\nthen.conversations.1.draft = {text}")).log;
    passes(&format!("{}\n[then.conversations.1]\ndraft = {text}", round_trip(&log, true)));
}

#[test]
fn an_event_that_lost_its_beginning_is_left_out_with_the_reason() {
    let log = passes(
        "when = [
          { do = 'script-model', reply = [{ say = 'Hi' }] }, { do = 'send', text = 'Hello' }, { do = 'quit' },
          { do = 'damage', event = 'turn.Started' },
        ]
        then.effects = ['model-request']",
    )
    .log;
    let text = convert(&log, false, |_| true).unwrap();
    assert!(
        text.contains("is left out, because events before it are missing: turn.Said cannot happen"),
        "{text}"
    );
    passes(&text);
}

#[test]
fn a_filter_that_matches_nothing_is_refused() {
    assert!(matches!(convert(&log_of("draft-typed.toml"), false, |_| false), Err(ConvertError::Empty)));
}
