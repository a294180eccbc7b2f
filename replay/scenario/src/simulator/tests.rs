use std::num::NonZeroUsize;

use super::{play, simulate};

#[test]
fn a_quick_share_of_seeds_crashes_everywhere_and_breaks_no_promise() {
    let report = simulate(1, 200, NonZeroUsize::MIN.saturating_add(1), |_| {}).unwrap();
    if let Some(failure) = report.failure {
        panic!("{}", failure.verdict());
    }
    assert_eq!((report.tally.all_crashes(), report.tally.untouched()), (200, vec![]));
}

#[test]
fn one_seed_gives_one_log() {
    let story = |seed| play(seed).unwrap().story();
    let stories = [1, 2, 3].map(story);
    assert_eq!(stories, [1, 2, 3].map(story));
    assert_ne!(stories[0], stories[1]);
}

#[test]
fn commits_that_outlast_an_expiry_or_overtake_each_other_break_no_promise() {
    for seed in [140, 509, 680, 1066, 2137, 2751, 4337, 4895, 7021, 7556, 8399, 9082, 9198] {
        if let Some(failure) = simulate(seed, 10, NonZeroUsize::MIN, |_| {}).unwrap().failure {
            panic!("{}", failure.verdict());
        }
    }
}
