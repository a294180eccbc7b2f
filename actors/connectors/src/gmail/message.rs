//! A draft as the MIME message that Gmail takes.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use daybook_model::gmail::{BODY_CHARS_MAX, GmailDraft};
use mail_builder::MessageBuilder;
use mail_builder::headers::address::Address;
use mailparse::MailAddr;

use super::GmailError;

pub(super) const HEADER_CHARS_MAX: usize = 900;

pub struct Message(pub(super) Vec<u8>);

impl Message {
    pub fn of(draft: &GmailDraft) -> Result<Self, GmailError> {
        let (to, subject) = (header("recipient", &draft.to)?, header("subject", &draft.subject)?);
        if draft.body.chars().nth(BODY_CHARS_MAX).is_some() {
            return Err(GmailError::BodyTooLong);
        }
        let message = MessageBuilder::new().to(recipients(to)?).subject(subject).text_body(&draft.body);
        Ok(Self(message.write_to_vec().expect("writing to memory does not fail")))
    }

    pub(super) fn raw(&self) -> String {
        URL_SAFE.encode(&self.0)
    }
}

/// A line break would let a field add headers that the reviewer never saw, such as Bcc.
fn header<'a>(name: &'static str, value: &'a str) -> Result<&'a str, GmailError> {
    let value = value.trim();
    match value {
        _ if value
            .contains(|c: char| (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')) =>
        {
            Err(GmailError::LineBreak(name))
        }
        // A mail program would decode it, and show something other than what was approved.
        _ if value.split_once("=?").is_some_and(|(_, rest)| rest.contains("?=")) => {
            Err(GmailError::EncodedWord(name))
        }
        _ if value.chars().count() > HEADER_CHARS_MAX => Err(GmailError::HeaderTooLong(name)),
        _ => Ok(value),
    }
}

fn recipients(typed: &str) -> Result<Address<'static>, GmailError> {
    let refused = || GmailError::Recipient(typed.to_owned());
    let parsed = mailparse::addrparse(typed).ok().filter(|list| !list.is_empty()).ok_or_else(refused)?;
    let addresses = parsed.into_inner().into_iter().map(|address| match address {
        MailAddr::Single(single) if is_mailbox(single.addr.trim()) => {
            Ok(Address::new_address(single.display_name, single.addr.trim().to_owned()))
        }
        _ => Err(refused()),
    });
    addresses.collect::<Result<_, _>>().map(Address::new_list)
}

fn is_mailbox(address: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || "@<>,;\"".contains(c));
    address.split_once('@').is_some_and(|(name, domain)| is_part(name) && is_part(domain))
}
