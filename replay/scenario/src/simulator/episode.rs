//! One seed: a few lives of Daybook on one profile, each ended by a crash, and a last one that ends well.

mod ageing;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use daybook_engine::CrashPoint;
use daybook_log::storage::Fault;
use daybook_model::Timestamp;
use fastrand::Rng;

use super::oracle::{Checked, Oracle, Promise};
use super::story::Story;
use super::tally::Other;
use super::user::{Focus, User};
use super::{CRASHES_PER_SEED, Outcome, Tally};
use crate::stage::{STEPS_MAX, Stage, StartError, panic_text};

const MOVES_PER_LIFE_MAX: u32 = 40;
/// Taking away one thing can bring up another, as when a stopped turn had a prompt queued.
const TIDYING_ROUNDS_MAX: u32 = 12;
const HOUR: Duration = Duration::from_secs(60 * 60);
/// Longer than any script pauses, and than the scheduler goes without reading the clock.
const A_WHILE: Duration = Duration::from_secs(61);
/// An operation of the disk that is never reached.
const NEVER: u64 = u64::MAX / 2;

pub(super) struct Episode {
    seed: u64,
    dice: Rng,
    stage: Stage,
    user: User,
    oracle: Oracle,
    tally: Tally,
    story: Story,
    /// The disk's one trap is set for a crash, so it cannot be set for an error.
    is_disk_doomed: bool,
    is_disk_full: bool,
    /// The judge's account as it stood at the latest backup, until that is restored.
    backed_up: Option<Oracle>,
}

impl Episode {
    pub fn new(seed: u64) -> std::io::Result<Self> {
        let mut dice = Rng::with_seed(seed).fork();
        let mut stage = Stage::new(seed)?;
        // Small, so that a short log has several segments and its index is saved and merged.
        stage.machine.options.segment_bytes = 1 << dice.u32(11..=14);
        stage.machine.options.unindexed_bytes_max = 1 << dice.u32(10..=15);
        let (user, oracle) = (User::new(dice.fork()), Oracle::default());
        let (tally, story) = (Tally { seeds: 1, ..Tally::default() }, Story::default());
        Ok(Self {
            seed,
            dice,
            stage,
            user,
            oracle,
            tally,
            story,
            is_disk_doomed: false,
            is_disk_full: false,
            backed_up: None,
        })
    }

    pub fn play(mut self) -> Outcome {
        let played = catch_unwind(AssertUnwindSafe(|| self.all_lives()));
        let played = played.unwrap_or_else(|panic| Promise::NoFault.broken(panic_text(&*panic)));
        let disk = self.stage.machine.storage.kill();
        Outcome { seed: self.seed, tally: self.tally, violation: played.err(), disk, story: self.story }
    }

    fn all_lives(&mut self) -> Checked {
        self.user.write_notes(&self.stage, &mut self.oracle);
        while self.tally.all_crashes() < CRASHES_PER_SEED {
            self.live()?;
        }
        self.start()?;
        self.make_moves(Focus::Anything, MOVES_PER_LIFE_MAX / 4)?;
        self.tidy()?;
        self.close()?;
        if self.stage.booted().is_some() {
            return Promise::NoLeak.broken("Daybook did not finish closing.");
        }
        self.start()?;
        self.oracle.check_log(self.stage.log())
    }

    /// From a start to a crash, or now and then to a proper end.
    fn live(&mut self) -> Checked {
        if self.dice.u8(..4) == 0 {
            self.restore()?;
        }
        if self.dice.u8(..5) == 0 {
            self.doom_recovery();
        // A restored log is refused until it can be written.
        } else if self.dice.u8(..10) == 0 && !self.oracle.is_newly_restored() {
            self.fill_disk();
        }
        if !self.start()? {
            self.tally.count(Other::CrashInRecovery);
            self.crash();
            return Ok(());
        }
        self.spare();
        let warm_up = self.dice.u32(..4);
        self.make_moves(Focus::Anything, warm_up)?;
        if self.dice.u8(..8) == 0 {
            self.tidy()?;
        }
        let (focus, moves) = self.doom();
        self.make_moves(focus, moves)?;
        if self.stage.halt().is_none() && self.dice.u8(..4) == 0 {
            self.close()?;
        }
        if self.stage.booted().is_some() {
            self.crash();
        }
        Ok(())
    }

