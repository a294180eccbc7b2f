//! Plays Google for a Daybook that is tried by hand: writes a client file to import, and prints each draft.

use std::time::Duration;

use daybook_scenario::ScriptedGoogle;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: scripted-google CLIENT_FILE")?;
    let google = ScriptedGoogle::start();
    std::fs::write(file, google.client_file())?;
    let mut printed = 0;
    loop {
        for draft in &google.drafts()[printed..] {
            println!("{draft:#?}");
            printed += 1;
        }
        std::thread::sleep(Duration::from_millis(500));
    }
}
