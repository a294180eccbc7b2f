//! Playing a scenario on a [`Stage`], which has no way to reach a profile or the world.

mod check;
mod command;
mod diff;
mod happening;
mod storage;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;

use daybook_engine::{CrashPoint, TranscriptFeed};
use daybook_inspect::{Source, States};
use daybook_log::Reader;
use daybook_model::image_lease::Image;
use daybook_model::{CommandId, Content, ConversationId, Fact, Position, Recorded, Timestamp, turn};
use daybook_notes::Vault;
use parking_lot::Mutex;

use crate::file::event::Seen;
use crate::file::expected::{EffectPattern, Expected};
use crate::file::step::{Act, Script, Step};
use crate::file::{Mistake, Scenario};
use crate::inject::Injector;
use crate::names::Names;
use crate::report::{Problem, Report, Verdict};
use crate::stage::{Effect, Pending, Role, Stage};

/// Monday 4 January 2027, 08:00 UTC.
const USUAL_CLOCK: Timestamp = Timestamp(1_799_049_600_000);

/// A scenario that has been played.
pub struct Played {
    pub report: Report,
    /// The scratch log as it was left. It is in memory.
    pub log: Reader,
    /// What its clock said at the end.
    pub ended: Timestamp,
    /// Each stream's label and lifecycle, for a conversion to expect.
    pub(crate) states: Vec<(String, &'static str)>,
}

struct Player {
    stage: Stage,
    names: Names,
    has_started: bool,
    /// The crash that is waiting for its point.
    armed: Option<Armed>,
    unanswered: Vec<Unanswered>,
    composers: Composers,
    /// The log as it stands. Damage can take events from it, which `seen` keeps.
    log: Vec<Recorded>,
    states: States,
    seen: Vec<Seen>,
    known: HashSet<(Position, CommandId)>,
    effects: Vec<Effect>,
}

/// What a window would hold for each open conversation: its feed, and the images attached to its draft.
type Composers = Arc<Mutex<HashMap<ConversationId, (TranscriptFeed, Vec<Image>)>>>;

#[derive(Clone, Copy)]
struct Armed {
    line: usize,
    point: CrashPoint,
    cuts_power: bool,
}

/// A command that is still waiting, as one does while the disk is full.
struct Unanswered {
    line: usize,
    refused: Option<String>,
    answer: Pending<Result<(), daybook_engine::Error>>,
}

/// How many events and effects came before some moment.
#[derive(Clone, Copy)]
struct Mark {
    events: usize,
    effects: usize,
}

/// Why a scenario went no further.
enum Stopped {
    Refused(Mistake),
    Failed(Vec<Problem>),
}

impl Scenario {
    /// It blocks, so call it outside any async task. `file` only names it in the report.
    pub fn play(&self, file: &str) -> io::Result<Played> {
        let mut player = Player::new(self.seed)?;
        let (verdict, mut problems) = match player.play(self) {
            Ok(()) => (Verdict::Passed, Vec::new()),
            Err(Stopped::Refused(mistake)) => (Verdict::Refused, vec![mistake.into()]),
            Err(Stopped::Failed(problems)) => (Verdict::Failed, problems),
        };
        if let Some(problem) = problems.last_mut() {
            problem.diff.extend(player.failed_call());
        }
        let log = player.reader().map_err(io::Error::other)?;
        let ended = player.stage.machine.clock.now();
        let Player { mut names, states, seen: events, effects, .. } = player;
        let effects = effects.iter().map(|effect| EffectPattern::of(effect).text()).collect();
        let states =
            states.iter().map(|(stream, standing)| (names.stream_label(stream), standing.state.lifecycle()));
        let report =
            Report { file: file.to_owned(), name: self.name.clone(), verdict, problems, events, effects };
        Ok(Played { report, log, ended, states: states.collect() })
    }
}

impl Player {
    fn new(seed: u64) -> io::Result<Self> {
        Ok(Self {
            stage: Stage::new(seed)?,
            names: Names::default(),
            has_started: false,
            armed: None,
            unanswered: Vec::new(),
            composers: Composers::default(),
            log: Vec::new(),
            states: States::default(),
            seen: Vec::new(),
            known: HashSet::new(),
            effects: Vec::new(),
        })
    }

