//! Hadoop's units of resources.

const DECIMAL: [&str; 10] = ["p", "n", "u", "m", "", "k", "M", "G", "T", "P"];
const BINARY: [&str; 5] = ["Ki", "Mi", "Gi", "Ti", "Pi"];

/// The size of a unit, in units of 10^-12.
fn size(unit: &str) -> Option<i128> {
    let position = |units: &[&str]| units.iter().position(|&known| known == unit).map(|index| index as u32);
    position(&DECIMAL)
        .map(|n| 1000_i128.pow(n))
        .or_else(|| Some(1024_i128.pow(position(&BINARY)? + 1) * 1000_i128.pow(4)))
}

pub fn is_known(unit: &str) -> bool {
    size(unit).is_some()
}

/// Rounds towards zero. None if a unit is unknown or the result is too large.
pub fn convert(amount: i64, from: &str, to: &str) -> Option<i64> {
    (i128::from(amount).checked_mul(size(from)?)? / size(to)?).try_into().ok()
}

/// Parts `100Gi` into its number and its unit.
pub fn split(text: &str) -> (&str, &str) {
    text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_and_binary_units_differ() {
        assert_eq!(
            [convert(100, "Gi", "Mi"), convert(100, "G", "Mi"), convert(1, "GB", "Mi")],
            [Some(102_400), Some(95_367), None]
        );
    }
}
