use std::fs;

use portico_testkit::{ModelStub, Project, Says, Stub, repo_root, tool};
use serde_json::json;

const CASES: &str = r#"
[[cases]]
prompt = "call shop_get_a {}"
tool = "shop_get_a"

[[cases]]
prompt = "call shop_get_a {}"
tool = "shop_get_b"

[[cases]]
prompt = "Wie spät ist es?"
tool = "none"

[[cases]]
prompt = "call shop_get_b {}"
tool = ["shop_get_a", "shop_get_b"]
"#;

fn bench() -> (Stub, ModelStub, Project) {
    let shop = Stub::legacy().with_tools([tool("get_a"), tool("get_b")]);
    let model = ModelStub::obedient();
    let project = Project::new(&(shop.config("shop") + &model.config("anthropic")));
    project.write("cases.toml", CASES);
    (shop, model, project.with_env("MODEL_KEY", ModelStub::KEY))
}

#[test]
fn it_scores_the_choice_of_tool_and_calls_none() {
    let (shop, model, project) = bench();
    let report = project.run(&["eval", "cases.toml", "--format", "json"]).exits(1).json();
    assert_eq!(report["accuracy"], json!(0.75));
    assert_eq!(
        report["confusions"],
        json!([{"expected": "shop_get_b", "taken": "shop_get_a", "count": 1}])
    );
    assert!(model.asked()[0].system.contains("shop_"));
    assert!(shop.seen("tools/call").is_empty());

    let text = project.run(&["eval", "cases.toml", "--threshold", "75%"]).exits(0).stdout;
    assert!(
        text.contains("took shop_get_a, not shop_get_b") && text.contains("3 of 4 right"),
        "{text}"
    );
}

#[test]
fn a_mistake_in_the_file_is_named_before_a_model_is_asked() {
    let (_shop, model, project) = bench();
    for (file, complaint) in [
        ("", "has no [[cases]]"),
        ("[[cases]]\nprompt = \"Hi\"", "missing field `tool`"),
        ("[[cases]]\nprompt = \"Hi\"\ntool = 3", "a tool's public name"),
        ("[[cases]]\nprompt = \"Hi\"\ntool = \"get_a\"", "did you mean \"shop_get_a\"?"),
    ] {
        project.write("cases.toml", file);
        let stderr = project.run(&["eval", "cases.toml"]).exits(2).stderr;
        assert!(stderr.contains(complaint), "{stderr}");
    }
    assert!(model.asked().is_empty());
}

#[test]
fn a_failing_provider_is_no_low_score() {
    let (_shop, _model, project) = bench();
    project.write("cases.toml", "[[cases]]\nprompt = \"fail 500\"\ntool = \"none\"");
    assert!(
        project
            .run(&["eval", "cases.toml"])
            .exits(2)
            .stderr
            .contains("is overloaded or has a fault")
    );
}

#[test]
fn the_shipped_prompts_fit_the_demo() {
    let model = ModelStub::new(|_| Says::Text("No tool fits.".into()));
    let project = Project::demo()
        .with_env("OPENAI_API_KEY", ModelStub::KEY)
        .with_env("OPENAI_BASE_URL", &model.url());
    for file in fs::read_dir(repo_root().join("evals")).unwrap() {
        let path = file.unwrap().path();
        let report =
            project.run(&["eval", path.to_str().unwrap(), "--format", "json"]).exits(1).json();
        let cases = report["cases"].as_array().unwrap();
        let without_tool = |case: &&serde_json::Value| case["expected"] == json!(["none"]);
        assert_eq!(report["correct"], cases.iter().filter(without_tool).count());
        for tool in &model.asked()[0].tools {
            let is_covered = cases.iter().any(|case| case["expected"][0] == *tool);
            assert!(is_covered, "{} has no prompt for {tool}", path.display());
        }
    }
}
