use daybook_engine::Standing;
use daybook_model::agent::Agent;
use daybook_model::profile::Policy;
use daybook_scenario::ScriptedNode;
use iced::keyboard::key::Named;
use serde_json::json;

use super::assistant::assist_inline;
use super::desk::Desk;
use crate::command::InAssistant;
use crate::setup::Change;

const CLAUDE: Agent = Agent::ClaudeCode;

/// Claude Code is added and picked, once `arrange` has set up the machine.
async fn picked(arrange: impl FnOnce(&Desk, &ScriptedNode)) -> (Desk, ScriptedNode) {
    let desk = Desk::with(&[("Plan.md", "Monday\n")]).await;
    let node = ScriptedNode::create(desk.machine.path());
    arrange(&desk, &node);
    desk.engine.add_agent(CLAUDE).await.unwrap();
    Change::Route("claude-code".parse().unwrap()).apply(desk.engine.clone()).await.unwrap();
    (desk, node)
}

async fn ready(desk: &mut Desk) {
    desk.until(|desk| desk.shows("Claude Code") && desk.shows("Add context")).await;
}

async fn send(desk: &mut Desk, prompt: &str) {
    ready(desk).await;
    desk.command(InAssistant::Focus);
    desk.types(prompt);
    desk.tap(Named::Enter);
}

/// Presses the first button of the status card that says `words`.
async fn answer(desk: &mut Desk, words: &str) {
    desk.until(|desk| desk.shows(words)).await;
    desk.command(InAssistant::Focus);
    desk.tap(Named::Enter);
}

#[tokio::test]
async fn an_agent_is_set_up_from_run_with_and_starts_only_once_it_is_picked() {
    let mut desk = Desk::with(&[("Plan.md", "Monday\n")]).await;
    let node = ScriptedNode::create(desk.machine.path());
    let route = desk.engine.overview().settings.route();
    desk.command(InAssistant::RunWith);
    desk.click("Claude Code · Set up…");
    desk.click("Add");
    assert!(desk.shows("@agentclientprotocol/claude-agent-acp") && desk.shows("not sandboxed"));
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Added")).await;
    assert_eq!((desk.engine.overview().settings.route(), node.lines("installs")), (route, vec![]));

    desk.command(InAssistant::RunWith);
    desk.click_last("Claude Code");
    desk.until(|desk| desk.shows("not sandboxed") && desk.shows("Add context")).await;
    desk.click("Remove");
    desk.until(|desk| desk.shows("Claude Code has not been added")).await;

    desk.engine.add_agent(CLAUDE).await.unwrap();
    desk.restart().await;
    desk.until(|desk| desk.shows("It does not start until you select it")).await;
    assert_eq!(
        (desk.engine.overview().settings.standing(CLAUDE), node.lines("launches").len()),
        (Standing::Added, 1)
    );
}

#[tokio::test]
async fn each_obstacle_has_a_card_that_leads_on_to_the_next() {
    let (mut desk, node) = picked(|desk, node| {
        std::fs::write(desk.path(".mcp.json"), "{}").unwrap();
        node.set("version", "v18.0.0");
        node.set("npm-waits", "");
        node.set("agent-fails", "Error: Cannot find module 'zod' (MODULE_NOT_FOUND)");
    })
    .await;
    desk.until(|desk| desk.shows(".mcp.json")).await;
    desk.click("Allow and connect");
    desk.until(|desk| desk.shows("is v18.0.0")).await;
    node.set("version", "v22.0.0");
    answer(&mut desk, "Check again").await;
    desk.until(|desk| desk.shows("Installing Claude Code")).await;
    desk.command(InAssistant::CancelConnecting);
    desk.until(|desk| desk.shows("Claude Code is not connected")).await;
    node.unset("npm-waits");
    desk.command(InAssistant::Reconnect);
    desk.until(|desk| desk.shows("Claude Code needs repair")).await;
    node.unset("agent-fails");
    answer(&mut desk, "Cannot find module 'zod'").await;
    ready(&mut desk).await;
}

#[tokio::test]
async fn signing_in_can_be_retried_and_then_reconnects_without_sending_again() {
    let (mut desk, node) = picked(|_, node| node.set("signed-out", "")).await;
    send(&mut desk, "Hello").await;
    for (code, outcome) in [("wrong", "failed with exit code 7"), ("sesame", "Add context")] {
        answer(&mut desk, "Use an account").await;
        desk.until(|desk| desk.shows("Nothing shown here is stored")).await;
        desk.types(code);
        desk.tap(Named::Enter);
        desk.until(|desk| desk.shows(outcome)).await;
        assert_eq!(desk.shows("Show Terminal"), code == "wrong");
    }
    assert!(node.lines("launches")[1].ends_with("dist/index.js --sign-in"));
    assert_eq!(node.lines("prompts").len(), 1);
}

