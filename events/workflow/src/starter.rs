//! The workflows that a new one begins as.

use crate::{Workflow, file};

/// Web monitor's address, which has to be replaced before anything is fetched.
pub(crate) const STARTER_URL: &str = "https://example.com/replace-me";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Starter {
    Blank,
    DailyPlanning,
    WebMonitor,
    LaunchReview,
}

impl Starter {
    pub const ALL: [Self; 4] = [Self::Blank, Self::DailyPlanning, Self::WebMonitor, Self::LaunchReview];

    pub fn label(self) -> &'static str {
        match self {
            Self::Blank => "Blank workflow",
            Self::DailyPlanning => "Daily planning note",
            Self::WebMonitor => "Web monitor",
            Self::LaunchReview => "Launch review",
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Blank => "A goal, one AI step and a final review.",
            Self::DailyPlanning => "Writes the day's priorities into a dated note.",
            Self::WebMonitor => "Summarises a page into a dated note. It does not compare runs.",
            Self::LaunchReview => "Weighs readiness and risks side by side, then drafts the follow-up.",
        }
    }

    pub fn badge(self) -> Option<&'static str> {
        match self {
            Self::Blank => None,
            Self::DailyPlanning => Some("Ready to automate"),
            Self::WebMonitor => Some("Setup required"),
            Self::LaunchReview => Some("Manual recommended"),
        }
    }

    pub fn workflow(self) -> Workflow {
        let text = match self {
            Self::Blank => include_str!("starter/blank.toml"),
            Self::DailyPlanning => include_str!("starter/daily-planning.toml"),
            Self::WebMonitor => include_str!("starter/web-monitor.toml"),
            Self::LaunchReview => include_str!("starter/launch-review.toml"),
        };
        file::import(text).expect("a starter is a valid workflow file")
    }
}
