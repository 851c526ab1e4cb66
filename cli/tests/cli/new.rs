//! What `new` writes and refuses. checks/company builds the crate.

// With its own test. It is laid out as rustfmt would without this repository's settings.
#[path = "../../assets/crate/vertical.rs"]
#[rustfmt::skip]
mod vertical;

use std::fs;

use portico_testkit::Project;

fn read(project: &Project, path: &str) -> String {
    fs::read_to_string(project.path().join(path)).unwrap()
}

#[test]
fn a_second_vertical_joins_the_crate_and_the_teams() {
    let project = Project::demo();
    project.run(&["new", "energy", "--portico", "https://git.example/portico"]).exits(0);
    assert!(read(&project, "Cargo.toml").contains(r#"git = "https://git.example/portico""#));
    assert!(read(&project, "portico.toml").contains("[verticals.energy]\nbuiltin = \"energy\""));

    project.write("teams/shop.toml", "[verticals.shop]\nurl = \"${NOT_SET}\"");
    project.run(&["new", "Car-Hire"]).exits(0);
    assert!(read(&project, "teams/Car-Hire.toml").contains("builtin = \"Car-Hire\""));
    let library = read(&project, "src/lib.rs");
    for line in
        ["pub mod energy;", "pub mod car_hire;", "\"Car-Hire\", verticals::car_hire::server"]
    {
        assert!(library.contains(line), "{library}");
    }
}

#[test]
fn what_is_refused_writes_nothing() {
    let config = "[verticals.shop]\nurl = \"https://shop.example/mcp\"";
    for (file, args, cause) in [
        ("notes", &["shop"][..], "already has `shop`"),
        ("notes", &["../up"], "start with a letter"),
        ("notes", &["match"], "keyword"),
        ("notes", &["energy", "--portico", "nowhere"], "not in nowhere"),
        ("Cargo.toml", &["energy"], "another crate"),
        ("src/lib.rs", &["energy"], "Portico::new()"),
        ("src/verticals/energy.rs", &["energy"], "exists"),
    ] {
        let project = Project::new(config);
        project.write(file, "mine");
        let refused = project.run(&[&["new"], args].concat()).exits(2);
        assert!(refused.stderr.contains(cause), "{refused:?}");
        assert_eq!(fs::read_dir(project.path()).unwrap().count(), 2, "{args:?}");
        assert_eq!([read(&project, file), read(&project, "portico.toml")], ["mine", config]);
    }
}
