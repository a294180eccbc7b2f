use super::*;
use crate::Refusal;
use crate::approval::{Approval, Caller, Lapse, Subject, Target};
use crate::profile::Policy;
use crate::testing::given;

const DISPATCHED: Fact = Fact::Dispatched { draft: 0 };
const CREATED: Fact = Fact::Created { draft: 0 };

fn proposed() -> approval::Fact {
    let target = Target::Gmail { drafts: 1, prepared: Timestamp(0) };
    let (caller, policy) = (Caller::Mcp, Policy::FullAuto);
    approval::Fact::Proposed {
        subject: Subject { caller, vault: Default::default(), target, policy, person_only: false },
    }
}

#[test]
fn a_draft_that_may_exist_is_never_dispatched_again() {
    for history in [vec![DISPATCHED], vec![DISPATCHED, CREATED]] {
        given::<GmailEffect>(history).when(Command::Dispatch(0)).then_refused(Refusal::AlreadyRun);
    }
    given::<GmailEffect>([DISPATCHED, Fact::Refused { draft: 0 }])
        .when(Command::Dispatch(0))
        .then([DISPATCHED]);
    given::<GmailEffect>([DISPATCHED, CREATED])
        .when(Command::Dispatch(1))
        .then([Fact::Dispatched { draft: 1 }]);
}

#[test]
fn the_first_draft_that_was_not_created_settles_the_batch() {
    let mut effect = GmailEffect::default();
    [DISPATCHED, CREATED].into_iter().for_each(|fact| effect.apply(fact));
    assert!(matches!(effect.settle(1), approval::Command::Confirm));
    assert!(matches!(effect.settle(2), approval::Command::Reopen(_)));
    effect.apply(Fact::Dispatched { draft: 1 });
    assert!(matches!(effect.settle(3), approval::Command::Doubt));
}

#[test]
fn an_approval_lapses_after_a_day() {
    let (accepted, lapsed) =
        (approval::Fact::Accepted { part: None }, approval::Fact::Lapsed { why: Lapse::Expired });
    given::<Approval>([proposed()])
        .when_at(Timestamp(APPROVAL_MS - 1), approval::Command::Accept)
        .then([accepted]);
    given::<Approval>([proposed()]).when_at(Timestamp(APPROVAL_MS), approval::Command::Accept).then([lapsed]);
    given::<Approval>([proposed(), accepted])
        .when_at(Timestamp(APPROVAL_MS), approval::Command::Reopen(String::new()))
        .then([lapsed]);
}

#[test]
fn no_policy_approves_a_draft() {
    given::<Approval>([proposed()])
        .when(approval::Command::AcceptByPolicy)
        .then_refused(Refusal::NeedsPerson);
}
