use std::ops::Not;

use serde::{Deserialize, Serialize};

/// What has been switched off, and whether by a team. A team can undo only its own doing.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Switches {
    /// The message to callers. It stays listed.
    pub suspended: Option<String>,
    /// Neither listed nor callable.
    pub retired: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub suspended_by_team: bool,
    #[serde(skip_serializing_if = "Not::not")]
    pub retired_by_team: bool,
}

impl Switches {
    pub fn suspend(&mut self, message: &str, by_team: bool) {
        (self.suspended, self.suspended_by_team) = (Some(message.into()), by_team);
    }

    pub fn retire(&mut self, by_team: bool) {
        (self.retired, self.retired_by_team) = (true, by_team);
    }

    pub fn operators_suspension(&self) -> Option<&str> {
        self.suspended.as_deref().filter(|_| !self.suspended_by_team)
    }

    pub fn is_retired_by_operator(&self) -> bool {
        self.retired && !self.retired_by_team
    }

    /// Adds what holds for another name of the same tool. An operator's word outranks a team's.
    pub(super) fn merge(&mut self, other: &Self) {
        if let Some(message) =
            other.suspended.as_ref().filter(|_| self.operators_suspension().is_none())
        {
            self.suspend(message, other.suspended_by_team);
        }
        if other.retired && !self.is_retired_by_operator() {
            self.retire(other.retired_by_team);
        }
    }
}
