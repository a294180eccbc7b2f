//! Lays the Timeline out: a header, the lanes with their controls, and the list, moment and details.

use daybook_inspect::timeline::{Progress, Room, Sight};
use daybook_look::keys::{Code, When, keys};
use daybook_look::{Icon, Tone, button, elided, font, icon, label, palette, radius, size, space, surface};
use daybook_model::words::{count, number};
use iced::keyboard::key::Named;
use iced::widget::{Id, Row, center, column, container, progress_bar, row};
use iced::{Center, Element, Fill, FillPortion, Theme, border};

use super::{
    ICON, InTimeline, Message, Pane, Request, SCRUBBER, Viewer, details, filters, lanes, list, words,
};
use crate::dialog;
use crate::help::manifest;
use crate::panes::slot;

/// A narrower tab has the moment and the details take turns.
const THREE_PANES_WIDTH_MIN: f32 = 1000.0;
/// In a narrower tab the list takes its turn too.
const TWO_PANES_WIDTH_MIN: f32 = 600.0;
const LEGEND_WIDTH_MIN: f32 = 900.0;
const SOURCE_WIDTH_MAX: f32 = 180.0;
const PROGRESS_WIDTH: f32 = 240.0;
/// The lanes take no more than this share of the tab's height.
const LANES_SHARE: f32 = 0.32;
const CRAMPED_LANES_SHARE: f32 = 0.2;
/// A lower tab lists a run's steps without its graph.
const GRAPH_HEIGHT_MIN: f32 = 640.0;
const LIST: Id = Id::new("timeline-list");
const DETAILS: Id = Id::new("timeline-details");

/// What the Timeline's parent can do for it.
#[derive(Clone, Copy)]
pub struct Context {
    pub has_live_log: bool,
    pub has_side_panes: bool,
}

