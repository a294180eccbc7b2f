//! `daybook ask`: one turn, streamed.

mod follower;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use daybook_engine::{Ask, Audience, Engine, ImageSource, TranscriptFeed};
use daybook_model::approval::Status;
use daybook_model::build::Purpose;
use daybook_model::image_lease::{Image, TURN_IMAGES_MAX};
use daybook_model::turn::{self, Outcome};
use daybook_model::{ConversationId, Draft, Refusal};
use daybook_notes::Vault;
use daybook_projections::{Transcript, TurnView};
use serde_json::json;

use super::{agent, find_note, review, terminal, thread};
use crate::arguments;
use crate::console::Console;
use crate::protocol::Exit;
use crate::render;
use follower::Follower;

pub struct Ended {
    pub transcript: Transcript,
    pub turn: Arc<TurnView>,
}

pub async fn run(engine: &Engine, arguments: arguments::Ask, console: &Console) -> anyhow::Result<Exit> {
    let vault = engine.open_vault(&arguments.vault.folder).await?;
    let feed = match &arguments.thread {
        Some(typed) => thread::open(engine, typed).await?,
        None => engine.transcript(engine.new_conversation()).await?,
    };
    let Ended { transcript, turn } =
        take_turn(engine, Purpose::Assistant, feed, vault, arguments, console).await?;
    Ok(conclude(&transcript, &turn, console))
}

/// Streams one turn to its end, and says what went wrong with it if anything did.
pub async fn take_turn(
    engine: &Engine,
    purpose: Purpose,
    mut feed: TranscriptFeed,
    vault: Vault,
    arguments: arguments::Ask,
    console: &Console,
) -> anyhow::Result<Ended> {
    anyhow::ensure!(
        feed.current().purpose == purpose,
        "The Assistant's threads go on with `daybook ask --thread`, and plugin drafts with `daybook plugin build --draft`."
    );
    let notes =
        arguments.notes.iter().map(|typed| Ok(find_note(&vault, &console.folder, typed)?.to_string()));
    let notes = notes.collect::<anyhow::Result<_>>()?;
    agent::get_ready(engine, purpose, arguments.route.as_ref(), &vault, console).await?;
    let images = attach(engine, feed.current().id, &arguments.images, console).await?;
    let draft = Draft { text: arguments.prompt, notes, images, ..Draft::default() };
    let ask = Ask {
        policy: arguments.policy,
        variables: if arguments.route.is_some() {
            console.variables.clone()
        } else {
            console.variables.own()
        },
        route: arguments.route,
        unattended: console.gone.child_token(),
        ..Ask::new(feed.current().id, vault, draft)
    };
    let unattended = ask.unattended.clone();
    if !console.interactive {
        unattended.cancel();
    }
    let mut outputs = engine.command_output(Audience::Conversation(ask.conversation));
    let turn = engine.send(ask).await.map_err(super::key::explain)?;

    let mut follower = Follower::new(console, turn);
    let mut transcript = feed.current();
    let mut stopping = false;
    while !follower.show(&transcript)?.has_ended() {
        if let Some(id) = follower.question(&transcript)
            && !unattended.is_cancelled()
            && !review::ask_about(engine, id, console).await?
            && !console.interrupted.is_cancelled()
        {
            unattended.cancel();
        }
        transcript = tokio::select! {
            biased;
            // Nobody was asked about this command, or it was accepted elsewhere.
            Some((command, output)) = outputs.recv() => {
                follower.end_line();
                console.progress(terminal::describe(&command, console.paint));
                let stop = async { drop(engine.stop(transcript.id).await) };
                terminal::show(output, console, false, stop).await;
                transcript
            }
            transcript = next(&mut feed, engine, console, &mut stopping) => transcript?,
        };
    }
    let turn = transcript.turn(turn).ok_or(Refusal::ConversationErased)?.clone();
    match (&turn.detail, turn.status()) {
        (Some(detail), _) => console.progress(render::error(&anyhow::anyhow!("{detail}"))),
        (None, turn::Status::Ended(Outcome::Completed)) => {}
        (None, status) => console.progress(format!("{}.\n", status.label())),
    }
    let advice = engine.overview().agent(transcript.id).and_then(|state| agent::advice(state));
    if let Some(advice) = advice.filter(|_| turn.detail.is_some()) {
        console.progress(advice + "\n");
    }
    Ok(Ended { transcript, turn })
}

fn conclude(transcript: &Transcript, turn: &TurnView, console: &Console) -> Exit {
    let reviews = turn.tools().filter_map(|card| transcript.review(card.approval?));
    let mut pending: Vec<_> = reviews.filter(|review| !review.status().is_settled()).collect();
    pending.dedup_by_key(|review| review.id);
    let (status, exit) = match turn.status() {
        turn::Status::Ended(Outcome::Completed | Outcome::CutShort) if !pending.is_empty() => {
            ("pending", Exit::Waiting)
        }
        status @ turn::Status::Ended(Outcome::Completed | Outcome::CutShort) => (status.id(), Exit::Done),
        status => (status.id(), Exit::Failed),
    };
    if console.json {
        console.output(render::json(&json!({
            "thread": transcript.id,
            "status": status,
            "text": turn.reply(),
            "pending": pending.iter().map(|review| review.id).collect::<Vec<_>>(),
            "error": turn.detail,
            "model": turn.prompt.model,
            "usage": turn.usage,
        })));
    }
    for review in pending {
        console.progress(format!(
            "\n{}",
            review::describe(review, review.subject.caller.label(), console.paint)
        ));
        console.progress(match review.status() {
            Status::OutcomeUnknown => format!("Mark it with `daybook resolve {}`.\n", review.id),
            _ => format!("Decide with `daybook approve {0}` or `daybook reject {0}`.\n", review.id),
        });
    }
    if !console.json {
        console.progress(console.paint.dim(&format!("Continue with --thread {}", transcript.id)) + "\n");
    }
    exit
}

async fn attach(
    engine: &Engine,
    conversation: ConversationId,
    files: &[PathBuf],
    console: &Console,
) -> anyhow::Result<Vec<Image>> {
    anyhow::ensure!(files.len() <= TURN_IMAGES_MAX, Refusal::TooManyImages);
    let mut images = Vec::new();
    for file in files {
        let source = ImageSource::File(file.clone());
        let name = render::line(&source.name());
        let attached = engine.attach_image(conversation, &images, source).await;
        let image = attached.with_context(|| format!("Cannot attach {name}"))?;
        if image.descriptor.scaled {
            console.progress(
                console.paint.dim(&format!("· {name} was scaled down: {}", image.descriptor)) + "\n",
            );
        }
        images.push(image);
    }
    Ok(images)
}

async fn next(
    feed: &mut TranscriptFeed,
    engine: &Engine,
    console: &Console,
    stopping: &mut bool,
) -> anyhow::Result<Transcript> {
    tokio::select! {
        transcript = feed.next() => Ok(transcript),
        () = console.interrupted.cancelled(), if !*stopping => {
            *stopping = true;
            let transcript = feed.current();
            engine.stop(transcript.id).await?;
            Ok(transcript)
        }
    }
}
