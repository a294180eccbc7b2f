//! `daybook log`: reading beside whoever owns the profile.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;
use std::path::Path;

use daybook_inspect::{Source, Verdict};
use daybook_log::Reader;
use daybook_model::{Body, Recorded};
use serde_json::{Value, json};

use crate::arguments::LogCommand;
use crate::protocol::Exit;
use crate::render;

pub fn run(command: LogCommand, profile: &Path, json: bool) -> anyhow::Result<Exit> {
    let reader = Reader::open(profile)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut exit = Exit::Done;
    match command {
        LogCommand::Show { from, content } => {
            let (mut written, mut next) = (Ok(()), from.max(1));
            reader.replay(from, content, |event| {
                if std::mem::replace(&mut next, event.position + 1) < event.position {
                    eprintln!(
                        "Events before {} are missing. `daybook log verify` says where.",
                        event.position
                    );
                }
                written =
                    if json { writeln!(out, "{}", to_json(event)) } else { write_line(&mut out, event) };
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            written?;
        }
        LogCommand::Verify => {
            let verdict = daybook_inspect::verify(&reader)?;
            if !verdict.damage.is_empty() {
                exit = Exit::Failed;
            }
            if json {
                writeln!(out, "{}", json!(verdict))?;
            } else {
                writeln!(out, "{}", summary(&verdict))?;
            }
        }
    }
    out.flush()?;
    Ok(exit)
}

pub fn summary(verdict: &Verdict) -> String {
    let Verdict { events, streams, damage, .. } = verdict;
    if damage.is_empty() {
        return format!("The log is whole: {events} events in {streams} streams.");
    }
    let mut lines =
        vec![format!("The log is damaged. {events} events in {streams} streams can still be read.")];
    for finding in damage {
        lines.push(format!("  {}", finding.problem));
        lines.extend(finding.streams.iter().map(|stream| format!("    affects {stream}")));
    }
    lines.join("\n")
}

fn to_json(event: &Recorded) -> Value {
    let (kind, facts) = daybook_inspect::describe(event.fact);
    let mut line = json!({
        "position": event.position,
        "time": render::instant(event.time),
        "stream": event.stream.to_string(),
        "revision": event.revision,
        "kind": kind,
        "facts": facts,
        "by": event.origin.by,
        "channel": event.origin.channel,
        "cause": event.origin.cause,
        "command": event.command,
    });
    if let Some(content) = content(event) {
        line["content"] = content;
    }
    line
}

fn write_line(out: &mut impl Write, event: &Recorded) -> io::Result<()> {
    let (kind, facts) = daybook_inspect::describe(event.fact);
    let Recorded { position, stream, revision, origin, .. } = event;
    write!(
        out,
        "{position:>6}  {}  {stream}#{revision}  {kind}  by {}",
        render::instant(event.time),
        origin.by.label()
    )?;
    if origin.channel != daybook_model::Channel::Engine {
        write!(out, " via {}", origin.channel.label())?;
    }
    if let Some(cause) = origin.cause {
        write!(out, " after {cause}")?;
    }
    for (name, value) in facts.iter().filter(|(_, value)| !value.is_null()) {
        write!(out, "  {name}={}", value.to_string().replace('"', ""))?;
    }
    if let Some(content) = content(event) {
        write!(out, "\n        {}", render::plain(&content.to_string()))?;
    }
    writeln!(out)
}

fn content(event: &Recorded) -> Option<Value> {
    match &event.body {
        Body::Empty => None,
        Body::Open(content) => Some(json!(content)),
        body => Some(body.marker().into()),
    }
}
