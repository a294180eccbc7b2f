//! Streaming, Stop, the queue, and what later turns are reminded of.

use std::sync::Arc;

use daybook_backends::routes::Resolved;
use daybook_backends::{Backend, Finish, Host, TurnRequest, Update};
use daybook_model::chat::Failure;
use daybook_model::route::Provider;
use daybook_model::{Selection, approval};
use daybook_scenario::{Gate, Reply};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::support::{PLAN, PLAN_EDITED, Rig, script_edit, script_proposal};

#[tokio::test]
async fn a_reply_of_a_hundred_thousand_deltas_grows_the_log_by_about_its_text() {
    let rig = Rig::new().await;
    let used = || -> usize {
        let segments = rig.storage.files().into_iter().filter(|(path, _)| path.starts_with("log/"));
        segments.map(|(_, bytes)| bytes.iter().rposition(|byte| *byte != 0).unwrap_or(0)).sum()
    };
    rig.provider.push((0..100_000).fold(Reply::new(), |reply, _| reply.text("word ")));
    assert_eq!(rig.turn("Go on").await.reply().len(), 500_000);
    assert!((500_000..520_000).contains(&used()), "{}", used());
}

#[tokio::test]
async fn stop_after_the_first_of_two_tools_never_runs_the_second() {
    let mut rig = Rig::new().await;
    let create = |path| json!({ "path": path, "content": "New\n" });
    rig.provider
        .push(Reply::new().call("write_note", create("First.md")).call("write_note", create("Second.md")));
    rig.send("Make two").await;
    let review = rig.review().await;
    rig.engine.stop(rig.conversation).await.unwrap();
    let turn = rig.ended().await;
    assert_eq!((turn.status().id(), turn.tools().count()), ("stopped", 1));
    assert_eq!(rig.engine.review(review.id).await.unwrap().status(), approval::Status::Withdrawn);

    // The provider answers 400 to a call without its result.
    rig.provider.otherwise(|_| Reply::saying("Fine."));
    assert_eq!(rig.turn("Now").await.reply(), "Fine.");
    rig.restart().await;
    assert_eq!(rig.turn("Later").await.reply(), "Fine.");
    assert_eq!(rig.last_messages(), ["user: Now", "assistant: Fine.", "user: Later"]);
    assert_eq!(rig.vault.tree().notes().len(), 1);
}

#[tokio::test]
async fn stop_is_heard_while_nothing_can_be_saved() {
    let rig = Rig::new().await;
    let gate = Gate::new();
    rig.provider.push(Reply::saying("Said.").wait(&gate).text(" Never said."));
    rig.send("Hello").await;
    rig.storage.set_full(true);
    rig.engine.save_failed().await;
    let (engine, conversation) = (rig.engine.clone(), rig.conversation);
    let mut stopped = async move { engine.stop(conversation).await }.boxed();
    assert!((&mut stopped).now_or_never().is_none());
    gate.open();

    rig.storage.set_full(false);
    rig.engine.retry_save();
    stopped.await.unwrap();
    let turn = rig.ended().await;
    assert_eq!((turn.status().id(), turn.reply().as_str()), ("stopped", "Said."));
}

#[tokio::test]
async fn force_stop_ends_a_backend_that_ignores_stop_and_saves_what_was_shown() {
    struct Deaf;
    impl Backend for Deaf {
        fn run<'a>(
            &'a self,
            _: TurnRequest,
            host: &'a dyn Host,
            _: &'a CancellationToken,
        ) -> BoxFuture<'a, Result<Finish, Failure>> {
            host.report(Update::Text { text: "Shown.".into(), phase: None });
            std::future::pending().boxed()
        }
    }
    let mut rig = Rig::new().await;
    let deaf = Resolved { provider: Provider::Local, model: "deaf".into(), backend: Arc::new(Deaf) };
    rig.world.backends = Some(Arc::new(move |_| deaf.clone()));
    rig.restart().await;
    rig.send("Hello").await;
    rig.transcript_when(|transcript| transcript.turns[0].reply() == "Shown.").await;
    rig.engine.stop(rig.conversation).await.unwrap();
    assert_eq!(rig.transcript().await.turns[0].status().id(), "stopping");

    rig.engine.force_stop(rig.conversation).await.unwrap();
    rig.ended().await;
    rig.restart().await;
    let turn = rig.ended().await;
    assert_eq!(
        (turn.status().id(), turn.reply().as_str(), turn.remembered),
        ("force-stopped", "Shown.", false)
    );
}

