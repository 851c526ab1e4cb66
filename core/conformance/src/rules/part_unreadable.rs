use portico_protocol::{Method, OfferPart, Unread};

use crate::{Subject, Verdict};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "part_unreadable",
    summary: "A server's tools could be read, but one of its other lists or a widget could not.",
    manual: "
The tools go on. A list stays as it was last read. The tools that link the widget stay as they are
published, and a new one is withheld.",
    example: Example {
        bad: "resources/list    HTTP 500",
        good: "resources/list    an empty list, or the error -32601",
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Catalog,
};

pub(crate) fn check(subject: &Subject<'_>, verdict: &mut Verdict) {
    for Unread { part, reason } in &subject.offer.unread {
        let (path, request) = match part {
            OfferPart::Prompts => ("/prompts", Method::ListPrompts.to_string()),
            OfferPart::Resources => ("/resources", Method::ListResources.to_string()),
            OfferPart::ResourceTemplates => {
                ("/resourceTemplates", Method::ListResourceTemplates.to_string())
            }
            OfferPart::Widget(uri) => ("/widgets", format!("{} {uri}", Method::ReadResource)),
        };
        let mut hit = Hit::at(path, format!("asked for `{request}`, the server {reason}"));
        hit.matched(&request).fix(
            "Make the server answer it within the vertical's `timeout` and `limits.result_size`.",
        );
        subject.record_general(&RULE, hit, verdict);
    }
}
