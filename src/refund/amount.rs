//! USDC amounts. Always integers, never rounded.

use super::text;

const DECIMALS: usize = 6;
const UNITS_PER_USDC: u64 = 1_000_000;
/// The API's decimal has at most twelve whole digits.
const LIMIT: u64 = 1_000_000_000_000 * UNITS_PER_USDC;

/// Millionths of one USDC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(pub u64);

impl Amount {
    /// Reads `"2500000"`.
    pub fn from_units(digits: &str) -> Option<Self> {
        text::decimal(digits).filter(|units| *units < LIMIT).map(Self)
    }

    /// Reads `"2.50"`. A seventh decimal is an error.
    pub fn from_decimal(decimal: &str) -> Option<Self> {
        let mut parts = decimal.as_bytes().split(|byte| *byte == b'.');
        let whole = text::parse_digits(parts.next()?, 10)?;
        let fraction = parts.next().unwrap_or(b"0");
        let missing_digits = DECIMALS.checked_sub(fraction.len())?;
        let fraction = text::parse_digits(fraction, 10)? * 10u64.pow(missing_digits as u32);
        let units = whole.saturating_mul(UNITS_PER_USDC).saturating_add(fraction);
        (parts.next().is_none() && units < LIMIT).then_some(Self(units))
    }

    pub fn units(self) -> String {
        text::number(self.0)
    }

    /// Two decimals, or as many more as the amount needs.
    pub fn decimal(self) -> String {
        let (mut fraction, mut decimals) = (self.0 % UNITS_PER_USDC, DECIMALS);
        while decimals > 2 && fraction.is_multiple_of(10) {
            fraction /= 10;
            decimals -= 1;
        }
        let whole = text::number(self.0 / UNITS_PER_USDC);
        text::join(&[&whole, ".", &text::zero_padded(fraction, decimals)])
    }

    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}
