//! What was written to a note, by whom, and on whose word.

use std::sync::Arc;

use daybook_model::approval::Caller;
use daybook_model::note::{self, Write};
use daybook_model::run;
use daybook_model::{Content, Fact, NoteId, Position, Proposal, Recorded, Stream, Timestamp, Who};

#[derive(Clone, Debug, PartialEq)]
pub struct NoteHistory {
    pub note: NoteId,
    /// Latest first. Entries whose day has expired are left out.
    pub entries: Vec<HistoryEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HistoryEntry {
    pub write: Write,
    pub time: Timestamp,
    /// Only the changes that were kept.
    pub written: Arc<Proposal>,
    /// The model that proposed it and the prompt it answered, for as long as that conversation exists.
    /// A workflow's name and step stand in for its prompt.
    pub model: Option<String>,
    pub prompt: Option<String>,
    /// The name of the plugin that proposed it, which only the engine knows.
    pub plugin: Option<String>,
    pub reverted: bool,
    position: Position,
}

impl NoteHistory {
    /// Follows the note back through its renames, asking `read` for each stream that it needs.
    pub fn load<E>(
        note: NoteId,
        mut read: impl FnMut(Stream) -> Result<Vec<Recorded>, E>,
    ) -> Result<Self, E> {
        let mut entries = Vec::new();
        let mut paths = vec![(note, None)];
        while let Some((path, moved)) = paths.pop() {
            // What happened at an earlier path since the move belongs to whichever note is there now.
            let before_move = |event: &&Recorded| {
                moved.is_none_or(|(position, command)| event.position < position && event.command != command)
            };
            for event in read(Stream::Note(path))?.iter().rev().filter(before_move) {
                match (event.fact, event.content()) {
                    (Fact::Note(note::Fact::Written { write }), Some(Content::Proposal(written))) => {
                        entries.push(HistoryEntry::new(write, written.clone(), event));
                    }
                    (Fact::Note(note::Fact::Arrived { from }), _) => {
                        paths.push((from, Some((event.position, event.command))))
                    }
                    (Fact::Note(note::Fact::Left { .. }), _) => break,
                    _ => {}
                }
            }
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.position));
        let mut undone = Vec::new();
        for entry in &mut entries {
            entry.reverted = undone.contains(&entry.write.approval);
            match entry.write.caller {
                Caller::Revert { of } if !entry.reverted => undone.push(of),
                Caller::Turn { turn, .. } => {
                    if let Some(Content::Prompt(prompt)) =
                        read(Stream::Turn(turn))?.first().and_then(Recorded::content)
                    {
                        (entry.model, entry.prompt) =
                            (Some(prompt.model.clone()), Some(prompt.draft.text.clone()));
                    }
                }
                Caller::Run { run } => {
                    let own = entry.write.approval;
                    let is_own = |event: &Recorded| matches!(event.fact, Fact::Run(run::Fact::WriteBegan { approval, .. }) if approval == own);
                    entry.prompt =
                        read(Stream::Run(run))?.into_iter().find(is_own).map(|began| began.text().to_owned());
                }
                _ => {}
            }
        }
        Ok(Self { note, entries })
    }
}

impl HistoryEntry {
    /// Whether it is a write that has not been taken back, and is not itself a revert.
    pub fn still_stands(&self) -> bool {
        !self.reverted && !matches!(self.write.caller, Caller::Revert { .. })
    }

    /// Who wrote it and who allowed that, as a sentence.
    pub fn account(&self) -> String {
        let Write { caller, accepted, .. } = self.write;
        let model =
            self.model.as_ref().or(self.plugin.as_ref()).map(|name| format!(" ({name})")).unwrap_or_default();
        let allowed = match (caller, accepted.by) {
            (Caller::Revert { .. }, _) => format!("by you, via {}", accepted.channel.label()),
            (_, Who::Schedule) => "on its schedule".to_owned(),
            (Caller::Run { .. }, _) => format!("run by you, via {}", accepted.channel.label()),
            (_, Who::Agent) => "with a tool of its own".to_owned(),
            (_, Who::Policy) => "auto-approved".to_owned(),
            _ => format!("accepted by you, via {}", accepted.channel.label()),
        };
        let reverted = if self.reverted { "; reverted since" } else { "" };
        format!("{}{model}, {allowed}{reverted}", caller.label())
    }

    fn new(write: Write, written: Arc<Proposal>, event: &Recorded) -> Self {
        Self {
            write,
            time: event.time,
            written,
            model: None,
            prompt: None,
            plugin: None,
            reverted: false,
            position: event.position,
        }
    }
}
