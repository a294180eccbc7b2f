//! What an event says, in one line for a person. It is made of facts alone, and names no content.

use std::fmt::Debug;

use daybook_model::approval::{Caller, Lapse, Subject, Target};
use daybook_model::run::{StepFailure, StepOutcome, Trigger};
use daybook_model::words::count;
use daybook_model::{Fact, Stream, Timestamp};
use daybook_model::{approval, attempt, automation, conversation, gmail, image_lease, note, profile, run};
use daybook_model::{plugin, turn, workflow};
use jiff::tz::TimeZone;

use crate::{Short, actor, wall_time};

/// Times that the fact mentions are given in `zone`.
pub fn sentence(fact: Fact, zone: &TimeZone) -> String {
    let time = |time| wall_time(time, zone);
    match fact {
        Fact::Profile(fact) => of_profile(fact),
        Fact::Conversation(fact) => of_conversation(fact),
        Fact::Turn(fact) => of_turn(fact),
        Fact::Approval(fact) => of_approval(fact),
        Fact::Note(fact) => of_note(fact),
        Fact::Image(fact) => of_image(fact, time),
        Fact::Terminal(fact) => of_attempt("command", fact, |ending| ending.fate()),
        Fact::Action(fact) => of_attempt("action", fact, |ending| ending.fate()),
        Fact::Gmail(fact) => of_gmail(fact),
        Fact::Workflow(workflow::Fact::Saved { .. }) => "Workflow draft saved".into(),
        Fact::Workflow(workflow::Fact::Erased) => "Workflow deleted, and its key destroyed".into(),
        Fact::Run(fact) => of_run(fact, time),
        Fact::Automation(fact) => of_automation(fact, time),
        Fact::Plugin(plugin::Fact::Trusted { .. }) => "Plugin code trusted, and enabled".into(),
        Fact::Plugin(plugin::Fact::Enabled) => "Plugin enabled".into(),
        Fact::Plugin(plugin::Fact::Disabled) => "Plugin disabled".into(),
        Fact::Plugin(plugin::Fact::Removed) => "Plugin removed, and its key destroyed".into(),
    }
}

fn of_profile(fact: profile::Fact) -> String {
    match fact {
        profile::Fact::CeilingSet { ceiling } => format!("Approval ceiling set to {}", ceiling.label()),
        profile::Fact::SettingsSaved => "Settings or window layout saved".into(),
        profile::Fact::FullAccessAcknowledged => "Full access for agents acknowledged".into(),
    }
}

fn of_conversation(fact: conversation::Fact) -> String {
    use conversation::Fact::*;
    match fact {
        Started { .. } => "Conversation started".into(),
        DraftSaved => "Draft saved".into(),
        InlineDraftSaved => "Inline Assist draft saved".into(),
        Titled => "Title set".into(),
        TurnBegan { turn } => format!("Began {}", Short(Stream::Turn(turn))),
        TurnEnded { turn, remembered } => {
            let history = if remembered { "kept in" } else { "left out of" };
            format!("Ended {}, {history} the model's history", Short(Stream::Turn(turn)))
        }
        Erased => "Conversation deleted, and its key destroyed".into(),
        PolicySet { policy: Some(policy) } => format!("Policy set to {}", policy.label()),
        PolicySet { policy: None } => "Policy set to follow the ceiling".into(),
        Queued => "Prompt queued behind the running turn".into(),
        QueueReturned => "Queued prompt returned to the composer".into(),
        Unqueued => "Prompt taken off the queue".into(),
        BehaviourSet => "Agent mode chosen".into(),
        BehaviourReset => "Agent mode returned to asking".into(),
        BuildBegan => "Given to Plugin Builder".into(),
        FileWritten => "Draft file written".into(),
        FileRemoved => "Draft file removed".into(),
    }
}

