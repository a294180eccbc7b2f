use super::*;
use crate::{OpenNote, examples};

async fn contents(text: &str) -> Result<String, String> {
    let note = OpenNote { path: "a.md".into(), after: text.into(), ..OpenNote::default() };
    let mut host = SampleHost { open_note: Some(note), ..SampleHost::default() };
    let message = call(&examples()[1], "update", &mut host).await.result.unwrap();
    host.written.remove("a.md").ok_or(message)
}

#[tokio::test]
async fn open_tasks_puts_what_is_due_first_and_skips_code() {
    let mut host = vault(&[
        ("Garden.md", "- [ ] Water\n- [x] Sow\n```\n- [ ] code\n```\n  1. [ ] Repot due: 2020-01-05\n- [ ] "),
        ("Plans/Q1.md", "> * [ ] Book 📅 2999-01-01\n"),
    ]);
    assert_eq!(
        call(&examples()[0], "tasks", &mut host).await.result.unwrap(),
        "3 open tasks\n\n### Due\n\n- [ ] Repot due: 2020-01-05 ([[Garden]])\n\n### [[Garden]]\n\n- [ ] Water\n\n### [[Plans/Q1]]\n\n- [ ] Book 📅 2999-01-01"
    );
    assert!(
        call(&examples()[0], "list", &mut host).await.result.unwrap().starts_with("given\n\n3 open tasks")
    );
}

#[tokio::test]
async fn open_tasks_says_how_many_it_left_out() {
    let mut host =
        vault(&[("Many.md", &"- [ ] One more\n".repeat(305)), ("Zoo.md", "- [ ] Feed due: 2020-01-05")]);
    let page = call(&examples()[0], "tasks", &mut host).await.result.unwrap();
    assert!(page.starts_with("306 open tasks\n\n### Due\n\n- [ ] Feed") && page.ends_with("And 6 more."));
}

#[tokio::test]
async fn a_table_of_contents_goes_under_the_title_and_is_updated_in_place() {
    let (head, body) =
        ("---\n# comment\n---\n# Trip\n", "\n## Pack\n```\n# code\n```\n#### Shoes ##\n## Go\n");
    let list =
        "\n<!-- contents -->\n- [[#Pack|Pack]]\n  - [[#Shoes|Shoes]]\n- [[#Go|Go]]\n<!-- /contents -->\n";
    let first = contents(&[head, body].concat()).await.unwrap();
    assert_eq!(first, [head, list, body].concat());
    assert_eq!(contents(&first).await.unwrap_err(), "The table of contents is up to date.");
    assert_eq!(contents(&first.replace("## Go", "## Leave")).await.unwrap(), first.replace("Go", "Leave"));
    assert_eq!(contents("# Only a title").await.unwrap_err(), "This note has no headings to list.");
}
