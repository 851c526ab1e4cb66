//! The arguments that had to be repaired: a model gets them wrong, although its calls succeed.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use portico_protocol::RepairKind;
use serde::Serialize;

use crate::table::CallRecord;

#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RepairedArgument {
    pub tool: String,
    pub field: String,
    pub kind: RepairKind,
    /// The calls in which the field was repaired in this way.
    pub repaired: usize,
    /// All calls of the tool.
    pub tool_calls: usize,
}

impl RepairedArgument {
    /// The most frequent first.
    pub(super) fn all(calls: &[CallRecord]) -> Vec<Self> {
        let (mut tool_calls, mut counts) =
            (HashMap::<_, usize>::new(), BTreeMap::<_, usize>::new());
        for call in calls {
            *tool_calls.entry(&call.tool).or_default() += 1;
            for repair in &call.repairs {
                *counts.entry((&call.tool, &repair.field, repair.kind)).or_default() += 1;
            }
        }
        let row = |((tool, field, kind), repaired): ((&String, &String, _), _)| Self {
            tool: tool.clone(),
            field: field.clone(),
            kind,
            repaired,
            tool_calls: tool_calls[tool],
        };
        let mut all: Vec<_> = counts.into_iter().map(row).collect();
        all.sort_by_key(|row| Reverse(row.repaired));
        all
    }
}
