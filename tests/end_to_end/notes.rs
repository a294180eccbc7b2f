//! Partial acceptance, note history, revert and search.

use std::time::Duration;

use daybook_model::profile::Policy;
use daybook_notes::{FolderPath, NotePath};
use daybook_scenario::Reply;
use serde_json::json;

use crate::support::{Desk, PLAN, PLAN_EDITED, Rig, script_edit};

fn path(path: &str) -> NotePath {
    NotePath::new(path).unwrap()
}

async fn rig_after_an_edit() -> Rig {
    let rig = Rig::new().await;
    script_edit(&rig.provider);
    rig.send("Move the date").await;
    rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();
    rig.ended().await;
    rig
}

#[test]
fn an_edit_keeps_the_bytes_of_a_note_however_it_was_saved() {
    for (mark, ending) in [("", "\r\n"), ("\u{feff}", "\n"), ("\u{feff}", "\r\n")] {
        let desk = Desk::new();
        let saved = |text: &str| format!("{mark}{}", text.trim_end().replace('\n', ending));
        desk.write("Plan.md", saved(PLAN));
        script_edit(&desk.provider);
        desk.ask(&["Move the date"]).exits(3);
        desk.run(&["approve", &desk.only_id(&["pending"])]).exits(0);
        assert_eq!(desk.plan(), saved(PLAN_EDITED));
        desk.run(&["note", "revert", "--vault", "vault", "Plan.md"]).exits(0);
        assert_eq!(desk.plan(), saved(PLAN));
    }
}

#[test]
fn history_says_who_when_and_why_and_revert_keeps_later_edits() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    let thread = desk.ask(&["Move the date"]).exits(3).thread();
    let id = desk.only_id(&["pending"]);
    desk.run(&["approve", &id]).exits(0);
    let history = || desk.json(&["note", "history", "--vault", "vault", "Plan.md"]);
    let entry = &history()[0];
    assert_eq!([&entry["id"], &entry["prompt"], &entry["approved_by"]], [&id, "Move the date", "user"]);
    assert_eq!(
        desk.events_of("note.Written")[0]["stream"],
        format!("note/{}", entry["note"].as_str().unwrap())
    );

    desk.run(&["thread", "delete", &thread]).exits(0);
    assert_eq!(history()[0]["prompt"], json!(null));
    desk.write("Plan.md", PLAN_EDITED.replace("the team", "everyone"));
    desk.run(&["note", "revert", "--vault", "vault", "Plan.md", &id]).exits(0);
    assert_eq!(desk.plan(), PLAN.replace("the team", "everyone"));
    assert_eq!([&history()[0]["by"], &history()[1]["reverted"]], [&json!("revert"), &json!(true)]);
    desk.run(&["note", "revert", "--vault", "vault", "Plan.md", &id]).fails_with("already");
}

#[test]
fn a_revert_that_would_undo_a_later_edit_is_refused() {
    let desk = Desk::new();
    let id = desk.propose_edit();
    desk.run(&["approve", &id]).exits(0);
    let later = PLAN.replace("Monday", "Saturday");
    desk.write("Plan.md", &later);
    desk.run(&["note", "revert", "--vault", "vault", &id]).exits(1);
    assert_eq!((desk.plan(), desk.json(&["pending"])), (later, json!([])));
}

#[cfg(target_os = "linux")]
#[test]
fn reverting_a_new_note_removes_it_and_that_can_be_reverted_too() {
    let desk = Desk::new();
    desk.provider
        .push(Reply::new().call("write_note", json!({ "path": "Ideas/New.md", "content": "New\n" })));
    desk.provider.push(Reply::saying("Done."));
    desk.ask(&["Make a note"]).exits(3);
    desk.run(&["approve", &desk.only_id(&["pending"])]).exits(0);
    let file = desk.vault.join("Ideas/New.md");
    let revert = desk.json(&["note", "revert", "--vault", "vault", "Ideas/New.md"]);
    assert!(!file.exists());
    desk.run(&["note", "revert", "--vault", "vault", "Ideas/New.md", revert["id"].as_str().unwrap()])
        .exits(0);
    assert_eq!(std::fs::read_to_string(file).unwrap(), "New\n");
}

#[test]
fn search_finds_any_script_and_needs_no_profile() {
    let desk = Desk::new();
    desk.write("日記/今日.md", "今日は猫と遊んだ。\n");
    assert_eq!(desk.json(&["note", "search", "--vault", "vault", "猫"])[0]["path"], "日記/今日.md");
    assert!(
        desk.run(&["note", "search", "--vault", "vault", "SHIP", "monday"])
            .exits(0)
            .stdout
            .starts_with("Plan.md: ")
    );
    assert!(!desk.profile.exists());
}

