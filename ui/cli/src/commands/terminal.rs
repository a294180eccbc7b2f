//! A proposed terminal command: showing it, and showing what it prints.

use std::sync::Arc;

use daybook_connectors::terminal::{Output, Printed};
use daybook_engine::{Audience, Engine};
use daybook_model::ApprovalId;
use daybook_model::terminal_command::{Piece, ShellCommand, Stop, reveal};
use daybook_projections::ReviewView;

use crate::console::Console;
use crate::render::{self, Paint};

/// Accepts a proposal and waits for it. What a command prints is shown, and Ctrl+C stops what is under way.
pub async fn accept(
    engine: &Engine,
    id: ApprovalId,
    console: &Console,
    is_result: bool,
) -> daybook_engine::Result<Arc<ReviewView>> {
    let mut outputs = engine.command_output(Audience::Approval(id));
    let mut accepted = std::pin::pin!(engine.accept(id, Vec::new()));
    tokio::select! {
        biased;
        Some((_, output)) = outputs.recv() => {
            show(output, console, is_result, async { engine.stop_command(id, Stop::Asked) }).await;
            accepted.await
        }
        review = &mut accepted => {
            if let Ok((_, output)) = outputs.try_recv() {
                show(output, console, is_result, async {}).await;
            }
            review
        }
        () = console.interrupted.cancelled() => {
            engine.stop_command(id, Stop::Asked);
            accepted.await
        }
    }
}

/// Passes on all that a command prints: as this command's own result, or else beside it. `stop` is run on
/// Ctrl+C.
pub async fn show(mut output: Output, console: &Console, is_result: bool, stop: impl Future<Output = ()>) {
    let stopping = async {
        console.interrupted.cancelled().await;
        stop.await;
        std::future::pending().await
    };
    let printing = async {
        while let Some(printed) = output.next().await {
            let print = |console: &Console| match printed {
                Printed::Out(text) if is_result => console.output(render::plain(&text).into()),
                Printed::Out(text) | Printed::Error(text) => console.progress(render::plain(&text)),
            };
            console.deliver(print).await;
        }
    };
    tokio::select! {
        () = printing => {}
        () = stopping => {}
    }
}

/// The command with every hidden character named. Each line is marked, so that none can pose as ours.
pub fn describe(command: &ShellCommand, paint: Paint) -> String {
    let mut out = paint.dim("$ ");
    for piece in reveal(&command.text) {
        match piece {
            Piece::Visible(text) => out += &paint.bold(text),
            Piece::Hidden(name) => match name.strip_suffix('\n') {
                Some(name) => out += &format!("{}\n{}", paint.marked(name), paint.dim("> ")),
                None => out += &paint.marked(&name),
            },
        }
    }
    let caution = command.caution().map(|caution| paint.bold(caution) + "\n");
    out + "\n" + &caution.unwrap_or_default()
}
