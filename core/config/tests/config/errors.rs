use crate::parse;

const SHOP: &str = "[verticals.shop]\nurl = \"https://shop.example/mcp\"\n";

#[test]
fn a_misspelt_key_is_shown_with_its_place_and_the_nearest_key() {
    let expected = "\
unknown key `timout`
 --> portico.toml:3:1
  |
3 | timout = \"5s\"
  | ^^^^^^ did you mean `timeout`?";
    assert_eq!(parse(&format!("{SHOP}timout = \"5s\""), &[]).unwrap_err(), expected);
}

#[test]
fn each_kind_of_mistake_names_its_line_and_its_fix() {
    for (lines, line, advice) in [
        ("publish = \"manuel\"", 3, "did you mean `manual`?"),
        ("timeout = 10", 3, "\"10s\""),
        ("timeout = \"10\"", 3, "\"10s\""),
        ("timeout = \"-1s\"", 3, "\"10s\""),
        ("timeout = \"0s\"", 3, "more than 0"),
        ("rules = \"openai@9\"", 3, "the newest is openai@2"),
        ("prefix = \"a.b\"", 3, "only letters"),
        ("builtin = \"hotel\"", 1, "exactly one of"),
        ("candidate_url = \"localhost:9001\"", 3, "http://"),
        ("env = { A = \"b\" }", 3, "only for a `command`"),
        ("tls = { certificate = \"a.pem\" }", 3, "both `certificate` and `key`"),
        ("about = \"${ABOUT}\"", 3, "ABOUT is not set"),
        ("about = \"unclosed", 3, "expected `\"`"),
        ("about = “Sofas”", 3, "curly quotes"),
        ("[verticals.shop]", 3, "duplicate key"),
        ("settings.fee = 1", 3, "only for a `builtin`"),
        ("[verticals.b]\nbuiltin = \"flug\"\nscope_aliases = [\"shop\"]", 5, "belongs to `shop`"),
        ("[verticals.shop.tools.a]\nscopes = [\"read\"]", 4, "[access.oauth]"),
        ("[verticals.shop.tools.a]\nwaive = { description_missing = \" \" }", 4, "needs a reason"),
        ("[verticals.shop.tools.a]\nadapter = { rename_argument = {} }", 4, "`rename_arguments`?"),
        ("[verticals.shop.tools.a]\nannotations = { readOnlyHint = \"yes\" }", 4, "true or false"),
        ("[verticals.shop.tools.a]\nannotations = { readonlyHint = true }", 4, "`readOnlyHint`?"),
        ("[limits]\nresult_size = \"4 TB\"", 4, "\"4MiB\""),
        ("[limits]\ndepth = 5000", 4, "8 to 120"),
        ("[telemetry.health]\nred_error_rate = 5", 4, "0.05 for 5%"),
        ("[access]\nallowed_origins = [\"example.com\"]", 4, "https://example.com"),
        ("[access.oauth]\nissuer = \"https://id.example\"", 3, "`audience`"),
    ] {
        let error = parse(&format!("{SHOP}{lines}"), &[]).unwrap_err();
        let is_placed = error.contains(&format!("portico.toml:{line}:"));
        assert!(is_placed && error.contains(advice), "{lines}\n{error}");
    }
}

#[test]
fn no_error_shows_a_secret() {
    const SECRET: &str = "hunter2hunter2";
    for lines in [
        "headers = { Authorization = \"Bearer hunter2hunter2\", \"bad name\" = \"x\" }",
        "headers = { Authorization = \"Bearer hunter2hunter2\\n\" }",
        "headers = { Authorization = \"Bearer hunter2hunter2 }",
        "headers = { Authorization = Bearer hunter2hunter2 }",
        "headers = \"Authorization: Bearer hunter2hunter2\"",
        "headers = \"Authorization: Bearer ${TOKEN}\"",
        "[verticals.shop.headers]\nX-Own = hunter2hunter2",
        "notify = \"hooks.example/hunter2hunter2\"",
        "publish = \"${TOKEN}\"",
        "bridge = \"${TOKEN}\"",
        "[access]\nsecrt = 'hunter2hunter2'",
        "[access]\nallowed_origins = [\"${TOKEN}\"]",
        "[models.a]\nprovider = \"openai\"\nmodel = \"m\"\nkey = \"hunter2hunter2\"",
    ] {
        let error = parse(&format!("{SHOP}{lines}"), &[("TOKEN", SECRET)]).unwrap_err();
        assert!(!error.contains(SECRET), "{error}");
    }
}

#[test]
fn a_damaged_file_never_panics() {
    let text = format!("brand = \"Möbel 😀\"\n{SHOP}headers = {{ Authorization = 'ü\\\"' }}\n");
    for (at, _) in text.char_indices() {
        let (head, tail) = text.split_at(at);
        for damaged in [head.to_owned(), tail.to_owned(), format!("{head}\"{tail}")] {
            if let Err(error) = parse(&damaged, &[]) {
                assert!(error.contains("portico.toml:"), "{error}");
            }
        }
    }
}
