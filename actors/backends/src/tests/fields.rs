//! What the typed settings take and refuse. Nothing here opens a connection.

use crate::routes::Field::{self, *};

#[test]
fn values_are_taken_as_people_paste_them() {
    let cases = [
        (LocalUrl, " 11434 ", Some("http://127.0.0.1:11434/v1")),
        (LocalUrl, "localhost:1234/v1/chat/completions", Some("http://localhost:1234/v1")),
        (GatewayUrl, "\"Gateway.Example.com\"\n", Some("https://gateway.example.com/v1")),
        (GatewayTier("fast"), " small ", Some("small")),
        (Proxy, "proxy.example.com:3128/", Some("http://proxy.example.com:3128")),
        (CaFile, "  ", None),
    ];
    for (field, typed, saved) in cases {
        assert_eq!(field.check(typed), Ok(saved.map(str::to_owned)), "{typed}");
    }
}

#[test]
fn a_refusal_names_its_cause_and_never_repeats_a_password() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: &str| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name).display().to_string()
    };
    let broken = file("broken.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    let cases: [(Field, &str, &str); 11] = [
        (LocalUrl, "models.example.com", "not on this machine"),
        (GatewayUrl, "ftp://example.com", "not an http or https address"),
        (GatewayUrl, "https://me:hunter2@example.com", "password"),
        (GatewayTier("deep"), "Claude-Fable-5", "blocked"),
        (Proxy, "me:hunter2#1@example.com:3128", "password"),
        (Proxy, "socks5://example.com", "not an http or https address"),
        (Proxy, "example.com/proxy.pac", "PAC"),
        (CaFile, &file("words.pem", "words"), "holds no certificate"),
        (CaFile, &broken, "cannot be used"),
        (CaFile, folder.path().to_str().unwrap(), "not a file"),
        (LocalModel, &"m".repeat(5000), "longer than"),
    ];
    for (field, typed, cause) in cases {
        let refusal = field.check(typed).unwrap_err().to_string();
        assert!(refusal.contains(cause) && !refusal.contains("hunter2"), "{refusal}");
    }
}
