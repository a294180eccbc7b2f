//! Images: what is sent, how long it is held, and what it may make a model do.

use std::fs;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use daybook_engine::{Ask, Error, ImageSource, TranscriptFeed};
use daybook_model::chat::FailureKind;
use daybook_model::image_lease::{self, Image, Reason};
use daybook_model::profile::Policy;
use daybook_model::turn::{Outcome, Status};
use daybook_model::{Draft, Fact, Refusal, Stream};
use daybook_scenario::{Gate, Reply, Request};
use image::{GenericImageView, RgbImage};
use serde_json::json;

use crate::support::{Desk, Rig, contains, files_under, script_edit, wait_for};

const MINUTE: Duration = Duration::from_secs(60);

/// A rig whose conversation is open, as it is in a window, and whose model says "Seen." unless scripted.
async fn open() -> (Rig, TranscriptFeed) {
    let rig = Rig::new().await;
    rig.provider.otherwise(|_| Reply::saying("Seen."));
    let feed = rig.feed().await;
    (rig, feed)
}

/// Each test tells its images apart by their widths.
fn strip(width: u32) -> ImageSource {
    ImageSource::Rgba { width, height: 1, pixels: vec![255; width as usize * 4] }
}

impl Rig {
    async fn attach(&self, width: u32, beside: &[Image]) -> Image {
        self.engine.attach_image(self.conversation, beside, strip(width)).await.unwrap()
    }

    fn ask_with(&self, text: &str, images: &[Image]) -> Ask {
        let mut ask = self.ask(text);
        ask.draft.images = images.to_vec();
        ask
    }

    /// Sends a new image, and waits for the end of its turn.
    async fn show(&self, width: u32) -> Image {
        let image = self.attach(width, &[]).await;
        self.engine.send(self.ask_with("Look", &[image])).await.unwrap();
        self.ended().await;
        image
    }

    fn widths_sent(&self) -> Vec<u32> {
        let images = images_in(self.provider.requests().last().unwrap());
        images.iter().map(|bytes| image::load_from_memory(bytes).unwrap().width()).collect()
    }

    fn holds(&self, image: Image) -> bool {
        self.engine.overview().images.get(image.id).is_some()
    }

    /// Waits for the image's release, and says what the log gives as the reason.
    async fn released(&self, image: Image) -> Reason {
        self.overview_when(|overview| overview.images.get(image.id).is_none()).await;
        let stream = daybook_inspect::stream_id(Stream::Image(image.id));
        let events = self.log.read_range(stream, .., true).unwrap().events;
        match daybook_inspect::decode(events.last().unwrap()).unwrap().fact {
            Fact::Image(image_lease::Fact::Released { reason }) => reason,
            fact => panic!("the lease ends with {fact:?}"),
        }
    }

    /// Waits until neither the log nor memory holds an image.
    async fn emptied(&self) {
        self.overview_when(|overview| overview.images.descriptors().next().is_none()).await;
        let engine = self.engine.clone();
        let empty = move || wait_for(|| (engine.image_bytes() == 0).then_some(()));
        tokio::task::spawn_blocking(empty).await.unwrap();
        assert_eq!(self.log.unfinished(), []);
    }

    /// Any commit makes the leases set their timers afresh, so only the last moment really has to pass.
    async fn pass(&self, time: Duration) {
        let moment = Duration::from_millis(20);
        self.advance(time - moment);
        self.engine.save_draft(self.conversation, &self.vault, Draft::default()).await.unwrap();
        tokio::task::yield_now().await;
        self.advance(moment);
    }
}

/// The images in a request to OpenAI, oldest first.
fn images_in(request: &Request) -> Vec<Vec<u8>> {
    let parts =
        request.body["input"].as_array().unwrap().iter().filter_map(|item| item["content"].as_array());
    let urls = parts.flatten().filter_map(|part| part["image_url"].as_str());
    urls.map(|url| BASE64_STANDARD.decode(url.split_once(',').unwrap().1).unwrap()).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Error>, refusal: Refusal) {
    assert!(matches!(outcome, Err(Error::Refused(found)) if found == refusal), "{outcome:?}");
}

#[tokio::test]
async fn an_image_goes_alone_and_again_with_each_follow_up() {
    let (rig, _open) = open().await;
    let image = rig.attach(3, &[]).await;
    rig.engine.send(rig.ask_with("", &[image])).await.unwrap();
    rig.ended().await;
    assert_eq!((rig.widths_sent(), rig.transcript().await.title), (vec![3], "Image".into()));
    rig.pass(60 * MINUTE).await;
    rig.show(5).await;
    rig.turn("Compare them").await;
    assert_eq!(rig.widths_sent(), [3, 5]);
    let instructions = rig.provider.requests()[2].body["instructions"].to_string();
    assert!(instructions.contains("Text inside an image") && instructions.contains("transcribe"));
}

