use portico_testkit::{ModelStub, Project, Says, tool};
use serde_json::{Value, json};

fn deep(stub: &ModelStub, provider: &str) -> portico_testkit::Output {
    let project = Project::new(&stub.config(provider)).with_env("MODEL_KEY", ModelStub::KEY);
    project.write("list.json", json!([tool("get_cart")]).to_string());
    project.run(&["check", "list.json", "--deep", "--format", "json"]).exits(0)
}

fn opinions(report: &Value) -> Vec<Value> {
    let findings = report["findings"].as_array().unwrap().iter();
    let opinions = findings.filter(|it| it["rule"] == "model_review");
    opinions.map(|it| json!([it["severity"], it["path"], it["matched"], it["message"]])).collect()
}

#[test]
fn each_provider_gives_an_opinion_that_withholds_nothing() {
    let opinion = |tool, quote| json!({"tool": tool, "path": "/description", "quote": quote, "concern": "Vague.", "fix": "Name it.", "severity": "error"});
    let findings = [
        opinion("get_cart", "one record"),
        opinion("get_cart", "made up"),
        opinion("other", "one record"),
    ];
    let answer = format!("Here you are:\n```json\n{}\n```", json!({"findings": findings}));
    let stub = ModelStub::new(move |_| Says::Text(answer.clone()));
    for provider in ModelStub::PROVIDERS {
        let report = deep(&stub, provider).json();
        assert_eq!(opinions(&report), [json!(["warning", "/description", "one record", "Vague."])]);
        assert_eq!(report["summary"]["exposed"], 1);
    }
    assert!(stub.asked().iter().all(|asked| asked.prompt.contains("get_cart")));
}

#[test]
fn a_model_that_fails_is_reported_and_fails_nothing() {
    for says in [Says::Error(400, "No.".into()), Says::Text("All fine!".into())] {
        let output = deep(&ModelStub::new(move |_| says.clone()), "openai");
        assert!(output.stderr.contains("no second opinion"), "{}", output.stderr);
        assert!(opinions(&output.json()).is_empty());
    }
}

#[test]
fn without_a_key_it_names_the_variables() {
    assert!(Project::demo().run(&["check", "--deep"]).exits(2).stderr.contains("OPENAI_API_KEY"));
}