    /// Returns `false` if a crash came first.
    fn start(&mut self) -> Checked<bool> {
        self.story.tell("start");
        match self.stage.launch() {
            Ok(()) => {}
            Err(StartError::Halted(_)) => return Ok(false),
            Err(_) if self.is_disk_full => {
                self.stage.machine.storage.set_full(false);
                self.is_disk_full = false;
                return self.start();
            }
            Err(error) => return Promise::NothingLost.broken(format!("The log did not open: {error}")),
        }
        // Even a read may write, to destroy a key that has expired.
        let read = self.check_survival().and_then(|()| self.observe());
        if self.stage.halt().is_some() {
            return Ok(false);
        }
        read?;
        self.oracle.begin_life();
        self.user.begin_life();
        self.run(STEPS_MAX)?;
        match (self.stage.halt(), self.stage.booted()) {
            (Some(_), _) => Ok(false),
            (None, Some(_)) => self.oracle.check_distrust().and_then(|()| self.compare()).map(|()| true),
            (None, None) => Promise::Recovery.broken("Daybook did not start."),
        }
    }

    fn make_moves(&mut self, focus: Focus, moves: u32) -> Checked {
        for _ in 0..moves {
            if self.stage.halt().is_some() {
                break;
            }
            match self.dice.u8(..40) {
                roll @ 0..=3 => self.pass(Duration::from_millis(300 << roll)),
                4 => self.pass(A_WHILE * 5),
                5 | 6 => self.set_clock(),
                7 => self.trouble_disk(),
                8 => self.compact(),
                9 if self.dice.u8(..2) == 0 => self.back_up()?,
                10..=17 if self.has_disk_trouble() => self.mend_disk(),
                _ => {
                    self.story.tell(self.user.act(focus, &self.stage, &mut self.oracle));
                    self.tally.count(Other::Command);
                }
            }
            // Often the next move comes while this one is still under way.
            let steps = if self.dice.u8(..5) < 2 { self.dice.usize(..40) } else { STEPS_MAX };
            if self.run(steps)? && self.dice.u8(..6) == 0 {
                self.compare()?;
            }
        }
        Ok(())
    }

    /// Returns whether the engine became quiet within `steps`.
    fn run(&mut self, steps: usize) -> Checked<bool> {
        for _ in 0..steps {
            if !self.stage.step() {
                return Ok(self.stage.halt().is_none());
            }
            self.observe()?;
        }
        if steps == STEPS_MAX { Promise::NoFault.broken("The engine never became quiet.") } else { Ok(false) }
    }

    /// After each step, so that an effect is judged by exactly what was durable when it happened.
    fn observe(&mut self) -> Checked {
        if let Some(trouble) = self.stage.troubles().first() {
            return Promise::NoFault.broken(trouble);
        }
        for effect in self.stage.cast.take_effects() {
            self.tally.count_effect(&effect);
            let checked = self.oracle.witness(&effect);
            self.story.effect(effect);
            checked?;
        }
        let unread = self.oracle.unread(self.stage.log());
        // What the step made durable is read at the next start.
        if self.stage.machine.storage.has_crashed() {
            return Ok(());
        }
        for event in unread? {
            self.tally.count(Other::Event);
            self.story.event(&event);
            self.oracle.read(event)?;
        }
        self.user.take_answers(&self.oracle, &mut self.story)
    }

    fn check_survival(&mut self) -> Checked {
        self.oracle.check_survival(self.stage.log(), self.stage.machine.clock.now())
    }

    /// Often with a crash due inside it, since it takes many operations of the disk.
    fn compact(&mut self) {
        self.story.tell("compact the log");
        self.tally.count(Other::Compaction);
        if self.is_disk_doomed {
            self.doom_disk(40);
        }
        let engine = self.stage.engine();
        self.stage.begin(async move { engine.compact().await });
    }

    /// For when the engine is quiet.
    fn compare(&mut self) -> Checked {
        if self.has_disk_trouble() {
            return Ok(());
        }
        let mut views = self.stage.begin(self.user.look(&self.stage));
        if !self.run(STEPS_MAX)? || self.has_disk_trouble() {
            return Ok(());
        }
        let Some(Ok(views)) = views.answer() else {
            return Promise::SameProjections.broken("The live projections could not be read.");
        };
        self.tally.count(Other::Comparison);
        self.oracle.note_time(self.stage.machine.clock.now());
        self.oracle.check_quiet(&views, self.stage.machine.vault_folder())
    }

