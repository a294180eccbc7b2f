use super::{DAILY_PLAN, daily_plan};
use crate::limits::{FILE_BYTES_MAX, STEPS_MAX};
use crate::{Field, GMAIL_DRAFT, Point, Starter, StepKind, Workflow, file};

#[track_caller]
fn refused(from: &str, to: &str) -> String {
    assert!(DAILY_PLAN.contains(from));
    file::import(&DAILY_PLAN.replacen(from, to, 1)).unwrap_err().to_string()
}

#[test]
fn each_mistake_is_refused_with_its_line_and_step() {
    let cases = [
        ("instructions =", "instrutcions =", "Line 13, step `plan`: Unknown field `instrutcions`."),
        (r#"["goal"]"#, r#"["goal", "save"]"#, "Line 11, step `plan`: It is part of a cycle (plan, save)."),
        ("after = [\"plan\"]\n", "", "Line 17, step `save`: It is unreachable"),
        ("{{date}}", "{{dat}}", "Line 21, step `save`: `{{dat}}` is not a placeholder. Use {{date}},"),
        ("{{date}}", "{{date}", "Line 21, step `save`: The braces do not pair up."),
        ("notes/", "notes/../", "Line 21, step `save`: A name in the path cannot"),
        ("notes/", "/etc/", "Line 21, step `save`: The path must start with notes/"),
        (r#"["plan"]"#, r#"["plam"]"#, "Line 20, step `save`: It follows `plam`, but there is no such"),
        (r#"["plan"]"#, r#""plan""#, "Line 20, step `save`: `after` must be a list"),
        (r#""write-note""#, r#""write""#, "Line 19, step `save`: `kind` is “write”, but must be one of"),
        ("anthropic", "antropic", "Line 12, step `plan`: `with` has an unknown route"),
        (r#"id = "review""#, r#"id = "Goal""#, "Line 23, step `goal`: Another step has the same ID."),
        ("name =", "nmae =", "Line 1: Unknown field `nmae`."),
        (r#""Plan my day""#, "Plan my day", "Line 6: This is not valid TOML"),
    ];
    for (from, to, expected) in cases {
        let message = refused(from, to);
        assert!(message.starts_with(expected), "{to}: {message}");
    }
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let untidy = DAILY_PLAN
        .replace("[[step]]", "[[ Step ]]  ")
        .replace("kind = \"ai\"", "Kind = \" AI \"")
        .replace("[\"goal\"]", "[\" Goal\", \"goal\"]")
        .replace("anthropic", "Anthropic ")
        .replace('\n', "\r\n");
    assert_eq!(file::import(&format!("\u{feff}{untidy}")), Ok(daily_plan()));
}

#[test]
fn an_export_imports_as_the_same_workflow() {
    let mut everything = daily_plan();
    for kind in [StepKind::Fetch, StepKind::Action, StepKind::Terminal, StepKind::CodingAgent] {
        let added = everything.add(kind, Point { x: -5, y: 7 }).unwrap();
        everything.connect(&super::id("plan"), &added).unwrap();
        let step = everything.step_mut(&added).unwrap();
        step.choose_action(GMAIL_DRAFT, "Create draft", "In Gmail");
        *step.text_mut(Field::Name).unwrap() = "\"Quoted\" \\ '''\n\"\"\"ü".to_owned();
    }
    for workflow in Starter::ALL.map(Starter::workflow).into_iter().chain([everything]) {
        assert_eq!(file::import(&file::export(&workflow)).as_ref(), Ok(&workflow));
        assert_eq!(Workflow::from_stored(&workflow.to_stored()), Some(workflow));
    }
}

#[test]
fn a_stored_draft_keeps_fields_from_a_newer_version() {
    let stored = daily_plan().to_stored().replace(r#""name":"#, r#""colour":{"hue":3},"name":"#);
    let mut draft = Workflow::from_stored(&stored).unwrap();
    draft.tidy();
    assert_eq!(draft.to_stored().matches(r#""colour":{"hue":3}"#).count(), 5);
}

#[test]
fn a_file_past_a_limit_is_refused() {
    let huge = file::import(&" ".repeat(FILE_BYTES_MAX + 1)).unwrap_err();
    assert_eq!(huge.to_string(), "Line 1: A workflow file can be at most 2 MiB.");
    let long = file::import(&"[[step]]\n".repeat(STEPS_MAX + 1)).unwrap_err();
    assert_eq!(long.to_string(), "Line 201: A workflow can have at most 200 steps.");
}
