//! The declared keys: which family a key belongs to, or is near to.

use std::cmp::Reverse;

use schedlab_settings::Key;

pub const QUEUE: &str = "<queue>";
/// How alike the differing ends of two keys must be, from 0 to 1, for one to be suggested for the other.
const ALIKE: f64 = 0.55;
/// Longer keys get no suggestion, because comparing them takes quadratic time.
const LONGEST: usize = 500;

/// The families with their literal endings, the most specific first.
pub struct Known(Vec<(Key, &'static str)>);

impl Known {
    pub fn new<'a>(keys: impl Iterator<Item = &'a Key>) -> Self {
        let mut keys: Vec<_> = keys.map(|&key| (key, key.pattern.rsplit('>').next().unwrap_or_default())).collect();
        keys.sort_by_cached_key(|(key, _)| Reverse(key.of(&[]).len()));
        Self(keys)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn family(&self, key: &str) -> Option<Key> {
        self.0
            .iter()
            .find(|(family, end)| key.ends_with(end) && family.captures(key).is_some())
            .map(|(family, _)| *family)
    }

    /// The most similar key, with the names of queues and labels that `key` has.
    pub fn nearest(&self, key: &str) -> Option<String> {
        let parts: Vec<_> = Some(key).filter(|key| key.len() <= LONGEST)?.split('.').collect();
        let rate = |candidate: String| {
            let shared: usize =
                candidate.split('.').zip(&parts).take_while(|(a, b)| a == *b).map(|(a, _)| a.len() + 1).sum();
            let (ours, theirs) = (candidate.get(shared..)?, key.get(shared..)?);
            let distance = strsim::osa_distance(ours, theirs);
            (1.0 - distance as f64 / ours.len().max(theirs.len()) as f64 >= ALIKE).then_some((distance, candidate))
        };
        self.keys().filter_map(|family| fill(family, &parts)).filter_map(rate).min().map(|(_, nearest)| nearest)
    }

    /// A key that differs from this one by a slip of the hand.
    pub fn mistyped(&self, key: &str) -> Option<&'static str> {
        let is_near = |known: &&str| known.len().abs_diff(key.len()) <= 1 && strsim::osa_distance(known, key) <= 1;
        self.keys().map(|family| family.pattern).find(is_near)
    }
}

/// The family's key with its placeholders taken from the same places in `parts`. A queue takes what is left over.
fn fill(family: &Key, parts: &[&str]) -> Option<String> {
    let (mut names, mut next) = (Vec::new(), 0);
    for part in family.pattern.split('.') {
        let width = if part == QUEUE { 1 + parts.len().checked_sub(family.pattern.split('.').count())? } else { 1 };
        if part.contains('<') {
            names.push(parts.get(next..next + width)?.join("."));
        }
        next += width;
    }
    Some(family.of(&names.iter().map(String::as_str).collect::<Vec<_>>()))
}