    /// Ends everything as a user would, after which nothing may be left.
    fn tidy(&mut self) -> Checked {
        self.story.tell("tidy up");
        self.spare();
        for _ in 0..TIDYING_ROUNDS_MAX {
            self.mend_disk();
            self.run(STEPS_MAX)?;
            self.compare()?;
            self.user.put_away(&self.stage);
            self.run(STEPS_MAX)?;
            self.pass(A_WHILE);
            self.run(STEPS_MAX)?;
            if self.oracle.check_leaks(&self.stage).is_ok() {
                break;
            }
        }
        self.tally.count(Other::LeakCheck);
        self.oracle.check_leaks(&self.stage)
    }

    /// Leaves the process there if a crash comes first, or it takes too long.
    fn close(&mut self) -> Checked {
        self.story.tell("quit");
        let engine = self.stage.engine();
        let mut closed = self.stage.begin(async move { engine.close().await });
        if self.run(STEPS_MAX)? && closed.answer().is_some() {
            self.stage.kill();
            self.forget_process();
        }
        Ok(())
    }

    fn crash(&mut self) {
        let place = self.tally.count_crash(self.stage.halt());
        if self.dice.bool() {
            self.story.tell(format!("POWER CUT {place}"));
            self.tally.count(Other::PowerCut);
            self.stage.cut_power();
        } else {
            self.story.tell(format!("KILL {place}"));
            self.tally.count(Other::Kill);
            self.stage.kill();
        }
        self.forget_process();
    }

    fn forget_process(&mut self) {
        self.is_disk_full = false;
        self.spare();
        if self.dice.u8(..5) == 0 {
            self.set_clock();
        }
        if self.dice.u8(..8) == 0 {
            self.story.tell(self.user.edit_outside(&self.stage, &mut self.oracle));
        }
    }

    /// Chooses where the crash is to strike. Returns what leads there, and for how many moves to try.
    fn doom(&mut self) -> (Focus, u32) {
        let choice = self.dice.usize(..CrashPoint::ALL.len() + 5);
        match CrashPoint::ALL.get(choice) {
            Some(&point) => {
                let focus = Focus::on(point);
                let spared = if focus == Focus::Anything { self.dice.u64(..16) } else { self.dice.u64(..2) };
                self.stage.machine.trap.park_after(spared, Some(point));
                (focus, MOVES_PER_LIFE_MAX)
            }
            None if choice == CrashPoint::ALL.len() => (Focus::any(&mut self.dice), self.dice.u32(1..12)),
            None => {
                self.doom_disk(60);
                (Focus::any(&mut self.dice), MOVES_PER_LIFE_MAX)
            }
        }
    }

    fn doom_recovery(&mut self) {
        if self.dice.bool() {
            self.stage.machine.trap.park_after(self.dice.u64(..8), None);
        } else {
            self.doom_disk(20);
        }
    }

    fn doom_disk(&mut self, within: u64) {
        self.stage.machine.storage.inject(self.dice.u64(..within), Fault::Crash);
        self.is_disk_doomed = true;
    }

    fn spare(&mut self) {
        self.stage.machine.trap.unset();
        self.stage.machine.storage.inject(NEVER, Fault::Error);
        self.is_disk_doomed = false;
    }

    fn trouble_disk(&mut self) {
        if self.is_disk_doomed || self.dice.bool() {
            return self.fill_disk();
        }
        self.story.tell("an operation of the disk is going to fail");
        self.tally.count(Other::DiskFault);
        self.stage.machine.storage.inject(self.dice.u64(..8), Fault::Error);
    }

    fn fill_disk(&mut self) {
        self.story.tell("the disk fills up");
        self.tally.count(Other::DiskFault);
        self.stage.machine.storage.set_full(true);
        self.is_disk_full = true;
    }

    fn has_disk_trouble(&self) -> bool {
        self.is_disk_full || self.stage.engine().overview().unsaved.is_some()
    }

    fn mend_disk(&mut self) {
        if self.has_disk_trouble() {
            self.story.tell("mend the disk, and retry");
            self.stage.machine.storage.set_full(false);
            self.is_disk_full = false;
            self.stage.engine().retry_save();
        }
    }

    fn pass(&mut self, time: Duration) {
        self.story.tell(format!("{time:?} pass"));
        self.stage.pass(time);
    }

    /// As sleep does, or someone who sets it.
    fn set_clock(&mut self) {
        let clock = self.stage.machine.clock.clone();
        let hours = self.dice.choice([-3, 1, 9, 23, 25, 50i64]).unwrap_or_default();
        let hours = self.long_absence().unwrap_or(hours);
        self.story.tell(format!("the clock jumps by {hours} hours"));
        self.oracle.note_time(clock.now());
        clock.set(Timestamp(clock.now().0.saturating_add_signed(hours * HOUR.as_millis() as i64)));
        self.stage.pass(A_WHILE);
    }
}
