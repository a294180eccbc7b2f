//! Custom actions: each use is shown, approved, and tried once.

use std::sync::{Arc, Barrier, Mutex};

#[cfg(unix)]
use daybook_connectors::action::Call;
use daybook_engine::{CrashPoint, CustomAction, Invocation, StartRun};
use daybook_model::approval::{Lapse, Status};
use daybook_model::run::{Mode, Outcome};
use daybook_scenario::{Answer, Site, Visit};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::support::{Desk, Rig, contains, patiently};

const TEXT: &str = "Text-marker \"$(touch owned)\"; `touch owned`\n猫";

struct Hook {
    site: Site,
    visits: Arc<Mutex<Vec<Visit>>>,
    action: CustomAction,
}

impl Hook {
    async fn saved(rig: &Rig, answer: Answer) -> Self {
        let visits = Arc::new(Mutex::new(Vec::new()));
        let noted = visits.clone();
        let site = Site::secure("127.0.0.1", move |visit| {
            noted.lock().unwrap().push(visit);
            answer.clone()
        });
        let action = posting_to(rig, &site).await;
        Self { site, visits, action }
    }

    fn visits(&self) -> Vec<Visit> {
        self.visits.lock().unwrap().clone()
    }
}

/// Saves an action with a secret, and trusts the site's certificate.
async fn posting_to(rig: &Rig, site: &Site) -> CustomAction {
    rig.write("ca.pem", site.certificate());
    let ca_file = Some(rig.vault.root().join("ca.pem"));
    rig.engine.update_settings(|settings| settings.routes.ca_file = ca_file).await.unwrap();
    let invocation = Invocation::Request { url: format!("{}/hook", site.url()), json_field: "text".into() };
    let action = CustomAction {
        name: "Post".into(),
        secret_name: "Authorization".into(),
        ..rig.engine.new_action(invocation)
    };
    rig.engine.save_action(action.clone(), Some("Bearer secret-marker\n".into())).await.unwrap();
    action
}

fn using(rig: &Rig, action: &CustomAction) -> StartRun {
    let step = format!("[[step]]\nid = 'act'\nkind = 'action'\nafter = ['goal']\ntarget = '{}'", action.id);
    rig.gated_run(Mode::StepThrough, TEXT, &step)
}

#[tokio::test]
async fn a_request_sends_what_was_shown_with_its_secret_and_stores_neither() {
    let rig = Rig::new().await;
    let hook = Hook::saved(&rig, Answer::Status(200, "Got Bearer secret-marker".into())).await;
    let (run, id) = rig.reach_gate(using(&rig, &hook.action)).await;
    let shown = rig.engine.prepared_action(id).unwrap();
    assert_eq!(shown.payload, json!({ "text": TEXT }).to_string());
    let head =
        format!("POST {}/hook\nContent-Type: application/json\nAuthorization: [secret]", hook.site.url());
    let used = rig.engine.review(id).await.unwrap().action.clone().unwrap();
    assert_eq!((&used.invocation, hook.visits().len()), (&head, 0));

    assert!(rig.engine.accept(id, vec![]).await.unwrap().has_succeeded());
    let [visit] = &hook.visits()[..] else { panic!("not one request") };
    assert_eq!(
        (&visit.body, visit.headers["authorization"].as_str()),
        (&shown.payload, "Bearer secret-marker")
    );
    assert_eq!(rig.advance_to_end(run).await.steps[1].output, "Got [secret]");
    assert!(rig.storage.files().values().all(|bytes| !contains(bytes, "-marker")));
}

#[tokio::test]
async fn a_failed_request_is_not_retried_and_a_redirect_is_not_followed() {
    let answers = [Answer::Status(503, "Busy".into()), Answer::Redirect("/other".into()), Answer::HangUp];
    for (answer, status) in
        answers.into_iter().zip([Status::Applied, Status::Applied, Status::OutcomeUnknown])
    {
        let rig = Rig::new().await;
        let hook = Hook::saved(&rig, answer).await;
        let (run, id) = rig.reach_gate(using(&rig, &hook.action)).await;
        assert_eq!(rig.engine.accept(id, vec![]).await.unwrap().status(), status);
        assert_eq!(
            (rig.advance_to_end(run).await.outcome(), hook.visits().len()),
            (Some(Outcome::Failed), 1)
        );
    }
}

