use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use daybook_connectors::fetch::{FetchError, Internet, SystemInternet};
use daybook_network::Transport;
use daybook_notes::NotePath;
use daybook_scenario::{Answer, Site};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::{Response, Url};

use super::*;

const NOTES: &str = "permissions = ['read-notes', 'open-note', 'propose-edits']";
const HOSTS: &str = "hosts = ['news.invalid', 'inside.invalid']";

/// Every name but one seems public, and every connection goes to the site on loopback.
struct Web {
    site: Site,
    looked_up: Mutex<Vec<String>>,
    /// Overwritten during each look-up, as if by another program.
    note: PathBuf,
}

impl Internet for Web {
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>> {
        self.looked_up.lock().unwrap().push(name.into());
        std::fs::write(&self.note, "Typed meanwhile\n").unwrap();
        async move { vec![if name == "inside.invalid" { [10, 0, 0, 1] } else { [93, 184, 215, 14] }.into()] }
            .boxed()
    }

    fn get<'a>(
        &'a self,
        url: &'a Url,
        _: Vec<IpAddr>,
        transport: &'a Transport,
    ) -> BoxFuture<'a, Result<Response, FetchError>> {
        let mut url = url.clone();
        url.set_port(Some(self.site.port())).unwrap();
        async move { SystemInternet.get(&url, vec![[127, 0, 0, 1].into()], transport).await }.boxed()
    }
}

async fn online(answer: Answer) -> (Rig, Arc<Web>) {
    let (mut rig, site) = (Rig::new().await, Site::secure("news.invalid", move |_| answer.clone()));
    rig.write("ca.pem", site.certificate());
    let web = Arc::new(Web { site, looked_up: Mutex::default(), note: rig.vault.root().join("Plan.md") });
    rig.world.internet = web.clone();
    rig.restart().await;
    let ca_file = Some(rig.vault.root().join("ca.pem"));
    rig.engine.update_settings(|settings| settings.routes.ca_file = ca_file).await.unwrap();
    (rig, web)
}

fn in_view(path: &str, selected: Option<std::ops::Range<usize>>) -> Option<NoteInView> {
    Some(NoteInView { path: NotePath::new(path).unwrap(), selected })
}

#[tokio::test]
async fn hidden_folders_and_other_files_are_out_of_reach() {
    let rig = Rig::new().await;
    for folder in ["Private", ".config"] {
        std::fs::create_dir(rig.vault.root().join(folder)).unwrap();
    }
    for path in ["Private/a.md", ".config/a.md", "a.txt"] {
        rig.write(path, "secret");
    }
    rig.engine.hide_folder(&rig.vault, "Private").await.unwrap();
    let body = "const works = (use) => { try { use(); return true } catch { return false } };
        const paths = ['Private/a.md', 'private/new.md', '.config/a.md', 'a.txt', '../outside.md'];
        const { list, search, find, read, write } = daybook.notes;
        const reached = paths.filter((path) => works(() => read(path)) || works(() => write(path, 'x')));
        return JSON.stringify([list(), search('secret'), [...find('secret')], reached, daybook.openNote()])";
    install(&rig, NOTES, body).await;
    let result = rig.engine.call_plugin(command(&rig, in_view("Private/a.md", None)).await).await.unwrap();
    assert_eq!((result.text.unwrap().as_str(), result.proposals), (r#"[["Plan.md"],[],[],[],null]"#, vec![]));
}

#[tokio::test]
async fn find_gives_each_line_once_and_in_order_however_many_pages_that_takes() {
    let rig = Rig::new().await;
    rig.write("A.md", "\u{feff}猫 and dog, dog\r\nbird\r\nDog\r\ndog\r\n猫");
    for path in ["B.md", "C.md", "D.md"] {
        rig.write(path, &format!("{}dog\n", " ".repeat(400 << 10)));
    }
    let body = "const found = [...daybook.notes.find(['dog', '猫'])];
        return JSON.stringify([found[0].lines, found.map((note) => note.path).join()])";
    assert_eq!(
        run(&rig, NOTES, body).await.text.unwrap(),
        r#"[["猫 and dog, dog","dog","猫"],"A.md,B.md,C.md,D.md"]"#
    );
}

#[tokio::test]
async fn a_write_changes_only_its_own_bytes_and_only_once_it_is_accepted() {
    let (rig, before) = (Rig::new().await, "\u{feff}# Café\r\n\r\nloud words\r\nlast");
    rig.write("Plan.md", before);
    let body = "const { path, text, selection } = daybook.openNote();
        daybook.notes.write(path, text.slice(0, selection.start) + selection.text.toUpperCase() + '\\nnew' + text.slice(selection.end))";
    install(&rig, NOTES, body).await;
    let start = before.find("loud").unwrap();
    let result = rig
        .engine
        .call_plugin(command(&rig, in_view("Plan.md", Some(start..start + 4))).await)
        .await
        .unwrap();
    assert_eq!(rig.plan(), before);
    rig.engine.accept(result.proposals[0], vec![]).await.unwrap();
    assert_eq!(rig.plan(), before.replace("loud", "LOUD\r\nnew"));
    let history = rig.engine.note_history(&rig.vault, &NotePath::new("Plan.md").unwrap()).await.unwrap();
    assert!(history.entries[0].account().starts_with("Plugin (Trial), accepted by you"));
}

#[tokio::test]
async fn a_write_cannot_undo_what_changed_since_the_plugin_read_the_note() {
    let (rig, _web) = online(Answer::Status(200, "News".into())).await;
    let body = "daybook.notes.write('Plan.md', daybook.notes.read('Plan.md') + daybook.fetch('https://news.invalid/'))";
    let result = run(&rig, &format!("{NOTES}\n{HOSTS}"), body).await;
    assert!(result.text.unwrap_err().contains("Plan.md has changed since it was read"));
}

#[tokio::test]
async fn a_fetch_and_its_redirects_stay_on_declared_public_hosts() {
    let redirect = |to: &str| Answer::Redirect(to.into());
    for (answer, expected, names) in [
        (Answer::Status(200, "Headlines".into()), "Headlines", "news.invalid"),
        (redirect("https://other.invalid/"), "not among the hosts", "news.invalid"),
        (redirect("http://news.invalid/"), "not among the hosts", "news.invalid"),
        (redirect("https://inside.invalid/"), "not on the public internet", "news.invalid inside.invalid"),
    ] {
        let (rig, web) = online(answer).await;
        let result = run(&rig, HOSTS, "return daybook.fetch('https://news.invalid/')").await;
        let (Ok(text) | Err(text)) = result.text;
        assert!(text.contains(expected), "{text}");
        assert_eq!(web.looked_up.lock().unwrap().join(" "), names);
    }
}
