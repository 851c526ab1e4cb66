//! Numbers and strings.

use serde_json::{Value, json};

use super::{
    Bounded, Comparison, Gap, JsonType, Shape,
    number::Count,
    pattern::{self, Search},
};

/// What a search through patterns costs of a comparison's steps.
const STEPS_TO_COMPILE: usize = 500;
const STEPS_PER_STATE: usize = 10;

/// The formats that validators can assert. Any other, such as `int32` or `json`, is a remark.
const ASSERTED_FORMATS: [&str; 19] = [
    "date",
    "date-time",
    "duration",
    "email",
    "hostname",
    "idn-email",
    "idn-hostname",
    "ipv4",
    "ipv6",
    "iri",
    "iri-reference",
    "json-pointer",
    "regex",
    "relative-json-pointer",
    "time",
    "uri",
    "uri-reference",
    "uri-template",
    "uuid",
];

/// Values of each format, so unlike that a pattern which narrows it refuses one of them.
const ORDINARY_VALUES: [(&str, &str); 7] = [
    ("email", "a@example.com First.Last+tag@mail.example.co.uk 42_x-y@ex-ample.museum"),
    (
        "uuid",
        "3f2b8c1e-9d4a-4c6b-8e7f-0a1b2c3d4e5f 01890A5D-AC96-774B-BCCE-B302099A8057 \
         c232ab00-9414-11ec-b3c8-9f6bdeced846",
    ),
    ("date", "1899-12-31 2024-02-29 2150-07-01"),
    ("date-time", "1899-12-31T23:59:59Z 2024-02-29T00:00:00.000Z 2150-07-01T12:30:45.5Z"),
    ("duration", "P1D PT90M P1Y2M3DT4H5M6S P2W"),
    ("ipv4", "0.0.0.0 10.20.30.40 192.168.255.1"),
    ("ipv6", "::1 2001:db8::8a2e:370:7334 fe80:0:0:0:0:0:0:1"),
];

impl<'a> Comparison<'a> {
    pub(super) fn number_gaps(
        &mut self,
        narrow: &Shape<'a>,
        kind: JsonType,
        wide: &Shape<'a>,
    ) -> Bounded<Vec<Gap>> {
        let whole = kind == JsonType::Integer;
        let interval = if whole { narrow.interval.on_integers() } else { narrow.interval };
        if interval.is_empty() {
            return Ok(Vec::new());
        }
        let mut gaps: Vec<_> = interval.beyond(wide.interval).map(Gap::lost).collect();
        let one = json!(1);
        for divisor in &wide.multiple_of {
            let mut divides = false;
            for step in narrow.multiple_of.iter().copied().chain(whole.then_some(&one)) {
                divides |= self.passes("multipleOf", divisor, step)?;
            }
            if !divides {
                gaps.push(Gap::lost(format!("a number that is no multiple of {divisor}")));
            }
        }
        Ok(gaps)
    }

    pub(super) fn string_gaps(
        &mut self,
        narrow: &Shape<'a>,
        wide: &Shape<'a>,
    ) -> Bounded<Vec<Gap>> {
        let mut gaps = Vec::new();
        let lost = narrow.length.beyond(wide.length, "a string", "character");
        // A pattern such as `^[A-Z]{3}$` has a length of its own.
        if !lost.is_empty()
            && (narrow.patterns.is_empty()
                || self.search(narrow, None, wide.length)? != Search::None)
        {
            gaps.extend(lost.into_iter().map(Gap::lost));
        }
        for pattern in wide.patterns.iter().filter(|pattern| !narrow.patterns.contains(pattern)) {
            if self.spells_out_format(pattern, narrow, wide)? {
                continue;
            }
            gaps.extend(match self.search(narrow, Some(pattern), Count::default())? {
                Search::None => None,
                Search::Found(text) => Some(Gap::lost(format!(
                    "{}, which does not match the pattern {pattern}",
                    Value::String(text)
                ))),
                Search::GaveUp => Some(Gap::unproven(format!(
                    "the pattern {pattern} is in one version only, and too complex to compare"
                ))),
            });
        }
        for format in wide.formats.iter().filter(|format| ASSERTED_FORMATS.contains(format)) {
            if !narrow.formats.iter().any(|own| format_implies(own, format)) {
                gaps.push(Gap::lost(format!("a string that is not in the format {format}")));
            }
        }
        Ok(gaps)
    }

    /// Whether a pattern only says again what the format of both sides says, as zod 4 writes them.
    fn spells_out_format(
        &mut self,
        pattern: &str,
        narrow: &Shape<'a>,
        wide: &Shape<'a>,
    ) -> Bounded<bool> {
        let is_shared = |format| narrow.formats.contains(format) && wide.formats.contains(format);
        let Some((_, values)) = ORDINARY_VALUES.iter().find(|(format, _)| is_shared(format)) else {
            return Ok(false);
        };
        values.split(' ').try_fold(true, |all, value| Ok(all && self.matches(pattern, value)?))
    }

    fn search(
        &mut self,
        narrow: &Shape<'a>,
        pattern: Option<&str>,
        length: Count,
    ) -> Bounded<Search> {
        let mut states = 0;
        let found = pattern::find_outside(
            (&narrow.patterns, narrow.length),
            (pattern, length),
            &mut states,
        );
        self.spend(STEPS_TO_COMPILE + STEPS_PER_STATE * states)?;
        Ok(found)
    }
}

fn format_implies(narrow: &str, wide: &str) -> bool {
    narrow == wide
        || matches!(
            (narrow, wide),
            ("uri", "uri-reference" | "iri")
                | ("uri" | "uri-reference" | "iri", "iri-reference")
                | ("email", "idn-email")
                | ("hostname", "idn-hostname")
        )
}
