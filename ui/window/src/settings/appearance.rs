//! Appearance: the theme and the size of everything.

use daybook_look::choice;
use iced::widget::{Column, column};

use super::parts::{flow, group};
use super::{Context, Message};
use crate::command::Command;
use crate::saved::Appearance;
use crate::scale::{Scale, Zoom};

pub fn view(context: Context<'_>) -> Column<'_, Message> {
    let themes = [("System", Appearance::System), ("Light", Appearance::Light), ("Dark", Appearance::Dark)];
    let themes = themes.map(|(name, theme)| {
        choice::pill(
            name,
            theme == context.saved.appearance,
            Some(Message::Command(Command::Appearance(theme))),
        )
    });
    let scales = Scale::STEPS.map(|scale| {
        let pick = Message::Command(Command::Zoom(Zoom::To(scale)));
        choice::pill(scale.to_string(), scale == context.saved.scale, Some(pick))
    });
    let [larger, smaller, usual] =
        [Zoom::In, Zoom::Out, Zoom::RESET].map(|zoom| Command::Zoom(zoom).shortcut().unwrap_or_default());
    let about = format!(
        "Text and controls together. {larger} and {smaller} change it anywhere, and {usual} resets it."
    );
    column![
        group("Theme", "System follows your desktop's light or dark setting.").push(flow(themes)),
        group("Interface scale", about).push(flow(scales)),
    ]
}
