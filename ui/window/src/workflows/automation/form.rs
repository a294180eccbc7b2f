//! The form for a trigger: a time, days and a zone, with what they come to.

use daybook_look::{Icon, Tone, button, choice, field, label, space};
use daybook_model::Timestamp;
use daybook_workflow::{BadRecurrence, Days, Recurrence, TimeOfDay, Zone};
use iced::widget::{Column, Id, Row, column, operation, row};
use iced::{Center, Element, Fill, Task};
use jiff::tz::{self, TimeZone};

use crate::background::blocking;
use crate::dialog::FIRST;
use crate::picker::{self, Item, Picker};

const USUAL_TIME: &str = "09:00";
const OCCURRENCES_SHOWN: usize = 3;
const TIME_WIDTH: f32 = 110.0;
const ZONE: Id = Id::new("trigger-zone");

pub struct Form {
    time: String,
    days: Days,
    zone: Zone,
    /// With every zone's name, while one is being chosen.
    picker: Option<(Picker<String>, Vec<String>)>,
    /// Why it was not saved.
    pub problem: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Message {
    Time(String),
    Days(Days),
    ChooseZone,
    Zones(Vec<String>),
    Picker(picker::Message),
    Zone(Result<Zone, BadRecurrence>),
    Submitted,
}

/// Every morning, in the system's zone.
pub async fn usual() -> Recurrence {
    let zone = blocking(|| Zone::of(TimeZone::system())).await.unwrap_or(Zone::UTC);
    Recurrence { at: USUAL_TIME.parse().expect("it is a time"), days: Days::EVERY, zone }
}

impl Form {
    pub fn new(Recurrence { at, days, zone }: Recurrence) -> Self {
        Self { time: at.to_string(), days, zone, picker: None, problem: None }
    }

    pub fn recurrence(&self) -> Result<Recurrence, BadRecurrence> {
        Ok(Recurrence { at: self.time.parse::<TimeOfDay>()?, days: self.days, zone: self.zone.clone() })
    }

    pub fn update(&mut self, message: Message) -> Task<Message> {
        self.problem = None;
        match message {
            Message::Time(time) => self.time = time,
            Message::Days(days) => self.days = days,
            Message::ChooseZone => return Task::perform(blocking(zone_names), Message::Zones),
            Message::Zones(names) => {
                let (picker, task) = Picker::open("Search for a city or a region", matching("", &names));
                self.picker = Some((picker, names));
                return task.map(Message::Picker);
            }
            Message::Picker(message) => return self.update_picker(message),
            Message::Zone(Ok(zone)) => self.zone = zone,
            Message::Zone(Err(unknown)) => self.problem = Some(unknown.to_string()),
            Message::Submitted => {}
        }
        Task::none()
    }

    /// It takes the form's place while it is open.
    pub fn picker(&self) -> Option<Element<'_, Message>> {
        self.picker.as_ref().map(|(picker, _)| picker.view().map(Message::Picker))
    }

    pub fn view(&self, now: Timestamp) -> Element<'_, Message> {
        let time = field::input(USUAL_TIME, &self.time).id(FIRST).width(TIME_WIDTH);
        let time = time.on_input(Message::Time).on_submit(Message::Submitted);
        let zone = button::secondary(self.zone.name().replace('_', " ")).icon(Icon::Globe).id(ZONE);
        let zone = zone.tooltip("Choose another time zone").on_press(Message::ChooseZone);
        let presets = [Days::EVERY, Days::WEEKDAYS, Days::WEEKENDS]
            .map(|days| choice::pill(days.to_string(), self.days == days, Some(Message::Days(days))));
        let week = Days::week().map(|(day, name)| {
            choice::pill(name, self.days.contains(day), Some(Message::Days(self.days.toggled(day))))
        });
        let days = column![
            Row::with_children(presets).spacing(space::TIGHT),
            Row::with_children(week).spacing(space::TIGHT).wrap(),
        ];
        let coming = match self.recurrence() {
            Ok(recurrence) => {
                let coming = recurrence.following(now).take(OCCURRENCES_SHOWN);
                label::muted(coming.map(|time| recurrence.local(time)).collect::<Vec<_>>().join("\n"))
            }
            // As many lines, so that the dialog holds still under the typing.
            Err(mistake) => label::body(format!("{mistake}\n \n ")).style(label::toned(Tone::Warning)),
        };
        let problem =
            self.problem.as_deref().map(|words| label::body(words).style(label::toned(Tone::Danger)));
        column![
            named("Time", row![time, zone].spacing(space::SMALL).align_y(Center)),
            named("Days", days.spacing(space::SMALL)),
            named("Next runs", coming.width(Fill)),
            problem,
        ]
        .spacing(space::MEDIUM)
        .into()
    }

    fn update_picker(&mut self, message: picker::Message) -> Task<Message> {
        let Some((picker, names)) = &mut self.picker else { return Task::none() };
        let found = match picker.update(message) {
            picker::Action::Run(task) => return task.map(Message::Picker),
            picker::Action::Narrow(query) => {
                return picker.show(matching(&query, names)).map(Message::Picker);
            }
            picker::Action::Pick(name) => {
                Task::perform(blocking(move || Zone::find(&name, tz::db())), Message::Zone)
            }
            picker::Action::Dismiss => Task::none(),
        };
        self.picker = None;
        Task::batch([found, operation::focus(ZONE)])
    }
}

fn named<'a>(name: &'a str, control: impl Into<Element<'a, Message>>) -> Column<'a, Message> {
    column![label::strong(name), control.into()].spacing(space::TIGHT)
}

fn zone_names() -> Vec<String> {
    let mut names: Vec<_> = tz::db().available().map(|name| name.as_str().replace('_', " ")).collect();
    names.sort();
    names
}

fn matching(query: &str, names: &[String]) -> Vec<Item<String>> {
    picker::matching(&query.replace('_', " "), names.iter().map(|name| Item::new(name.clone(), None, name)))
}
