//! What an adapter does to values, done to their schema, so that the diff can judge the outcome.

use serde_json::Value;

use super::{Adapter, Step, look_up, reshape::Stage};
use crate::diff::schema::{Bounded, Comparison, Flow, Gap, JsonType, Node, Shape};

/// A field that has been taken out of its object.
struct Taken<'a> {
    shapes: Vec<Shape<'a>>,
    always: bool,
}

impl Adapter {
    /// The schema of the values of `node` once adapted, and the renames that may find their place
    /// taken.
    pub(crate) fn adapt_schema<'a>(
        &'a self,
        comparison: &mut Comparison<'a>,
        mut node: Node<'a>,
        flow: Flow,
    ) -> Bounded<(Node<'a>, Vec<Gap>)> {
        let mut rewriter = Rewriter { comparison, clashes: Vec::new() };
        if flow == Flow::Results {
            for stage in self.result_stages() {
                node =
                    rewriter.edit(&node, stage.scope, &|this, shape| this.stage(shape, &stage))?;
            }
            return Ok((node, rewriter.clashes));
        }
        for (field, table) in &self.map_values {
            let map = |value: Value| look_up(table, &value).cloned().unwrap_or(value);
            node = rewriter.edit(&node, &field.0, &|this, shape| {
                let (listed, kinds) = this.comparison.members(&shape)?;
                let targets = table.values().filter(|_| !kinds.is_empty()).cloned();
                let mapped = Shape::of_values(listed.into_iter().map(map).chain(targets));
                Ok(vec![mapped, shape.keeping(&kinds)])
            })?;
        }
        for stage in self.argument_stages() {
            node = rewriter.edit(&node, stage.scope, &|this, shape| this.stage(shape, &stage))?;
        }
        for (parent, key, value) in self.defaults() {
            node = rewriter.edit(&node, parent, &|this, shape| this.default(shape, key, value))?;
        }
        Ok((node, rewriter.clashes))
    }
}

struct Rewriter<'c, 'a> {
    comparison: &'c mut Comparison<'a>,
    clashes: Vec<Gap>,
}

type Edit<'e, 'c, 'a> = &'e dyn Fn(&mut Rewriter<'c, 'a>, Shape<'a>) -> Bounded<Vec<Shape<'a>>>;

impl<'c, 'a> Rewriter<'c, 'a> {
    /// Applies `change` to each alternative of what `steps` lead to.
    fn edit(
        &mut self,
        node: &Node<'a>,
        steps: &'a [Step],
        change: Edit<'_, 'c, 'a>,
    ) -> Bounded<Node<'a>> {
        let mut edited = Vec::new();
        for mut shape in self.shapes(node)? {
            match steps.split_first() {
                None => {
                    edited.extend(change(self, shape)?);
                    continue;
                }
                Some((Step::Key(key), rest)) => {
                    if let Some(inner) = self.field(&shape, key)? {
                        shape.properties.insert(key, self.edit(&inner, rest, change)?);
                        shape.forget_whole();
                    }
                }
                Some((Step::Items, rest)) if shape.allows(JsonType::Array) => {
                    for item in shape.first_items.iter_mut().chain([&mut shape.other_items]) {
                        *item = self.edit(item, rest, change)?;
                    }
                    shape.forget_whole();
                }
                Some((Step::Items, _)) => {}
            }
            edited.push(shape);
        }
        Ok(Node::any_of(edited))
    }

    fn stage(&mut self, mut shape: Shape<'a>, stage: &Stage<'a>) -> Bounded<Vec<Shape<'a>>> {
        let mut taken = Vec::new();
        for (from, to) in &stage.moves {
            taken.push((from, to, self.take(&mut shape, from.split_scope().1)?));
        }
        for field in &stage.drops {
            self.take(&mut shape, field.split_scope().1)?;
        }
        taken.retain(|(.., field)| !field.shapes.is_empty());
        taken.sort_by_key(|(_, to, _)| to.0.len());
        for (from, to, field) in taken {
            if !self.put(&mut shape, to.split_scope().1, &field)? {
                let reason = format!("moving `{from}` to `{to}` may find another value there");
                self.clashes.push(Gap::unproven(reason));
            }
        }
        Ok(vec![shape])
    }

    fn take(&mut self, shape: &mut Shape<'a>, steps: &'a [Step]) -> Bounded<Taken<'a>> {
        let absent = Taken { shapes: Vec::new(), always: false };
        let Some((Step::Key(key), rest)) = steps.split_first() else { return Ok(absent) };
        let Some(inner) = self.field(shape, key)? else { return Ok(absent) };
        let required = shape.required.contains(key.as_str());
        let mut inner = self.shapes(&inner)?;
        if rest.is_empty() {
            shape.set_property(key, Node::nothing(), false);
            return Ok(Taken { shapes: inner, always: required });
        }
        let mut taken = Taken { shapes: Vec::new(), always: required };
        for parent in &mut inner {
            let field = self.take(parent, rest)?;
            taken.always &= field.always && is_object(parent);
            taken.shapes.extend(field.shapes);
        }
        shape.set_property(key, Node::any_of(inner), required);
        Ok(taken)
    }

    /// False when another value may be in the way.
    fn put(
        &mut self,
        shape: &mut Shape<'a>,
        steps: &'a [Step],
        field: &Taken<'a>,
    ) -> Bounded<bool> {
        let Some((Step::Key(key), rest)) = steps.split_first() else { return Ok(false) };
        let present = self.field(shape, key)?;
        if rest.is_empty() {
            shape.set_property(key, Node::any_of(field.shapes.clone()), field.always);
            return Ok(present.is_none());
        }
        let required = shape.required.contains(key.as_str());
        let mut parents = self.shapes(&present.unwrap_or_else(Node::nothing))?;
        let mut free = true;
        for parent in &mut parents {
            free &= is_object(parent) && self.put(parent, rest, field)?;
        }
        if !required {
            // The adapter makes a missing parent only when it has a value to put there.
            let mut made = Shape::empty_object();
            self.put(&mut made, rest, &Taken { shapes: field.shapes.clone(), always: true })?;
            parents.push(made);
        }
        shape.set_property(key, Node::any_of(parents), required || field.always);
        Ok(free)
    }

    fn default(
        &mut self,
        mut shape: Shape<'a>,
        key: &'a str,
        value: &Value,
    ) -> Bounded<Vec<Shape<'a>>> {
        if !shape.required.contains(key) {
            let sent = self.field(&shape, key)?.unwrap_or_else(Node::nothing);
            let mut shapes = self.shapes(&sent)?;
            shapes.push(Shape::of_values([value.clone()]));
            shape.set_property(key, Node::any_of(shapes), true);
        }
        Ok(vec![shape])
    }

    fn field(&mut self, shape: &Shape<'a>, key: &str) -> Bounded<Option<Node<'a>>> {
        if shape.allows(JsonType::Object) { self.comparison.sent_as(shape, key) } else { Ok(None) }
    }

    fn shapes(&mut self, node: &Node<'a>) -> Bounded<Vec<Shape<'a>>> {
        let shapes = self.comparison.alternatives(node)?;
        self.comparison.spend(shapes.len())?;
        Ok(shapes.to_vec())
    }
}

fn is_object(shape: &Shape<'_>) -> bool {
    shape.kinds().eq([JsonType::Object])
}
