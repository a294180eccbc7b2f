//! The main job from the command line: ask, review, accept.

use daybook_scenario::Reply;
use serde_json::json;

use crate::support::{Desk, PLAN, PLAN_EDITED, files_under, script_edit};

#[test]
fn on_every_wire_an_edit_waits_for_approval_and_is_then_written() {
    for route in ["openai", "anthropic", "local", "gateway"] {
        let desk = Desk::new();
        script_edit(&desk.provider);
        let asked =
            desk.run(&["ask", "--vault", "vault", "--with", route, "--json", "Move the date"]).exits(3);
        assert_eq!((&asked.json()["status"], &asked.json()["text"]), (&json!("pending"), &json!("Done.")));
        assert!(desk.provider.requests()[2].tool_results()[1].contains(r#""status":"pending""#));
        assert_eq!(desk.plan(), PLAN);

        let pending = &desk.json(&["pending"])[0];
        assert_eq!((&pending["kind"], &pending["state"]), (&json!("note-edit"), &json!("pending")));
        assert!(
            pending["diff"].as_str().unwrap().contains("-Ship on Monday.\n+Ship on Friday.\n"),
            "{pending}"
        );

        desk.run(&["approve", pending["id"].as_str().unwrap()]).exits(0);
        assert_eq!(desk.plan(), PLAN_EDITED);
        assert_eq!(desk.json(&["pending"]), json!([]));
        assert_eq!(files_under(&desk.vault), [desk.vault.join("Plan.md")]);
    }
}

#[test]
fn a_decision_is_made_once() {
    let desk = Desk::new();
    let id = desk.propose_edit();
    desk.run(&["reject", &id[..8]]).exits(0);
    desk.run(&["approve", &id]).fails_with("was rejected");
    desk.run(&["approve", "nonsense"]).fails_with("no waiting proposal");
    assert_eq!(desk.plan(), PLAN);
}

#[test]
fn a_note_that_changed_since_the_proposal_is_left_as_it_is() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    desk.ask(&["Move the date"]).exits(3);
    let outside = PLAN.replace("Monday", "Sunday");
    desk.write("Plan.md", &outside);
    let refused = desk.run(&["approve", &desk.only_id(&["pending"])]).fails_with("Conflict");
    assert!(refused.stderr.contains("+Ship on Friday."), "the proposed text is not lost: {refused:?}");
    assert_eq!(desk.plan(), outside);
}

#[test]
fn the_same_proposal_from_the_same_conversation_waits_once() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    script_edit(&desk.provider);
    let thread = desk.ask(&["Move the date"]).exits(3).thread();
    let again = desk.ask(&["--thread", &thread, "Again"]).exits(3);
    assert_eq!(again.json()["pending"], json!([desk.only_id(&["pending"])]));
}

#[test]
fn a_reply_goes_to_standard_output_and_cannot_drive_the_terminal() {
    let desk = Desk::new();
    desk.provider.push(Reply::new().thought("hidden").text("Looking.").call("list_notes", json!({})));
    desk.provider.push(Reply::new().text("One ").text("note\x1b[2J."));
    let ran = desk.run(&["ask", "--vault", "vault", "--with", "anthropic", "What is here?"]).exits(0);
    assert_eq!(ran.stdout, "Looking.\nOne note\\u{1b}[2J.\n");
}

#[test]
fn an_attached_note_reaches_the_model_however_its_path_is_typed() {
    let desk = Desk::new();
    desk.provider.otherwise(|_| Reply::saying("Read."));
    let absolute = desk.vault.join("Plan.md");
    for typed in ["Plan.md", "./Plan.md", "vault/Plan.md", absolute.to_str().unwrap()] {
        desk.ask(&["--note", typed, "Summarise"]).exits(0);
        assert!(
            desk.provider.requests().last().unwrap().messages()[0].contains("Ship on Monday."),
            "{typed}"
        );
    }
    desk.ask(&["--note", "Absent.md", "Summarise"]).fails_with("Absent.md");
    assert_eq!(desk.provider.requests().len(), 4);
}

