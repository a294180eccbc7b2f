use iced::keyboard::key::Named;

use super::desk::Desk;
use crate::app::Message;
use crate::command::InAssistant;
use crate::{agent, shell};

#[tokio::test]
async fn an_image_waits_in_the_composer_with_the_reason_that_it_cannot_go() {
    let mut desk = Desk::with(&[("Plan.md", "Ship.\n")]).await;
    let dropped = agent::Message::FileDropped(desk.path("Plan.md"));
    desk.send(Message::Shell(shell::Message::Agent(dropped)));
    desk.until(|desk| desk.shows("This file is not a PNG, JPEG or WebP image. Export it as one of those."))
        .await;

    image::RgbImage::new(3, 2).save(desk.path("scan.png")).unwrap();
    desk.command(InAssistant::AddImage);
    desk.until(|desk| desk.shows("Add an image")).await;
    desk.types(" 'scan.png' ");
    desk.tap(Named::Enter);
    let text_only =
        "The Local route takes text only. Remove the images, or choose an OpenAI or Anthropic model.";
    desk.until(|desk| desk.shows("PNG · 3 × 2 · ") && desk.shows(text_only)).await;
    desk.tap(Named::Enter);
    assert!(desk.shows("PNG · 3 × 2 · ") && desk.provider.requests().is_empty());
}
