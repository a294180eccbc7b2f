//! Which durable facts start work in the outside world. Replay never comes through here.
//!
//! A run's driver starts its own steps, each after the commit that records the intent.

use daybook_model::approval::Kind;
use daybook_model::{Fact, Recorded, Stream, approval, image_lease, run, turn};

use crate::Engine;

pub(crate) fn start(engine: &Engine, event: &Recorded) {
    match (event.stream, event.fact) {
        (Stream::Turn(id), Fact::Turn(turn::Fact::Started { copy_of: None, .. })) => {
            engine.spawn(engine.clone().run_turn(id, event.position));
        }
        (Stream::Turn(id), Fact::Turn(turn::Fact::StopRequested)) => engine.core.turns.cancel(id),
        (Stream::Approval(id), Fact::Approval(approval::Fact::Accepted { .. })) => {
            let inbox = engine.overview().inbox;
            // It is missing only if its conversation has been deleted, and nothing is left to carry out.
            let Some(review) = inbox.get(id).cloned() else { return };
            match review.kind() {
                Kind::NoteEdit => engine.spawn(engine.clone().write_note(review)),
                Kind::Terminal => engine.start_command(review),
                Kind::Action => engine.spawn(engine.clone().use_action(review, engine.stops_of(id))),
                Kind::Gmail => engine.spawn(engine.clone().create_drafts(review, engine.stops_of(id))),
                // The turn that waits on it tells its agent.
                Kind::Permission => {}
            }
        }
        (Stream::Image(id), Fact::Image(image_lease::Fact::Staged { .. })) => {
            engine.spawn(engine.clone().keep_image(id, event.position));
        }
        (Stream::Run(id), Fact::Run(run::Fact::StopRequested)) => engine.core.runs.cancel(id),
        _ => {}
    }
}
