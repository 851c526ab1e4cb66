//! The states and counts of a [`Status`], in the words that commands and pages share.

use std::fmt;

use portico_conformance::Summary;
use portico_releases::{Calls, Reason};
use portico_telemetry::Health;

use super::{HeldChange, Status, ToolState, VerticalStatus};
use crate::{HistoryEntry, Outage, Publish};

/// A way in which a vertical is not simply up.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Mark {
    Retired,
    Suspended,
    LeftConfig,
    /// Its server cannot be probed.
    Down,
    /// Its calls fail, whatever a probe says.
    Failing,
    Pinned,
    Manual,
    ApproveNew,
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Retired => "retired",
            Self::Suspended => "suspended",
            Self::LeftConfig => "not in the config",
            Self::Down => "down",
            Self::Failing => "failing",
            Self::Pinned => "pinned",
            Self::Manual => "manual",
            Self::ApproveNew => "approve_new",
        })
    }
}

/// A state that lasts until someone runs `command`.
pub struct Remedy {
    pub state: String,
    pub command: String,
}

impl Status {
    pub fn summary(&self) -> Summary {
        self.verticals.iter().fold(Summary::default(), |sum, VerticalStatus { summary, .. }| {
            Summary {
                exposed: sum.exposed + summary.exposed,
                withheld: sum.withheld + summary.withheld,
                errors: sum.errors + summary.errors,
                warnings: sum.warnings + summary.warnings,
                infos: sum.infos + summary.infos,
            }
        })
    }

    /// Calls are newer than the refresh that last looked at them.
    pub fn note_health(&mut self, health: &Health) {
        for status in &mut self.verticals {
            let own = health.verticals.iter().find(|it| it.vertical == status.vertical);
            status.failing = own.and_then(|it| it.condition.failing.as_ref()).map(Outage::of_calls);
        }
    }
}

impl VerticalStatus {
    pub fn marks(&self) -> Vec<Mark> {
        let marks = [
            (self.retired, Mark::Retired),
            (self.suspended.is_some(), Mark::Suspended),
            (self.left_config, Mark::LeftConfig),
            (self.down.is_some(), Mark::Down),
            (self.failing.is_some(), Mark::Failing),
            (self.pinned, Mark::Pinned),
            (self.publish == Publish::Manual, Mark::Manual),
            (self.publish == Publish::ApproveNew, Mark::ApproveNew),
        ];
        marks.into_iter().filter_map(|(is, mark)| is.then_some(mark)).collect()
    }

    /// Each state completes "The vertical is …".
    pub fn remedies(&self) -> Vec<Remedy> {
        let remedy = |state: &str, verb| Remedy {
            state: state.into(),
            command: format!("portico {verb} {}", self.vertical),
        };
        if self.retired {
            return vec![remedy("retired", "resume")];
        }
        let remedies = [
            self.suspended
                .as_ref()
                .map(|message| remedy(&format!("suspended: {message}"), "resume")),
            self.left_config.then(|| remedy("no longer in the config; still listed", "retire")),
            self.pinned.then(|| remedy("pinned by a rollback", "publish")),
        ];
        remedies.into_iter().flatten().collect()
    }

    /// The release that is served. After a rollback it is not the newest.
    pub fn current(&self) -> Option<&HistoryEntry> {
        self.history.iter().find(|entry| !entry.rolled_back)
    }
}

impl ToolState {
    pub fn remedies(&self) -> Vec<Remedy> {
        let resume = |state| Remedy { state, command: self.command("resume") };
        if self.retired {
            return vec![resume("retired".into())];
        }
        let releases: Vec<_> = self.previous.iter().map(|id| id.0.as_str()).collect();
        let adapted = (!releases.is_empty()).then(|| Remedy {
            state: format!("still accepts the calls of {}", releases.join(", ")),
            command: self.command("retire") + " --previous",
        });
        let suspended = self.suspended.as_ref().map(|it| resume(format!("suspended: {it}")));
        suspended.into_iter().chain(adapted).collect()
    }
}

impl HeldChange {
    /// No command can publish it.
    pub fn is_for_the_team(&self) -> bool {
        self.change.reason == Reason::FailsRules
    }

    pub fn refuses_calls(&self) -> bool {
        self.change.calls == Calls::Refused
    }
}
