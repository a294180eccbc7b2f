//! The system's requests to end, which close the window in order rather than kill it.

use iced::futures::Stream;

/// SIGTERM, SIGHUP and Ctrl+C.
#[cfg(unix)]
pub fn requests_to_end() -> impl Stream<Item = ()> {
    use iced::futures::{StreamExt, stream};
    use tokio::signal::unix::{SignalKind, signal};

    let listening = stream::once(async {
        let ignored = crate::background::blocking(ignored).await;
        let kinds = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt()];
        let heeded = kinds.into_iter().filter(|kind| (ignored >> (kind.as_raw_value() - 1)) & 1 == 0);
        // A signal that cannot be listened for keeps its usual effect.
        let signals = heeded.filter_map(|kind| signal(kind).ok());
        stream::select_all(
            signals.map(|mut signal| stream::poll_fn(move |context| signal.poll_recv(context))),
        )
    });
    listening.flatten()
}

#[cfg(not(unix))]
pub fn requests_to_end() -> impl Stream<Item = ()> {
    iced::futures::stream::unfold((), async |()| tokio::signal::ctrl_c().await.ok().map(|()| ((), ())))
}

/// The signals that the window was started to ignore, as by `nohup`, a bit each. Only Linux tells.
#[cfg(unix)]
fn ignored() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok()).unwrap_or_default()
}
