//! A window without a display: it runs the app's tasks, and keeps widget state and focus between events.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use daybook_connectors::Keychain;
use daybook_connectors::agent::Launcher;
use daybook_engine::{Ask, Engine, World};
use daybook_log::{Log, storage::Memory};
use daybook_model::{Channel, Draft};
use daybook_scenario::{ScriptedProvider, ScriptedVoice};
use iced::advanced::clipboard;
use iced::advanced::renderer::Headless;
use iced::advanced::widget::operation::Outcome;
use iced::advanced::widget::{Id, Operation};
use iced::futures::StreamExt;
use iced::keyboard::key::Named;
use iced::keyboard::{self, Key, Modifiers};
use iced::{Event, Rectangle, Renderer, Task, Theme, mouse, window};
use iced_test::runtime::user_interface::{Cache, UserInterface};
use iced_test::runtime::{self, Action, task};
use iced_test::simulator;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::app::{App, Message};
use crate::command::Command;
use crate::{Launch, SIZE};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Desk {
    pub app: App,
    pub engine: Engine,
    pub provider: ScriptedProvider,
    pub voice: ScriptedVoice,
    pub storage: Memory,
    keychain: Arc<Keychain>,
    pub exited: bool,
    /// What a task last put on the clipboard.
    pub copied: String,
    /// For what is outside the vault. Its `bin` is all of the PATH that agents are given.
    pub machine: tempfile::TempDir,
    folder: tempfile::TempDir,
    renderer: Renderer,
    cache: Cache,
    tasks: Tasks,
}

/// Tasks run by themselves, as they do in a real window. Dropping this ends them.
struct Tasks {
    running: JoinSet<()>,
    sender: mpsc::UnboundedSender<Action<Message>>,
    actions: mpsc::UnboundedReceiver<Action<Message>>,
}

impl Tasks {
    fn new() -> Self {
        let (sender, actions) = mpsc::unbounded_channel();
        Self { running: JoinSet::new(), sender, actions }
    }
}

