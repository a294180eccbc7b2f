//! What Daybook adds to a turn, against a provider on loopback that answers at once.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use daybook_bench::{Table, percentile, time};
use daybook_engine::{Ask, Engine, World};
use daybook_model::Draft;
use daybook_scenario::{Reply, ScriptedProvider};

const CONVERSATIONS: usize = 20;
const TURNS_EACH: usize = 15;

pub async fn measure(folder: &Path, table: &mut Table) -> Result<()> {
    let engine = Engine::open(&folder.join("turns"), World::default()).await?;
    let vault = engine.open_vault(tempfile::tempdir_in(folder)?.keep()).await?;
    let provider = ScriptedProvider::start();
    provider.otherwise(|_| (0..40).fold(Reply::new(), |reply, _| reply.text("some words ")));

    let mut turns = Vec::new();
    for route in ["openai", "anthropic", "local"].into_iter().cycle().take(CONVERSATIONS) {
        let conversation = engine.new_conversation();
        let mut feed = engine.transcript(conversation).await?;
        for _ in 0..TURNS_EACH {
            let draft = Draft { text: "What is left to do this week?".into(), ..Draft::default() };
            let ask = Ask {
                route: Some(route.parse()?),
                variables: provider.variables().into_iter().collect(),
                ..Ask::new(conversation, vault.clone(), draft)
            };
            let sent = Instant::now();
            engine.send(ask).await?;
            let transcript = feed.idle().await;
            turns.push((sent, Instant::now()));
            ensure!(transcript.turns.last().is_some_and(|turn| turn.remembered), "a turn did not complete");
        }
    }

    let (mut first, mut later, mut saved) = (Vec::new(), Vec::new(), Vec::new());
    for (index, ((sent, ended), request)) in turns.into_iter().zip(provider.requests()).enumerate() {
        if index % TURNS_EACH == 0 { &mut first } else { &mut later }.push(request.arrived - sent);
        saved.push(ended - request.finished.context("a reply was not finished")?);
    }
    let mut row = |work, samples: &[Duration], target| {
        let worst = format!("99th percentile {}", time(percentile(samples, 99)));
        table.row([work, &time(percentile(samples, 50)), &worst, "", target]);
    };
    row("Turn: send to request (median)", &later, "3ms");
    row("… the first of a conversation", &first, "3ms");
    row("Turn: last token to saved (median)", &saved, "5ms");
    engine.close().await;
    Ok(())
}
