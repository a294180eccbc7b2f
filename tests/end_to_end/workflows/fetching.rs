use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use daybook_connectors::fetch::{FetchError, Internet, SystemInternet};
use daybook_network::Transport;
use daybook_scenario::{Answer, Reply, Site};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use reqwest::{Response, Url};

use super::{note, region, run, states};
use crate::support::{Rig, contains};

const HOST: &str = "news.invalid";

/// [`HOST`] seems public and any other name private. Every connection goes to loopback.
struct Loopback;

impl Internet for Loopback {
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Vec<IpAddr>> {
        async move { vec![if name == HOST { [93, 184, 215, 14] } else { [10, 0, 0, 1] }.into()] }.boxed()
    }

    fn get<'a>(
        &'a self,
        url: &'a Url,
        _: Vec<IpAddr>,
        transport: &'a Transport,
    ) -> BoxFuture<'a, Result<Response, FetchError>> {
        SystemInternet.get(url, vec![Ipv4Addr::LOCALHOST.into()], transport)
    }
}

/// A rig, and a workflow that sums up the site's `/start` in a note.
async fn monitoring(site: &Site) -> (Rig, String) {
    let mut rig = Rig::new().await;
    rig.world.internet = Arc::new(Loopback);
    rig.restart().await;
    rig.write("ca.pem", site.certificate());
    let ca_file = Some(rig.vault.root().join("ca.pem"));
    rig.engine.update_settings(|settings| settings.routes.ca_file = ca_file).await.unwrap();
    let file = format!(
        "name = 'Monitor'\n\
         [[step]]\nid = 'goal'\nkind = 'goal'\ntext = 'Keep up'\n\
         [[step]]\nid = 'page'\nkind = 'fetch'\nafter = ['goal']\nurl = 'https://{HOST}:{}/start'\n\
         [[step]]\nid = 'sum'\nkind = 'ai'\nafter = ['page']\nwith = 'openai'\ninstructions = 'Sum it up.'\n\
         [[step]]\nid = 'save'\nkind = 'write-note'\nafter = ['sum']\npath = 'notes/news.md'\n\
         [[step]]\nid = 'review'\nkind = 'final-review'",
        site.port()
    );
    (rig, file)
}

#[tokio::test]
async fn a_fetched_page_reaches_the_model_as_text_and_is_not_stored() {
    let site = Site::secure(HOST, |visit| match visit.path.as_str() {
        "/start" => Answer::Redirect("/page".into()),
        _ => Answer::Status(200, "<script>track()</script><h1>Page-marker</h1>".into()),
    });
    let (rig, file) = monitoring(&site).await;
    rig.provider.push(Reply::saying("Nothing new."));
    let ran = run(&rig, &file).await;
    assert_eq!(states(&ran), "done done done done done", "{}", ran.account());
    assert!(rig.last_messages().concat().contains(r##""text":"# Page-marker""##));
    assert_eq!(note(&rig, "notes/news.md"), Some(region("Nothing new.")));
    assert!(rig.storage.files().values().all(|bytes| !contains(bytes, "-marker") && !contains(bytes, HOST)));
}

#[tokio::test]
async fn a_redirect_to_a_private_address_fails_the_run_before_a_model_is_asked() {
    let site = Site::secure(HOST, |_| Answer::Redirect("https://inner.invalid/".into()));
    let (rig, file) = monitoring(&site).await;
    let ran = run(&rig, &file).await;
    assert_eq!(states(&ran), "done failed not-started not-started not-started");
    assert!(ran.account().contains("10.0.0.1"), "{}", ran.account());
    assert_eq!(rig.provider.requests().len(), 0);
}
