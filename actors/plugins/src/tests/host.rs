use super::*;
use crate::limits::CALL_TIME_MAX;
use crate::{OpenNote, Permission};

#[tokio::test]
async fn an_undeclared_permission_stops_the_script_even_inside_try() {
    for (function, permission) in [
        ("daybook.notes.list", Permission::ReadNotes),
        ("daybook.notes.search", Permission::ReadNotes),
        ("daybook.notes.find", Permission::ReadNotes),
        ("daybook.notes.read", Permission::ReadNotes),
        ("daybook.openNote", Permission::OpenNote),
        ("daybook.notes.write", Permission::ProposeEdits),
    ] {
        let body =
            format!("try {{ [...{function}('a.md', '')] }} catch {{}} finally {{ return 'carried on' }}");
        assert_eq!(
            run("", &body).await,
            Err(Fault::UndeclaredPermission { function: function.into(), permission })
        );
    }
}

#[tokio::test]
async fn only_a_declared_host_is_fetched_from() {
    let fetch = |url| {
        plugin("hosts = ['API.example.com']", &format!("try {{ return daybook.fetch('{url}') }} catch {{}}"))
    };
    let mut host = SampleHost::default();
    host.pages.insert("https://api.example.com/a".into(), "page".into());
    assert_eq!(call(&fetch("https://api.example.com/a"), "run", &mut host).await.result.unwrap(), "page");
    for url in [
        "https://example.com/",
        "https://more.api.example.com/",
        "https://api.example.com.example.org/",
        "https://api.example.com@example.org/",
        "https://api.example.com:8443/",
        "http://api.example.com/",
        "file:///a.md",
    ] {
        let result = call(&fetch(url), "run", &mut host).await.result;
        assert!(matches!(result, Err(Fault::UndeclaredHost(_))), "{url}");
    }
}

#[tokio::test]
async fn find_refuses_what_no_line_or_every_line_would_hold() {
    for texts in ["''", "[]", "7", r"'a\nb'", "Array(21).fill('a')"] {
        let result = run("permissions = ['read-notes']", &format!("[...daybook.notes.find({texts})]")).await;
        assert!(result.unwrap_err().to_string().contains("find: give"), "{texts}");
    }
}

#[tokio::test]
async fn a_refusal_by_the_host_can_be_caught() {
    let body = "try { daybook.notes.read('gone.md') } catch (error) { return error.message }";
    assert_eq!(run("permissions = ['read-notes']", body).await.unwrap(), "gone.md does not exist.");
}

#[tokio::test]
async fn the_selection_indexes_the_text_as_javascript_counts() {
    let body =
        "const { text, selection } = daybook.openNote(); return text.slice(selection.start, selection.end)";
    let note =
        OpenNote {
            path: "a.md".into(), before: "😀é ".into(), selected: "this".into(), after: ".".into()
        };
    let mut host = SampleHost { open_note: Some(note), ..SampleHost::default() };
    assert_eq!(
        call(&plugin("permissions = ['open-note']", body), "run", &mut host).await.result.unwrap(),
        "this"
    );
}

#[tokio::test]
async fn writes_and_fetches_are_counted_and_a_panel_cannot_write() {
    let keys = "permissions = ['propose-edits']\nhosts = ['example.com']\n[[panel]]\nid = 'p'\nname = 'P'\nfunction = 'run'";
    let (write, fetch) = (
        "for (;;) daybook.notes.write('a.md', '')",
        "for (;;) try { daybook.fetch('https://example.com') } catch {}",
    );
    assert_eq!(run(keys, write).await, Err(Fault::WriteLimit));
    assert_eq!(run(keys, fetch).await, Err(Fault::FetchLimit));
    assert_eq!(
        call(&plugin(keys, write), "p", &mut SampleHost::default()).await.result,
        Err(Fault::PanelWrote)
    );
}

#[tokio::test]
async fn the_log_survives_a_fault_and_is_bounded() {
    let body = "console.log('at', { step: 1 }); console.log('é'.repeat(1e5)); console.log('more'); throw 1";
    let log = call(&plugin("", body), "run", &mut SampleHost::default()).await.log;
    assert!(log.starts_with("at {\"step\":1}\né") && log.len() <= crate::limits::LOG_BYTES_MAX);
}

#[tokio::test]
async fn writes_are_limited_in_size_all_together() {
    let body = "for (const path of ['a.md', 'b.md']) daybook.notes.write(path, 'x'.repeat((8 << 20) + 1))";
    let (plugin, mut host) = (plugin("permissions = ['propose-edits']", body), SampleHost::default());
    let outcome = plugin.call_within(CALL_TIME_MAX, &plugin.manifest().actions[0], "", &mut host).await;
    assert_eq!((outcome.result, host.written.len()), (Err(Fault::WriteLimit), 1));
}
