use std::time::Duration;

use portico_config::{ConfigSource, Environment};
use serde_json::json;

use crate::parse;

#[test]
fn durations_and_sizes_have_units() {
    let text = r#"
        catalog_ttl = "0s"
        refresh_every = "1m 30s"
        telemetry.retention = "30d"
        limits = { request_size = 2048, result_size = "2 MiB" }"#;
    let config = parse(text, &[]).unwrap();
    assert_eq!(config.catalog_ttl, Duration::ZERO);
    assert_eq!(config.refresh_every, Duration::from_secs(90));
    assert_eq!(config.telemetry.retention, Duration::from_secs(30 * 86_400));
    assert_eq!((config.limits.request_size, config.limits.result_size), (2048, 2 << 20));
}

#[test]
fn a_variable_is_text_whatever_it_holds() {
    let brand = "A\"\n[verticals.x]\\";
    let config = parse("# ${UNSET}\nbrand = \"${BRAND}\"", &[("BRAND", brand)]).unwrap();
    assert_eq!(config.brand.as_deref(), Some(brand));
    assert!(config.verticals.is_empty());
}

#[test]
fn only_the_signing_secret_may_be_unset() {
    let text = "access.secret = \"${PORTICO_SECRET}\"";
    assert!(parse(text, &[]).unwrap().access.secret.is_none());
    let config = parse(text, &[("PORTICO_SECRET", "s")]).unwrap();
    assert_eq!(config.access.secret.unwrap().expose(), "s");
}

#[test]
fn sample_data_becomes_json() {
    let text = r#"
        [verticals.hotel]
        builtin = "hotel"
        samples.card = { tool = "a", output = { price = 1.5, day = 2026-06-01, ids = [7] } }"#;
    let output = parse(text, &[]).unwrap().verticals["hotel"].samples["card"].output.clone();
    assert_eq!(json!(output), json!({"price": 1.5, "day": "2026-06-01", "ids": [7]}));
}

#[test]
fn debug_output_holds_no_secret() {
    let text = r#"
        access.secret = "${S}"
        telemetry.otlp = { url = "https://otlp.example/${S}", headers = { key = "${S}" } }
        [verticals.a]
        url = "https://user:${S}@a.example/mcp?key=${S}"
        notify = "https://hooks.example/${S}"
        headers = { Authorization = "${S}" }
        tls = { certificate = "a.pem", key = "${S}" }
        [verticals.b]
        command = ["server", "--key", "${S}"]
        env = { KEY = "${S}" }"#;
    let debug = format!("{:?}", parse(text, &[("S", "hunter2")]).unwrap());
    assert!(debug.contains("a.example") && !debug.contains("hunter2"), "{debug}");
}

#[test]
fn deployed_an_unset_variable_costs_only_its_vertical() {
    let text = r#"
        [verticals.a]
        url = "https://a.example/mcp"
        [verticals.b]
        url = "${B_URL}"
        [verticals.c]
        builtin = "hotel"
        [verticals.a.headers]
        Authorization = "Bearer ${A_TOKEN}""#;
    let parse = |text: &str| {
        let environment = Environment::from_iter([("B_URL", "https://b.example/mcp")]);
        ConfigSource::built_in(text).parse_without_incomplete_verticals(&environment)
    };
    let ids: Vec<_> = parse(text).unwrap().verticals.into_keys().collect();
    assert_eq!(ids.join(" "), "b c");
    assert!(parse(&format!("brand = \"${{BRAND}}\"{text}")).is_err());
}

#[test]
fn an_optional_setting_that_expands_to_nothing_is_absent() {
    let text = r#"
        public_url = "${URL:-}"
        access.allowed_origins = ["${ORIGIN:-}", "https://a.example"]
        telemetry.otlp = { url = "${OTLP:-}", headers = { team = "a" } }
        [verticals.a]
        command = ["server", "${FLAG:-}"]
        candidate_url = "${STAGING:-}"
        timeout = "${TIMEOUT:-}"
        prefix = """#;
    let config = parse(text, &[]).unwrap();
    let vertical = &config.verticals["a"];
    assert!(config.public_url.is_none() && config.telemetry.otlp.is_none());
    assert!(vertical.candidate_url.is_none() && vertical.timeout.is_none());
    assert_eq!(config.access.allowed_origins, ["https://a.example"]);
    assert_eq!(vertical.prefix.as_deref(), Some(""));
    assert_eq!(vertical.command.as_ref().unwrap().expose(), &["server", ""]);
}

#[test]
fn a_required_setting_that_expands_to_nothing_is_named() {
    for (text, advice) in [
        ("[verticals.a]\nurl = \"${A:-}\"", "`url` expands to nothing"),
        (
            "[access.oauth]\nissuer = \"${A:-}\"\nrequired = true",
            "required, and expands to nothing",
        ),
    ] {
        let error = parse(text, &[]).unwrap_err();
        assert!(error.contains(advice), "{error}");
    }
}