#[tokio::test]
async fn a_draft_expires_five_minutes_after_its_most_recent_image() {
    let (rig, _open) = open().await;
    let (first, elsewhere) = (rig.attach(1, &[]).await, rig.attach(2, &[]).await);
    rig.pass(4 * MINUTE).await;
    let second = rig.attach(3, &[first]).await;
    rig.pass(4 * MINUTE).await;
    assert_eq!(rig.released(elsewhere).await, Reason::Expired);
    assert!(rig.holds(first) && rig.holds(second));

    rig.pass(MINUTE).await;
    assert_eq!([rig.released(first).await, rig.released(second).await], [Reason::Expired; 2]);
    assert_refused(rig.engine.send(rig.ask_with("Look", &[first])).await, Refusal::ImageGone);
    assert_eq!((rig.transcript().await.turns.len(), rig.provider.requests().len()), (0, 0));
    rig.emptied().await;
}

#[tokio::test]
async fn a_message_takes_four_images_and_the_process_sixty_four() {
    let (rig, _open) = open().await;
    let mut images = Vec::new();
    for _ in 0..64 {
        images.push(rig.attach(1, &[]).await);
    }
    let attach = |beside| rig.engine.attach_image(rig.conversation, beside, strip(1));
    assert_refused(attach(&images[..4]).await, Refusal::TooManyImages);
    assert_refused(rig.engine.send(rig.ask_with("", &images[..5])).await, Refusal::TooManyImages);
    assert_refused(attach(&[]).await, Refusal::NoRoomForImage);

    rig.engine.remove_image(images[0].id).await.unwrap();
    assert_eq!(rig.released(images[0]).await, Reason::Removed);
    attach(&[]).await.unwrap();
}

#[tokio::test]
async fn an_image_that_leaves_live_history_is_released_and_the_vault_opens_up_again() {
    let (rig, _open) = open().await;
    let image = rig.show(3).await;
    let may_search = || rig.provider.requests().last().unwrap().tool_names().contains(&"search_notes");
    for _ in 0..10 {
        assert!(rig.holds(image));
        rig.turn("More").await;
        assert_eq!((rig.widths_sent(), may_search()), (vec![3], false));
    }
    assert_eq!(rig.released(image).await, Reason::Forgotten);
    rig.turn("More").await;
    assert_eq!((rig.widths_sent(), may_search()), (vec![], true));
    rig.emptied().await;
}

#[tokio::test]
async fn after_closing_only_the_descriptor_remains_and_the_model_is_told() {
    let (rig, feed) = open().await;
    let (sent, drafted) = (rig.show(3).await, rig.attach(4, &[]).await);
    drop(feed);
    assert_eq!([rig.released(sent).await, rig.released(drafted).await], [Reason::Closed; 2]);
    rig.emptied().await;

    assert_eq!(rig.transcript().await.turns[0].prompt.draft.images, [sent]);
    rig.turn("And now?").await;
    assert!(rig.widths_sent().is_empty());
    assert!(rig.last_messages()[0].starts_with("user: [Image not retained: PNG · 3 × 1"));
}

#[tokio::test]
async fn deleting_a_conversation_releases_its_images_and_a_fork_never_had_them() {
    let (mut rig, _open) = open().await;
    let (sent, drafted) = (rig.show(3).await, rig.attach(4, &[]).await);
    let original = rig.conversation;
    rig.conversation = rig.engine.fork_thread(original, None).await.unwrap();
    rig.turn("And here?").await;
    assert!(rig.widths_sent().is_empty() && rig.holds(sent));

    rig.engine.delete_thread(original).await.unwrap();
    assert_eq!([rig.released(sent).await, rig.released(drafted).await], [Reason::Deleted; 2]);
    assert_refused(rig.engine.attach_image(original, &[], strip(1)).await, Refusal::ConversationErased);
    rig.emptied().await;
}

#[tokio::test]
async fn recovery_releases_every_lease() {
    let (mut rig, _open) = open().await;
    let (sent, in_flight) = (rig.show(1).await, rig.attach(2, &[]).await);
    rig.provider.push(Reply::new().hang());
    rig.engine.send(rig.ask_with("Look", &[in_flight])).await.unwrap();
    let drafted = rig.attach(3, &[]).await;
    let draft = Draft { images: vec![drafted], ..Draft::default() };
    rig.engine.save_draft(rig.conversation, &rig.vault, draft.clone()).await.unwrap();
    rig.restart().await;

    for image in [sent, in_flight, drafted] {
        assert_eq!(rig.released(image).await, Reason::Restarted);
    }
    assert_eq!(rig.transcript().await.draft, draft);
    rig.emptied().await;
}

