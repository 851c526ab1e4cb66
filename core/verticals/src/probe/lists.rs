//! Reading every page of a list.

use std::collections::HashSet;

use portico_protocol::{Method, Object, VerticalError, code};
use serde_json::Value;

use super::{Asker, says_there_is_none, spend};
use crate::incoming::garbled;

const MAX_PAGES: usize = 1000;
const MAX_ENTRIES: usize = 20_000;

impl Asker<'_> {
    /// The whole list, or none of it.
    pub(super) async fn list(
        &self,
        method: Method,
        key: &str,
    ) -> Result<Vec<Value>, VerticalError> {
        let mut entries = Vec::new();
        let mut cursors = HashSet::new();
        let mut params = Object::new();
        let mut bytes = 0;
        loop {
            // MCP allows "" as a cursor, but some servers write it for "no more". They show that by
            // refusing it or by starting over.
            let may_be_past_the_end = has_empty_cursor(&params, "cursor");
            // Servers that declare a capability do not always have each of its lists.
            let may_be_missing = cursors.is_empty() && method != Method::ListTools;
            let mut page = match self.ask(method, params).await {
                Err(error) if may_be_missing && says_there_is_none(&error) => return Ok(entries),
                Err(VerticalError::Rpc(error))
                    if (error.code == code::METHOD_NOT_FOUND && cursors.is_empty())
                        || (error.code == code::INVALID_PARAMS && may_be_past_the_end) =>
                {
                    return Ok(entries);
                }
                page => page?,
            };
            spend(&mut bytes, &page)?;
            let more = match page.get_mut(key).map(Value::take) {
                Some(Value::Array(more)) => more,
                // How Go writes an empty list.
                Some(Value::Null) => Vec::new(),
                None if may_be_missing => Vec::new(),
                _ => return Err(garbled(&format!("its result has no {key:?} array"))),
            };
            let starts_over = match more.first() {
                Some(first) => entries.first() == Some(first),
                None => has_empty_cursor(&page, "nextCursor"),
            };
            if may_be_past_the_end && starts_over {
                return Ok(entries);
            }
            entries.extend(more);
            if entries.len() > MAX_ENTRIES {
                return Err(garbled(&format!("it lists more than {MAX_ENTRIES} entries")));
            }
            let cursor = match page.get_mut("nextCursor").map(Value::take) {
                None | Some(Value::Null) => return Ok(entries),
                Some(cursor) => cursor,
            };
            if !cursors.insert(cursor.clone()) {
                return Err(garbled("its pages repeat a cursor, so they never end"));
            }
            if cursors.len() >= MAX_PAGES {
                return Err(garbled(&format!("it has more than {MAX_PAGES} pages")));
            }
            params = Object::from_iter([("cursor".to_owned(), cursor)]);
        }
    }
}

fn has_empty_cursor(object: &Object, key: &str) -> bool {
    object.get(key).is_some_and(|cursor| cursor == "")
}
