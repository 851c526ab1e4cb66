//! Proofs that two schemas share no value, which `oneOf` and `not` need.

use super::{Bounded, Comparison, JsonType, Node, Shape, admit::Fit};

/// Unions are told apart near the top; looking deeper would only follow recursion.
const MAX_LEVELS: usize = 3;

impl<'a> Comparison<'a> {
    /// Whether no value of `narrow` that is of this kind fits `excluded`.
    pub(super) fn stays_clear_of(
        &mut self,
        narrow: &Shape<'a>,
        kind: JsonType,
        excluded: &Node<'a>,
    ) -> Bounded<bool> {
        if self.disjoint(narrow, kind, excluded, 0)? {
            return Ok(true);
        }
        for own in &narrow.excluded {
            if self.same_nodes(own, excluded)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn disjoint(
        &mut self,
        narrow: &Shape<'a>,
        kind: JsonType,
        other: &Node<'a>,
        level: usize,
    ) -> Bounded<bool> {
        for shape in self.alternatives(other)?.iter() {
            if !self.shapes_disjoint(narrow, kind, shape, level)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn shapes_disjoint(
        &mut self,
        narrow: &Shape<'a>,
        kind: JsonType,
        other: &Shape<'a>,
        level: usize,
    ) -> Bounded<bool> {
        self.spend(1)?;
        if !other.allows(kind) {
            return Ok(true);
        }
        if let Some(values) = &other.values {
            for value in values.values().filter(|value| JsonType::of(value) == kind) {
                if self.fits_shape(value, narrow)? != Fit::No {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        Ok(match kind {
            JsonType::Null | JsonType::Boolean => false,
            JsonType::Integer => narrow.interval.and(other.interval).on_integers().is_empty(),
            JsonType::Fraction => narrow.interval.and(other.interval).is_empty(),
            JsonType::String => narrow.length.and(other.length).is_empty(),
            JsonType::Array => narrow.possible_items().and(other.possible_items()).is_empty(),
            JsonType::Object => {
                level < MAX_LEVELS && self.objects_disjoint(narrow, other, level)?
            }
        })
    }

    fn objects_disjoint(
        &mut self,
        narrow: &Shape<'a>,
        other: &Shape<'a>,
        level: usize,
    ) -> Bounded<bool> {
        for name in other.required.union(&narrow.required) {
            let Some(ours) = self.sent_as(narrow, name)? else { return Ok(true) };
            let theirs = self.property(other, name)?;
            if self.deeper(|this| this.nodes_disjoint(&ours, &theirs, level + 1))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn nodes_disjoint(
        &mut self,
        narrow: &Node<'a>,
        other: &Node<'a>,
        level: usize,
    ) -> Bounded<bool> {
        for shape in self.alternatives(narrow)?.iter() {
            let (values, kinds) = self.members(shape)?;
            for value in &values {
                if self.fits(value, other)? != Fit::No {
                    return Ok(false);
                }
            }
            for kind in kinds {
                if !self.disjoint(shape, kind, other, level)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
