use std::iter::repeat_n;

use uuid::Uuid;

use super::*;
use crate::testing::given;

const CONVERSATION: ConversationId = ConversationId(Uuid::from_u128(1));
const TURN: TurnId = TurnId(Uuid::from_u128(2));
const DOT: Descriptor = Descriptor { format: Format::Png, width: 1, height: 1, bytes: 70, scaled: false };
const STAGED: Fact = Fact::Staged { conversation: CONVERSATION, descriptor: DOT, expires: minute(5) };
const SENT: Fact = Fact::Sent { turn: TURN };
const SEND: Command = Command::Send { conversation: CONVERSATION, turn: TURN };
const EXPIRED: Fact = Fact::Released { reason: Reason::Expired };

const fn minute(count: u64) -> Timestamp {
    Timestamp(count * 60_000)
}

#[test]
fn an_unsent_image_expires_after_five_minutes() {
    given::<ImageLease>([])
        .when(Command::Stage { conversation: CONVERSATION, descriptor: DOT })
        .then([STAGED]);
    given::<ImageLease>([STAGED]).when_at(minute(4), Command::Expire).then([]);
    given::<ImageLease>([STAGED]).when_at(minute(5), Command::Expire).then([EXPIRED]);
}

#[test]
fn a_later_image_in_the_draft_renews_it() {
    let renewed = Fact::Renewed { expires: minute(9) };
    given::<ImageLease>([STAGED]).when_at(minute(4), Command::Renew).then([renewed]);
    given::<ImageLease>([STAGED, renewed]).when_at(minute(8), Command::Expire).then([]);
}

#[test]
fn an_overdue_image_is_neither_sent_nor_renewed_even_before_its_timer_fires() {
    given::<ImageLease>([STAGED]).when_at(minute(5), SEND).then_refused(Refusal::ImageGone);
    given::<ImageLease>([STAGED]).when_at(minute(5), Command::Renew).then([]);
}

#[test]
fn a_sent_image_neither_expires_nor_goes_with_a_draft() {
    given::<ImageLease>([STAGED, SENT]).when_at(minute(60), Command::Expire).then([]);
    given::<ImageLease>([STAGED, SENT]).when(Command::Remove).then([]);
}

#[test]
fn an_image_that_is_set_aside_can_be_sent_again_for_five_minutes() {
    let set_aside = Fact::SetAside { expires: minute(15) };
    given::<ImageLease>([STAGED, SENT]).when_at(minute(10), Command::SetAside).then([set_aside]);
    given::<ImageLease>([STAGED, SENT, set_aside]).when_at(minute(14), SEND).then([SENT]);
    given::<ImageLease>([STAGED, SENT, set_aside]).when_at(minute(15), Command::Expire).then([EXPIRED]);
}

#[test]
fn a_released_image_stays_released() {
    given::<ImageLease>([STAGED, EXPIRED]).when(SEND).then_refused(Refusal::ImageGone);
    for command in [Command::Renew, Command::Remove, Command::SetAside, Command::Release(Reason::Closed)] {
        given::<ImageLease>([STAGED, EXPIRED]).when(command).then([]);
    }
}

#[test]
fn an_image_stays_with_its_conversation() {
    given::<ImageLease>([STAGED])
        .when(Command::Send { conversation: ConversationId::default(), turn: TURN })
        .then_refused(Refusal::ImageGone);
}

#[test]
fn each_budget_holds_exactly_its_limits() {
    let heavy = Descriptor { bytes: 10 << 20, ..DOT };
    let large = Descriptor { width: 4096, height: 2048, ..DOT };
    let cases = [
        (Budget::TURN, DOT, 4),
        (Budget::TURN, heavy, 2),
        (Budget::TURN, large, 2),
        (Budget::HISTORY, heavy, 2),
        (Budget::HISTORY, large, 2),
        (Budget::PROCESS, DOT, 64),
        (Budget::PROCESS, heavy, 4),
        (Budget::PROCESS, large, 4),
    ];
    for (budget, image, count) in cases {
        assert!(budget.holds(repeat_n(image, count)), "{budget:?} {image}");
        assert!(!budget.holds(repeat_n(image, count).chain([DOT])), "{budget:?} {image}");
    }
}

#[test]
fn the_largest_image_is_just_under_five_mebibytes_of_base64() {
    assert!(Descriptor { bytes: IMAGE_BYTES_MAX, ..DOT }.base64_bytes() < 5 << 20);
    assert!(Descriptor { bytes: IMAGE_BYTES_MAX + 1, ..DOT }.base64_bytes() >= 5 << 20);
}
