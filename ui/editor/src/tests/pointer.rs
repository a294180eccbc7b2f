use std::time::{Duration, Instant};

use iced::keyboard::{self, Modifiers};
use iced::{Event, Point, Vector, mouse};

use super::{SIZE, Window, numbered_lines};
use crate::Link;

const PRESS: Event = Event::Mouse(mouse::Event::ButtonPressed(mouse::Button::Left));
const RELEASE: Event = Event::Mouse(mouse::Event::ButtonReleased(mouse::Button::Left));

#[test]
fn a_click_on_a_checkbox_changes_one_byte() {
    let mut window = Window::new("‸top\r\n- [ ] task\r\n");
    let task = window.place_of("task");
    window.click(Point::new(task.x - 16.0, task.center_y()));
    assert_eq!(window.note(), "top\r\n- [x] task\r\n");
}

#[test]
fn only_note_and_web_links_open() {
    let mut window =
        Window::new("‸top\n[[Plan#Q1|a]]\n[b](My%20Note.md)\n[c](https://example.com)\n[d](file:///etc)");
    for label in ["a", "b", "c", "d"] {
        let place = window.place_of(label);
        window.click(place.center());
    }
    assert_eq!(
        window.opened,
        [
            Link::Note("Plan#Q1".into()),
            Link::Path("My%20Note.md".into()),
            Link::Url("https://example.com".to_owned())
        ]
    );
}

#[test]
fn markup_stays_hidden_until_a_drag_ends() {
    let mut window = Window::new("‸top\nsome **bold**");
    let line = window.place_of("some bold");
    window.point_at(Point::new(line.x - 5.0, line.center_y()));
    window.send(PRESS);
    window.point_at(Point::new(line.x + line.width + 20.0, line.center_y()));
    assert_eq!(window.screen(), ["top", "some bold"]);
    assert_eq!(window.editor.selection_bounds(), None);
    window.send(RELEASE);
    assert_eq!(window.screen(), ["top", "some **bold**"]);
    assert_eq!(window.selected(), "some **bold**");
    assert_eq!(window.editor.selection_bounds().map(|bounds| bounds.position()), Some(line.position()));
}

#[test]
fn a_right_click_offers_commands_for_the_word_under_it() {
    let mut window = Window::new("‸top\nword");
    let word = window.place_of("word");
    window.point_at(word.center());
    window.send(Event::Mouse(mouse::Event::ButtonPressed(mouse::Button::Right)));
    let item = window.place_of("Toggle bold");
    window.click(item.center());
    assert_eq!(window.note(), "top\n**word**");
}

#[test]
fn a_shift_click_extends_the_selection() {
    let mut window = Window::new("o‸ne\ntwo");
    let two = window.place_of("two");
    window.send(Event::Keyboard(keyboard::Event::ModifiersChanged(Modifiers::SHIFT)));
    window.click(two.center() + Vector::new(100.0, 0.0));
    assert_eq!(window.selected(), "ne\ntwo");
}

#[test]
fn dragging_past_the_edge_scrolls_and_selects() {
    let (mut window, start) = (Window::new(&numbered_lines(100)), Instant::now());
    window.point_at(Point::new(10.0, 30.0));
    window.send(PRESS);
    window.point_at(Point::new(300.0, SIZE.height + 100.0));
    (0..10).for_each(|frame| window.frame(start + Duration::from_millis(100 * frame)));
    assert!(window.selected().starts_with("line 0\n") && window.selected().contains("line 50"));
}

#[test]
fn the_scrollbar_reaches_both_ends() {
    let mut window = Window::new(&numbered_lines(5000));
    window.point_at(Point::new(SIZE.width - 5.0, 10.0));
    window.send(PRESS);
    window.point_at(Point::new(SIZE.width - 5.0, SIZE.height));
    window.place_of("line 4999");
    window.point_at(Point::new(SIZE.width - 5.0, 0.0));
    window.place_of("line 0");
}
