use portico_protocol::PublicName;
use serde::{Deserialize, Serialize};

use crate::{Finding, Severity};

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub struct Summary {
    pub exposed: usize,
    pub withheld: usize,
    pub errors: usize,
    pub warnings: usize,
    pub infos: usize,
}

/// The findings for one vertical or several: the JSON of `/feedback` and `check`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub summary: Summary,
    pub withheld_count: usize,
    pub withheld_tools: Vec<PublicName>,
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn new(exposed: usize, withheld_tools: Vec<PublicName>, findings: Vec<Finding>) -> Self {
        let count =
            |severity| findings.iter().filter(|finding| finding.severity == severity).count();
        let summary = Summary {
            exposed,
            withheld: withheld_tools.len(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            infos: count(Severity::Info),
        };
        Self { summary, withheld_count: withheld_tools.len(), withheld_tools, findings }
    }

    pub fn merge<'a>(reports: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut exposed, mut withheld_tools, mut findings) = (0, Vec::new(), Vec::new());
        for report in reports {
            exposed += report.summary.exposed;
            withheld_tools.extend_from_slice(&report.withheld_tools);
            findings.extend_from_slice(&report.findings);
        }
        Self::new(exposed, withheld_tools, findings)
    }
}
