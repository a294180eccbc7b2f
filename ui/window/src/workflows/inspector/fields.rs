//! One control for each setting, with its problem beneath it.

use daybook_look::{Icon, Tone, button, field, font, icon, label, size, space};
use daybook_workflow::{AiAccess, Config, Field, Flaw, Report, Step, StepKind, template};
use iced::widget::{Column, Row, column, row};
use iced::{Element, Fill};

use super::{Inspector, Message, field_id};
use crate::panes::slot;
use crate::workflows::{Request, kinds};

const AREA_HEIGHT_MIN: f32 = 36.0;

pub fn settings<'a>(
    inspector: &'a Inspector,
    step: &'a Step,
    report: &'a Report,
    is_locked: bool,
) -> Element<'a, Message> {
    let form = Form { inspector, step, report, is_locked };
    let fields = match step.kind() {
        StepKind::Ai => &[Field::Instructions, Field::Route, Field::Role, Field::Outputs, Field::Access],
        StepKind::Action if step.is_gmail_draft() => &[Field::Target, Field::Recipient, Field::Subject][..],
        StepKind::Action => &[Field::Target],
        kind => Field::of(kind),
    };
    let is_shown = |field: Option<Field>| field.is_some_and(|field| fields.contains(&field));
    let others = report.problems_of(&step.id).filter(|problem| !is_shown(problem.field));
    let others = Column::with_children(others.map(|problem| flaw(&problem.flaw))).spacing(space::TIGHT);
    let settings = Column::with_children(fields.iter().map(|field| form.setting(*field)));
    column![others, settings.spacing(space::MEDIUM), label::caption(remark(step.kind()))]
        .spacing(space::SMALL)
        .into()
}

struct Form<'a> {
    inspector: &'a Inspector,
    step: &'a Step,
    report: &'a Report,
    is_locked: bool,
}

impl<'a> Form<'a> {
    fn setting(&self, field: Field) -> Element<'a, Message> {
        let problem = self.report.problems_of(&self.step.id).find(|problem| problem.field == Some(field));
        let control = match (&self.step.config, field) {
            (Config::Ai(ai), Field::Route) => {
                let name = kinds::model_name(&ai.route);
                let name = if problem.is_some() { format!("{name} (unavailable)") } else { name.to_owned() };
                self.button(name, Message::ChooseModel).icon(Icon::ChevronsUpDown).id(field_id(field)).into()
            }
            (Config::Ai(ai), Field::Access) => {
                let choice = |access: AiAccess| {
                    let symbol = if access == ai.access { Icon::CircleDot } else { Icon::Circle };
                    let press = (!self.is_locked).then_some(Message::Access(access));
                    let choice = button::ghost(access.label()).selected(access == ai.access);
                    choice.icon(symbol).on_press_maybe(press).into()
                };
                Row::with_children(AiAccess::ALL.map(choice)).spacing(space::TIGHT).wrap().into()
            }
            (Config::Action(action), Field::Target) => {
                let name = if action.label.is_empty() { &action.target } else { &action.label };
                let name = match problem {
                    _ if action.target.is_empty() => "Choose an action…".to_owned(),
                    Some(_) => format!("{name} (unavailable)"),
                    None => name.clone(),
                };
                let choose = self.button(name, Message::Ask(Request::ChooseAction));
                let description =
                    (!action.description.is_empty()).then(|| label::caption(&action.description));
                column![choose.icon(Icon::ChevronsUpDown).id(field_id(field)), description]
                    .spacing(space::TIGHT)
                    .into()
            }
            _ => self.text(field),
        };
        let name = label::strong(field.label()).size(size::CAPTION);
        let help = self.step.text(field).filter(|_| field == Field::Path).map(|path| self.path_help(path));
        column![name, control, slot(problem.map(|problem| flaw(&problem.flaw))), help]
            .spacing(space::TIGHT)
            .into()
    }

    fn text(&self, field: Field) -> Element<'a, Message> {
        let typeface = if matches!(field, Field::Command | Field::Path) { font::MONO } else { font::REGULAR };
        let Some((_, area)) = self.inspector.areas.iter().find(|(other, _)| *other == field) else {
            return field::input(example(field), self.step.text(field).unwrap_or_default())
                .id(field_id(field))
                .font(typeface)
                .on_input_maybe((!self.is_locked).then_some(move |text| Message::Typed(field, text)))
                .into();
        };
        let area = field::area(area).id(field_id(field)).placeholder(example(field));
        let area = area.font(typeface).min_height(AREA_HEIGHT_MIN);
        if self.is_locked { area } else { area.on_action(move |action| Message::Edited(field, action)) }
            .into()
    }

    fn path_help(&self, path: &str) -> Element<'a, Message> {
        let today = template::expand(path, crate::zone::local().to_datetime(jiff::Timestamp::now())).ok();
        let placeholders =
            template::PLACEHOLDERS.map(|(name, _)| self.button(name, Message::Placeholder(name)).into());
        column![
            slot(today.map(|path| label::caption(format!("Now that would be {path}")))),
            label::caption("Add a placeholder:"),
            Row::with_children(placeholders).spacing(space::TIGHT).wrap(),
        ]
        .spacing(space::TIGHT + space::HAIR)
        .into()
    }

    fn button(&self, name: impl ToString, message: Message) -> button::Button<'a, Message> {
        button::secondary(name.to_string()).on_press_maybe((!self.is_locked).then_some(message))
    }
}

fn flaw<'a>(flaw: &Flaw) -> Element<'a, Message> {
    let warning = label::toned(Tone::Warning);
    let words = label::caption(flaw.to_string()).style(warning).width(Fill);
    row![icon(Icon::TriangleAlert).size(size::CAPTION).line_height(1.3).style(warning), words]
        .spacing(space::TIGHT + space::HAIR)
        .into()
}

fn example(field: Field) -> &'static str {
    match field {
        Field::Text => "What should the whole run accomplish?",
        Field::Instructions => "What should this step do with its input?",
        Field::Role => "Such as: a careful editor",
        Field::Outputs => "Such as: five bullet points",
        Field::Url => "https://",
        Field::Path => "notes/name-{{date}}.md",
        Field::Recipient => "name@example.com",
        _ => "",
    }
}

fn remark(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Goal => "Every AI step is told the goal.",
        StepKind::Ai => "The model receives the goal, these settings and the output of the steps before.",
        StepKind::Fetch => "Reads one public HTTPS page as plain text.",
        StepKind::WriteNote => {
            "Writes its input into one marked region of the note. Your own text around that region stays."
        }
        StepKind::Terminal => "Runs only when you submit it, with your permissions and no sandbox.",
        StepKind::CodingAgent => "Records a draft for you to review. It starts no agent.",
        StepKind::FinalReview => "Gathers the output of every step that nothing else follows.",
        StepKind::Action => "Its text is the output of the steps before. You see and approve it each time.",
    }
}
