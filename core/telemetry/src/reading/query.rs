//! Filters as people type them, in a URL or on the command line.

use super::time;
use crate::table::CallQuery;
use jiff::Timestamp;
use portico_protocol::CallStatus;

#[derive(Debug, thiserror::Error)]
#[error("`{name}` must be {expected}")]
pub struct QueryError {
    pub name: String,
    expected: &'static str,
}

/// Reads `limit`, `cursor`, `after`, `id`, `since`, `until`, `vertical`, `tool`, `status`,
/// `field` and `conversation`. Other names are skipped, and so are empty values, which a form sends.
pub fn parse_query<'a>(
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<CallQuery, QueryError> {
    const TIME: &str = "a time in UTC such as 17:31, 2026-06-01 or 2026-06-01T12:00:00Z, or an age such as 15m or 7d";
    let mut query = CallQuery::default();
    for (name, value) in pairs {
        let value = value.trim();
        let must_be = |expected| QueryError { name: name.into(), expected };
        let time = || time::parse(value, Timestamp::now()).ok_or_else(|| must_be(TIME));
        match name {
            _ if value.is_empty() => {}
            "limit" => {
                let limit = value.parse::<usize>().ok().filter(|limit| *limit > 0);
                query.limit = limit.ok_or_else(|| must_be("a whole number from 1 to 1000"))?;
                query.limit = query.limit.min(CallQuery::MAX_LIMIT);
            }
            "cursor" => {
                let cursor = value.parse().map_err(|_| must_be("the `next` of an earlier page"))?;
                query.cursor = Some(cursor);
            }
            "after" => {
                let after = value.parse().map_err(|_| must_be("the `previous` of a page"))?;
                query.after = Some(after);
            }
            "user" => return Err(must_be("left out: only `portico logs --user` finds a user")),
            "since" => query.since = Some(time()?.0),
            "until" => query.until = Some(time()?.1),
            "status" => {
                query.status = Some(match value.to_ascii_lowercase().as_str() {
                    "ok" => CallStatus::Ok,
                    "error" => CallStatus::Error,
                    "blocked" => CallStatus::Blocked,
                    _ => return Err(must_be("ok, error or blocked")),
                });
            }
            "id" => query.id = Some(value.into()),
            "vertical" => query.vertical = Some(value.into()),
            "tool" => query.tool = Some(value.into()),
            "field" => query.field = Some(value.into()),
            "conversation" => query.conversation = Some(value.into()),
            _ => {}
        }
    }
    Ok(query)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_value_names_its_filter() {
        for name in ["limit", "cursor", "after", "since", "until", "status"] {
            assert_eq!(parse_query([(name, "nonsense")]).unwrap_err().name, name);
            assert_eq!(parse_query([(name, "")]).unwrap(), CallQuery::default());
        }
        assert_eq!(parse_query([("limit", "5000")]).unwrap().limit, 1000);
    }
}
