use daybook_look::Icon;
use daybook_model::profile::Policy;
use daybook_projections::HISTORY_CHARS_MAX;
use daybook_scenario::{Gate, Reply};
use iced::advanced::input_method;
use iced::keyboard::key::Named;
use iced::keyboard::{Key, Modifiers};
use iced::{Event, mouse};
use iced_test::simulator;
use serde_json::json;

use super::desk::Desk;
use crate::command::InAssistant;

const NOTES: [(&str, &str); 2] = [("Plan.md", "Ship on Monday."), ("Diary.md", "Dear diary\n")];
/// Shown in the pane while the open conversation is empty.
const INVITATION: &str = "Ask about your notes";

async fn at_the_composer() -> Desk {
    let mut desk = Desk::with(&NOTES).await;
    desk.until(|desk| desk.shows(INVITATION)).await;
    desk.command(InAssistant::Focus);
    desk
}

fn say(desk: &mut Desk, prompt: &str) {
    desk.types(prompt);
    desk.tap(Named::Enter);
}

async fn converse(desk: &mut Desk, prompt: &str, reply: &str) {
    desk.provider.push(Reply::saying(reply));
    say(desk, prompt);
    desk.until(|desk| desk.shows(reply) && is_idle(desk)).await;
}

/// Run with shows a lock until the turn is saved.
fn is_idle(desk: &mut Desk) -> bool {
    !desk.shows("Working…") && !desk.shows(&char::from(Icon::Lock).to_string())
}

fn last_prompt(desk: &Desk) -> String {
    desk.provider.requests().last().and_then(|request| request.messages().pop()).unwrap_or_default()
}

/// The panel's and Inline Assist's, as the log has them.
fn saved_drafts(desk: &Desk) -> [String; 2] {
    let transcript = desk.app.shell().unwrap().assistant_transcript().unwrap();
    [transcript.draft.text.clone(), transcript.inline_draft.text.clone()]
}

pub fn assist_inline(desk: &mut Desk, prompt: &str) {
    open_inline(desk);
    say(desk, prompt);
}

fn open_inline(desk: &mut Desk) {
    desk.command(crate::command::InWorkspace::FocusNote);
    desk.press(Modifiers::COMMAND, Key::Character("a".into()));
    desk.press(Modifiers::COMMAND, Named::Enter);
}

#[tokio::test]
async fn an_edit_is_accepted_from_its_card() {
    let mut desk = at_the_composer().await;
    desk.provider
        .push(Reply::new().call("write_note", json!({ "path": "Ideas.md", "content": "Fresh\n" })))
        .push(Reply::saying("It is **there**."));
    say(&mut desk, "Start a note");
    desk.until(|desk| desk.shows("Waiting for your review") && desk.shows("+1")).await;
    assert_eq!(desk.file("Ideas.md"), "");
    desk.click_last("Accept");
    desk.until(|desk| desk.shows("Accepted") && desk.shows("It is there.")).await;
    assert_eq!(desk.file("Ideas.md"), "Fresh\n");
}

#[tokio::test]
async fn a_prompt_takes_along_unsaved_typing_and_added_notes() {
    let mut desk = Desk::with(&NOTES).await;
    desk.types("Unsaved. ");
    desk.command(InAssistant::Focus);
    desk.types("Compare @Diary");
    desk.tap(Named::Enter);
    converse(&mut desk, "these", "They differ.").await;
    let prompt = last_prompt(&desk);
    assert!(
        ["Unsaved. Ship on Monday.", "Dear diary", "Compare these"].iter().all(|part| prompt.contains(part)),
        "{prompt}"
    );
}

#[tokio::test]
async fn neither_shift_enter_nor_an_input_method_sends() {
    let mut desk = at_the_composer().await;
    desk.types("one");
    desk.press(Modifiers::SHIFT, Named::Enter);
    let (enter, preedit) = (simulator::press_key(Named::Enter, None), |text: &str| {
        input_method::Event::Preedit(text.into(), None)
    });
    desk.deliver(&[Event::InputMethod(preedit("に")), enter.clone()], mouse::Cursor::Unavailable);
    let ending = [preedit(""), input_method::Event::Commit("二".into())].map(Event::InputMethod);
    desk.deliver(&[&ending[..], &[enter]].concat(), mouse::Cursor::Unavailable);
    converse(&mut desk, "!", "Counted.").await;
    assert_eq!(desk.provider.requests().len(), 1);
    assert!(last_prompt(&desk).ends_with("one\n二!"));
}

