//! Real servers' catalogs, served as verticals with the rules off.

use std::{fs, path::Path};

use portico_testkit::{Project, Stub, corpus, with_corpus};
use serde_json::Value;

fn saved_tools(path: &Path) -> Vec<Value> {
    let saved: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    saved["tools"].as_array().unwrap().clone()
}

fn serving(tools: &[Value]) -> Stub {
    let stub = Stub::legacy().with_page_size(50).with_tools(tools.to_vec());
    for uri in tools.iter().filter_map(|tool| tool["_meta"]["ui"]["resourceUri"].as_str()) {
        stub.set_widget(uri, "<p>");
    }
    stub
}

with_corpus!(
    #[tokio::test]
    async fn every_tool_is_listed_and_unchanged_but_for_its_prefix() {
        let corpus = corpus();
        let files = fs::read_dir(corpus.join("catalogs")).unwrap().map(|file| file.unwrap().path());
        let catalogs: Vec<_> = files.map(|path| (saved_tools(&path), path)).collect();
        assert!(!catalogs.is_empty());
        let stubs: Vec<_> = catalogs.iter().map(|(tools, _)| serving(tools)).collect();
        // Short prefixes that no text contains, so that they can be taken out again.
        let prefix = |index: usize| format!("q{index:02}");
        let config: String =
            stubs.iter().enumerate().map(|(n, stub)| stub.config(&prefix(n))).collect();
        let portico = Project::new(&format!("rules = \"off\"\n{config}")).dev();

        let listed = portico.client().tools().await;
        for (index, (tools, path)) in catalogs.iter().enumerate() {
            let (in_name, in_uri) = (prefix(index) + "_", prefix(index) + "/");
            let ours =
                listed.iter().filter(|tool| tool["name"].as_str().unwrap().starts_with(&in_name));
            let ours: Vec<_> = ours.map(Value::to_string).collect();
            assert_eq!(ours.len(), tools.len(), "{}", path.display());
            for (public, original) in ours.iter().zip(tools) {
                assert_eq!(public.replace(&in_name, "").replace(&in_uri, ""), original.to_string());
            }
        }
    }

    #[tokio::test]
    async fn a_broken_catalog_loses_only_its_broken_tools() {
        let corpus = corpus();
        let is_sound = |tool: &&Value| tool["inputSchema"]["type"] == "object";
        for file in ["filesystem-2025.8.21-zod4.json", "github-0.24.0.json"] {
            let tools = saved_tools(&corpus.join("broken").join(file));
            let stub = serving(&tools);
            let portico =
                Project::new(&format!("{}rules = \"off\"\nprefix = \"\"", stub.config("v"))).dev();
            let sound: Vec<_> = tools.iter().filter(is_sound).cloned().collect();
            assert!(!sound.is_empty() && sound.len() < tools.len());
            assert_eq!(portico.client().tools().await, sound, "{file}");
            assert_eq!(
                portico.get("/feedback").await.json["withheldCount"],
                tools.len() - sound.len()
            );
        }
    }
);
