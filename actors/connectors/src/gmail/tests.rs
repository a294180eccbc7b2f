use daybook_model::gmail::{BODY_CHARS_MAX, GmailDraft};
use daybook_scenario::{DraftFate, ParsedDraft, ScriptedGoogle};

use super::*;
use crate::Keychain;

async fn reach(client_file: &str) -> Google {
    Google::reach(OAuthClient::parse(client_file).unwrap(), &Network::default(), &Transport::default())
        .await
        .unwrap()
}

/// `visits` turns the address that Google sends the browser back to into those that it opens.
async fn sign_in(
    google: &ScriptedGoogle,
    client_file: &str,
    visits: fn(&str) -> Vec<String>,
) -> Result<Account, GmailError> {
    let sign_in = SignIn::begin(reach(client_file).await).await?;
    let visits = visits(&google.consent(&sign_in.url()).unwrap());
    std::thread::spawn(move || visits.iter().for_each(|url| drop(ScriptedGoogle::browse(url))));
    sign_in.finish().await
}

async fn create(google: &ScriptedGoogle, draft: &GmailDraft) -> Result<String, Failure> {
    let account = sign_in(google, &google.client_file(), |back| vec![back.into()]).await.unwrap();
    let reached = reach(&google.client_file()).await;
    let access = reached.access(&account.refresh_token.unwrap()).await.unwrap();
    reached.create_draft(&access, &Message::of(draft).unwrap()).await
}

fn draft(to: &str, subject: &str, body: &str) -> GmailDraft {
    GmailDraft { to: to.into(), subject: subject.into(), body: body.into() }
}

#[tokio::test]
async fn an_independent_parser_recovers_recipient_subject_and_body() {
    let (long_subject, longest_body) = (["Grüße 猫"; 30].join(" "), "猫".repeat(BODY_CHARS_MAX));
    let zoe = (Some("Zoë".to_owned()), "z@example.com".to_owned());
    let two = vec![(Some("Doe, J".into()), "j@example.com".into()), (None, "k@example.com".into())];
    for (to, recipients, subject, body) in [
        ("Zoë <z@example.com>", vec![zoe.clone()], long_subject.as_str(), "Note: one\ntwo"),
        ("\"Doe, J\" <j@example.com>, k@example.com,", two, "Is 1 + 1 =? Ask_me", ".\nFrom here \n\n=41\n"),
        ("Zoë <z@example.com>", vec![zoe], "Long", &longest_body),
    ] {
        let google = ScriptedGoogle::start();
        assert_eq!(create(&google, &draft(to, subject, body)).await.unwrap(), "r1");
        assert_eq!(
            google.drafts(),
            [ParsedDraft { to: recipients, subject: subject.into(), body: body.into() }]
        );
    }
}

#[test]
fn what_a_header_or_gmail_cannot_hold_is_refused() {
    let refusal = |to, subject, body| Message::of(&draft(to, subject, body)).err();
    assert_eq!(
        refusal("a@example.com\r\nBcc: b@example.com", "Hi", ""),
        Some(GmailError::LineBreak("recipient"))
    );
    assert_eq!(
        refusal("a@example.com", "Hi\nBcc: b@example.com", ""),
        Some(GmailError::LineBreak("subject"))
    );
    assert_eq!(refusal("a@example.com", "=?utf-8?q?Other?=", ""), Some(GmailError::EncodedWord("subject")));
    for to in ["", "Zoë", "a@", "a@example.com b@example.com", "Zoë <z@example.com"] {
        assert_eq!(refusal(to, "Hi", ""), Some(GmailError::Recipient(to.into())));
    }
    let too_long = "x".repeat(BODY_CHARS_MAX + 1);
    assert_eq!(refusal("a@example.com", "Hi", &too_long), Some(GmailError::BodyTooLong));
}

#[tokio::test]
async fn a_refusal_is_told_apart_from_an_answer_that_proves_nothing() {
    let (google, draft) = (ScriptedGoogle::start(), draft("a@example.com", "Hi", "Text"));
    google.script([DraftFate::Refused(429), DraftFate::Refused(503), DraftFate::CreatedInSilence]);
    assert!(matches!(create(&google, &draft).await, Err(Failure::NothingHappened(_))));
    assert!(matches!(create(&google, &draft).await, Err(Failure::Unknown(_))));
    assert!(matches!(create(&google, &draft).await, Err(Failure::Unknown(_))));
    assert_eq!(google.drafts().len(), 1);
}

#[tokio::test]
async fn only_the_visit_that_brings_the_state_back_ends_a_sign_in() {
    let google = ScriptedGoogle::start();
    let file = google.client_file();
    let forged_first =
        |back: &str| vec![back.replace("state=", "state=x").replace("code=", "code=x"), back.into()];
    assert!(sign_in(&google, &file, forged_first).await.is_ok());
    let denied = sign_in(&google, &file, |back| vec![back.replace("code=", "error=access_denied&x=")]).await;
    assert_eq!(denied.err(), Some(GmailError::Denied("access_denied".into())));
    let stale = sign_in(&google, &file.replace("GOCSPX", "old"), |back| vec![back.into()]).await;
    assert_eq!(stale.err(), Some(GmailError::ClientRefused("invalid_client".into())));
}

#[test]
fn a_client_file_is_taken_as_saved_or_refused_with_the_cause() {
    let file = r#"{"installed":{"client_id":"a","client_secret":"b","token_uri":"https://oauth2.googleapis.com/token"}}"#;
    let client = OAuthClient::parse(&format!("\u{feff}{file}\r\n")).unwrap();
    assert_eq!(client.drafts_url().as_str(), "https://gmail.googleapis.com/gmail/v1/users/me/drafts");
    for (file, cause) in [
        (file.replace("installed", "web"), "web application"),
        (file.replace("client_secret", "secret"), "no client_secret"),
        (file.replace("googleapis.com", "googleapis.com.example"), "not Google's"),
        (r#"{"type":"service_account"}"#.into(), "service account"),
        ("[]".into(), "no desktop client"),
        ("<html>".into(), "line 1"),
    ] {
        assert!(OAuthClient::parse(&file).is_err_and(|refusal| refusal.contains(cause)), "{file}");
    }
}

#[test]
fn a_wrapped_batch_opens_only_with_its_keychain_and_for_its_approval() {
    let (keychain, other) = (Keychain::in_memory(), Keychain::in_memory());
    let wrapped = WrappingKey::establish(&keychain).unwrap().wrap(b"one", b"batch".to_vec());
    keychain.refresh();
    assert_eq!(WrappingKey::establish(&keychain).unwrap().open(b"one", &wrapped).unwrap(), b"batch");
    assert_eq!(WrappingKey::load(&keychain).unwrap().open(b"two", &wrapped), Err(GmailError::KeyGone));
    assert_eq!(WrappingKey::establish(&other).unwrap().open(b"one", &wrapped), Err(GmailError::KeyGone));
}
