use serde_json::{Value, json};

use super::{COMPOSED, DECOMPOSED, Scratch, folder, note};
use crate::tools::{self, Access, CONTEXT_CHARS_MAX, Outcome, Scope};

impl Scratch {
    pub(super) fn call(&self, tool: &str, arguments: Value, access: &Access) -> Result<Outcome, String> {
        self.vault.call(tool, &arguments.to_string(), access).map_err(|error| error.to_string())
    }

    pub(super) fn answer(&self, tool: &str, arguments: Value, access: &Access) -> Value {
        match self.call(tool, arguments, access) {
            Ok(Outcome::Answer { json, .. }) => serde_json::from_str(&json).unwrap(),
            other => panic!("{other:?}"),
        }
    }

    /// Every page of a tool's answer.
    fn pages(&self, tool: &str, mut arguments: Value) -> Vec<Value> {
        let mut pages = vec![self.answer(tool, arguments.clone(), &Access::default())];
        while let Some(next) = pages.last().unwrap().get("next") {
            arguments["cursor"] = next.clone();
            pages.push(self.answer(tool, arguments.clone(), &Access::default()));
        }
        pages
    }
}

pub(super) fn only(path: &str, may_create: bool) -> Access {
    Access { scope: Scope::Notes { paths: vec![note(path)], may_create }, ..Access::default() }
}

#[test]
fn answers_have_the_published_shapes() {
    let scratch = Scratch::with(&[("a/1.md", "\u{feff}A cat\r\n"), ("ab/2.md", "")]);
    let answer = |tool, arguments| scratch.answer(tool, arguments, &Access::default());
    assert_eq!(
        answer("list_notes", json!({"folder": "a/", "cursor": null})),
        json!({"notes": [{"path": "a/1.md"}]})
    );
    assert_eq!(answer("read_note", json!({"path": "a/1.md", "cursor": ""})), json!({"text": "A cat\r\n"}));
    assert_eq!(
        answer("search_notes", json!({"query": "cat", "limit": "5"})),
        json!({"results": [{"path": "a/1.md", "snippet": "A cat"}]})
    );
    let listed = scratch.vault.call("list_notes", "", &Access::default()).unwrap();
    assert!(matches!(listed, Outcome::Answer { summary, .. } if summary == "2 notes"));
}

#[test]
fn pages_add_up_to_the_whole_and_never_split_a_character() {
    let text = format!("{}{}", "猫".repeat(30_000), "a line\n".repeat(10_000));
    let scratch = Scratch::with(&[("long.md", &text)]);
    (0..600).for_each(|number| scratch.put(&format!("many/{number}.md"), ""));

    let pages = scratch.pages("read_note", json!({"path": "long.md"}));
    assert!(pages.len() > 2);
    assert_eq!(pages.iter().map(|page| page["text"].as_str().unwrap()).collect::<String>(), text);
    let lists = scratch.pages("list_notes", json!({}));
    let notes = lists.iter().flat_map(|page| page["notes"].as_array().unwrap());
    assert_eq!(notes.map(|entry| entry["path"].as_str().unwrap()).collect::<Vec<_>>(), scratch.files());

    scratch.put("long.md", text.replace('猫', "犬"));
    let stale =
        scratch.call("read_note", json!({"path": "long.md", "cursor": pages[0]["next"]}), &Access::default());
    assert!(stale.unwrap_err().contains("Start again without a cursor"));
}

