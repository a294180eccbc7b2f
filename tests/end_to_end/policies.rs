//! What is decided without asking, and what never is.

use daybook_model::Who;
use daybook_model::preset::Preset;
use daybook_model::profile::Policy;
use daybook_scenario::{Gate, Reply};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{Desk, PLAN, PLAN_EDITED, Rig, script_edit, script_update};

#[test]
fn the_ceiling_starts_at_ask_and_rises_only_when_confirmed() {
    let desk = Desk::new();
    assert_eq!(desk.run(&["policy"]).exits(0).stdout, "ask\n");
    desk.run(&["policy", "auto"]).fails_with("--yes");
    desk.ask(&["--policy", "auto", "Move the date"]).fails_with("ceiling");
    desk.run(&["mcp", "--vault", "vault", "--policy", "auto"]).fails_with("ceiling");
    assert_eq!(desk.json(&["policy", "full-auto", "--yes"]), json!({ "policy": "full-auto" }));
    assert_eq!(desk.json(&["policy", "auto"]), json!({ "policy": "auto" }));
}

#[test]
fn auto_applies_an_edit_and_says_that_it_did() {
    let desk = Desk::new();
    desk.run(&["policy", "auto", "--yes"]).exits(0);
    script_edit(&desk.provider);
    desk.ask(&["--policy", "ask", "Move the date"]).exits(3);
    script_edit(&desk.provider);
    let thread = desk.ask(&["Move the date"]).exits(0).thread();
    assert_eq!(desk.plan(), PLAN_EDITED);
    assert!(desk.run(&["thread", "show", &thread]).stdout.contains("Auto-approved"));
    assert_eq!(desk.events_of("approval.Accepted")[0]["by"], "policy");
}

#[test]
fn no_policy_accepts_the_loss_of_most_of_a_long_note() {
    let desk = Desk::new();
    let long = format!("# Plan\n\nShip{}\n", " word".repeat(300));
    desk.write("Plan.md", &long);
    desk.run(&["policy", "full-auto", "--yes"]).exits(0);
    script_update(&desk.provider, "Ship", "Gone.");
    desk.provider.push(Reply::saying("Done."));
    desk.ask(&["Shorten it"]).exits(3);
    assert_eq!(desk.plan(), long);
    assert!(desk.json(&["pending"])[0]["caution"].as_str().unwrap().contains("more than half"));
}

#[tokio::test]
async fn lowering_reaches_a_running_turn_and_raising_does_not() {
    for (at_start, meanwhile, own) in [
        (Policy::Auto, Policy::Ask, false),
        (Policy::Auto, Policy::Ask, true),
        (Policy::Ask, Policy::Auto, false),
    ] {
        let (rig, gate) = (Rig::new().await, Gate::new());
        rig.engine.set_ceiling(at_start, true).await.unwrap();
        rig.provider.push(Reply::new().wait(&gate).call("list_notes", json!({})));
        script_edit(&rig.provider);
        rig.send("Move the date").await;
        match own {
            true => rig.engine.set_policy(rig.conversation, &rig.vault, meanwhile).await.unwrap(),
            false => rig.engine.set_ceiling(meanwhile, true).await.unwrap(),
        }
        gate.open();
        rig.review().await;
        assert_eq!(rig.plan(), PLAN);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nothing_is_auto_approved_after_a_pause_however_they_race() {
    use daybook_inspect::Source;
    use daybook_model::{Fact, approval, profile};

    let rig = Rig::new().await;
    for round in 0..30 {
        rig.engine.set_ceiling(Policy::Auto, true).await.unwrap();
        let note = json!({ "path": format!("{round}.md"), "content": "New\n" });
        rig.provider.push(Reply::new().call("write_note", note)).push(Reply::saying("Done."));
        let ask = rig.ask("Make a note");
        ask.unattended.cancel();
        rig.engine.send(ask).await.unwrap();
        std::thread::sleep(std::time::Duration::from_micros(round * 200));
        rig.engine.set_ceiling(Policy::Ask, false).await.unwrap();
        rig.ended().await;
    }
    let mut ceiling = Policy::Ask;
    let checked = rig.log.replay(1, false, |event| {
        match event.fact {
            Fact::Profile(profile::Fact::CeilingSet { ceiling: set }) => ceiling = set,
            Fact::Approval(approval::Fact::Accepted { .. }) => {
                assert_eq!((event.origin.by, ceiling), (Who::Policy, Policy::Auto))
            }
            _ => {}
        }
        std::ops::ControlFlow::Continue(())
    });
    checked.unwrap();
    let waiting = rig.engine.overview().inbox.unsettled().filter(|review| review.needs_person()).count();
    assert_eq!(waiting + rig.vault.tree().notes().len() - 1, 30, "each was applied or waits for a person");
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Ceiling(Policy, bool),
    Own(Policy),
    Preset(Preset, bool),
    Reset,
    Restart,
    Propose(Option<Policy>),
}

fn step() -> impl Strategy<Value = Step> {
    let policy = || prop::sample::select(&Policy::ALL[..]);
    prop_oneof![
        (policy(), any::<bool>()).prop_map(|(policy, confirmed)| Step::Ceiling(policy, confirmed)),
        policy().prop_map(Step::Own),
        (prop::sample::select(&Preset::ALL[..]), any::<bool>())
            .prop_map(|(preset, yes)| Step::Preset(preset, yes)),
        Just(Step::Reset),
        Just(Step::Restart),
        prop::option::of(policy()).prop_map(Step::Propose),
    ]
}

async fn stays_under_the_confirmed_ceiling(steps: Vec<Step>) {
    let mut rig = Rig::new().await;
    let mut allowed = Policy::Ask;
    for (number, step) in steps.into_iter().enumerate() {
        let (engine, id, vault) = (rig.engine.clone(), rig.conversation, rig.vault.clone());
        match step {
            Step::Ceiling(policy, confirmed) => {
                allowed = if confirmed { policy } else { policy.min(allowed) };
                let _ = engine.set_ceiling(policy, confirmed).await;
            }
            Step::Own(policy) => {
                assert_eq!(engine.set_policy(id, &vault, policy).await.is_ok(), policy <= allowed)
            }
            Step::Preset(preset, confirmed) => {
                allowed = allowed.max(
                    Some(preset.policy())
                        .filter(|_| confirmed && preset.available(None).is_ok())
                        .unwrap_or_default(),
                );
                let _ = engine.choose_preset(id, &vault, preset, confirmed).await;
            }
            Step::Reset => engine.reset_policy(id).await.unwrap(),
            Step::Restart => rig.restart().await,
            Step::Propose(policy) => {
                let (path, ask) =
                    (format!("{number}.md"), daybook_engine::Ask { policy, ..rig.ask("Make a note") });
                rig.provider.otherwise(move |request| match request.tool_results().len() {
                    0 => Reply::new().call("write_note", json!({ "path": path, "content": "New\n" })),
                    _ => Reply::saying("Done."),
                });
                ask.unattended.cancel();
                if engine.send(ask).await.is_ok() {
                    rig.ended().await;
                }
                assert!(allowed >= Policy::Auto || !vault.root().join(format!("{number}.md")).exists());
            }
        }
        assert_eq!(rig.engine.overview().ceiling, allowed);
        assert!(allowed.capping(rig.transcript().await.policy) <= allowed);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_sequence_of_commands_raises_a_conversation_above_the_ceiling(steps in prop::collection::vec(step(), 1..20)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(stays_under_the_confirmed_ceiling(steps));
    }
}
