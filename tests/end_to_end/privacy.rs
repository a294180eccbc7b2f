//! What the profile and the traces give away, and what deleting takes with it.

use std::fs;

use daybook_scenario::Reply;
use serde_json::json;

use crate::support::{Desk, Running, contains, files_under, script_edit};

#[test]
fn no_prompt_note_path_or_key_appears_in_the_profile_the_facts_or_the_traces() {
    let desk = Desk::new();
    let path = desk.script_marked_edit();
    desk.provider.push(Reply::failure(400, "invalid", "Error-marker"));

    let mut traces = String::new();
    let mut traced = |arguments: &[&str]| {
        let stderr = Running::start(desk.command(arguments).env("DAYBOOK_LOG", "trace")).finish().stderr;
        traces.extend(stderr.lines().filter(|line| line.contains(" daybook_")));
    };
    for _ in 0..2 {
        traced(&["ask", "--vault", "vault", "--with", "openai", "--note", path, "Prompt-marker"]);
    }
    traced(&["approve", &desk.only_id(&["pending"])]);
    traced(&["thread", "list"]);
    assert!(traces.contains("Applied"), "{traces}");

    let mut exposed = vec![
        ("traces".into(), traces.into_bytes()),
        ("facts".into(), json!(desk.events()).to_string().into()),
    ];
    exposed
        .extend(files_under(&desk.profile).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())));
    for secret in ["-marker", "sk-scripted", desk.vault.to_str().unwrap(), &desk.provider.url()] {
        for (place, bytes) in &exposed {
            assert!(!contains(bytes, secret), "{secret} is in {place:?}");
        }
    }
    let sealed = desk.run(&["log", "show", "--content"]).exits(0).stdout;
    assert!(sealed.contains("Prompt-marker") && !sealed.contains("sk-scripted"));
}

#[test]
fn a_deleted_conversation_cannot_be_read_back_and_its_proposal_is_withdrawn() {
    let desk = Desk::new();
    script_edit(&desk.provider);
    let thread = desk.ask(&["Prompt-marker"]).exits(3).thread();
    let (proposal, keys) = (desk.only_id(&["pending"]), files_under(&desk.profile.join("keys")));
    let old_keys: Vec<Vec<u8>> = keys.iter().map(|key| fs::read(key).unwrap()).collect();
    desk.run(&["thread", "delete", &thread]).exits(0);

    desk.run(&["thread", "show", &thread]).fails_with("deleted");
    desk.ask(&["--thread", &thread, "More"]).fails_with("deleted");
    desk.run(&["approve", &proposal]).fails_with("withdrawn");
    assert_eq!(
        [desk.json(&["thread", "list"]), desk.json(&["thread", "search", "marker"])],
        [json!([]), json!([])]
    );
    let log = desk.run(&["log", "show", "--content"]).exits(0).stdout;
    assert!(log.contains("[erased]") && !log.contains("marker") && !log.contains("Friday"), "{log}");
    let left: Vec<Vec<u8>> = files_under(&desk.profile).iter().map(|file| fs::read(file).unwrap()).collect();
    assert_eq!(old_keys.iter().filter(|key| !left.iter().any(|file| contains(file, key))).count(), 1);
    desk.run(&["log", "verify"]).exits(0);
}

#[cfg(unix)]
#[test]
fn the_profile_and_its_socket_are_for_the_owner_only() {
    use std::os::unix::fs::PermissionsExt;

    let desk = Desk::new();
    desk.provider.push(Reply::new().hang());
    let _asking = desk.start_ask(&["Hello"]);
    desk.provider.wait_for_request(0);
    let keys = files_under(&desk.profile.join("keys"));
    for path in keys.into_iter().chain([desk.profile.clone(), desk.profile.join("socket")]) {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}
