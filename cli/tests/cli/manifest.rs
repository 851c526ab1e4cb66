//! `portico manifest`, in real git repositories.

use std::{fs, process::Command};

use portico_testkit::Project;
use serde_json::{Value, json};

const CONFIG: &str = r#"
paths = ["."]

[verticals.shop]
url = "${NOT_SET_IN_CI}"
paths = ["shop"]

[verticals.shop-b]
builtin = "hotel"
paths = ["other"]

[verticals.elsewhere]
builtin = "flug"
"#;

fn git(project: &Project, command: &str) {
    let mut git = Command::new("git");
    // A hook that runs the tests sets variables that would point git at the real repository.
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(project.path());
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
    let output = git.args(command.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn commit(project: &Project, file: &str) {
    project.write(file, file);
    git(project, "add --all");
    git(project, "commit --message change");
}

fn repository() -> Project {
    let project = Project::new(CONFIG);
    git(&project, "init");
    commit(&project, "shop/a");
    commit(&project, "other/a");
    project
}

fn components(project: &Project) -> Value {
    project.run(&["manifest", "--format", "json"]).exits(0).json()["components"].take()
}

#[test]
fn each_component_counts_its_own_commits_since_its_highest_tag() {
    let project = repository();
    git(&project, "tag --annotate --message reviewed shop@v1.10.0");
    commit(&project, "shop/b");
    commit(&project, "shop/c");
    commit(&project, "README");
    for tag in ["shop@v1.9.0", "shop@v1.10.0-rc.1", "shop@latest", "proxy@v0.1.0"] {
        git(&project, &format!("tag {tag}"));
    }
    let expected = json!({
        "proxy": {"tag": "proxy@v0.1.0", "state": "reviewed", "commitsAhead": 0},
        "shop": {"tag": "shop@v1.10.0", "state": "pending", "commitsAhead": 2},
        "shop-b": {"tag": null, "state": "untagged", "commitsAhead": 1},
    });
    assert_eq!(components(&project), expected);

    let written = fs::read(project.path().join("version-manifest.json")).unwrap();
    let written: Value = serde_json::from_slice(&written).unwrap();
    assert_eq!(written["components"], expected);
    assert_eq!(written["gitCommit"].as_str().unwrap().len(), 40);
    written["generatedAt"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();

    git(&project, "add version-manifest.json");
    git(&project, "commit --message manifest");
    assert_eq!(components(&project), expected, "committing the manifest makes nothing pending");
}

#[test]
fn a_shallow_clone_is_refused_with_the_fix() {
    let project = repository();
    git(&project, "clone --no-local --depth 1 . shallow");
    let refused = project.run(&["manifest", "--config", "shallow/portico.toml"]).exits(2);
    assert!(refused.stderr.contains("git fetch --unshallow"), "{}", refused.stderr);
    assert!(!project.path().join("shallow/version-manifest.json").exists());
}

#[test]
fn outside_a_repository_it_says_so() {
    let refused = Project::new(CONFIG).run(&["manifest"]).exits(2);
    assert!(refused.stderr.contains("must be in a git repository"), "{}", refused.stderr);
}