    /// Stops at the first step that goes wrong, since the later ones would only repeat the news.
    fn play(&mut self, scenario: &Scenario) -> Result<(), Stopped> {
        for file in &scenario.files {
            self.put_file(file.line, &file.path, file.text.as_deref())?;
        }
        let injected = self.inject(scenario);
        self.observe(1)?;
        injected?;
        let beginning = self.mark();
        for step in &scenario.steps {
            let before = self.mark();
            let taken = self.take(step);
            self.observe(step.line)?;
            taken?;
            self.expect(&step.then, before)?;
        }
        if !self.has_started {
            self.start(1)?;
            self.observe(1)?;
        }
        self.check_nothing_is_awaited()?;
        self.expect(&scenario.then, beginning)?;
        self.check_scripts_were_used(&scenario.steps)
    }

    fn inject(&mut self, scenario: &Scenario) -> Result<(), Stopped> {
        let machine = &self.stage.machine;
        let log = machine.open_log().map_err(|error| fault(1, error))?;
        let vault = Vault::open(machine.vault_folder()).map_err(|error| fault(1, error))?;
        self.names = Names::in_scratch(log.clone(), vault);
        let runtime =
            tokio::runtime::Builder::new_current_thread().build().map_err(|error| fault(1, error))?;
        let mut injector =
            Injector::new(scenario.clock.unwrap_or(USUAL_CLOCK), machine.world.keychain.clone());
        for given in &scenario.given {
            let commit = injector.commit(given, &mut self.names)?;
            machine.clock.set(injector.time);
            runtime.block_on(log.append(&commit)).map_err(|error| Mistake::new(given.line, error))?;
        }
        machine.clock.set(scenario.clock.unwrap_or(injector.time));
        log.close().map_err(|error| fault(1, error))
    }

    fn take(&mut self, step: &Step) -> Result<(), Stopped> {
        if !self.has_started && !step.act.is_preparation() {
            self.start(step.line)?;
            self.observe(step.line)?;
        }
        match &step.act {
            Act::Command(command) => {
                self.require_running(step.line)?;
                let work =
                    self.command(command.clone()).map_err(|problem| Mistake::new(step.line, problem))?;
                let answer = self.stage.begin(work);
                self.unanswered.push(Unanswered { line: step.line, refused: step.refused.clone(), answer });
            }
            Act::Script(script) => self.script(script.clone()),
            Act::Happening(happening) => self.happen(step.line, happening)?,
            Act::Damage(pattern) => self.damage(pattern)?,
        }
        self.stage.settle();
        self.collect_answers()?;
        self.carry_out_crash()?;
        self.stage.troubles().first().map_or(Ok(()), |trouble| Err(fault(step.line, trouble)))
    }

    fn script(&self, script: Script) {
        let cast = &self.stage.cast;
        match script {
            Script::Model { reply } => cast.script_model(reply),
            Script::Agent { reply } => cast.script_agent(reply),
            Script::Gmail(fate) => cast.script(Role::Gmail, fate),
            Script::Action(fate) => cast.script(Role::Action, fate),
            Script::Command(fate) => cast.script(Role::Command, fate),
            Script::Fetch(fate) => cast.script(Role::Fetch, fate),
            Script::NoteWrite(fate) => cast.script(Role::NoteWrite, fate),
        }
    }

    fn collect_answers(&mut self) -> Result<(), Stopped> {
        let mut problems = Vec::new();
        self.unanswered.retain_mut(|command| {
            let Some(answer) = command.answer.answer() else { return true };
            let message = match (answer.map_err(|error| error.to_string()), &command.refused) {
                (Ok(()), None) => return false,
                (Err(refusal), Some(expected)) if refusal.contains(expected) => return false,
                (Err(refusal), None) => format!("Daybook refused this: {refusal}"),
                (Err(refusal), Some(_)) => format!("Daybook refused this for another reason: {refusal}"),
                (Ok(()), Some(_)) => "Daybook did not refuse this.".to_owned(),
            };
            problems.push(Problem::new(command.line, message, Vec::new()));
            false
        });
        fail_with(problems)
    }

