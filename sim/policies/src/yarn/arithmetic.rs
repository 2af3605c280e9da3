//! Hadoop's arithmetic on resources.
//!
//! Limits are products of `float`s and `double`s that are cut to whole numbers, so a last bit can decide who gets a
//! container. The types and casts here are therefore Java's, whether or not they are the best. Rust's `as` from a
//! floating-point number saturates and takes NaN for 0, just as Java's cast does.

use std::cmp::Ordering;

use schedlab_engine::{Enforced, Resources};

/// Java's `Float.compare`: NaN is the greatest, whatever its sign.
#[inline]
pub fn float_order(value: f32) -> u32 {
    let bits = if value.is_nan() { f32::NAN } else { value }.to_bits();
    if bits >> 31 == 1 { !bits } else { bits | 1 << 31 }
}

/// `Resources.multiply`: each amount is cut towards zero.
#[inline]
pub fn scale(amounts: &Resources, by: f64) -> Resources {
    amounts.map(|amount| (amount as f64 * by) as i64)
}

/// Java's division cuts towards zero, so a negative amount is rounded up. A step of zero changes nothing.
#[inline]
fn round_down(amount: i64, step: i64) -> i64 {
    if amount >= 0 && step & (step - 1) == 0 {
        // Steps are nearly always powers of two, and a division is slow.
        amount & !(step.max(1) - 1)
    } else {
        amount.checked_div(step).map_or(amount, |steps| steps * step)
    }
}

#[inline]
fn round_up(amount: i64, step: i64) -> i64 {
    round_down(amount.wrapping_add(step.max(1) - 1), step)
}

/// `Math.ceil` and a cast, without the library call that `ceil` is on baseline x86-64.
#[inline]
fn ceiling(value: f32) -> i64 {
    let cut = value as i64;
    cut.saturating_add(i64::from((cut as f32) < value))
}

#[inline]
fn quotient(amount: i64, of: i64) -> f32 {
    if amount == 0 && of == 0 { 0.0 } else { amount as f32 / of as f32 }
}

/// The largest share of the cluster that `amounts` has of any resource that the cluster has.
#[inline]
pub fn dominant_share(cluster: &Resources, amounts: &Resources) -> f64 {
    amounts.fold(cluster, 0.0, |most, amount, total| {
        let share = amount as f64 / total as f64;
        if total != 0 && share > most { share } else { most }
    })
}

/// How Hadoop compares and rounds resources: by memory alone, or by dominant share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calculator {
    Memory,
    Dominant,
}

impl Calculator {
    #[inline]
    pub fn enforced(self) -> Enforced {
        match self {
            Self::Memory => Enforced::Memory,
            Self::Dominant => Enforced::All,
        }
    }

    #[inline]
    pub fn fits(self, size: &Resources, room: &Resources) -> bool {
        self.enforced().fits(size, room)
    }

    /// Whether `room` holds at least one container of `size`. Resources that it does not need may be overdrawn.
    #[inline]
    pub fn holds_one(self, size: &Resources, room: &Resources) -> bool {
        match self {
            Self::Memory => size.memory <= room.memory,
            Self::Dominant => size.fold(room, true, |holds, size, room| holds & (size == 0 || size <= room)),
        }
    }

    /// By dominant share of `cluster`, then by the next share, and so on.
    #[inline(always)]
    pub fn compare(self, cluster: &Resources, a: &Resources, b: &Resources) -> Ordering {
        if self == Self::Memory {
            return a.memory.cmp(&b.memory);
        }
        // Where one is at least the other in everything, and in something that counts, no share need be computed.
        let is_plain = (cluster.memory > 0) & (cluster.vcores > 0) & !a.is_wide() & !b.is_wide();
        let is_less = (a.memory < b.memory) | (a.vcores < b.vcores);
        let is_greater = (a.memory > b.memory) | (a.vcores > b.vcores);
        if is_plain & !(is_less & is_greater) { is_greater.cmp(&is_less) } else { compare_shares(cluster, a, b) }
    }

    /// `a` if they compare equal.
    #[inline]
    pub fn min<'a>(self, cluster: &Resources, a: &'a Resources, b: &'a Resources) -> &'a Resources {
        if self.compare(cluster, a, b).is_le() { a } else { b }
    }

    /// `a` if they compare equal.
    #[inline]
    pub fn max<'a>(self, cluster: &Resources, a: &'a Resources, b: &'a Resources) -> &'a Resources {
        if self.compare(cluster, a, b).is_ge() { a } else { b }
    }

    /// Whether it compares greater than nothing.
    #[inline]
    pub fn is_positive(self, cluster: &Resources, amounts: &Resources) -> bool {
        self.compare(cluster, amounts, &Resources::NONE).is_gt()
    }

    #[inline]
    pub fn any_positive(self, amounts: &Resources) -> bool {
        !self.fits(amounts, &Resources::NONE)
    }

    /// The quotient of two dominant shares.
    #[inline]
    pub fn divide(self, cluster: &Resources, amounts: &Resources, by: &Resources) -> f32 {
        match self {
            Self::Memory => quotient(amounts.memory, by.memory),
            Self::Dominant => (dominant_share(cluster, amounts) / dominant_share(cluster, by)) as f32,
        }
    }

