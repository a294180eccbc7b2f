use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

fn read(keychain: &Keychain, name: &str) -> Option<String> {
    keychain.get(name).unwrap().map(|key| key.expose_secret().to_owned())
}

/// A second process on the same store.
fn beside(keychain: &Keychain) -> Keychain {
    let connect = Arc::clone(&keychain.connect);
    Keychain::over(move || connect())
}

#[test]
fn a_saved_key_outlives_the_run_until_it_is_removed() {
    let keychain = Keychain::in_memory();
    keychain.set("openai", "sk-one").unwrap();
    assert_eq!(read(&beside(&keychain), "openai").as_deref(), Some("sk-one"));
    assert_eq!(read(&keychain, "anthropic"), None);

    keychain.remove("openai").unwrap();
    assert_eq!(read(&keychain, "openai"), None);
    assert_eq!(read(&beside(&keychain), "openai"), None);
    assert_eq!(keychain.remove("openai"), Ok(()));
}

#[test]
fn a_pasted_key_loses_what_copying_added() {
    for pasted in ["sk-one", "  sk-one\r\n", "\u{feff}sk-one\u{200b}", "\"sk-one\"", "\u{a0}'sk-one'"] {
        let keychain = Keychain::in_memory();
        keychain.set("openai", pasted).unwrap();
        assert_eq!(read(&keychain, "openai").as_deref(), Some("sk-one"), "{pasted:?}");
    }
}

#[test]
fn what_is_not_a_key_is_refused_and_the_old_key_stays() {
    let keychain = Keychain::in_memory();
    keychain.set("openai", "sk-one").unwrap();
    assert_eq!(keychain.set("openai", " \n"), Err(KeychainError::EmptyKey));
    for pasted in ["sk-a b", "sk-a\nb", "sk-…abcd", &"k".repeat(KEY_BYTES_MAX + 1)] {
        assert_eq!(keychain.set("openai", pasted), Err(KeychainError::MalformedKey));
        assert_eq!(keychain.hold("openai", pasted), Err(KeychainError::MalformedKey));
    }
    assert_eq!(read(&keychain, "openai").as_deref(), Some("sk-one"));
}

#[test]
fn the_store_is_asked_when_first_needed_and_again_only_after_a_refresh() {
    let other = Keychain::in_memory();
    let connections = Arc::new(AtomicUsize::new(0));
    let (connect, counter) = (Arc::clone(&other.connect), Arc::clone(&connections));
    let keychain = Keychain::over(move || {
        counter.fetch_add(1, Ordering::Relaxed);
        connect()
    });
    assert_eq!(connections.load(Ordering::Relaxed), 0);

    assert_eq!(read(&keychain, "openai"), None);
    other.set("openai", "sk-one").unwrap();
    assert_eq!(read(&keychain, "openai"), None);
    keychain.refresh();
    assert_eq!(read(&keychain, "openai").as_deref(), Some("sk-one"));
    assert_eq!(read(&keychain, "openai").as_deref(), Some("sk-one"));
    assert_eq!(connections.load(Ordering::Relaxed), 2);
}

#[test]
fn without_a_keychain_the_cause_is_named_and_a_key_can_be_held() {
    for cause in [KeychainError::Absent, KeychainError::Locked, KeychainError::NoDefaultCollection] {
        let keychain = Keychain::unavailable(cause.clone());
        assert_eq!(keychain.set("openai", "sk-one"), Err(cause.clone()));
        assert_eq!(keychain.get("openai").unwrap_err(), cause);

        keychain.hold("openai", "sk-one").unwrap();
        keychain.refresh();
        assert_eq!(read(&keychain, "openai").as_deref(), Some("sk-one"));
    }
}

#[test]
fn a_held_key_never_reaches_the_store_and_gives_way_to_one_saved_later() {
    let keychain = Keychain::in_memory();
    keychain.hold("openai", "sk-held").unwrap();
    assert!(keychain.is_held("openai"));
    assert_eq!(read(&beside(&keychain), "openai"), None);

    keychain.set("openai", "sk-saved").unwrap();
    assert!(!keychain.is_held("openai"));
    assert_eq!(read(&keychain, "openai").as_deref(), Some("sk-saved"));
}

#[test]
fn a_held_key_can_be_removed_where_there_is_no_keychain() {
    let keychain = Keychain::unavailable(KeychainError::Absent);
    keychain.hold("openai", "sk-one").unwrap();
    assert_eq!(keychain.remove("openai"), Ok(()));
    assert!(!keychain.is_held("openai"));
}

#[test]
fn a_store_that_never_answers_does_not_hang_its_caller() {
    let (_release, stuck) = mpsc::channel::<()>();
    let stuck = Mutex::new(stuck);
    let mut keychain = Keychain::over(move || {
        let _ = stuck.lock().recv();
        Err(KeychainError::Locked)
    });
    keychain.wait_max = Duration::from_millis(10);
    assert_eq!(keychain.get("openai").unwrap_err(), KeychainError::NoAnswer);
}