fn of_turn(fact: turn::Fact) -> String {
    use turn::Fact::*;
    match fact {
        Started { copy_of: Some(original), .. } => {
            format!("Copied from {} by a fork", Short(Stream::Turn(original)))
        }
        Started { conversation, answerer, .. } => {
            format!("Prompt sent to {} in {}", answerer.id(), Short(Stream::Conversation(conversation)))
        }
        Said { voice: turn::Voice::Thought, bytes } => format!("Thought {}", count(bytes, "byte")),
        Said { bytes, .. } => format!("Replied {}", count(bytes, "byte")),
        Retried { cause, wait_ms } => format!("Retrying in {wait_ms} ms: {}", words(cause)),
        ToolCalled => "Tool called".into(),
        ReviewOpened { call, approval } => {
            format!("Tool call {} waits on {}", ordinal(call), Short(Stream::Approval(approval)))
        }
        ToolAnswered { call, failed } => {
            format!("Tool call {} {}", ordinal(call), if failed { "failed" } else { "answered" })
        }
        StopRequested => "Stop requested".into(),
        Ended { outcome: turn::Outcome::Failed(kind), .. } => format!("Turn failed: {}", words(kind)),
        Ended { outcome, usage } => {
            format!(
                "Turn {}, {} tokens in and {} out",
                words(outcome),
                usage.input_tokens,
                usage.output_tokens
            )
        }
        CallDescribed { call } => format!("Tool call {} described by the agent", ordinal(call)),
        Joined { notice: None } => "Joined the agent's session".into(),
        Joined { notice: Some(notice) } => format!("Joined the agent's session: {}", words(notice)),
        Planned => "Plan updated".into(),
    }
}

fn of_approval(fact: approval::Fact) -> String {
    use approval::Fact::*;
    match fact {
        Proposed { subject } => of_proposal(subject),
        Detached => "Left for a person to decide".into(),
        Accepted { part: None } => "Accepted".into(),
        Accepted { part: Some(part) } => format!("Accepted, skipping {}", count(part.skipped, "change")),
        AcceptedForRun => "Accepted as a step of its run".into(),
        Witnessed => "Found already written, by a tool of the agent's own".into(),
        Rejected => "Rejected".into(),
        Withdrawn => "Withdrawn".into(),
        Applied => "Carried out".into(),
        Conflicted => "Not applied, because the note had changed".into(),
        Reopened => "Not carried out, and pending again".into(),
        Doubted => "Outcome unknown: it may or may not have happened".into(),
        Resolved => "Unknown outcome marked as reviewed".into(),
        Lapsed { why } => {
            let why = match why {
                Lapse::Closed => "Daybook closed",
                Lapse::Expired => "it was not approved in time",
                Lapse::Superseded => "too many newer ones were waiting",
                Lapse::Abandoned => "the agent stopped waiting",
                Lapse::Unattended => "nobody was there to decide",
            };
            format!("Lapsed, because {why}")
        }
    }
}

fn of_proposal(subject: Subject) -> String {
    let what = match subject.target {
        Target::NoteEdit(target) => {
            let verb = match (target.before, target.after) {
                (None, _) => "create",
                (_, None) => "remove",
                _ => "edit",
            };
            format!("to {verb} {}", Short(Stream::Note(target.note)))
        }
        Target::Terminal { .. } => "a terminal command".into(),
        Target::Action => "a custom action".into(),
        Target::Gmail { drafts, .. } => count(drafts, "Gmail draft"),
        Target::Permission { .. } => "to use a tool of the agent's own".into(),
    };
    let limit = if subject.person_only { ", for a person only" } else { "" };
    format!("Proposed {what}, for {}, under {}{limit}", caller(subject.caller), subject.policy.label())
}

fn caller(caller: Caller) -> String {
    match caller {
        Caller::Turn { turn, .. } => Short(Stream::Turn(turn)).to_string(),
        Caller::Plugin { plugin } => Short(Stream::Plugin(plugin)).to_string(),
        Caller::Mcp => "an MCP client".into(),
        Caller::Revert { of } => format!("a revert of {}", Short(Stream::Approval(of))),
        Caller::Run { run } => Short(Stream::Run(run)).to_string(),
    }
}

fn of_note(fact: note::Fact) -> String {
    match fact {
        note::Fact::Written { write } if write.accepted.by == daybook_model::Who::Agent => {
            format!("Note written by the agent of {}", caller(write.caller))
        }
        note::Fact::Written { write } => {
            format!("Note written for {}, approved by {}", caller(write.caller), actor(write.accepted))
        }
        note::Fact::Left { to } => format!("Note moved to {}", Short(Stream::Note(to))),
        note::Fact::Arrived { from } => format!("Note moved here from {}", Short(Stream::Note(from))),
    }
}

