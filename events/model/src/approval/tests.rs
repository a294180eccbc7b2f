use uuid::Uuid;

use super::*;
use crate::profile::Policy;
use crate::terminal_command::TerminalCommand;
use crate::testing::given;
use crate::{NoteId, VaultId};

const BEFORE: Option<Digest> = Some(Digest(Uuid::from_u128(1)));
const AFTER: Option<Digest> = Some(Digest(Uuid::from_u128(2)));
const NOTE: NoteTarget = NoteTarget { note: NoteId(Uuid::nil()), before: BEFORE, after: AFTER };
const SUBJECT: Subject = Subject {
    caller: Caller::Mcp,
    vault: VaultId(Uuid::nil()),
    target: Target::NoteEdit(NOTE),
    policy: Policy::FullAuto,
    person_only: false,
};
const COMMAND: Subject = Subject { target: Target::Terminal { command: Digest(Uuid::nil()) }, ..SUBJECT };
const PROPOSED: Fact = Fact::Proposed { subject: SUBJECT };
const ACCEPTED: Fact = Fact::Accepted { part: None };

#[test]
fn a_run_accepts_nothing_but_its_own_note_writes() {
    let caller = Caller::Run { run: Default::default() };
    let proposed = |subject| given::<Approval>([Fact::Proposed { subject }]).when(Command::AcceptForRun);
    proposed(Subject { caller, ..SUBJECT }).then([Fact::AcceptedForRun]);
    proposed(SUBJECT).then_refused(Refusal::NeedsPerson);
    proposed(Subject { caller, ..COMMAND }).then_refused(Refusal::NeedsPerson);
}

#[test]
fn only_a_turns_note_edit_can_be_witnessed() {
    let caller = Caller::Turn { conversation: Default::default(), turn: Default::default(), call: 0 };
    let proposed = |subject| given::<Approval>([Fact::Proposed { subject }]).when(Command::Witness);
    proposed(Subject { caller, ..SUBJECT }).then([Fact::Witnessed]);
    proposed(SUBJECT).then_refused(Refusal::NeedsPerson);
    proposed(Subject { caller, ..COMMAND }).then_refused(Refusal::NeedsPerson);
}

#[test]
fn a_proposal_is_accepted_once() {
    given::<Approval>([PROPOSED]).when(Command::Accept).then([ACCEPTED]);
    given::<Approval>([PROPOSED, ACCEPTED])
        .when(Command::Accept)
        .then_refused(Refusal::NotPending("is being written"));
    given::<Approval>([PROPOSED, ACCEPTED, Fact::Applied])
        .when(Command::Accept)
        .then_refused(Refusal::NotPending("was applied"));
}

#[test]
fn auto_accepts_and_ask_does_not() {
    let under = |policy| given::<Approval>([Fact::Proposed { subject: Subject { policy, ..SUBJECT } }]);
    under(Policy::Auto).when(Command::AcceptByPolicy).then([ACCEPTED]);
    under(Policy::Ask).when(Command::AcceptByPolicy).then_refused(Refusal::NeedsPerson);
}

#[test]
fn only_full_auto_accepts_a_command() {
    let under = |policy| given::<Approval>([Fact::Proposed { subject: Subject { policy, ..COMMAND } }]);
    under(Policy::FullAuto).when(Command::AcceptByPolicy).then([ACCEPTED]);
    under(Policy::Auto).when(Command::AcceptByPolicy).then_refused(Refusal::NeedsPerson);
    under(Policy::Ask).when(Command::AcceptByPolicy).then_refused(Refusal::NeedsPerson);
}

#[test]
fn after_a_crash_a_command_is_pending_again_only_if_it_never_started() {
    let accepted = || given::<Approval>([Fact::Proposed { subject: COMMAND }, ACCEPTED]);
    accepted().when(TerminalCommand::NotStarted.settle()).then([Fact::Reopened]);
    accepted().when(TerminalCommand::OutcomeUnknown.settle()).then([Fact::Doubted]);
}

#[test]
fn no_policy_decides_a_detached_reopened_or_drastic_proposal() {
    let drastic = Fact::Proposed { subject: Subject { person_only: true, ..SUBJECT } };
    for history in [vec![PROPOSED, Fact::Detached], vec![PROPOSED, ACCEPTED, Fact::Reopened], vec![drastic]] {
        given::<Approval>(history.clone()).when(Command::AcceptByPolicy).then_refused(Refusal::NeedsPerson);
        given::<Approval>(history).when(Command::Accept).then([ACCEPTED]);
    }
}

#[test]
fn skipping_every_change_rejects() {
    given::<Approval>([PROPOSED])
        .when(Command::AcceptPart { skipped: vec![0], after: BEFORE })
        .then([Fact::Rejected]);
}

#[test]
fn a_write_under_way_cannot_be_withdrawn() {
    given::<Approval>([PROPOSED]).when(Command::Withdraw).then([Fact::Withdrawn]);
    given::<Approval>([PROPOSED, ACCEPTED]).when(Command::Withdraw).then([]);
}

#[test]
fn an_unconfirmed_write_is_settled_by_what_the_file_holds() {
    let neither = Some(Digest(Uuid::from_u128(3)));
    for (found, fact) in [(AFTER, Fact::Applied), (BEFORE, Fact::Reopened), (neither, Fact::Conflicted)] {
        given::<Approval>([PROPOSED, ACCEPTED]).when(NOTE.settle(None, found)).then([fact]);
    }
}

#[test]
fn a_later_turn_of_the_same_conversation_is_the_same_caller() {
    let from = |conversation, turn| Subject {
        caller: Caller::Turn {
            call: 0,
            conversation: Uuid::from_u128(conversation).into(),
            turn: Uuid::from_u128(turn).into(),
        },
        ..SUBJECT
    };
    assert!(from(1, 2).repeats(&from(1, 1)));
    assert!(!from(2, 2).repeats(&from(1, 1)));
    assert!(!SUBJECT.repeats(&from(1, 1)));
    assert!(
        !SUBJECT
            .repeats(&Subject { target: Target::NoteEdit(NoteTarget { after: None, ..NOTE }), ..SUBJECT })
    );
    assert!(!COMMAND.repeats(&Subject { vault: VaultId(Uuid::max()), ..COMMAND }));
}

#[test]
fn an_unknown_outcome_can_be_marked_as_reviewed_but_not_accepted() {
    let doubted = [PROPOSED, Fact::Doubted];
    given::<Approval>(doubted)
        .when(Command::Accept)
        .then_refused(Refusal::NotPending(Status::OutcomeUnknown.fate(Kind::NoteEdit)));
    given::<Approval>(doubted).when(Command::Resolve).then([Fact::Resolved]);
    given::<Approval>([PROPOSED]).when(Command::Resolve).then_refused(Refusal::OutcomeKnown("awaits review"));
}

#[test]
fn only_a_step_that_lapsed_unseen_can_be_marked_as_seen_and_only_once() {
    let action = Fact::Proposed { subject: Subject { target: Target::Action, ..SUBJECT } };
    let lapsed = Fact::Lapsed { why: Lapse::Closed };
    given::<Approval>([action, lapsed]).when(Command::Resolve).then([Fact::Resolved]);
    given::<Approval>([action, lapsed, Fact::Resolved]).when(Command::Resolve).then([]);
    given::<Approval>([PROPOSED, lapsed])
        .when(Command::Resolve)
        .then_refused(Refusal::OutcomeKnown("lapsed when Daybook closed"));
}
