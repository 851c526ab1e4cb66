use crate::text::Phrases;

use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "needs_other_plugin",
    summary: "A description says that the tool needs another plugin.",
    manual: "
OpenAI's plugin guidelines require each tool to work without another plugin. Needing a sibling
tool is fine.",
    example: Example {
        bad: r#"{"description": "Searches hotels. Requires the Maps connector to be installed."}"#,
        good: r#"{"description": "Searches hotels by destination and dates."}"#,
    },
    levels: Levels::DOUBTFUL,
    check: Check::Each(DefinitionKind::NAMED, check),
};

static PHRASES: Phrases<()> = Phrases::new(&[
    ((), "requires|needs another|separate|other ~2 plugin|connector|app"),
    ((), "requires|needs the ~3 connector|plugin|app|server to be installed|connected"),
    ((), "requires|needs the ~2 mcp server"),
    ((), "only works with|if|when|alongside the ~2 plugin|connector"),
    ((), "benoetigt|erfordert das|den|die ~2 plugin|connector"),
]);

fn check(tool: &Definition<'_>, hits: &mut Hits) {
    if let Some(found) = PHRASES.find_asserted(&tool.description_words).first() {
        hits.at("/description", "the tool seems to need another plugin")
            .matched(tool.description_words.quote(&found.words))
            .fix("Make the tool work by itself, and remove the requirement.");
    }
}