#[tokio::test]
async fn after_a_crash_a_waiting_action_has_lapsed_and_a_started_one_is_unknown() {
    for (point, status, visits) in [
        (CrashPoint::BeforeCommit, Status::Lapsed(Lapse::Closed), 0),
        (CrashPoint::AfterCommit, Status::Lapsed(Lapse::Closed), 0),
        (CrashPoint::BeforeDispatch, Status::OutcomeUnknown, 0),
        (CrashPoint::AfterDispatch, Status::OutcomeUnknown, 1),
    ] {
        let mut rig = Rig::new().await;
        let hook = Hook::saved(&rig, Answer::Status(200, String::new())).await;
        let (_, id) = rig.reach_gate(using(&rig, &hook.action)).await;
        rig.crash_while_accepting(id, point).await;
        assert!(rig.engine.accept(id, vec![]).await.is_err());
        assert_eq!(
            (rig.engine.review(id).await.unwrap().status(), hook.visits().len()),
            (status, visits),
            "{point:?}"
        );
    }
}

#[tokio::test]
async fn a_disabled_or_removed_action_is_never_used_or_swapped() {
    let rig = Rig::new().await;
    let hook = Hook::saved(&rig, Answer::Status(200, String::new())).await;
    let (run, id) = rig.reach_gate(using(&rig, &hook.action)).await;
    rig.engine.save_action(CustomAction { enabled: false, ..hook.action.clone() }, None).await.unwrap();
    assert_eq!(rig.engine.accept(id, vec![]).await.unwrap().status(), Status::Pending);
    rig.engine.reject(id).await.unwrap();
    rig.advance_to_end(run).await;

    rig.engine.remove_action(&hook.action.id).await.unwrap();
    let namesake = Hook::saved(&rig, Answer::Status(200, String::new())).await;
    let refusal = rig.engine.start_run(using(&rig, &hook.action)).await.unwrap_err().to_string();
    assert!(refusal.contains("available"), "{refusal}");
    assert_eq!(hook.visits().len() + namesake.visits().len(), 0);
}

