//! Who answers, with which key, and why sometimes nobody can. Only scripted servers are ever contacted.

use daybook_model::route::Provider::{Anthropic, Gateway, Local, OpenAi};
use daybook_network::Address;
use daybook_scenario::Request;

use super::*;
use crate::catalog::{self, Standing};
use crate::routes::{LocalServer, NetworkError, ProviderVariables, Resolved, Unavailable};

struct Setup {
    router: Router,
    settings: RouteSettings,
    variables: ProviderVariables,
}

fn with_keys(saved_keys: &'static [Provider]) -> Setup {
    Setup {
        router: router(saved_keys),
        settings: RouteSettings::default(),
        variables: ProviderVariables::default(),
    }
}

impl Setup {
    fn variables(self, pairs: &[(&str, &str)]) -> Self {
        Self { variables: pairs.iter().copied().collect(), ..self }
    }

    fn settings(self, settings: serde_json::Value) -> Self {
        let settings: RouteSettings = serde_json::from_value(settings).unwrap();
        Self { settings: RouteSettings { gateway_key_origin: settings.gateway_origin(), ..settings }, ..self }
    }

    fn candidates(self, servers: &[&ScriptedProvider]) -> Self {
        let urls: Vec<_> = servers.iter().map(|server| server.url()).collect();
        let urls: Vec<_> = urls.iter().map(String::as_str).collect();
        Self { router: Router::new(Arc::new(|_| Ok(None)), &urls), ..self }
    }

    async fn resolve(&self, route: &str) -> Result<Resolved, Unavailable> {
        self.router.resolve(&route.parse().unwrap(), &self.settings, &self.variables).await
    }

    async fn choice(&self, route: &str) -> String {
        let resolved = self.resolve(route).await.unwrap();
        format!("{}:{}", resolved.provider.id(), resolved.model)
    }

    async fn refusal(&self, route: &str) -> Unavailable {
        self.resolve(route).await.err().unwrap()
    }

    /// Takes a turn and returns what `server` received.
    async fn sent(&self, route: &str, server: &ScriptedProvider) -> Request {
        server.push(Reply::saying("Hi"));
        let (backend, host) = (self.resolve(route).await.unwrap().backend, Recorder::default());
        assert_eq!(backend.run(request(Vec::new()), &host, &host.stop).await, Ok(Finish::Completed));
        server.requests().pop().unwrap()
    }
}

#[tokio::test]
async fn auto_prefers_the_last_connected_key_then_openai_then_anthropic() {
    let last = |provider: &str| json!({ "last_connected": provider });
    let cases = [
        (with_keys(&[OpenAi, Anthropic]), "openai:gpt-5.6-luna"),
        (with_keys(&[OpenAi, Anthropic]).settings(last("anthropic")), "anthropic:claude-sonnet-5-6"),
        (with_keys(&[OpenAi]).settings(last("anthropic")), "openai:gpt-5.6-luna"),
        (with_keys(&[Anthropic, Gateway]).settings(last("gateway")), "anthropic:claude-sonnet-5-6"),
    ];
    for (setup, expected) in cases {
        assert_eq!(setup.choice("auto").await, expected);
    }
}

#[tokio::test]
async fn auto_never_uses_the_variables() {
    let server = ScriptedProvider::start();
    let setup = Setup { variables: server.variables().into_iter().collect(), ..with_keys(&[]) };
    assert_eq!((setup.refusal("auto").await, server.connection_count()), (Unavailable::NoProvider, 0));

    let setup = with_keys(&[OpenAi]).variables(&[("OPENAI_BASE_URL", "not a URL")]);
    assert_eq!(setup.choice("auto").await, "openai:gpt-5.6-luna");
}

#[tokio::test]
async fn a_locked_keychain_is_named_but_does_not_hide_a_held_key() {
    let locked = |held: Option<Provider>| {
        let keys =
            move |provider| (Some(provider) == held).then(|| Some("sk-held".into())).ok_or("Locked".into());
        Setup { router: Router::new(Arc::new(keys), &[]), ..with_keys(&[]) }
    };
    let reason = |provider| Unavailable::Keychain { provider, cause: "Locked".into() };
    assert_eq!(locked(None).refusal("auto").await, reason(None));
    assert_eq!(locked(None).refusal("openai").await, reason(Some(OpenAi)));
    assert_eq!(locked(Some(Anthropic)).choice("auto").await, "anthropic:claude-sonnet-5-6");
}

