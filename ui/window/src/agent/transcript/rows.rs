//! The rows of one turn, worked out only once it comes into view.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use daybook_model::ApprovalId;
use daybook_model::agent::{Notice, OwnCall};
use daybook_model::turn::Voice;
use daybook_projections::{Part, ToolCard, TurnView};

use super::line::{Kind, Line};
use super::markdown::Document;
use super::own_work::Changes;

/// Guesses at heights, for the scrollbar.
const TURN_HEIGHT: f32 = 100.0;
const CARD_HEIGHT: f32 = 30.0;
const HEIGHT_PER_BYTE: f32 = 0.6;

pub struct Entry {
    pub turn: Arc<TurnView>,
    /// The vault's folder.
    root: String,
    /// The parts whose thoughts, or whose arguments and result, are showing.
    opened: BTreeSet<usize>,
    rows: OnceCell<Vec<Row>>,
    documents: RefCell<HashMap<Piece, Document>>,
    /// For each part.
    changes: RefCell<HashMap<usize, Computed>>,
    pub height_guess: f32,
}

/// A call's changes, with the call that they were computed from.
type Computed = (Arc<OwnCall>, Arc<Changes>);

pub enum Row {
    Line(Arc<Line>, Speaker),
    /// The notes and selection that were sent with the prompt.
    Context,
    Thought {
        part: usize,
    },
    Tool {
        part: usize,
    },
    Edit {
        part: usize,
        review: ApprovalId,
    },
    /// What an external agent changed without asking.
    Changes {
        part: usize,
        changes: Arc<Changes>,
    },
    Notice(Notice),
    Plan,
    /// How the turn stands or how it ended.
    Footer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Speaker {
    User,
    Assistant,
    Thought,
}

#[derive(PartialEq, Eq, Hash)]
enum Piece {
    Prompt,
    /// What was said, or what a tool was called with.
    Part(usize),
    Result(usize),
}

impl Entry {
    pub fn new(turn: Arc<TurnView>, root: String) -> Self {
        let height_guess = guess_height(&turn);
        Self {
            turn,
            root,
            opened: BTreeSet::new(),
            rows: OnceCell::new(),
            documents: RefCell::default(),
            changes: RefCell::default(),
            height_guess,
        }
    }

    /// Takes a later state of the same turn.
    pub fn advance(&mut self, turn: Arc<TurnView>) {
        if turn.has_ended() {
            // One whole reading settles what only later text can, such as links by reference.
            self.documents.get_mut().clear();
        }
        (self.height_guess, self.turn, self.rows) = (guess_height(&turn), turn, OnceCell::new());
    }

    pub fn is_open(&self, part: usize) -> bool {
        self.opened.contains(&part)
    }

    pub fn toggle(&mut self, part: usize) {
        if !self.opened.remove(&part) {
            self.opened.insert(part);
        }
        self.rows.take();
    }

    pub fn card(&self, part: usize) -> Option<&ToolCard> {
        match self.turn.parts.get(part)? {
            Part::Tool(card) => Some(card),
            Part::Said { .. } => None,
        }
    }

    /// Never empty.
    pub fn rows(&self) -> &[Row] {
        self.rows.get_or_init(|| self.build())
    }

    fn build(&self) -> Vec<Row> {
        let mut documents = self.documents.borrow_mut();
        let mut rows = Vec::new();
        let draft = &self.turn.prompt.draft;
        let prompt = || Document::of(Line::verbatim(draft.text.trim(), Kind::Text));
        rows.extend(spoken(documents.entry(Piece::Prompt).or_insert_with(prompt), Speaker::User));
        rows.push(Row::Context);
        rows.extend(self.turn.notice.map(Row::Notice));
        let mut plan = (!self.turn.plan.is_empty()).then_some(Row::Plan);
        for (part, content) in self.turn.parts.iter().enumerate() {
            match content {
                Part::Said { voice, text } => {
                    let is_thought = *voice == Voice::Thought;
                    rows.extend(is_thought.then_some(Row::Thought { part }));
                    if !is_thought || self.is_open(part) {
                        let document = documents.entry(Piece::Part(part)).or_default();
                        document.catch_up(text);
                        rows.extend(spoken(
                            document,
                            if is_thought { Speaker::Thought } else { Speaker::Assistant },
                        ));
                    }
                }
                Part::Tool(card) => {
                    // Below a card that waits, a long plan would push it out of view.
                    rows.extend(plan.take_if(|_| card.approval.is_some() && card.answer.is_none()));
                    rows.push(card.approval.map_or(Row::Tool { part }, |review| Row::Edit { part, review }));
                    let has_failed = card.answer.as_ref().is_some_and(|answer| answer.failed);
                    let unasked = card
                        .own
                        .as_ref()
                        .filter(|call| card.approval.is_none() && !has_failed && !call.diffs.is_empty());
                    rows.extend(unasked.map(|call| Row::Changes { part, changes: self.changes(part, call) }));
                    let call = (Piece::Part(part), card.name.as_str(), &card.arguments);
                    let result =
                        card.answer.as_ref().map(|answer| (Piece::Result(part), "result", &answer.text));
                    for (piece, name, text) in [call].into_iter().chain(result).filter(|_| self.is_open(part))
                    {
                        let block = || Document::of(Line::code_block(name, text));
                        rows.extend(spoken(documents.entry(piece).or_insert_with(block), Speaker::Assistant));
                    }
                }
            }
        }
        rows.extend(plan);
        rows.push(Row::Footer);
        rows
    }

    fn changes(&self, part: usize, call: &Arc<OwnCall>) -> Arc<Changes> {
        let mut known = self.changes.borrow_mut();
        if known.get(&part).is_none_or(|(from, _)| !Arc::ptr_eq(from, call)) {
            known.insert(part, (call.clone(), Arc::new(Changes::of(call, Some(&self.root)))));
        }
        known[&part].1.clone()
    }
}

impl Row {
    pub fn line(&self) -> Option<&Line> {
        match self {
            Self::Line(line, _) => Some(line),
            _ => None,
        }
    }

    pub fn is_code(&self) -> bool {
        self.line().is_some_and(|line| line.kind == Kind::Code)
    }
}

fn spoken(document: &Document, speaker: Speaker) -> impl Iterator<Item = Row> {
    document.lines.iter().map(move |line| Row::Line(line.clone(), speaker))
}

fn guess_height(turn: &TurnView) -> f32 {
    let part_height = |part: &Part| match part {
        Part::Said { voice: Voice::Reply(_), text } => text.len() as f32 * HEIGHT_PER_BYTE,
        _ => CARD_HEIGHT,
    };
    let prompt = turn.prompt.draft.text.len() as f32 * HEIGHT_PER_BYTE;
    TURN_HEIGHT + prompt + turn.parts.iter().map(part_height).sum::<f32>()
}