#[tokio::test]
async fn a_queued_prompt_follows_a_completed_turn() {
    let (mut desk, gate) = (at_the_composer().await, Gate::new());
    desk.provider.push(Reply::new().text("First").wait(&gate)).push(Reply::saying("Second"));
    say(&mut desk, "one");
    desk.until(|desk| desk.shows("First")).await;
    say(&mut desk, "two");
    desk.until(|desk| desk.shows("Next")).await;
    gate.open();
    desk.until(|desk| desk.shows("Second") && !desk.shows("Next")).await;
}

#[tokio::test]
async fn a_kill_returns_the_queued_prompt_to_the_composer() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::new().text("Half").hang());
    say(&mut desk, "one");
    desk.until(|desk| desk.shows("Half")).await;
    say(&mut desk, "two");
    desk.until(|desk| desk.shows("Next")).await;
    desk.restart().await;
    desk.until(|desk| desk.shows("Interrupted") && !desk.shows("Next")).await;
    assert_eq!(desk.provider.requests().len(), 1);
    desk.command(InAssistant::Focus);
    converse(&mut desk, " again", "Heard.").await;
    assert!(last_prompt(&desk).ends_with("two again"));
}

#[tokio::test]
async fn a_draft_survives_closing() {
    let mut desk = at_the_composer().await;
    desk.types("Unfinished");
    desk.command(crate::command::Command::Quit);
    desk.until(|desk| desk.exited).await;
    desk.restart().await;
    desk.until(|desk| desk.shows(INVITATION)).await;
    desk.command(InAssistant::Focus);
    converse(&mut desk, " thought", "Heard.").await;
    assert!(last_prompt(&desk).ends_with("Unfinished thought"));
}

#[tokio::test]
async fn the_conversation_stays_until_its_turn_is_stopped() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::new().text("Half").hang());
    say(&mut desk, "one");
    desk.until(|desk| desk.shows("Half")).await;
    desk.command(InAssistant::NewThread);
    desk.until(|desk| desk.shows("The assistant is working")).await;
    desk.click("Stop");
    desk.until(|desk| desk.shows("Stopped") && is_idle(desk)).await;
    desk.command(InAssistant::NewThread);
    desk.until(|desk| desk.shows(INVITATION)).await;
}

#[tokio::test]
async fn a_key_is_entered_on_its_card() {
    let mut desk = at_the_composer().await;
    let url = desk.provider.url();
    let gateway = desk.engine.update_settings(|settings| {
        (settings.route, settings.routes.gateway_url) = ("gateway".parse().ok(), Some(url));
    });
    gateway.await.unwrap();
    desk.until(|desk| desk.shows("Connect Gateway")).await;
    desk.command(InAssistant::Focus);
    say(&mut desk, "sk-test");
    desk.until(|desk| !desk.shows("Connect Gateway")).await;
    desk.command(InAssistant::Focus);
    converse(&mut desk, "Hello", "Connected.").await;
}

#[tokio::test]
async fn raising_the_policy_asks_first() {
    let mut desk = at_the_composer().await;
    desk.command(InAssistant::Permissions);
    desk.tap(Named::ArrowDown);
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Turn on Auto approve?")).await;
    assert_eq!(desk.engine.overview().ceiling, Policy::Ask);
    desk.click("Turn on");
    desk.until(|desk| !desk.shows("Ask me")).await;
    assert_eq!(desk.engine.overview().ceiling, Policy::Auto);
}

