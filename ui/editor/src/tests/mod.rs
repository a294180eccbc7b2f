//! Drives the editor as a window would: events in, messages back, and the text on screen read out.

mod keyboard;
mod pointer;
mod preview;
mod properties;
mod review;

use std::mem;
use std::time::Instant;

use iced::advanced::renderer::Headless;
use iced::advanced::widget::operation::{self, Operation};
use iced::advanced::{Clipboard, clipboard};
use iced::event::Status;
use iced::keyboard::{Key, Modifiers};
use iced::widget::Id;
use iced::{Event, Point, Rectangle, Renderer, Size, mouse, window};
use iced_test::runtime::user_interface::{Cache, State, UserInterface};
use iced_test::simulator;

use crate::{Action, Editor, Link, Message};

const SIZE: Size = Size::new(600.0, 400.0);

struct Window {
    editor: Editor,
    renderer: Renderer,
    cache: Cache,
    pointer: Point,
    clipboard: Board,
    opened: Vec<Link>,
    edits: usize,
    redraw: window::RedrawRequest,
}

#[derive(Default)]
struct Board(Option<String>);

#[derive(Default)]
struct Texts(Vec<(String, Rectangle)>);

impl Window {
    /// A focused editor with its caret at the `‸` in `marked`, or at the start.
    fn new(marked: &str) -> Self {
        let settings = daybook_look::font::settings();
        let renderer =
            <Renderer as Headless>::new(settings.default_font, settings.default_text_size, Some("tiny-skia"));
        let mut window = Self {
            editor: Editor::new(&marked.replace('‸', "")),
            renderer: iced_test::futures::futures::executor::block_on(renderer).unwrap(),
            cache: Cache::default(),
            pointer: Point::ORIGIN,
            clipboard: Board::default(),
            opened: Vec::new(),
            edits: 0,
            redraw: window::RedrawRequest::Wait,
        };
        let caret = marked.find('‸').unwrap_or(0);
        window.editor.reveal(caret..caret);
        window.operate(&mut operation::focusable::focus(window.editor.id.clone()));
        window
    }

    fn with_interface<T>(
        &mut self,
        work: impl FnOnce(&mut UserInterface<Message, iced::Theme, Renderer>, &mut Renderer, &mut Board) -> T,
    ) -> T {
        let mut interface =
            UserInterface::build(self.editor.view(), SIZE, mem::take(&mut self.cache), &mut self.renderer);
        let result = work(&mut interface, &mut self.renderer, &mut self.clipboard);
        self.cache = interface.into_cache();
        result
    }

    fn operate(&mut self, operation: &mut dyn Operation) {
        self.with_interface(|interface, renderer, _| interface.operate(renderer, operation));
    }

    fn send(&mut self, event: Event) -> Status {
        let (mut messages, cursor) = (Vec::new(), mouse::Cursor::Available(self.pointer));
        let (state, statuses) = self.with_interface(|interface, renderer, board| {
            interface.update(&[event], cursor, renderer, board, &mut messages)
        });
        if let State::Updated { redraw_request, .. } = state {
            self.redraw = redraw_request;
        }
        for message in messages {
            match self.editor.update(message) {
                Action::Edited => self.edits += 1,
                Action::OpenLink(link) => self.opened.push(link),
                Action::None | Action::Run(_) => {}
            }
        }
        statuses[0]
    }

    fn frame(&mut self, now: Instant) {
        self.send(Event::Window(window::Event::RedrawRequested(now)));
    }

    fn press(&mut self, held: Modifiers, key: impl Into<Key>) -> Status {
        let key = key.into();
        let text = if let Key::Character(text) = &key { Some(text.clone()) } else { None };
        let mut event = simulator::press_key(key, text);
        if let Event::Keyboard(iced::keyboard::Event::KeyPressed { modifiers, .. }) = &mut event {
            *modifiers = held;
        }
        self.send(event)
    }

    fn tap(&mut self, key: impl Into<Key>) -> Status {
        self.press(Modifiers::empty(), key)
    }

    fn shortcut(&mut self, letter: &str) -> Status {
        self.press(Modifiers::COMMAND, Key::Character(letter.into()))
    }

    fn write(&mut self, text: &str) {
        for event in simulator::typewrite(text) {
            self.send(event);
        }
    }

    fn point_at(&mut self, position: Point) {
        self.pointer = position;
        self.send(Event::Mouse(mouse::Event::CursorMoved { position }));
    }

    fn click(&mut self, point: Point) {
        self.point_at(point);
        for event in simulator::click() {
            self.send(event);
        }
    }

    fn texts(&mut self) -> Vec<(String, Rectangle)> {
        let mut texts = Texts::default();
        self.operate(&mut texts);
        texts.0
    }

    /// Every piece of text on screen, in order.
    fn screen(&mut self) -> Vec<String> {
        self.texts().into_iter().map(|(text, _)| text).filter(|text| !text.is_empty()).collect()
    }

    #[track_caller]
    fn place_of(&mut self, wanted: &str) -> Rectangle {
        self.texts().into_iter().find(|(text, _)| text == wanted).expect("the text is on screen").1
    }

    fn note(&self) -> String {
        self.editor.snapshot().to_string()
    }

    fn selected(&self) -> String {
        self.editor.selection().map(|selected| selected.text).unwrap_or_default()
    }

    fn is_caret_in_view(&self) -> bool {
        let caret = self.editor.arranged().caret(self.editor.caret());
        caret.is_some_and(|caret| caret.y >= 0.0 && caret.y + caret.height <= SIZE.height)
    }
}

fn numbered_lines(count: usize) -> String {
    (0..count).map(|number| format!("line {number}\n")).collect()
}

impl Clipboard for Board {
    fn read(&self, _kind: clipboard::Kind) -> Option<String> {
        self.0.clone()
    }

    fn write(&mut self, _kind: clipboard::Kind, contents: String) {
        self.0 = Some(contents);
    }
}

impl Operation for Texts {
    fn traverse(&mut self, operate: &mut dyn FnMut(&mut dyn Operation)) {
        operate(self);
    }

    fn text(&mut self, _id: Option<&Id>, bounds: Rectangle, text: &str) {
        self.0.push((text.to_owned(), bounds));
    }
}
