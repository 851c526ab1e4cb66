//! The environment variables, and `.env`.

use std::fs;

use axum::{Json, Router, routing::post};
use portico_testkit::{Project, free_port, repo_root};
use serde_json::{Value, json};

use super::{closed_demo, routes::record};

#[tokio::test]
async fn the_example_file_works_as_it_is_and_flags_win_over_it() {
    let project = Project::demo();
    let (example, port) =
        (fs::read_to_string(repo_root().join(".env.example")).unwrap(), free_port());
    project.write(".env", example.replace("PORT=3000", &format!("PORT={port}")));
    let portico = project.start(&["dev"]);
    assert_eq!(portico.url(""), format!("http://127.0.0.1:{port}"));
    assert_eq!(portico.get("/health").await.json["mock_mode"], true);

    let flagged =
        project.with_env("HOST", "no host").start(&["dev", "--host", "127.0.0.1", "--port", "0"]);
    assert_ne!(flagged.url(""), portico.url(""));
}

#[test]
fn core_api_mode_needs_a_base_url() {
    let refused =
        Project::demo().with_env("MOCK_MODE", "false").run(&["dev", "--port", "0"]).exits(2);
    assert!(refused.stderr.contains("CORE_API_BASE_URL"), "{}", refused.stderr);
}

#[tokio::test(flavor = "multi_thread")]
async fn core_api_mode_posts_the_input_and_keeps_its_timeout() {
    let extract = async |Json(input): Json<Value>| {
        let spec = json!({
            "tools": [input["query"]],
            "decision_criteria": [],
            "followup_questions": [],
            "assumptions": [],
        });
        Json(json!({"comparison_spec": spec}))
    };
    let api = Router::new().route("/extract", post(extract)).fallback(std::future::pending::<()>);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, api).into_future());

    let project = closed_demo();
    project.write(".env", format!("MOCK_MODE=false\nCORE_API_BASE_URL={url}\nREQUEST_TIMEOUT=2\n"));
    let portico = project.dev();
    let result = portico.client().call("tc_extract", json!({"query": "from the host"})).await;
    assert_eq!(result["structuredContent"]["comparison_spec"]["tools"], json!(["from the host"]));
    let silent = json!({"tool": "tc_sources", "arguments": result["structuredContent"]});
    assert_eq!(portico.client().post(silent.to_string()).await.json["debug_code"], "TIMEOUT");

    let health = portico.get("/health").await;
    assert!(health.json["mock_mode"] == false && !health.text.contains(&url), "{health:?}");
    let open =
        Project::demo().with_env("MOCK_MODE", "false").with_env("CORE_API_BASE_URL", &url).dev();
    assert_eq!(open.get("/health").await.json["core_api_url"], url);
}

#[tokio::test]
async fn logs_are_masked_cut_and_levelled() {
    let query = format!("Ask jo@example.com: Notion vs {} END", "Coda ".repeat(150));
    for (level, logs_bodies, logs_calls) in [
        ("DEBUG", true, true),
        ("INFO", false, true),
        ("WARNING", false, false),
        ("ERROR", false, false),
    ] {
        let portico = Project::demo()
            .with_env("LOG_LEVEL", level)
            .with_env("MAX_QUERY_LOG_LENGTH", "40")
            .dev();
        portico
            .client()
            .with_header("x-request-id", "q1")
            .call("tc_extract", json!({"query": query}))
            .await;
        let recorded = record(&portico, "q1").await["arguments"]["query"].take();
        assert!(
            recorded.as_str().unwrap().contains("Notion")
                && recorded.as_str().unwrap().chars().count() <= 41
        );

        let output = portico.stop();
        let printed = output.stdout + &output.stderr;
        assert_eq!(printed.contains("jsonrpc"), logs_bodies, "{level}: {printed}");
        assert_eq!(printed.contains("tc_extract"), logs_calls, "{level}: {printed}");
        assert!(!printed.contains("jo@example.com") && !printed.contains("END"), "{printed}");
    }
}

#[tokio::test]
async fn not_even_a_debug_log_has_the_users_location_or_id() {
    let portico = Project::demo().with_env("LOG_LEVEL", "DEBUG").dev();
    let meta = json!({"openai/userLocation": {"city": "Kiel"}, "openai/subject": "user-77"});
    portico.client().request("tools/call", json!({"_meta": meta, "name": "tc_extract"})).await;
    let printed = portico.stop().stderr;
    assert!(printed.contains("jsonrpc"), "{printed}");
    assert!(!printed.contains("Kiel") && !printed.contains("user-77"), "{printed}");
}
