//! Times as people type them, which includes every way in which the pages write them.

use jiff::{
    SignedDuration, Span, SpanRelativeTo, Timestamp,
    civil::{Date, Time},
    tz::TimeZone,
};

/// The first and the last instant that `text` names: all of its day, minute or second. A time
/// without an offset is in UTC, and one without a date is today's.
pub(super) fn parse(text: &str, now: Timestamp) -> Option<(Timestamp, Timestamp)> {
    let text = Some(text.trim_end_matches("UTC").trim()).filter(|text| !text.is_empty())?;
    let Some(start) = with_offset(text).or_else(|| in_utc(text, now)) else {
        // `17:31:23` is also a way to write a span, and one that nobody means.
        let age = text.parse::<Span>().ok().filter(|_| !text.contains(':'))?;
        let age = age.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        return now.checked_sub(age.abs()).ok().map(|time| (time, time));
    };
    // What follows the hour, as far as an offset.
    let after_hour = text.split_once(':').and_then(|(_, rest)| rest.split([' ', '+', '-']).next());
    let length = match after_hour {
        None => SignedDuration::from_hours(24),
        Some(rest) if rest.contains('.') => return Some((start, start)),
        Some(rest) if rest.contains(':') => SignedDuration::from_secs(1),
        Some(_) => SignedDuration::from_mins(1),
    };
    Some((start, start.checked_add(length - SignedDuration::from_nanos(1)).ok()?))
}

fn with_offset(text: &str) -> Option<Timestamp> {
    // In a URL, the `+` of an offset arrives as a space.
    let restored = text.rsplit_once(' ').map(|(time, offset)| format!("{time}+{offset}"));
    text.parse().ok().or_else(|| restored?.parse().ok())
}

fn in_utc(text: &str, now: Timestamp) -> Option<Timestamp> {
    let (date, time) = match text.rsplit_once([' ', 'T']) {
        _ if !text.contains(':') => (text, "00:00"),
        Some((date, time)) => (date.trim_end_matches([',', ' ']), time),
        None => ("", text),
    };
    let today = TimeZone::UTC.to_datetime(now).date();
    let in_year = |year| Date::strptime("%d %b %Y", format!("{date} {year}")).ok();
    let date = match date {
        "" => Some(today),
        _ => (date.parse().or_else(|_| Date::strptime("%d %b %Y", date)).ok())
            .or_else(|| in_year(today.year()).filter(|date| *date <= today))
            .or_else(|| in_year(today.year() - 1)),
    };
    let time: Time = time.parse().or_else(|_| format!("0{time}").parse()).ok()?;
    TimeZone::UTC.to_timestamp(date?.to_datetime(time)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_covers_all_of_what_was_typed() {
        let now = "2026-06-03T18:00:00Z".parse().unwrap();
        for (text, first, last) in [
            ("2026-06-01T12:00:00Z", "2026-06-01T12:00:00", "12:00:00.999"),
            ("2026-06-01T12:00:00.250Z", "2026-06-01T12:00:00", "12:00:00.250"),
            ("2026-06-01T14:00:00+02:00", "2026-06-01T12:00:00", "12:00:00.999"),
            ("2026-06-01T14:00 02:00", "2026-06-01T12:00:00", "12:00:59.999"),
            ("2026-06-01T12:00", "2026-06-01T12:00:00", "12:00:59.999"),
            ("2026-06-01 12:00", "2026-06-01T12:00:00", "12:00:59.999"),
            ("2026-06-01", "2026-06-01T00:00:00", "23:59:59.999"),
            ("17:31:23", "2026-06-03T17:31:23", "17:31:23.999"),
            ("7:31 UTC", "2026-06-03T07:31:00", "07:31:59.999"),
            ("1 Jun 06:48:18", "2026-06-01T06:48:18", "06:48:18.999"),
            ("25 Dec 06:48:18", "2025-12-25T06:48:18", "06:48:18.999"),
            ("25 Dec 2024, 06:48:18 UTC", "2024-12-25T06:48:18", "06:48:18.999"),
            ("2d", "2026-06-01T18:00:00", "18:00:00.000"),
            ("5 min ago", "2026-06-03T17:55:00", "17:55:00.000"),
        ] {
            let (start, end) = parse(text, now).expect(text);
            let read = (start.strftime("%FT%T").to_string(), end.strftime("%T%.3f").to_string());
            assert_eq!(read, (first.into(), last.into()), "{text}");
        }
        for text in ["25:00", "30:00:00", "31 Feb", "yesterday", "UTC"] {
            assert_eq!(parse(text, now), None, "{text}");
        }
    }
}
