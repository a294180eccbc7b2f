//! A conversation as a Markdown document.

use daybook_model::turn::{Outcome, Status, Voice};

use crate::{Part, Transcript};

impl Transcript {
    pub fn to_markdown(&self) -> String {
        let mut blocks = vec![format!("# {}", literal(&self.title))];
        for turn in &self.turns {
            let draft = &turn.prompt.draft;
            blocks.push("## You".into());
            blocks.push(quoted(&draft.text));
            blocks.extend(draft.notes.iter().map(|path| format!("Attached: {}", literal(path))));
            blocks
                .extend(draft.images.iter().map(|image| format!("Image not retained: {}", image.descriptor)));
            blocks.push(format!("## Assistant ({})", literal(&turn.prompt.model)));
            blocks.extend(turn.notice.map(|notice| format!("*{}*", notice.describe())));
            blocks.extend(turn.parts.iter().filter_map(|part| match part {
                Part::Said { voice: Voice::Thought, .. } => None,
                Part::Said { text, .. } => Some(quoted(text)),
                Part::Tool(card) => Some(format!("- {}", literal(&self.account_of(card)))),
            }));
            if turn.status() != Status::Ended(Outcome::Completed) {
                let detail = literal(turn.detail.as_deref().unwrap_or_default());
                blocks.push(format!("**{}.** {detail}", turn.status().label()).trim_end().into());
            }
        }
        blocks.join("\n\n") + "\n"
    }
}

/// Inside a quote, a message keeps its own Markdown, but cannot pose as another message or swallow the
/// next one in an open code fence.
fn quoted(message: &str) -> String {
    let lines = message.trim_end().lines().flat_map(|line| line.split('\r'));
    lines
        .map(|line| if line.is_empty() { ">".into() } else { format!("> {line}") })
        .collect::<Vec<_>>()
        .join("\n")
}

/// One line in which nothing is markup.
fn literal(text: &str) -> String {
    let escape = |c: char| "\\`*_[]<>&#!~".contains(c).then_some('\\').into_iter();
    text.chars().flat_map(|c| escape(c).chain([if c.is_control() { ' ' } else { c }])).collect()
}
