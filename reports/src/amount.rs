//! The resources that reports measure.

use std::{
    iter::Sum,
    ops::{Add, AddAssign, Mul, Sub, SubAssign},
};

use schedlab_engine::Resources;
use serde::Serialize;

/// MiB and vcores, or their products with time, or their parts of a whole.
///
/// These are floats because a year of a large cluster has more MiB-milliseconds than an `i64` holds. Only the four
/// basic operations touch them, and those give the same bits everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Amount {
    pub memory: f64,
    pub vcores: f64,
}

impl Amount {
    #[inline]
    pub(crate) fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self { memory: combine(self.memory, other.memory), vcores: combine(self.vcores, other.vcores) }
    }

    pub(crate) fn part_of(self, whole: Self) -> Self {
        self.zip(whole, ratio)
    }

    /// The mean level, for an amount that was summed over `ms`.
    pub(crate) fn mean_over(self, ms: u64) -> Self {
        self.part_of(Self { memory: ms as f64, vcores: ms as f64 })
    }

    /// Turns resource-milliseconds into resource-seconds.
    pub(crate) fn in_seconds(self) -> Self {
        self.mean_over(1000)
    }
}

/// To six decimals; zero if there is no whole.
pub(crate) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { (part / whole * 1e6).round() / 1e6 } else { 0.0 }
}

impl From<&Resources> for Amount {
    #[inline]
    fn from(size: &Resources) -> Self {
        Self { memory: size.memory as f64, vcores: size.vcores as f64 }
    }
}

impl Add for Amount {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, f64::add)
    }
}

impl Sub for Amount {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, f64::sub)
    }
}

impl Mul<f64> for Amount {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self { memory: self.memory * factor, vcores: self.vcores * factor }
    }
}

impl AddAssign for Amount {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Amount {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Self::add)
    }
}

/// What containers hold, and what unmet asks want on top of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub used: Amount,
    pub pending: Amount,
}

impl Load {
    #[inline]
    pub(crate) fn zip(self, other: Self, combine: impl Fn(Amount, Amount) -> Amount) -> Self {
        Self { used: combine(self.used, other.used), pending: combine(self.pending, other.pending) }
    }
}
