//! ToolChecker's arguments and results. Arguments are also what the Core API is sent, with the
//! defaults that hosts were promised, in case its own differ.

use portico::ToolError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The mock's work grows with the product of these lists' lengths.
const MAX_ITEMS: usize = 50;
const MAX_SOURCES: usize = 200;

#[derive(Deserialize, JsonSchema, Serialize)]
pub(super) struct Question {
    /// What the user wants compared, such as "Compare Notion and Confluence".
    #[schemars(length(min = 1, max = 5000))]
    pub(super) query: String,
    /// The team's needs: use case, budget, size, region.
    #[schemars(extend("nullable" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) context: Option<Needs>,
}

#[derive(Deserialize, JsonSchema, Serialize)]
#[schemars(extend("required" = []))]
#[serde(default)]
pub(super) struct Needs {
    /// What the comparison is for.
    pub(super) use_case: String,
    /// The form of the final report.
    pub(super) output_format: String,
    #[schemars(extend("nullable" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) constraints: Option<Constraints>,
}

impl Default for Needs {
    fn default() -> Self {
        let (use_case, output_format) = ("tool_comparison".into(), "notion_1page".into());
        Self { use_case, output_format, constraints: None }
    }
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
#[schemars(extend("required" = []))]
pub(super) struct Constraints {
    /// Such as 500 or "10 EUR a user a month".
    #[schemars(extend("type" = ["number", "string", "null"]))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) budget: Option<Value>,
    /// Such as 12 or "10-50".
    #[schemars(extend("type" = ["number", "string", "null"]))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) team_size: Option<Value>,
    /// Where data has to be kept, such as EU.
    #[schemars(extend("nullable" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) region: Option<String>,
    /// Features without which a tool is ruled out.
    #[schemars(length(max = 20))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) must_have: Option<Vec<String>>,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Extracted {
    pub(super) comparison_spec: ComparisonSpec,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct ComparisonSpec {
    /// The software tools to compare.
    pub(super) tools: Vec<String>,
    /// What to compare them by.
    pub(super) decision_criteria: Vec<String>,
    /// What the user could still be asked.
    pub(super) followup_questions: Vec<String>,
    /// What was taken for granted.
    pub(super) assumptions: Vec<String>,
}

/// The first step's result.
#[derive(Deserialize, JsonSchema, Serialize)]
pub(super) struct GivenSpec {
    /// The software tools to compare.
    #[schemars(length(max = MAX_ITEMS))]
    pub(super) tools: Vec<String>,
    /// What to compare them by.
    #[schemars(length(max = MAX_ITEMS))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) decision_criteria: Option<Vec<String>>,
    /// What the user could still be asked.
    #[schemars(length(max = MAX_ITEMS))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) followup_questions: Option<Vec<String>>,
    /// What was taken for granted.
    #[schemars(length(max = MAX_ITEMS))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) assumptions: Option<Vec<String>>,
}

impl GivenSpec {
    /// A spec that is typed by hand needs only its tools.
    pub(super) fn completed(self) -> Result<ComparisonSpec, ToolError> {
        if self.tools.is_empty() {
            return Err(ToolError::new(
                "comparison_spec.tools is empty. Ask the user which tools to compare, and add them.",
            ));
        }
        Ok(ComparisonSpec {
            tools: self.tools,
            decision_criteria: self.decision_criteria.unwrap_or_default(),
            followup_questions: self.followup_questions.unwrap_or_default(),
            assumptions: self.assumptions.unwrap_or_default(),
        })
    }
}

#[derive(Deserialize, JsonSchema, Serialize)]
pub(super) struct SourceSearch {
    pub(super) comparison_spec: GivenSpec,
    /// Which kinds of source come first.
    #[serde(default)]
    pub(super) source_policy: SourcePolicy,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SourcePolicy {
    #[default]
    OfficialFirst,
    Balanced,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Collected {
    /// Most relevant first.
    pub(super) sources: Vec<Source>,
    pub(super) coverage: Coverage,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Coverage {
    /// The criteria for which a source was found.
    pub(super) criteria_covered: Vec<String>,
    /// The criteria for which none was.
    pub(super) missing: Vec<String>,
}

#[derive(Deserialize, JsonSchema, Serialize)]
pub(super) struct Source {
    /// The page's title.
    pub(super) title: String,
    /// Where the page is.
    pub(super) url: String,
    /// Who publishes it.
    #[schemars(extend("nullable" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) publisher: Option<String>,
    /// The kind of page.
    #[serde(rename = "type")]
    pub(super) kind: SourceKind,
    /// When it was read, in ISO 8601.
    pub(super) accessed_at: String,
    /// The passage that matters.
    pub(super) excerpt: String,
    /// From 0 to 1.
    #[schemars(range(min = 0, max = 1))]
    pub(super) relevance: f64,
    /// Anything else to know about it.
    #[schemars(extend("nullable" = true))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) notes: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SourceKind {
    Official,
    Docs,
    Pricing,
    Policy,
    Benchmark,
    News,
    Review,
}

#[derive(Deserialize, JsonSchema, Serialize)]
pub(super) struct ReportOrder {
    pub(super) comparison_spec: GivenSpec,
    /// The second step's result.
    #[schemars(length(max = MAX_SOURCES))]
    pub(super) sources: Vec<Source>,
    /// The form of the report.
    #[serde(default)]
    pub(super) report_style: ReportStyle,
}

#[derive(Default, Deserialize, JsonSchema, Serialize)]
pub(super) enum ReportStyle {
    #[default]
    #[serde(rename = "notion_1page")]
    NotionPage,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Written {
    pub(super) report: Comparison,
    /// The page, ready for Notion.
    pub(super) rendered_markdown: String,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Comparison {
    /// The report's heading.
    pub(super) title: String,
    /// The report format: TC v0.1.
    pub(super) version: &'static str,
    /// When it was written, in ISO 8601.
    pub(super) created_at: &'static str,
    /// The result in brief.
    #[schemars(length(min = 1, max = 5))]
    pub(super) summary_5lines: Vec<String>,
    /// Criteria by tools, in Markdown.
    pub(super) comparison_table: String,
    /// Each with its evidence.
    pub(super) claims: Vec<Claim>,
    /// What could make the comparison wrong.
    pub(super) risks: Vec<String>,
    /// When to choose which tool.
    pub(super) decision_guide: Vec<String>,
    /// Every source that was passed in.
    pub(super) sources_list: Vec<Citation>,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Claim {
    /// One statement about a tool.
    pub(super) claim: String,
    pub(super) evidence: Passage,
    /// How well the source supports it.
    pub(super) confidence: Confidence,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Passage {
    /// The source.
    pub(super) url: String,
    /// What it says.
    pub(super) excerpt: String,
}

#[derive(JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(JsonSchema, Serialize)]
pub(super) struct Citation {
    /// The page.
    pub(super) url: String,
    /// When it was read.
    pub(super) accessed_at: String,
}
