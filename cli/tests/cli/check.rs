use portico_testkit::{Project, Stub, free_port, tool};
use serde_json::{Value, json};

fn nearby() -> Value {
    let mut tool = tool("find_nearby");
    tool["description"] = "Findet Läden in der Nähe eines Punkts.".into();
    tool["inputSchema"]["properties"]["lat"] = json!({"type": "number"});
    tool
}

fn report(project: &Project, args: &[&str], code: i32) -> Value {
    project.run(&[&["check", "--format", "json"], args].concat()).exits(code).json()
}

fn rules<'a>(report: &'a Value, severity: &str) -> Vec<&'a str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings
        .filter(|it| it["severity"] == severity)
        .map(|it| it["rule"].as_str().unwrap())
        .collect()
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let tools = json!([tool("get_shop"), nearby()]);
    let reply = json!({"jsonrpc": "2.0", "id": 2, "result": {"tools": tools}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "result": {"capabilities": {"tools": {}}}});
    let first_page = json!({"tools": [tools[0]], "nextCursor": "2"});
    let windows = format!("\u{FEFF}{reply:#}\n").replace('\n', "\r\n");
    let texts = [
        json!({"tools": tools}).to_string(),
        json!([hello, reply]).to_string(),
        windows.clone(),
        format!(
            "HTTP/1.1 200 OK\r\n\r\n: ping\r\nid: 0\r\ndata:\r\n\r\nevent: message\r\ndata: {reply}\r\n\r\n"
        ),
        format!("data:{}\n\n", format!("{reply:#}").replace('\n', "\ndata: ")),
        format!("[INFO] ready\n{hello}\n{reply}\n"),
        format!("```json\n{reply:#}\n```\n"),
        format!("{first_page}\n{}", json!({"tools": [tools[1]]})),
    ];
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();

    let project = Project::new("a broken config does not matter");
    project.write("list.json", tools.to_string());
    let expected = report(&project, &["list.json"], 1);
    assert_eq!(expected["withheldTools"], json!(["find_nearby"]));
    assert_eq!(expected["summary"]["exposed"], 1);
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        project.write("list.json", &saved);
        assert_eq!(
            report(&project, &["list.json"], 1),
            expected,
            "{}",
            String::from_utf8_lossy(&saved)
        );
    }
}

