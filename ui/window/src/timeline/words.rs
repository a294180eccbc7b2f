//! How times, counts, kinds and weights are written and coloured.

use daybook_inspect::timeline::Weight;
use daybook_inspect::zoned;
use daybook_look::{Icon, Tone};
use daybook_model::Timestamp;
use jiff::tz::TimeZone;

pub const DAY: &str = "%-d %b";
pub const SECOND: &str = "%H:%M:%S";
pub const DAY_AND_SECOND: &str = "%-d %b %H:%M:%S";
pub const IN_FULL: &str = "%a %-d %b %Y, %H:%M:%S%.3f %Z";

pub fn time(time: Timestamp, zone: &TimeZone, format: &str) -> String {
    zoned(time, zone).strftime(format).to_string()
}

pub fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The heading of a kind of actor.
pub fn kind(kind: &str) -> String {
    capitalised(kind) + if matches!(kind, "profile" | "gmail" | "terminal") { "" } else { "s" }
}

pub fn symbol(kind: &str) -> Icon {
    match kind {
        "profile" => Icon::Settings,
        "conversation" => Icon::MessagesSquare,
        "turn" => Icon::MessageSquare,
        "approval" => Icon::Hand,
        "note" => Icon::FileText,
        "image" => Icon::Image,
        "terminal" => Icon::SquareTerminal,
        "workflow" => Icon::Workflow,
        "run" => Icon::Play,
        "automation" => Icon::CalendarClock,
        "action" => Icon::Zap,
        "gmail" => Icon::Mail,
        _ => Icon::Puzzle,
    }
}

/// Each colour, with what it means.
pub const LEGEND: [(Weight, &str); 3] =
    [(Weight::Personal, "By a person"), (Weight::Change, "Changed something"), (Weight::Problem, "Problem")];

pub fn tone(weight: Weight) -> Tone {
    match weight {
        Weight::Routine => Tone::Faint,
        Weight::Personal => Tone::Accent,
        Weight::Change => Tone::Success,
        Weight::Problem => Tone::Danger,
    }
}
