mod encoding;
#[cfg(unix)]
mod running;