    /// A crash that never strikes, or a refusal that never comes, would let a scenario pass without its point.
    fn check_nothing_is_awaited(&self) -> Result<(), Stopped> {
        let unrefused = self.unanswered.iter().find(|command| command.refused.is_some());
        match (self.armed, unrefused) {
            (Some(Armed { line, point, .. }), _) => {
                Err(fault(line, format!("Daybook never reached `{}`.", point.id())))
            }
            (_, Some(command)) => Err(fault(command.line, "Daybook never answered this.")),
            (None, None) => Ok(()),
        }
    }

    /// So would a script that nothing asked for. They are used in order, so the last of a kind is left first.
    fn check_scripts_were_used(&self, steps: &[Step]) -> Result<(), Stopped> {
        let cast = &self.stage.cast;
        let is_left = |step: &&Step| match &step.act {
            Act::Script(Script::Model { .. }) => cast.has_model_script(),
            Act::Script(Script::Agent { .. }) => cast.has_agent_script(),
            Act::Script(Script::Gmail(_)) => cast.has_script(Role::Gmail),
            Act::Script(Script::Action(_)) => cast.has_script(Role::Action),
            Act::Script(Script::Command(_)) => cast.has_script(Role::Command),
            Act::Script(Script::Fetch(_)) => cast.has_script(Role::Fetch),
            Act::Script(Script::NoteWrite(_)) => cast.has_script(Role::NoteWrite),
            _ => false,
        };
        let problem =
            "Nothing asked for this script. Put it before the command that it answers, or remove it.";
        steps.iter().rfind(is_left).map_or(Ok(()), |step| Err(fault(step.line, problem)))
    }

    /// A scripted call that Daybook turned down is the usual reason why what should follow is missing.
    fn failed_call(&self) -> Option<String> {
        self.log.iter().rev().find_map(|event| match (event.fact, event.content()?) {
            (Fact::Turn(turn::Fact::ToolAnswered { failed: true, .. }), Content::ToolAnswer { text, .. }) => {
                Some(format!("  A tool call had failed: {}", text.lines().next()?))
            }
            _ => None,
        })
    }

    fn expect(&mut self, expected: &Expected, since: Mark) -> Result<(), Stopped> {
        fail_with(self.check(expected, since))
    }

    /// Reads the whole log as a second process would, so that it works while Daybook is down.
    fn observe(&mut self, line: usize) -> Result<(), Stopped> {
        let reader = self.reader().map_err(|error| fault(line, error))?;
        let log = reader.events_from(1).map_err(|error| fault(line, error))?;
        self.states = States::default();
        for event in &log {
            self.states.apply(event);
            if self.known.insert((event.position, event.command)) {
                self.seen.push(Seen::of(event, &mut self.names));
            }
        }
        self.log = log;
        self.effects.extend(self.stage.cast.take_effects());
        Ok(())
    }

    fn reader(&self) -> Result<Reader, daybook_log::Error> {
        let machine = &self.stage.machine;
        Reader::open_in(Arc::new(machine.storage.clone()), machine.options.clock.clone())
    }

    fn mark(&self) -> Mark {
        Mark { events: self.seen.len(), effects: self.effects.len() }
    }
}

impl From<Mistake> for Stopped {
    fn from(mistake: Mistake) -> Self {
        Self::Refused(mistake)
    }
}

fn fault(line: usize, cause: impl std::fmt::Display) -> Stopped {
    Stopped::Failed(vec![Problem::new(line, cause, Vec::new())])
}

fn fail_with(problems: Vec<Problem>) -> Result<(), Stopped> {
    if problems.is_empty() { Ok(()) } else { Err(Stopped::Failed(problems)) }
}
