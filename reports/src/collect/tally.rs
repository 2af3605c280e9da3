//! Sums over a group of apps.

use std::{cmp::Reverse, ops::AddAssign};

use schedlab_engine::{Cause, Container, ContainerState, Outcome, ReleaseReason, Span, Time, Waited};

use crate::{Amount, AppCounts, CauseWait, ContainerCounts, Fate, Figures, Spread};

/// The containers that have been accounted for, and the resource-milliseconds that they held.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub containers: ContainerCounts,
    pub held: Amount,
    preempted: Amount,
    lost: Amount,
}

impl Work {
    /// There is no `reason` for a container that outlives the run.
    #[inline]
    pub fn add_container(&mut self, container: &Container, now: Time, reason: Option<ReleaseReason>) {
        let held = Amount::from(&container.size) * (now - container.allocated_at).0 as f64;
        self.held += held;
        let counts = &mut self.containers;
        match container.state {
            ContainerState::Running if container.is_master => counts.masters += 1,
            ContainerState::Running => counts.tasks += 1,
            _ => counts.unused += 1,
        }
        let (count, wasted) = match reason {
            Some(ReleaseReason::Preempted) => (&mut counts.preempted, &mut self.preempted),
            Some(ReleaseReason::Lost) => (&mut counts.lost, &mut self.lost),
            _ => return,
        };
        *count += 1;
        *wasted += held;
    }
}

impl AddAssign<&Self> for Work {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        self.containers.tasks += other.containers.tasks;
        self.containers.masters += other.containers.masters;
        self.containers.unused += other.containers.unused;
        self.containers.preempted += other.containers.preempted;
        self.containers.lost += other.containers.lost;
        self.held += other.held;
        self.preempted += other.preempted;
        self.lost += other.lost;
    }
}

/// Keeps two numbers for each app, so that percentiles are exact.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub work: Work,
    pub rejected: u64,
    failed: u64,
    killed: u64,
    unfinished: u64,
    waited: Waited,
    /// Of accepted apps.
    waits: Vec<u64>,
    /// Of apps that succeeded.
    completions: Vec<u64>,
}

impl Tally {
    #[inline]
    pub fn add_app(&mut self, fate: Fate, age: Span, waited: &Waited) {
        match fate {
            Fate::Ended(Outcome::Succeeded) => self.completions.push(age.0),
            Fate::Ended(Outcome::Failed) => self.failed += 1,
            Fate::Ended(Outcome::Killed) => self.killed += 1,
            Fate::Unfinished => self.unfinished += 1,
            Fate::Rejected => return self.rejected += 1,
        }
        self.waits.push(waited.total().0);
        self.waited += waited;
    }

    pub fn absorb(&mut self, other: Self) {
        self.work += &other.work;
        self.rejected += other.rejected;
        self.failed += other.failed;
        self.killed += other.killed;
        self.unfinished += other.unfinished;
        self.waited += &other.waited;
        for (own, other) in [(&mut self.waits, other.waits), (&mut self.completions, other.completions)] {
            if own.is_empty() { *own = other } else { own.extend(other) }
        }
    }

    /// `capacity` is what the cluster had over the run, in resource-milliseconds.
    pub fn figures(&mut self, capacity: Amount) -> Figures {
        let waits = Cause::ALL.map(|cause| CauseWait { cause, ms: self.waited[cause].0 });
        let mut wait_by_cause: Vec<_> = waits.into_iter().filter(|wait| wait.ms > 0).collect();
        wait_by_cause.sort_by_key(|wait| Reverse(wait.ms));
        Figures {
            apps: AppCounts {
                submitted: self.waits.len() as u64 + self.rejected,
                succeeded: self.completions.len() as u64,
                failed: self.failed,
                killed: self.killed,
                rejected: self.rejected,
                unfinished: self.unfinished,
            },
            containers: self.work.containers,
            wait_ms: spread(&mut self.waits),
            completion_ms: spread(&mut self.completions),
            wait_by_cause,
            utilisation: self.work.held.part_of(capacity),
            resource_seconds: self.work.held.in_seconds(),
            preempted_resource_seconds: self.work.preempted.in_seconds(),
            lost_resource_seconds: self.work.lost.in_seconds(),
        }
    }
}

/// Takes linear time: each percentile is selected among the values above the one before.
fn spread(values: &mut [u64]) -> Option<Spread> {
    let count = values.len() as u64;
    let total = values.iter().fold(0, |sum: u64, &value| sum.saturating_add(value));
    let mean = total.saturating_add(count / 2).checked_div(count)?;
    let mut below = 0;
    let [p50, p95, p99, max] = [50, 95, 99, 100].map(|percent| {
        let index = (count * percent).div_ceil(100) as usize - 1;
        values[below..].select_nth_unstable(index - below);
        below = index;
        values[index]
    });
    Some(Spread { total, mean, p50, p95, p99, max })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_nearest_ranks() {
        let mut shuffled: Vec<u64> = (0..200).map(|index| index * 77 % 200 + 1).collect();
        assert_eq!(
            spread(&mut shuffled),
            Some(Spread { total: 20_100, mean: 101, p50: 100, p95: 190, p99: 198, max: 200 })
        );
        assert_eq!(spread(&mut [9, 1, 2]), Some(Spread { total: 12, mean: 4, p50: 2, p95: 9, p99: 9, max: 9 }));
        assert_eq!(spread(&mut []), None);
    }
}
