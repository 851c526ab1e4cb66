use portico_testkit::{Output, Project, free_port};

fn subjects(output: &Output, status: &str) -> Vec<String> {
    let report = output.json();
    let checks = report["checks"].as_array().unwrap().iter();
    let with_status = checks.filter(|check| check["status"] == status);
    with_status.map(|check| check["subject"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_demo_is_fit_to_deploy() {
    let output = Project::demo().run(&["doctor", "--format", "json"]).exits(0);
    assert!(subjects(&output, "warning").is_empty());
}

#[test]
fn all_that_would_fail_on_lambda_is_found_in_one_run() {
    let project = Project::new(
        r#"
        access.dashboards = "open"
        [verticals.a]
        url = "http://localhost:9001/mcp"
        headers = { Authorization = "Bearer ${A_TOKEN}" }
        timeout = "45s"
        [verticals.b]
        command = ["some-server"]
        [verticals.c]
        url = "${C_URL}"
        headers = { X-Api-Key = "hunter2" }
        tls = { ca = "ca.pem" }"#,
    );
    let output = project.run(&["doctor", "--format", "json"]).exits(1);
    let errors = [
        "${A_TOKEN}",
        "${C_URL}",
        "verticals.a.url",
        "verticals.a.timeout",
        "verticals.b.command",
        "verticals.c.tls",
    ];
    assert_eq!(subjects(&output, "error"), errors);
    assert_eq!(
        subjects(&output, "warning"),
        ["access.dashboards", "verticals.c.headers.X-Api-Key"]
    );
    assert!(!output.stdout.contains("hunter2"));
}

#[test]
fn the_smoke_test_passes_a_closed_portico_and_fails_a_wrong_token() {
    let project = Project::demo();
    let portico = project.start(&["dev", "--port", "0", "--public-url", "https://t.example"]);
    let smoke = |token: &str| {
        let project = project.clone().with_env("PORTICO_TOKEN", token);
        project.run(&["doctor", &portico.url("/mcp"), "--format", "json"])
    };
    let passed = smoke(&project.run(&["token"]).stdout).exits(0);
    assert_eq!(subjects(&passed, "ok"), ["/health", "/mcp", "/feedback", "/logs", "/sandbox"]);
    assert_eq!(subjects(&smoke("wrong").exits(1), "error"), ["/feedback", "/logs", "/sandbox"]);
}

#[test]
fn the_smoke_test_fails_where_nothing_answers() {
    let url = format!("http://127.0.0.1:{}", free_port());
    let output = Project::demo().run(&["doctor", &url, "--format", "json"]).exits(1);
    assert_eq!(subjects(&output, "error"), ["/health"]);
}
