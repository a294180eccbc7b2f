//! When to send a request again, by the rule of OpenAI's and Anthropic's own SDKs.

use std::time::Duration;

use daybook_model::chat::FailureKind;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;

const RETRIES_MAX: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// When a provider asks for a longer wait, the user would rather hear of it.
const REQUESTED_WAIT_MAX: Duration = Duration::from_secs(120);

/// The wait before the next attempt, or `None` once the retries are spent.
pub(super) fn backoff(retries: u32) -> Option<Duration> {
    let jitter = 1.0 - 0.25 * fastrand::f64();
    (retries < RETRIES_MAX).then(|| (FIRST_BACKOFF * 2u32.pow(retries)).mul_f64(jitter))
}

pub(super) fn after_status(
    retries: u32,
    status: StatusCode,
    headers: &HeaderMap,
    kind: FailureKind,
) -> Option<Duration> {
    let may_pass = match header(headers, "x-should-retry") {
        _ if matches!(kind, FailureKind::OutOfCredit | FailureKind::TooLarge) => false,
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
    };
    let backoff = backoff(retries).filter(|_| may_pass)?;
    Some(requested_wait(headers).unwrap_or(backoff)).filter(|wait| *wait <= REQUESTED_WAIT_MAX)
}

fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    };
    let milliseconds = number("retry-after-ms");
    let seconds = milliseconds.map(|ms| ms / 1000.0).or_else(|| number("retry-after")).or_else(until_date)?;
    (seconds > 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}
