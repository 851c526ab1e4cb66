use crate::{Finding, Subject, Verdict, Waiver};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "waiver_unused",
    summary: "A waiver waives nothing.",
    manual: "
The fault has been fixed, or the tool renamed. Left in place, the waiver would hide the fault's
return.",
    example: Example {
        bad: r#"waive = { input_precise_location = "Shop addresses only." }    # the input is gone"#,
        good: "# no waiver",
    },
    levels: Levels::NOTE.in_mcp(Severity::Info),
    check: Check::Catalog,
};

pub(crate) fn check(subject: &Subject<'_>, verdict: &mut Verdict) {
    for Waiver { target, rule, .. } in &subject.rulebook.waivers {
        let is_waived = |finding: &Finding| {
            finding.rule == *rule
                && finding.tool_name.as_ref().is_some_and(|name| subject.covers(target, name))
        };
        if !verdict.findings().any(is_waived) {
            let mut hit = Hit::at("", format!("`{target}` has no {rule} finding to waive"));
            hit.matched(&format!("{target}: {rule}")).fix("Remove the waiver from the config.");
            subject.record_general(&RULE, hit, verdict);
        }
    }
}
