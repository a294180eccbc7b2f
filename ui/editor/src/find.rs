//! The bar that finds and replaces text in the note.

use daybook_buffer::{Direction, Matches};
use daybook_look::keys::{When, keys};
use daybook_look::{Icon, Tone, button, field, label, space, surface};
use iced::widget::{Id, center_x, column, container, operation, row};
use iced::{Center, Element, padding};

use crate::input::Input;
use crate::keys::in_find_bar;
use crate::viewport::{Approach, COLUMN_WIDTH_MAX};
use crate::{Action, Command, Editor};

/// A longer selection is not taken for the thing to find.
const SEED_BYTES_MAX: usize = 200;

pub struct Find {
    pub matches: Matches,
    query: String,
    pub query_id: Id,
    replacement: String,
    is_replacing: bool,
}

#[derive(Clone, Debug)]
pub enum Message {
    QueryChanged(String),
    ReplacementChanged(String),
    Stepped(Direction),
    ReplaceToggled,
    Replaced,
    ReplacedAll,
    Closed,
}

impl Find {
    pub fn view<'a>(&'a self, editor: &'a Editor) -> Element<'a, crate::Message> {
        let (buffer, is_editable) = (editor.shown(), editor.is_editable());
        let count = self.matches.count();
        let status = match self.matches.position(&buffer.selection().range()) {
            _ if self.query.is_empty() => label::caption(""),
            _ if count == 0 => label::caption("No matches").style(label::toned(Tone::Danger)),
            Some(index) => label::caption(format!("{} of {count}", index + 1)),
            None => label::caption(format!("{count} found")),
        };
        let if_found = |message| (count > 0).then_some(message);
        let step = |icon, command: Command, direction| {
            button::icon(icon, command.label())
                .shortcut(command.shortcut())
                .on_press_maybe(if_found(Message::Stepped(direction)))
        };
        let is_replacing = self.is_replacing && is_editable;
        let finding = row![
            field::input("Find", &self.query)
                .id(self.query_id.clone())
                .icon(field::leading(Icon::Search))
                .on_input(Message::QueryChanged)
                .on_submit(Message::Stepped(Direction::Forward)),
            container(status).center_x(84),
            step(Icon::ChevronUp, Command::FindPrevious, Direction::Backward),
            step(Icon::ChevronDown, Command::FindNext, Direction::Forward),
            button::icon(Icon::Replace, "Replace")
                .shortcut(Command::Replace.shortcut())
                .selected(is_replacing)
                .on_press_maybe(is_editable.then_some(Message::ReplaceToggled)),
            button::icon(Icon::X, "Close").shortcut("Esc").on_press(Message::Closed),
        ];
        let replacing = is_replacing.then(|| {
            row![
                field::input("Replace with", &self.replacement)
                    .on_input(Message::ReplacementChanged)
                    .on_submit(Message::Replaced),
                button::secondary("Replace").on_press_maybe(if_found(Message::Replaced)),
                button::secondary("Replace all").on_press_maybe(if_found(Message::ReplacedAll)),
            ]
            .spacing(space::TIGHT)
            .align_y(Center)
        });
        let rows = column![finding.spacing(space::HAIR).align_y(Center), replacing].spacing(space::TIGHT);
        let bar = center_x(rows.max_width(COLUMN_WIDTH_MAX))
            .padding(padding::horizontal(space::LARGE).bottom(space::SMALL));
        let content = Element::from(column![bar, surface::divider()])
            .map(|message| crate::Message(Input::Find(message)));
        keys(content, When::Focused, |press| in_find_bar(editor, press).map(crate::Message)).into()
    }
}

impl Editor {
    pub(crate) fn open_find(&mut self, is_replacing: bool) -> Action {
        let buffer = self.shown();
        let seed =
            (buffer.selection().range().len() <= SEED_BYTES_MAX).then(|| buffer.selected_text().into_owned());
        let find = self.find.get_or_insert_with(|| Find {
            matches: Matches::default(),
            query: String::new(),
            query_id: Id::unique(),
            replacement: String::new(),
            is_replacing,
        });
        find.is_replacing |= is_replacing;
        if let Some(seed) = seed.filter(|seed| !seed.is_empty() && !seed.contains(['\r', '\n'])) {
            find.query = seed;
        }
        let id = find.query_id.clone();
        self.refresh_matches();
        Action::Run(operation::focus(id.clone()).chain(operation::select_all(id)))
    }

    pub(crate) fn find_again(&mut self, direction: Direction) -> Action {
        if self.find.is_none() {
            return self.open_find(false);
        }
        self.step_match(direction);
        Action::None
    }

    pub(crate) fn update_find(&mut self, message: Message) -> Action {
        let range = self.shown().selection().range();
        let Some(find) = &mut self.find else { return Action::None };
        match message {
            Message::QueryChanged(query) => {
                find.query = query;
                self.refresh_matches();
                self.select_match(range.start, Direction::Forward);
            }
            Message::ReplacementChanged(replacement) => find.replacement = replacement,
            Message::Stepped(direction) => {
                let id = find.query_id.clone();
                self.step_match(direction);
                return Action::Run(operation::focus(id));
            }

            Message::ReplaceToggled => find.is_replacing = !find.is_replacing,
            Message::Replaced => {
                let replacement = find.matches.position(&range).map(|_| find.replacement.clone());
                let action = replacement.map_or(Action::None, |text| self.edit(|note| note.paste(&text)));
                self.step_match(Direction::Forward);
                return action;
            }
            Message::ReplacedAll => {
                let (query, replacement) = (find.query.clone(), find.replacement.clone());
                return self.edit(|note| note.replace_all(&query, &replacement));
            }
            Message::Closed => {
                self.find = None;
                return Action::Run(self.focus());
            }
        }
        Action::None
    }

    pub(crate) fn refresh_matches(&mut self) {
        if let Some(mut find) = self.find.take() {
            find.matches = Matches::new(self.shown().text(), &find.query);
            self.find = Some(find);
        }
    }

    fn step_match(&mut self, direction: Direction) {
        let range = self.shown().selection().range();
        self.select_match(if direction == Direction::Forward { range.end } else { range.start }, direction);
    }

    fn select_match(&mut self, from: usize, direction: Direction) {
        if let Some(range) = self.find.as_ref().and_then(|find| find.matches.nearest(from, direction)) {
            self.shown_mut().select(range);
            self.show_selection(Approach::Jump);
        }
    }
}
