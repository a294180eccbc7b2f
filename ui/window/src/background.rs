//! Work that must stay off the interface's thread.

use std::time::Duration;

use iced::Task;

/// The only kinds of address that a click in a note or a reply may open.
const LINK_SCHEMES: [&str; 3] = ["http", "https", "mailto"];

pub async fn blocking<Output: Send + 'static>(work: impl FnOnce() -> Output + Send + 'static) -> Output {
    match tokio::task::spawn_blocking(work).await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(output) => output,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, so nobody is left to answer.
        Err(Err(_)) => std::future::pending().await,
    }
}

pub fn after<Message: Send + 'static>(delay: Duration, message: Message) -> Task<Message> {
    Task::future(async move {
        tokio::time::sleep(delay).await;
        message
    })
}

/// Hands a web or mail address to the desktop. The error is for the user.
pub async fn open_link(address: String) -> Result<(), String> {
    let scheme = address.split_once(':').map_or("", |(scheme, _)| scheme);
    if !LINK_SCHEMES.iter().any(|allowed| scheme.eq_ignore_ascii_case(allowed)) {
        return Err(format!(
            "Only http, https and mailto links open from here, so this one did not: {address}"
        ));
    }
    blocking(move || {
        open::that_detached(&address).map_err(|error| format!("Could not open {address}: {error}"))
    })
    .await
}
