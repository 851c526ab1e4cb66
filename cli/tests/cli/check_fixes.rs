//! Does to the demo's withheld tools what each finding's fix says.

use std::time::Duration;

use portico::Setup;
use portico_testkit::Project;
use serde_json::{Value, json};
use tokio::time::Instant;

fn apply(finding: &Value, tool: &mut Value) {
    let text = |key: &str| finding[key].as_str().unwrap_or_default();
    let (fix, path) = (text("fix"), text("path"));
    let own = tool.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned();
    if fix.starts_with("Remove it") {
        let (parent, key) = path.rsplit_once('/').unwrap();
        tool.pointer_mut(parent).unwrap().as_object_mut().unwrap().shift_remove(key);
        if let Some(Value::Array(required)) = tool["inputSchema"].get_mut("required") {
            required.retain(|name| name != key);
        }
    } else if fix.starts_with("Leave out") || fix.starts_with("Remove these phrases") {
        tool[&path[1..]] = own.replace(text("matched"), "").into();
    } else if fix.starts_with("Add a verb, such as get") {
        tool["name"] = format!("get_{own}").into();
    } else if fix.starts_with("Say what the tool does") {
        tool["description"] = "Lists the holiday homes on offer.".into();
    } else if fix.starts_with("Add an `inputSchema`") {
        tool["inputSchema"] = serde_json::from_str(fix.split('`').nth(3).unwrap()).unwrap();
    } else {
        panic!("no way to apply {fix:?}");
    }
}

#[tokio::test]
async fn each_fix_clears_its_finding() {
    let project = Project::demo();
    for (name, rules) in [("ferienwohnung", "strict"), ("versicherung", "openai")] {
        let vertical = portico_demo::verticals()
            .start(name, &Setup::new(&Default::default(), &|_| None))
            .unwrap();
        let deadline = Instant::now() + Duration::from_mins(1);
        let mut tools = json!(portico_verticals::probe(&vertical, deadline).await.unwrap().tools);
        let errors = |tools: &Value| {
            project.write("list.json", tools.to_string());
            let report =
                project.run(&["check", "list.json", "--rules", rules, "--format", "json"]).json();
            let findings = report["findings"].as_array().unwrap().iter();
            Vec::from_iter(findings.filter(|it| it["severity"] == "error").cloned())
        };
        let mut left = errors(&tools);
        assert!(!left.is_empty());
        while let Some(finding) = left.first().cloned() {
            let mut listed = tools.as_array_mut().unwrap().iter_mut();
            apply(&finding, listed.find(|tool| tool["name"] == finding["toolName"]).unwrap());
            let after = errors(&tools);
            assert!(after.len() < left.len(), "{finding:#} leaves {after:#?}");
            left = after;
        }
    }
}
