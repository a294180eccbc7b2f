//! The pinned install: done once, verified each time, and repaired in a new generation.

use std::fs;

use daybook_connectors::agent::Launcher;
use daybook_engine::{Adapter, AgentStatus, SetupError, SetupProgress};

use super::processes::wait_until_gone;
use super::{Bench, CLAUDE, Machine};
use crate::support::{Running, patiently, wait_for};

#[test]
fn npm_is_given_the_pin_and_none_of_the_users_configuration_and_is_needed_only_once() {
    let machine = Machine::new();
    machine.ask().exits(0);
    let install = &machine.node.lines("installs")[0];
    let own = machine.desk.profile.join("agents/cache/claude-code/1").display().to_string();
    for wanted in [
        "install @agentclientprotocol/claude-agent-acp@0.70.0 ",
        "--ignore-scripts",
        "--engine-strict",
        "--registry=https://registry.npmjs.org/",
        "--@agentclientprotocol:registry=https://registry.npmjs.org/",
    ] {
        assert!(install.contains(wanted), "{install}");
    }
    for option in ["prefix", "cache", "userconfig", "globalconfig"] {
        assert!(install.contains(&format!("--{option}={own}")), "{install}");
    }

    machine.node.unset("bin/npm");
    assert_eq!(machine.ask().exits(0).stdout, "Done.\n");
}

#[tokio::test]
async fn two_opens_at_once_give_one_install() {
    let bench = Bench::new(&[]).await;
    let other = Launcher::new(&bench.folder.path().join("agents"), [("PATH".into(), bench.node.bin())]);
    bench.node.set("npm-waits", "");
    let release = |progress| {
        if progress == SetupProgress::Waiting {
            let _ = fs::remove_file(bench.folder.path().join("node/npm-waits"));
        }
    };
    let transport = Default::default();
    let (ours, theirs) = tokio::join!(
        bench.rig.engine.install_agent(CLAUDE, release),
        other.prepare(Adapter::of(CLAUDE), &transport, release)
    );
    assert_eq!(ours.unwrap().program.arguments, theirs.unwrap().program.arguments);
    assert_eq!(bench.node.lines("installs").len(), 1);
}

#[test]
fn an_install_that_is_killed_half_way_starts_again_from_nothing() {
    let machine = Machine::new();
    machine.node.set("npm-waits", "");
    let asking = Running::start(&mut machine.asking());
    let npm = wait_for(|| machine.node.lines("npm.pid").pop());
    asking.kill();
    wait_until_gone(&npm);
    machine.node.unset("npm-waits");
    assert_eq!(machine.ask().exits(0).stdout, "Done.\n");
}

#[test]
fn a_failed_install_gives_npms_cause_and_another_version_is_never_run() {
    let machine = Machine::new();
    machine.node.set("npm-fails", "npm error code ENOSPC\nnpm error no space left on device\n");
    machine.ask().fails_with("no space left on device");
    machine.node.unset("npm-fails");
    machine.node.set("served-version", "0.71.0");
    machine.ask().fails_with("claude-agent-acp@0.71.0 in place of");
    assert!(machine.node.lines("launches").is_empty());
}

#[test]
fn a_damaged_executable_is_not_run_and_repair_leaves_it_and_the_sign_in_alone() {
    let machine = Machine::new();
    machine.ask().exits(0);
    let (damaged, sign_in) = (
        machine.package(1).join("dist/index.js"),
        machine.desk.profile.join("agents/identity/claude-code/kept"),
    );
    fs::write(&damaged, "").and_then(|()| fs::write(&sign_in, "")).unwrap();
    machine.ask().fails_with("dist/index.js has changed").fails_with("daybook agent repair claude-code");

    machine.run(&["agent", "repair", "claude-code"]).exits(0);
    machine.ask().exits(0);
    assert!(machine.node.lines("launches")[1].starts_with(machine.package(2).to_str().unwrap()));
    assert!(damaged.exists() && sign_in.exists());
}

#[tokio::test]
async fn an_agent_that_dies_for_want_of_a_file_needs_repair_and_any_other_says_why_it_stopped() {
    let bench = Bench::new(&[]).await;
    bench.node.set("agent-fails", "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod'\n    at load\n");
    let status = bench.connect(CLAUDE).await;
    assert!(
        matches!(&status, AgentStatus::NotLaunched(SetupError::Damaged(cause)) if cause.contains("zod")),
        "{status:?}"
    );
    bench.node.set("agent-fails", "Out of memory\n");
    let stopped = SetupError::Stopped("Its exit code was 1.\nOut of memory".into());
    assert_eq!(bench.connect(CLAUDE).await, AgentStatus::NotLaunched(stopped));
}

#[tokio::test]
async fn two_quarantined_generations_are_kept_and_an_older_one_for_as_long_as_it_is_in_use() {
    let bench = Bench::new(&[]).await;
    let engine = &bench.rig.engine;
    let kept = || {
        let exists =
            |number: &u32| bench.folder.path().join(format!("agents/cache/claude-code/{number}")).exists();
        (1..10).filter(exists).collect::<Vec<_>>()
    };
    let in_use = engine.install_agent(CLAUDE, drop).await.unwrap();
    for _ in 0..4 {
        // The second finds nothing to set aside, as when two windows ask for the same repair.
        engine.quarantine_agent(CLAUDE).await.unwrap();
        engine.quarantine_agent(CLAUDE).await.unwrap();
        engine.install_agent(CLAUDE, drop).await.unwrap();
    }
    assert_eq!(kept(), [1, 3, 4, 5]);
    drop(in_use);
    // A process that another test is starting can hold a copy of the lease for a moment.
    let reclaimed = async {
        while kept() != [3, 4, 5] {
            engine.install_agent(CLAUDE, drop).await.unwrap();
        }
    };
    patiently(reclaimed).await;
}
