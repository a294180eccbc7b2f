//! What an external agent does with its own tools: its changes to files, and its plan.

use std::path::Path;

use daybook_look::{Icon, Tone, icon, label, size, space, surface};
use daybook_model::agent::{Notice, OwnCall, PlanEntry, Progress};
use daybook_model::terminal_command::spell_out;
use iced::widget::text::Wrapping;
use iced::widget::{self, column, container, row};
use iced::{Element, Fill, Theme, padding};

use super::Message;
use crate::diff::Diff;

/// The files that one call changes.
#[derive(Debug, Default)]
pub struct Changes(Vec<(String, Diff)>);

impl Changes {
    /// A file inside the folder `root` is named from there.
    pub fn of(call: &OwnCall, root: Option<&str>) -> Self {
        let files = call.diffs.iter().map(|file| {
            let mut sides = [file.before.as_deref().unwrap_or_default(), &file.after].map(revealing);
            // An excerpt comes without its last line ending, which is no part of the change.
            if !sides.iter().any(|side| side.ends_with('\n')) {
                sides.iter_mut().filter(|side| !side.is_empty()).for_each(|side| side.push('\n'));
            }
            let [before, after] = sides;
            let inside = root.and_then(|root| Path::new(&file.path).strip_prefix(root).ok()?.to_str());
            (spell_out(inside.unwrap_or(&file.path)), Diff::between(&before, &after))
        });
        Self(files.collect())
    }

    /// The length of the longest.
    pub fn lines(&self) -> usize {
        self.0.iter().map(|(_, diff)| diff.lines()).max().unwrap_or_default()
    }

    pub fn view(&self, theme: &Theme, lines_max: usize) -> Element<'_, Message> {
        let files = self.0.iter().map(|(path, diff)| {
            let path = label::code(path).wrapping(Wrapping::WordOrGlyph).width(Fill);
            let title = row![path, diff.counts()].spacing(space::SMALL);
            column![title.padding([space::TIGHT, space::SMALL + space::HAIR]), diff.view(theme, lines_max)]
                .into()
        });
        widget::column(files).spacing(space::TIGHT).into()
    }
}

pub fn plan(entries: &[PlanEntry]) -> Element<'_, Message> {
    let done = entries.iter().filter(|entry| entry.progress == Progress::Completed).count();
    let title =
        row![label::strong("Plan").width(Fill), label::caption(format!("{done} of {} done", entries.len()))];
    let steps = entries.iter().map(|entry| {
        let (symbol, mark, words) = match entry.progress {
            Progress::Pending => (Icon::Circle, Tone::Faint, Tone::Plain),
            Progress::InProgress => (Icon::CircleDot, Tone::Accent, Tone::Plain),
            Progress::Completed => (Icon::CircleCheck, Tone::Success, Tone::Muted),
        };
        let symbol = icon(symbol).size(size::BODY).line_height(1.3).style(label::toned(mark));
        row![symbol, label::body(&entry.text).style(label::toned(words))].spacing(space::SMALL).into()
    });
    let card = surface::card(column![title].extend(steps).spacing(space::TIGHT + space::HAIR));
    container(card).padding(padding::top(space::SMALL)).into()
}

pub fn notice<'a, Message: 'a>(notice: Notice) -> Element<'a, Message> {
    let symbol = icon(Icon::Unlink).size(size::CAPTION).line_height(1.3).style(label::toned(Tone::Warning));
    row![symbol, label::caption(notice.describe())].spacing(space::SMALL).padding(space::TIGHT).into()
}

/// With its hidden characters named, but its tabs and line endings left to lay it out.
fn revealing(text: &str) -> String {
    let line = |line: &str| {
        let body = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        body.split('\t').map(spell_out).collect::<Vec<_>>().join("\t") + &line[body.len()..]
    };
    text.split_inclusive('\n').map(line).collect()
}
