//! Getting an external agent to run: consent, Node, the install, its environment and its processes.

mod cache;
mod processes;

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use daybook_connectors::agent::Launcher;
use daybook_engine::{Adapter, AgentStatus, SetupError, Standing};
use daybook_model::agent::Agent;
use daybook_scenario::ScriptedNode;

use crate::support::{Desk, Ran, Rig, Running};

const CLAUDE: Agent = Agent::ClaudeCode;

/// The built program on a machine whose only Node is scripted.
struct Machine {
    desk: Desk,
    node: ScriptedNode,
}

/// The same for the engine in this process.
struct Bench {
    rig: Rig,
    node: ScriptedNode,
    folder: tempfile::TempDir,
}

impl Machine {
    fn bare() -> Self {
        let desk = Desk::new();
        Self { node: ScriptedNode::create(&desk.home.path().join("node")), desk }
    }

    fn new() -> Self {
        let machine = Self::bare();
        machine.run(&["agent", "add", "claude-code", "--yes"]).exits(0);
        machine
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.desk.command(arguments);
        command.env("PATH", self.node.bin());
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Running::start(&mut self.command(arguments)).finish()
    }

    fn asking(&self) -> Command {
        self.command(&["ask", "--vault", "vault", "--with", "claude-code", "Hello"])
    }

    fn ask(&self) -> Ran {
        Running::start(&mut self.asking()).finish()
    }

    fn package(&self, generation: u32) -> PathBuf {
        let modules = self.desk.profile.join(format!("agents/cache/claude-code/{generation}/node_modules"));
        modules.join(&Adapter::of(CLAUDE).package)
    }

    fn check(&self, name: &str) -> String {
        let checks = self.run(&["doctor", "--json"]).json();
        let check = checks.as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
        format!("{}: {}", check["status"].as_str().unwrap(), check["detail"].as_str().unwrap())
    }
}

impl Bench {
    async fn new(ambient: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let node = ScriptedNode::create(&folder.path().join("node"));
        let ambient = ambient.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        let launcher =
            Launcher::new(&folder.path().join("agents"), ambient.chain([("PATH".into(), node.bin())]));
        let mut rig = Rig::new().await;
        rig.world.launcher = Some(Arc::new(launcher));
        rig.restart().await;
        for agent in Agent::ALL {
            rig.engine.add_agent(agent).await.unwrap();
            rig.engine.select_agent(agent).await.unwrap();
        }
        Self { rig, node, folder }
    }

    /// How an attempt to connect ends.
    async fn connect(&self, agent: Agent) -> AgentStatus {
        let (rig, _open) = (&self.rig, self.rig.feed().await);
        rig.engine.connect_agent(rig.conversation, &rig.vault, agent).await.unwrap();
        let status =
            |overview: &daybook_engine::Overview| overview.agent(rig.conversation).unwrap().status.clone();
        let ended = status(
            &rig.overview_when(|overview| !matches!(status(overview), AgentStatus::Connecting(_))).await,
        );
        rig.engine.disconnect_agent(rig.conversation).await;
        ended
    }
}

#[test]
fn each_pin_is_the_version_whose_modes_were_reviewed() {
    for agent in Agent::ALL {
        assert_eq!(Adapter::of(agent).version, agent.reviewed_version());
    }
}

#[test]
fn an_agent_runs_only_while_its_package_is_approved() {
    let machine = Machine::bare();
    machine.ask().fails_with("daybook agent add claude-code");
    machine.run(&["agent", "add", "claude-code"]).fails_with("@agentclientprotocol/claude-agent-acp");
    machine.run(&["agent", "repair", "claude-code"]).fails_with("has not been added");
    machine.run(&["agent", "add", "claude-code", "--yes"]).exits(0);
    assert!(machine.node.lines("installs").is_empty());

    assert_eq!(machine.ask().exits(0).stdout, "Done.\n");
    let listed = machine.run(&["agent", "list", "--json"]).json();
    assert_eq!([&listed[0]["standing"], &listed[1]["standing"]], ["selected", "not-added"]);
    machine.run(&["agent", "remove", "claude-code"]).exits(0);
    machine.ask().fails_with("has not been added");
    assert_eq!(machine.node.lines("launches").len(), 1);
}