#[tokio::test]
async fn a_pinned_route_is_never_swapped() {
    let setup = with_keys(&[OpenAi]).variables(&[("ANTHROPIC_API_KEY", " ")]);
    assert_eq!(setup.refusal("anthropic").await, Unavailable::NoKey(Anthropic));
    assert_eq!(setup.refusal("gateway").await, Unavailable::NoGateway);
    assert_eq!(setup.choice("openai:My-Tuned-Model").await, "openai:My-Tuned-Model");
}

#[tokio::test]
async fn a_saved_key_never_goes_to_an_address_from_the_environment() {
    let server = ScriptedProvider::start();
    let urls = server.variables().into_iter().filter(|(name, _)| name.ends_with("_URL"));
    let setup = Setup { variables: urls.collect(), ..with_keys(&[OpenAi, Anthropic, Gateway, Local]) };
    for provider in [OpenAi, Anthropic, Gateway] {
        assert_eq!(setup.refusal(provider.id()).await, Unavailable::AddressWithoutKey(provider));
    }
    assert_eq!(setup.sent("local", &server).await.headers.get("authorization"), None);
}

#[tokio::test]
async fn base_urls_work_as_people_write_them() {
    let server = ScriptedProvider::start();
    let (root, keys) = (server.url(), [("OPENAI_API_KEY", "k\n"), ("ANTHROPIC_API_KEY", "k")]);
    let cases = [
        (Wire::Responses, "OPENAI_BASE_URL", format!("{root}/v1/")),
        (Wire::Messages, "ANTHROPIC_BASE_URL", format!(" {root}/ ")),
        (Wire::Completions, "DAYBOOK_LOCAL_URL", format!("{root}/v1/")),
        (Wire::Completions, "DAYBOOK_LOCAL_URL", root.replace("http://", "")),
    ];
    for (wire, name, url) in cases {
        let setup = with_keys(&[]).variables(&[keys[0], keys[1], (name, &url)]);
        assert_eq!(setup.sent(wire.route(), &server).await.path, wire.path());
    }
}

#[tokio::test]
async fn gateway_tiers_become_the_gateways_model_names() {
    let server = ScriptedProvider::start();
    let settings =
        json!({ "gateway_url": server.url(), "gateway_tiers": { "fast": "small", "Deep": "large" } });
    let setup = with_keys(&[Gateway]).settings(settings);
    assert_eq!(setup.settings.initial_route().to_string(), "gateway");
    for (route, model) in [("gateway", "small"), ("gateway:DEEP", "large"), ("gateway:Balanced", "balanced")]
    {
        let sent = setup.sent(route, &server).await;
        assert_eq!(sent.body["model"], model);
        assert_eq!(sent.headers["authorization"], "Bearer sk-saved-key");
    }
}

#[tokio::test]
async fn a_gateways_key_does_not_follow_its_address_to_another_host() {
    let mut setup = with_keys(&[Gateway]).settings(json!({ "gateway_url": "https://one.invalid" }));
    let cases = [("one.invalid/v2", true), ("https://two.invalid", false), ("http://one.invalid", false)];
    for (url, has_key) in cases {
        setup.settings.gateway_url = Some(url.into());
        assert_eq!(setup.resolve("gateway").await.err(), (!has_key).then_some(Unavailable::NoKey(Gateway)));
    }
}

#[tokio::test]
async fn fable_and_mythos_are_blocked_on_every_route() {
    let server = ScriptedProvider::start();
    server.set_models(&["claude-fable-5"]);
    let settings = json!({ "local_url": server.url(), "gateway_tiers": { "deep": "x/Claude-Fable-5-2" } });
    let setup = with_keys(&[OpenAi, Anthropic, Gateway]).settings(settings);
    let routes = Provider::ALL.map(|provider| format!("{}:Claude-MYTHOS-5-1", provider.id()));
    for route in routes.iter().map(String::as_str).chain(["gateway:deep"]) {
        assert!(matches!(setup.refusal(route).await, Unavailable::ModelBlocked(_)), "{route}");
    }
    assert_eq!(setup.refusal("local").await, Unavailable::NoLocalModel { wanted: None });
}

#[test]
fn the_catalog_tells_offered_unreviewed_and_blocked_models_apart() {
    let default = |provider| catalog::default_model(provider).map(|model| model.label.as_str());
    assert_eq!(
        Provider::ALL.map(default),
        [Some("GPT-5.6 Luna"), Some("Claude Sonnet 5.6"), None, Some("Fast")]
    );
    assert_eq!(catalog::standing(OpenAi, "GPT-5.6-Sol"), Standing::Offered(&catalog::models(OpenAi)[2]));
    assert_eq!(catalog::standing(OpenAi, "gpt-5.6"), Standing::Unreviewed);
    assert_eq!(catalog::standing(Anthropic, "claude-FABLE-5"), Standing::Blocked);
}

