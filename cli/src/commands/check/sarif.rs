//! Findings as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use portico_config::CONFIG_FILE;
use portico_conformance::{Rule, Severity};
use serde_json::{Value, json};

use super::excerpt::{Excerpt, Remark};

const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub(crate) fn log(remarks: &[Remark<'_>]) -> Value {
    let ids: BTreeSet<_> = remarks.iter().map(|remark| &remark.finding.rule).collect();
    let rules = ids.into_iter().filter_map(|id| Rule::find(id).ok()).map(|rule| {
        json!({
            "id": rule.id,
            "shortDescription": {"text": rule.summary},
            "help": {"text": rule.manual.trim(), "markdown": rule.markdown()},
        })
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "portico",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules),
            }},
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(remarks.iter().map(result)),
        }],
    })
}

fn result(remark: &Remark<'_>) -> Value {
    let finding = remark.finding;
    let (file, region) = match &remark.place {
        Some(Excerpt { file: Some(file), line, column, marked, .. }) => {
            let end = column + marked.chars().count();
            (*file, json!({"startLine": line, "startColumn": column, "endColumn": end}))
        }
        // Code scanning refuses a result without a file, and a live server has none.
        _ => (CONFIG_FILE, json!({"startLine": 1})),
    };
    let uri = utf8_percent_encode(&file.trim_start_matches("./").replace('\\', "/"), NOT_IN_PATH)
        .to_string();
    json!({
        "ruleId": finding.rule,
        "level": match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info => "note",
        },
        "message": {"text": remark.sentence()},
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": uri}, "region": region},
            "logicalLocations": [{
                "name": remark.subject(),
                "fullyQualifiedName": format!("{}{}", remark.subject(), finding.path),
            }],
        }],
        // GitHub tells alerts apart by the first key alone. Left to itself it hashes the line, which
        // all findings on a live server share.
        "partialFingerprints": {
            "primaryLocationLineHash": format!("{}:1", finding.id),
            "porticoFindingId/v1": finding.id,
        },
    })
}
