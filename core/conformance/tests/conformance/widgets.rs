use portico_conformance::Waiver;
use serde_json::json;

use crate::{CARD, Team, assert_table};

fn showing(cells: &[&str]) -> Team {
    let csp = json!({"resourceDomains": cells[1..]});
    Team::with_widget(
        json!({"text": cells[0], "_meta": {"openai/widgetCSP": {}, "ui": {"csp": csp}}}),
    )
}

#[test]
fn assets_must_be_public() {
    let table = r#"
        error | <script type=module src=/assets/app.js></script>
        error | <link rel="stylesheet" href="http://localhost:4444/app.css">
        error | <script src="https://shop.internal/app.js"></script>
        error | <script src="http://10.0.0.7/app.js"></script>
        warning | <img src="logo.png">
        fine | <link rel="icon" href="/favicon.ico"><a href="/more">More</a>
        fine | <script>const tag = '<img src="x.png">', base = "http://localhost"</script>
        fine | <!-- <script src="/old.js"></script> --><img src="data:image/png;base64,AA">
        fine | <base href="https://cdn.example/"><script src="app.js"></script>"#;
    assert_table("widget_private_assets", table, showing);
}

#[test]
fn the_csp_names_what_is_loaded_and_no_more() {
    let incomplete = r#"
        error | <script src="//cdn.example/a.js"></script> | https://other.example
        error | <iframe src="https://cdn.example/"></iframe> | https://cdn.example
        warning | <img src="https://evilcdn.example/a.png"> | https://*.cdn.example
        fine | <script src="https://eu.cdn.example/a.js"></script> | https://*.cdn.example"#;
    assert_table("widget_csp_incomplete", incomplete, showing);
    let wide = "
        error | <p> | https:
        error | <p> | https://*
        error | <p> | https://*.com
        error | <p> | https://a.example; script-src *
        warning | <p> | https://*.vercel.app
        warning | <p> | https://*.supabase.co
        warning | <p> | https://*.s3.eu-west-1.amazonaws.com
        fine | <p> | https://*.acme.supabase.co
        fine | <p> | https://*.hotel.example:8443";
    assert_table("widget_csp_too_wide", wide, showing);
}

#[test]
fn a_body_may_be_a_blob_and_the_csp_may_be_on_the_listed_entry() {
    let script = "PHNjcmlwdCBzcmM9Ii9hLmpzIj48L3NjcmlwdD4=";
    let mut team = Team::with_widget(json!({"text": null, "blob": script, "_meta": null}));
    team.offer.resources =
        vec![json!({"uri": CARD, "name": "card", "_meta": {"ui": {"csp": {}, "domain": "a"}}})];
    let rules: Vec<_> = team.findings().into_iter().map(|finding| finding.rule).collect();
    assert_eq!(rules, ["widget_withheld", "widget_withheld", "widget_private_assets"]);

    team.rulebook.waivers =
        vec![Waiver::new("search_hotels", "widget_private_assets", "A demo.").unwrap()];
    assert_eq!(team.verdict().report().summary.errors, 0);
}

#[test]
fn a_saved_list_has_no_widgets_to_miss() {
    let mut team = Team::with_tool(json!({"_meta": {"openai/outputTemplate": "ui://gone.html"}}));
    assert_eq!(team.findings()[0].path, "/_meta/openai~1outputTemplate");
    team.offer.widgets = None;
    assert_eq!(team.findings(), []);
}

#[test]
fn a_widget_on_localhost_is_one_fault() {
    let html =
        "<img src='http://localhost:3000/a.png'><script src='http://localhost:3000/a.js'></script>";
    let findings = showing(&[html, "http://localhost:3000", "ws://localhost:24678"]).findings();
    let mut own = findings.iter().filter(|finding| finding.rule == "widget_private_assets");
    let message = "`http://localhost:3000/a.js` is on a private host (and 1 more)";
    assert_eq!(own.next().unwrap().message, message);
    assert_eq!(own.next(), None);
}