impl Desk {
    /// Opens a vault of these notes, and then the first of them.
    pub async fn with(notes: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in notes {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let settings = daybook_look::font::settings();
        let renderer =
            <Renderer as Headless>::new(settings.default_font, settings.default_text_size, Some("tiny-skia"));
        let machine = tempfile::tempdir().unwrap();
        let (provider, storage) = (ScriptedProvider::start(), Memory::new());
        let (keychain, voice) = (Arc::new(Keychain::in_memory()), ScriptedVoice::start());
        let (engine, url) = (start_engine(&storage, &keychain, &voice, &machine).await, provider.url());
        let local = engine.update_settings(|settings| {
            (settings.route, settings.routes.local_url) = ("local".parse().ok(), Some(url));
        });
        local.await.unwrap();
        let mut desk = Self {
            app: new_app(Some(folder.path().to_owned())),
            engine,
            provider,
            voice,
            storage,
            keychain,
            exited: false,
            copied: String::new(),
            machine,
            folder,
            renderer: renderer.await.unwrap(),
            cache: Cache::default(),
            tasks: Tasks::new(),
        };
        desk.send(Message::Opened(desk.engine.clone()));
        desk.until(|desk| desk.shows("No note is open") && !desk.shows("Reading the vault")).await;
        desk.open(notes[0].0).await;
        desk
    }

    /// Starts again on what a killed or closed process left, with no vault named.
    pub async fn restart(&mut self) {
        self.storage = self.storage.kill();
        (self.app, self.cache, self.tasks) = (new_app(None), Cache::default(), Tasks::new());
        (self.engine, self.exited) =
            (start_engine(&self.storage, &self.keychain, &self.voice, &self.machine).await, false);
        self.send(Message::Opened(self.engine.clone()));
    }

    pub async fn open(&mut self, path: &str) {
        self.command(crate::command::InWorkspace::QuickOpen);
        self.types(path);
        self.tap(Named::Enter);
        self.until(|desk| desk.active().as_deref() == Some(path) && !desk.editor().is_empty()).await;
    }

    /// Sends a prompt as a command in a terminal would, with nobody there to review.
    pub async fn ask(&mut self, prompt: &str) {
        let vault = self.engine.open_vault(self.folder.path()).await.unwrap();
        let ask = Ask::new(
            self.engine.new_conversation(),
            vault,
            Draft { text: prompt.into(), ..Draft::default() },
        );
        ask.unattended.cancel();
        self.engine.send(ask).await.unwrap();
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn file(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    pub fn active(&self) -> Option<String> {
        Some(self.app.shell()?.workspace()?.active_note()?.to_string())
    }

    /// The text of the open note, saved or not.
    pub fn editor(&self) -> String {
        self.app.shell().and_then(|shell| shell.workspace()?.editor_text()).unwrap_or_default()
    }

    pub fn shows(&mut self, words: &str) -> bool {
        self.texts().iter().any(|(text, _)| text.contains(words))
    }

    /// Runs a command from the palette.
    pub fn command(&mut self, command: impl Into<Command>) {
        self.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Character("p".into()));
        self.types(command.into().name());
        self.tap(Named::Enter);
    }

    pub fn types(&mut self, text: &str) {
        simulator::typewrite(text).for_each(|event| self.deliver(&[event], mouse::Cursor::Unavailable));
    }

    pub fn tap(&mut self, key: Named) {
        self.press(Modifiers::empty(), key);
    }

    pub fn press(&mut self, held: Modifiers, key: impl Into<Key>) {
        let mut event = simulator::press_key(key, None);
        if let Event::Keyboard(keyboard::Event::KeyPressed { modifiers, .. }) = &mut event {
            *modifiers = held;
        }
        self.deliver(&[event], mouse::Cursor::Unavailable);
    }

    pub fn place_of(&mut self, label: &str) -> Rectangle {
        self.texts().into_iter().find(|(text, _)| text == label).expect(label).1
    }

    pub fn click(&mut self, label: &str) {
        let bounds = self.place_of(label);
        self.deliver(&simulator::click().collect::<Vec<_>>(), mouse::Cursor::Available(bounds.center()));
    }

    /// For a label that the right pane shares with the page.
    pub fn click_last(&mut self, label: &str) {
        let (_, bounds) = self.texts().into_iter().rfind(|(text, _)| text == label).expect(label);
        self.deliver(&simulator::click().collect::<Vec<_>>(), mouse::Cursor::Available(bounds.center()));
    }

    pub async fn until(&mut self, reached: impl Fn(&mut Self) -> bool) {
        while !reached(self) {
            match tokio::time::timeout(PATIENCE, self.tasks.actions.recv()).await {
                Ok(Some(action)) => self.perform(action),
                _ => panic!("stuck at {:?}", self.texts().iter().map(|(text, _)| text).collect::<Vec<_>>()),
            }
        }
    }

    pub fn send(&mut self, message: Message) {
        let task = self.app.update(message);
        self.spawn(task);
    }

    /// Like the real runtime, does at once what needs no waiting, such as moving the focus.
    fn spawn(&mut self, task: Task<Message>) {
        let Some(mut stream) = task::into_stream(task) else { return };
        loop {
            match iced::futures::FutureExt::now_or_never(stream.next()) {
                Some(Some(action)) => self.perform(action),
                Some(None) => return,
                None => break,
            }
        }
        let sender = self.tasks.sender.clone();
        self.tasks.running.spawn(stream.for_each(move |action| {
            drop(sender.send(action));
            async {}
        }));
    }

    fn perform(&mut self, action: Action<Message>) {
        match action {
            Action::Output(message) => self.send(message),
            Action::Clipboard(runtime::clipboard::Action::Write { contents, .. }) => self.copied = contents,
            Action::Exit => self.exited = true,
            Action::Widget(mut operation) => loop {
                self.in_interface(|interface, renderer| interface.operate(renderer, operation.as_mut()));
                let Outcome::Chain(next) = operation.finish() else { break };
                operation = next;
            },
            _ => {}
        }
    }

    pub fn deliver(&mut self, events: &[Event], cursor: mouse::Cursor) {
        let frame = [Event::Window(window::Event::RedrawRequested(std::time::Instant::now()))];
        for events in [events, &frame] {
            let mut messages = Vec::new();
            self.in_interface(|interface, renderer| {
                interface.update(events, cursor, renderer, &mut clipboard::Null, &mut messages);
            });
            messages.into_iter().for_each(|message| self.send(message));
        }
    }

    fn texts(&mut self) -> Vec<(String, Rectangle)> {
        let mut texts = Texts::default();
        self.in_interface(|interface, renderer| interface.operate(renderer, &mut texts));
        texts.0
    }

    fn in_interface(
        &mut self,
        act: impl FnOnce(&mut UserInterface<'_, Message, Theme, Renderer>, &mut Renderer),
    ) {
        let cache = std::mem::take(&mut self.cache);
        let mut interface = UserInterface::build(self.app.view(), SIZE, cache, &mut self.renderer);
        act(&mut interface, &mut self.renderer);
        self.cache = interface.into_cache();
    }
}

#[derive(Default)]
struct Texts(Vec<(String, Rectangle)>);

impl Operation for Texts {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation)) {
        operate(self);
    }

    fn text(&mut self, _id: Option<&Id>, bounds: Rectangle, text: &str) {
        self.0.push((text.to_owned(), bounds));
    }
}

/// The profile is never opened, because the engine is handed over ready. No variable of the real environment
/// applies, or a test could reach a real server.
fn new_app(vault: Option<PathBuf>) -> App {
    App::new(Launch {
        profile: PathBuf::new(),
        vault,
        timeline: None,
        guests: |_, _| Box::pin(async {}),
        variables: Default::default(),
    })
    .0
}

async fn start_engine(
    storage: &Memory,
    keychain: &Arc<Keychain>,
    voice: &ScriptedVoice,
    machine: &tempfile::TempDir,
) -> Engine {
    let path = [("PATH".into(), machine.path().join("bin").display().to_string())];
    let launcher = Some(Arc::new(Launcher::new(&machine.path().join("agents"), path)));
    let log = Log::open_in(Arc::new(storage.clone()), Default::default()).unwrap();
    let hearing = voice.hearing(&machine.path().join("models"));
    let world = World { launcher, hearing, keychain: keychain.clone(), ..World::default() };
    Engine::start(log, world).await.unwrap().via(Channel::Window)
}
