//! Integer virtual time, and the order of things within one millisecond.

use std::ops::{Add, Sub};

/// Milliseconds since the run began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub u64);

/// A length of time in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u64);

impl Time {
    /// About 8,900 years. Sums stop here.
    pub const MAX: Self = Self((1 << 48) - 1);

    /// The first multiple of `interval` that is not earlier.
    pub fn round_up(self, interval: Span) -> Self {
        Self(0) + Span(self.0.div_ceil(interval.0).saturating_mul(interval.0))
    }
}

impl Add<Span> for Time {
    type Output = Self;

    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.0)).min(Self::MAX)
    }
}

impl Sub for Time {
    type Output = Span;

    fn sub(self, earlier: Self) -> Span {
        Span(self.0.checked_sub(earlier.0).expect("time went back"))
    }
}

/// What happens within one millisecond, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Trace,
    Timer,
    Lifetime,
    Node,
    App,
    /// The policy's turn when heartbeats are off.
    Decide,
}

/// A place in the total order of a run: time, phase, and the rank of the timer, node or app within that phase.
///
/// It is one integer, so that the agenda sorts quickly: 48 bits of time, 4 of phase, 40 of rank, and 36 that are free
/// for an agenda entry's subject.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub(crate) u128);

impl Moment {
    pub(crate) const SUBJECT_BITS: u32 = 36;

    pub(crate) fn new(time: Time, phase: Phase, rank: u64) -> Self {
        Self(u128::from(time.0) << 80 | (phase as u128) << 76 | u128::from(rank) << Self::SUBJECT_BITS)
    }

    pub fn time(self) -> Time {
        Time((self.0 >> 80) as u64)
    }

    pub(crate) fn phase(self) -> Phase {
        use Phase::*;
        [Trace, Timer, Lifetime, Node, App, Decide][(self.0 >> 76) as usize & 15]
    }

    pub(crate) fn rank(self) -> u64 {
        (self.0 >> Self::SUBJECT_BITS) as u64 & ((1 << 40) - 1)
    }

    fn at(self, time: Time) -> Self {
        Self(u128::from(time.0) << 80 | self.0 & ((1 << 80) - 1))
    }
}

/// The heartbeats of a node or an app. Those that were skipped are derived from the last real one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rhythm {
    pub last_real: Option<Moment>,
    /// Zero for no regular heartbeats.
    pub interval: Span,
}

impl Rhythm {
    /// How many regular heartbeats follow the last real one, up to and including `moment`.
    pub fn regular_until(&self, moment: Moment) -> u64 {
        match self.last_real {
            Some(last) if moment > last && self.interval.0 > 0 => {
                let before_its_turn = moment < last.at(moment.time());
                ((moment.time() - last.time()).0 - u64::from(before_its_turn)) / self.interval.0
            }
            _ => 0,
        }
    }

    /// The latest heartbeat, real or skipped, up to and including `moment`.
    pub fn latest(&self, moment: Moment) -> Option<Moment> {
        self.last_real.map(|last| last.at(last.time() + Span(self.regular_until(moment) * self.interval.0)))
    }

    /// The first regular heartbeat after `moment`.
    pub fn next(&self, moment: Moment) -> Option<Moment> {
        self.latest(moment).filter(|_| self.interval.0 > 0).map(|last| last.at(last.time() + self.interval))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skipped_heartbeat_takes_its_turn_within_the_millisecond() {
        let node = |time, rank| Moment::new(Time(time), Phase::Node, rank);
        let rhythm = Rhythm { last_real: Some(node(300, 5)), interval: Span(1000) };
        assert_eq!(rhythm.latest(node(2300, 4)), Some(node(1300, 5)));
        assert_eq!(rhythm.latest(node(2300, 6)), Some(node(2300, 5)));
        assert_eq!(rhythm.next(Moment::new(Time(2300), Phase::Trace, 0)), Some(node(2300, 5)));
    }
}