#[tokio::test]
async fn a_request_shows_what_is_hidden_in_its_command_and_is_answered_by_keyboard() {
    let call = json!({ "toolCallId": "1", "kind": "execute", "title": "List", "rawInput": { "command": "ls\u{202e}x" } });
    let plan = json!({ "sessionUpdate": "plan", "entries": [{ "content": "Look around", "priority": "low", "status": "pending" }] });
    let (mut desk, node) = picked(|_, node| {
        node.set("request", &call.to_string());
        node.set("updates", &format!("{plan}\n"));
    })
    .await;
    send(&mut desk, "Hello").await;
    desk.until(|desk| desk.shows("Claude Code wants to run a command") && desk.shows("Look around")).await;
    assert!(desk.place_of("Look around").y < desk.place_of("Allow once").y, "a plan never hides a request");
    assert!(desk.shows("⟨") && !desk.shows("\u{202e}"));
    desk.command(InAssistant::ReviewRequest);
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Allowed once") && !desk.shows("Stop")).await;
    assert!(node.lines("answers")[0].contains("yes"));
}

#[tokio::test]
async fn its_models_modes_and_commands_are_on_offer() {
    let (mut desk, node) = picked(|_, _| {}).await;
    ready(&mut desk).await;
    desk.command(InAssistant::AgentModel);
    desk.click("Deep");
    desk.until(|desk| desk.shows("Claude Code · Deep")).await;

    desk.command(InAssistant::Permissions);
    ["Advanced…", "Agent behaviour…", "Accept edits"].into_iter().for_each(|choice| desk.click(choice));
    desk.until(|desk| desk.shows("Custom")).await;
    desk.command(InAssistant::Permissions);
    desk.click("Full access");
    desk.until(|desk| desk.shows("Turn on Full access?")).await;
    desk.click("Turn on");
    desk.until(|desk| desk.shows("Full access") && desk.engine.overview().ceiling == Policy::FullAuto).await;

    desk.command(InAssistant::Focus);
    desk.types("/rev");
    desk.until(|desk| desk.shows("Review the changes") && !desk.shows("/compact")).await;
    desk.tap(Named::Tab);
    desk.types("all");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Add context") && !node.lines("prompts").is_empty()).await;
    assert!(node.lines("prompts")[0].contains("/review all"));
}

#[tokio::test]
async fn a_prompt_can_be_written_while_the_agent_connects_and_is_not_sent_until_it_has() {
    let (mut desk, node) = picked(|_, node| node.set("npm-waits", "")).await;
    desk.until(|desk| desk.shows("Installing Claude Code")).await;
    desk.command(InAssistant::Focus);
    desk.types("Early");
    desk.tap(Named::Enter);
    node.unset("npm-waits");
    ready(&mut desk).await;
    desk.types(" bird");
    desk.tap(Named::Enter);
    desk.until(|_| !node.lines("prompts").is_empty()).await;
    assert!(node.lines("prompts")[0].contains("Early bird"));
}

#[tokio::test]
async fn a_second_click_on_stop_forces_nothing() {
    let (mut desk, node) = picked(|_, node| node.set("stubborn", "")).await;
    send(&mut desk, "Hello").await;
    desk.until(|desk| desk.shows("Working…")).await;
    while node.lines("prompts").is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    let stop = desk.place_of("Stop");
    desk.click("Stop");
    desk.until(|desk| desk.shows("Force stop")).await;
    assert_eq!(desk.place_of("Stop"), stop);
    assert!(!desk.place_of("Force stop").intersects(&stop));
    desk.click("Force stop");
    desk.until(|desk| !desk.shows("Stopping…")).await;
}

#[tokio::test]
async fn inline_assist_stays_open_when_its_agent_asks_for_leave_and_leads_to_the_request() {
    let call =
        json!({ "toolCallId": "1", "kind": "execute", "title": "List", "rawInput": { "command": "ls" } });
    let (mut desk, node) = picked(|_, node| node.set("request", &call.to_string())).await;
    ready(&mut desk).await;
    assist_inline(&mut desk, "Later");
    desk.until(|desk| desk.shows("The agent needs your permission")).await;
    desk.click("Review");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("No edit was proposed")).await;
    assert!(node.lines("answers")[0].contains("yes"));
}
