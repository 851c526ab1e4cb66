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
