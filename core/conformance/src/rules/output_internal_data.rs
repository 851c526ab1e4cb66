use portico_protocol::Tool;

use crate::{fields::Field, schema, text::Phrases};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "output_internal_data",
    summary: "An `outputSchema` declares trace ids, debugging data or secrets.",
    manual: "
OpenAI's plugin guidelines forbid request, session and trace ids and logs in results unless the
task needs them, and secrets always. Ids that later calls use are fine. The proxy strips keys
that start with `_internal_`.",
    example: Example {
        bad: r#"{"outputSchema": {"type": "object", "properties": {"traceId": {"type": "string"}}}}"#,
        good: r#"{"outputSchema": {"type": "object", "properties": {"_internal_traceId": {"type": "string"}}}}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

static NAMES: Phrases<()> = Phrases::new(&[
    ((), "^ x? trace|request|correlation|session|span id"),
    ((), "^ internal ~1 id"),
    ((), "^ debug|stacktrace|traceback log|logs?"),
    ((), "^ stack trace"),
    ((), "password|apikey hash?"),
    ((), "api|secret|private key"),
    ((), "access|refresh|auth token"),
    ((), "client secret"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let outputs = Field::of_schema(&schema::nodes(&tool.json["outputSchema"], "/outputSchema"), "");
    hits.on_free_fields(&outputs, |field| {
        field.subject(&NAMES).filter(|_| !field.path.contains("/_internal_"))?;
        let name = field.name.raw;
        let is_input = |other: &Tool| other.0["inputSchema"]["properties"].get(name).is_some();
        let fix = format!("Remove it, or rename it to `_internal_{name}`, which the proxy strips.");
        let message = format!("results carry `{name}`, which no tool takes as an input");
        (!tool.context.offer.tools.iter().any(is_input))
            .then(|| Hit::on_field(field, message, &fix, Severity::Warning))
    });
}
