use uuid::Uuid;

use super::*;
use crate::Digest;
use crate::testing::{Given, given};

const RUN: RunId = RunId(Uuid::nil());
const CLAIMED: Fact = Fact::Claimed { run: RUN, occurrence: day(1) };

const fn day(number: u64) -> Timestamp {
    Timestamp(number * DAY_MS)
}

fn active<const N: usize>(since: [Fact; N]) -> Given<Automation> {
    given([Fact::Activated { baseline: day(0), damage: 0 }].into_iter().chain(since))
}

fn claim(occurrence: Timestamp) -> Command {
    Command::Claim { run: RUN, pin: Pin::default(), occurrence }
}

fn interrupt(began_writing: bool) -> Command {
    Command::EndRun { run: RUN, outcome: Outcome::Interrupted, began_writing }
}

fn interrupted(owed: Option<Timestamp>) -> Fact {
    Fact::RunEnded { run: RUN, outcome: Outcome::Interrupted, owed }
}

#[test]
fn a_workflow_has_at_most_one() {
    let create =
        Command::Create { pin: Pin::default(), live: Arc::default(), recurrence: String::new(), damage: 0 };
    active([]).when(create).then_refused(Refusal::AlreadyAutomated);
}

#[test]
fn an_occurrence_is_claimed_once_and_not_before_its_time() {
    active([]).when_at(day(1), claim(day(1))).then([CLAIMED]);
    active([CLAIMED]).when_at(day(1), claim(day(1))).then_refused(Refusal::NotDue);
    active([]).when_at(day(1), claim(day(2))).then_refused(Refusal::NotDue);
}

#[test]
fn nothing_is_due_while_paused_or_from_before_a_baseline() {
    let baseline = day(2);
    for fact in [Fact::Paused, Fact::TriggerSet { baseline }, Fact::Activated { baseline, damage: 0 }] {
        active([fact]).when_at(day(3), claim(day(1))).then_refused(Refusal::NotDue);
    }
}

#[test]
fn a_baseline_goes_back_only_from_a_clock_that_was_far_ahead() {
    let resume = || Command::Resume { damage: 0 };
    let resumed = |baseline| [Fact::Activated { baseline, damage: 0 }];
    active([CLAIMED, Fact::Paused]).when_at(day(0), resume()).then(resumed(day(1)));
    let far_ahead = Fact::Claimed { run: RUN, occurrence: day(900) };
    active([far_ahead, Fact::Paused]).when_at(day(2), resume()).then(resumed(day(2)));
}

#[test]
fn an_interrupted_occurrence_catches_up_once_unless_it_had_begun_to_write() {
    let owed = interrupted(Some(day(1)));
    active([CLAIMED]).when(interrupt(false)).then([owed]);
    active([CLAIMED, owed]).when_at(day(1), claim(day(1))).then([CLAIMED]);
    active([CLAIMED, owed, CLAIMED]).when(interrupt(false)).then([interrupted(None)]);
    active([CLAIMED]).when(interrupt(true)).then([interrupted(None)]);
}

#[test]
fn run_now_reserves_what_is_due_and_nothing_else() {
    let run_now = || Command::RunNow { run: RUN, pin: Pin::default(), due: Some(day(1)) };
    let reserving = Fact::RunRequested { run: RUN, reserved: Some(day(1)) };
    active([]).when_at(day(1), run_now()).then([reserving]);
    active([reserving]).when_at(day(1), claim(day(1))).then_refused(Refusal::NotDue);
    active([Fact::Paused]).when_at(day(1), run_now()).then([Fact::RunRequested { run: RUN, reserved: None }]);
}

#[test]
fn a_run_of_a_replaced_live_version_is_refused() {
    let updated = Fact::Pinned { pin: Pin { version: Digest(Uuid::max()), ..Pin::default() } };
    for command in [claim(day(1)), Command::RunNow { run: RUN, pin: Pin::default(), due: Some(day(1)) }] {
        active([updated]).when_at(day(1), command).then_refused(Refusal::LiveVersionChanged);
    }
}

#[test]
fn only_damage_that_is_new_pauses_it() {
    let distrust = || Command::Distrust { damage: 1 };
    active([]).when(distrust()).then([Fact::Distrusted { damage: 1 }]);
    active([Fact::Activated { baseline: day(0), damage: 1 }]).when(distrust()).then([]);
}

#[test]
fn a_run_that_outlives_its_automation_ends_without_it() {
    active([CLAIMED, Fact::Deleted]).when(interrupt(false)).then([]);
}
