//! From a schema's text to its alternatives.

use std::rc::Rc;

use serde_json::Value;

use super::{
    Bounded, Comparison, JsonType, Node, Shape, TooComplex,
    node::{Term, Written},
    number::{Count, Interval, Number},
    shape::{Keys, OtherKeys},
};

const MAX_ALTERNATIVES: usize = 1024;

impl<'a> Comparison<'a> {
    /// The shapes of which a value of `node` has at least one.
    pub(crate) fn alternatives(&mut self, node: &Node<'a>) -> Bounded<Rc<[Shape<'a>]>> {
        if let Some(shapes) = self.read.get(node) {
            return Ok(shapes.clone());
        }
        let mut shapes = vec![Shape::default()];
        for term in &node.0 {
            let more = match term {
                Term::Written(written) => self.deeper(|this| this.read(*written))?.into(),
                Term::Built(built) => built.clone(),
            };
            shapes = self.product(&shapes, &more)?;
        }
        let shapes = Rc::<[_]>::from(shapes);
        self.read.insert(node.clone(), shapes.clone());
        Ok(shapes)
    }

    fn read(&mut self, schema: Written<'a>) -> Bounded<Vec<Shape<'a>>> {
        // zod 3 writes an optional value as a union with `{"not": {}}`.
        let is_anything =
            |it: &Value| *it == true || it.as_object().is_some_and(|it| it.is_empty());
        if *schema.json == false || schema.keyword("not").is_some_and(is_anything) {
            return Ok(Vec::new());
        }
        let mut shapes = vec![self.own_constraints(schema)?];
        for (keyword, operand) in schema.keywords() {
            let branches: Vec<Node<'a>> = match (keyword, operand) {
                ("$ref", _) => schema.resolve(operand).map(Node::from).into_iter().collect(),
                ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => {
                    branches.iter().map(|branch| schema.at(branch).into()).collect()
                }
                _ => continue,
            };
            if matches!(keyword, "anyOf" | "oneOf") {
                let union = self.union(&branches, keyword == "oneOf")?;
                shapes = self.product(&shapes, &union)?;
                continue;
            }
            for part in &branches {
                let part = self.alternatives(part)?;
                shapes = self.product(&shapes, &part)?;
            }
        }
        if let Some(rest) = schema.keyword("unevaluatedProperties") {
            close_unevaluated(&mut shapes, schema, schema.at(rest).into());
        }
        Ok(shapes)
    }

    fn union(&mut self, branches: &[Node<'a>], exclusive: bool) -> Bounded<Vec<Shape<'a>>> {
        let mut union = Vec::new();
        for (index, branch) in branches.iter().enumerate() {
            for mut shape in self.alternatives(branch)?.iter().cloned() {
                if exclusive {
                    shape.excluded.extend_from_slice(&branches[..index]);
                    shape.excluded.extend_from_slice(&branches[index + 1..]);
                }
                union.push(shape);
            }
            if union.len() > MAX_ALTERNATIVES {
                return Err(TooComplex);
            }
        }
        Ok(union)
    }

    fn product(&mut self, left: &[Shape<'a>], right: &[Shape<'a>]) -> Bounded<Vec<Shape<'a>>> {
        let mut product = Vec::new();
        for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
            let both = self.merge(a, b)?;
            if both.kinds().next().is_some() {
                product.push(both);
            }
            if product.len() > MAX_ALTERNATIVES {
                return Err(TooComplex);
            }
        }
        Ok(product)
    }

    fn merge(&mut self, a: &Shape<'a>, b: &Shape<'a>) -> Bounded<Shape<'a>> {
        self.spend(1 + weight(a) + weight(b))?;
        let mut both = a.clone().keeping(&b.kinds().collect::<Vec<_>>());
        both.values = match (&a.values, &b.values) {
            (Some(a), Some(b)) => {
                self.spend(a.len())?;
                let shared = a.iter().filter(|(identity, _)| b.contains_key(*identity));
                Some(Rc::new(shared.map(|(key, value)| (key.clone(), value.clone())).collect()))
            }
            (a, b) => a.clone().or_else(|| b.clone()),
        };
        both.nullable |= b.nullable;
        both.interval = a.interval.and(b.interval);
        both.multiple_of.extend(&b.multiple_of);
        both.length = a.length.and(b.length);
        both.patterns.extend(&b.patterns);
        both.formats.extend(&b.formats);

        let first_items = 0..a.first_items.len().max(b.first_items.len());
        both.first_items = first_items.map(|index| a.item(index).and(b.item(index))).collect();
        both.other_items = a.other_items.and(&b.other_items);
        both.item_count = a.item_count.and(b.item_count);
        both.unique |= b.unique;

        for name in a.properties.keys().chain(b.properties.keys()) {
            both.properties.insert(name, self.property(a, name)?.and(&self.property(b, name)?));
        }
        both.lists_properties |= b.lists_properties;
        both.is_call |= b.is_call;
        both.other_keys.extend_from_slice(&b.other_keys);
        both.required.extend(&b.required);
        both.dependents.extend(&b.dependents);
        both.key_names = a.key_names.and(&b.key_names);
        both.key_count = a.key_count.and(b.key_count);