#[tokio::test]
async fn the_latest_queued_prompt_starts_once_the_running_turn_is_saved() {
    let (rig, gate) = (Rig::new().await, Gate::new());
    rig.provider.push(Reply::new().wait(&gate).text("One.")).push(Reply::saying("Two."));
    for (prompt, displaces) in [("First", None), ("Replaced", None), ("Second", Some("Replaced"))] {
        let displaced = rig.engine.send_or_queue(rig.ask(prompt)).await.unwrap();
        assert_eq!(displaced.map(|draft| draft.text).as_deref(), displaces);
    }
    gate.open();
    let transcript = rig.transcript_when(|it| it.turns.len() == 2 && it.active().is_none()).await;
    assert_eq!(transcript.queued, None);
    assert_eq!(rig.last_messages(), ["user: First", "assistant: One.", "user: Second"]);
}

#[tokio::test]
async fn stop_returns_the_queued_prompt_unsent() {
    let rig = Rig::new().await;
    rig.provider.push(Reply::new().hang());
    for prompt in ["First", "Second"] {
        rig.engine.send_or_queue(rig.ask(prompt)).await.unwrap();
    }
    rig.engine.stop(rig.conversation).await.unwrap();
    let transcript = rig.transcript_when(|it| it.queued.as_ref().is_some_and(|queued| queued.returned)).await;
    assert_eq!(transcript.turns.len(), 1);
}

#[tokio::test]
async fn retry_withdraws_the_proposal_and_asks_again() {
    let rig = Rig::new().await;
    script_proposal(&rig.provider);
    script_edit(&rig.provider);
    let turn = rig.engine.send(rig.ask("Move the date")).await.unwrap();
    let first = rig.review().await.id;
    rig.engine.retry_turn(turn, rig.ask("")).await.unwrap();
    let second = rig.review().await.id;
    assert_ne!(first, second);
    assert_eq!(rig.last_messages(), ["user: Move the date"]);
    rig.engine.accept(second, vec![]).await.unwrap();
    assert_eq!(rig.plan(), PLAN_EDITED);
}

#[tokio::test]
async fn an_inline_selection_reaches_no_other_note_and_is_kept_out_of_later_history() {
    let rig = Rig::new().await;
    rig.write("Secret.md", "The safe's code.\n");
    rig.provider
        .push(Reply::new().call("read_note", json!({ "path": "Secret.md" })).call("list_notes", json!({})));
    rig.provider.push(Reply::new().call("replace_selection", json!({ "text": "Friday" })));
    rig.provider.otherwise(|_| Reply::saying("Done."));
    let mut ask = rig.ask("Later, and also read Secret.md");
    ask.draft.inline = true;
    ask.draft.selection = Some(Selection {
        path: "Plan.md".into(),
        start: PLAN.find("Monday").unwrap(),
        text: "Monday".into(),
    });
    rig.engine.send(ask).await.unwrap();
    rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();

    let turn = rig.ended().await;
    let failed: Vec<bool> = turn.tools().map(|card| card.answer.as_ref().unwrap().failed).collect();
    assert_eq!((failed, rig.plan().as_str()), (vec![true, true, false], PLAN_EDITED));
    let request = rig.provider.requests().pop().unwrap();
    assert_eq!(request.tool_names(), ["read_note", "read_note_blocks", "edit_blocks", "replace_selection"]);
    assert!(!request.body.to_string().contains("safe's code"));

    rig.turn("Next").await;
    assert_eq!(rig.last_messages(), ["user: Next"]);
}

#[tokio::test]
async fn a_folder_that_is_hidden_during_a_turn_is_out_of_its_reach_from_then_on() {
    let (rig, gate) = (Rig::new().await, Gate::new());
    std::fs::create_dir(rig.vault.root().join("Private")).unwrap();
    rig.write("Private/Safe.md", "The code is 1234.\n");
    let path = json!({ "path": "Private/Safe.md" });
    let prying = Reply::new().wait(&gate).call("read_note", path).call("list_notes", json!({}));
    rig.provider.push(prying.call("search_notes", json!({ "query": "code" }))).push(Reply::saying("Done."));
    rig.send("Look around").await;
    rig.engine.hide_folder(&rig.vault, "Private").await.unwrap();
    gate.open();

    let turn = rig.ended().await;
    let failed: Vec<bool> = turn.tools().map(|card| card.answer.as_ref().unwrap().failed).collect();
    assert_eq!(failed, [true, false, false]);
    let results = rig.provider.requests().pop().unwrap().tool_results();
    assert!(!results.concat().contains("1234") && !results[1..].concat().contains("Safe"), "{results:?}");
}