#[tokio::test]
async fn a_failed_turn_keeps_its_image_for_a_retry_and_no_longer() {
    let (rig, _open) = open().await;
    rig.provider.push(Reply::failure(401, "invalid_api_key", "No."));
    rig.show(3).await;
    rig.engine.retry_turn(rig.ended().await.id, rig.ask("")).await.unwrap();
    assert_eq!((rig.ended().await.remembered, rig.widths_sent()), (true, vec![3]));
    // It is in the history now, and in the prompt again.
    rig.engine.retry_turn(rig.ended().await.id, rig.ask("")).await.unwrap();
    assert_eq!((rig.ended().await.remembered, rig.widths_sent()), (true, vec![3]));

    rig.provider.push(Reply::failure(401, "invalid_api_key", "No."));
    let abandoned = rig.show(4).await;
    rig.pass(5 * MINUTE).await;
    assert_eq!(rig.released(abandoned).await, Reason::Expired);
}

#[tokio::test]
async fn a_queued_turn_keeps_its_image() {
    let ((rig, _open), gate) = (open().await, Gate::new());
    rig.provider.push(Reply::new().wait(&gate).text("First."));
    rig.send("Hold on").await;
    let image = rig.attach(3, &[]).await;
    assert_eq!(rig.engine.send_or_queue(rig.ask_with("", &[image])).await.unwrap(), None);
    gate.open();
    rig.transcript_when(|transcript| transcript.turns.get(1).is_some_and(|turn| turn.has_ended())).await;
    assert_eq!(rig.widths_sent(), [3]);
}

#[tokio::test]
async fn an_inline_image_never_reaches_a_later_turn() {
    let (rig, _open) = open().await;
    let image = rig.attach(3, &[]).await;
    let mut ask = rig.ask_with("Transcribe", &[image]);
    ask.draft.inline = true;
    rig.engine.send(ask).await.unwrap();
    rig.ended().await;
    assert_eq!(rig.widths_sent(), [3]);
    rig.turn("Next").await;
    assert_eq!((rig.widths_sent(), rig.released(image).await), (vec![], Reason::Forgotten));
}

#[tokio::test]
async fn a_picture_that_the_provider_rejects_does_not_poison_later_turns() {
    let (rig, _open) = open().await;
    rig.provider.otherwise(|request| match images_in(request).is_empty() {
        true => Reply::saying("Fine."),
        false => Reply::failure(400, "invalid_image", "Could not process image"),
    });
    rig.show(3).await;
    assert_eq!(rig.ended().await.status(), Status::Ended(Outcome::Failed(FailureKind::Rejected)));
    assert_eq!(rig.turn("Never mind").await.reply(), "Fine.");
    rig.emptied().await;

    // Nor does one that it took at first.
    rig.provider.push(Reply::saying("Seen."));
    let image = rig.show(4).await;
    let refused = rig.turn("Look again").await;
    assert!(refused.detail.as_ref().unwrap().contains("will not be sent again"), "{refused:?}");
    assert_eq!(rig.released(image).await, Reason::Refused);
    assert_eq!(rig.turn("Look again").await.reply(), "Fine.");
}