        both.excluded.extend_from_slice(&b.excluded);
        both.opaque.extend(&b.opaque);
        Ok(both)
    }

    /// What a subschema says without its `$ref` and its unions.
    fn own_constraints(&mut self, schema: Written<'a>) -> Bounded<Shape<'a>> {
        let get = |keyword| schema.keyword(keyword).unwrap_or(&Value::Null);
        let node = |json| Node::from(schema.at(json));
        let entries = |keyword| get(keyword).as_object().into_iter().flatten();

        let mut shape = Shape::default();
        let listed = get("enum").as_array().map(|values| Shape::of_values(values.iter().cloned()));
        let constant = schema.keyword("const").map(|value| Shape::of_values([value.clone()]));
        for values in listed.iter().chain(&constant) {
            shape = self.merge(&shape, values)?;
        }
        for (keyword, operand) in schema.keywords() {
            match keyword {
                "type" => {
                    let names = strings(operand).chain(operand.as_str());
                    shape = shape
                        .keeping(&names.flat_map(JsonType::named).copied().collect::<Vec<_>>());
                }
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                    shape.interval = Interval::read(schema.json);
                }
                "multipleOf" => shape.multiple_of.push(operand),
                "not" => shape.excluded.push(node(operand)),
                "dependentRequired" | "dependencies" if lists_names(operand) => {
                    for (key, needed) in entries(keyword) {
                        shape.dependents.extend(strings(needed).map(|name| (key.as_str(), name)));
                    }
                }
                "$ref" if schema.resolve(operand).is_some() => {}
                "$ref" | "$dynamicRef" | "$recursiveRef" | "if" | "contains" | "dependencies"
                | "dependentSchemas" | "unevaluatedItems" => shape.opaque.push((keyword, schema)),
                _ => {}
            }
        }
        if Number::of(get("multipleOf")).is_some_and(Number::is_whole) {
            let kinds: Vec<_> = shape.kinds().filter(|kind| *kind != JsonType::Fraction).collect();
            shape = shape.keeping(&kinds);
        }
        shape.nullable = *get("nullable") == true;
        shape.length = Count::read(get("minLength"), get("maxLength"));
        shape.patterns.extend(get("pattern").as_str());
        shape.formats.extend(get("format").as_str());

        let (first, rest) = match get("items") {
            tuple @ Value::Array(_) => (tuple, get("additionalItems")),
            rest => (get("prefixItems"), rest),
        };
        shape.first_items = first.as_array().into_iter().flatten().map(node).collect();
        shape.other_items = node(rest);
        shape.item_count = Count::read(get("minItems"), get("maxItems"));
        shape.unique = *get("uniqueItems") == true;

        shape.other_keys = entries("patternProperties")
            .map(|(pattern, json)| OtherKeys { keys: Keys::Matching(pattern), node: node(json) })
            .collect();
        for (name, json) in entries("properties") {
            let matched = self.property(&shape, name)?;
            shape.properties.insert(name, node(json).and(&matched));
        }
        if let Some(rest) = schema.keyword("additionalProperties") {
            close(&mut shape, node(rest));
        }
        shape.lists_properties = get("properties").is_object();
        shape.required = strings(get("required")).collect();
        shape.key_names = node(get("propertyNames"));
        shape.key_count = Count::read(get("minProperties"), get("maxProperties"));
        Ok(shape)
    }
}

/// Applies `node` to the keys that `shape` neither names nor matches.
fn close<'a>(shape: &mut Shape<'a>, node: Node<'a>) {
    let keys = Keys::MatchingNoneOf(shape.key_patterns().collect());
    shape.other_keys.push(OtherKeys { keys, node });
}

/// `unevaluatedProperties` is `additionalProperties` across `$ref` and `allOf`. Among unions and
/// conditions its meaning depends on which branches a value happens to fit.
fn close_unevaluated<'a>(shapes: &mut [Shape<'a>], schema: Written<'a>, rest: Node<'a>) {
    match shapes {
        [shape] if shape.opaque.is_empty() => {
            if !shape.other_keys.iter().any(|other| matches!(other.keys, Keys::MatchingNoneOf(_))) {
                close(shape, rest);
            }
        }
        _ => {
            shapes.iter_mut().for_each(|shape| shape.opaque.push(("unevaluatedProperties", schema)))
        }
    }
}

/// Roughly what it costs to copy a shape.
fn weight(shape: &Shape<'_>) -> usize {
    let objects = shape.properties.len() + shape.other_keys.len() + shape.required.len();
    let scalars = shape.patterns.len() + shape.formats.len() + shape.multiple_of.len();
    let rest = shape.first_items.len() + shape.excluded.len() + shape.opaque.len();
    objects + scalars + rest + shape.dependents.len()
}

fn strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn lists_names(dependencies: &Value) -> bool {
    dependencies.as_object().is_some_and(|entries| entries.values().all(Value::is_array))
}
