use jiff::civil::date;

use super::{daily_plan, id};
use crate::{
    Availability, Config, Control, EditRefusal, Field, Flaw, GMAIL_DRAFT, Point, Problem, Starter, StepKind,
    Workflow, template,
};

fn allowed(workflow: &Workflow, availability: &Availability) -> Vec<&'static str> {
    let report = workflow.preflight(availability);
    Control::ALL.into_iter().filter(|&control| report.allows(control).is_ok()).map(Control::label).collect()
}

fn into_review(workflow: &Workflow) -> Vec<&str> {
    let connections = workflow.connections().into_iter();
    connections.filter(|(_, to)| to.id == id("review")).map(|(from, _)| from.id.as_str()).collect()
}

#[test]
fn each_starter_is_as_ready_as_its_badge_says() {
    let allowed =
        Starter::ALL.map(|starter| allowed(&starter.workflow(), &Availability::default()).join(", "));
    assert_eq!(allowed, ["", "Dry run, Step through, Run, Automate", "Dry run", "Dry run, Step through"]);
}

#[test]
fn an_unavailable_model_leaves_only_the_dry_run() {
    let unavailable_routes = vec![("anthropic".parse().unwrap(), "It has no key.".to_owned())];
    assert_eq!(
        allowed(&daily_plan(), &Availability { unavailable_routes, ..Default::default() }),
        ["Dry run"]
    );
}

#[test]
fn an_action_that_has_gone_is_named_by_its_stored_label() {
    let mut workflow = daily_plan();
    let action = workflow.add(StepKind::Action, Point::default()).unwrap();
    workflow.connect(&id("plan"), &action).unwrap();
    workflow.step_mut(&action).unwrap().choose_action("custom:post", "Post it", "");
    let report =
        workflow.preflight(&Availability { actions: vec![GMAIL_DRAFT.into()], ..Default::default() });
    assert_eq!(report.gated, [(action, "Post it".to_owned())]);
    assert!(
        report.problems[0].to_string().starts_with("Step `action`: The action “Post it” is unavailable.")
    );
}

#[test]
fn a_note_step_that_would_get_no_text_is_found_before_anything_runs() {
    let mut workflow = daily_plan();
    workflow.steps[1].config = Config::Terminal { command: "date".into() };
    let problems = workflow.preflight(&Availability::default()).problems;
    assert_eq!(
        problems,
        [Problem { step: Some(id("save")), field: Some(Field::After), flaw: Flaw::NoInput }]
    );
}

#[test]
fn a_gmail_draft_that_would_have_no_body_is_found_too() {
    let mut workflow = daily_plan();
    workflow.steps[1].config = Config::Terminal { command: "date".into() };
    workflow.steps[2].config = Config::empty(StepKind::Action);
    workflow.steps[2].choose_action(GMAIL_DRAFT, "", "");
    assert_eq!(workflow.preflight(&Availability::default()).problems[0].flaw, Flaw::NoInput);
}

#[test]
fn final_review_follows_the_leaves() {
    let mut workflow = daily_plan();
    let fetch = workflow.add(StepKind::Fetch, Point::default()).unwrap();
    assert_eq!(into_review(&workflow), ["save", "fetch"]);
    workflow.connect(&fetch, &id("plan")).unwrap();
    workflow.delete(&id("save")).unwrap();
    assert_eq!(into_review(&workflow), ["plan"]);
    workflow.disconnect(&id("goal"), &id("plan")).unwrap();
    assert_eq!(into_review(&workflow), ["goal", "plan"]);
}

#[test]
fn a_connection_that_would_break_the_graph_is_refused() {
    let mut workflow = daily_plan();
    assert_eq!(workflow.connect(&id("save"), &id("plan")), Err(EditRefusal::Cycle));
    assert_eq!(workflow.connect(&id("plan"), &id("plan")), Err(EditRefusal::Cycle));
    assert_eq!(workflow.connect(&id("plan"), &id("goal")), Err(EditRefusal::IntoGoal));
    assert_eq!(workflow.connect(&id("plan"), &id("review")), Err(EditRefusal::FinalReview));
    assert_eq!(workflow, daily_plan());
}

#[test]
fn moving_a_step_is_not_drift_but_editing_one_is() {
    let mut draft = daily_plan();
    draft.steps[1].position.x += 40;
    assert!(draft.runs_like(&daily_plan()));
    draft.connect(&id("goal"), &id("save")).unwrap();
    assert!(!draft.runs_like(&daily_plan()));
}

#[test]
fn a_tidy_layout_flows_rightwards_without_overlaps() {
    let workflow = Starter::LaunchReview.workflow();
    assert!(workflow.connections().iter().all(|(from, to)| from.position.x < to.position.x));
    for step in &workflow.steps {
        assert_eq!(workflow.steps.iter().filter(|other| other.position == step.position).count(), 1);
    }
}

#[test]
fn a_template_is_filled_from_the_local_time() {
    let path = template::expand(
        " People\\{{ Week }} /{{weekday}} {{date}} {{time}}.MD ",
        date(2027, 1, 2).at(8, 5, 0, 0),
    );
    assert_eq!(path.as_deref(), Ok("People/2026-W53/Saturday 2027-01-02 08-05.MD"));
}

#[test]
fn an_address_that_fetch_would_always_refuse_cannot_be_automated() {
    for (url, flaw) in [
        ("HTTPS://example.com:8443/a@b?c=d:e", None),
        ("https://[2606:4700::1111]/", None),
        ("https://localhost.example.com", None),
        ("http://example.com", Some(Flaw::NotHttps)),
        ("https://:443/", Some(Flaw::NotHttps)),
        ("https://me:secret@example.com/", Some(Flaw::Credentials)),
        ("https://192.168.1.10:8443/status", Some(Flaw::NotPublic)),
        ("https://[::1]:8443", Some(Flaw::NotPublic)),
        ("https://wiki.LocalHost./", Some(Flaw::NotPublic)),
    ] {
        let mut workflow = Starter::WebMonitor.workflow();
        workflow.steps[1].config = Config::Fetch { url: url.into() };
        let report = workflow.preflight(&Availability::default());
        assert_eq!(report.allows(Control::Automate).is_ok(), flaw.is_none(), "{url}");
        assert_eq!(report.problems.first().map(|problem| &problem.flaw), flaw.as_ref(), "{url}");
    }
}
