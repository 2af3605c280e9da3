//! Weighted fair shares of one resource.

/// What a queue or an app brings to a division.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    pub weight: f32,
    pub least: i64,
    pub most: i64,
}

impl Claim {
    pub fn unbounded(weight: f32) -> Self {
        Self { weight, least: 0, most: i64::MAX }
    }

    fn fixed_share(self) -> Option<i64> {
        if self.most <= 0 { Some(0) } else { (self.weight <= 0.0).then_some(self.least.max(0)) }
    }

    /// Its share where one unit of weight is worth `rate`.
    #[inline]
    pub fn share(self, rate: f64) -> i64 {
        let weighted = || (f64::from(self.weight) * rate).max(self.least as f64).min(self.most as f64) as i64;
        self.fixed_share().unwrap_or_else(weighted)
    }
}

/// What one unit of weight is worth when `total` is divided. Each claim comes with the number of those who make it.
///
/// The search is Hadoop's, step by step, because where it stops decides the last megabyte of a share.
pub fn rate(claims: impl Iterator<Item = (Claim, i64)>, total: i64) -> f64 {
    let mut left = total;
    let mut open = smallvec::SmallVec::<[(Claim, i64); 8]>::new();
    for (claim, count) in claims {
        if let Some(share) = claim.fixed_share() {
            left = left.saturating_sub(share.saturating_mul(count));
        } else if let Some((_, others)) = open.iter_mut().rev().take(8).find(|(other, _)| *other == claim) {
            // Siblings are often alike, and each step of the search then costs less.
            *others += count;
        } else {
            open.push((claim, count));
        }
    }
    let sum = |each: &dyn Fn(Claim) -> i64| {
        open.iter().fold(0_i64, |sum, &(claim, count)| sum.saturating_add(each(claim).saturating_mul(count)))
    };
    let target = left.max(0).min(sum(&|claim| claim.most));
    let (mut low, mut high) = (0.0, 1.0_f64);
    while high.is_finite() && sum(&|claim| claim.share(high)) < target {
        high *= 2.0;
    }
    for _ in 0..25 {
        let middle = (low + high) / 2.0;
        match sum(&|claim| claim.share(middle)).cmp(&target) {
            std::cmp::Ordering::Less => low = middle,
            std::cmp::Ordering::Equal => return middle,
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    fn divide<const N: usize>(claims: [Claim; N], total: i64) -> [i64; N] {
        let rate = rate(claims.iter().map(|&claim| (claim, 1)), total);
        claims.map(|claim| claim.share(rate))
    }

    #[test]
    fn what_bounds_take_or_leave_is_shared_by_weight() {
        let (one, two) = (Claim::unbounded(1.0), Claim::unbounded(2.0));
        assert_eq!(divide([one, one, two], 100), [25, 25, 50]);
        assert_eq!(divide([Claim { least: 40, ..one }, one, two], 100), [40, 20, 40]);
        assert_eq!(divide([Claim { most: 10, ..one }, one, two], 100), [10, 30, 60]);
        assert_eq!(divide([Claim { least: 10, ..Claim::unbounded(0.0) }, one, two], 100), [10, 30, 60]);
    }

    #[test]
    fn shares_that_do_not_divide_evenly_are_rounded_up() {
        assert_eq!(divide([Claim::unbounded(1.0); 3], 10), [4, 4, 4]);
    }
}
