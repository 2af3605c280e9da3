//! One queue's load and share, summed over time.

use schedlab_engine::{Cluster, Enforced, Time};

use crate::{Amount, Load};

/// Turns an amount into its dominant share of the cluster, among the resources that the policy enforces.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scale(Amount);

impl Scale {
    pub fn of(cluster: &Cluster) -> Self {
        let counts = Amount { memory: 1.0, vcores: f64::from(cluster.rules.enforced == Enforced::All) };
        Self(counts.zip((&cluster.size).into(), |counts, size| if size > 0.0 { counts / size } else { 0.0 }))
    }

    #[inline]
    fn share(self, amount: Amount) -> f64 {
        (amount.memory * self.0.memory).max(amount.vcores * self.0.vcores)
    }
}

/// Call [`Self::advance`] before any change, also of the scale.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    pub load: Load,
    pub entitlement: f64,
    since: Time,
    sum: Load,
    /// The part of its demand that the queue was entitled to, and how much of that it held, in share-milliseconds.
    due: f64,
    met: f64,
}

impl Meter {
    #[inline]
    pub fn advance(&mut self, now: Time, scale: Scale) {
        if now > self.since {
            let (ms, Load { used, pending }) = ((now - self.since).0 as f64, self.load);
            self.due += scale.share(used + pending).min(self.entitlement) * ms;
            self.met += scale.share(used).min(self.entitlement) * ms;
            (self.sum, self.since) = (self.sum_until(now), now);
        }
    }

    /// In resource-milliseconds. It changes nothing, so a run's figures have the same bits with and without a timeline.
    #[inline]
    pub fn sum_until(&self, time: Time) -> Load {
        let ms = (time - self.since).0 as f64;
        self.sum.zip(self.load, |sum, level| sum + level * ms)
    }

    pub fn share_met(&self) -> Option<f64> {
        (self.due > 0.0).then(|| crate::amount::ratio(self.met, self.due))
    }
}
