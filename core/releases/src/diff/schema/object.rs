//! Objects, where "declared" matters as much as "valid".
//!
//! An open object that lists its properties is taken to carry no others under names that the other
//! version declares. Without that, every new optional argument would be a breaking change.

use serde_json::json;

use super::{
    Bounded, Comparison, Flow, Gap, JsonType, Node, Shape,
    admit::Fit,
    gap::{Problem, Segment},
    number::Count,
    shape::Keys,
};

/// How many required fields are looked at for one that tells a union's branches apart.
const MAX_SPLITS: usize = 32;

impl<'a> Shape<'a> {
    pub(super) fn key_patterns(&self) -> impl Iterator<Item = &'a str> {
        self.other_keys.iter().filter_map(|other| match other.keys {
            Keys::Matching(pattern) => Some(pattern),
            Keys::MatchingNoneOf(_) => None,
        })
    }

    /// An object whose keys are the sender's choice. A tool that declares no arguments has none.
    fn is_free_form(&self) -> bool {
        self.properties.is_empty() && !self.is_call
    }

    /// What holds for the keys that match `pattern`, or for those that match no pattern at all.
    fn other_values(&self, pattern: Option<&str>) -> Node<'a> {
        let applicable = self.other_keys.iter().filter(|other| match other.keys {
            Keys::Matching(own) => pattern == Some(own),
            Keys::MatchingNoneOf(_) => pattern.is_none(),
        });
        applicable.fold(Node::default(), |all, other| all.and(&other.node))
    }
}

