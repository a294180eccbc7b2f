use super::*;
use crate::agent::{Choice, Selector};

fn selector(ids: &[&str]) -> Selector {
    let choice = |id: &&str| Choice { id: id.to_string(), name: "Plan".into(), description: String::new() };
    Selector { choices: ids.iter().map(choice).collect(), current: None }
}

fn offer(agent: Agent, modes: &[&str]) -> Offer {
    Offer {
        agent,
        version: agent.reviewed_version().into(),
        modes: selector(modes),
        collaboration: selector(if agent == Agent::Codex { &["default", "plan"] } else { &[] }),
        models: Selector::default(),
        commands: Vec::new(),
        takes_images: false,
        takes_note_tools: true,
    }
}

fn of(preset: Preset) -> Authority {
    Authority::new(preset.policy(), preset.behaviour())
}

fn table(offer: &Offer) -> [String; 4] {
    Preset::ALL.map(|preset| match preset.behaviour().modes(offer) {
        Ok(Modes { mode, collaboration: Some(second) }) => format!("{mode}+{second}"),
        Ok(modes) => modes.mode.into(),
        Err(_) => "-".into(),
    })
}

#[test]
fn each_preset_has_one_exact_mode_in_each_agent() {
    let claude = offer(Agent::ClaudeCode, &["default", "acceptEdits", "plan", "bypassPermissions"]);
    assert_eq!(table(&claude), ["plan", "default", "default", "bypassPermissions"]);
    let codex = offer(Agent::Codex, &["read-only", "agent", "agent-full-access"]);
    assert_eq!(
        table(&codex),
        ["read-only+plan", "read-only+default", "read-only+default", "agent-full-access+default"]
    );
    let gemini = offer(Agent::Gemini, &["default", "yolo", "plan"]);
    assert_eq!(table(&gemini), ["plan", "default", "default", "yolo"]);
}

#[test]
fn nothing_is_guessed_from_a_name_or_for_another_version() {
    assert_eq!(table(&offer(Agent::Gemini, &["default", "Plan"])), ["-", "default", "default", "-"]);
    let newer = Offer { version: "9.0.0".into(), ..offer(Agent::Gemini, &["default", "yolo", "plan"]) };
    assert_eq!(table(&newer), ["-"; 4]);
    assert_eq!(Preset::matching(&of(Preset::AskMe), Some(&newer)), None);
}

#[test]
fn a_raw_mode_is_custom_unless_it_is_what_a_preset_would_set() {
    let offer = offer(Agent::Gemini, &["default", "autoEdit", "yolo", "plan"]);
    let label = |mode, policy| {
        let behaviour = Behaviour::of_mode(&offer, mode, policy)?;
        Ok(Preset::matching(&Authority::new(policy, behaviour), Some(&offer)))
    };
    assert_eq!(label("plan", Policy::Ask), Ok(Some(Preset::PlanOnly)));
    assert_eq!(label("yolo", Policy::FullAuto), Ok(Some(Preset::FullAccess)));
    assert_eq!(label("yolo", Policy::Ask), Ok(None));
    assert_eq!(label("autoEdit", Policy::Auto), Ok(None));
    assert_eq!(label("unheard-of", Policy::Ask), Err(Refusal::ModeUnavailable));
}

#[test]
fn a_session_follows_every_lowering_and_no_raise() {
    for (own_rank, own) in Preset::ALL.into_iter().enumerate() {
        for (wanted_rank, wanted) in Preset::ALL.into_iter().enumerate() {
            assert_eq!(of(own).lowered_to(&of(wanted)), of(Preset::ALL[own_rank.min(wanted_rank)]));
        }
    }
}

#[test]
fn full_access_ends_with_full_auto() {
    assert_eq!(Authority::new(Policy::Ask, Behaviour::Unrestricted), of(Preset::AskMe));
}
