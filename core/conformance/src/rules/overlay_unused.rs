use super::prelude::*;

pub(crate) static RULE: Rule = Rule {
    id: "overlay_unused",
    summary: "The config has an overlay for a tool that the server does not list.",
    manual: "
It is misspelt, or the team has renamed the tool. Overlays go by the team's own name, without
the prefix.",
    example: Example {
        bad: "[verticals.shop.tools.shop_search]",
        good: "[verticals.shop.tools.search]",
    },
    levels: Levels::always(Severity::Warning),
    check: Check::Raised,
};

pub(crate) fn hit() -> Hit {
    let mut hit =
        Hit::at("", "the config has an overlay for this tool, but the server does not list it");
    hit.fix("Use the name that the server lists, without the prefix, or remove the overlay.");
    hit
}
