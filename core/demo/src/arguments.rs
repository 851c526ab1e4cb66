//! Reading a call's arguments, once they are known to fit the tool's input schema.

use jiff::civil::{Date, DateTime};
use serde_json::Value;

/// Why a call that fits the schema still cannot be answered. The model reads the text.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    #[error("{field} is not a calendar date. Write it as YYYY-MM-DD, such as 2026-07-10.")]
    NotADate { field: &'static str },
    #[error("{end} must be at least one day after {start}.")]
    NoNight { start: &'static str, end: &'static str },
    #[error("{end} cannot be before {start}.")]
    EndsBeforeStart { start: &'static str, end: &'static str },
    #[error("{field} names no place. Give a city or region, such as Berlin.")]
    NotAPlace { field: &'static str },
    #[error("This {field} does not exist. Use one that the search returned.")]
    UnknownId { field: &'static str },
    #[error("{0}")]
    Other(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a>(pub(crate) &'a Value);

impl<'a> Arguments<'a> {
    /// Empty when absent.
    pub(crate) fn text(self, field: &str) -> &'a str {
        self.0[field].as_str().unwrap_or_default().trim()
    }

    pub(crate) fn count(self, field: &str) -> Option<u32> {
        // JSON Schema takes 2.0 for an integer, and some models send it so.
        self.0[field].as_f64().map(|count| count as u32)
    }

    pub(crate) fn date(self, field: &'static str) -> Result<Date, ToolError> {
        parse_date(self.text(field)).ok_or(ToolError::NotADate { field })
    }

    /// Two dates in order, which may be the same day.
    pub(crate) fn span(self, start: &'static str, end: &'static str) -> Result<Period, ToolError> {
        let (first, last) = (self.date(start)?, self.date(end)?);
        let days = u32::try_from((last - first).get_days());
        Ok(Period { first, last, days: days.or(Err(ToolError::EndsBeforeStart { start, end }))? })
    }

    /// Two dates with at least one night between them.
    pub(crate) fn stay(self, start: &'static str, end: &'static str) -> Result<Period, ToolError> {
        let period = self.span(start, end)?;
        if period.days == 0 { Err(ToolError::NoNight { start, end }) } else { Ok(period) }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Period {
    pub(crate) first: Date,
    pub(crate) last: Date,
    pub(crate) days: u32,
}

impl Period {
    pub(crate) fn cost(self, per_day: u32) -> u64 {
        u64::from(per_day) * u64::from(self.days)
    }
}

/// Four-digit years below 9000 only, so that adding a trip's length cannot overflow.
pub(crate) fn parse_date(text: &str) -> Option<Date> {
    text.parse().ok().filter(|date: &Date| (1000..9000).contains(&date.year()))
}

/// A local time, as results write it.
pub(crate) fn clock(time: DateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M").to_string()
}
