use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "model_review",
    summary: "A model, asked by `check --deep`, has a concern.",
    manual: "
A model can notice what no pattern does, such as a description that does not match its schema.
It can also be wrong, so its findings never withhold a tool or fail a check.",
    example: Example {
        bad: r#""name": "get_cart", "description": "Shows the cart and reserves its items.""#,
        good: r#""name": "reserve_cart", "description": "Reserves the items in the cart.""#,
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit(path: &str, quote: Option<&str>, concern: &str, fix: &str) -> Hit {
    let mut hit = Hit::at(path, concern);
    hit.fix(fix);
    if let Some(quote) = quote {
        hit.matched(quote);
    }
    hit
}
