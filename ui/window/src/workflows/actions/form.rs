//! The dialog that makes or changes a custom action.

use daybook_engine::{CustomAction, Invocation};
use daybook_look::{Tone, button, choice, field, font, label, size, space, surface};
use iced::widget::{column, row, text_editor};
use iced::{Element, Fill};

use super::{Message as Outer, Request, review};
use crate::dialog::{self, FIRST};

pub struct Form {
    action: CustomAction,
    is_new: bool,
    /// Both kinds keep what was typed, so that switching between them loses nothing.
    is_program: bool,
    url: String,
    json_field: String,
    program: String,
    arguments: text_editor::Content,
    secret: String,
    is_removing: bool,
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub enum Line {
    Name,
    Description,
    Url,
    JsonField,
    Program,
    SecretName,
    Secret,
}

#[derive(Clone, Debug)]
pub enum Message {
    Typed(Line, String),
    Arguments(text_editor::Action),
    IsProgram(bool),
    Enabled(bool),
    Save,
    Remove,
}

impl Form {
    pub fn new(action: CustomAction, is_new: bool) -> Self {
        let (is_program, [url, json_field, program, arguments]) = match action.invocation.clone() {
            Invocation::Request { url, json_field } => {
                (false, [url, json_field, String::new(), String::new()])
            }
            Invocation::Program { program, arguments } => {
                (true, [String::new(), String::new(), program, arguments.join("\n")])
            }
        };
        let (arguments, secret) = (daybook_look::field::content(&arguments), String::new());
        Self {
            action,
            is_new,
            is_program,
            url,
            json_field,
            program,
            arguments,
            secret,
            is_removing: false,
            problem: None,
        }
    }

    pub fn update(&mut self, message: Message) -> Option<Request> {
        let was_removing = std::mem::take(&mut self.is_removing);
        match message {
            Message::Typed(line, text) => {
                *match line {
                    Line::Name => &mut self.action.name,
                    Line::Description => &mut self.action.description,
                    Line::Url => &mut self.url,
                    Line::JsonField => &mut self.json_field,
                    Line::Program => &mut self.program,
                    Line::SecretName => &mut self.action.secret_name,
                    Line::Secret => &mut self.secret,
                } = text;
            }
            Message::Arguments(action) => self.arguments.perform(action),
            Message::IsProgram(is_program) => self.is_program = is_program,
            Message::Enabled(enabled) => self.action.enabled = enabled,
            Message::Remove if was_removing => return Some(Request::Remove(self.action.id.clone())),
            Message::Remove => self.is_removing = true,
            Message::Save => {
                let secret = (!self.secret.is_empty()).then(|| self.secret.clone().into());
                return Some(Request::Save(Box::new(self.edited()), secret));
            }
        }
        None
    }

    pub fn view(&self, window_height: f32) -> Element<'_, Outer> {
        let input = |line, example, value| {
            let typed = move |text| Message::Typed(line, text);
            field::input(example, value).on_input(typed).on_submit(Message::Save)
        };
        let pills = |names: [&'static str; 2], is_second: bool, pick: fn(bool) -> Message| {
            row([false, true].map(|second| {
                choice::pill(names[usize::from(second)], second == is_second, Some(pick(second)))
            }))
            .spacing(space::TIGHT)
        };
        let (what, carrier, example) = if self.is_program {
            let arguments = field::area(&self.arguments).font(font::MONO).on_action(Message::Arguments);
            let what = column![
                named(
                    "Program",
                    input(Line::Program, "Its full path, or its name", &self.program).font(font::MONO)
                ),
                named("Arguments, one to a line", arguments),
                label::caption(
                    "It runs in the vault's folder, with no shell or sandbox. The upstream text is its standard input."
                ),
            ];
            (what, "Secret variable (optional)", "API_TOKEN")
        } else {
            let what = column![
                named("Address", input(Line::Url, "https://", &self.url)),
                named("JSON field (optional)", input(Line::JsonField, "Such as: text", &self.json_field)),
                label::caption(
                    "The upstream text is the body of a POST: as it is, or in that field of a JSON object."
                ),
            ];
            (what, "Secret header (optional)", "Authorization")
        };
        let unchanged = if self.is_new { "Kept in the keychain" } else { "Empty keeps the saved one" };
        let body = column![
            row![
                named("Name", input(Line::Name, "Such as: Post to the team", &self.action.name).id(FIRST)),
                named("Description (optional)", input(Line::Description, "", &self.action.description)),
            ]
            .spacing(space::MEDIUM),
            row![
                pills(["HTTPS request", "Program"], self.is_program, Message::IsProgram).width(Fill),
                (!self.is_new).then(|| pills(["Disabled", "Enabled"], self.action.enabled, Message::Enabled)),
            ],
            what.spacing(space::SMALL),
            row![
                named(carrier, input(Line::SecretName, example, &self.action.secret_name)),
                named("Secret", input(Line::Secret, unchanged, &self.secret).secure(true)),
            ]
            .spacing(space::MEDIUM),
        ];
        let body = Element::from(body.spacing(space::MEDIUM)).map(Outer::Form);
        let problem = self.problem.as_deref().map(|problem| surface::banner(Tone::Danger, problem, []));
        let remove =
            if self.is_removing { button::danger("Remove for good") } else { button::ghost("Remove") };
        let buttons =
            (!self.is_new).then(|| remove.on_press(Outer::Form(Message::Remove))).into_iter().chain([
                button::secondary("Cancel").on_press(Outer::Dismissed),
                button::primary("Save").on_press(Outer::Form(Message::Save)),
            ]);
        dialog::wide(
            if self.is_new { "New custom action" } else { "Custom action" },
            review::bounded(body, problem.into_iter().map(Into::into).collect(), window_height),
            buttons.map(Into::into),
            Outer::Dismissed,
        )
    }

    fn edited(&self) -> CustomAction {
        let tidy = |text: &str| text.trim().to_owned();
        let invocation = if self.is_program {
            let arguments =
                self.arguments.text().trim_end_matches(['\r', '\n']).lines().map(str::to_owned).collect();
            Invocation::Program { program: tidy(&self.program), arguments }
        } else {
            Invocation::Request { url: tidy(&self.url), json_field: tidy(&self.json_field) }
        };
        let (name, secret_name) = (tidy(&self.action.name), tidy(&self.action.secret_name));
        CustomAction { name, secret_name, invocation, ..self.action.clone() }
    }
}

fn named<'a>(name: &'a str, control: impl Into<Element<'a, Message>>) -> Element<'a, Message> {
    column![label::strong(name).size(size::CAPTION), control.into()].spacing(space::TIGHT).width(Fill).into()
}