#[tokio::test]
async fn an_agent_that_is_added_again_waits_to_be_selected_even_after_a_restart() {
    let mut bench = Bench::new(&[]).await;
    for agent in [CLAUDE, Agent::Gemini] {
        bench.rig.engine.remove_agent(agent).await.unwrap();
        bench.rig.engine.add_agent(agent).await.unwrap();
    }
    bench.rig.restart().await;
    assert_eq!(bench.connect(CLAUDE).await, AgentStatus::NotLaunched(SetupError::NotSelected(CLAUDE)));

    bench.rig.engine.select_agent(CLAUDE).await.unwrap();
    assert_eq!(bench.connect(CLAUDE).await, AgentStatus::Ready);
    assert_eq!(bench.rig.engine.overview().settings.standing(Agent::Gemini), Standing::Added);
}

#[test]
fn a_vault_that_configures_agents_is_asked_about_first_and_again_when_that_changes() {
    let machine = Machine::new();
    let allow = ["agent", "allow", "--vault", "vault", "--yes"];
    machine.desk.write(".claude/settings.json", r#"{"hooks":1}"#);
    machine.ask().fails_with(".claude/settings.json");
    machine.run(&allow[..4]).fails_with("--yes");
    assert!(machine.node.lines("launches").is_empty());

    machine.run(&allow).exits(0);
    machine.desk.write("Other.md", "A note is not configuration.");
    machine.ask().exits(0);
    for (file, text) in [(".claude/settings.json", r#"{"hooks":2}"#), (".mcp.json", "{}"), (".env", "A=1")] {
        machine.desk.write(file, text);
        machine.ask().fails_with("agent configuration");
        machine.run(&allow).exits(0);
    }
    assert_eq!(machine.node.lines("launches").len(), 1);
}

#[tokio::test]
async fn a_connected_agent_gets_no_further_prompt_once_the_vault_s_configuration_has_changed() {
    let bench = Bench::new(&[]).await;
    let (rig, _open) = (&bench.rig, bench.rig.feed().await);
    let turn = async || {
        let ask = daybook_engine::Ask { route: Some("claude-code".parse().unwrap()), ..rig.ask("Hello") };
        rig.engine.send(ask).await.unwrap();
        rig.ended().await
    };
    assert_eq!(turn().await.reply(), "Done.");
    rig.write(".mcp.json", "{}");
    assert_eq!(turn().await.reply(), "");
    let status = rig.engine.overview().agent(rig.conversation).unwrap().status.clone();
    let AgentStatus::NotLaunched(SetupError::Unreviewed(found)) = status else { panic!("{status:?}") };

    rig.engine.allow_configuration(&rig.vault, found).await.unwrap();
    for _ in 0..2 {
        assert_eq!(turn().await.reply(), "Done.");
    }
    assert_eq!((bench.node.lines("launches").len(), bench.node.lines("prompts").len()), (2, 3));
}

#[test]
fn a_script_is_told_what_to_do_about_an_agent_that_stops_or_is_signed_out() {
    let machine = Machine::new();
    machine.node.set("signed-out", "");
    machine.ask().fails_with("sign in there");
    machine.node.set("agent-fails", "Out of memory");
    machine.ask().fails_with("Out of memory").fails_with("daybook agent repair claude-code");
}

#[test]
fn node_is_found_through_a_shell_profile_that_prints_a_greeting() {
    let machine = Machine::new();
    let profile = r#"printf 'Good morning'; shift 3; PATH=".:$here/bin" /bin/sh -c "$1"; echo Goodbye"#;
    let mut ask = machine.asking();
    ask.env("SHELL", machine.node.script("shell", profile)).env("PATH", "/nowhere");
    Running::start(&mut ask).finish().exits(0);
    assert_eq!(machine.node.environment("agent")["PATH"], machine.node.bin());
}

#[test]
fn a_missing_or_old_node_is_named_and_nothing_is_installed() {
    let machine = Machine::new();
    Running::start(machine.asking().env("PATH", "/nowhere")).finish().fails_with("Node.js was not found");
    machine.node.set("version", "v20.3.1\r\n");
    machine.ask().fails_with("Node.js 22 or newer is needed").fails_with("v20.3.1");
    assert!(machine.node.lines("installs").is_empty());

    let newer = ScriptedNode::create(&machine.desk.home.path().join("newer"));
    let both = format!("{}:{}", machine.node.bin(), newer.bin());
    Running::start(machine.asking().env("PATH", both)).finish().exits(0);
    assert!(newer.environment("agent")["PATH"].starts_with(&newer.bin()));
}

#[test]
fn a_shell_profile_that_hangs_is_ended_and_done_without() {
    let machine = Machine::new();
    let shell = machine.node.script("shell", r#"echo $$ >"$here/shell.pid"; sleep 600"#);
    Running::start(machine.asking().env("SHELL", shell)).finish().exits(0);
    processes::wait_until_gone(&machine.node.lines("shell.pid")[0]);
}

#[tokio::test]
async fn the_proxy_and_ca_in_settings_reach_npm_and_the_agent_and_nothing_ambient_does() {
    let withheld =
        ["GITHUB_TOKEN", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "NODE_OPTIONS", "npm_config_registry"];
    let replaced = ["HTTPS_PROXY", "NODE_EXTRA_CA_CERTS", "CLAUDE_SECURESTORAGE_CONFIG_DIR"];
    let ambient = withheld.iter().chain(&replaced).map(|name| (*name, "ambient"));
    let ambient: Vec<_> = ambient.chain([("HOME", "/home"), ("GEMINI_API_KEY", "own")]).collect();
    let bench = Bench::new(&ambient).await;
    let way_out = bench.rig.engine.update_settings(|settings| {
        (settings.routes.proxy, settings.routes.ca_file) =
            (Some("127.0.0.1:9".into()), Some("/ca.pem".into()));
    });
    way_out.await.unwrap();

    assert_eq!(bench.connect(CLAUDE).await, AgentStatus::Ready);
    let [probe, npm, agent] = ["node", "npm", "agent"].map(|program| bench.node.environment(program));
    for given in [&probe, &npm, &agent] {
        assert!(
            given["HOME"] == "/home" && !given.values().any(|value| value == "ambient" || value == "own")
        );
    }
    for given in [&npm, &agent] {
        assert_eq!(
            [&given["HTTPS_PROXY"], &given["NODE_EXTRA_CA_CERTS"]],
            ["http://127.0.0.1:9/", "/ca.pem"]
        );
    }
    assert!(!probe.contains_key("HTTPS_PROXY") && agent["NO_PROXY"].contains("127.0.0.1"));
    assert!(agent["CLAUDE_SECURESTORAGE_CONFIG_DIR"].ends_with("agents/identity/claude-code"));

    assert_eq!(bench.connect(Agent::Gemini).await, AgentStatus::Ready);
    assert_eq!(bench.node.environment("agent")["GEMINI_API_KEY"], "own");
    assert!(!bench.node.environment("npm").contains_key("GEMINI_API_KEY"));
    assert!(bench.node.lines("launches")[1].ends_with("bundle/gemini.js --acp"));
}

#[test]
fn doctor_checks_node_and_each_agent_without_installing_or_starting_one() {
    let machine = Machine::new();
    assert!(machine.check("node").ends_with("is v22.1.0."));
    assert!(machine.check("agent claude-code").contains("will be downloaded"));
    assert!(machine.check("agent codex").starts_with("unavailable: Codex has not been added"));
    assert!(machine.node.lines("installs").is_empty());

    machine.run(&["agent", "repair", "claude-code"]).exits(0);
    assert!(machine.check("agent claude-code").contains("is installed"));
    std::fs::remove_file(machine.package(1).join("dist/index.js")).unwrap();
    assert!(machine.check("agent claude-code").starts_with("failed"));
    assert!(machine.node.lines("launches").is_empty());
}
