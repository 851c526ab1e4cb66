//! A number's value, whichever way it is written.

/// `digits` times ten to the `exponent`. Equal numbers are equal in this form, which takes no longer
/// to make than to read them.
#[derive(Debug, Eq, Hash, PartialEq)]
pub struct Decimal {
    is_negative: bool,
    /// With no zero at either end; empty for 0.
    digits: String,
    exponent: i128,
}

impl Decimal {
    /// `text` is a JSON number.
    pub fn of(text: &str) -> Self {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let beyond = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let exponent = i128::from(exponent.parse().unwrap_or(beyond));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let zeros = all.len() - all.trim_end_matches('0').len();
        match all.trim_matches('0') {
            "" => Self { is_negative: false, digits: String::new(), exponent: 0 },
            digits => Self {
                is_negative: text.starts_with('-'),
                digits: digits.to_owned(),
                exponent: exponent + zeros as i128 - fraction.len() as i128,
            },
        }
    }

    /// About how many digits it has when it is written without an exponent.
    pub fn width(&self) -> u128 {
        self.digits.len() as u128 + self.exponent.unsigned_abs()
    }

    /// `None` for a fraction, and for what is too large.
    pub fn as_integer(&self) -> Option<i128> {
        let scale = 10_i128.checked_pow(self.exponent.try_into().ok()?)?;
        let digits: i128 = if self.digits.is_empty() { 0 } else { self.digits.parse().ok()? };
        digits.checked_mul(if self.is_negative { -scale } else { scale })
    }
}
