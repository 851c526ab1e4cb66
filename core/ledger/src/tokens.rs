//! The list of named tokens. A token holds for as long as it is on it.

use std::collections::HashMap;

use jiff::Timestamp;
use portico_protocol::{Access, TokenId, VerticalId};
use serde::{Deserialize, Serialize};

use crate::{
    Action, Actor, Error, Ledger, Reader, Refusal,
    model::{
        State, Transaction,
        audit::{Event, some_of},
    },
};

/// They are kept in the pointer, which every instance rereads.
const MAX_TOKENS: usize = 500;
const MAX_NAME_CHARS: usize = 64;

/// All but the token itself, which is kept nowhere.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NamedToken {
    pub name: String,
    pub id: TokenId,
    /// Empty for all of them.
    pub verticals: Vec<VerticalId>,
    pub write: bool,
    pub created: Timestamp,
    pub expires: Timestamp,
}

impl NamedToken {
    pub fn access(&self) -> Access {
        if self.verticals.is_empty() {
            Access::Reviewer
        } else {
            Access::Team(self.verticals.clone())
        }
    }

    /// One for each vertical, so that each team finds it in its own trail.
    fn events(&self, action: Action, summary: &str) -> Vec<Event> {
        let verticals = self.verticals.iter().cloned().map(Some);
        let verticals = verticals.chain(self.verticals.is_empty().then_some(None));
        verticals.map(|vertical| Event { action, vertical, summary: summary.into() }).collect()
    }
}

impl Reader {
    /// Those that are not revoked. One that has expired goes when the next is made.
    pub async fn tokens(&self) -> Result<Vec<NamedToken>, Error> {
        Ok(self.head().await?.map(|head| head.tokens).unwrap_or_default())
    }
}

impl Ledger {
    pub async fn add_token(&self, token: &NamedToken, actor: &Actor) -> Result<(), Error> {
        let name = &token.name;
        let is_fit = (1..=MAX_NAME_CHARS).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.@".contains(c));
        if !is_fit || [Actor::SCHEDULE, Actor::DEPLOY].contains(&name.as_str()) {
            return Err(Refusal::UnfitTokenName.into());
        }
        let edit = |state: &mut State, transaction: &Transaction<'_>| {
            let tokens = &mut state.head.tokens;
            tokens.retain(|token| token.expires > transaction.now);
            if tokens.iter().any(|other| other.name == *name) {
                return Err(Refusal::TokenNameTaken(name.clone()).into());
            }
            if tokens.len() >= MAX_TOKENS {
                return Err(Refusal::TooManyTokens(MAX_TOKENS).into());
            }
            tokens.push(token.clone());
            let may = if token.write { "read and write" } else { "read" };
            let summary = format!("made the token {name}, which may {may} until {}", token.expires);
            Ok(token.events(Action::Token, &summary))
        };
        self.change(actor, false, &HashMap::new(), edit).await.map(drop)
    }

    pub async fn revoke_token(&self, name: &str, actor: &Actor) -> Result<(), Error> {
        let edit = |state: &mut State, _: &Transaction<'_>| {
            let tokens = &mut state.head.tokens;
            let Some(place) = tokens.iter().position(|token| token.name == name) else {
                let known = some_of(tokens.iter().map(|token| &token.name));
                let known = if known.is_empty() { "none".into() } else { known };
                return Err(Refusal::UnknownToken { name: name.into(), known }.into());
            };
            Ok(tokens.remove(place).events(Action::Revoke, &format!("revoked the token {name}")))
        };
        self.change(actor, false, &HashMap::new(), edit).await.map(drop)
    }
}
