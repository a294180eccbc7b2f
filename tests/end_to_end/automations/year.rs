//! A year of sleeps, pauses, edits and restarts, against an oracle that only watches wall clocks.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::*;

/// Every offset and transition in these zones is a whole number of these.
const STEP_MS: u64 = 15 * 60 * 1000;
const STEPS_A_DAY: u64 = 24 * 4;
const ZONES: [&str; 6] = [
    "America/New_York",
    "Europe/London",
    "Australia/Lord_Howe",
    "America/Santiago",
    "Asia/Kathmandu",
    "Pacific/Kiritimati",
];
const DAYS: [&str; 5] = ["mon,tue,wed,thu,fri,sat,sun", "sat,sun", "sun", "mon,fri", "sun,tue,thu"];
/// Most fall in an hour that one of the zones skips or repeats.
const TIMES: [(i8, i8); 6] = [(0, 0), (1, 30), (2, 15), (2, 30), (9, 0), (23, 45)];

/// What one automation ought to do.
struct Oracle {
    id: WorkflowId,
    trigger: Trigger,
    /// The furthest that the wall clock has been.
    reached: DateTime,
    is_paused: bool,
    due: Option<Timestamp>,
    /// Each occurrence that ran, with when.
    expected: Vec<(Timestamp, Timestamp)>,
}

struct Trigger {
    zone: TimeZone,
    days: &'static str,
    time: (i8, i8),
}

#[tokio::test]
async fn each_due_occurrence_runs_once_and_nothing_else_does() {
    const SEED: u64 = 2027;
    let (mut rig, mut random) = (Rig::new().await, fastrand::Rng::with_seed(SEED));
    set_clock(&rig, "2027-01-01T00:00:00Z");
    let mut oracles = Vec::new();
    for zone in ZONES {
        let trigger = Trigger::random(zone, &mut random);
        let id = automate(&rig, IDLE, &trigger.text()).await;
        let reached = trigger.wall(rig.engine.now());
        oracles.push(Oracle { id, trigger, reached, is_paused: false, due: None, expected: Vec::new() });
    }

    let (mut asleep_for, mut ran) = (0, BTreeMap::<WorkflowId, BTreeMap<RunId, _>>::new());
    for step in 1..=365 * STEPS_A_DAY {
        rig.advance(Duration::from_millis(STEP_MS));
        let now = rig.engine.now();
        oracles.iter_mut().for_each(|oracle| oracle.watch(now));
        if asleep_for > 0 {
            asleep_for -= 1;
        } else {
            tick(&rig).await;
            for oracle in &mut oracles {
                oracle.expected.extend(oracle.due.take().map(|occurrence| (occurrence, now)));
            }
        }
        let chosen = random.usize(..oracles.len());
        match random.u64(..30 * STEPS_A_DAY) {
            0..2 => asleep_for = random.u64(..5 * STEPS_A_DAY),
            2 => rig.restart().await,
            3..5 => oracles[chosen].edit(&rig, Trigger::random(ZONES[random.usize(..6)], &mut random)).await,
            5..8 => oracles[chosen].set_paused(&rig, true).await,
            8..40 => oracles[chosen].set_paused(&rig, false).await,
            _ => {}
        }
        // History reaches back only 90 days, so it is gathered along the way.
        if step % (73 * STEPS_A_DAY) == 0 {
            for automation in rig.engine.automations().await.unwrap().all {
                for entry in automation.history(now).filter(|entry| entry.run().is_some()) {
                    assert_eq!(entry.state().0, "completed");
                    let runs = ran.entry(automation.id).or_default();
                    runs.insert(entry.run().unwrap(), (entry.occurrence.unwrap(), entry.time));
                }
            }
        }
    }

    for oracle in oracles {
        let mut runs: Vec<_> = ran[&oracle.id].values().copied().collect();
        runs.sort();
        assert!(runs.iter().any(|(occurrence, time)| occurrence < time), "nothing ever caught up");
        assert_eq!(runs, oracle.expected, "seed {SEED}");
    }
}

impl Oracle {
    /// An occurrence is the moment at which the wall clock first reaches or passes the time.
    fn watch(&mut self, now: Timestamp) {
        let (Trigger { days, time: (hour, minute), .. }, wall) = (&self.trigger, self.trigger.wall(now));
        let target = wall.date().at(*hour, *minute, 0, 0);
        if self.reached < target && target <= wall && !self.is_paused {
            let is_its_day = days.contains(&wall.strftime("%a").to_string().to_lowercase());
            self.due = is_its_day.then_some(now).or(self.due);
        }
        self.reached = self.reached.max(wall);
    }

    async fn edit(&mut self, rig: &Rig, trigger: Trigger) {
        rig.engine.edit_trigger(self.id, &recurrence(&trigger.text())).await.unwrap();
        let lately = (0..8).map(|back| trigger.wall(Timestamp(rig.engine.now().0 - back * STEP_MS)));
        (self.reached, self.due) = (lately.max().unwrap(), None);
        self.trigger = trigger;
    }

    async fn set_paused(&mut self, rig: &Rig, is_paused: bool) {
        self.is_paused = is_paused;
        if is_paused {
            self.due = None;
            rig.engine.pause_automation(self.id).await.unwrap();
        } else {
            rig.engine.resume_automation(self.id, &Default::default()).await.unwrap();
        }
    }
}

impl Trigger {
    fn random(zone: &str, random: &mut fastrand::Rng) -> Self {
        let (days, time) = (random.choice(DAYS).unwrap(), random.choice(TIMES).unwrap());
        Self { zone: TimeZone::get(zone).unwrap(), days, time }
    }

    fn text(&self) -> String {
        format!("{}:{:02} {} {}", self.time.0, self.time.1, self.days, self.zone.iana_name().unwrap())
    }

    fn wall(&self, time: Timestamp) -> DateTime {
        self.zone.to_datetime(jiff::Timestamp::from_millisecond(time.0 as i64).unwrap())
    }
}
