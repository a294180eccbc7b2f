//! Nothing that an agent starts outlives it, even what ignores being asked to end.

use std::process::Command;

use daybook_engine::Ask;
use daybook_scenario::ScriptedNode;

use super::{Bench, Machine};
use crate::support::{Running, wait_for};

pub fn wait_until_gone(process: &str) {
    // A process that nobody has reaped yet is dead all the same.
    let is_running = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", process]).output().unwrap().stdout;
        state.trim_ascii().first().is_some_and(|state| *state != b'Z')
    };
    wait_for(|| (!is_running()).then_some(()));
}

/// Waits until the agent is in the middle of a turn that it will never end.
fn grandchild(node: &ScriptedNode) -> String {
    wait_for(|| node.lines("prompts").pop().and(node.lines("grandchild.pid").pop()))
}

/// What the grandchild is started with: in the agent's process group, or in one of its own.
const STARTERS: &[&str] = if cfg!(target_os = "linux") { &["", "setsid"] } else { &[""] };

async fn stuck(starter: &str) -> (Bench, String) {
    let bench = Bench::new(&[]).await;
    bench.node.set("stubborn", starter);
    bench.rig.engine.send(Ask { route: "claude-code".parse().ok(), ..bench.rig.ask("Hello") }).await.unwrap();
    let grandchild = grandchild(&bench.node);
    (bench, grandchild)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_grandchild_is_gone_after_force_stop() {
    for starter in STARTERS {
        let (Bench { rig, .. }, grandchild) = &stuck(starter).await;
        rig.engine.stop(rig.conversation).await.unwrap();
        rig.engine.force_stop(rig.conversation).await.unwrap();
        wait_until_gone(grandchild);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_grandchild_is_gone_after_close() {
    for starter in STARTERS {
        let (bench, grandchild) = stuck(starter).await;
        bench.rig.engine.close().await;
        wait_until_gone(&grandchild);
    }
}

#[test]
fn a_grandchild_is_gone_once_daybook_is_killed() {
    for starter in STARTERS {
        let machine = Machine::new();
        machine.node.set("stubborn", starter);
        let asking = Running::start(&mut machine.asking());
        let grandchild = grandchild(&machine.node);
        asking.kill();
        wait_until_gone(&grandchild);
    }
}