impl Viewer {
    pub fn view(&self, context: Context, theme: &Theme) -> Element<'_, Message> {
        let content = match (&self.failure, &self.sight) {
            (Some(cause), _) => self.failed(cause, context),
            (None, None) => self.loading(),
            (None, Some(sight)) => column![
                self.header(sight, context),
                slot(self.filters.is_open.then(|| self.filters.form(sight).map(Message::Filters))),
                slot(self.filters.within(sight)).map(Message::Filters),
                slot(self.damage(sight)),
                surface::divider(),
                self.body(sight, theme),
            ]
            .into(),
        };
        container(content).width(Fill).height(Fill).style(surface::page).into()
    }

    pub fn dialog(&self) -> Option<Element<'_, Message>> {
        let about = self.sight.as_ref()?.manifest.as_ref().filter(|_| self.shows_manifest).map(|about| {
            let close = Message::Command(InTimeline::About);
            let contents = column![manifest::contents(about), manifest::checks(about)].spacing(space::MEDIUM);
            let contents = container(surface::scroll(contents)).max_height(self.size.height / 2.0);
            dialog::wide(
                self.title(),
                contents,
                [button::secondary("Close").on_press(close.clone()).into()],
                close,
            )
        });
        about.or_else(|| self.go_to_dialog())
    }

    pub fn title(&self) -> String {
        self.path.as_deref().map_or_else(|| "Live log".into(), crate::welcome::vault_name)
    }

    pub(super) fn room_for_lanes(&self) -> Room {
        let is_cramped = self.filters.is_open || self.size.width < TWO_PANES_WIDTH_MIN;
        let share = if is_cramped { CRAMPED_LANES_SHARE } else { LANES_SHARE };
        lanes::room(self.size.width, self.size.height * share)
    }

    fn failed<'a>(&self, cause: &'a str, context: Context) -> Element<'a, Message> {
        let retry = button::primary("Retry").on_press(Message::Command(InTimeline::Retry));
        let open = button::secondary("Open a bundle…").on_press(Message::Ask(Request::OpenBundle));
        let live = (context.has_live_log && !self.is_live())
            .then(|| button::ghost("Show the live log").on_press(Message::Ask(Request::ShowLive)));
        let title = if self.is_live() { "The log" } else { "That" };
        let buttons = [retry, open].into_iter().chain(live).map(Into::into);
        surface::empty_state(Icon::CircleAlert, format!("{title} could not be read"), cause, buttons)
    }

    fn loading(&self) -> Element<'_, Message> {
        // A small log is read within a frame or two, and words would only flash.
        let Some(progress) = self.progress else { return iced::widget::space().into() };
        let (Progress::Reading { done, of } | Progress::Searching { done, of }) = progress;
        let counted = label::caption(format!("{} of {} events", number(done), number(of)));
        let content = column![
            icon(ICON).size(size::DISPLAY).style(label::toned(Tone::Faint)),
            label::strong("Reading the log").size(size::PROSE),
            container(meter(Some(progress))).width(PROGRESS_WIDTH),
            counted,
        ];
        center(content.spacing(space::SMALL).align_x(Center)).into()
    }

    fn header(&self, sight: &Sight, context: Context) -> Element<'_, Message> {
        let symbol = if self.is_live() { Icon::Activity } else { Icon::Package };
        let source = row![
            icon(symbol).style(label::toned(Tone::Accent)),
            elided(self.title()).font(font::SEMIBOLD).tone(Tone::Plain).shrink(),
        ];
        let source = (self.size.width >= TWO_PANES_WIDTH_MIN || !self.is_live()).then(|| {
            let width = SOURCE_WIDTH_MAX.min(self.size.width / 4.0);
            container(source.spacing(space::TIGHT + space::HAIR).align_y(Center))
                .max_width(width)
                .padding([0.0, space::TIGHT])
        });
        let filter = match self.filters.count() {
            0 => "Filter".into(),
            count => format!("Filter · {count}"),
        };
        let filter = button::ghost(filter).icon(Icon::ListFilter).selected(self.filters.is_open);
        let live = (context.has_live_log && !self.is_live()).then(|| {
            button::icon(Icon::Activity, "Show the live log").on_press(Message::Ask(Request::ShowLive))
        });
        let search = keys(self.filters.search().map(Message::Filters), When::Focused, |press| {
            match press.plain()? {
                Named::Escape => Some(Message::Filters(filters::Message::Done)),
                Named::ArrowUp | Named::ArrowDown => InTimeline::for_press(press),
                _ => None,
            }
        });
        let content = row![
            slot(source),
            search,
            slot((sight.matches < sight.events).then(|| self.tool(Icon::X, InTimeline::ClearFilters))),
            filter.on_press(Message::Command(InTimeline::Filter)),
            slot(sight.manifest.is_some().then(|| self.tool(Icon::Info, InTimeline::About))),
            slot(live),
            button::icon(Icon::PackageOpen, "Open a bundle…").on_press(Message::Ask(Request::OpenBundle)),
            context.has_side_panes.then(|| self.tool(Icon::Maximize2, InTimeline::Widen)),
        ];
        let bar = container(content.spacing(space::TIGHT).align_y(Center)).padding([0.0, space::SMALL]);
        column![bar.center_y(size::BAR), meter(self.progress)].into()
    }

    fn damage<'a>(&self, sight: &'a Sight) -> Option<Element<'a, Message>> {
        let words = match sight.damage.as_slice() {
            [] => return None,
            [only] => format!("This log is damaged: {only}."),
            many => format!("This log is damaged in {} places.", many.len()),
        };
        let show = button::secondary("Show").on_press(Message::Command(InTimeline::NextDamage));
        Some(surface::banner(Tone::Danger, words, [show.into()]).into())
    }

    fn body<'a>(&'a self, sight: &'a Sight, theme: &Theme) -> Element<'a, Message> {
        if sight.events == 0 {
            let advice = "Each prompt, decision, note write and run appears here as it happens.";
            return scrubbing(surface::empty_state(ICON, "Nothing has happened yet", advice, []), SCRUBBER);
        }
        let Some(chosen) = sight.chosen.as_ref().filter(|_| sight.matches > 0) else {
            let clear =
                button::secondary("Clear the filters").on_press(Message::Command(InTimeline::ClearFilters));
            let advice =
                format!("None of the {} meets all that you asked for.", count(sight.events, "event"));
            return scrubbing(
                surface::empty_state(Icon::SearchX, "No event matches", advice, [clear.into()]),
                SCRUBBER,
            );
        };
        let content = |pane| match pane {
            Pane::Events => scrubbing(list::view(sight), LIST),
            Pane::Details => scrubbing(details::view(chosen, sight), DETAILS),
            // The transcript keeps its own keys, but for those that it has no use for.
            Pane::Moment => keys(
                self.stage
                    .view(chosen, &sight.zone, self.size.height >= GRAPH_HEIGHT_MIN, theme)
                    .map(Message::Stage),
                When::Focused,
                |press| {
                    let is_free = matches!(press.code, Code::Named(Named::ArrowLeft | Named::ArrowRight))
                        || (matches!(press.code, Code::Character(_)) && press.modifiers.is_empty());
                    InTimeline::for_press(press).filter(|_| is_free)
                },
            )
            .into(),
        };
        let tabbed = |panes: &[Pane], share| {
            let shown = if panes.contains(&self.pane) { self.pane } else { panes[0] };
            column![self.tabs(panes, shown, sight), surface::divider(), content(shown)]
                .width(FillPortion(share))
        };
        let divider = surface::vertical_divider;
        let panes = match self.size.width {
            THREE_PANES_WIDTH_MIN.. => {
                let [events, details] = [Pane::Events, Pane::Details].map(|pane| tabbed(&[pane], 3));
                row![events, divider(), tabbed(&[Pane::Moment], 4), divider(), details]
            }
            TWO_PANES_WIDTH_MIN.. => {
                row![tabbed(&[Pane::Events], 3), divider(), tabbed(&[Pane::Moment, Pane::Details], 4)]
            }
            _ => row![tabbed(&[Pane::Events, Pane::Moment, Pane::Details], 1)],
        };
        let scrubber = column![lanes::view(sight, self.size.width, self.room), self.transport(sight)];
        let notice = self.notice.map(|notice| surface::banner(Tone::Accent, notice, []));
        column![
            scrubbing(container(scrubber).style(surface::panel), SCRUBBER),
            surface::divider(),
            panes.height(Fill),
            slot(notice),
        ]
        .into()
    }

    fn transport(&self, sight: &Sight) -> Element<'_, Message> {
        use InTimeline::*;
        let format =
            if self.size.width >= TWO_PANES_WIDTH_MIN { words::IN_FULL } else { words::DAY_AND_SECOND };
        let time = sight.chosen.as_ref().map(|chosen| words::time(chosen.row.time, &sight.zone, format));
        let time = button::ghost(time.unwrap_or_default()).tooltip("Go to a time or position");
        let is_following = self.is_live() && sight.is_following;
        let latest = match self.is_live() {
            true => self.tool(Icon::Radio, Follow).selected(is_following).tooltip("Follow new events"),
            false => self.tool(Icon::ChevronLast, Follow),
        };
        let legend =
            words::LEGEND.iter().filter(|_| self.size.width >= LEGEND_WIDTH_MIN).map(|(weight, meaning)| {
                row![dot(words::tone(*weight)), label::caption(*meaning)]
                    .spacing(space::TIGHT)
                    .align_y(Center)
                    .into()
            });
        let content = row![
            self.tool(Icon::ChevronFirst, First),
            self.tool(Icon::ChevronLeft, Previous),
            self.tool(Icon::ChevronRight, Next),
            latest,
            GoTo.shortcut().into_iter().fold(time.on_press(Message::Command(GoTo)), button::Button::shortcut),
            iced::widget::space().width(Fill),
            Row::with_children(legend).spacing(space::MEDIUM).padding([0.0, space::SMALL]),
            self.tool(Icon::Minus, ZoomOut),
            self.tool(Icon::Plus, ZoomIn),
            self.tool(Icon::Scan, Fit),
        ];
        content.align_y(Center).padding(iced::padding::horizontal(space::SMALL).bottom(space::TIGHT)).into()
    }

    /// The heading of a pane, or the choice between those that take turns there.
    fn tabs(&self, panes: &[Pane], shown: Pane, sight: &Sight) -> Element<'_, Message> {
        let tab = |&pane: &Pane| {
            let name = match pane {
                Pane::Events => "Events",
                Pane::Moment => "Moment",
                Pane::Details => "Details",
            };
            match panes {
                [_] => container(label::strong(name)).padding([0.0, space::SMALL]).into(),
                _ => button::ghost(name)
                    .selected(pane == shown)
                    .on_press(Message::Command(InTimeline::Show(pane)))
                    .into(),
            }
        };
        let remark: Element<'_, Message> = match shown {
            Pane::Events if sight.matches < sight.events => {
                label::caption(format!("{} of {}", number(sight.matches), number(sight.events))).into()
            }
            Pane::Events => label::caption(number(sight.events)).into(),
            Pane::Moment => label::chip(Tone::Muted, Some(Icon::Lock), "Read-only"),
            Pane::Details => {
                row![self.tool(Icon::ArrowLeft, InTimeline::Back), self.tool(Icon::Copy, InTimeline::Copy)]
                    .into()
            }
        };
        let content =
            Row::with_children(panes.iter().map(tab)).push(iced::widget::space().width(Fill)).push(remark);
        let bar = container(content.spacing(space::HAIR).align_y(Center));
        bar.padding(iced::padding::left(space::TIGHT).right(space::SMALL))
            .center_y(size::CONTROL + space::SMALL)
            .into()
    }
}

/// Makes a part of the tab a Tab stop that hears the Timeline's keys.
fn scrubbing<'a>(content: impl Into<Element<'a, Message>>, id: Id) -> Element<'a, Message> {
    keys(content, When::Focused, InTimeline::for_press).focusable(id, |_| None).outlined().into()
}

/// A thin bar that is invisible while nothing is under way, so that nothing moves when something is.
fn meter<'a>(progress: Option<Progress>) -> Element<'a, Message> {
    let share = progress
        .map_or(0.0, |(Progress::Reading { done, of } | Progress::Searching { done, of })| {
            done as f32 / of.max(1) as f32
        });
    let style = move |theme: &Theme| progress_bar::Style {
        background: palette(theme).pressed.scale_alpha(f32::from(progress.is_some())).into(),
        bar: palette(theme).accent.into(),
        border: border::width(0),
    };
    progress_bar(0.0..=1.0, share).girth(space::HAIR).style(style).into()
}

fn dot<'a>(tone: Tone) -> Element<'a, Message> {
    let style = move |theme: &Theme| {
        container::background(palette(theme).tone(tone)).border(border::rounded(radius::SMALL))
    };
    container(iced::widget::space()).width(space::SMALL).height(space::SMALL).style(style).into()
}
