//! Each way that a turn or a save can fail gives a clear state, and leaves the conversation usable.

use std::sync::Arc;

use daybook_connectors::{Keychain, KeychainError};
use daybook_engine::tools::Request;
use daybook_engine::{CrashPoint, Engine, Error, KeyStatus};
use daybook_model::approval::Status as Approval;
use daybook_model::profile::Policy;
use daybook_model::route::Provider;
use daybook_model::turn::{Outcome, Status};
use daybook_model::{Draft, Stream};
use daybook_notes::VaultError;
use daybook_scenario::Reply;

use crate::support::{Desk, PLAN, PLAN_EDITED, Rig, script_edit};

#[test]
fn a_failed_turn_names_its_cause_and_stays_out_of_the_next_request() {
    let busy = || Reply::failure(429, "rate_limit_exceeded", "Slow down").header("retry-after", "0");
    let cases = [
        (vec![Reply::failure(401, "invalid_api_key", "Incorrect API key")], "401"),
        (vec![busy(), busy(), busy()], "429"),
        (vec![Reply::saying("Half a sen").cut()], "broke off"),
    ];
    for (replies, cause) in cases {
        let desk = Desk::new();
        for reply in replies {
            desk.provider.push(reply);
        }
        let failed = desk.ask(&["First"]).fails_with(cause);
        assert_eq!(failed.json()["status"], "failed");

        desk.provider.push(Reply::saying("Fine."));
        desk.ask(&["--thread", &failed.thread(), "Second"]).exits(0);
        assert_eq!(desk.provider.requests().last().unwrap().messages(), ["user: Second"]);
        assert_eq!(
            desk.json(&["thread", "show", &failed.thread()])["turns"][0]["text"],
            failed.json()["text"]
        );
    }
}

