use super::{COMPOSED, DECOMPOSED, Scratch, note};
use crate::{Link, LinkTarget, Tree, sample};

fn leads_to(from: &str, link: &Link) -> String {
    let cafe = format!("{DECOMPOSED}.md");
    let notes = [
        "Plan.md",
        "Work/Plan.md",
        "Work/Q1/Goals.md",
        "Home/Goals.md",
        "Home/Deep/Work/Plan.md",
        "Home/My v1.2.md",
        &cafe,
    ];
    let folders = ["Work", "Work/Q1", "Home", "Home/Deep", "Home/Deep/Work"].map(super::folder);
    match Tree::new(folders, notes.map(note)).resolve(&note(from), link) {
        Some(LinkTarget::Note(path)) => path.to_string(),
        Some(LinkTarget::Missing(path)) => format!("new {path}"),
        None => "nothing".into(),
    }
}

#[test]
fn a_wikilink_leads_to_the_nearest_note_of_its_name() {
    for (from, link, expected) in [
        ("a.md", "plan", "Plan.md"),
        ("Work/a.md", "PLAN#Risks|the plan", "Work/Plan.md"),
        ("Work/a.md", "Plan\\|in a table", "Work/Plan.md"),
        ("Work/a.md", "/Plan", "Plan.md"),
        ("Work/a.md", "Goals.md", "Work/Q1/Goals.md"),
        ("a.md", " Goals ", "Home/Goals.md"),
        ("Home/Deep/a.md", "work/plan", "Work/Plan.md"),
        ("Home/a.md", "Q1/Goals", "Work/Q1/Goals.md"),
        ("Work/Q1/a.md", "../Plan", "Work/Plan.md"),
        ("a.md", "My v1.2", "Home/My v1.2.md"),
        ("a.md", COMPOSED, &format!("{DECOMPOSED}.md")),
        ("Work/a.md", "#Risks", "Work/a.md"),
        ("Work/a.md", "Unwritten", "new Work/Unwritten.md"),
        ("Work/a.md", "1/Goals", "new 1/Goals.md"),
        ("a.md", "photo.PNG", "nothing"),
        ("a.md", "../Plan", "nothing"),
        ("a.md", ".git/config", "nothing"),
    ] {
        assert_eq!(leads_to(from, &Link::wiki(link)), expected, "[[{link}]] in {from}");
    }
}

#[test]
fn a_markdown_link_is_relative_to_its_note_first() {
    for (from, link, expected) in [
        ("Home/Deep/a.md", "Work/Plan.md", "Home/Deep/Work/Plan.md"),
        ("Work/a.md", "../Home/My%20v1.2.md#top", "Home/My v1.2.md"),
        ("Work/a.md", "Home/Goals.md", "Home/Goals.md"),
        ("Work/a.md", "./Goals.md", "new Work/Goals.md"),
        ("a.md", "%2e%2e/Plan.md", "nothing"),
    ] {
        assert_eq!(leads_to(from, &Link::markdown(link).unwrap()), expected, "({link}) in {from}");
    }
    for url in ["https://example.com/Plan.md", "mailto:a@example.com", "//example.com"] {
        assert_eq!(Link::markdown(url), None);
    }
}

#[test]
fn a_link_finds_its_heading_or_block_whatever_the_line_endings() {
    let clean = "---\n# Notes\n---\n```\n# Notes\n```\n# Q1: Goals #\n## Notes\nOther\n===\n### Notes\nA line ^ab1\nB ^ab\n";
    for text in [clean.into(), format!("\u{feff}{}", clean.replace('\n', "\r\n"))] {
        let line = |link| Link::wiki(link).offset_in(&text).and_then(|offset| text[offset..].lines().next());
        assert_eq!(line("a#notes"), Some("## Notes"));
        assert_eq!(line("a#q1-goals"), Some("# Q1: Goals #"));
        assert_eq!(line("a#Other#Notes"), Some("### Notes"));
        assert_eq!(line("a#^ab"), Some("B ^ab"));
        assert_eq!((line("a#Absent"), line("a")), (None, None));
    }
}

#[test]
fn every_link_in_the_sample_vault_leads_somewhere() {
    let scratch = Scratch::with(&[]);
    let tree = sample::create(scratch.vault.root()).unwrap().tree();
    for path in tree.notes() {
        for rest in scratch.text(path.as_str()).split("[[").skip(1) {
            let inner = rest.split_once("]]").unwrap().0;
            let link = Link::wiki(inner);
            let Some(LinkTarget::Note(target)) = tree.resolve(path, &link) else {
                panic!("[[{inner}]] in {path}")
            };
            assert_eq!(link.offset_in(&scratch.text(target.as_str())).is_some(), inner.contains('#'));
        }
    }
}
