//! The repository's template.yaml, for functions that are already built.

pub(super) const HEADER: &str = "# Written by `portico bundle`, which replaces it.\n";

const SOURCE: &str = include_str!("../../../assets/template.yaml");

/// `code` names the functions' build, so that a new one is checked and published like a new config.
pub(super) fn bundled(code: &str) -> String {
    let (mut template, mut binary) = (HEADER.to_owned(), "");
    for line in SOURCE.lines() {
        if let Some((_, rest)) = line.split_once("BuildProperties: {Binary: ") {
            binary = rest.trim_end_matches('}');
        } else if !line.ends_with("# from source") && !line.starts_with("## ") {
            let line = line.replace("CodeUri: .", &format!("CodeUri: {binary}.zip"));
            template += &line.replace("# bundled: ", "").replace("@CODE@", code);
            template += "\n";
        }
    }
    template
}
