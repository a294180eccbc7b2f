//! Presets, the agent's modes, and which way authority may move in a live session.

use daybook_engine::Error;
use daybook_model::Refusal;
use daybook_model::preset::Preset;
use daybook_model::profile::Policy;

use super::*;

async fn preset(rig: &AgentRig) -> Option<Preset> {
    let (offer, transcript) = (rig.settled().await.offer.clone(), rig.transcript().await);
    Preset::matching(&rig.engine.overview().authority(&transcript), offer.as_ref())
}

/// The mode that the agent is in when it gets the next prompt.
async fn next_mode(rig: &AgentRig) -> String {
    let prompt = rig.prompt("Go.").await;
    let mode = prompt.process.mode().borrow().clone();
    prompt.finish();
    rig.ended().await;
    mode
}

#[tokio::test]
async fn raising_reconnects_before_the_next_prompt_and_lowering_applies_at_once() {
    let rig = AgentRig::new().await;
    assert_eq!(next_mode(&rig).await, "default");
    rig.choose(Preset::FullAccess).await;
    let prompt = rig.prompt("Go.").await;
    let old = rig.agent.processes().remove(0);
    assert!(old.was_killed() && *old.mode().borrow() == "default");
    assert_eq!(
        (prompt.session().as_str(), prompt.process.mode().borrow().as_str()),
        (Some("session-0"), "bypassPermissions")
    );

    rig.engine.set_ceiling(Policy::Ask, false).await.unwrap();
    patiently(prompt.process.mode().wait_for(|mode| mode == "default")).await.unwrap();
    rig.engine.set_ceiling(Policy::FullAuto, true).await.unwrap();
    rig.choose(Preset::PlanOnly).await;
    patiently(prompt.process.mode().wait_for(|mode| mode == "plan")).await.unwrap();
    assert_eq!(rig.agent.processes().len(), 2);
}

#[tokio::test]
async fn an_agent_that_will_not_take_its_mode_is_sent_nothing() {
    let stubborn = AgentRig::with(|manner| manner.keeps_its_mode = true).await;
    assert!(
        stubborn.undelivered().await.detail.as_ref().unwrap().contains("did not take the mode `default`")
    );

    let rig = AgentRig::with(|manner| manner.modes = vec!["wild", "tame"]).await;
    assert_eq!(rig.undelivered().await.detail, Some(Refusal::ModeUnavailable.to_string()));
    let chosen = rig.engine.choose_preset(rig.conversation, &rig.vault, Preset::PlanOnly, true).await;
    assert!(matches!(chosen, Err(Error::Refused(Refusal::ModeUnavailable))));
    rig.engine.set_agent_mode(rig.conversation, &rig.vault, "tame").await.unwrap();
    assert_eq!((next_mode(&rig).await.as_str(), preset(&rig).await), ("tame", None));
}

#[tokio::test]
async fn only_a_new_thread_starts_in_full_access_and_only_once_both_are_acknowledged() {
    let mut rig = AgentRig::new().await;
    let earlier = rig.conversation;
    rig.engine.set_ceiling(Policy::FullAuto, true).await.unwrap();
    assert_eq!(next_mode(&rig).await, "default");
    let unconfirmed = rig.engine.choose_preset(earlier, &rig.vault, Preset::FullAccess, false).await;
    assert!(matches!(unconfirmed, Err(Error::Refused(Refusal::NeedsConfirmation(_)))));
    rig.choose(Preset::FullAccess).await;

    rig.conversation = rig.engine.new_conversation();
    rig.restart().await;
    assert_eq!([next_mode(&rig).await, next_mode(&rig).await], ["bypassPermissions"; 2]);
    assert_eq!(preset(&rig).await, Some(Preset::FullAccess));

    rig.conversation = earlier;
    rig.engine.reset_policy(earlier).await.unwrap();
    assert_eq!(next_mode(&rig).await, "default");

    rig.conversation = rig.engine.new_conversation();
    let prompt = rig.deliver(daybook_engine::Ask { policy: Some(Policy::Auto), ..rig.ask("Go.") }).await;
    assert_eq!(*prompt.process.mode().borrow(), "default");
}

#[tokio::test]
async fn claude_code_is_told_to_ask_daybook_and_no_model_while_it_plans() {
    let rig = AgentRig::new().await;
    rig.connect().await;
    let options = &rig.agent.last_asked("session/new")["_meta"]["claudeCode"]["options"];
    assert_eq!(options["settings"]["useAutoModeDuringPlan"], false);
}