    /// The largest quotient of any resource.
    #[inline]
    pub fn ratio(self, amounts: &Resources, of: &Resources) -> f32 {
        match self {
            Self::Memory => quotient(amounts.memory, of.memory),
            Self::Dominant => amounts.fold(of, 0.0, |most: f32, amount, of| most.max(quotient(amount, of))),
        }
    }

    /// The memory calculator's results have one vcore, or none if they have no memory. That is why a request for four
    /// vcores is granted as one.
    #[inline(always)]
    fn each(self, a: &Resources, b: &Resources, combine: impl Fn(i64, i64) -> i64) -> Resources {
        match self {
            Self::Memory => {
                let memory = combine(a.memory, b.memory);
                Resources::new(memory, (memory > 0).into())
            }
            Self::Dominant => a.zip(b, combine),
        }
    }

    #[inline]
    pub fn round_up(self, amounts: &Resources, step: &Resources) -> Resources {
        self.each(amounts, step, round_up)
    }

    #[inline]
    pub fn round_down(self, amounts: &Resources, step: &Resources) -> Resources {
        self.each(amounts, step, round_down)
    }

    /// The size that a request is granted with.
    pub fn normalise(self, size: &Resources, least: &Resources, most: &Resources, step: &Resources) -> Resources {
        self.each(&self.round_up(&size.max_each(least), step), most, i64::min)
    }

    /// `multiplyAndNormalizeUp`. The two calculators round the product differently.
    #[inline]
    pub fn scale_up(self, amounts: &Resources, by: f64, step: &Resources) -> Resources {
        self.each(amounts, step, |amount, step| {
            let product = amount as f64 * by;
            round_up(if self == Self::Memory { (product + 0.5) as i64 } else { ceiling(product as f32) }, step)
        })
    }

    /// `multiplyAndNormalizeDown`.
    #[inline]
    pub fn scale_down(self, amounts: &Resources, by: f64, step: &Resources) -> Resources {
        self.round_down(&scale(amounts, by), step)
    }

    /// `divideAndCeil` by a `float`. Division by zero gives zero.
    #[inline]
    pub fn divide_up(self, amounts: &Resources, by: f32) -> Resources {
        self.each(amounts, amounts, |amount, _| if by == 0.0 { 0 } else { ceiling(amount as f32 / by) })
    }

    /// `divideAndCeil` by a positive whole number.
    #[inline]
    pub fn divide_up_whole(self, amounts: &Resources, by: i64) -> Resources {
        self.each(amounts, amounts, |amount, _| amount.wrapping_add(by - 1) / by)
    }
}

fn compare_shares(cluster: &Resources, a: &Resources, b: &Resources) -> Ordering {
    let dominant = |amounts: &Resources| {
        let higher = |most: f64, amount, total| if total == 0 { most } else { most.max(amount as f64 / total as f64) };
        amounts.fold(cluster, f64::NEG_INFINITY, higher)
    };
    dominant(a).total_cmp(&dominant(b)).then_with(|| break_tie(cluster, a, b))
}

#[cold]
fn break_tie(cluster: &Resources, a: &Resources, b: &Resources) -> Ordering {
    if cluster.is_none() {
        return b.fits_in(a).cmp(&a.fits_in(b));
    }
    let shares = |amounts: &Resources| {
        let counted = (0..cluster.width()).filter(|&index| cluster.get(index) != 0);
        let mut shares: smallvec::SmallVec<[f64; 4]> =
            counted.map(|index| amounts.get(index) as f64 / cluster.get(index) as f64).collect();
        shares.sort_unstable_by(|a, b| b.total_cmp(a));
        shares
    };
    shares(a).partial_cmp(&shares(b)).unwrap_or(Ordering::Equal)
}

#[cfg(test)]
mod tests {
    use super::*;

    const MINIMUM: Resources = Resources::new(1024, 1);

    #[test]
    fn the_memory_calculator_grants_one_vcore() {
        let normal = |calculator: Calculator| {
            calculator.normalise(&Resources::new(1500, 4), &MINIMUM, &Resources::new(8192, 4), &MINIMUM)
        };
        assert_eq!(normal(Calculator::Memory), Resources::new(2048, 1));
        assert_eq!(normal(Calculator::Dominant), Resources::new(2048, 4));
    }

    #[test]
    fn a_float_tenth_is_a_little_more_than_a_tenth() {
        let cluster = Resources::new(102_400, 100);
        assert_eq!(scale(&cluster, 0.7_f32.into()), Resources::new(71_679, 69));
        assert_eq!(Calculator::Dominant.scale_up(&cluster, 0.1_f32.into(), &MINIMUM), Resources::new(10_240, 10));
    }

    #[test]
    fn dominant_shares_are_compared_in_turn() {
        let cluster = Resources::new(1000, 10);
        let compare = |a, b| Calculator::Dominant.compare(&cluster, &a, &b);
        assert_eq!(compare(Resources::new(500, 1), Resources::new(200, 5)), Ordering::Less);
        assert_eq!(compare(Resources::new(500, 2), Resources::new(200, 5)), Ordering::Equal);
    }
}
