//! The real window on a virtual display, driven by the keyboard.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Duration;

use daybook_engine::{Engine, World};
use daybook_scenario::Reply;

use crate::support::{Desk, PLAN, PLAN_EDITED, Running, script_proposal, wait_for};

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1280x820x24", "-nolisten", "tcp", "-noreset"]);
        let mut server = Running::start(command.stdout(Stdio::piped()).stderr(Stdio::null()));
        let mut number = String::new();
        BufReader::new(server.child().stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { display: format!(":{}", number.trim()), _server: server }
    }

    fn open(&self, desk: &Desk, arguments: &[&str]) -> Running {
        let window = Running::start(desk.command(arguments).env("DISPLAY", &self.display));
        wait_for(|| {
            self.xdotool(&["search", "--onlyvisible", "--name", "Daybook", "windowfocus"]).then_some(())
        });
        window
    }

    fn xdotool(&self, arguments: &[&str]) -> bool {
        Command::new("xdotool")
            .args(arguments)
            .env("DISPLAY", &self.display)
            .output()
            .unwrap()
            .status
            .success()
    }

    /// Nothing outside the window says when it is ready for keys, so they are repeated until they work.
    fn press_until(&self, keys: &[&str], done: impl Fn() -> bool) {
        wait_for(|| {
            self.xdotool(&[&["key", "--delay", "100"], keys].concat());
            (0..30).find(|_| {
                std::thread::sleep(Duration::from_millis(50));
                done()
            })
        });
    }

    fn send(&self, desk: &Desk, prompt: &str) {
        let drafts = desk.events_of("conversation.DraftSaved").len();
        self.press_until(&["ctrl+3", "x"], || desk.events_of("conversation.DraftSaved").len() > drafts);
        self.xdotool(&["key", "ctrl+a", "type", prompt]);
        self.xdotool(&["key", "Return"]);
    }
}

fn desk_on(route: &str) -> Desk {
    let desk = Desk::new();
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let engine = Engine::open(&desk.profile, World::default()).await.unwrap();
        engine.update_settings(|settings| settings.route = route.parse().ok()).await.unwrap();
        engine.close().await;
    });
    desk
}

#[test]
fn on_every_wire_an_edit_is_asked_for_survives_a_kill_and_is_accepted_and_undone() {
    let screen = Screen::start();
    for route in ["openai", "anthropic", "local"] {
        let desk = desk_on(route);
        script_proposal(&desk.provider);
        let window = screen.open(&desk, &["vault"]);
        screen.send(&desk, "Move the date");
        wait_for(|| desk.events_of("approval.Proposed").pop());
        let preview = desk.json(&["pending"]);
        window.kill();

        let window = screen.open(&desk, &["vault"]);
        wait_for(|| desk.events_of("approval.Detached").pop());
        assert_eq!((desk.json(&["pending"]), desk.plan().as_str()), (preview, PLAN));
        screen.press_until(&["ctrl+shift+r", "ctrl+Return"], || desk.plan() == PLAN_EDITED);
        wait_for(|| desk.events_of("note.Written").pop());
        let accepted = desk.events_of("approval.Accepted");
        assert!(accepted.len() == 1 && accepted[0]["channel"] == "window", "{accepted:?}");

        screen.press_until(&["ctrl+2", "ctrl+z"], || desk.plan() == PLAN);
        screen.xdotool(&["key", "ctrl+q"]);
        window.finish().exits(0);
    }
}

#[test]
fn a_window_waits_for_a_command_to_finish_and_then_serves_the_next() {
    let (screen, desk, gate) = (Screen::start(), desk_on("openai"), daybook_scenario::Gate::new());
    desk.provider.push(Reply::new().wait(&gate).text("First.")).otherwise(|_| Reply::saying("Later."));
    let command = desk.start_ask(&["Hold on"]);
    desk.provider.wait_for_request(0);
    let _window = screen.open(&desk, &["vault"]);
    gate.open();
    command.finish().exits(0);

    screen.send(&desk, "From the window");
    desk.provider.wait_for_request(1);
    desk.ask(&["Beside the window"]).exits(0);
    let channels: Vec<_> =
        desk.events_of("turn.Started").iter().map(|event| event["channel"].clone()).collect();
    assert_eq!(channels, ["command-line", "window", "socket"]);
}

#[test]
fn a_display_that_is_missing_or_out_of_reach_is_named() {
    let desk = Desk::new();
    desk.run(&["vault"]).fails_with("display");
    let absent = desk.home.path().join("no-display");
    Running::start(desk.command(&["vault"]).env("WAYLAND_DISPLAY", absent))
        .finish()
        .fails_with("could not be reached");
}
