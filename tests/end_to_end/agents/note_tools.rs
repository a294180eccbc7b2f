//! The note tools over HTTP.

use daybook_scenario::{McpCall, McpClient};

use super::*;
use crate::support::{PLAN, PLAN_EDITED};

async fn propose(mcp: &McpClient) -> McpCall {
    let read: Value =
        serde_json::from_str(&mcp.call("read_note_blocks", json!({ "path": "Plan.md" })).await).unwrap();
    let update = json!({ "op": "update", "id": read["blocks"][1]["id"], "type": "paragraph", "text": "Ship on Friday." });
    mcp.start("edit_blocks", json!({ "path": "Plan.md", "ops": [update] })).await
}

/// How each adapter reports a call of `edit_blocks` on this server.
fn reported(route: &str, server: &str) -> Value {
    match route {
        "claude-code" => json!({
            "toolCallId": server, "title": "Tool", "_meta": { "claudeCode": { "toolName": format!("mcp__{server}__edit_blocks") } },
        }),
        "codex" => json!({
            "toolCallId": server, "title": "Tool", "_meta": { "is_mcp_tool_call": true },
            "rawInput": { "server": server, "tool": "edit_blocks" },
        }),
        _ => json!({ "toolCallId": format!("mcp_{server}_edit_blocks__1"), "title": "Tool" }),
    }
}

async fn rig_for(route: &'static str) -> AgentRig {
    let mut rig = AgentRig::with(|manner| manner.modes.push("read-only")).await;
    rig.route = route;
    rig
}

#[tokio::test]
async fn one_change_asks_once_and_shows_once() {
    for route in ["claude-code", "codex", "gemini"] {
        let rig = rig_for(route).await;
        let prompt = rig.prompt("Move it to Friday.").await;
        let call = reported(route, &prompt.server_name());
        let id = call["toolCallId"].as_str().unwrap();
        assert_eq!(patiently(prompt.call(call.clone()).ask(json!({ "toolCallId": id }))).await, "allow_once");
        let proposed = propose(&prompt.mcp().await).await;
        rig.engine.accept(rig.review().await.id, Vec::new()).await.unwrap();
        assert_eq!(proposed.result().await, r#"{"status":"applied"}"#);
        prompt.end_call(id, "completed", "").finish();
        rig.ended().await;
        assert_eq!(rig.cards().await, ["Read Plan.md: 3 blocks", "Edit Plan.md: The edit was applied"]);
        assert_eq!(rig.plan(), PLAN_EDITED);
    }
}

#[tokio::test]
async fn no_other_tool_can_pose_as_a_note_tool() {
    for route in ["claude-code", "codex", "gemini"] {
        let rig = rig_for(route).await;
        let ask = rig.ask("Go.");
        ask.unattended.cancel();
        let prompt = rig.deliver(ask).await;
        let server = prompt.server_name();
        let by_its_words = json!({
            "toolCallId": format!("run_shell_command__mcp_{server}_edit_blocks__1"),
            "title": format!("mcp__{server}__edit_blocks"),
            "rawInput": { "server": server, "serverName": server, "tool": "edit_blocks" },
        });
        for call in [by_its_words, reported(route, "daybook"), reported(route, &format!("{server}x"))] {
            assert_eq!(prompt.call(call.clone()).ask(call).await, "reject_once", "{route}");
        }
    }
}

#[tokio::test]
async fn a_review_outlives_an_agent_that_gives_up_finishes_or_dies() {
    for ending in ["gives up", "finishes", "dies"] {
        let rig = AgentRig::new().await;
        let prompt = rig.prompt("Go.").await;
        let mcp = prompt.mcp().await;
        let proposed = propose(&mcp).await;
        let review = rig.review().await;
        match ending {
            "gives up" => mcp.give_up(proposed).await,
            "finishes" => prompt.finish(),
            _ => prompt.process.die(),
        }
        let answer =
            |transcript: &daybook_projections::Transcript| transcript.turns[0].tools().last()?.answer.clone();
        let told = answer(&rig.transcript_when(|transcript| answer(transcript).is_some()).await).unwrap();
        assert!(told.text.contains("pending") && rig.plan() == PLAN, "{ending}");
        if ending == "gives up" {
            assert!(propose(&mcp).await.result().await.contains(&review.id.to_string()));
        }
        rig.engine.accept(review.id, Vec::new()).await.unwrap();
        assert_eq!(rig.plan(), PLAN_EDITED);
    }
}

#[tokio::test]
async fn only_this_connection_s_secret_from_no_web_page_is_served() {
    let rig = AgentRig::new().await;
    let prompt = rig.prompt("Go.").await;
    let mut mcp = prompt.mcp().await;
    assert!(mcp.address.starts_with("127.0.0.1:"));
    let status =
        async |mcp: &McpClient| mcp.request("tools/list", json!({})).await.map(|call| call.status).ok();
    let own = mcp.headers.clone();
    assert_eq!(status(&mcp).await, Some(200));
    mcp.headers.push(("Origin".into(), "http://localhost:3000".into()));
    assert_eq!(status(&mcp).await, Some(403));
    mcp.headers = own[1..].to_vec();
    assert_eq!(status(&mcp).await, Some(401));

    prompt.finish();
    rig.ended().await;
    rig.engine.disconnect_agent(rig.conversation).await;
    mcp.headers = own.clone();
    assert_ne!(status(&mcp).await, Some(200));
    let mut next = rig.prompt("Again.").await.mcp().await;
    next.headers[0] = own[0].clone();
    assert_eq!(status(&next).await, Some(401));
}
