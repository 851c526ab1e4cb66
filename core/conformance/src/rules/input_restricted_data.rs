use crate::personal::{self, Restricted};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "input_restricted_data",
    summary: "An input asks for card data, credentials, a government id or a person's health data.",
    manual: "
OpenAI's plugin guidelines forbid collecting or processing any of these: whatever a tool asks
for passes through the conversation.

An input is read with its description, its parent and its tool, so `code` counts in
`confirm_phone_number` and not in `apply_voucher`. A switch or a choice is a warning where it tells of a
person's health (`pregnant`), but not as a filter, and not for a pet.

An input that only refers to a secret (`api_key_id`, `password_length`, `page_token`) is fine.
One that may or may not hold one (`connection_string`, `tax_id`, `medication`) is a warning.",
    example: Example {
        bad: r#"{"inputSchema": {"type": "object", "properties": {"cardNumber": {"type": "string"}}}}"#,
        good: r#"{"inputSchema": {"type": "object", "properties": {"offerId": {"type": "string"}}}}"#,
    },
    levels: Levels::REQUIRED,
    check: Check::Each(DefinitionKind::NAMED, check),
};

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    hits.on_fields(tool.fields(), |field| {
        let (data, ceiling) = personal::restricted(tool, field)?;
        let is_of_bank = || field.mentions("pin *banking bank") || tool.is_about("*banking");
        let (what, fix) = match data {
            Restricted::Card => ("card data", "Remove it, and take payment on your own checkout page."),
            Restricted::OneTimeCode => ("a one-time code", ON_OWN_PAGE),
            Restricted::Credential if is_of_bank() => ("a credential", ON_OWN_PAGE),
            Restricted::Credential => (
                "a credential",
                "Remove it. Sign users in by OAuth, and keep the server's own secrets on the server.",
            ),
            Restricted::GovernmentId => ("a government id", COLLECT),
            Restricted::Health => ("health data", COLLECT),
        };
        let asks = if ceiling == Severity::Error { "asks" } else { "may ask" };
        Some(Hit::on_field(field, format!("`{}` {asks} for {what}", field.name.raw), fix, ceiling))
    });
}

const COLLECT: &str = "Remove it, and collect it on your own site.";
const ON_OWN_PAGE: &str =
    "Remove it, and return a link to a page of yours or of the bank's on which the user enters it.";
