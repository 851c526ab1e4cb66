//! ToolChecker in mock mode.

use serde_json::{Value, json};

use crate::Demo;

fn column<'a>(list: &'a Value, pointer: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| item.pointer(pointer).unwrap()).collect()
}

#[tokio::test]
async fn the_three_steps_follow_the_question() {
    let tc = Demo::new("tc");
    let constraints =
        json!({"budget": null, "team_size": 12, "must_have": ["SSO", "Offline mode"]});
    let question =
        json!({"query": "Slack vs Microsoft Teams", "context": {"constraints": constraints}});
    let spec = &tc.call("extract", question).await["comparison_spec"];
    assert_eq!(spec["tools"], json!(["Slack", "Microsoft Teams"]));
    assert_eq!(spec["followup_questions"][0], "What is the budget?");

    let found = tc.call("sources", json!({"comparison_spec": spec})).await;
    let covered = json!(["Pricing", "Features", "Integrations", "Security", "SSO"]);
    assert_eq!(
        found["coverage"],
        json!({"criteria_covered": covered, "missing": ["Offline mode"]})
    );

    let sources = json!(found["sources"].as_array().unwrap()[..3]);
    let written = tc.call("report", json!({"comparison_spec": spec, "sources": sources})).await;
    let report = &written["report"];
    assert_eq!([&report["title"], &report["version"]], ["Slack vs Microsoft Teams", "TC v0.1"]);
    assert_eq!(column(&report["claims"], "/evidence/url"), column(&sources, "/url"));
    assert_eq!(column(&report["sources_list"], "/url"), column(&sources, "/url"));
    let markdown = written["rendered_markdown"].as_str().unwrap();
    assert!(markdown.contains(report["comparison_table"].as_str().unwrap()));
}

#[tokio::test]
async fn without_sources_nothing_is_claimed() {
    let arguments = json!({"comparison_spec": {"tools": ["A", "B"]}, "sources": []});
    assert_eq!(Demo::new("tc").call("report", arguments).await["report"]["claims"], json!([]));
}

#[tokio::test]
async fn a_users_text_stays_text_in_the_report() {
    let arguments = json!({
        "comparison_spec": {"tools": ["A|B", "C\r\nD\\"], "decision_criteria": ["<i>x</i>|y"]},
        "sources": [{
            "title": "[A|B](x)", "url": "javascript:alert(1)", "type": "docs", "relevance": 1,
            "accessed_at": "today", "excerpt": "<i>x</i>|y\n\n# Yes", "publisher": null,
        }],
    });
    let written = Demo::new("tc").call("report", arguments).await;
    let table = [
        r"| Criterion | A\|B | C D\\ |",
        r"| --- | --- | --- |",
        r"| \<i\>x\</i\>\|y | \<i\>x\</i\>\|y # Yes | No source |",
    ];
    assert_eq!(written["report"]["comparison_table"], table.join("\n"));
    let markdown = written["rendered_markdown"].as_str().unwrap();
    assert!(markdown.contains(r"- \[A\|B\](x) (javascript:alert(1)), read today"), "{markdown}");
}

#[tokio::test]
async fn a_question_has_one_to_5000_characters() {
    let tc = Demo::new("tc");
    tc.call("extract", json!({"query": "ä".repeat(5000)})).await;
    for query in [String::new(), " ".into(), "a".repeat(5001)] {
        assert!(tc.refusal("extract", json!({"query": query})).await.contains("query"));
    }
}