#[tokio::test]
async fn local_takes_the_first_server_that_has_the_model() {
    let [first, second] = [ScriptedProvider::start(), ScriptedProvider::start()];
    first.set_models(&["nomic-embed-text", "small"]);
    second.set_models(&["large:latest"]);
    let setup = with_keys(&[]).candidates(&[&first, &second]);

    assert_eq!(setup.sent("local", &first).await.body["model"], "small");
    assert_eq!(setup.sent("local:large", &second).await.body["model"], "large:latest");
    assert_eq!(setup.refusal("local:gone").await, Unavailable::NoLocalModel { wanted: Some("gone".into()) });
    let listing = |server: &ScriptedProvider, model: &str| LocalServer {
        url: server.url() + "/v1",
        models: vec![model.to_owned()],
    };
    let found = setup.router.local_servers(&setup.settings, &setup.variables).await.unwrap();
    assert_eq!(found, [listing(&first, "small"), listing(&second, "large:latest")]);
}

#[tokio::test]
async fn a_set_local_address_replaces_the_candidates() {
    let [candidate, chosen] = [ScriptedProvider::start(), ScriptedProvider::start()];
    let setup = with_keys(&[]).candidates(&[&candidate]).settings(json!({ "local_url": chosen.url() }));
    assert_eq!(setup.sent("local", &chosen).await.body["model"], ScriptedProvider::MODEL);

    let setup = setup.variables(&[("DAYBOOK_LOCAL_URL", &format!("{}/not-an-api", chosen.url()))]);
    assert!(matches!(setup.refusal("local").await, Unavailable::NoLocalServer { .. }));
    assert_eq!(candidate.connection_count(), 0);
}

#[test]
fn only_loopback_addresses_count_as_this_machine() {
    let is_local = |url| Address::parse(url).unwrap().is_on_this_machine();
    for url in ["http://127.0.0.2:1", "LOCALHOST:1", "http://[::1]:1", "http://[::ffff:127.0.0.1]"] {
        assert!(is_local(url), "{url}");
    }
    for url in ["http://localhost.invalid", "http://127.0.0.1@host.invalid", "http://192.0.2.1"] {
        assert!(!is_local(url), "{url}");
    }
    assert!(Address::parse("ftp://localhost").is_none());
}

#[tokio::test]
async fn local_refuses_another_machine() {
    // With a model named, resolving makes no request whatever it decides.
    let setup = with_keys(&[]).settings(json!({ "local_url": "http://host.invalid:8080" }));
    assert_eq!(setup.refusal("local:small").await, Unavailable::NotOnThisMachine("host.invalid:8080".into()));
}

#[tokio::test]
async fn the_proxy_carries_remote_requests_and_loopback_bypasses_it() {
    let [proxy, server] = [ScriptedProvider::start(), ScriptedProvider::start()];
    let settings =
        json!({ "proxy": proxy.url(), "gateway_url": "http://gateway.invalid", "local_url": server.url() });
    let setup = with_keys(&[Gateway]).settings(settings);
    setup.sent("local", &server).await;
    assert_eq!(proxy.connection_count(), 0);
    assert_eq!(setup.sent("gateway", &proxy).await.path, "http://gateway.invalid/v1/chat/completions");
}

#[tokio::test]
async fn a_bad_proxy_or_ca_file_is_named_and_does_not_affect_local() {
    let setup = with_keys(&[OpenAi]).settings(json!({ "proxy": "socks5://proxy.invalid" }));
    assert_eq!(setup.refusal("openai").await, NetworkError::Proxy.into());

    let (server, empty) = (ScriptedProvider::start(), tempfile::NamedTempFile::new().unwrap());
    let setup = with_keys(&[OpenAi]).settings(json!({ "ca_file": empty.path(), "local_url": server.url() }));
    assert_eq!(setup.refusal("openai").await, NetworkError::CaFile("it holds no certificate".into()).into());
    assert_eq!(setup.choice("local").await, "local:scripted");
}

#[test]
fn variables_cross_a_socket_but_never_show_their_values() {
    let variables: ProviderVariables = [("OPENAI_API_KEY", "sk-secret")].into_iter().collect();
    assert_eq!(format!("{variables:?}"), r#"{"OPENAI_API_KEY"}"#);
    assert_eq!(serde_json::from_value::<ProviderVariables>(json!(variables)).unwrap(), variables);
}
