use std::collections::BTreeSet;

use portico_protocol::{Tool, User};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

type Scopes = BTreeSet<String>;
/// Met by a user who holds all the scopes of any one alternative.
type Demand = Vec<Scopes>;

/// What a caller must have signed in for: all of these demands. With none, anyone may call.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(transparent)]
pub struct SignIn(Vec<Demand>);

impl SignIn {
    /// With no scopes, any signed-in user will do.
    pub fn with_scopes(scopes: &[String]) -> Self {
        Self(vec![vec![scopes.iter().cloned().collect()]])
    }

    /// What a tool's `securitySchemes` ask for, in either place.
    pub fn declared_by(tool: &Tool) -> Self {
        let places = [&tool.0["securitySchemes"], &tool.0["_meta"]["securitySchemes"]];
        let mut lists = places.into_iter().filter_map(Value::as_array);
        let schemes = lists.find(|it| !it.is_empty()).map_or(&[][..], Vec::as_slice);
        if schemes.is_empty() || schemes.iter().any(|scheme| scheme["type"] == "noauth") {
            return Self::default();
        }
        let scopes = |scheme: &Value| {
            let listed = scheme["scopes"].as_array().into_iter().flatten();
            listed.filter_map(Value::as_str).map(String::from).collect()
        };
        Self(vec![schemes.iter().map(scopes).collect()])
    }

    pub fn is_open(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the demands of `other`.
    pub fn require(&mut self, other: &Self) {
        for demand in &other.0 {
            if !self.0.iter().any(|own| implies(own, demand)) {
                self.0.retain(|own| !implies(demand, own));
                self.0.push(demand.clone());
            }
        }
    }

    /// Whether every caller who meets this also meets `other`.
    pub fn implies(&self, other: &Self) -> bool {
        other.0.iter().all(|demand| self.0.iter().any(|own| implies(own, demand)))
    }

    pub fn admits(&self, user: Option<&User>) -> bool {
        let holds = |user: &User, scopes: &Scopes| scopes.iter().all(|it| user.holds(it));
        let meets = |demand: &Demand| {
            user.is_some_and(|user| demand.iter().any(|scopes| holds(user, scopes)))
        };
        self.0.iter().all(meets)
    }

    /// The scopes to ask a user for, so that they are admitted.
    pub fn scopes(&self) -> Vec<&str> {
        let first = self.0.iter().filter_map(|demand| demand.first()).flatten();
        first.map(String::as_str).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// As `securitySchemes`, with `also` in each.
    pub(crate) fn schemes_with(&self, also: &[String]) -> Value {
        let alone = vec![Scopes::new()];
        let scheme = |scopes: &Scopes| {
            let own = scopes.iter().filter(|scope| !also.contains(scope));
            json!({"type": "oauth2", "scopes": also.iter().chain(own).collect::<Vec<_>>()})
        };
        self.0.first().unwrap_or(&alone).iter().map(scheme).collect()
    }
}

fn implies(strict: &Demand, lax: &Demand) -> bool {
    strict.iter().all(|held| lax.iter().any(|asked| asked.is_subset(held)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn any_of(alternatives: &[&[&str]]) -> SignIn {
        let scheme = |scopes| json!({"type": "oauth2", "scopes": scopes});
        let schemes: Value = alternatives.iter().map(scheme).collect();
        SignIn::declared_by(&Tool(json!({"securitySchemes": schemes})))
    }

    #[test]
    fn fewer_scopes_and_more_alternatives_are_laxer() {
        let strictest_first =
            [any_of(&[&["a", "b"]]), any_of(&[&["a"]]), any_of(&[&["a"], &["c"]]), any_of(&[&[]])];
        for (index, strict) in strictest_first.iter().enumerate() {
            for lax in strictest_first[index + 1..].iter().chain([&SignIn::default()]) {
                assert!(strict.implies(lax) && !lax.implies(strict), "{strict:?} {lax:?}");
            }
        }
    }

    #[test]
    fn an_empty_list_in_one_place_does_not_hide_the_other() {
        let meta = json!({"securitySchemes": [{"type": "oauth2", "scopes": ["a"]}]});
        let tool = Tool(json!({"securitySchemes": [], "_meta": meta}));
        assert_eq!(SignIn::declared_by(&tool).scopes(), ["a"]);
    }

    #[test]
    fn other_scopes_add_to_the_earlier_ones() {
        let mut required = any_of(&[&["a"]]);
        required.require(&any_of(&[&["b"]]));
        required.require(&any_of(&[&[]]));
        assert_eq!(required.scopes(), ["a", "b"]);
        assert!(!any_of(&[&["b"]]).implies(&required));
    }
}