fn of_image(fact: image_lease::Fact, time: impl Fn(Timestamp) -> String) -> String {
    use image_lease::Fact::*;
    match fact {
        Staged { descriptor, .. } => {
            format!(
                "Image attached, {} by {}, {} bytes",
                descriptor.width, descriptor.height, descriptor.bytes
            )
        }
        Renewed { expires } => format!("Image kept until {}", time(expires)),
        Sent { turn } => format!("Image sent in {}", Short(Stream::Turn(turn))),
        SetAside { expires } => format!("Image set aside until {}", time(expires)),
        Released { reason } => format!("Image released: {}", words(reason)),
    }
}

fn of_attempt<Ending>(noun: &str, fact: attempt::Fact<Ending>, fate: impl Fn(Ending) -> String) -> String {
    match fact {
        attempt::Fact::OutcomeUnknown => format!("The {noun} is starting"),
        attempt::Fact::NotStarted => format!("The {noun} did not start after all"),
        attempt::Fact::Ended { ending } => format!("The {noun} {}", fate(ending)),
    }
}

fn of_gmail(fact: gmail::Fact) -> String {
    match fact {
        gmail::Fact::Dispatched { draft } => format!("Draft {} is on its way to Gmail", ordinal(draft)),
        gmail::Fact::Refused { draft } => format!("Draft {} was not created", ordinal(draft)),
        gmail::Fact::Created { draft } => format!("Draft {} was created in Gmail", ordinal(draft)),
    }
}

fn of_run(fact: run::Fact, time: impl Fn(Timestamp) -> String) -> String {
    use run::Fact::*;
    match fact {
        Queued { plan } => {
            let trigger = match plan.trigger {
                Trigger::Manual => "from its draft".into(),
                Trigger::RunNow => "by Run now".into(),
                Trigger::Schedule { occurrence } => format!("for {}", time(occurrence)),
            };
            format!("{} of {} queued {trigger}", plan.mode.label(), Short(Stream::Workflow(plan.workflow)))
        }
        Began => "Run began".into(),
        StepStarted { step, kind } => format!("Step {} ({}) started", ordinal(step), kind.label()),
        WriteBegan { step, approval } => {
            format!("Step {} writes a note through {}", ordinal(step), Short(Stream::Approval(approval)))
        }
        StepEnded { report } => {
            let outcome = match report.outcome {
                StepOutcome::Failed(StepFailure::Model(kind)) => format!("failed ({})", words(kind)),
                StepOutcome::Failed(failure) => format!("failed ({})", words(failure)),
                outcome => words(outcome),
            };
            let (step, kind) = (ordinal(report.step), report.kind.label());
            format!("Step {step} ({kind}) {outcome} after {} ms", report.duration_ms)
        }
        StopRequested => "Stop requested".into(),
        Ended { outcome, .. } => format!("Run ended: {}", outcome.label()),
    }
}

fn of_automation(fact: automation::Fact, time: impl Fn(Timestamp) -> String) -> String {
    use automation::Fact::*;
    let run = |run| Short(Stream::Run(run));
    match fact {
        Activated { baseline, .. } => format!("Activated for occurrences after {}", time(baseline)),
        Pinned { .. } => "Live version pinned".into(),
        TriggerSet { baseline } => format!("Trigger set for occurrences after {}", time(baseline)),
        Paused => "Paused".into(),
        Distrusted { .. } => "Paused, because part of the log is damaged".into(),
        Deleted => "Automation deleted".into(),
        Skipped { occurrence, reason } => format!("Skipped {}: {}", time(occurrence), reason.label()),
        Claimed { run: id, occurrence } => format!("Claimed {} for {}", time(occurrence), run(id)),
        RunRequested { run: id, reserved: None } => format!("Run now, as {}", run(id)),
        RunRequested { run: id, reserved: Some(due) } => {
            format!("Run now, as {}, which also serves {}", run(id), time(due))
        }
        RunEnded { run: id, outcome, owed } => {
            let owed = owed.map(|owed| format!("; {} may catch up once", time(owed))).unwrap_or_default();
            format!("Its {} ended: {}{owed}", run(id), outcome.label())
        }
    }
}

/// Facts count from zero, and people from one.
fn ordinal(index: usize) -> usize {
    index.saturating_add(1)
}

/// `RateLimited` as `rate limited`.
fn words(variant: impl Debug) -> String {
    let mut words = String::new();
    for letter in format!("{variant:?}").chars() {
        words.extend((letter.is_uppercase() && !words.is_empty()).then_some(' '));
        words.push(letter.to_ascii_lowercase());
    }
    words
}
