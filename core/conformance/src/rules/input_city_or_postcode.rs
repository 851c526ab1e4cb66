use crate::text::Phrases;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_city_or_postcode",
    summary: "An input asks for a city or a postal code.",
    manual: "
OpenAI's plugin guidelines advise against asking for the user's location at all, since ChatGPT
sends a coarse one with each call. A place that the user is asking about is fine.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"userCity": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"destination": {"type": "string"}}}}"#,
    },
    levels: Levels::NOTE,
    check: Check::Each(DefinitionKind::NAMED, check),
};

static NAMES: Phrases<()> = Phrases::new(&[
    ((), "user|users|home|current|my city|town"),
    ((), "postal|zip|post code"),
    ((), "postcode|zipcode|plz|postleitzahl|wohnort"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    hits.on_free_fields(tool.fields(), |field| {
        field.subject(&NAMES)?;
        let fix = r#"If it is the user's own, remove it and read `_meta["openai/userLocation"]`."#;
        Some(Hit::on_field(
            field,
            format!("`{}` may ask where the user is", field.name.raw),
            fix,
            Severity::Info,
        ))
    });
}
