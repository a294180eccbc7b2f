//! `daybook mcp`, as a client sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Desk, PLAN, PLAN_EDITED, Running};

struct Client {
    server: Running,
    output: BufReader<ChildStdout>,
}

impl Client {
    fn start(desk: &Desk, arguments: &[&str]) -> Self {
        let arguments = [&["mcp", "--vault", "vault"], arguments].concat();
        let mut server = Running::start(desk.command(&arguments).stdin(Stdio::piped()));
        let mut client = Self { output: BufReader::new(server.child().stdout.take().unwrap()), server };
        let info = json!({ "name": "test", "version": "0" });
        client.request(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info }),
        );
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.server.child().stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    fn call(&mut self, name: &str, arguments: Value) -> Result<Value, String> {
        let result = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        let text = result["content"][0]["text"].as_str().unwrap();
        if result["isError"] == true { Err(text.into()) } else { Ok(serde_json::from_str(text).unwrap()) }
    }

    fn set_date(&mut self, text: &str) -> Value {
        let blocks = self.call("read_note_blocks", json!({ "path": "Plan.md" })).unwrap();
        let update =
            json!({ "op": "update", "id": blocks["blocks"][1]["id"], "type": "paragraph", "text": text });
        self.call("edit_blocks", json!({ "path": "Plan.md", "ops": [update] })).unwrap()["status"].take()
    }
}

#[test]
fn reads_need_no_approval_and_take_no_profile() {
    let desk = Desk::new();
    let mut client = Client::start(&desk, &[]);
    assert_eq!(client.call("list_notes", json!({})).unwrap(), json!({ "notes": [{ "path": "Plan.md" }] }));
    assert_eq!(client.call("read_note", json!({ "path": "Plan.md" })).unwrap(), json!({ "text": PLAN }));
    assert_eq!(
        client.call("search_notes", json!({ "query": "monday" })).unwrap()["results"][0]["path"],
        "Plan.md"
    );
    assert_eq!(client.set_date("Ship on Monday."), "no-op");
    assert_eq!(client.request("tools/list", json!({}))["tools"].as_array().unwrap().len(), 8);
    let refusal = client.call("replace_selection", json!({ "text": "Friday" })).unwrap_err();
    assert!(refusal.contains("selected in the Daybook window"), "{refusal}");
    assert!(!desk.profile.exists());
}

#[test]
fn an_edit_is_pending_by_default_whatever_the_ceiling_and_outlives_its_client() {
    let desk = Desk::new();
    desk.run(&["policy", "auto", "--yes"]).exits(0);
    let mut client = Client::start(&desk, &[]);
    assert_eq!(
        [client.set_date("Ship on Friday."), client.set_date("Ship on Friday.")],
        ["pending", "pending"]
    );
    client.server.kill();
    assert_eq!(desk.plan(), PLAN);
    desk.run(&["approve", &desk.only_id(&["pending"])]).exits(0);
    assert_eq!(desk.plan(), PLAN_EDITED);
    assert_eq!(desk.json(&["note", "history", "--vault", "vault", "Plan.md"])[0]["by"], "mcp");
}

#[test]
fn auto_applies_edits_until_the_ceiling_is_lowered() {
    let desk = Desk::new();
    desk.run(&["policy", "auto", "--yes"]).exits(0);
    let mut client = Client::start(&desk, &["--policy", "auto"]);
    assert_eq!(client.set_date("Ship on Friday."), "applied");
    desk.run(&["policy", "ask"]).exits(0);
    assert_eq!(client.set_date("Ship never."), "pending");
    assert_eq!(desk.plan(), PLAN_EDITED);
}

#[test]
fn no_path_leads_out_of_the_vault_or_into_a_hidden_folder() {
    let desk = Desk::new();
    desk.run(&["policy", "auto", "--yes"]).exits(0);
    let outside = desk.home.path().join("Outside.md");
    std::fs::write(&outside, "Outside\n").unwrap();
    desk.write(".obsidian/Hidden.md", "Hidden\n");
    let mut paths =
        vec!["../Outside.md", outside.to_str().unwrap(), ".obsidian/Hidden.md", "../New.md", ".git/New.md"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(desk.home.path(), desk.vault.join("Link")).unwrap();
        paths.extend(["Link/Outside.md", "Link/New.md"]);
    }
    let mut client = Client::start(&desk, &["--policy", "auto"]);
    for path in paths {
        assert!(client.call("read_note", json!({ "path": path })).is_err(), "{path}");
        assert!(client.call("write_note", json!({ "path": path, "content": "New\n" })).is_err(), "{path}");
    }
    assert!(client.call("write_note", json!({ "path": "Plan.md", "content": "New\n" })).is_err());
    assert!(desk.events_of("approval.Proposed").is_empty());
}

#[cfg(unix)]
#[test]
fn a_command_is_pending_unless_the_client_was_given_full_auto() {
    let desk = Desk::new();
    desk.run(&["policy", "full-auto", "--yes"]).exits(0);
    let propose = |policy, command| {
        Client::start(&desk, &["--policy", policy])
            .call("propose_terminal_command", json!({ "command": command }))
    };
    assert_eq!(propose("auto", "echo > ran").unwrap()["status"], "pending");
    assert_eq!(propose("full-auto", "echo > ran").unwrap()["status"], "pending");
    assert!(!desk.vault.join("ran").exists());
    assert_eq!(
        propose("full-auto", "cat Plan.md; exit 2"),
        Ok(json!({ "status": "applied", "exit_code": 2 }))
    );
}