#[tokio::test]
async fn a_conversation_is_found_reopened_and_deleted() {
    let mut desk = at_the_composer().await;
    converse(&mut desk, "Gardening", "Plant tomatoes.").await;
    desk.command(InAssistant::NewThread);
    converse(&mut desk, "Sailing", "Mind the boom.").await;
    desk.command(InAssistant::Threads);
    desk.types("tomatoes");
    desk.until(|desk| desk.shows("Gardening") && !desk.shows("Sailing")).await;
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Plant tomatoes.")).await;
    desk.command(InAssistant::Delete);
    desk.click("Delete");
    desk.until(|desk| desk.shows(INVITATION)).await;
    assert_eq!(desk.engine.threads().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_long_reply_shows_its_end_and_is_copied_whole() {
    let mut desk = at_the_composer().await;
    let reply: String = (1..=300).map(|number| format!("- Point {number}.\n")).collect();
    desk.provider.push(Reply::saying(&reply));
    say(&mut desk, "List them");
    desk.until(|desk| desk.shows("Point 300.") && is_idle(desk)).await;
    assert!(!desk.shows("Point 1."));
    desk.command(InAssistant::FocusTranscript);
    desk.tap(Named::Home);
    assert!(desk.shows("Point 1.") && !desk.shows("Point 300."));
    ["a", "c"].into_iter().for_each(|key| desk.press(Modifiers::COMMAND, Key::Character(key.into())));
    assert_eq!(desk.copied, format!("List them\n\n{}", reply.trim_end()));
}

#[tokio::test]
async fn inline_assist_gives_way_to_the_review() {
    let mut desk = at_the_composer().await;
    desk.provider
        .push(Reply::saying("It is fine."))
        .push(Reply::new().call("replace_selection", json!({ "text": "Ship on Friday." })))
        .push(Reply::saying("Done."));
    assist_inline(&mut desk, "Later");
    desk.until(|desk| desk.shows("No edit was proposed")).await;
    assert!(!desk.provider.requests()[0].tool_names().contains(&"search_notes"));
    desk.click("Retry");
    desk.until(|desk| desk.shows("1 change proposed") && !desk.shows("Working…")).await;
    desk.press(Modifiers::COMMAND, Named::Enter);
    desk.until(|desk| desk.file("Plan.md") == "Ship on Friday.").await;
}

#[tokio::test]
async fn an_edit_is_asked_for_again_from_its_note() {
    let mut desk = at_the_composer().await;
    for text in ["Ship on Friday.", "Ship on Sunday."] {
        desk.provider.push(Reply::new().call("replace_selection", json!({ "text": text })));
    }
    desk.provider.push(Reply::saying("Done."));
    assist_inline(&mut desk, "Later");
    desk.until(|desk| desk.shows("1 change proposed") && desk.shows("Waiting for your review")).await;
    desk.click("Retry");
    desk.until(|desk| desk.shows("1 change proposed") && desk.shows("Sunday")).await;
    desk.click("Accept");
    desk.until(|desk| desk.file("Plan.md") == "Ship on Sunday.").await;
}

#[tokio::test]
async fn retrying_an_edit_from_another_conversation_opens_that_one() {
    let mut desk = at_the_composer().await;
    for text in ["Friday", "Sunday"] {
        desk.provider.push(Reply::new().call("write_note", json!({ "path": "New.md", "content": text })));
        desk.provider.push(Reply::saying("Done."));
    }
    desk.ask("From a terminal").await;
    desk.until(|desk| desk.shows("New note proposed") && desk.engine.overview().running.is_empty()).await;
    desk.click("Retry");
    desk.until(|desk| desk.shows("From a terminal") && desk.shows("Sunday")).await;
    assert_eq!(desk.engine.overview().inbox.pending().count(), 1);
}

#[tokio::test]
async fn stop_between_turns_types_nothing() {
    let mut desk = at_the_composer().await;
    let mut stop = simulator::press_key(Key::Character(".".into()), Some(".".into()));
    if let Event::Keyboard(iced::keyboard::Event::KeyPressed { modifiers, .. }) = &mut stop {
        *modifiers = Modifiers::COMMAND;
    }
    desk.deliver(&[stop], mouse::Cursor::Unavailable);
    converse(&mut desk, "Hello", "Heard.").await;
    assert!(last_prompt(&desk).ends_with("Hello") && !last_prompt(&desk).ends_with(".Hello"));
}

#[tokio::test]
async fn a_search_match_is_not_offered_as_a_selection() {
    let mut desk = at_the_composer().await;
    desk.command(crate::command::InWorkspace::Search);
    desk.types("Monday");
    desk.until(|desk| desk.shows("1 note")).await;
    desk.tap(Named::Enter);
    desk.until(|desk| desk.editor() == "Ship on Monday.").await;
    assert!(!desk.shows("Selection"));
}

#[tokio::test]
async fn unsent_inline_text_survives_a_kill_apart_from_the_panels_draft_and_goes_once_it_is_sent() {
    let mut desk = at_the_composer().await;
    desk.types("Elsewhere");
    open_inline(&mut desk);
    desk.types("Make it");
    desk.until(|desk| saved_drafts(desk) == ["Elsewhere", "Make it"]).await;
    desk.restart().await;
    desk.until(|desk| desk.shows(INVITATION) && desk.shows("Diary")).await;
    desk.open("Plan.md").await;
    desk.provider.push(Reply::saying("It is fine."));
    assist_inline(&mut desk, " shorter");
    desk.until(|desk| desk.shows("No edit was proposed") && saved_drafts(desk) == ["Elsewhere", ""]).await;
    assert!(last_prompt(&desk).ends_with("\nMake it shorter"));
}

#[tokio::test]
async fn escape_stops_inline_assist_and_then_closes_it() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::new().text("Half").hang());
    assist_inline(&mut desk, "Later");
    desk.until(|desk| desk.shows("Half")).await;
    desk.tap(Named::Escape);
    desk.until(|desk| desk.shows("Open Assistant")).await;
    desk.tap(Named::Escape);
    desk.types("x");
    assert_eq!(desk.editor(), "x", "the keyboard is back on the selection");
}

