//! Work that must stay off the interface's thread.

use std::time::Duration;

use iced::Task;
use tokio::runtime::{Builder, Runtime};

/// The only kinds of address that a click in a note or a reply may open.
const LINK_SCHEMES: [&str; 3] = ["http", "https", "mailto"];

/// tokio wakes its idle threads in turn, so with its ten seconds a trickle of work keeps every thread that the
/// busiest moment needed.
const IDLE_THREAD_LIFE: Duration = Duration::from_millis(500);

/// Runs the window's tasks and the engine.
pub struct Executor(Runtime);

impl iced::Executor for Executor {
    fn new() -> std::io::Result<Self> {
        Builder::new_multi_thread().enable_all().thread_keep_alive(IDLE_THREAD_LIFE).build().map(Self)
    }

    fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) {
        self.0.spawn(future);
    }

    fn enter<Output>(&self, work: impl FnOnce() -> Output) -> Output {
        let _entered = self.0.enter();
        work()
    }

    fn block_on<Output>(&self, future: impl Future<Output = Output>) -> Output {
        self.0.block_on(future)
    }
}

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