#[tokio::test]
async fn a_secret_does_not_follow_an_action_to_another_host() {
    let rig = Rig::new().await;
    let hook = Hook::saved(&rig, Answer::HangUp).await;
    let invocation =
        Invocation::Request { url: "https://other.invalid/hook".into(), json_field: String::new() };
    let refusal = rig.engine.save_action(CustomAction { invocation, ..hook.action }, None).await.unwrap_err();
    assert!(refusal.to_string().contains("no secret for this destination"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_gets_the_text_on_standard_input_and_its_output_is_bounded() {
    let rig = Rig::new().await;
    let run_script = async |script: &str| {
        let invocation =
            Invocation::Program { program: "sh".into(), arguments: vec!["-c".into(), script.into()] };
        let action = CustomAction {
            name: script.into(),
            secret_name: "TOKEN".into(),
            ..rig.engine.new_action(invocation)
        };
        rig.engine.save_action(action.clone(), Some("secret".into())).await.unwrap();
        let (run, id) = rig.reach_gate(using(&rig, &action)).await;
        rig.engine.accept(id, vec![]).await.unwrap();
        rig.advance_to_end(run).await.steps[1].clone()
    };
    assert_eq!(run_script("echo $# ${#TOKEN}; cat").await.output, format!("0 6\n{TEXT}"));
    assert!(!rig.vault.root().join("owned").exists());
    assert!(run_script("echo Sorry >&2; exit 3").await.detail.ends_with("exited with code 3.\nSorry"));
    assert!(run_script("yes | head -c 1000000").await.output.ends_with("[Cut at 256 KiB.]"));
}

#[test]
fn actions_are_added_listed_and_removed_at_the_command_line() {
    let desk = Desk::new();
    desk.run(&["action", "add", "Post", "--url", "http://hook.invalid/"]).fails_with("https://");
    desk.run(&["action", "add", "Local", "--", "./script"]).fails_with("full path");
    let added = desk.json(&["action", "add", "Post", "--url", "https://hook.invalid/a"]);
    assert_eq!(desk.json(&["action", "list"]), json!([added]));
    desk.run(&["action", "add", "post ", "--", "true"]).fails_with("already an action named “Post”");
    desk.run(&["action", "remove", "POST"]).exits(0);
    desk.run(&["action", "remove", "Post"]).fails_with("no action");
}

#[tokio::test]
async fn stop_gives_up_on_a_request_and_its_outcome_is_unknown() {
    let rig = Rig::new().await;
    let (arrived, answer) = (CancellationToken::new(), Arc::new(Barrier::new(2)));
    let (arriving, answering) = (arrived.clone(), answer.clone());
    let site = Site::secure("127.0.0.1", move |_| {
        arriving.cancel();
        answering.wait();
        Answer::Status(200, String::new())
    });
    let action = posting_to(&rig, &site).await;
    let (run, id) = rig.reach_gate(using(&rig, &action)).await;
    let stopped = async {
        patiently(arrived.cancelled()).await;
        rig.engine.stop_run(run).await.unwrap();
    };
    let (review, ()) = tokio::join!(rig.engine.accept(id, vec![]), stopped);
    answer.wait();
    let review = review.unwrap();
    assert_eq!(
        (review.status(), review.problem.as_deref()),
        (Status::OutcomeUnknown, Some("It was stopped before an answer came."))
    );
}

#[cfg(unix)]
#[tokio::test]
async fn stop_ends_a_running_program_and_its_outcome_is_unknown() {
    let rig = Rig::new().await;
    let arguments = vec!["-c".into(), "touch began; sleep 600".into()];
    let invocation = Invocation::Program { program: "sh".into(), arguments };
    let action = CustomAction { name: "Slow".into(), ..rig.engine.new_action(invocation) };
    rig.engine.save_action(action.clone(), None).await.unwrap();
    let (run, id) = rig.reach_gate(using(&rig, &action)).await;
    let stopped = async {
        while !rig.vault.root().join("began").exists() {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        rig.engine.stop_run(run).await.unwrap();
    };
    let (review, ()) = tokio::join!(rig.engine.accept(id, vec![]), patiently(stopped));
    let review = review.unwrap();
    assert_eq!(
        (review.status(), review.problem.as_deref()),
        (Status::OutcomeUnknown, Some("It was stopped before it had finished."))
    );
    assert_eq!(rig.advance_to_end(run).await.outcome(), Some(Outcome::Stopped));
}

#[cfg(unix)]
#[test]
fn with_no_window_and_no_terminal_an_action_lapses_at_once_and_says_so() {
    let desk = Desk::new();
    let added = desk.run(&["action", "add", "Mark", "--json", "--", "true"]).exits(0).json();
    let file = format!(
        "name = 'Marker'\n[[step]]\nid = 'goal'\nkind = 'goal'\ntext = 'Go'\n\
         [[step]]\nid = 'act'\nkind = 'action'\nafter = ['goal']\ntarget = {}",
        added["target"]
    );
    desk.write("act.toml", file);
    let ran = desk.run(&["workflow", "step", "--vault", "vault", "vault/act.toml"]);
    assert!(!ran.fails_with("lapsed without running").stderr.contains("daybook approve"));
    assert_eq!(desk.json(&["pending"]), json!([]));
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_is_not_given_the_variables_that_are_withheld() {
    let rig = Rig::new().await;
    let invocation = Invocation::Program { program: "/usr/bin/env".into(), arguments: Vec::new() };
    let action = &rig.engine.new_action(invocation);
    let is_withheld = |name: &str| name != "PATH";
    let call = Call { action, secret: None, payload: "", folder: rig.vault.root(), is_withheld };
    let finished = call.make(&Default::default(), &Default::default(), std::future::pending()).await.unwrap();
    assert_eq!(finished.output, format!("PATH={}\n", std::env::var("PATH").unwrap()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_secret_is_read_from_standard_input_and_goes_nowhere_but_the_keychain() {
    let desk = Desk::new();
    let added = desk.json(&["action", "add", "Post", "--url", "https://hook.invalid/a"]);
    let long = "x".repeat(20_000);
    for (piped, cause) in [
        ("\u{feff}Bearer token\r\n", "needs the keychain"),
        ("two\nlines", "one line"),
        ("", "one line"),
        (&long, "limit of 16 KiB"),
    ] {
        desk.write("secret.txt", piped);
        let mut command = desk.command(&["action", "secret", "post", "Authorization"]);
        command.stdin(std::fs::File::open(desk.vault.join("secret.txt")).unwrap());
        crate::support::Running::start(&mut command).finish().fails_with(cause);
    }
    assert_eq!(desk.json(&["action", "list"]), json!([added]));
}
