//! The search for a wide alternative for each narrow one.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use indexmap::IndexSet;
use jsonschema::Validator;
use serde_json::Value;

use super::{
    Bounded, Flow, Gap, JsonType, Node, Shape, TooComplex,
    admit::Fit,
    gap::{Problem, Segment, one_of},
};

const MAX_STEPS: usize = 500_000;
const MAX_DEPTH: usize = 100;
const MAX_GAPS: usize = 50;

/// One comparison of two schemas: what it has found out, and how much work it has left.
pub(crate) struct Comparison<'a> {
    pub(super) flow: Flow,
    steps_left: usize,
    depth: usize,
    pub(super) read: HashMap<Node<'a>, Rc<[Shape<'a>]>>,
    pub(super) same: HashSet<(*const Value, *const Value)>,
    pub(super) validators: HashMap<String, Option<Validator>>,
    /// Pairs that fit or are being looked at. A recursive schema meets its own pair again.
    assumed: IndexSet<(Node<'a>, Node<'a>)>,
    refuted: HashMap<(Node<'a>, Node<'a>), Vec<Gap>>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(flow: Flow) -> Self {
        Self {
            flow,
            steps_left: MAX_STEPS,
            depth: 0,
            read: HashMap::new(),
            same: HashSet::new(),
            validators: HashMap::new(),
            assumed: IndexSet::new(),
            refuted: HashMap::new(),
        }
    }

    /// Empty when every value of `narrow` is one of `wide`.
    pub(crate) fn gaps(&mut self, narrow: &Node<'a>, wide: &Node<'a>) -> Bounded<Vec<Gap>> {
        let pair = (narrow.clone(), wide.clone());
        if let Some(gaps) = self.refuted.get(&pair) {
            return Ok(gaps.clone());
        }
        if self.assumed.contains(&pair) || self.same_nodes(narrow, wide)? {
            return Ok(Vec::new());
        }
        let (position, _) = self.assumed.insert_full(pair.clone());
        let found = self.deeper(|this| this.node_gaps(narrow, wide))?;
        let mut gaps = Vec::new();
        for gap in found {
            if gaps.len() < MAX_GAPS && !gaps.contains(&gap) {
                gaps.push(gap);
            }
        }
        if !gaps.is_empty() {
            // Whatever was proven since may rest on this pair.
            self.assumed.truncate(position);
            self.refuted.insert(pair, gaps.clone());
        }
        Ok(gaps)
    }

    pub(super) fn gaps_at(
        &mut self,
        place: Segment,
        narrow: &Node<'a>,
        wide: &Node<'a>,
    ) -> Bounded<Vec<Gap>> {
        let gaps = match wide.is_nothing() && !narrow.is_nothing() {
            true => vec![Problem::Forbidden.into()],
            false => self.gaps(narrow, wide)?,
        };
        Ok(gaps.into_iter().map(|gap| gap.inside(place.clone())).collect())
    }

    fn node_gaps(&mut self, narrow: &Node<'a>, wide: &Node<'a>) -> Bounded<Vec<Gap>> {
        let wide_shapes = self.alternatives(wide)?;
        let wide_nullable = wide_shapes.iter().any(|shape| shape.nullable);
        let (mut gaps, mut lost) = (Vec::new(), IndexSet::new());
        for shape in self.alternatives(narrow)?.iter() {
            let (mut values, kinds) = self.members(shape)?;
            values.extend((shape.nullable && !wide_nullable).then_some(Value::Null));
            for value in values {
                match self.fits(&value, wide)? {
                    Fit::Yes => {}
                    Fit::Unknown if self.conditions_carry_over(&value, shape, &wide_shapes)? => {}
                    Fit::Unknown => gaps.push(Gap::unproven(format!("{value} may be refused"))),
                    Fit::No if value.is_null() && wide_nullable => {
                        lost.insert("null (`nullable` is not JSON Schema)".into());
                    }
                    Fit::No => _ = lost.insert(value.to_string()),
                }
            }
            for kind in kinds {
                let candidates: Vec<_> = wide_shapes.iter().filter(|w| w.allows(kind)).collect();
                if candidates.is_empty() {
                    lost.insert(kind.in_words().into());
                } else {
                    gaps.extend(self.gaps_to_closest(shape, kind, &candidates)?);
                }
            }
        }
        if !lost.is_empty() {
            gaps.insert(0, Gap::lost(one_of(lost)));
        }
        Ok(gaps)
    }

    /// Whether a value that meets the unmodelled keywords of `narrow` fits one of `wide`.
    fn conditions_carry_over(
        &mut self,
        value: &Value,
        narrow: &Shape<'a>,
        wide: &[Shape<'a>],
    ) -> Bounded<bool> {
        for shape in wide {
            let mut rest = shape.clone();
            rest.opaque.clear();
            rest.formats.retain(|format| !narrow.formats.contains(format));
            if self.opaque_gaps(narrow, shape)?.is_empty()
                && self.fits(value, &Node::any_of([rest]))? == Fit::Yes
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Nothing if a candidate takes all of `narrow`; else the gaps to the one most like it.
    fn gaps_to_closest(
        &mut self,
        narrow: &Shape<'a>,
        kind: JsonType,
        candidates: &[&Shape<'a>],
    ) -> Bounded<Vec<Gap>> {
        let mut overlapping = Vec::new();
        if candidates.len() > 1 {
            for wide in candidates {
                if !self.shapes_disjoint(narrow, kind, wide, 0)? {
                    overlapping.push(*wide);
                }
            }
        }
        let mut closest: Option<Vec<Gap>> = None;
        for wide in if overlapping.is_empty() { candidates } else { &overlapping } {
            let gaps = self.shape_gaps(narrow, kind, wide)?;
            if gaps.is_empty() {
                return Ok(gaps);
            }
            closest = closest.filter(|closest| closest.len() <= gaps.len()).or(Some(gaps));
        }
        if kind == JsonType::Object
            && overlapping.len() > 1
            && let Some(cases) = self.split_cases(narrow)?
        {
            let mut gaps = Vec::new();
            for case in &cases {
                gaps.extend(self.gaps_to_closest(case, kind, &overlapping)?);
            }
            return Ok(gaps);
        }
        Ok(closest.unwrap_or_default())
    }

    fn shape_gaps(
        &mut self,
        narrow: &Shape<'a>,
        kind: JsonType,
        wide: &Shape<'a>,
    ) -> Bounded<Vec<Gap>> {
        self.spend(1)?;
        if let Some(values) = &wide.values {
            return Ok(vec![Gap::lost(format!("a value other than {}", one_of(values.values())))]);
        }
        let mut gaps = match kind {
            JsonType::Null | JsonType::Boolean => Vec::new(),
            JsonType::Integer | JsonType::Fraction => self.number_gaps(narrow, kind, wide)?,
            JsonType::String => self.string_gaps(narrow, wide)?,
            JsonType::Array => self.array_gaps(narrow, wide)?,
            JsonType::Object => self.object_gaps(narrow, wide)?,
        };
        gaps.extend(self.opaque_gaps(narrow, wide)?);
        for excluded in &wide.excluded {
            if gaps.is_empty() && !self.stays_clear_of(narrow, kind, excluded)? {
                gaps.push(Gap::unproven("a value may fit a `not`, or two branches of a `oneOf`"));
            }
        }
        Ok(gaps)
    }

    fn array_gaps(&mut self, narrow: &Shape<'a>, wide: &Shape<'a>) -> Bounded<Vec<Gap>> {
        let count = narrow.possible_items();
        let lost = count.beyond(wide.possible_items(), "an array", "item");
        let mut gaps: Vec<_> = lost.into_iter().map(Gap::lost).collect();
        if wide.unique && !narrow.unique && count.max > 1 {
            gaps.push(Gap::lost("an array with repeated items"));
        }
        let first = narrow.first_items.len().max(wide.first_items.len());
        for index in (0..=first).take(count.max.min(wide.possible_items().max)) {
            let place = if index < first { Segment::Item(index) } else { Segment::OtherItems };
            gaps.extend(self.gaps_at(place, narrow.item(index), wide.item(index))?);
        }
        Ok(gaps)
    }

    fn opaque_gaps(&mut self, narrow: &Shape<'a>, wide: &Shape<'a>) -> Bounded<Vec<Gap>> {
        let mut gaps = Vec::new();
        'wide: for &(keyword, theirs) in &wide.opaque {
            for &(_, ours) in narrow.opaque.iter().filter(|(ours, _)| *ours == keyword) {
                if self.same_keyword(keyword, (ours, theirs))? {
                    continue 'wide;
                }
            }
            gaps.push(Gap::unproven(format!("its `{keyword}` is not the same in both versions")));
        }
        Ok(gaps)
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Bounded<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(TooComplex)?;
        Ok(())
    }

    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Bounded<T>) -> Bounded<T> {
        if self.depth == MAX_DEPTH {
            return Err(TooComplex);
        }
        self.depth += 1;
        let outcome = work(self);
        self.depth -= 1;
        outcome
    }
}
