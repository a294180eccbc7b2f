//! The models that a route can be pinned to.

use daybook_backends::catalog;
use daybook_backends::routes::LocalServer;
use daybook_model::route::{Provider, Route};

use super::Change;

pub struct RouteOption {
    pub provider: Provider,
    pub name: String,
    pub is_current: bool,
    pub standing: Standing,
}

pub enum Standing {
    Offered(Change),
    /// The Local route, while no server has a model for it.
    NoneFound(Change),
    /// The current model, which is not on offer. The words say why.
    Saved(&'static str),
}

/// `resolved` is the model that `route` leads to, if it leads to one.
pub fn route_options(route: &Route, resolved: Option<&str>, servers: &[LocalServer]) -> Vec<RouteOption> {
    let is_pinned_to = |wanted| matches!(route, Route::Pinned { provider, .. } if *provider == wanted);
    let current = pinned_model(route, resolved);
    let offer = |provider, id: &str, change| RouteOption {
        provider,
        name: catalog::label(provider, id).into(),
        is_current: is_pinned_to(provider) && current.is_some_and(|model| model.eq_ignore_ascii_case(id)),
        standing: Standing::Offered(change),
    };
    let mut options = Vec::new();
    // Local comes last, so that servers which answer late move nothing under the pointer.
    for provider in [Provider::OpenAi, Provider::Anthropic, Provider::Gateway] {
        options.extend(catalog::models(provider).iter().map(|model| {
            offer(
                provider,
                &model.id,
                Change::Route(Route::Pinned { provider, model: Some(model.id.clone()) }),
            )
        }));
    }
    let provider = Provider::Local;
    for LocalServer { url, models } in servers {
        let local =
            |model: &String| offer(provider, model, Change::Local { url: url.clone(), model: model.clone() });
        options.extend(models.iter().map(local));
    }
    if !options.iter().any(|option| option.provider == provider) {
        let any = Route::Pinned { provider, model: None };
        let (is_current, standing) = (*route == any, Standing::NoneFound(Change::Route(any)));
        options.push(RouteOption { provider, name: "A local server".into(), is_current, standing });
    }
    if let Route::Pinned { provider, model: Some(model) } = route
        && !options.iter().any(|option| option.is_current)
    {
        let standing = Standing::Saved(match catalog::standing(*provider, model) {
            catalog::Standing::Blocked => "Saved model, blocked",
            _ if *provider == Provider::Local => "Saved model, not found",
            _ => "Saved model, unreviewed",
        });
        options
            .insert(0, RouteOption { provider: *provider, name: model.clone(), is_current: true, standing });
    }
    options
}

/// The ID of the pinned model or tier.
pub fn pinned_model<'a>(route: &'a Route, resolved: Option<&'a str>) -> Option<&'a str> {
    let Route::Pinned { provider, model } = route else { return None };
    let default = catalog::default_model(*provider).map(|model| model.id.as_str());
    model.as_deref().or(default).or(resolved)
}
