//! ToolChecker's three tools, as hosts see them.

use serde_json::{Value, json};

use super::{extract, report, sources};
use crate::{schema::*, tool::DemoTool};

/// The mock's work grows with the product of these lists' lengths.
const MAX_ITEMS: usize = 50;
const MAX_SOURCES: usize = 200;

pub(super) fn tools() -> Vec<DemoTool> {
    vec![extract_tool(), sources_tool(), report_tool()]
}

fn extract_tool() -> DemoTool {
    let query = text("What the user wants compared, such as \"Compare Notion and Confluence\".");
    let constraints = object([
        ("budget?", number_or_text("Such as 500 or \"10 EUR a user a month\".")),
        ("team_size?", number_or_text("Such as 12 or \"10-50\".")),
        ("region?", or_null(text("Where data has to be kept, such as EU."))),
        ("must_have?", at_most(20, texts("Features without which a tool is ruled out."))),
    ]);
    let context = object([
        ("use_case?", defaulted(text("What the comparison is for."), "tool_comparison")),
        ("output_format?", defaulted(text("The form of the final report."), "notion_1page")),
        ("constraints?", or_null(constraints)),
    ]);
    let about_context = json!({"description": "The team's needs: use case, budget, size, region."});
    DemoTool::new("extract", "Extract a comparison", extract::answer)
        .description(
            "Extracts from a question about software tools which ones to compare and by which \
             criteria. The first of three steps: its comparison_spec goes to the sources step.",
        )
        .input([
            ("query", with(query, json!({"minLength": 1, "maxLength": 5000}))),
            ("context?", or_null(with(context, about_context))),
        ])
        .output([("comparison_spec", spec_schema())])
}

fn sources_tool() -> DemoTool {
    let policy = one_of("Which kinds of source come first.", &["official_first", "balanced"]);
    let coverage = object([
        ("criteria_covered", texts("The criteria for which a source was found.")),
        ("missing", texts("The criteria for which none was.")),
    ]);
    DemoTool::new("sources", "Collect sources", sources::answer)
        .description(
            "Collects web pages with evidence on each software tool in a comparison_spec, and says \
             which criteria they cover. The second of three steps, before the report.",
        )
        .hints(json!({"openWorldHint": true}))
        .input([
            ("comparison_spec", spec_input()),
            ("source_policy?", defaulted(policy, "official_first")),
        ])
        .output([
            ("sources", list("Most relevant first.", source_schema())),
            ("coverage", coverage),
        ])
}

fn report_tool() -> DemoTool {
    let style = one_of("The form of the report.", &["notion_1page"]);
    let claim = object([
        ("claim", text("One statement about a tool.")),
        ("evidence", object([("url", text("The source.")), ("excerpt", text("What it says."))])),
        ("confidence", one_of("How well the source supports it.", &["high", "medium", "low"])),
    ]);
    let cited = object([("url", text("The page.")), ("accessed_at", text("When it was read."))]);
    let summary = with(texts("The result in brief."), json!({"minItems": 1, "maxItems": 5}));
    let report = object([
        ("title", text("The report's heading.")),
        ("version", text("The report format: TC v0.1.")),
        ("created_at", text("When it was written, in ISO 8601.")),
        ("summary_5lines", summary),
        ("comparison_table", text("Criteria by tools, in Markdown.")),
        ("claims", list("Each with its evidence.", claim)),
        ("risks", texts("What could make the comparison wrong.")),
        ("decision_guide", texts("When to choose which tool.")),
        ("sources_list", list("Every source that was passed in.", cited)),
    ]);
    DemoTool::new("report", "Write a comparison report", report::answer)
        .description(
            "Writes a one-page Markdown comparison of software tools, in which every claim cites \
             one of the given sources. The last of three steps.",
        )
        .input([
            ("comparison_spec", spec_input()),
            ("sources", at_most(MAX_SOURCES, list("The second step's result.", source_schema()))),
            ("report_style?", defaulted(style, "notion_1page")),
        ])
        .output([("report", report), ("rendered_markdown", text("The page, ready for Notion."))])
}

fn spec_fields() -> [Field; 4] {
    [
        ("tools", texts("The software tools to compare.")),
        ("decision_criteria", texts("What to compare them by.")),
        ("followup_questions", texts("What the user could still be asked.")),
        ("assumptions", texts("What was taken for granted.")),
    ]
}

fn spec_schema() -> Value {
    object(spec_fields())
}

/// A spec that is typed by hand needs only its tools.
fn spec_input() -> Value {
    let spec = object(spec_fields().map(|(name, list)| (name, at_most(MAX_ITEMS, list))));
    with(spec, json!({"description": "The first step's result.", "required": ["tools"]}))
}

fn source_schema() -> Value {
    let kinds = ["official", "docs", "pricing", "policy", "benchmark", "news", "review"];
    object([
        ("title", text("The page's title.")),
        ("url", text("Where the page is.")),
        ("publisher?", or_null(text("Who publishes it."))),
        ("type", one_of("The kind of page.", &kinds)),
        ("accessed_at", text("When it was read, in ISO 8601.")),
        ("excerpt", text("The passage that matters.")),
        ("relevance", with(number("From 0 to 1."), json!({"minimum": 0, "maximum": 1}))),
        ("notes?", or_null(text("Anything else to know about it."))),
    ])
}

fn number_or_text(description: &str) -> Value {
    json!({"type": ["number", "string", "null"], "description": description})
}

fn or_null(mut schema: Value) -> Value {
    schema["type"] = json!([schema["type"], "null"]);
    schema
}

fn defaulted(schema: Value, default: &str) -> Value {
    with(schema, json!({"default": default}))
}

fn at_most(items: usize, list: Value) -> Value {
    with(list, json!({"maxItems": items}))
}
