//! Filters as people type them, in a URL or on the command line.

use crate::table::CallQuery;
use jiff::{Span, SpanRelativeTo, Timestamp, civil::DateTime, tz::TimeZone};
use portico_protocol::CallStatus;

#[derive(Debug, thiserror::Error)]
#[error("`{name}` must be {expected}")]
pub struct QueryError {
    pub name: String,
    expected: &'static str,
}

/// Reads `limit`, `cursor`, `id`, `since`, `until`, `vertical`, `tool`, `status` and
/// `conversation`. Other names are skipped, and so are empty values, which a form sends.
pub fn parse_query<'a>(
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<CallQuery, QueryError> {
    const TIME: &str =
        "a time such as 2026-06-01T12:00:00Z or 2026-06-01, or an age such as 15m or 7d";
    let mut query = CallQuery::default();
    for (name, value) in pairs {
        let value = value.trim();
        let must_be = |expected| QueryError { name: name.into(), expected };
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
            "since" => query.since = Some(time(value, false).ok_or_else(|| must_be(TIME))?),
            "until" => query.until = Some(time(value, true).ok_or_else(|| must_be(TIME))?),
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
            "conversation" => query.conversation = Some(value.into()),
            _ => {}
        }
    }
    Ok(query)
}

/// A time without an offset is in UTC, and a bare date that ends a range includes that day.
fn time(text: &str, ends_range: bool) -> Option<Timestamp> {
    // In a URL, the `+` of an offset arrives as a space.
    let restored = text.rsplit_once(' ').map(|(time, offset)| format!("{time}+{offset}"));
    if let Some(time) = text.parse().ok().or_else(|| restored?.parse().ok()) {
        return Some(time);
    }
    if let Ok(civil) = text.parse::<DateTime>() {
        let civil = if ends_range && !text.contains(':') { civil.end_of_day() } else { civil };
        return TimeZone::UTC.to_timestamp(civil).ok();
    }
    let age = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    Timestamp::now().checked_sub(age.abs()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_however_they_are_typed() {
        for (text, expected) in [
            ("2026-06-01T12:00:00Z", "2026-06-01T12:00:00Z"),
            ("2026-06-01T14:00:00+02:00", "2026-06-01T12:00:00Z"),
            ("2026-06-01T14:00:00 02:00", "2026-06-01T12:00:00Z"),
            ("2026-06-01T12:00", "2026-06-01T12:00:00Z"),
            ("2026-06-01 12:00", "2026-06-01T12:00:00Z"),
            ("2026-06-01", "2026-06-01T00:00:00Z"),
        ] {
            assert_eq!(time(text, false).unwrap().to_string(), expected, "{text}");
        }
        assert_eq!(time("2026-06-01", true).unwrap().to_string(), "2026-06-01T23:59:59.999999999Z");
        let two_days_ago = time("2d", false).unwrap();
        assert_eq!(Timestamp::now().duration_since(two_days_ago).as_hours(), 48);
    }

    #[test]
    fn a_wrong_value_names_its_filter() {
        for name in ["limit", "cursor", "since", "until", "status"] {
            assert_eq!(parse_query([(name, "nonsense")]).unwrap_err().name, name);
            assert_eq!(parse_query([(name, "")]).unwrap(), CallQuery::default());
        }
        assert_eq!(parse_query([("limit", "5000")]).unwrap().limit, 1000);
    }
}
