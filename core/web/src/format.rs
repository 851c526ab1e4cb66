//! Numbers, times and links, written the same way on every page. All times are UTC.

use std::fmt::Display;

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// Stands where nothing was measured.
const NOTHING: &str = "–";

/// A whole number as `12,345`.
pub fn count(number: impl Display) -> String {
    let mut digits = number.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// `1 call`, `2 calls`
pub fn counted(number: impl Display, noun: &str) -> String {
    let number = count(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// `format` of a figure that may be missing.
pub fn or_dash(figure: &Option<f64>, format: fn(f64) -> String) -> String {
    figure.map_or_else(|| NOTHING.into(), format)
}

/// `part` of `whole` as a percentage.
pub fn share(part: &usize, whole: &usize) -> String {
    or_dash(&(*whole > 0).then(|| *part as f64 / *whole as f64), percent)
}

/// A share from 0 to 1. One that is not zero never reads as zero.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 0.1 => "<0.1%".into(),
        percent @ 10.0..99.5 => format!("{percent:.0}%"),
        percent => format!("{}%", (percent * 10.0).round() / 10.0),
    }
}

/// `0.4 ms`, `120 ms`, `1.25 s`
pub fn millis(millis: f64) -> String {
    match millis {
        ..9.95 if millis.fract() != 0.0 => format!("{millis:.1} ms"),
        ..999.5 => format!("{millis:.0} ms"),
        _ => format!("{} s", (millis / 10.0).round() / 100.0),
    }
}

/// `25 Dec 2026, 06:48:18 UTC`
pub fn date_time(time: Timestamp) -> String {
    time.strftime("%-d %b %Y, %H:%M:%S UTC").to_string()
}

/// The time of day, with the date unless it is today's.
pub fn clock(time: Timestamp) -> String {
    let day = |time: Timestamp| time.as_second().div_euclid(86_400);
    let today = day(time) == day(Timestamp::now());
    time.strftime(if today { "%H:%M:%S" } else { "%-d %b %H:%M:%S" }).to_string()
}

/// `06:48`
pub fn minute(time: Timestamp) -> String {
    time.strftime("%H:%M").to_string()
}

/// `5 min ago`
pub fn ago(time: Timestamp) -> String {
    match Timestamp::now().as_second() - time.as_second() {
        ..5 => "just now".into(),
        seconds @ ..60 => format!("{seconds} s ago"),
        seconds @ ..3600 => format!("{} min ago", seconds / 60),
        seconds @ ..172_800 => format!("{} h ago", seconds / 3600),
        seconds => format!("{} days ago", seconds / 86_400),
    }
}

/// An object on one line, without the braces and quotes: `city: Berlin, adults: 2`.
pub fn json_gist(value: &Value) -> String {
    let Some(object) = value.as_object() else { return value.to_string() };
    let entries = object.iter().map(|(key, value)| match value {
        Value::String(text) => format!("{key}: {text}"),
        other => format!("{key}: {other}"),
    });
    entries.collect::<Vec<_>>().join(", ")
}

/// The start of a text that may have any length.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

pub fn vertical_page(vertical: &str) -> String {
    format!("/dashboard/verticals/{}", url_part(vertical))
}

/// Text as one path segment or query value.
pub fn url_part(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_and_never_hide_a_failure() {
        assert_eq!([0, 999, 1_002_030].map(count), ["0", "999", "1,002,030"]);
        assert_eq!(
            [0.0, 0.0001, 0.025, 0.5, 0.998, 1.0].map(percent),
            ["0%", "<0.1%", "2.5%", "50%", "99.8%", "100%"]
        );
        assert_eq!(
            [0.42, 5.0, 120.4, 999.9, 1250.0].map(millis),
            ["0.4 ms", "5 ms", "120 ms", "1 s", "1.25 s"]
        );
    }
}