impl<'a> Comparison<'a> {
    /// What a value under `name` must fit.
    pub(super) fn property(&mut self, shape: &Shape<'a>, name: &str) -> Bounded<Node<'a>> {
        if let Some(node) = shape.properties.get(name) {
            return Ok(node.clone());
        }
        let mut node = Node::default();
        for other in &shape.other_keys {
            let applies = match &other.keys {
                Keys::Matching(pattern) => self.matches(pattern, name)?,
                Keys::MatchingNoneOf(patterns) => !self.matches_any(patterns, name)?,
            };
            if applies {
                node = node.and(&other.node);
            }
        }
        Ok(node)
    }

    /// What a sender that keeps to `shape` may put under `name`; `None` if it sends no such key.
    pub(crate) fn sent_as(&mut self, shape: &Shape<'a>, name: &str) -> Bounded<Option<Node<'a>>> {
        let node = self.property(shape, name)?;
        let named = shape.required.contains(name) || self.declares(shape, name)?;
        let sent = named || !node.is_anything() || shape.is_free_form();
        Ok((sent && !node.is_nothing()).then_some(node))
    }

    fn declares(&mut self, shape: &Shape<'a>, name: &str) -> Bounded<bool> {
        let patterns: Vec<_> = shape.key_patterns().collect();
        Ok(shape.properties.contains_key(name) || self.matches_any(&patterns, name)?)
    }

    fn matches_any(&mut self, patterns: &[&str], name: &str) -> Bounded<bool> {
        patterns.iter().try_fold(false, |any, pattern| Ok(any || self.matches(pattern, name)?))
    }

    pub(super) fn object_gaps(
        &mut self,
        narrow: &Shape<'a>,
        wide: &Shape<'a>,
    ) -> Bounded<Vec<Gap>> {
        let mut gaps = Vec::new();
        let at = |name: &str, problem: Problem| {
            Gap::from(problem).inside(Segment::Property(name.into()))
        };
        let mut names = narrow.properties.keys().copied().collect::<indexmap::IndexSet<_>>();
        names.extend(narrow.required.iter().chain(wide.properties.keys()));
        let must_declare =
            self.flow == Flow::Arguments && (wide.lists_properties || narrow.is_call);
        let mut sent_count = 0;
        for name in names {
            self.spend(1)?;
            let Some(sent) = self.sent_as(narrow, name)? else { continue };
            sent_count += 1;
            if must_declare && narrow.properties.contains_key(name) && !self.declares(wide, name)? {
                gaps.push(at(name, Problem::Undeclared));
            } else if self.fits(&json!(name), &narrow.key_names)? != Fit::No {
                let accepted = match self.fits(&json!(name), &wide.key_names)? {
                    Fit::Yes => self.property(wide, name)?,
                    _ => Node::nothing(),
                };
                gaps.extend(self.gaps_at(Segment::Property(name.into()), &sent, &accepted)?);
            }
        }
        let required = wide.required.difference(&narrow.required);
        gaps.extend(required.map(|name| at(name, Problem::Required)));
        for pair @ (key, needed) in &wide.dependents {
            let kept = narrow.dependents.contains(pair) || narrow.required.contains(needed);
            if !kept && self.sent_as(narrow, key)?.is_some() {
                gaps.push(Gap::lost(format!("an object with `{key}` and without `{needed}`")));
            }
        }

        let others = self.other_keys_sent(narrow);
        let max = if others.is_empty() { sent_count } else { usize::MAX };
        let count = narrow.key_count.and(Count { min: narrow.required.len(), max });
        gaps.extend(count.beyond(wide.key_count, "an object", "key").into_iter().map(Gap::lost));
        if !others.is_empty() {
            gaps.extend(self.other_key_gaps(narrow, &others, wide)?);
        }
        Ok(gaps)
    }

    /// The groups of unnamed keys that may be sent: those of each pattern, and the rest.
    fn other_keys_sent(&self, shape: &Shape<'a>) -> Vec<Option<&'a str>> {
        // A result has to pass the old schema whatever it holds, so an open one counts as open.
        let sends_rest = self.flow == Flow::Results
            || shape.is_free_form()
            || !shape.other_values(None).is_anything();
        let groups = shape.key_patterns().map(Some).chain(sends_rest.then_some(None));
        groups.filter(|group| !shape.other_values(*group).is_nothing()).collect()
    }

    fn other_key_gaps(
        &mut self,
        narrow: &Shape<'a>,
        groups: &[Option<&'a str>],
        wide: &Shape<'a>,
    ) -> Bounded<Vec<Gap>> {
        let mut gaps = Vec::new();
        for rule in &wide.other_keys {
            let affected = |group: &&Option<&str>| match &rule.keys {
                Keys::Matching(pattern) if narrow.key_patterns().any(|own| own == *pattern) => {
                    **group == Some(*pattern)
                }
                Keys::Matching(_) => true,
                Keys::MatchingNoneOf(spared) => group.is_none_or(|own| !spared.contains(&own)),
            };
            for group in groups.iter().filter(affected) {
                let sent = narrow.other_values(*group);
                gaps.extend(match rule.node.is_nothing() {
                    true => vec![Gap::lost("an object with undeclared keys")],
                    false => self.gaps_at(Segment::OtherKeys, &sent, &rule.node)?,
                });
            }
        }
        if !wide.key_names.is_anything() && !self.same_nodes(&narrow.key_names, &wide.key_names)? {
            let names = narrow.key_names.and(&Node::any_of([Shape::of_kind(JsonType::String)]));
            if !self.gaps(&names, &wide.key_names)?.is_empty() {
                gaps.push(Gap::lost("an object with keys that `propertyNames` rules out"));
            }
        }
        Ok(gaps)
    }

    /// One object for each value of a required field with few of them, which is how a flat object
    /// fits a union that is told apart by that field.
    pub(super) fn split_cases(&mut self, shape: &Shape<'a>) -> Bounded<Option<Vec<Shape<'a>>>> {
        'fields: for name in shape.required.iter().take(MAX_SPLITS) {
            let node = self.property(shape, name)?;
            let mut values = Vec::new();
            for alternative in self.alternatives(&node)?.iter() {
                let (listed, unlisted) = self.members(alternative)?;
                if !unlisted.is_empty() {
                    continue 'fields;
                }
                values.extend(listed);
            }
            if values.len() > 1 {
                self.spend(values.len() * shape.properties.len())?;
                let case = |value| {
                    let mut case = shape.clone();
                    case.properties.insert(name, Node::any_of([Shape::of_values([value])]));
                    case
                };
                return Ok(Some(values.into_iter().map(case).collect()));
            }
        }
        Ok(None)
    }
}