#[tokio::test]
async fn a_queued_inline_prompt_is_taken_back_without_stopping_the_running_turn() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::new().text("Half").hang());
    say(&mut desk, "one");
    desk.until(|desk| desk.shows("Half")).await;
    assist_inline(&mut desk, "Later");
    desk.until(|desk| desk.shows("Queued behind")).await;
    desk.tap(Named::Escape);
    desk.until(|desk| !desk.shows("Next")).await;
    assert!(desk.shows("Working…") && !desk.shows("Queued behind"));
}

#[tokio::test]
async fn an_inline_prompt_that_comes_back_to_the_panel_keeps_its_narrow_reach() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::new().text("Half").hang());
    say(&mut desk, "one");
    desk.until(|desk| desk.shows("Half")).await;
    assist_inline(&mut desk, "Later");
    desk.until(|desk| desk.shows("Queued behind")).await;
    desk.restart().await;
    desk.until(|desk| desk.shows("Only these notes") && !desk.shows("Next")).await;
    desk.open("Diary.md").await;
    desk.command(InAssistant::Focus);
    converse(&mut desk, "", "Heard.").await;
    assert!(!desk.provider.requests()[1].tool_names().contains(&"search_notes"));
    assert!(last_prompt(&desk).ends_with("Later") && !last_prompt(&desk).contains("Dear diary"));

    converse(&mut desk, "Now", "Wider.").await;
    assert!(desk.provider.requests()[2].tool_names().contains(&"search_notes"));
}

#[tokio::test]
async fn closing_inline_assist_releases_its_images() {
    let mut desk = at_the_composer().await;
    image::RgbImage::new(3, 2).save(desk.path("scan.png")).unwrap();
    assist_inline(&mut desk, "");
    desk.command(InAssistant::AddImage);
    say(&mut desk, "scan.png");
    desk.until(|desk| desk.shows("PNG · 3 × 2")).await;
    desk.tap(Named::Escape);
    desk.until(|desk| desk.engine.overview().images.descriptors().next().is_none()).await;
}

#[tokio::test]
async fn of_two_prompts_queued_in_one_breath_neither_is_lost() {
    let (mut desk, gate) = (at_the_composer().await, Gate::new());
    desk.provider.push(Reply::new().text("First").wait(&gate)).push(Reply::saying("Second"));
    say(&mut desk, "one");
    desk.until(|desk| desk.shows("First")).await;
    say(&mut desk, "two");
    say(&mut desk, "three");
    desk.until(|desk| desk.shows("three")).await;
    gate.open();
    desk.until(|desk| desk.shows("Second") && is_idle(desk)).await;
    converse(&mut desk, "!", "Third").await;
    assert!(last_prompt(&desk).ends_with("two!"));
}

#[tokio::test]
async fn closing_waits_for_a_prompt_that_was_just_sent() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::new().hang());
    say(&mut desk, "Hello");
    desk.command(crate::command::Command::Quit);
    desk.until(|desk| desk.shows("The assistant is still working")).await;
}

