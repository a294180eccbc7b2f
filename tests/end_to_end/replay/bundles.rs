use std::fs;

use daybook_scenario::Reply;
use serde_json::json;

use super::*;
use crate::support::{Running, contains, files_under, unpacked};

const WORKFLOW: &str = r#"name = "Workflow-marker"
step = [
  { id = "goal", kind = "goal", text = "Goal-marker" },
  { id = "save", kind = "write-note", after = ["goal"], path = "notes/Written-marker.md" },
  { id = "review", kind = "final-review" },
]
"#;

/// A profile with a marker in all that a user can type or receive. Returns two conversations' IDs too.
fn marked() -> (Desk, [String; 2]) {
    let desk = Desk::new();
    let path = desk.script_marked_edit();
    let edited = desk.ask(&["--note", path, "Prompt-marker"]).exits(3).thread();
    desk.run(&["approve", &desk.only_id(&["pending"])]).exits(0);

    desk.provider
        .push(Reply::new().call("propose_terminal_command", json!({ "command": "echo Other-marker" })));
    desk.provider.push(Reply::failure(400, "invalid", "Other-marker error"));
    let other = desk.ask(&["Other-marker prompt"]).thread();
    fs::write(desk.home.path().join("flow.toml"), WORKFLOW).unwrap();
    desk.run(&["workflow", "import", "flow.toml"]).exits(0);
    desk.run(&[
        "automation",
        "create",
        "--vault",
        "vault",
        "--at",
        "9:00",
        "--zone",
        "Asia/Kolkata",
        "Workflow-marker",
    ])
    .exits(0);
    desk.run(&["automation", "run", "Workflow-marker"]).exits(0);
    (desk, [edited, other])
}

fn bundle(desk: &Desk) -> Vec<u8> {
    unpacked(&fs::read(desk.home.path().join("bundle.zip")).unwrap())
}

/// Another machine, which has the bundle and nothing else.
fn elsewhere(desk: &Desk) -> Desk {
    let other = Desk::new();
    fs::copy(desk.home.path().join("bundle.zip"), other.home.path().join("bundle.zip")).unwrap();
    other
}

fn assert_holds_no_key(desk: &Desk, bytes: &[u8]) {
    for key in files_under(&desk.profile.join("keys")).into_iter().map(|file| fs::read(file).unwrap()) {
        assert!(!key.windows(16).any(|part| contains(bytes, part)));
    }
    assert!(!contains(bytes, "sk-scripted"));
}

#[test]
fn a_content_free_bundle_replays_to_the_same_states_elsewhere_and_holds_no_marker() {
    let (desk, _) = marked();
    let mut export = desk.command(&["log", "export", "bundle.zip"]);
    export.env("DAYBOOK_LOCAL_URL", "http://host-marker.invalid/v1").env("DAYBOOK_GATEWAY_URL", "url-marker");
    let preview = Running::start(&mut export).finish().exits(0).stdout;
    assert!(preview.contains("None: no prompts") && preview.contains("route local"), "{preview}");

    let bytes = bundle(&desk);
    for secret in ["marker", "Kolkata", "127.0.0.1", "://", desk.home.path().to_str().unwrap()] {
        assert!(!contains(&bytes, secret), "{secret}");
    }
    assert_holds_no_key(&desk, &bytes);
    let other = elsewhere(&desk);
    assert_eq!(log_json(&other, "state --bundle bundle.zip"), log_json(&desk, "state"));
    assert_eq!(shown(&other, "--bundle bundle.zip"), json!(desk.events()));
    assert!(log(&other, "show --content --bundle bundle.zip").stdout.contains("[not in bundle]"));
    assert_eq!(log_json(&other, "about --bundle bundle.zip")["checks"][0]["status"], "ok");
    log(&other, "verify --bundle bundle.zip").exits(0);
    assert!(!other.profile.exists());
}

#[test]
fn a_named_conversation_is_added_and_nothing_else() {
    let (desk, [edited, other]) = marked();
    let preview = log(&desk, &format!("export bundle.zip --thread {}", &edited[..8])).exits(0).stdout;
    assert!(preview.contains("Prompt-marker") && preview.contains("readable by anyone"), "{preview}");
    let bytes = bundle(&desk);
    for wanted in ["Prompt-marker", "Thought-marker", "Reply-marker", "New-marker"] {
        assert!(contains(&bytes, wanted), "{wanted}");
    }
    for secret in ["Other-marker", "Workflow-marker", "Goal-marker", "Written-marker"] {
        assert!(!contains(&bytes, secret), "{secret}");
    }
    assert_holds_no_key(&desk, &bytes);

    desk.run(&["thread", "delete", &other]).exits(0);
    log(&desk, &format!("export other.zip --thread {other}")).fails_with("was deleted");
    assert!(!desk.home.path().join("other.zip").exists());
}

#[test]
fn a_damaged_log_still_exports_and_the_bundle_says_where() {
    let (desk, _) = approved_edit();
    let segment = files_under(&desk.profile.join("log")).pop().unwrap();
    let mut bytes = fs::read(&segment).unwrap();
    bytes[900..920].fill(0xff);
    fs::write(segment, bytes).unwrap();
    let damage = log(&desk, "verify --json").exits(1).json()["damage"].clone();

    assert!(log(&desk, "export bundle.zip").exits(0).stdout.contains("bad bytes at offset"));
    let other = elsewhere(&desk);
    let verdict = log(&other, "verify --json --bundle bundle.zip").exits(1).json();
    assert_eq!((&verdict["damage"], &verdict["contradictions"]), (&damage, &json!([])));
    assert!(log(&other, "show --bundle bundle.zip").exits(0).stderr.contains("Events are missing"));
}

#[test]
fn an_export_replaces_only_a_bundle_and_leaves_nothing_else_behind() {
    let (desk, _) = approved_edit();
    log(&desk, "export vault/Plan.md").fails_with("is not a support bundle");
    log(&desk, "export nowhere/bundle.zip").fails_with("cannot be written");
    log(&desk, "export vault/bundle.zip --dry-run").exits(0);
    assert_eq!(files_under(&desk.vault).len(), 1);
    for _ in 0..2 {
        log(&desk, "export vault/bundle.zip").exits(0);
    }
    assert_eq!(files_under(&desk.vault).len(), 2);
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(fs::metadata(desk.vault.join("bundle.zip")).unwrap().permissions().mode() & 0o777, 0o600);
    }
    log(&desk, "show --bundle vault/Plan.md").fails_with("not a Daybook support bundle");
    log(&desk, "show --bundle absent.zip").fails_with("cannot be read");
}
