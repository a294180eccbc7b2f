//! An external agent's request to use a tool of its own.

use daybook_projections::ReviewView;
use serde_json::{Value, json};

use crate::render::{self, Paint};

pub fn preview(review: &ReviewView, paint: Paint) -> (Value, String) {
    let Some(permission) = &review.permission else { return (json!({}), String::new()) };
    let call = &permission.call;
    let mut text = format!("{} asks to do this itself:\n", permission.agent.label());
    // A diff says all that the arguments do.
    let input = call.diffs.is_empty().then_some(&call.input).filter(|input| !input.is_empty());
    for line in [&call.title].into_iter().chain(&call.paths).chain(input) {
        text += &format!("{}\n", render::quoted(line));
    }
    for diff in &call.diffs {
        let changes = paint.changes(diff.before.as_deref().unwrap_or_default(), &diff.after);
        text += &format!("{}\n{changes}", paint.bold(&render::line(&diff.path)));
    }
    (json!({ "agent": permission.agent, "call": call }), text)
}