#[test]
fn bad_requests_are_refused_before_anything_is_sent_or_saved() {
    let desk = Desk::new();
    desk.ask(&["  "]).fails_with("empty");
    desk.ask(&["--thread", "00000000-0000-4000-8000-000000000001", "Hi"]).fails_with("no such conversation");
    desk.run(&["ask", "--vault", "absent", "--with", "openai", "Hi"]).fails_with("absent");
    desk.run(&["ask", "--vault", "vault", "--with", "anthropic:Claude-Fable-5", "Hi"]).fails_with("blocked");
    desk.run(&["ask", "--vault", "vault", "--with", "nobody", "Hi"]).exits(2);
    desk.run(&["pendng"]).exits(2);
    assert!(desk.provider.requests().is_empty() && desk.events().is_empty());
}

#[test]
fn the_log_explains_a_write_from_the_prompt_to_the_file() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    desk.ask(&["Move the date"]).exits(3);
    desk.run(&["approve", &desk.only_id(&["pending"])]).exits(0);

    let events = desk.events();
    let mut chain = Vec::new();
    let mut event = events.last();
    while let Some(link) = event {
        chain.push(format!("{} by {} via {}", link["kind"], link["by"], link["channel"]).replace('"', ""));
        event = events.iter().find(|event| event["position"] == link["cause"]);
    }
    let expected = [
        "note.Written by effect via engine",
        "approval.Accepted by user via command-line",
        "approval.Detached by effect via engine",
        "approval.Proposed by agent via engine",
        "turn.ToolCalled by agent via engine",
        "turn.Started by user via command-line",
    ];
    assert_eq!(chain, expected);
}

#[test]
fn the_network_and_the_route_are_set_without_a_window() {
    let desk = Desk::new();
    desk.run(&["settings", "set", "proxy", "proxy.invalid:3128"]).exits(0);
    desk.run(&["settings", "set", "proxy", "http://me:secret@proxy.invalid"]).fails_with("password");
    desk.run(&["settings", "set", "ca-file", "vault/Plan.md"]).fails_with("PEM");
    desk.run(&["settings", "set", "route", "openai:mythos-5"]).fails_with("mythos-5");
    desk.run(&["settings", "set", "colour", "red"]).exits(2);
    let saved = desk.json(&["settings"]);
    assert_eq!([&saved["proxy"], &saved["route"]], ["http://proxy.invalid:3128", "auto"]);
    assert!(saved["ca-file"].is_null() && desk.json(&["settings", "unset", "proxy"])["proxy"].is_null());

    let url = desk.provider.url();
    assert_eq!(desk.json(&["settings", "set", "gateway-url", &url])["route"], "gateway");
    desk.run(&["settings", "set", "route", "local"]).exits(0);
    desk.provider.push(Reply::saying("Here."));
    assert_eq!(desk.json(&["ask", "--vault", "vault", "Hello"])["text"], "Here.");
}

#[test]
fn a_key_comes_from_standard_input_alone_and_without_a_keychain_is_not_kept() {
    let desk = Desk::new();
    let set = |provider, key| {
        desk.write("key.txt", key);
        let file = std::fs::File::open(desk.vault.join("key.txt")).unwrap();
        crate::support::Running::start(desk.command(&["key", "set", provider]).stdin(file)).finish()
    };
    desk.run(&["key", "set", "openai", "sk-marker"]).exits(2);
    set("local", "sk-marker").exits(2);
    set("openai", "\n").fails_with("empty");
    set("gateway", "sk-marker").fails_with("gateway-url");
    // The other platforms have a keychain that the test cannot take away.
    if cfg!(target_os = "linux") {
        set("openai", "sk-marker\n").fails_with("OPENAI_API_KEY");
    }
    for file in crate::support::files_under(&desk.profile) {
        assert!(!crate::support::contains(&std::fs::read(&file).unwrap(), "sk-marker"), "{file:?}");
    }
}
