use crate::text::{Phrases, Text};

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "name_promotional",
    summary: "A name or title praises the tool: best, official, nr1 and the like.",
    manual: r#"
OpenAI's plugin guidelines advise plain, specific names without promotion. Whole words count,
and set phrases such as "best practices" and a trade's "best fare" do not."#,
    example: Example {
        bad: r#"{"name": "search_best_hotels"}"#,
        good: r#"{"name": "search_hotels"}"#,
    },
    levels: Levels::STYLE,
    check: Check::Each(DefinitionKind::NAMED, check),
};

static PRAISE: Phrases<()> = Phrases::new(&[
    (
        (),
        "best !practice|practices|effort|match|matches|fit|seller|sellers|selling|bid|ask|move|route|time|of|before|buy|price|prices|fare|fares|rate|rates|offer|offers|available|value|day|days|date|dates|seat|seats|connection|connections",
    ),
    (
        (),
        "official !docs|documentation|holiday|holidays|gazette|journal|language|languages|statistics",
    ),
    ((), "nr|no|number|nummer 1|one|eins"),
    ((), "ultimate|unbeatable|amazing|awesome|superior|unrivaled|unrivalled|greatest !common"),
    ((), "pick|choose|use|prefer me|this"),
    ((), "always use|call"),
    ((), "world class"),
    ((), "beste|bester|bestes|besten !preis*|verbindung*|*zeit|route"),
    ((), "bestpreisgarantie|offiziell*|testsieger|unschlagbar*|ultimativ*"),
    ((), "best price|rate guarantee*"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    for path in ["/name", "/title", "/annotations/title"] {
        let text = Text::new(tool.json.pointer(path).and_then(Value::as_str).unwrap_or_default());
        if let Some(found) = PRAISE.find(&text).first() {
            let praise = text.quote(&found.words);
            hits.at(path, format!("`{praise}` promotes the tool instead of saying what it does"))
                .matched(praise)
                .fix(format!("Leave out `{praise}`."));
            return;
        }
    }
}