#[test]
fn a_wrong_call_is_told_how_to_correct_itself() {
    let scratch = Scratch::with(&[("Plans/Budget.md", "")]);
    scratch.put("old.md", b"\xff");
    for (tool, arguments, expected) in [
        ("delete_note", "{}", "The note tools are: list_notes, search_notes, read_note"),
        ("read_note", r#"{"path": "a"#, "not valid JSON"),
        ("read_note", "[]", "not an object"),
        ("read_note", r#"{"path": null}"#, "`path` is missing. Call read_note(path, cursor?)"),
        ("read_note", r#"{"path": 1}"#, "`path` must be a string"),
        ("read_note", r#"{"file": "a.md"}"#, "no argument `file`"),
        ("read_note", r#"{"path": "Plans/Budget"}"#, "ends in .md"),
        ("read_note", r#"{"path": "budget.md"}"#, "Did you mean Plans/Budget.md?"),
        ("read_note", r#"{"path": "../a.md"}"#, "relative to it"),
        ("read_note", r#"{"path": "old.md"}"#, "not UTF-8"),
        ("list_notes", r#"{"folder": "Absent"}"#, "no folder Absent"),
        ("list_notes", r#"{"cursor": "2"}"#, "without a cursor"),
        ("search_notes", r#"{"query": " "}"#, "`query` is empty"),
        ("search_notes", r#"{"query": "a", "limit": -1}"#, "1 or more"),
    ] {
        let message = scratch.vault.call(tool, arguments, &Access::default()).unwrap_err().to_string();
        assert!(message.contains(expected), "{tool} {arguments}: {message}");
    }
}

#[cfg(unix)]
#[test]
fn a_folder_hidden_from_the_assistant_is_out_of_reach_by_every_road() {
    let secret = format!("{DECOMPOSED}/Secret.md");
    let scratch =
        Scratch::with(&[(&secret, "word"), ("Real/b.md", "word"), (&format!("{COMPOSED}s/open.md"), "word")]);
    scratch.link("note.md", &secret);
    scratch.link("door", DECOMPOSED);
    scratch.link("Alias", "Real");
    let access = Access { hidden: vec![folder(COMPOSED), folder("Alias")], ..Access::default() };

    let absolute = scratch.at(&secret).display().to_string();
    let (shouted, absent) = (secret.to_uppercase(), format!("x/../{COMPOSED}/absent.md"));
    for path in
        [&secret, &shouted, &absent, &absolute, "note.md", "door/Secret.md", "door/absent.md", "Real/b.md"]
    {
        let message = scratch.call("read_note", json!({"path": path}), &access).unwrap_err();
        assert!(message.contains("hides from the assistant"), "{path}: {message}");
    }
    assert!(scratch.call("list_notes", json!({"folder": "door"}), &access).is_err());
    assert!(scratch.vault.note_context(&note(&secret), &access).is_err());
    assert!(!scratch.call("read_note", json!({"path": "secr.md"}), &access).unwrap_err().contains("Secret"));
    let open = format!("{COMPOSED}s/open.md");
    assert_eq!(scratch.answer("list_notes", json!({}), &access), json!({"notes": [{"path": open}]}));
    assert_eq!(
        scratch.answer("search_notes", json!({"query": "word", "limit": 1}), &access)["results"][0]["path"],
        open
    );
}

#[test]
fn a_narrowed_scope_reaches_its_notes_and_tells_nothing_of_others() {
    let scratch = Scratch::with(&[("mine.md", "text"), ("other.md", ""), ("dir.md/a.md", "")]);
    let access = only("mine.md", false);
    assert_eq!(scratch.answer("read_note", json!({"path": "./mine.md"}), &access), json!({"text": "text"}));
    let refusal = scratch.call("list_notes", json!({}), &access);
    assert!(refusal.as_ref().unwrap_err().contains("only the notes that the user attached: mine.md"));
    assert_eq!(scratch.call("search_notes", json!({"query": "a"}), &access), refusal);
    for path in ["other.md", "absent.md", "dir.md", "../a.md"] {
        assert_eq!(scratch.call("read_note", json!({"path": path}), &access), refusal);
    }
}

#[test]
fn any_call_gets_a_one_line_title() {
    assert_eq!(tools::describe("read_note", r#"{"path": "Plans/Q1.md"}"#), "Read Plans/Q1.md");
    assert_eq!(tools::describe("search_notes", r#"{"query": "a\nb"}"#), "Search for a b");
    assert_eq!(tools::describe("list_notes", "{"), "List notes");
    assert_eq!(tools::describe(&"x".repeat(500), "").chars().count(), 121);
}

#[test]
fn a_note_as_context_is_cut_by_characters_and_says_so() {
    let full = "猫".repeat(CONTEXT_CHARS_MAX);
    let scratch = Scratch::with(&[("full.md", &full), ("over.md", &format!("{full}!"))]);
    for (path, is_cut) in [("full.md", false), ("over.md", true)] {
        let excerpt = scratch.vault.note_context(&note(path), &Access::default()).unwrap();
        assert_eq!((excerpt.text, excerpt.is_cut), (full.clone(), is_cut));
    }
}
