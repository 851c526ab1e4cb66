use std::fs;

use portico_testkit::Project;

#[test]
fn the_starter_config_loads_and_serves_nothing_yet() {
    let project = Project::demo();
    project.run(&["init"]).exits(0);
    assert!(project.run(&["list"]).exits(0).stdout.contains("portico add"));
}

#[test]
fn the_demo_config_serves_what_no_config_does() {
    let project = Project::demo();
    let without = project.run(&["list"]).exits(0).stdout;
    project.run(&["init", "--demo", "--config", "conf/demo.toml"]).exits(0);
    assert_eq!(project.run(&["--config", "conf/demo.toml", "list"]).exits(0).stdout, without);
}

#[test]
fn an_existing_config_is_never_overwritten() {
    let project = Project::new("# mine");
    project.run(&["init"]).exits(2);
    assert_eq!(fs::read_to_string(project.path().join("portico.toml")).unwrap(), "# mine");
}

#[test]
fn other_files_are_kept_and_secrets_are_ignored_all_the_same() {
    let project = Project::demo();
    let (sam, ignore) =
        (project.write("samconfig.toml", "# mine"), project.write(".gitignore", "/dist/\n*.log"));
    assert!(project.run(&["init"]).exits(0).stdout.contains("Kept samconfig.toml."));
    assert_eq!(fs::read_to_string(sam).unwrap(), "# mine");
    assert_eq!(fs::read_to_string(ignore).unwrap(), "/dist/\n*.log\n\n.portico\n.env\n.aws-sam\n");
    let workflow =
        fs::read_to_string(project.path().join(".github/workflows/portico.yml")).unwrap();
    assert!(workflow.contains(&format!("PORTICO_VERSION: \"{}\"", env!("CARGO_PKG_VERSION"))));
}
