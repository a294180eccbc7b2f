use super::*;
use crate::testing::{Given, given};

fn running<const N: usize>(mode: Mode, since: [Fact; N]) -> Given<Run> {
    given([Fact::Queued { plan: Plan { mode, ..Plan::default() } }, Fact::Began].into_iter().chain(since))
}

fn write() -> Command {
    Command::BeginWrite { step: 2, approval: ApprovalId::default(), reason: String::new() }
}

#[test]
fn one_id_starts_one_run() {
    running(Mode::Run, []).when(Command::Queue(Plan::default())).then_refused(Refusal::AlreadyExists);
}

#[test]
fn after_stop_no_step_starts_and_no_note_is_written() {
    for command in [Command::StartStep { step: 1, kind: StepKind::Ai }, write()] {
        running(Mode::Run, [Fact::StopRequested]).when(command).then_refused(Refusal::RunStopping);
    }
}

#[test]
fn a_dry_run_never_writes() {
    running(Mode::DryRun, []).when(write()).then_refused(Refusal::WrongMode(Mode::DryRun));
}

#[test]
fn an_unattended_run_never_starts_a_gated_step() {
    let start = Command::StartStep { step: 1, kind: StepKind::Terminal };
    running(Mode::Run, []).when(start).then_refused(Refusal::WrongMode(Mode::Run));
}

#[test]
fn an_interrupted_run_says_whether_it_had_begun_to_write() {
    let outcome = Outcome::Interrupted;
    running(Mode::Run, []).when(Command::End(outcome)).then([Fact::Ended { outcome, began_writing: false }]);
    running(Mode::Run, [Fact::WriteBegan { step: 2, approval: ApprovalId::default() }])
        .when(Command::End(outcome))
        .then([Fact::Ended { outcome, began_writing: true }]);
}

#[test]
fn a_run_ends_once() {
    let ended = Fact::Ended { outcome: Outcome::Completed, began_writing: false };
    running(Mode::Run, [ended]).when(Command::End(Outcome::Interrupted)).then([]);
}

#[test]
fn a_schedule_runs_beside_a_manual_run_but_not_beside_its_own_automation() {
    let by = |trigger| Plan { trigger, ..Plan::default() };
    let scheduled = by(Trigger::Schedule { occurrence: Timestamp(0) });
    assert_eq!(scheduled.clash(&by(Trigger::Manual)), None);
    assert_eq!(scheduled.clash(&by(Trigger::RunNow)), Some(Refusal::AutomationRunning));
    assert_eq!(by(Trigger::Manual).clash(&by(Trigger::RunNow)), Some(Refusal::VaultHasRun));
}
