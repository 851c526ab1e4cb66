//! Moving and dropping fields, in the order that values and schemas both follow.

use std::cmp::Reverse;

use portico_protocol::Object;
use serde_json::Value;

use super::{AdaptError, FieldPath, Step};

/// The moves and drops inside one kind of object: the root, or the items of one array.
///
/// All sources are taken out before any target is written, so two fields can swap names.
pub(super) struct Stage<'a> {
    pub(super) scope: &'a [Step],
    /// Deepest source first, so that a field can leave an object that moves too.
    pub(super) moves: Vec<(&'a FieldPath, &'a FieldPath)>,
    pub(super) drops: Vec<&'a FieldPath>,
}

/// Innermost arrays first: their scopes are spelt in the names from before the outer moves.
pub(super) fn stages<'a>(
    moves: impl Iterator<Item = (&'a FieldPath, &'a FieldPath)>,
    drops: &'a [FieldPath],
) -> Vec<Stage<'a>> {
    let mut moves: Vec<_> = moves.collect();
    moves.sort_by_key(|(from, _)| Reverse(from.0.len()));
    let mut stages = Vec::<Stage<'_>>::new();
    for field in moves.iter().map(|(from, _)| *from).chain(drops) {
        let scope = field.split_scope().0;
        if stages.iter().all(|stage| stage.scope != scope) {
            let inside = |field: &FieldPath| field.split_scope().0 == scope;
            stages.push(Stage {
                scope,
                moves: moves.iter().copied().filter(|(from, _)| inside(from)).collect(),
                drops: drops.iter().filter(|field| inside(field)).collect(),
            });
        }
    }
    stages.sort_by_key(|stage| Reverse(stage.scope.len()));
    stages
}

impl Stage<'_> {
    pub(super) fn apply(&self, root: &mut Value) -> Result<(), AdaptError> {
        for object in select(root, self.scope) {
            let mut taken: Vec<_> = self
                .moves
                .iter()
                .filter_map(|&(from, to)| Some((from, to, take(object, from.split_scope().1)?)))
                .collect();
            for field in &self.drops {
                take(object, field.split_scope().1);
            }
            taken.sort_by_key(|(_, to, _)| to.0.len());
            for (from, to, value) in taken {
                put(object, to.split_scope().1, value)
                    .ok_or_else(|| AdaptError { from: from.clone(), to: to.clone() })?;
            }
        }
        Ok(())
    }
}

/// Every value that `steps` lead to.
pub(super) fn select<'v>(root: &'v mut Value, steps: &[Step]) -> Vec<&'v mut Value> {
    steps.iter().fold(vec![root], |values, step| {
        let values = values.into_iter();
        match step {
            Step::Key(key) => values.filter_map(|value| value.get_mut(key)).collect(),
            Step::Items => values.filter_map(Value::as_array_mut).flatten().collect(),
        }
    })
}

fn take(object: &mut Value, steps: &[Step]) -> Option<Value> {
    let (Step::Key(key), parents) = steps.split_last()? else { return None };
    select(object, parents).pop()?.as_object_mut()?.shift_remove(key)
}

/// `None` when another value is in the way.
fn put(object: &mut Value, steps: &[Step], value: Value) -> Option<()> {
    let (Step::Key(key), rest) = steps.split_first()? else { return None };
    let slot = object.as_object_mut()?.entry(key);
    if rest.is_empty() {
        (*slot.or_insert_with(|| value.clone()) == value).then_some(())
    } else {
        put(slot.or_insert_with(|| Object::new().into()), rest, value)
    }
}
