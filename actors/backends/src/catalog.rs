//! The models on offer, as `catalog.toml` lists them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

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

pub fn accepts_images(provider: Provider) -> bool {
    CATALOG.providers[&provider].images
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
