//! Resume, then load, then transcript-only; and the gaps between.

use daybook_model::agent::Notice;
use daybook_scenario::{Manner, Reply};

use super::*;

#[tokio::test]
async fn a_restart_resumes_or_loads_or_says_that_it_cannot() {
    type Case = (fn(&mut Manner), &'static [&'static str], Option<Notice>);
    let cases: [Case; 4] = [
        (|_| {}, &["resume"], None),
        (|manner| manner.resumes = false, &["load"], None),
        (|manner| manner.remembers = false, &["resume", "load", "new"], Some(Notice::TranscriptOnly)),
        (|manner| (manner.resumes, manner.loads) = (false, false), &["new"], Some(Notice::TranscriptOnly)),
    ];
    for (manner, lifecycle, notice) in cases {
        let mut rig = AgentRig::with(manner).await;
        rig.exchange("First-reply").await;
        rig.exchange("Second-reply").await;
        rig.restart().await;
        rig.agent.take_requests();

        assert_eq!(rig.connect().await.notice, notice);
        assert_eq!(rig.agent.take_requests(), [&["initialize"], lifecycle, &["set_mode default"]].concat());
        let prompt = rig.prompt("Again.").await;
        assert!(!prompt.blocks().concat().contains("-reply"));
        prompt.say("Third-reply").finish();
        assert_eq!(rig.ended().await.notice, notice);
        let replies: Vec<_> = rig.transcript().await.turns.iter().map(|turn| turn.reply()).collect();
        assert_eq!(replies, ["First-reply", "Second-reply", "Third-reply"]);
        assert_eq!(rig.exchange("Fourth").await.notice, None);
    }
}

#[tokio::test]
async fn a_crash_in_a_turn_leaves_a_gap_that_both_sides_are_told_of_once() {
    let mut rig = AgentRig::new().await;
    let cut_off = rig.prompt("Go.").await;
    rig.restart().await;
    let prompt = rig.prompt("Again.").await;
    assert_eq!(prompt.session(), cut_off.session());
    assert!(prompt.blocks()[0].contains("was cut off"));
    prompt.finish();
    assert_eq!(rig.ended().await.notice, Some(Notice::Interrupted));
    assert_eq!(rig.exchange("Fine").await.notice, None);
}

#[tokio::test]
async fn turns_on_another_route_are_a_gap_and_a_fork_starts_afresh() {
    let mut rig = AgentRig::new().await;
    rig.exchange("One").await;
    rig.provider.push(Reply::saying("Two"));
    rig.turn("For the model.").await;
    assert_eq!(rig.exchange("Three").await.notice, Some(Notice::MissedTurns));

    rig.conversation = rig.engine.fork_thread(rig.conversation, None).await.unwrap();
    let turn = rig.exchange("Four").await;
    assert_eq!((turn.notice, turn.session.as_deref()), (Some(Notice::TranscriptOnly), Some("session-1")));
}
