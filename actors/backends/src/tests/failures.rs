//! Each way a provider fails gives a clear state, and leaves the backend usable.

use std::time::Duration;

use daybook_model::chat::FailureKind::{self, *};
use daybook_scenario::Ending;

use super::*;

fn busy(status: u16) -> Reply {
    Reply::failure(status, "", "Busy").header("retry-after-ms", "1")
}

fn waits(turn: &Turn) -> Vec<(FailureKind, Duration)> {
    let waits = turn.updates.iter().filter_map(|update| match update {
        Update::Retrying { cause, wait } => Some((*cause, *wait)),
        _ => None,
    });
    waits.collect()
}

#[tokio::test]
async fn a_failure_that_waiting_cannot_cure_is_named_and_not_retried() {
    let cases = [
        (Reply::failure(401, "invalid_api_key", "Bad key"), Unauthorized),
        (Reply::failure(429, "insufficient_quota", "No quota"), OutOfCredit),
        (
            Reply::failure(429, "enforced_spend_limit_reached", "").header("x-should-retry", "true"),
            OutOfCredit,
        ),
        (Reply::failure(400, "", "Your credit balance is too low"), OutOfCredit),
        (Reply::failure(402, "", ""), OutOfCredit),
        (Reply::failure(400, "context_length_exceeded", ""), TooLarge),
        (Reply::failure(413, "", ""), TooLarge),
        (Reply::failure(404, "", "No such model"), ModelUnavailable),
        (Reply::failure(400, "", "Bad field"), Rejected),
        (busy(503).header("x-should-retry", "false"), Unavailable),
        (Reply::failure(429, "", "").header("retry-after", "3600"), RateLimited),
        (Reply::failure(429, "", "").header("retry-after", "1e300"), RateLimited),
        (Reply::failure(429, "", "").header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), RateLimited),
        (Reply::new().call("read", json!({})).ending(Ending::Declined), Declined),
        (Reply::new().text("So").cut(), StreamBroke),
        (Reply::new().call("read", json!({})).text("So").cut(), StreamBroke),
        (Reply::new().stream_error("overloaded_error", "Overloaded"), StreamBroke),
        (Reply::new().text("So").stream_error("rate_limit_exceeded", ""), RateLimited),
        (Reply::raw(["data: {}\n\n"]), StreamBroke),
        (Reply::raw(["data: {}\n\ndata: [DONE]\n\n"]), StreamBroke),
        (Reply::raw(["data: {\"type\n\n"]), StreamBroke),
        (Reply::raw(["<html>Sign in</html>"]), StreamBroke),
    ];
    on_every_wire(async |rig| {
        for (number, (reply, kind)) in cases.iter().enumerate() {
            let turn = rig.given([reply.clone()]).ask().await;
            assert_eq!(
                (turn.failure().kind, waits(&turn), &turn.calls),
                (*kind, vec![], &vec![]),
                "case {number}"
            );
            rig.given([Reply::saying("Back")]).ask().await.then_said("Back");
        }
    })
    .await;
}

#[tokio::test]
async fn a_passing_failure_is_retried_after_the_wait_that_the_provider_asks_for() {
    on_every_wire(async |rig| {
        let turn = rig.given([busy(429), busy(529), Reply::saying("Hi")]).ask().await;
        turn.then_said("Hi");
        let wait = Duration::from_millis(1);
        assert_eq!(waits(&turn), [(RateLimited, wait), (Unavailable, wait)]);
    })
    .await;
}

#[tokio::test]
async fn a_lasting_rate_limit_ends_the_turn_after_two_retries() {
    on_every_wire(async |rig| {
        rig.provider.otherwise(|_| busy(429));
        assert_eq!((rig.ask().await.failure().kind, rig.request_count()), (RateLimited, 3));
    })
    .await;
}

#[tokio::test]
async fn a_lost_connection_is_retried_without_running_a_tool_again() {
    on_every_wire(async |rig| {
        let replies = [Reply::new().call("read", json!({})), Reply::new().cut(), Reply::saying("Hi")];
        let turn = rig.given(replies).ask().await;
        turn.then_said("Hi");
        assert_eq!(turn.calls, ["read {}"]);
        let [(Unavailable, wait)] = waits(&turn)[..] else { panic!("{turn:?}") };
        assert!((375..=500).contains(&wait.as_millis()));
    })
    .await;
}

#[tokio::test]
async fn text_shown_before_a_stream_breaks_is_not_shown_again() {
    on_every_wire(async |rig| {
        let turn = rig.given([Reply::new().text("So far").cut(), Reply::saying("Unused")]).ask().await;
        assert_eq!(
            (turn.failure().kind, turn.text(), rig.request_count()),
            (StreamBroke, "So far".into(), 1)
        );
    })
    .await;
}

#[tokio::test]
async fn a_failure_quotes_the_provider_briefly_and_never_the_key() {
    let rig = Rig::new(Wire::Responses).await;
    let echo = Reply::failure(401, "", "Wrong key:\n'sk-scripted-key' (sk-s*****key).");
    assert_eq!(
        rig.given([echo]).ask().await.failure().detail,
        "OpenAI did not accept the API key (HTTP 401): “Wrong key: [key] [key]”. \
         Check the key and its access, or replace it."
    );
    let essay = rig.given([Reply::failure(400, "", &"猫".repeat(10_000))]).ask().await;
    assert!(essay.failure().detail.chars().count() < 300);
}

#[tokio::test]
async fn a_redirect_takes_nothing_elsewhere() {
    on_every_wire(async |rig| {
        let elsewhere = ScriptedProvider::start();
        let moved = Reply::failure(307, "", "").header("location", &(elsewhere.url() + rig.wire.path()));
        assert!(rig.given([moved]).ask().await.failure().detail.contains("redirected"));
        assert_eq!(elsewhere.connection_count(), 0);
    })
    .await;
}

#[tokio::test]
async fn an_endless_event_is_refused() {
    let rig = Rig::new(Wire::Completions).await;
    let turn = rig.given([Reply::raw(["data: ", &"x".repeat(17 << 20)])]).ask().await;
    assert_eq!(turn.failure().kind, TooLarge);
}

#[tokio::test]
async fn a_continuation_over_anthropics_body_limit_is_not_sent() {
    let rig = Rig::new(Wire::Messages).await;
    let turn = rig.given([Reply::new().call("huge", json!({}))]).ask().await;
    assert_eq!((turn.failure().kind, rig.request_count()), (TooLarge, 1));
}
