use daybook_model::chat::{FailureKind, Reply as Said};
use daybook_model::image_lease::{Data, Descriptor, Format, IMAGE_BYTES_MAX, Image, Picture};

use super::*;
use crate::catalog::{ImagesRefused, check_images};
use crate::wire::{Messages, Responses, encode_within_budgets};

fn image(width: u32, bytes: u64) -> Image {
    let descriptor = Descriptor { format: Format::Jpeg, width, height: 1, bytes, scaled: false };
    Image { id: Default::default(), descriptor }
}

fn picture(bytes: u64) -> Picture {
    Picture { image: image(1, bytes), data: Data::Encoded(vec![0; bytes as usize].into()) }
}

/// A request whose prompt has the last of `turns` for its pictures, and whose history has the others.
fn request_with(mut turns: Vec<Vec<Picture>>) -> TurnRequest {
    let pictures = turns.pop().unwrap();
    let replies = vec![Said { text: "Seen.".into(), phase: None }];
    let exchange = |pictures| Exchange { prompt: "Look".into(), pictures, replies: replies.clone() };
    TurnRequest { pictures, ..request(turns.into_iter().map(exchange).collect()) }
}

/// For each user message, how many images it shows and how many it marks as omitted.
fn shown_and_omitted(messages: &serde_json::Value) -> Vec<(usize, usize)> {
    let count = |message: &serde_json::Value| {
        let content = &message["content"];
        let parts = content.as_array().map_or(&[][..], Vec::as_slice);
        let text = parts.last().map_or(content, |part| &part["text"]).as_str().unwrap();
        (parts.len().saturating_sub(1), text.matches("[Image omitted").count())
    };
    messages.as_array().unwrap().iter().filter(|message| message["role"] == "user").map(count).collect()
}

#[tokio::test]
async fn an_image_alone_is_sent_in_each_wires_own_form_with_no_empty_text() {
    on_every_wire(async |rig| {
        let request = TurnRequest { prompt: " ".into(), ..request_with(vec![vec![picture(3)]]) };
        rig.given([Reply::saying("A dot.")]).run(request, Recorder::default()).await.then_said("A dot.");
        let (body, url) = (&rig.provider.requests()[0].body, "data:image/jpeg;base64,AAAA");
        let (message, part) = match rig.wire {
            Wire::Responses => {
                (&body["input"][0], json!({ "type": "input_image", "image_url": url, "detail": "auto" }))
            }
            Wire::Messages => {
                let source = json!({ "type": "base64", "media_type": "image/jpeg", "data": "AAAA" });
                (&body["messages"][0], json!({ "type": "image", "source": source }))
            }
            Wire::Completions => {
                (&body["messages"][1], json!({ "type": "image_url", "image_url": { "url": url } }))
            }
        };
        assert_eq!(message["content"], json!([part]));
    })
    .await;
}

#[test]
fn anthropic_gets_twenty_images_at_most_and_the_oldest_give_way() {
    let request = request_with(vec![vec![picture(3); 4]; 7]);
    let body = encode_within_budgets::<Messages>("model", request.clone());
    assert_eq!(
        shown_and_omitted(&body["messages"]),
        [(0, 4), (0, 4), (4, 0), (4, 0), (4, 0), (4, 0), (4, 0)]
    );
    let body = encode_within_budgets::<Responses>("model", request);
    assert_eq!(shown_and_omitted(&body["input"]), [(4, 0); 7]);
}

#[test]
fn anthropics_body_limit_is_met_by_omitting_the_oldest_images() {
    let largest = picture(IMAGE_BYTES_MAX);
    let request = request_with(vec![vec![largest.clone(); 2], vec![largest; 4]]);
    let body = encode_within_budgets::<Messages>("model", request);
    assert_eq!(shown_and_omitted(&body["messages"]), [(1, 1), (4, 0)]);
}

#[tokio::test]
async fn a_prompt_that_cannot_fit_is_not_sent_and_keeps_its_images() {
    let rig = Rig::new(Wire::Messages).await;
    let request =
        TurnRequest { prompt: "\u{1}".repeat(5_000_000), ..request_with(vec![vec![picture(2_000_000)]]) };
    let turn = rig.run(request, Recorder::default()).await;
    assert_eq!((turn.failure().kind, rig.request_count()), (FailureKind::TooLarge, 0));
    assert!(turn.failure().detail.contains("remove images"));
}

#[test]
fn only_listed_models_that_take_images_are_sent_them() {
    let check = |provider, model, width| check_images(provider, model, &[image(width, 1)]);
    assert_eq!(check(Provider::OpenAi, "gpt-5.6-luna", 8192), Ok(()));
    assert_eq!(check(Provider::Anthropic, "claude-sonnet-5-6", 8000), Ok(()));
    let too_long = ImagesRefused::TooLong { provider: Provider::Anthropic, edge_max: 8000 };
    assert_eq!(check(Provider::Anthropic, "claude-sonnet-5-6", 8001), Err(too_long));
    assert_eq!(check(Provider::OpenAi, "gpt-1", 1), Err(ImagesRefused::Unreviewed("gpt-1".into())));
    for provider in [Provider::Gateway, Provider::Local] {
        assert_eq!(check(provider, "fast", 1), Err(ImagesRefused::TextOnly(provider)));
        assert_eq!(check_images(provider, "fast", &[]), Ok(()));
    }
}
