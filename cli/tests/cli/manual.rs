//! docs/cli.md ends with the binary's own help.

use std::fs;

use portico_testkit::{Project, repo_root};

const MARKER: &str =
    "<!-- Generated from here on. To rewrite: UPDATE_DOCS=1 cargo test --workspace manual -->\n";

/// The help of a command, and then of each command below it.
fn reference(project: &Project, command: &[&str]) -> String {
    let help = project.run(&[command, &["-h"]].concat()).exits(0).stdout;
    let own = match command {
        [] => &help,
        _ => help.split("\nGlobal options:").next().unwrap(),
    };
    let title = [&["portico"], command].concat().join(" ");
    // `--help` has the command's whole doc comment, and `-h` the more compact list of options.
    let long = project.run(&[command, &["--help"]].concat()).exits(0).stdout;
    let (prose, _) = long.split_once("Usage: ").unwrap();
    let usage = own[own.find("Usage: ").unwrap()..].trim_end();
    let mut text = format!("\n## {title}\n\n{prose}```text\n{usage}\n```\n");

    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.split_whitespace().next());
    text.extend(
        names
            .filter(|&name| name != "help")
            .map(|name| reference(project, &[command, &[name]].concat())),
    );
    text
}

#[test]
fn the_command_reference_is_current() {
    let path = repo_root().join("docs/cli.md");
    let written = fs::read_to_string(&path).unwrap();
    let (introduction, _) = written.split_once(MARKER).unwrap();
    let current = [introduction, MARKER, &reference(&Project::demo(), &[])].concat();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(written == current, "docs/cli.md is stale. {MARKER}");
    }
}
