//! Completes an external agent's slash commands.

use daybook_look::keys::Press;
use daybook_look::{Tone, button, elided, font, list, size, space};
use daybook_model::agent::Choice;
use iced::keyboard::key::Named;
use iced::widget::{self, row};
use iced::{Center, Element};

use super::{Composer, Destination, Message};

const ROWS_MAX: usize = 6;

#[derive(Default)]
pub struct Slash {
    pub highlighted: usize,
    /// Until the text is next edited.
    pub is_dismissed: bool,
}

impl Composer {
    pub(super) fn completions_view<'a>(&self, destination: &'a Destination) -> Element<'a, Message> {
        let first = self.slash.highlighted.saturating_sub(ROWS_MAX - 1);
        let shown = self.completions(destination).into_iter().enumerate().skip(first).take(ROWS_MAX);
        let rows = shown.map(|(index, command)| {
            let content = row![
                elided(format!("/{}", command.id)).font(font::MONO).tone(Tone::Plain).shrink(),
                elided(command.description.lines().next().unwrap_or_default())
                    .size(size::CAPTION)
                    .tone(Tone::Faint),
            ];
            button::list_row(content.spacing(space::SMALL).align_y(Center), index == self.slash.highlighted)
                .on_press(Message::Completed(command.id.clone()))
                .into()
        });
        widget::column(rows).into()
    }

    pub(super) fn completion_key(&self, press: Press, destination: &Destination) -> Option<Message> {
        let commands = self.completions(destination);
        let command = commands.get(self.slash.highlighted)?;
        match press.plain()? {
            Named::Escape => Some(Message::CompletionsDismissed),
            // One that is typed in full is sent.
            Named::Enter if self.typed_command().as_ref() == Some(&command.id) => None,
            Named::Enter | Named::Tab => Some(Message::Completed(command.id.clone())),
            key @ (Named::ArrowUp | Named::ArrowDown) => {
                list::step(key, self.slash.highlighted, commands.len()).map(Message::CompletionHighlighted)
            }
            _ => None,
        }
    }

    /// Those that begin with what is typed come first.
    fn completions<'a>(&self, destination: &'a Destination) -> Vec<&'a Choice> {
        let Some((offer, typed)) = destination.offer().zip(self.typed_command()) else { return Vec::new() };
        let typed = typed.to_lowercase();
        let place = |command: &Choice| command.id.to_lowercase().find(&typed);
        let mut commands: Vec<_> = offer.commands.iter().filter(|command| place(command).is_some()).collect();
        commands.sort_by_key(|command| (!command.id.eq_ignore_ascii_case(&typed), place(command) != Some(0)));
        commands
    }

    fn typed_command(&self) -> Option<String> {
        let is_wanted = !self.slash.is_dismissed && !self.attached.inline && self.content.line_count() == 1;
        let line = self.content.line(0).filter(|_| is_wanted)?;
        line.text.strip_prefix('/').filter(|word| !word.contains(char::is_whitespace)).map(str::to_owned)
    }
}
