//! The lanes: their names, and beside those the track that is scrubbed, zoomed and panned.

mod paint;
mod track;

use daybook_inspect::timeline::{Lane, LaneKey, Move, Room, Sight};
use daybook_look::{Icon, Tone, button, elided, icon, label, size, space};
use daybook_model::words::{count, number};
use iced::widget::{Column, container, mouse_area, row};
use iced::{Center, Element, padding};

use super::{Message, filters, list, words};
use track::Track;

const LANE_HEIGHT: f32 = 22.0;
const RULER_HEIGHT: f32 = 24.0;
/// Under the lanes, the bar that shows which part of the whole is in view.
const OVERVIEW_HEIGHT: f32 = 12.0;
const COLUMN_WIDTH: f32 = 3.0;
const LANES_MIN: usize = 3;

/// What fits in a tab this wide, with this much height for the lanes.
pub fn room(width: f32, height: f32) -> Room {
    let track = width - names_width(width) - space::MEDIUM;
    let (columns, lanes) = ((track / COLUMN_WIDTH) as usize, (height / LANE_HEIGHT) as usize);
    Room { columns: columns.max(1), lanes: lanes.max(LANES_MIN), rows: 0 }
}

pub fn view(sight: &Sight, width: f32, room: Room) -> Element<'_, Message> {
    let lanes = &sight.lanes;
    let current = sight.chosen.as_ref().and_then(|chosen| lanes.of(chosen.row.stream));
    let summary = match lanes.shown.len() {
        shown if shown < lanes.count => {
            format!("Lanes {}–{} of {}", lanes.above + 1, lanes.above + shown, number(lanes.count))
        }
        _ => count(lanes.events, "event"),
    };
    let summary =
        container(elided(summary).size(size::CAPTION).tone(Tone::Faint)).padding([0.0, space::SMALL]);
    let names = lanes.shown.iter().enumerate().map(|(index, lane)| name(lane, current == Some(index)));
    let names = Column::new().push(summary.center_y(RULER_HEIGHT)).extend(names);
    let names = mouse_area(names.width(names_width(width)).padding([0.0, space::TIGHT]))
        .on_scroll(|delta| Message::Scrolled(list::turned(delta, LANE_HEIGHT), Move::ScrollLanes));
    row![names, Element::new(Track { sight, columns: room.columns })]
        .padding(padding::right(space::MEDIUM))
        .into()
}

fn names_width(width: f32) -> f32 {
    (width * 0.26).clamp(132.0, 200.0).round()
}

fn name(lane: &Lane, is_current: bool) -> Element<'_, Message> {
    let tone = if is_current { Tone::Plain } else { Tone::Muted };
    let small = |symbol| icon(symbol).size(size::BODY).style(label::toned(Tone::Faint));
    let (content, message) = match lane.key {
        LaneKey::Kind(kind) => (
            row![
                small(if lane.is_unfolded { Icon::ChevronDown } else { Icon::ChevronRight }),
                elided(words::kind(kind)).size(size::CAPTION).font(daybook_look::font::SEMIBOLD).tone(tone),
                (lane.actors > 0).then(|| label::caption(number(lane.actors))),
            ],
            Message::Move(Move::Unfold(kind)),
        ),
        LaneKey::Actor(stream) => (
            row![
                small(words::symbol(stream.kind_name())),
                elided(&*lane.name).size(size::CAPTION).tone(tone)
            ]
            .padding(padding::left(space::MEDIUM)),
            Message::Filters(filters::Message::Within(Some(stream))),
        ),
    };
    let content = container(content.spacing(space::TIGHT).align_y(Center)).center_y(LANE_HEIGHT);
    button::list_row(content, is_current).padding([0.0, space::TIGHT]).on_press(message).into()
}
