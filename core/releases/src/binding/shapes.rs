//! A tool's bindings, worked out from its definition and its link.

use portico_protocol::{Schema, Tool};
use serde_json::{Value, json};

use super::{Binding, Link, Projection};
use crate::{
    Adapter,
    contract::PublishedTool,
    diff::{breaking_changes, schema::Flow, unprojectable_changes},
};

/// Every definition in which one name may be called, or why none can.
#[derive(Clone, Debug)]
pub struct Shapes {
    pub listed: Binding,
    /// Newest first.
    pub(super) earlier: Vec<Binding>,
    /// From an alias's arguments to the tool's.
    pub(super) alias: Option<Adapter>,
    /// Why calls must not reach the server.
    pub refused: Option<String>,
    /// The server no longer lists the tool.
    pub gone: bool,
}

impl Shapes {
    pub fn new(tool: &PublishedTool, link: Option<&Link>) -> Self {
        let (input, output) = schemas(&tool.definition);
        let live = link.and_then(|link| link.live.as_ref());
        let server_output = live.and_then(|live| live.output_schema.clone());
        let listed = Binding {
            source: live.map_or(&tool.source, |live| &live.source).clone(),
            earlier_release: None,
            server_input: live.map(|live| live.input_schema.clone()).filter(|it| *it != input),
            input_schema: input,
            adapters: live.into_iter().flat_map(|live| live.adapters()).cloned().collect(),
            arguments_only: 0,
            projection: output.map(|output| Projection::new(output, server_output)),
        };
        let mut earlier: Vec<Binding> = Vec::new();
        for previous in link.iter().flat_map(|link| &link.previous) {
            let newer = earlier.last().unwrap_or(&listed);
            let mut binding =
                newer.for_schemas(previous.input_schema.clone(), previous.output_schema.clone());
            binding.adapters.insert(0, previous.adapter.clone());
            if previous.output_schema.is_none() && newer.projection.is_some() {
                binding.projection.clone_from(&newer.projection);
                binding.arguments_only += 1;
            }
            earlier.push(Binding { earlier_release: Some(previous.release.clone()), ..binding });
        }
        Self {
            listed,
            earlier,
            alias: None,
            refused: link.and_then(|link| link.refused.clone()),
            gone: link.is_some_and(|link| link.gone),
        }
    }

    pub fn behind_alias(self, adapter: &Adapter) -> Self {
        Self { alias: Some(adapter.clone()), ..self }
    }

    /// For `old`, as another catalog version lists the tool that is `current` now. Its calls take
    /// the way of the shape that they fit best.
    pub fn for_version(self, old: &Tool, current: &Tool) -> Self {
        let (input, output) = schemas(old);
        let direct = self.listed.direct();
        let ways = || [&self.listed].into_iter().chain(&self.earlier).chain([&direct]);
        let is_same =
            |way: &&Binding| way.input_schema == input && way.output_schema() == output.as_ref();
        let takes_calls = |way: &&Binding| {
            breaking_changes(old, &way.definition(), Flow::Arguments, None).is_empty()
        };
        let gives_results =
            |way: &&Binding| unprojectable_changes(old, &way.definition(), None).is_empty();
        let way = (ways().find(is_same))
            .or_else(|| ways().filter(takes_calls).find(gives_results))
            .or_else(|| ways().find(takes_calls))
            .unwrap_or(&self.listed);
        let risk = current.hints().new_risks(old.hints()).next();
        let risk = risk.map(|(_, risk)| format!("unlike in this catalog version, it {risk}"));
        Self {
            listed: way.for_schemas(input, output),
            earlier: Vec::new(),
            refused: self.refused.clone().or(risk),
            ..self
        }
    }
}

impl Binding {
    pub fn output_schema(&self) -> Option<&Schema> {
        self.projection.as_ref().map(|projection| &projection.published)
    }

    /// What the team's server takes.
    pub fn server_input_schema(&self) -> &Schema {
        self.server_input.as_ref().unwrap_or(&self.input_schema)
    }

    fn server_output_schema(&self) -> Option<Schema> {
        self.projection.as_ref().map(|projection| projection.server().clone())
    }

    /// The same way to the server, for callers who know these schemas.
    fn for_schemas(&self, input: Schema, output: Option<Schema>) -> Self {
        Self {
            server_input: Some(self.server_input_schema().clone()).filter(|it| *it != input),
            input_schema: input,
            projection: output.map(|output| Projection::new(output, self.server_output_schema())),
            ..self.clone()
        }
    }

    /// For callers who know the server's own definition, as after a rollback.
    fn direct(&self) -> Self {
        let own = self.for_schemas(self.server_input_schema().clone(), self.server_output_schema());
        Self { adapters: Vec::new(), ..own }
    }

    fn definition(&self) -> Tool {
        Tool(json!({"inputSchema": self.input_schema, "outputSchema": self.output_schema()}))
    }
}

fn schemas(tool: &Tool) -> (Schema, Option<Schema>) {
    // Only the bypass serves a tool without an input schema.
    let input = tool.input_schema().cloned().unwrap_or(Value::Bool(true));
    (Schema::new(input), tool.output_schema().cloned().map(Schema::new))
}
