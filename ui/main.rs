//! The `daybook` program: a window, or one command.

use daybook_window::Launch;

fn main() -> std::process::ExitCode {
    daybook_cli::main(|profile, vault| {
        Ok(daybook_window::run(Launch::new(profile, vault, daybook_cli::serve))?)
    })
}
