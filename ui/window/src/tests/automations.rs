use daybook_scenario::Reply;
use daybook_workflow::{Config, Starter, Workflow};
use iced::keyboard::key::Named;

use super::desk::Desk;
use crate::command::Command;
use crate::page::Page;
use crate::workflows::automation::OfAutomation;
use crate::workflows::{Action, Context, InWorkflows, Message, Request, Workflows, automation};

fn command(desk: &mut Desk, command: OfAutomation) {
    desk.command(Command::Workflows(InWorkflows::Automation(command)));
}

/// On the scripted model.
fn daily_planning() -> Workflow {
    let mut workflow = Starter::DailyPlanning.workflow();
    let Config::Ai(ai) = &mut workflow.steps[1].config else { panic!("its second step asks a model") };
    ai.route = "local".parse().unwrap();
    workflow
}

/// With the Daily planning starter automated from the keyboard.
async fn automated() -> Desk {
    let mut desk = Desk::with(&[("Plan.md", "# Plan\n")]).await;
    desk.engine.save_workflow(desk.engine.new_workflow(), &daily_planning()).await.unwrap();
    desk.command(Command::Open(Page::Workflows));
    desk.until(|desk| desk.shows("4 steps")).await;
    desk.click("4 steps");
    command(&mut desk, OfAutomation::Automate);
    desk.until(|desk| desk.shows("Next runs")).await;
    desk.types("5pm");
    desk.tap(Named::Enter);
    desk.until(|desk| desk.shows("Every day at 17:00") && !desk.shows("Next runs")).await;
    desk
}

#[tokio::test]
async fn an_edit_goes_live_only_once_it_is_confirmed() {
    let mut desk = automated().await;
    let id = desk.engine.automations().await.unwrap().all[0].id;
    let mut renamed = daily_planning();
    renamed.name = "Evening plan".into();
    desk.engine.save_workflow(id, &renamed).await.unwrap();
    desk.until(|desk| desk.shows("Draft changes aren't live")).await;
    command(&mut desk, OfAutomation::UpdateLive);
    assert_eq!(desk.engine.automation(id).await.unwrap().name(), "Daily planning note");
    desk.click("Update");
    desk.until(|desk| !desk.shows("Draft changes aren't live")).await;
    assert_eq!(desk.engine.automation(id).await.unwrap().name(), "Evening plan");
}

#[tokio::test]
async fn a_failure_is_announced_and_the_overview_can_pause_it() {
    let mut desk = automated().await;
    desk.provider.otherwise(|_| Reply::failure(400, "invalid_request", "No."));
    command(&mut desk, OfAutomation::RunNow);
    desk.until(|desk| desk.shows("An automation has failed")).await;
    command(&mut desk, OfAutomation::ManageAll);
    assert!(desk.shows("AI step (failed)"));
    desk.click("Pause");
    desk.until(|desk| desk.shows("Paused")).await;
    assert!(!desk.engine.automations().await.unwrap().all[0].state.is_active());

    // Closing saves the open tabs, which a kill may come too early for.
    desk.send(crate::app::Message::CloseRequested);
    desk.until(|desk| desk.exited).await;
    desk.restart().await;
    desk.until(|desk| desk.shows("Last run failed")).await;
}

#[tokio::test]
async fn the_overview_tells_a_missing_draft_from_drafts_that_did_not_load() {
    let automations = automated().await.engine.automations().await.unwrap();
    let (inbox, terminals) = Default::default();
    let context = Context { width: 900.0, inbox: &inbox, terminals: &terminals };
    let shows = |tab: &Workflows, words: &str| iced_test::simulator(tab.view(context)).find(words).is_ok();
    let click = |tab: &mut Workflows, label: &str| {
        let mut screen = iced_test::simulator(tab.view(context));
        screen.click(label).unwrap();
        let message = screen.into_messages().next().unwrap();
        tab.update(message)
    };
    let mut tab = Workflows::default();
    tab.schedules.show(automations, Default::default(), Default::default());

    tab.update(Message::LoadFailed("The disk did not answer.".into()));
    assert!(shows(&tab, "Retry loading workflows") && !tab.offers(InWorkflows::New));
    click(&mut tab, "Manage automations");
    assert!(shows(&tab, "Draft status unavailable") && !shows(&tab, "Workflow draft missing"));

    tab.show(Default::default());
    assert!(shows(&tab, "Workflow draft missing") && !shows(&tab, "Open workflow"));
    assert!(matches!(
        click(&mut tab, "Pause"),
        Action::Ask(Request::Automation(_, automation::Request::Pause))
    ));
}