#[tokio::test]
async fn typing_is_undone_and_redone_a_word_at_a_time() {
    let mut desk = at_the_composer().await;
    let z = || Key::Character("z".into());
    desk.types("one two three");
    (0..4).for_each(|_| desk.press(Modifiers::COMMAND, z()));
    (0..2).for_each(|_| desk.press(Modifiers::COMMAND | Modifiers::SHIFT, z()));
    desk.press(Modifiers::COMMAND, Key::Character("a".into()));
    desk.types("oops");
    desk.press(Modifiers::COMMAND, z());
    converse(&mut desk, "four", "Heard.").await;
    assert!(last_prompt(&desk).ends_with("\none two four"), "{}", last_prompt(&desk));
}

#[tokio::test]
async fn a_prompt_waits_out_a_full_disk_and_is_sent_once() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::saying("Heard."));
    desk.storage.set_full(true);
    say(&mut desk, "Hello");
    desk.until(|desk| desk.shows("This conversation is not saved")).await;
    assert!(desk.provider.requests().is_empty());
    desk.storage.set_full(false);
    desk.click_last("Retry");
    desk.until(|desk| desk.shows("Heard.") && is_idle(desk)).await;
    assert_eq!(desk.provider.requests().len(), 1);
}

#[tokio::test]
async fn a_blocked_model_stays_chosen_and_says_why_it_cannot_answer() {
    let mut desk = at_the_composer().await;
    let blocked =
        desk.engine.update_settings(|settings| settings.route = "gateway:claude-fable-5".parse().ok());
    blocked.await.unwrap();
    desk.until(|desk| desk.shows("This model is blocked")).await;
    desk.click("Choose another model");
    assert!(desk.shows("Saved model, blocked"));
}

#[tokio::test]
async fn a_line_marks_the_turns_that_the_model_no_longer_sees() {
    let mut desk = at_the_composer().await;
    desk.provider.push(Reply::saying(&format!("{}\n\nDone.", "word ".repeat(HISTORY_CHARS_MAX / 5))));
    say(&mut desk, "Long");
    desk.until(|desk| desk.shows("Done.") && is_idle(desk)).await;
    assert!(!desk.shows("no longer sees"));
    converse(&mut desk, "Short", "Noted.").await;
    assert!(desk.shows("no longer sees"));
}

#[tokio::test]
async fn a_wikilink_in_a_reply_opens_its_note() {
    let mut desk = at_the_composer().await;
    let words = "Diary, which is where you wrote about all of that";
    desk.provider.push(Reply::saying(&format!("[[Diary|{words}]]")));
    say(&mut desk, "Where?");
    desk.until(|desk| desk.shows(words) && is_idle(desk)).await;
    desk.click(words);
    assert_eq!(desk.active().as_deref(), Some("Diary.md"));
}

#[tokio::test]
async fn typing_at_an_open_menu_does_not_reach_the_note_behind_it() {
    let mut desk = Desk::with(&NOTES).await;
    desk.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Character("e".into()));
    assert!(desk.shows("Latest connected key"));
    desk.types("gpt");
    desk.tap(Named::Backspace);
    assert_eq!(desk.editor(), NOTES[0].1);
    desk.command(InAssistant::Permissions);
    assert!(desk.shows("Assistant permissions") && !desk.shows("Latest connected key"));
}

#[tokio::test]
async fn a_note_that_is_hidden_from_the_assistant_is_not_offered_as_context() {
    let mut desk = Desk::with(&[NOTES[0], ("Private/Secret.md", ""), ("Work/Secretary.md", "")]).await;
    desk.engine.update_settings(|settings| settings.hidden_folders = vec!["private".into()]).await.unwrap();
    desk.until(|desk| desk.shows(INVITATION)).await;
    desk.command(InAssistant::Focus);
    converse(&mut desk, "Hello", "Heard.").await;
    desk.types("@Secret");
    desk.tap(Named::Enter);
    assert!(desk.shows("Secretary"));
}

#[tokio::test]
async fn a_prompt_whose_paragraphs_run_in_both_directions_is_taken() {
    let mut desk = at_the_composer().await;
    let entered = input_method::Event::Commit("left\u{2029}א".into());
    desk.deliver(&[Event::InputMethod(entered)], mouse::Cursor::Unavailable);
    converse(&mut desk, "", "Heard.").await;
    assert!(last_prompt(&desk).ends_with("left\nא"));
}
