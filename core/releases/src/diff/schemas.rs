//! A tool's two schemas: what breaks in each, and what else has changed.

use portico_protocol::{Schema, Tool, json::pointer_to};
use serde_json::{Value, json};

use super::{
    Change, ChangeKind,
    schema::{Bounded, Comparison, Flow, Gap, Node},
    tool::changed_keys,
};
use crate::{Adapter, contract::opened};

pub(super) fn changes(old: &Tool, new: &Tool, flow: Flow) -> Vec<Change> {
    let mut changes = breaking_changes(old, new, flow, None);
    let root = pointer_to("", flow.schema_key());
    let (was, is) = (&old.0[flow.schema_key()], &new.0[flow.schema_key()]);
    let compatible = |path, message| Change::new(old, ChangeKind::Compatible, path, message);
    let (was_fields, is_fields) = (&was["properties"], &is["properties"]);
    let judged_as_whole = changes.iter().any(|change| change.path == root);
    if was.is_object() && is.is_object() && !judged_as_whole {
        for name in changed_keys(was_fields, is_fields) {
            let path = pointer_to(&format!("{root}/properties"), name);
            let inside = format!("{path}/");
            if !changes.iter().any(|change| change.path == path || change.path.starts_with(&inside))
            {
                let message = describe(flow, name, was_fields.get(name), is_fields.get(name));
                changes.push(compatible(path, message));
            }
        }
    }
    if changes.is_empty() {
        let message = match flow {
            Flow::Arguments => "the input schema changed; every old call is still valid",
            Flow::Results if was.is_null() => "the tool now declares an output schema",
            Flow::Results => "the output schema changed; every result still fits the old one",
        };
        changes.push(compatible(root, message.into()));
    }
    changes
}

/// What breaks in one direction, with `adapter` in between if there is one.
pub(crate) fn breaking_changes(
    old: &Tool,
    new: &Tool,
    flow: Flow,
    adapter: Option<&Adapter>,
) -> Vec<Change> {
    let no_arguments = json!({"type": "object"});
    let (was, is) = match (flow, old.output_schema(), new.output_schema()) {
        (Flow::Arguments, ..) => (
            old.input_schema().unwrap_or(&no_arguments),
            new.input_schema().unwrap_or(&no_arguments),
        ),
        (Flow::Results, Some(was), Some(is)) => (was, is),
        (Flow::Results, None, _) => return Vec::new(),
        (Flow::Results, Some(_), None) => {
            let message = "the output schema is gone, so a result may no longer fit the old one";
            return vec![Change::new(old, ChangeKind::Breaking, "/outputSchema", message)];
        }
    };
    let gaps = match Schema::new(is.clone()).error() {
        Some(error) if Schema::new(was.clone()).error().is_none() => {
            vec![Gap::unproven(format!("the new schema is invalid: {error}"))]
        }
        _ => gaps(was, is, flow, adapter).unwrap_or_else(|_| vec![Gap::too_complex()]),
    };
    gaps.into_iter().map(|gap| gap.into_change(old, flow)).collect()
}

/// What breaks in results although the fields that `old` does not have are left out.
pub(crate) fn unprojectable_changes(
    old: &Tool,
    new: &Tool,
    adapter: Option<&Adapter>,
) -> Vec<Change> {
    let mut tolerant = old.clone();
    if let Some(open) = old.output_schema().and_then(opened) {
        tolerant.0["outputSchema"] = open;
    }
    breaking_changes(&tolerant, new, Flow::Results, adapter)
}

fn gaps(old: &Value, new: &Value, flow: Flow, adapter: Option<&Adapter>) -> Bounded<Vec<Gap>> {
    let mut comparison = Comparison::new(flow);
    if adapter.is_none() && comparison.same_nodes(&Node::root(old), &Node::root(new))? {
        return Ok(Vec::new());
    }
    let (narrow, wide) = match flow {
        Flow::Arguments => (Node::call(old), Node::root(new)),
        Flow::Results => (Node::root(new), Node::root(old)),
    };
    let (narrow, mut gaps) = match adapter {
        Some(adapter) => adapter.adapt_schema(&mut comparison, narrow, flow)?,
        None => (narrow, Vec::new()),
    };
    gaps.extend(comparison.gaps(&narrow, &wide)?);
    Ok(gaps)
}

/// A change to one top-level field that breaks nothing.
fn describe(flow: Flow, name: &str, was: Option<&Value>, is: Option<&Value>) -> String {
    let field = match flow {
        Flow::Arguments => format!("argument `{name}`"),
        Flow::Results => format!("result field `{name}`"),
    };
    let (was, is) = match (was, is, flow) {
        (Some(was), Some(is), _) => (was, is),
        (None, _, Flow::Arguments) => return format!("{field} is new and optional"),
        (None, ..) => return format!("{field} is new"),
        (_, None, _) => return format!("{field} is no longer listed"),
    };
    let keys = changed_keys(was, is);
    if keys.contains("default") {
        let shown = |schema: &Value| schema.get("default").map_or("none".into(), Value::to_string);
        format!("the default of {field} went from {} to {}", shown(was), shown(is))
    } else if keys.iter().all(|key| matches!(*key, "description" | "title" | "examples")) {
        format!("{field} is reworded")
    } else if flow == Flow::Arguments {
        format!("{field} changed, and accepts all that it did")
    } else {
        format!("{field} changed, and still fits the old schema")
    }
}