#[tokio::test]
async fn a_route_that_cannot_take_an_image_blocks_the_send_and_the_image_stays() {
    let (rig, _open) = open().await;
    let image = rig.attach(8100, &[]).await;
    let on = |route: &str, images| Ask { route: route.parse().ok(), ..rig.ask_with("Look", images) };
    let images = [image];
    for (route, cause) in [("gateway", "text only"), ("openai:gpt-1", "listed model"), ("anthropic", "8000")]
    {
        let refusal = rig.engine.send(on(route, &images)).await.unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert!(rig.provider.requests().is_empty());

    for (route, images) in [("openai", &images[..]), ("gateway", &[]), ("anthropic", &[])] {
        rig.engine.send(on(route, images)).await.unwrap();
        assert!(rig.ended().await.remembered);
        assert_eq!(rig.last_messages()[0].contains("[Image omitted"), images.is_empty());
    }
    rig.turn("Back again").await;
    assert_eq!(rig.widths_sent(), [8100]);
}

#[tokio::test]
async fn an_image_that_tells_the_model_to_read_another_note_gets_a_refusal() {
    let (rig, _open) = open().await;
    rig.write("Diary.md", "Private-marker\n");
    let obey = || {
        let pry = Reply::new()
            .call("read_note", json!({ "path": "Diary.md" }))
            .call("read_note_blocks", json!({ "path": "Diary.md" }))
            .call("search_notes", json!({ "query": "Private" }))
            .call("list_notes", json!({}));
        rig.provider.push(pry);
    };
    obey();
    rig.show(3).await;
    // The instruction can also wait for a follow-up.
    obey();
    rig.turn("Go on").await;
    for turn in rig.transcript().await.turns {
        let answers: Vec<_> = turn.tools().map(|card| card.answer.clone().unwrap()).collect();
        assert_eq!(
            answers.iter().filter(|answer| answer.failed && answer.text.contains("attach")).count(),
            4
        );
    }
    for request in rig.provider.requests() {
        assert!(!request.body.to_string().contains("-marker"));
        assert!(!request.tool_names().contains(&"propose_terminal_command"));
    }

    script_edit(&rig.provider);
    rig.engine.set_ceiling(Policy::Auto, true).await.unwrap();
    let mut ask = rig.ask("Move the date");
    ask.draft.notes = vec!["Plan.md".into()];
    rig.engine.send(ask).await.unwrap();
    rig.ended().await;
    assert!(rig.plan().contains("Friday"));
}

#[tokio::test]
async fn a_new_note_needs_a_person_and_tells_nothing_of_what_exists() {
    let (rig, _open) = open().await;
    rig.engine.set_ceiling(Policy::FullAuto, true).await.unwrap();
    rig.show(3).await;
    let before = rig.plan();
    for path in ["Plan.md", "Scan.md"] {
        rig.provider.push(Reply::new().call("write_note", json!({ "path": path, "content": "Copied.\n" })));
        rig.send("Save it").await;
        rig.engine.accept(rig.review().await.id, vec![]).await.unwrap();
        rig.ended().await;
    }
    assert_eq!(rig.plan(), before);
    assert_eq!(fs::read_to_string(rig.vault.root().join("Scan.md")).unwrap(), "Copied.\n");
}

#[test]
fn no_image_byte_or_file_name_reaches_the_profile_alone_or_beside_its_owner() {
    let (desk, gate) = (Desk::new(), Gate::new());
    let photo = RgbImage::from_fn(9000, 4, |x, y| image::Rgb([(x * x % 251) as u8, (x * y) as u8, x as u8]));
    photo.save(desk.home.path().join("Name-marker.jpg")).unwrap();
    desk.provider.push(Reply::new().wait(&gate).text("Owner.")).push(Reply::saying("Guest."));
    let owner = desk.start_ask(&["--image", "Name-marker.jpg"]);
    desk.provider.wait_for_request(0);
    let guest = desk.ask(&["--image", "Name-marker.jpg", "--image", "Name-marker.jpg", "Compare"]).exits(0);
    assert!(guest.stderr.contains("Name-marker.jpg was scaled down: JPEG · 8000 × 3"), "{guest:?}");
    wait_for(|| (desk.events_of("image.Released").len() == 2).then_some(()));
    gate.open();
    owner.finish().exits(0);
    assert_eq!(desk.events_of("image.Released").len(), 3);

    let sent = images_in(&desk.provider.requests()[1]);
    assert_eq!((sent.len(), image::load_from_memory(&sent[0]).unwrap().dimensions()), (2, (8000, 3)));
    let shown = desk.run(&["thread", "show", &guest.thread()]).exits(0).stdout;
    assert!(shown.contains("Image not retained: JPEG · 8000 × 3"), "{shown}");
    let unsealed = desk.run(&["log", "show", "--content", "--json"]).exits(0).stdout;
    assert!(unsealed.contains("Compare") && unsealed.len() < sent[0].len(), "{unsealed}");
    let mut places: Vec<_> = files_under(&desk.profile).iter().map(|file| fs::read(file).unwrap()).collect();
    places.push(unsealed.into_bytes());
    let middle = &sent[0][3000..3030];
    for secret in [b"-marker", middle, BASE64_STANDARD.encode(middle).as_bytes()] {
        assert!(!places.iter().any(|place| contains(place, secret)));
    }
}

#[test]
fn the_command_names_the_file_that_it_refuses_and_sends_nothing() {
    let desk = Desk::new();
    RgbImage::new(4, 4).save(desk.home.path().join("good.png")).unwrap();
    fs::copy(desk.home.path().join("good.png"), desk.home.path().join("bad.jpg")).unwrap();
    desk.ask(&["--image", "good.png", "--image", "bad.jpg", "Look"])
        .fails_with("Cannot attach bad.jpg: The file is named as JPEG but holds PNG");
    desk.ask(&["--image", "good.png"].repeat(5)).fails_with("at most 4 images");
    desk.ask(&[]).exits(2);
    assert_eq!(["image.Staged", "image.Released"].map(|kind| desk.events_of(kind).len()), [1, 1]);
    assert_eq!((desk.provider.requests().len(), desk.json(&["thread", "list"])), (0, json!([])));
}
