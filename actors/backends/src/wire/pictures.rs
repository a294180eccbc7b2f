//! Images in a request, and keeping them within a provider's budgets.

use base64::prelude::{BASE64_STANDARD, Engine};
use daybook_model::image_lease::{Data, Picture};
use serde_json::{Value, json};

use super::{Wire, message};
use crate::TurnRequest;

/// Left for the turn's tool calls, since nothing may be taken out once a turn has begun.
const TOOL_ROOM_BYTES: usize = 2_000_000;

/// The first request of a turn. Images from history give way, oldest first; the prompt's own never do.
pub(crate) fn encode_within_budgets<W: Wire>(model: &str, mut request: TurnRequest) -> Value {
    let body = W::encode_request(model, &request);
    let earlier = request.history.iter_mut().flat_map(|exchange| &mut exchange.pictures);
    let earlier: Vec<_> = earlier.filter(|picture| picture.encoded().is_some()).collect();
    if earlier.is_empty() {
        return body;
    }
    let fits = |images, bytes| images <= W::IMAGES_MAX && bytes + TOOL_ROOM_BYTES <= W::BODY_BYTES_MAX;
    let (mut images, mut bytes) = (earlier.len() + request.pictures.len(), body.to_string().len());
    if fits(images, bytes) {
        return body;
    }
    for picture in earlier {
        if fits(images, bytes) {
            break;
        }
        picture.data = Data::Omitted;
        images -= 1;
        bytes -= picture.image.descriptor.base64_bytes() as usize;
    }
    W::encode_request(model, &request)
}

/// Images come before the words about them, which is how models read them best.
pub(super) fn user_message<W: Wire>(prompt: &str, pictures: &[Picture]) -> Value {
    let words = (!prompt.trim().is_empty()).then(|| prompt.to_owned());
    let text = pictures.iter().filter_map(Picture::marker).chain(words).collect::<Vec<_>>().join("\n");
    let encode = |picture: &Picture| {
        let media_type = picture.image.descriptor.format.media_type();
        Some(W::encode_image(media_type, &BASE64_STANDARD.encode(picture.encoded()?)))
    };
    let mut parts: Vec<_> = pictures.iter().filter_map(encode).collect();
    if parts.is_empty() {
        return message("user", &text);
    }
    // Providers refuse an empty text part.
    parts.extend((!text.is_empty()).then(|| json!({ "type": W::TEXT_PART, "text": text })));
    json!({ "role": "user", "content": parts })
}

pub(super) fn data_url(media_type: &str, base64: &str) -> String {
    format!("data:{media_type};base64,{base64}")
}
