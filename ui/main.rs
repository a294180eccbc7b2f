//! The `daybook` program: a window, or one command.

fn main() -> std::process::ExitCode {
    daybook_cli::main(|_profile, _vault| Ok(()))
}
