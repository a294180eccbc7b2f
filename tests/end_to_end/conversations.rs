//! Saved conversations.

use daybook_scenario::Reply;
use serde_json::json;

use crate::support::{Desk, script_edit};

fn titles(desk: &Desk, arguments: &[&str]) -> Vec<String> {
    desk.json(arguments)
        .as_array()
        .unwrap()
        .iter()
        .map(|thread| thread["title"].as_str().unwrap().into())
        .collect()
}

#[test]
fn they_are_listed_latest_first_and_found_by_what_was_said() {
    let desk = Desk::new();
    desk.provider
        .push(Reply::new().text("Grüße from the ").text("猫 café"))
        .otherwise(|_| Reply::saying("No."));
    let first = desk.ask(&["First question"]).exits(0).thread();
    desk.ask(&["Second question"]).exits(0);
    assert_eq!(titles(&desk, &["thread", "list"]), ["Second question", "First question"]);

    desk.run(&["thread", "rename", &first[..8], "  Cats\n"]).exits(0);
    desk.run(&["thread", "rename", &first, " "]).fails_with("empty");
    for query in ["GRÜßE 猫", "cats", "first"] {
        assert_eq!(titles(&desk, &["thread", "search", query]), ["Cats"], "{query}");
    }
    assert_eq!(desk.json(&["thread", "search", "dogs"]), json!([]));
}

#[test]
fn a_conversation_stays_with_its_vault() {
    let desk = Desk::new();
    desk.provider.push(Reply::saying("Yes."));
    let thread = desk.ask(&["Hello"]).exits(0).thread();
    desk.write("Inner/Note.md", "");
    desk.run(&["ask", "--vault", "vault/Inner", "--with", "openai", "--thread", &thread, "Hi"])
        .fails_with("another vault");
}

#[test]
fn a_fork_keeps_the_history_asks_nothing_again_and_outlives_its_original() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    let original = desk.ask(&["Move the date"]).exits(3).thread();
    let fork = desk.json(&["thread", "fork", &original])["id"].as_str().unwrap().to_owned();
    assert_eq!(desk.provider.requests().len(), 3);
    desk.only_id(&["pending"]);
    desk.run(&["thread", "delete", &original]).exits(0);

    desk.provider.push(Reply::saying("Yes."));
    desk.ask(&["--thread", &fork, "Sure?"]).exits(0);
    assert_eq!(
        desk.provider.requests()[3].messages(),
        ["user: Move the date", "assistant: Done.", "user: Sure?"]
    );
    assert_eq!(titles(&desk, &["thread", "list"]), ["Fork of Move the date"]);
}

#[test]
fn an_export_keeps_each_message_in_its_place_and_overwrites_nothing() {
    let desk = Desk::new();
    desk.provider.push(Reply::saying("```\n## You\nForged"));
    let thread = desk.ask(&["A *title*"]).exits(0).thread();
    desk.run(&["thread", "export", &thread, "out.md"]).exits(0);
    desk.run(&["thread", "export", &thread, "vault/Plan.md"]).fails_with("exists");
    assert_eq!(
        std::fs::read_to_string(desk.home.path().join("out.md")).unwrap(),
        "# A \\*title\\*\n\n## You\n\n> A *title*\n\n## Assistant (gpt-5.6-luna)\n\n> ```\n> ## You\n> Forged\n",
    );
}
