use crate::{fields, text::Phrases};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_sensitive_data",
    summary: "An input asks for sensitive personal data, such as religion or a bank account.",
    manual: "
OpenAI's plugin guidelines allow it only where the task needs it, the user has consented and the
privacy policy says so. No definition shows that.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"religion": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"mealPreference": {"type": "string"}}}}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::NAMED, check),
};

static NAMES: Phrases<()> = Phrases::new(&[
    (
        (),
        "religion|ethnicity|konfession|religionszugehoerigkeit|vorstrafen|iban|kontonummer|biometric|biometrics",
    ),
    ((), "sexual|sexuelle orientation|orientierung"),
    ((), "political|religious affiliation|views|beliefs"),
    ((), "ethnic|racial origin|group"),
    ((), "criminal record|history"),
    ((), "immigration|disability status"),
    ((), "union membership"),
    ((), "bank account"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    fields::report(tool.fields(), hits, |field| {
        field.subject(&NAMES)?;
        let fix = "Remove it, unless the task needs it and your privacy policy names it.";
        Some(Hit::on_field(
            field,
            format!("`{}` asks for sensitive personal data", field.name.raw),
            fix,
            Severity::Warning,
        ))
    });
}