#[tokio::test]
async fn skipped_changes_are_not_written_and_the_model_is_told() {
    let rig = Rig::new().await;
    rig.provider.push(Reply::new().call("read_note_blocks", json!({ "path": "Plan.md" })));
    rig.provider.push(Reply::new().call_with("edit_blocks", |request| {
        let update = |old, text| json!({ "op": "update", "id": request.block_containing(old).unwrap()["id"], "type": "paragraph", "text": text });
        json!({ "path": "Plan.md", "ops": [update("Monday", "Ship on Friday."), update("team", "Tell nobody.")] })
    }));
    rig.provider.push(Reply::saying("Done."));
    rig.send("Change both").await;
    rig.engine.accept(rig.review().await.id, vec![1]).await.unwrap();
    rig.ended().await;
    assert_eq!(rig.plan(), PLAN_EDITED);
    assert!(rig.provider.requests()[2].tool_results()[1].contains("skipped 1"));
    let history = rig.engine.note_history(&rig.vault, &path("Plan.md")).await.unwrap();
    assert_eq!(history.entries[0].written.edit.after(), PLAN_EDITED);
}

#[tokio::test]
async fn history_follows_a_note_through_moves_and_leaves_its_old_name_free() {
    let rig = rig_after_an_edit().await;
    let (engine, vault, folder) = (&rig.engine, &rig.vault, |name| FolderPath::new(name).unwrap());
    engine.move_note(vault, &path("Plan.md"), &path("A/Moved.md")).await.unwrap();
    engine.move_folder(vault, &folder("A"), &folder("B")).await.unwrap();
    assert!(engine.note_history(vault, &path("Plan.md")).await.unwrap().entries.is_empty());
    assert_eq!(engine.note_history(vault, &path("B/Moved.md")).await.unwrap().entries.len(), 1);

    engine.move_note(vault, &path("B/Moved.md"), &path("Plan.md")).await.unwrap();
    let entries = engine.note_history(vault, &path("Plan.md")).await.unwrap().entries;
    assert_eq!(entries.len(), 1);
    engine.revert(vault, &path("Plan.md"), entries[0].write.approval).await.unwrap();
    assert_eq!(rig.plan(), PLAN);
}

#[tokio::test]
async fn history_is_kept_ninety_days() {
    let mut rig = rig_after_an_edit().await;
    for (days, entries) in [(90, 1), (1, 0)] {
        rig.advance(Duration::from_secs(days * 24 * 60 * 60));
        rig.restart().await;
        assert_eq!(
            rig.engine.note_history(&rig.vault, &path("Plan.md")).await.unwrap().entries.len(),
            entries
        );
    }
}

#[tokio::test]
async fn a_proposal_that_expires_while_daybook_runs_is_neither_read_nor_accepted() {
    let rig = Rig::new().await;
    let nobody = tokio_util::sync::CancellationToken::new();
    nobody.cancel();
    let request = daybook_engine::tools::Request::Command("touch ran".into());
    rig.engine.submit_for_mcp(&rig.vault, request, Policy::Ask, nobody).await;
    let id = rig.review().await.id;

    rig.advance(Duration::from_secs(91 * 24 * 60 * 60));
    assert_eq!(rig.engine.review(id).await.unwrap().command, None);
    assert_eq!(rig.engine.overview().inbox.get(id).unwrap().command, None);
    let refusal = rig.engine.accept(id, Vec::new()).await.unwrap_err();
    assert!(refusal.to_string().contains("withdrawn"), "{refusal}");
}

#[tokio::test]
async fn a_folder_hidden_from_the_assistant_is_out_of_its_reach() {
    let rig = Rig::new().await;
    std::fs::create_dir(rig.vault.root().join("Private")).unwrap();
    rig.write("Private/Diary.md", "Ship secrets.\n");
    rig.engine.update_settings(|settings| settings.hidden_folders = vec!["private/".into()]).await.unwrap();
    let reply = Reply::new().call("list_notes", json!({})).call("search_notes", json!({ "query": "Ship" }));
    rig.provider
        .push(reply.call("read_note", json!({ "path": "Private/Diary.md" })))
        .push(Reply::saying("Done."));
    rig.turn("Look around").await;
    let results = rig.provider.requests()[1].tool_results();
    assert!(!results[..2].concat().contains("Diary") && !results.concat().contains("secrets"), "{results:?}");
}

#[tokio::test]
async fn what_is_hidden_stays_hidden_when_its_folder_moves() {
    let rig = Rig::new().await;
    let folder = |path| daybook_notes::FolderPath::new(path).unwrap();
    std::fs::create_dir_all(rig.vault.root().join("Life/Private/Letters")).unwrap();
    std::fs::create_dir(rig.vault.root().join("Taken")).unwrap();
    rig.engine.hide_folder(&rig.vault, " life/private/ ").await.unwrap();
    for (from, to, moves) in
        [("Life", "Taken", false), ("Life", "Home", true), ("Home/Private/Letters", "Letters", true)]
    {
        assert_eq!(rig.engine.move_folder(&rig.vault, &folder(from), &folder(to)).await.is_ok(), moves);
    }
    assert_eq!(rig.engine.overview().settings.hidden_folders, ["life/private", "Home/private", "Letters"]);
}
