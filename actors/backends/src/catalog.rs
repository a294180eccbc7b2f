//! The models on offer, as `catalog.toml` lists them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use daybook_model::image_lease::Image;
use daybook_model::route::Provider;
use serde::Deserialize;

#[derive(Debug, PartialEq, Eq, Deserialize)]
pub struct Model {
    pub id: String,
    pub label: String,
}

/// What the catalog says of a model ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Offered(&'static Model),
    /// Used as the user saved it, but never offered for a new choice.
    Unreviewed,
    Blocked,
}

/// Why a model cannot be sent the images in a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImagesRefused {
    #[error("The {} route takes text only. Remove the images, or choose an OpenAI or Anthropic model.", .0.label())]
    TextOnly(Provider),
    #[error("Daybook does not know whether {0} takes images. Remove them, or choose a listed model.")]
    Unreviewed(String),
    #[error("{} takes images of at most {edge_max} pixels a side. Crop the image, or choose another route.", .provider.label())]
    TooLong { provider: Provider, edge_max: u32 },
}

#[derive(Deserialize)]
struct Catalog {
    blocked: Vec<String>,
    #[serde(flatten)]
    providers: BTreeMap<Provider, Listing>,
}

#[derive(Deserialize)]
struct Listing {
    default: Option<String>,
    images: bool,
    image_edge_max: Option<u32>,
    models: Vec<Model>,
}

static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| toml::from_str(include_str!("../catalog.toml")).expect("the bundled catalog is valid"));

/// The choices for a picker: tiers for Gateway, and none for Local.
pub fn models(provider: Provider) -> &'static [Model] {
    &CATALOG.providers[&provider].models
}

/// `None` only for Local, whose server decides.
pub fn default_model(provider: Provider) -> Option<&'static Model> {
    find(provider, CATALOG.providers[&provider].default.as_ref()?)
}

pub fn check_images(provider: Provider, id: &str, images: &[Image]) -> Result<(), ImagesRefused> {
    let listing = &CATALOG.providers[&provider];
    let edges = images.iter().map(|image| image.descriptor.width.max(image.descriptor.height));
    match (edges.max(), listing.image_edge_max) {
        (None, _) => Ok(()),
        _ if !listing.images => Err(ImagesRefused::TextOnly(provider)),
        _ if find(provider, id).is_none() => Err(ImagesRefused::Unreviewed(id.to_owned())),
        (Some(edge), Some(edge_max)) if edge > edge_max => Err(ImagesRefused::TooLong { provider, edge_max }),
        _ => Ok(()),
    }
}

pub fn standing(provider: Provider, id: &str) -> Standing {
    if is_blocked(id) {
        return Standing::Blocked;
    }
    find(provider, id).map_or(Standing::Unreviewed, Standing::Offered)
}

/// The model's name for people, or its ID when the catalog has none.
pub fn label(provider: Provider, id: &str) -> &str {
    find(provider, id).map_or(id, |model| &model.label)
}

pub(crate) fn is_blocked(id: &str) -> bool {
    let id = id.to_lowercase();
    CATALOG.blocked.iter().any(|word| id.contains(word))
}

pub(crate) fn find(provider: Provider, id: &str) -> Option<&'static Model> {
    models(provider).iter().find(|model| model.id.eq_ignore_ascii_case(id))
}