#[test]
fn what_is_no_list_never_passes() {
    let project = Project::demo();
    let cases = [
        ("", "list.json is empty"),
        ("<html>Sign in</html>", "holds no tools/list"),
        (r#"{"error": {"message": "Not initialized"}}"#, "Not initialized"),
        (
            "{\"tools\": [\n  {\"name\": \"a\"},\n  {\"name\"",
            "list.json:3:9: this is not valid JSON: it ends too early",
        ),
        ("{\"tools\": []},\n{\"name\": \"a\"}]}", "a bracket has no partner"),
    ];
    for (saved, cause) in cases {
        project.write("list.json", saved);
        let output = project.run(&["check", "list.json"]).exits(2);
        assert!(output.stderr.contains(cause), "{}", output.stderr);
    }
    let closed = format!("http://127.0.0.1:{}/mcp?key=hush", free_port());
    assert!(!project.run(&["check", &closed]).exits(2).stderr.contains("hush"));
}

#[test]
fn every_format_points_into_the_file() {
    let project = Project::demo();
    project.write("my tools.json", format!("{:#}", json!([nearby()])));
    let print =
        |format| project.run(&["conformance", "my tools.json", "--format", format]).exits(1);

    let text = print("text").stdout;
    assert!(text.contains("--> my tools.json:8:9\n") && text.contains("8 | \"lat\": {"), "{text}");
    assert!(text.contains("0 tools exposed, 1 withheld; 1 error, 0 warnings, 2 infos"), "{text}");
    let annotation =
        "::error file=my tools.json,line=8,col=9,endColumn=14,title=input_precise_location::";
    assert!(print("github").stdout.starts_with(annotation));
    let place = json!({
        "artifactLocation": {"uri": "my%20tools.json"},
        "region": {"startLine": 8, "startColumn": 9, "endColumn": 14},
    });
    assert_eq!(
        print("sarif").json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"],
        place
    );
}

#[test]
fn a_servers_text_steers_neither_the_terminal_nor_the_workflow() {
    let project = Project::demo();
    project.write("list.json", json!([tool("get\n::add-mask::x\u{1b}[2J\u{202e}")]).to_string());
    for format in ["text", "github"] {
        let shown = project.run(&["check", "list.json", "--format", format]).exits(1).stdout;
        assert!(
            !shown.contains(['\u{1b}', '\u{202e}']) && !shown.contains("\n::add-mask"),
            "{shown}"
        );
    }
}

#[test]
fn a_live_server_is_checked_with_its_widgets_and_under_a_prefix() {
    let long = format!("get_{}", "a".repeat(58));
    let stub = Stub::legacy()
        .with_tools([tool(&long), portico_testkit::widget_tool("show_cart", "ui://gone")]);
    let (project, url) = (Project::demo(), stub.url());
    assert_eq!(rules(&report(&project, &[&url], 1), "error"), ["widget_missing"]);
    assert_eq!(
        report(&project, &[&url, "--vertical", "shop"], 1)["withheldTools"],
        json!([long, "show_cart"])
    );
    assert_eq!(report(&project, &[&url, "--rules", "off"], 0)["findings"], json!([]));

    let stdio = ["--", env!("CARGO_BIN_EXE_portico"), "serve", "--vertical", "hotel"];
    assert_eq!(report(&project, &stdio, 0)["summary"]["exposed"], 3);
}

#[test]
fn configured_verticals_are_checked_with_their_overlays_and_waivers() {
    let stub = Stub::modern().with_tools([nearby()]);
    let waiver =
        "[verticals.shop.tools.find_nearby]\nwaive.input_precise_location = \"Shops, not people.\"";
    let down = format!("[verticals.down]\nurl = \"http://127.0.0.1:{}/mcp\"", free_port());
    let project = Project::new(&format!("{}\n{waiver}\n{down}", stub.config("shop")));
    assert_eq!(rules(&report(&project, &[], 1), "error"), ["vertical_unreachable"]);
    assert!(
        project
            .run(&["check", "--vertical", "shop"])
            .exits(0)
            .stdout
            .contains("Shops, not people.")
    );
}

#[test]
fn the_demo_shows_the_rules_and_the_ambiguity() {
    let found = report(&Project::demo(), &[], 1);
    let withheld = json!([
        "versicherung_estimateInsuranceRisk",
        "ferienwohnung_bestRentalDeals",
        "ferienwohnung_findRentalsNearby",
        "ferienwohnung_recommendRentals",
        "ferienwohnung_rentals",
    ]);
    assert_eq!(found["withheldTools"], withheld);
    let confusion = |name: &str| {
        let mut findings = found["findings"].as_array().unwrap().iter();
        let finding =
            findings.find(|it| it["publicName"] == name && it["rule"] == "ambiguous_description");
        finding.map_or("", |finding| finding["message"].as_str().unwrap())
    };
    assert!(confusion("flug_searchFlight").contains("`pauschalreise_searchFlight`"));
    assert!(confusion("bahn_searchTrains").contains("`flug_searchFlights`"));
    assert_eq!(confusion("mietwagen_searchCars"), "");
    assert_eq!(confusion("versicherung_getInsuranceQuote"), "");
}

#[test]
fn what_the_proxy_serves_passes_its_own_check() {
    let server = Project::demo().dev();
    let project = Project::demo();
    assert_eq!(report(&project, &[&server.url("/mcp")], 0)["summary"]["exposed"], 20);
    let data = server.project.path().join(".portico");
    let local = report(&project, &["hotel@published", "--data", data.to_str().unwrap()], 0);
    assert_eq!(local["summary"]["exposed"], 3);
    assert_eq!(report(&project, &["hotel@published", "--remote", &server.url("")], 0), local);
}

#[test]
fn explain_shows_a_manual_or_the_nearest_rule() {
    let project = Project::demo();
    assert!(
        project
            .run(&["explain", "name-promotional"])
            .exits(0)
            .stdout
            .contains("search_best_hotels")
    );
    assert!(project.run(&["explain", "promotional"]).exits(2).stderr.contains("name_promotional"));
}