#[test]
fn malformed_tool_arguments_go_back_to_the_model_as_an_error() {
    let desk = Desk::new();
    desk.provider
        .push(Reply::new().call_verbatim("read_note", r#"{"path": "Pla"#))
        .push(Reply::saying("Sorry."));
    let thread = desk.ask(&["Read it"]).exits(0).thread();
    assert!(desk.provider.requests()[1].tool_results()[0].contains("JSON"));
    assert_eq!(desk.json(&["thread", "show", &thread])["turns"][0]["tools"][0]["failed"], true);
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_keychain_the_cause_is_named_and_auto_ignores_the_environment() {
    let desk = Desk::new();
    desk.run(&["ask", "--vault", "vault", "Hi"]).fails_with("keychain");
    assert!(desk.provider.requests().is_empty());
    let checks = desk.json(&["doctor"]);
    let status =
        |name| &checks.as_array().unwrap().iter().find(|check| check["name"] == name).unwrap()["status"];
    assert_eq!([status("log"), status("keychain"), status("route local")], ["ok", "unavailable", "ok"]);
}

#[tokio::test]
async fn with_a_locked_keychain_a_key_can_be_held_for_this_run_only() {
    let mut rig = Rig::new().await;
    rig.world.keychain = Arc::new(Keychain::unavailable(KeychainError::Locked));
    rig.restart().await;
    let refused = rig.engine.save_key(Provider::Anthropic, "sk-held".into()).await.unwrap_err();
    assert!(refused.to_string().contains("locked"));

    rig.engine.hold_key(Provider::Anthropic, "sk-held".into()).await.unwrap();
    assert_eq!(rig.engine.key_status(Provider::Anthropic).await.unwrap(), KeyStatus::Held);
    let auto = rig.engine.resolve_route(&Default::default(), &Default::default()).await.unwrap();
    assert_eq!(auto.provider, Provider::Anthropic);
}

#[tokio::test]
async fn a_full_disk_acknowledges_nothing_and_retry_saves_the_very_same_turn() {
    let mut rig = Rig::new().await;
    let gate = daybook_scenario::Gate::new();
    rig.provider.push(Reply::new().wait(&gate).text("The whole reply."));
    rig.send("Hello").await;
    rig.storage.set_full(true);
    gate.open();
    let overview = rig.overview_when(|overview| overview.unsaved.is_some()).await;
    assert!(overview.locks_routes(rig.conversation).is_some());
    assert!(rig.transcript().await.active().is_some(), "the turn's end is not acknowledged");

    rig.engine.retry_save();
    rig.overview_when(|overview| overview.unsaved.is_some()).await;
    rig.storage.set_full(false);
    rig.engine.retry_save();
    rig.ended().await;

    rig.restart().await;
    let turn = rig.ended().await;
    assert_eq!((turn.status(), turn.reply()), (Status::Ended(Outcome::Completed), "The whole reply.".into()));
}

#[tokio::test]
async fn an_mcp_edit_that_is_saved_after_its_caller_gave_up_still_meets_its_policy() {
    let rig = Rig::new().await;
    rig.engine.set_ceiling(Policy::Auto, true).await.unwrap();
    let edit = rig.vault.call("write_note", r#"{"path":"New.md","content":"New"}"#, &Default::default());
    let Ok(daybook_notes::tools::Outcome::Proposal(edit)) = edit else { panic!("no proposal") };
    rig.storage.set_full(true);
    tokio::select! {
        _ = rig.engine.submit_for_mcp(&rig.vault, Request::Edit(edit), Policy::Auto, Default::default()) => panic!("answered"),
        _ = rig.engine.save_failed() => {}
    }
    rig.storage.set_full(false);
    rig.engine.retry_save();
    rig.overview_when(|overview| {
        overview.inbox.all().iter().any(|review| review.status() == Approval::Applied)
    })
    .await;
}

#[tokio::test]
async fn an_acceptance_that_cannot_be_saved_writes_nothing_until_retry() {
    let rig = Rig::new().await;
    script_edit(&rig.provider);
    rig.send("Move the date").await;
    let (id, engine) = (rig.review().await.id, rig.engine.clone());
    rig.storage.set_full(true);
    let accepted = tokio::spawn(async move { engine.accept(id, vec![]).await });
    rig.engine.save_failed().await;
    assert_eq!(rig.plan(), PLAN);

    rig.storage.set_full(false);
    rig.engine.retry_save();
    assert_eq!(accepted.await.unwrap().unwrap().status(), Approval::Applied);
    assert_eq!(rig.plan(), PLAN_EDITED);
}

#[tokio::test]
async fn an_edit_that_cannot_be_written_is_pending_again_with_the_cause() {
    let mut rig = Rig::new().await;
    let full = VaultError::System { action: "write", path: "Plan.md".into(), detail: "No space left".into() };
    let real = std::mem::replace(&mut rig.world.write_note, Arc::new(move |_, _, _| Err(full.clone())));
    rig.restart().await;
    script_edit(&rig.provider);
    rig.send("Move the date").await;
    let review = rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();
    assert_eq!(review.status(), Approval::Pending);
    assert!(review.problem.as_ref().unwrap().contains("No space left"));

    rig.world.write_note = real;
    rig.restart().await;
    rig.engine.accept(review.id, vec![]).await.unwrap();
    assert_eq!(rig.plan(), PLAN_EDITED);
}

#[tokio::test]
async fn a_stale_revision_is_refused_and_the_saved_version_is_reloaded() {
    let rig = Rig::new().await;
    let other = Engine::start(rig.log.clone(), rig.world.clone()).await.unwrap();
    let draft = |text: &str| Draft { text: text.into(), ..Draft::default() };
    // The running turn keeps the conversation's actor awake, on a revision that is about to be old.
    rig.provider.push(Reply::new().hang());
    rig.send("Hello").await;
    other.save_draft(rig.conversation, &rig.vault, draft("theirs")).await.unwrap();

    let refused = rig.engine.save_draft(rig.conversation, &rig.vault, draft("ours")).await;
    assert!(matches!(refused, Err(Error::Stale)), "{refused:?}");
    assert_eq!(rig.transcript().await.draft.text, "theirs");
    rig.engine.save_draft(rig.conversation, &rig.vault, draft("ours")).await.unwrap();
}

#[tokio::test]
async fn an_actor_that_panics_is_restarted_from_its_stream_and_stops_when_finished() {
    let rig = Rig::new().await;
    script_edit(&rig.provider);
    rig.panic_at(CrashPoint::BeforeApply);
    rig.send("Move the date").await;
    rig.sprung().await;
    let review = rig.review().await;
    assert!(rig.engine.awake().contains(&Stream::Conversation(rig.conversation)));

    rig.engine.accept(review.id, vec![]).await.unwrap();
    assert_eq!(rig.ended().await.status(), Status::Ended(Outcome::Completed));
    while !rig.engine.awake().is_empty() {
        tokio::task::yield_now().await;
    }
}

#[tokio::test]
async fn a_backend_that_panics_fails_its_turn_and_nothing_else() {
    let rig = Rig::new().await;
    rig.panic_at(CrashPoint::BeforeRequest);
    assert_eq!(rig.turn("First").await.status().id(), "failed");
    rig.provider.push(Reply::saying("Fine."));
    assert_eq!(rig.turn("Second").await.reply(), "Fine.");
}
