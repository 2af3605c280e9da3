//! The spellings of resources in an allocation file.

use schedlab_engine::{ResourceTypes, Resources};

#[derive(Clone, Debug, PartialEq)]
pub enum Amounts {
    Absolute(Resources),
    /// A part of the cluster for each resource type.
    Parts(Vec<f64>),
}

impl Amounts {
    /// `missing` is the amount of a resource that a list of `name=amount` leaves out.
    pub fn parse(text: &str, types: &ResourceTypes, missing: i64) -> Result<Self, String> {
        let lower = text.to_lowercase();
        if text.contains('=') {
            named(text, types, missing)
        } else if text.contains('%') {
            percentages(&lower, types.names().len())
                .ok_or_else(|| format!("`{text}` is not written like `50%` or `50% memory, 80% cpu`"))
        } else {
            memory_and_vcores(&lower).ok_or_else(|| {
                format!("`{text}` is not written like `8192 mb, 4 vcores` or `memory-mb=8192, vcores=4`")
            })
        }
    }

    pub fn of(&self, cluster: &Resources) -> Resources {
        match self {
            Self::Absolute(amounts) => amounts.clone(),
            Self::Parts(parts) => {
                Resources::from_fn(parts.len(), |index| (cluster.get(index) as f64 * parts[index]) as i64)
            }
        }
    }

    pub fn absolute(&self) -> Option<&Resources> {
        if let Self::Absolute(amounts) = self { Some(amounts) } else { None }
    }
}

/// Java's `split` drops empty pieces at the end.
fn pieces(text: &str, separator: char) -> Vec<&str> {
    text.trim_end_matches(separator).split(separator).map(str::trim).collect()
}

/// Parts a decimal number at the start of `text` from what follows it after any spaces.
fn leading_number(text: &str) -> Option<(&str, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let digits = Some(text.strip_prefix('-').unwrap_or(text)).filter(|rest| rest.starts_with(is_digit))?;
    let rest = digits.trim_start_matches(is_digit);
    let rest = rest.strip_prefix('.').map_or(rest, |fraction| fraction.trim_start_matches(is_digit));
    Some((&text[..text.len() - rest.len()], rest.trim_start()))
}

fn percentage(text: &str, word: &str) -> Option<f64> {
    let (number, rest) = leading_number(text)?;
    let percent = number.parse::<f64>().ok().filter(|&percent| percent >= 0.0)?;
    (rest.strip_prefix('%')?.trim_start() == word).then_some(percent / 100.0)
}

/// Quirk: `50% memory, 80% cpu` leaves nothing of any other resource.
fn percentages(text: &str, types: usize) -> Option<Amounts> {
    let pieces = pieces(text, ',');
    if let [all] = pieces[..] {
        return Some(Amounts::Parts(vec![percentage(all, "")?; types]));
    }
    let part = |word| percentage(pieces.iter().find(|piece| piece.contains(word))?, word);
    let mut parts = vec![part("memory")?, part("cpu")?];
    parts.resize(types, 0.0);
    Some(Amounts::Parts(parts))
}

/// Quirk: this too leaves nothing of any other resource. Fractions are dropped.
fn memory_and_vcores(text: &str) -> Option<Amounts> {
    let pieces = [pieces(text, ','), numbers_with_words(text)].into_iter().find(|pieces| pieces.len() == 2)?;
    let amount = |word| {
        let (number, rest) = leading_number(pieces.iter().find(|piece| piece.contains(word))?)?;
        let whole = number.split('.').next()?.parse::<i32>().ok()?;
        (whole >= 0 && rest.starts_with(word)).then_some(whole.into())
    };
    Some(Amounts::Absolute(Resources::new(amount("mb")?, amount("vcores")?)))
}

fn numbers_with_words(mut text: &str) -> Vec<&str> {
    let is_letter = |c: char| c.is_ascii_lowercase();
    let mut found = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match leading_number(text).filter(|(_, rest)| rest.starts_with(is_letter)) {
            Some((_, rest)) => {
                let length = text.len() - rest.trim_start_matches(is_letter).len();
                found.push(&text[..length]);
                length
            }
            None => first.len_utf8(),
        };
        text = &text[length..];
    }
    found
}

fn named(text: &str, types: &ResourceTypes, missing: i64) -> Result<Amounts, String> {
    let count = types.names().len();
    // Quirk: Hadoop cuts vcores to 32 bits, so a maximum that does not name them has -1 and not infinity.
    let cut = |index, amount: i64| if index == 1 { (amount as i32).into() } else { amount };
    let mut amounts = if text.contains('%') {
        Amounts::Parts(vec![1.0; count])
    } else {
        Amounts::Absolute(Resources::from_fn(count, |index| cut(index, missing)))
    };
    for piece in pieces(text, ',') {
        let [name, value] = pieces(piece, '=')[..] else {
            return Err(format!("`{piece}` is not written `name=amount`"));
        };
        let index = (types.index_of(name))
            .ok_or_else(|| format!("`{name}` is none of the resources: {}", types.names().join(", ")))?;
        match &mut amounts {
            Amounts::Parts(parts) => {
                parts[index] = percentage(value, "")
                    .ok_or_else(|| format!("`{value}` must be a percentage from 0, since another amount is one"))?;
            }
            Amounts::Absolute(amounts) => {
                let amount = value.parse().ok().filter(|&amount| amount >= 0);
                amounts
                    .set(index, cut(index, amount.ok_or_else(|| format!("`{value}` is not a whole number from 0"))?));
            }
        }
    }
    Ok(amounts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_cluster(text: &str) -> Option<(i64, i64)> {
        let amounts = Amounts::parse(text, &ResourceTypes::default(), i64::MAX).ok()?.of(&Resources::new(1000, 10));
        Some((amounts.memory, amounts.vcores))
    }

    #[test]
    fn every_spelling_gives_the_same_amounts() {
        let absolute = ["500 mb, 5 vcores", "5VCORES,500.9MB", "500 mb 5 vcores", "vcores=5,memory-mb=500"];
        let relative = ["50%", "50% cpu, 50.0 % memory", "memory-mb=50%, vcores=50%"];
        assert_eq!(absolute.map(of_cluster), [Some((500, 5)); 4]);
        assert_eq!(relative.map(of_cluster), [Some((500, 5)); 3]);
    }

    #[test]
    fn half_spellings_are_refused() {
        let wrong =
            ["500", "500 mb", "1 gb, 1 vcores", "-1 mb, 1 vcores", "50% memory", "memory=5", "vcores=5%,memory-mb=5"];
        assert_eq!(wrong.map(of_cluster), [None; 7]);
    }
}
