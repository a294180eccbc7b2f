//! What a composer knows of its images besides the draft itself. None of it is ever saved.

use std::collections::{HashMap, VecDeque};

use daybook_backends::catalog;
use daybook_engine::{Error, ImageSource};
use daybook_look::{Icon, Tone, label, space};
use daybook_model::image_lease::{Image, TURN_IMAGES_MAX};
use daybook_model::{ImageId, Refusal};
use iced::widget::{Column, container};
use iced::{Element, Task, padding, task};

use super::Message;
use super::card::{self, Card};
use crate::agent::composer::Destination;

const REFUSALS_SHOWN: usize = 3;

#[derive(Default)]
pub struct Tray {
    /// The text of a paste, held back until it is known not to stand for an image.
    pub pasted: Option<String>,
    names: HashMap<ImageId, String>,
    waiting: VecDeque<ImageSource>,
    /// Its name, and a handle that keeps its result from reaching a later composer.
    preparing: Option<(String, task::Handle)>,
    /// Each a name and its cause.
    refusals: Vec<(String, String)>,
    /// Send was pressed while an image was being prepared.
    holds_send: bool,
}

impl Tray {
    pub fn add(&mut self, sources: Vec<ImageSource>) {
        self.waiting.extend(sources);
    }

    /// Starts on the next image, unless one is under way.
    pub fn start(&mut self, prepare: impl FnOnce(ImageSource) -> Task<Message>) -> Task<Message> {
        let Some(source) = self.waiting.pop_front_if(|_| self.preparing.is_none()) else {
            return Task::none();
        };
        let name = source.name();
        let (task, handle) = prepare(source).abortable();
        self.preparing = Some((name, handle.abort_on_drop()));
        task
    }

    pub fn prepared(&mut self, outcome: Result<Image, Error>) -> Option<Image> {
        let (name, _) = self.preparing.take()?;
        match outcome {
            Ok(image) => {
                self.names.insert(image.id, name);
                return Some(image);
            }
            Err(error) => self.refusals.insert(0, (name, error.to_string())),
        }
        // A folder of photos dropped at once gives the same cause many times over.
        self.refusals.dedup_by(|(_, earlier), (_, later)| earlier == later);
        self.refusals.truncate(REFUSALS_SHOWN);
        // The message is no longer what the user meant to send.
        self.holds_send = false;
        None
    }

    pub fn dismiss(&mut self, index: usize) {
        if index < self.refusals.len() {
            self.refusals.remove(index);
        }
    }

    pub fn dismiss_all(&mut self) {
        self.refusals.clear();
    }

    /// Returns whether Send has to wait for an image, after which it goes by itself.
    pub fn hold_send(&mut self) -> bool {
        self.holds_send = self.preparing.is_some();
        self.holds_send
    }

    pub fn releases_send(&mut self) -> bool {
        self.waiting.is_empty() && std::mem::take(&mut self.holds_send)
    }

    /// Roughly how much room its cards take.
    pub fn height(&self, images: &[Image]) -> f32 {
        (images.len() + self.preparing.iter().len() + self.refusals.len()) as f32
            * (card::HEIGHT + space::TIGHT)
    }

    /// Why these images cannot go to this destination.
    pub fn obstacle(images: &[Image], destination: &Destination) -> Option<String> {
        if images.iter().any(|image| destination.leases.get(image.id).is_none()) {
            return Some("Remove what has expired, and attach it again if you still want it.".into());
        }
        if images.len() > TURN_IMAGES_MAX {
            return Some(Refusal::TooManyImages.to_string());
        }
        if let Some(offer) = destination.offer().filter(|offer| !offer.takes_images && !images.is_empty()) {
            return Some(format!(
                "{} takes no images. Remove them, or choose another route.",
                offer.agent.label()
            ));
        }
        let (provider, model) = destination.resolved.as_ref()?;
        catalog::check_images(*provider, model, images).err().map(|refusal| refusal.to_string())
    }

    pub fn view<'a>(&'a self, images: &[Image], destination: &Destination) -> Option<Element<'a, Message>> {
        let attached = images.iter().map(|image| {
            let name = self.names.get(&image.id).map_or("Image", String::as_str);
            let card = match destination.leases.get(image.id) {
                Some(_) => Card::new(Icon::Image, Tone::Muted, name, card::details(image.descriptor)),
                None => Card::new(Icon::ImageOff, Tone::Warning, name, "Expired. It is no longer in memory."),
            };
            card.on_remove("Remove", Message::Removed(image.id))
        });
        let preparing = self
            .preparing
            .iter()
            .map(|(name, _)| Card::new(Icon::CircleDashed, Tone::Muted, name, "Preparing…"));
        let refused = self.refusals.iter().enumerate().map(|(index, (name, cause))| {
            Card::new(Icon::CircleAlert, Tone::Danger, name, cause)
                .on_remove("Dismiss", Message::RefusalDismissed(index))
        });
        let cards: Vec<Element<'_, Message>> =
            attached.chain(preparing).chain(refused).map(Element::from).collect();
        let obstacle = Self::obstacle(images, destination).map(|cause| {
            container(label::caption(cause).style(label::toned(Tone::Warning)))
                .padding(padding::horizontal(space::TIGHT))
        });
        (!cards.is_empty()).then(|| Column::with_children(cards).push(obstacle).spacing(space::TIGHT).into())
    }
}

#[cfg(test)]
mod tests {
    use daybook_model::image_lease::Descriptor;

    use super::*;

    fn tray_of(names: &[&str]) -> Tray {
        let mut tray = Tray::default();
        tray.add(names.iter().map(|name| ImageSource::File(name.into())).collect());
        start(&mut tray);
        tray
    }

    fn start(tray: &mut Tray) {
        drop(tray.start(|_| Task::none()));
    }

    fn image() -> Image {
        Image { id: ImageId::default(), descriptor: Descriptor::default() }
    }

    #[test]
    fn send_waits_for_the_last_image_and_then_goes_once() {
        let mut tray = tray_of(&["a.png", "b.png"]);
        assert!(tray.hold_send());
        tray.prepared(Ok(image()));
        assert!(!tray.releases_send());
        start(&mut tray);
        tray.prepared(Ok(image()));
        assert_eq!([tray.releases_send(), tray.releases_send(), tray.hold_send()], [true, false, false]);
    }

    #[test]
    fn a_refusal_names_its_file_and_calls_off_a_waiting_send() {
        let mut tray = tray_of(&["photos/a.png"]);
        tray.hold_send();
        assert_eq!(tray.prepared(Err(Error::Input("No.".into()))), None);
        assert!(!tray.releases_send());
        assert_eq!(tray.refusals, [("a.png".into(), "No.".into())]);
    }

    #[test]
    fn an_image_without_a_lease_blocks_the_send() {
        assert_eq!(Tray::obstacle(&[], &Destination::default()), None);
        assert!(
            Tray::obstacle(&[image()], &Destination::default())
                .is_some_and(|cause| cause.contains("expired"))
        );
    }
}
