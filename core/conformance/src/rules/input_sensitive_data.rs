use crate::personal;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_sensitive_data",
    summary: "An input asks for sensitive personal data, such as religion or a bank account.",
    manual: "
OpenAI's plugin guidelines allow it only where the task needs it, the user has consented and the
privacy policy says so. No definition shows that. A choice or a switch counts like free text.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"religion": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"mealPreference": {"type": "string"}}}}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::NAMED, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    hits.on_fields(tool.fields(), |field| {
        if !personal::is_sensitive(tool, field) || personal::restricted(tool, field).is_some() {
            return None;
        }
        let fix = "Remove it, unless the task needs it and your privacy policy names it.";
        Some(Hit::on_field(
            field,
            format!("`{}` asks for sensitive personal data", field.name.raw),
            fix,
            Severity::Warning,
        ))
    });
}
