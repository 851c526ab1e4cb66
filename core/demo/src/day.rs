//! Calendar days, and the time between two.

use std::{fmt, str::FromStr};

use jiff::civil::{Date, DateTime};
use portico::ToolError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

// Four-digit years below 9000 only, so that adding a trip's length cannot overflow.
#[derive(Clone, Copy, Deserialize, JsonSchema, Serialize)]
#[serde(try_from = "String")]
#[schemars(!try_from, extend("format" = "date"))]
pub(crate) struct Day(#[schemars(with = "String")] pub(crate) Date);

#[derive(Debug, thiserror::Error)]
#[error("not a calendar date. Write it as YYYY-MM-DD, such as 2026-07-10.")]
pub(crate) struct NotADay;

impl FromStr for Day {
    type Err = NotADay;

    fn from_str(text: &str) -> Result<Self, NotADay> {
        let date = text.trim().parse().ok();
        date.filter(|date: &Date| (1000..9000).contains(&date.year())).map(Self).ok_or(NotADay)
    }
}

impl TryFrom<String> for Day {
    type Error = NotADay;

    fn try_from(text: String) -> Result<Self, NotADay> {
        text.parse()
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The days between two arguments, each given with its name. They may be the same day.
pub(crate) fn days(
    (start, first): (&str, Day),
    (end, last): (&str, Day),
) -> Result<u32, ToolError> {
    let days = u32::try_from((last.0 - first.0).get_days());
    days.map_err(|_| ToolError::new(format!("{end} cannot be before {start}.")))
}

/// The length of a stay, which is at least one night.
pub(crate) fn nights(check_in: Day, check_out: Day) -> Result<u32, ToolError> {
    match days(("checkIn", check_in), ("checkOut", check_out))? {
        0 => Err(ToolError::new("checkOut must be at least one day after checkIn.")),
        nights => Ok(nights),
    }
}

/// A local time, as results write it.
pub(crate) fn clock(time: DateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M").to_string()
}
