//! Calls the user back to the window. The desktop may keep or show these anywhere, so they name nothing.

use daybook_engine::Overview;
use iced::{Task, window};

/// What has happened between two overviews that the user would come back for.
pub fn notice(before: &Overview, now: &Overview) -> Option<&'static str> {
    let was_known = |id| before.inbox.get(id).is_some_and(|review| review.needs_person());
    if now.inbox.unsettled().any(|review| review.needs_person() && !was_known(review.id)) {
        Some("The assistant is waiting for your review.")
    } else if now.unsaved.is_some() && before.unsaved.is_none() {
        Some("A save has failed, and the assistant is on hold.")
    } else {
        (now.running.is_empty() && !before.running.is_empty()).then_some("The assistant's turn has ended.")
    }
}

/// Flags the window, and says why.
pub fn show<Message: Send + 'static>(notice: &'static str) -> Task<Message> {
    let flag = |id| window::request_user_attention(id, Some(window::UserAttention::Informational));
    Task::batch([Task::future(announce(notice)).discard(), window::latest().and_then(flag)])
}

#[cfg(target_os = "linux")]
async fn announce(notice: &'static str) {
    use std::collections::HashMap;
    const SERVICE: &str = "org.freedesktop.Notifications";
    let (replaces, icon, actions, usual_timeout) = (0_u32, "daybook", Vec::<&str>::new(), -1_i32);
    let hints = HashMap::<&str, zbus::zvariant::Value<'_>>::new();
    let body = ("Daybook", replaces, icon, "Daybook", notice, actions, hints, usual_timeout);
    let call = async {
        let bus = zbus::Connection::session().await?;
        bus.call_method(Some(SERVICE), "/org/freedesktop/Notifications", Some(SERVICE), "Notify", &body).await
    };
    if call.await.is_err() {
        tracing::debug!("the desktop took no notification");
    }
}

#[cfg(any(target_os = "macos", windows))]
async fn announce(notice: &'static str) {
    let show = move || {
        // Without a sender macOS asks the user to find one, and a bare program has no bundle to name.
        #[cfg(target_os = "macos")]
        let _ = notify_rust::set_application("com.apple.Finder");
        notify_rust::Notification::new().summary("Daybook").body(notice).show().is_ok()
    };
    if !crate::background::blocking(show).await {
        tracing::debug!("the desktop took no notification");
    }
}
