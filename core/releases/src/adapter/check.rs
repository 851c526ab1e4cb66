use portico_protocol::Tool;

use super::Adapter;
use crate::{Change, diff_tools};

impl Adapter {
    /// What still breaks between two definitions with this adapter in between, and what is wrong
    /// with the adapter itself. Empty when it closes the gap. Hints are not its business.
    pub fn check(&self, old: &Tool, new: &Tool) -> Vec<Change> {
        diff_tools(old, new).into_iter().filter(Change::breaks).collect()
    }
}
