use crate::{BadRecurrence, Days, Recurrence, TimeOfDay, Zone};

fn recurrence(at: &str, days: &str, zone: &str) -> Recurrence {
    let zone = Zone::find(zone, jiff::tz::db()).unwrap();
    Recurrence { at: at.parse().unwrap(), days: days.parse().unwrap(), zone }
}

#[track_caller]
fn check<const N: usize>(recurrence: Recurrence, from: &str, expected: [&str; N]) {
    let found: Vec<_> = recurrence.after(from.parse().unwrap()).take(N).map(|at| at.to_string()).collect();
    assert_eq!(found, expected);
}

#[test]
fn a_skipped_time_runs_at_the_first_instant_after_the_gap() {
    let expected = ["2027-03-13T07:30:00Z", "2027-03-14T07:00:00Z", "2027-03-15T06:30:00Z"];
    check(recurrence("02:30", "daily", "America/New_York"), "2027-03-13T00:00:00Z", expected);
    let half_hour_gap = recurrence("02:15", "sun", "Australia/Lord_Howe");
    check(half_hour_gap, "2027-10-01T00:00:00Z", ["2027-10-02T15:30:00Z"]);
}

#[test]
fn a_repeated_time_runs_the_first_time_only() {
    let nightly = recurrence("01:30", "daily", "America/New_York");
    check(nightly.clone(), "2027-11-07T00:00:00Z", ["2027-11-07T05:30:00Z", "2027-11-08T06:30:00Z"]);
    check(nightly, "2027-11-07T06:10:00Z", ["2027-11-08T06:30:00Z"]);
}

#[test]
fn a_skipped_day_does_not_double_the_next_one() {
    let expected = ["2011-12-29T10:00:00Z", "2011-12-30T10:00:00Z", "2011-12-31T10:00:00Z"];
    check(recurrence("00:00", "daily", "Pacific/Apia"), "2011-12-29T00:00:00Z", expected);
}

#[test]
fn days_are_those_of_the_zone_and_the_start_itself_is_past() {
    let expected = ["2027-01-07T19:00:00Z", "2027-01-10T19:00:00Z"];
    check(recurrence("08:00", "mon,fri", "Pacific/Auckland"), "2027-01-03T19:00:00Z", expected);
}

#[test]
fn it_is_read_as_people_type_it() {
    let clean = recurrence("17:00", "mon,tue,wed,sun", "America/New_York");
    assert_eq!(recurrence(" 5 PM ", "Sunday - WED,", " america/new york "), clean);
    assert_eq!(recurrence("17:00:00", "tues wed, su Monday", "AMERICA/NEW_YORK"), clean);
    assert_eq!(Recurrence::from_stored(&clean.to_stored(), jiff::tz::db()), Some(clean));
    assert_eq!("12:05am".parse::<TimeOfDay>(), "0:05".parse());
}

#[test]
fn what_is_not_a_time_a_day_or_a_zone_is_named() {
    for typed in ["24:00", "9:60", "9", "9:5", "13pm", "09:00:30", "noon", ""] {
        assert_eq!(typed.parse::<TimeOfDay>(), Err(BadRecurrence::Time(typed.into())));
    }
    assert_eq!("mon,fry".parse::<Days>(), Err(BadRecurrence::Day("fry".into())));
    assert_eq!(" , ".parse::<Days>(), Err(BadRecurrence::NoDays));
    for typed in ["Mars/Olympus", "Etc/Unknown", "+02:00", ""] {
        assert_eq!(Zone::find(typed, jiff::tz::db()), Err(BadRecurrence::Zone(typed.into())));
    }
}
