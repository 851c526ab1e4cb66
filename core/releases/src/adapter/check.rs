//! Whether an adapter closes the gap between two definitions.

use portico_protocol::Tool;
use serde_json::Value;

use super::{Adapter, FieldPath, Step};
use crate::{
    Change, ChangeKind,
    diff::{
        breaking_changes,
        schema::{Bounded, Comparison, Flow, Node},
    },
};

impl Adapter {
    /// What still breaks between two definitions with this adapter in between, and what is wrong
    /// with the adapter itself. Empty when it closes the gap. Hints are not its business.
    pub fn check(&self, old: &Tool, new: &Tool) -> Vec<Change> {
        let flaw = |message| Change::new(old, ChangeKind::Breaking, "", message);
        let mut remaining: Vec<_> = self.flaws().into_iter().map(flaw).collect();
        if remaining.is_empty() {
            for flow in [Flow::Arguments, Flow::Results] {
                remaining.extend(breaking_changes(old, new, flow, Some(self)));
            }
        }
        // An entry left from an earlier version does no harm, but a typing error explains a gap.
        if !remaining.is_empty() {
            remaining.extend(self.unknown_fields(old, new).into_iter().map(flaw));
        }
        remaining
    }

    /// Entries that cannot work whatever the schemas are.
    pub fn flaws(&self) -> Vec<String> {
        let mut flaws = Vec::new();
        let renames = [&self.rename_arguments, &self.rename_results];
        let renamed = renames.iter().flat_map(|table| table.keys().chain(table.values()));
        let dropped = self.drop_arguments.iter().chain(&self.drop_results);
        for field in renamed.chain(dropped).chain(self.default_arguments.keys()) {
            if field.0.last() == Some(&Step::Items) {
                flaws.push(format!(
                    "the adapter names `{field}`, but only `map_values` can end in `[]`"
                ));
            }
        }
        for table in renames {
            for (index, (from, to)) in table.iter().enumerate() {
                let scope = from.split_scope().0;
                let outer = table.iter().filter(|(outer, _)| scope.starts_with(&outer.0));
                let new_scope = match outer.max_by_key(|(outer, _)| outer.0.len()) {
                    Some((old, new)) => [&new.0, &scope[old.0.len()..]].concat(),
                    None => scope.to_vec(),
                };
                if new_scope != to.split_scope().0 {
                    flaws.push(format!(
                        "the adapter renames `{from}` to `{to}`, but a field cannot enter or leave \
                         an array; if the array has a new name, rename it too"
                    ));
                }
                if let Some((other, _)) = table.iter().take(index).find(|(_, taken)| *taken == to) {
                    flaws
                        .push(format!("the adapter renames both `{other}` and `{from}` to `{to}`"));
                }
            }
        }
        for field in self.drop_arguments.iter().filter(|f| self.rename_arguments.contains_key(*f)) {
            flaws.push(format!("the adapter both renames and drops `{field}`"));
        }
        flaws
    }

    fn unknown_fields(&self, old: &Tool, new: &Tool) -> Vec<String> {
        let mut unknown = Vec::new();
        let mut expect = |fields: Vec<&FieldPath>, age: &str, tool: &Tool, key: &str| {
            for field in fields.into_iter().filter(|field| !declares(&tool.0[key], field)) {
                unknown.push(format!("the adapter names `{field}`, which the {age} {key} lacks"));
            }
        };
        let (arguments, results) = (&self.rename_arguments, &self.rename_results);
        let read = arguments.keys().chain(&self.drop_arguments).chain(self.map_values.keys());
        expect(read.collect(), "old", old, "inputSchema");
        let written = arguments.values().chain(self.default_arguments.keys());
        expect(written.collect(), "new", new, "inputSchema");
        expect(results.keys().collect(), "old", old, "outputSchema");
        expect(results.values().chain(&self.drop_results).collect(), "new", new, "outputSchema");
        unknown
    }
}

fn declares(schema: &Value, field: &FieldPath) -> bool {
    let mut comparison = Comparison::new(Flow::Arguments);
    leads_somewhere(&mut comparison, &Node::root(schema), &field.0).unwrap_or(true)
}

fn leads_somewhere<'a>(
    comparison: &mut Comparison<'a>,
    node: &Node<'a>,
    steps: &[Step],
) -> Bounded<bool> {
    let Some((step, rest)) = steps.split_first() else { return Ok(true) };
    for shape in comparison.alternatives(node)?.iter() {
        comparison.spend(1)?;
        let inner = match step {
            Step::Key(key) => shape.properties.get(key.as_str()),
            Step::Items => Some(&shape.other_items),
        };
        if let Some(inner) = inner
            && leads_somewhere(comparison, inner, rest)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
