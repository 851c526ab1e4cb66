//! How the binary finds its config and its variables.

use portico_testkit::{Project, Stub, tool};

fn as_powershell_saves(text: &str) -> Vec<u8> {
    let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn shop() -> (Stub, String) {
    let shop = Stub::legacy().with_tools([tool("get_item")]);
    let config = shop.config("shop") + "\nheaders = { x-key = \"${SHOP_KEY}\" }\n";
    (shop, config)
}

#[test]
fn a_config_and_the_dotenv_beside_it_load_however_they_were_saved() {
    let (shop, config) = shop();
    let project = Project::demo().with_env("PORTICO_CONFIG", "team/portico.toml");
    project.write("team/portico.toml", as_powershell_saves(&config));
    project.write("team/.env", as_powershell_saves("# keys\nSHOP_KEY=a$b \\ \"c'#\n"));
    assert!(project.run(&["list"]).exits(0).stdout.contains("shop_get_item"));
    assert_eq!(shop.seen("tools/list")[0].header("x-key"), Some("a$b \\ \"c'#"));
}

#[test]
fn the_environment_wins_over_dotenv() {
    let (shop, config) = shop();
    let project = Project::new(&config).with_env("SHOP_KEY", "from-shell");
    project.write(".env", "SHOP_KEY=from-file");
    project.run(&["list"]).exits(0);
    assert_eq!(shop.seen("tools/list")[0].header("x-key"), Some("from-shell"));
}

#[test]
fn a_broken_dotenv_is_reported_by_line_and_not_quoted() {
    let project = Project::demo();
    project.write(".env", "A=1\nKEY='hunter2\n");
    let error = project.run(&["list"]).exits(2).stderr;
    assert!(error.contains(".env:2") && !error.contains("hunter2"), "{error}");
}

#[test]
fn what_cannot_run_exits_with_2_and_prints_no_result() {
    let demo = Project::demo;
    for (project, args, cause) in [
        (Project::new("\nbrnd = 1"), &["list"][..], "portico.toml:2"),
        (demo(), &["list", "--config", "absent.toml"], "absent.toml"),
        (demo(), &["--data", "a", "list", "--stack", "b"], "only one of"),
        (demo(), &["list", "--format", "sarif"], "only `check`"),
        (demo().with_env("LOG_LEVEL", "LOUD"), &["list"], "LOG_LEVEL"),
        (demo().with_env("PORT", "http"), &["dev"], "PORT"),
        (demo().with_env("MOCK_MODE", "false"), &["dev", "--port", "0"], "CORE_API_BASE_URL"),
    ] {
        let output = project.run(args).exits(2);
        assert!(output.stdout.is_empty() && output.stderr.contains(cause), "{output:?}");
    }
}

#[test]
fn a_file_that_is_not_utf_8_is_refused_with_its_line() {
    let stray = b"# M\xC3\xBCnchen\n\n# caf\xE9\n";
    for (file, args) in [
        ("portico.toml", &["list"][..]),
        ("portico.toml", &["add", "shop", "http://127.0.0.1:9/mcp"]),
        ("teams/a.toml", &["list"]),
        (".env", &["list"]),
        ("list.json", &["check", "list.json"]),
        ("cases.toml", &["eval", "cases.toml"]),
    ] {
        let project = Project::new("include = [\"teams/*.toml\"]");
        let path = project.write(file, stray);
        let error = project.run(args).exits(2).stderr;
        assert!(
            error.contains(&format!("{file}: line 3 is not UTF-8 text; save it as UTF-8")),
            "{error}"
        );
        assert_eq!(std::fs::read(path).unwrap(), stray);
    }
}

#[cfg(unix)]
#[test]
fn a_checked_server_gets_the_shells_variables_and_none_from_dotenv() {
    let project = Project::demo().with_env("OWN", "mine");
    project.write(".env", "BANK_TOKEN=theirs");
    project.run(&["check", "--", "sh", "-c", "echo \"$OWN$BANK_TOKEN\" > seen"]).exits(2);
    assert_eq!(std::fs::read_to_string(project.path().join("seen")).unwrap(), "mine\n");
}
