//! List-changed notices, for transports that stay open.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use portico_protocol::json;
use portico_releases::ServedVertical;
use serde_json::{Value, json};

use super::{index::Index, indexes::Indexes};
use crate::Context;

/// The source itself rereads the store no more often than its own TTL.
const LOOK_EVERY: Duration = Duration::from_millis(250);
const NOTICES: [&str; 3] = [
    "notifications/tools/list_changed",
    "notifications/prompts/list_changed",
    "notifications/resources/list_changed",
];

/// Follows the lists that one connection sees.
pub struct Watch<'a> {
    indexes: &'a Indexes,
    context: &'a Context,
    index: Option<Arc<Index>>,
    /// A hash of each list, in the order of [`NOTICES`]: as it is, and as the client last heard.
    current: [String; 3],
    announced: [String; 3],
}

impl<'a> Watch<'a> {
    pub(crate) async fn new(indexes: &'a Indexes, context: &'a Context) -> Self {
        let mut watch = Self {
            indexes,
            context,
            index: None,
            current: Default::default(),
            announced: Default::default(),
        };
        watch.look().await;
        watch.announced = watch.current.clone();
        watch
    }

    /// Waits until a list has changed, and gives the notification to send. Cancelling it loses none.
    pub async fn next_notice(&mut self) -> Bytes {
        loop {
            if let Some(list) =
                (0..NOTICES.len()).find(|&list| self.current[list] != self.announced[list])
            {
                self.announced[list] = self.current[list].clone();
                return json::to_bytes(&json!({"jsonrpc": "2.0", "method": NOTICES[list]})).into();
            }
            tokio::time::sleep(LOOK_EVERY).await;
            self.look().await;
        }
    }

    async fn look(&mut self) {
        let Ok(index) = self.indexes.index_for(self.context).await else { return };
        if self.index.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, &index)) {
            return;
        }
        let verticals: Vec<_> = index
            .resolve_scope(&self.context.scopes)
            .into_iter()
            .flat_map(|scope| index.verticals(scope))
            .collect();
        let each = || verticals.iter().copied();
        let lists: [Vec<&Value>; 3] = [
            each().flat_map(ServedVertical::tools).map(|tool| &tool.definition.0).collect(),
            each().flat_map(ServedVertical::prompts).map(|prompt| &prompt.definition).collect(),
            each()
                .flat_map(|served| served.resources().chain(served.templates()))
                .map(|resource| &resource.definition)
                .collect(),
        ];
        self.current = lists.map(|list| json::content_hash(&list));
        self.index = Some(index);
    }
}
