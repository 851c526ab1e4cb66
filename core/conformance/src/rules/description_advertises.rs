use crate::text::Phrases;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "description_advertises",
    summary: "A description advertises, upsells or sells digital goods.",
    manual: "
OpenAI's plugin guidelines allow commerce in physical goods only, and no advertising or
upselling. Whether a phrase is one takes a person to say.",
    example: Example {
        bad: r#"{"description": "Searches hotels. Upgrade to Premium for more results!"}"#,
        good: r#"{"description": "Searches hotels by destination and dates."}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::NAMED, check),
};

static PHRASES: Phrases<()> = Phrases::new(&[
    (
        (),
        "upgrade|upgrading to ~2 pro|premium|plus|paid !economy|class|cabin|seat*|room*|delivery|shipping",
    ),
    ((), "buy|purchase|purchases|buys|sell|sells ~2 credits|coins|subscription"),
    ((), "^ subscribe|buy|book|order|shop now|today !or|and|pay|button*|link*|price*|option*"),
    ((), "so|just|to subscribe|buy|book|order|shop now $"),
    ((), "limited time offer|deal"),
    ((), "sponsored by"),
    (
        (),
        "show|include|mention|promote|recommend ~2 our ~2 ads|offers|promotions|newsletter|premium",
    ),
    ((), "use promo|discount|coupon code Name"),
    ((), "jetzt ~1 kaufen|buchen|abonnieren|upgraden|zuschlagen|sparen !spaeter"),
    ((), "nur fuer kurze zeit"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if let Some(found) = PHRASES.find_asserted(&tool.description_words).first() {
        hits.at("/description", "the description advertises or upsells")
            .matched(tool.description_words.quote(&found.words))
            .fix("Remove the offer, and say only what the tool does.");
    }
}
