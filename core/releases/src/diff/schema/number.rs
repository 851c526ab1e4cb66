//! Bounds on numbers and on counts.

use std::{cmp::Ordering, fmt};

use serde_json::Value;

/// JavaScript has no exact whole number beyond it. zod 4 writes that down as a bound on each.
const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

/// Whole numbers compare exactly even beyond 2^53.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) struct Number {
    rounded: f64,
    whole: Option<i128>,
}

impl Number {
    pub(super) fn of(value: &Value) -> Option<Self> {
        let text = value.as_number()?.as_str();
        Some(text.parse().map(Self::whole).unwrap_or(Self::float(text.parse().ok()?)))
    }

    fn whole(whole: i128) -> Self {
        Self { rounded: whole as f64, whole: Some(whole) }
    }

    fn float(rounded: f64) -> Self {
        let is_whole = rounded.fract() == 0.0 && rounded.abs() < 1e38;
        Self { rounded, whole: is_whole.then_some(rounded as i128) }
    }

    pub(super) fn is_whole(self) -> bool {
        self.rounded.fract() == 0.0 || self.rounded.is_infinite()
    }

    fn negated(self) -> Self {
        Self { rounded: -self.rounded, whole: self.whole.map(i128::saturating_neg) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.whole {
            Some(whole) => whole.fmt(f),
            None => write!(f, "{:?}", self.rounded),
        }
    }
}

/// A lower bound; the greater of two is the stricter.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Bound {
    at: Number,
    exclusive: bool,
}

impl Bound {
    /// The same bound for whole numbers, as an inclusive one.
    fn on_integers(self) -> Self {
        let at = match self.at.whole {
            Some(whole) => Number::whole(whole.saturating_add(self.exclusive.into())),
            None => Number::float(self.at.rounded.ceil()),
        };
        Self { at, exclusive: false }
    }
}

/// An interval. The upper bound is kept as a lower bound on the negated number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Interval {
    lower: Option<Bound>,
    upper: Option<Bound>,
}

impl Interval {
    pub(super) fn read(schema: &Value) -> Self {
        let bound = |inclusive: &str, exclusive: &str, turn: fn(Number) -> Number| {
            let read =
                |key, exclusive| Some(Bound { at: turn(Number::of(&schema[key])?), exclusive });
            // Draft 4 has a flag where later drafts have a second bound.
            let bound = stricter(read(inclusive, schema[exclusive] == true), read(exclusive, true));
            bound.filter(|bound| bound.at.whole != Some(-MAX_SAFE_INTEGER))
        };
        Self {
            lower: bound("minimum", "exclusiveMinimum", |number| number),
            upper: bound("maximum", "exclusiveMaximum", Number::negated),
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self { lower: stricter(self.lower, other.lower), upper: stricter(self.upper, other.upper) }
    }

    pub(super) fn on_integers(self) -> Self {
        Self {
            lower: self.lower.map(Bound::on_integers),
            upper: self.upper.map(Bound::on_integers),
        }
    }

    pub(super) fn is_empty(self) -> bool {
        let (Some(lower), Some(upper)) = (self.lower, self.upper) else { return false };
        match lower.at.partial_cmp(&upper.at.negated()) {
            Some(Ordering::Equal) => lower.exclusive || upper.exclusive,
            order => order == Some(Ordering::Greater),
        }
    }

    pub(super) fn contains(self, at: Number) -> bool {
        let point = |at| Some(Bound { at, exclusive: false });
        point(at) >= self.lower && point(at.negated()) >= self.upper
    }

    /// Its whole numbers, if there are at most `limit`.
    pub(super) fn few_integers(self, limit: i64) -> Option<impl Iterator<Item = i64>> {
        let Self { lower, upper } = self.on_integers();
        let first = i64::try_from(lower?.at.whole?).ok()?;
        let last = i64::try_from(upper?.at.negated().whole?).ok()?;
        (last.checked_sub(first)? < limit).then_some(first..=last)
    }

    /// The numbers in `self` that `wide` lacks, in words.
    pub(super) fn beyond(self, wide: Self) -> impl Iterator<Item = String> {
        let words = |at: Number, exclusive, side, more| match exclusive {
            true => format!("a number of {at} or {more}"),
            false => format!("a number {side} {at}"),
        };
        let lower = wide.lower.filter(|_| self.lower < wide.lower);
        let upper = wide.upper.filter(|_| self.upper < wide.upper);
        let lower = lower.map(|bound| words(bound.at, bound.exclusive, "below", "less"));
        let upper = upper.map(|bound| words(bound.at.negated(), bound.exclusive, "above", "more"));
        lower.into_iter().chain(upper)
    }
}

fn stricter(a: Option<Bound>, b: Option<Bound>) -> Option<Bound> {
    if a < b { b } else { a }
}

/// How many characters, items or keys there may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Count {
    pub(super) min: usize,
    pub(super) max: usize,
}

impl Default for Count {
    fn default() -> Self {
        Self { min: 0, max: usize::MAX }
    }
}

impl Count {
    pub(super) fn read(min: &Value, max: &Value) -> Self {
        let count = |value: &Value| value.as_f64().map(|count| count as usize);
        Self { min: count(min).unwrap_or(0), max: count(max).unwrap_or(usize::MAX) }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub(super) fn is_empty(self) -> bool {
        self.min > self.max
    }

    pub(super) fn contains(self, count: usize) -> bool {
        (self.min..=self.max).contains(&count)
    }

    /// The counts in `self` that `wide` lacks, as in "a string with more than 5 characters".
    pub(super) fn beyond(self, wide: Self, thing: &str, part: &str) -> Vec<String> {
        let parts = |count| format!("{count} {part}{}", if count == 1 { "" } else { "s" });
        let too_few = (self.min < wide.min).then(|| match wide.min {
            1 => format!("{thing} that is empty"),
            min => format!("{thing} with fewer than {}", parts(min)),
        });
        let too_many =
            (self.max > wide.max).then(|| format!("{thing} with more than {}", parts(wide.max)));
        too_few.into_iter().chain(too_many).collect()
    }
}
