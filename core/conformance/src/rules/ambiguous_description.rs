use portico_protocol::PublicName;

use crate::text::listed;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "ambiguous_description",
    summary: "A model may take a tool for another vertical's, or its description says nothing.",
    manual: r#"
A model sees every team's tools at once. Two tools count as confusable when they do the same to
the same thing, in English or German: `search_flights` and `flug_suchen`, or `get_cart` and
`view_basket`. A word such as "booking" counts within one trade, which the vertical's other tools
give away. With a `brand`, the public description names the other tool.

A description made only of words such as "handles various things" is flagged by itself. OpenAI's
plugin guidelines ask for specific names and descriptions."#,
    example: Example {
        bad: r#"{"description": "A helper tool that handles various things."}"#,
        good: r#"{"description": "Searches hotels by destination and dates."}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::TOOLS, check),
};

const EMPTY_WORDS: &str = "a an and the this that it is of for to with or all any some other more etc as \
    needed tool function helper utility general generic purpose misc miscellaneous various different \
    several many stuff thing things something anything everything data info information request \
    requests task tasks operation operations action actions result results input do does get gets \
    handle handles process processes perform performs manage manages run runs return returns use \
    useful help helps work works user todo tbd description here goes placeholder can be used \
    ein eine der die das und fuer mit macht erledigt verarbeitet verschiedene diverse dinge sachen \
    daten alles etwas allgemeine* werkzeug hilfsfunktion aufgaben anfragen";

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    let description = &tool.description_words;
    if !description.words.is_empty() && description.iter().all(|word| listed(EMPTY_WORDS, word)) {
        hits.at("/description", "the description would fit any tool")
            .matched(description.raw)
            .fix("Name what the tool acts on and what it returns.");
    }
}

pub(crate) fn confusable(others: &[PublicName]) -> Hit {
    let names: Vec<_> = others.iter().map(|name| format!("`{name}`")).collect();
    let mut hit =
        Hit::at("/description", format!("a model may confuse it with {}", names.join(", ")));
    hit.matched(others.first().map_or("", PublicName::as_str))
        .fix("Name what sets it apart, in its name and in the first sentence of its description.");
    hit
}
