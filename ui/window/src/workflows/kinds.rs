//! How each kind of step presents itself.

use daybook_backends::catalog;
use daybook_look::Icon;
use daybook_model::route::Route;
use daybook_workflow::{Config, Step, StepKind};

pub fn symbol(kind: StepKind) -> Icon {
    match kind {
        StepKind::Goal => Icon::Target,
        StepKind::Ai => Icon::Sparkles,
        StepKind::Fetch => Icon::Globe,
        StepKind::WriteNote => Icon::FilePen,
        StepKind::Action => Icon::Zap,
        StepKind::Terminal => Icon::SquareTerminal,
        StepKind::CodingAgent => Icon::Bot,
        StepKind::FinalReview => Icon::Flag,
    }
}

pub fn purpose(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Goal => "What the run is for",
        StepKind::Ai => "Ask a model",
        StepKind::Fetch => "Read a web page",
        StepKind::WriteNote => "Save text in a note",
        StepKind::Action => "Use an app, with approval",
        StepKind::Terminal => "Draft a command",
        StepKind::CodingAgent => "Draft a coding task",
        StepKind::FinalReview => "Gathers the last steps",
    }
}

/// The setting that says most about a step.
pub fn summary(step: &Step) -> &str {
    let setting = match &step.config {
        Config::Goal { text }
        | Config::Fetch { url: text }
        | Config::WriteNote { path: text }
        | Config::Terminal { command: text }
        | Config::CodingAgent { instructions: text } => text,
        Config::Ai(ai) => &ai.instructions,
        Config::Action(action) if action.recipient.is_empty() => &action.description,
        Config::Action(action) => &action.recipient,
        Config::FinalReview => "",
    };
    Some(setting.trim()).filter(|setting| !setting.is_empty()).unwrap_or(purpose(step.kind()))
}

/// What a card says under its summary while nothing is wrong or running.
pub fn footnote(step: &Step) -> String {
    match (&step.config, step.kind()) {
        (Config::Ai(ai), kind) => format!("{} · {}", kind.label(), model_name(&ai.route)),
        (_, StepKind::FinalReview) => "Connected automatically".into(),
        (_, kind) if kind.is_gated() => "Needs a person".into(),
        (_, kind) if step.title() == kind.label() => purpose(kind).into(),
        (_, kind) => kind.label().into(),
    }
}

pub fn model_name(route: &Route) -> &str {
    match route {
        Route::Auto => "Auto",
        Route::Agent { agent, .. } => agent.label(),
        Route::Pinned { provider, model: None } => provider.label(),
        Route::Pinned { provider, model: Some(model) } => catalog::label(*provider, model),
    }
}
