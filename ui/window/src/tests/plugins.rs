use daybook_engine::plugins::{MAIN, MANIFEST, Plugin, examples};
use iced::keyboard::Key;
use iced::keyboard::key::Named;
use iced::mouse::Cursor;
use iced_test::simulator;

use super::desk::Desk;
use crate::command::{Command, InWorkspace, SHIFTED};
use crate::plugins::{InPlugins, Message};
use crate::settings::Section;

fn pick(desk: &mut Desk, typed: &str) {
    desk.press(SHIFTED, Key::Character("p".into()));
    desk.types(typed);
    desk.tap(Named::Enter);
}

async fn install_example(desk: &mut Desk, index: usize) {
    desk.engine.install_plugin(examples().remove(index), None).await.unwrap();
    desk.command(Command::Settings(Section::Plugins));
    desk.until(|desk| desk.shows("Enabled")).await;
}

#[tokio::test]
async fn a_folder_is_reviewed_before_it_is_trusted_and_a_failing_command_says_why() {
    let manifest = "id = 'a'\nname = 'Sender'\nversion = '1'\npermissions = ['open-note']\nhosts = ['a.invalid']\n\
        [[command]]\nid = 'go'\nname = 'Go'\nfunction = 'go'";
    let code = "export const go = () => daybook.notes.list()";
    let mut desk = Desk::with(&[("Plan.md", "Mine\n"), (MANIFEST, manifest), (MAIN, code)]).await;
    desk.command(Command::Plugins(InPlugins::Install));
    desk.types(desk.path(MANIFEST).to_str().unwrap());
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("both read your notes and reach a.invalid") && desk.shows(code)).await;
    // A second Enter must find nothing to press.
    desk.tap(Named::Enter);
    assert!(desk.engine.plugins().await.unwrap().installed.is_empty());

    desk.click("Trust and install");
    desk.until(|desk| !desk.shows("It may")).await;
    desk.command(Command::Settings(Section::Plugins));
    desk.until(|desk| desk.shows("Enabled")).await;
    pick(&mut desk, "sender go");
    desk.until(|desk| desk.shows("without the permission")).await;
}

#[tokio::test]
async fn a_command_sees_what_was_just_typed_and_its_edit_is_reviewed() {
    let mut desk = Desk::with(&[("Plan.md", "\n")]).await;
    install_example(&mut desk, 1).await;
    desk.open("Plan.md").await;
    desk.types("## Typed");
    pick(&mut desk, "table of contents");
    desk.until(|desk| desk.shows("Accept")).await;
    assert!(desk.shows("Plugin (Table of contents)"));
    assert_eq!(desk.file("Plan.md"), "## Typed\n");
    desk.command(InWorkspace::Accept);
    desk.until(|desk| desk.file("Plan.md").contains("- [[#Typed|Typed]]")).await;
}

#[tokio::test]
async fn a_panel_is_a_tab_that_closes_with_its_plugin() {
    let mut desk = Desk::with(&[("Plan.md", "- [ ] Water\n")]).await;
    install_example(&mut desk, 0).await;
    pick(&mut desk, "tasks panel");
    assert!(desk.shows("Running Open tasks"));
    desk.until(|desk| !desk.shows("Running Open tasks")).await;
    assert!(desk.shows("Tasks") && !desk.shows("could not be shown"));
    desk.click("Disable");
    desk.until(|desk| desk.shows("Disabled")).await;
    pick(&mut desk, "plugins: refresh the panel");
    assert!(desk.shows("Nothing matches"));
}

#[tokio::test]
async fn a_path_typed_in_one_burst_is_read_whole_and_a_long_file_says_that_it_goes_on() {
    let manifest =
        "id = 'a'\nname = 'Long'\nversion = '1'\n[[command]]\nid = 'go'\nname = 'Go'\nfunction = 'go'";
    let code = "\n".repeat(400) + "export const go = () => 'last'";
    let mut desk = Desk::with(&[("Plan.md", "\n"), (MANIFEST, manifest), (MAIN, &code)]).await;
    desk.command(Command::Plugins(InPlugins::Install));
    let path = desk.path(MANIFEST);
    let burst =
        simulator::typewrite(path.to_str().unwrap()).chain([simulator::press_key(Named::Enter, None)]);
    desk.deliver(&burst.collect::<Vec<_>>(), Cursor::Unavailable);
    desk.until(|desk| desk.shows("Read on from line 401")).await;
    desk.send(crate::app::Message::Shell(crate::shell::Message::Plugins(Message::ReadOn)));
    assert!(desk.shows("'last'") && !desk.shows("Read on"));
}

#[tokio::test]
async fn an_answer_whose_paragraphs_run_in_both_directions_is_shown() {
    let manifest =
        "id = 'a'\nname = 'Mixed'\nversion = '1'\n[[command]]\nid = 'go'\nname = 'Go'\nfunction = 'go'";
    let code = r"export const go = () => 'left\u2029א\x1cb\x85ב'";
    let plugin = Plugin::new([(MANIFEST.into(), manifest.into()), (MAIN.into(), code.into())].into());
    let mut desk = Desk::with(&[("Plan.md", "\n")]).await;
    desk.engine.install_plugin(plugin.unwrap(), None).await.unwrap();
    desk.command(Command::Settings(Section::Plugins));
    desk.until(|desk| desk.shows("Enabled")).await;
    pick(&mut desk, "mixed go");
    desk.until(|desk| desk.shows("left\nא\nb\nב")).await;
}
