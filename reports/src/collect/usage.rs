//! What the cluster has and what each queue holds, wants and is entitled to, over time.

use schedlab_engine::{Cluster, QueueId, Table, Time};

use super::{
    meter::{Meter, Scale},
    sampler::{Sample, Sampler},
};
use crate::{Amount, ClusterSize, Load, Timeline};

/// Taking in entitlements costs a step for each queue. So that a trace that makes a queue for each app stays linear,
/// there is a budget of steps, which grows with each event. When it runs out, new entitlements wait for a few events.
const FIRST_STEPS: usize = 1 << 20;
const STEPS_PER_EVENT: usize = 64;

#[derive(Clone, Debug, Default)]
struct Queue {
    meter: Meter,
    has_had_apps: bool,
    /// Whether the latest entitlements named it.
    is_entitled: bool,
}

/// The size of the cluster, summed over time.
#[derive(Clone, Debug, Default)]
struct Capacity {
    size: Amount,
    since: Time,
    sum: Amount,
}

impl Capacity {
    #[inline]
    fn sum_until(&self, time: Time) -> Amount {
        self.sum + self.size * (time - self.since).0 as f64
    }
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub largest: ClusterSize,
    /// When the first app was accepted.
    pub start: Option<Time>,
    /// When the latest app left, and the capacity until then. Idle time after it is no part of the run.
    pub end: (Time, Amount),
    queues: Table<QueueId, Queue>,
    capacity: Capacity,
    scale: Scale,
    is_stale: bool,
    events: usize,
    steps: usize,
    sampler: Option<Sampler>,
}

impl Usage {
    pub fn with_timeline() -> Self {
        Self { sampler: Some(Sampler::default()), ..Self::default() }
    }

    /// An app is accepted in a queue, or moves there.
    #[inline]
    pub fn enter(&mut self, queue: QueueId, now: Time) {
        if self.start.is_none() {
            (self.start, self.capacity.since, self.capacity.sum) = (Some(now), now, Amount::default());
            self.sampler.iter_mut().for_each(|sampler| sampler.start(now));
        }
        let queue = self.queues.entry(queue);
        queue.has_had_apps = true;
        self.is_stale |= !queue.is_entitled;
        self.events += 1;
    }

    #[inline]
    pub fn app_left(&mut self, now: Time) {
        self.end = (now, self.capacity.sum_until(now));
    }

    /// A queue's load from now on, for the caller to change.
    #[inline]
    pub fn load(&mut self, queue: QueueId, now: Time) -> &mut Load {
        self.sample_until(now);
        let meter = &mut self.queues[queue].meter;
        meter.advance(now, self.scale);
        &mut meter.load
    }

    /// Nodes or settings have changed.
    pub fn cluster_changed(&mut self, cluster: &Cluster) {
        let (now, size) = (cluster.now(), &cluster.size);
        self.sample_until(now);
        self.capacity = Capacity { size: size.into(), since: now, sum: self.capacity.sum_until(now) };
        if size.memory >= self.largest.memory_mb {
            self.largest = ClusterSize { nodes: cluster.node_count, memory_mb: size.memory, vcores: size.vcores };
        }
        self.is_stale = true;
        self.events += 1;
    }

    #[inline]
    pub fn wants_entitlements(&self) -> bool {
        self.is_stale && self.start.is_some() && self.steps <= FIRST_STEPS + self.events * STEPS_PER_EVENT
    }

    /// Under a policy that names none, the queues that have had apps are entitled to equal parts.
    pub fn entitle(&mut self, cluster: &Cluster, entitlements: &[(QueueId, f64)]) {
        self.sample_until(cluster.now());
        let equal_part = 1.0 / self.queues.values().filter(|queue| queue.has_had_apps).count() as f64;
        for queue in self.queues.values_mut() {
            queue.meter.advance(cluster.now(), self.scale);
            queue.is_entitled = entitlements.is_empty() && queue.has_had_apps;
            if queue.is_entitled {
                queue.meter.entitlement = equal_part;
            }
        }
        for &(id, part) in entitlements {
            let queue = self.queues.entry(id);
            (queue.meter.entitlement, queue.is_entitled) = (part, true);
        }
        (self.scale, self.is_stale) = (Scale::of(cluster), false);
        self.steps += self.queues.len();
    }

    #[inline]
    fn sample_until(&mut self, now: Time) {
        if let Some(sampler) = self.sampler.as_mut().filter(|sampler| sampler.is_due(now)) {
            let read = |time| Sample { capacity: self.capacity.sum_until(time), queues: sums(&self.queues, time) };
            sampler.catch_up(now, self.queues.len(), read);
        }
    }

    /// Ends the measurement, and gives the meters of the queues that had apps.
    pub fn close(&mut self, cluster: &Cluster) -> (Vec<(QueueId, Meter)>, Timeline) {
        let now = cluster.now();
        let mut used: Vec<_> = self.queues.ids().filter(|&id| self.queues[id].has_had_apps).collect();
        used.sort_unstable_by_key(|&id| &cluster.queues[id]);
        self.sample_until(self.end.0);
        let buckets = self.sampler.take().filter(|_| self.start.is_some()).map(|sampler| {
            sampler.buckets(self.end.0, Sample { capacity: self.end.1, queues: sums(&self.queues, now) }, &used)
        });
        let timeline = buckets
            .map(|buckets| Timeline { queues: used.iter().map(|&id| cluster.queues[id].clone()).collect(), buckets });
        self.queues.values_mut().for_each(|queue| queue.meter.advance(now, self.scale));
        (used.iter().map(|&id| (id, self.queues[id].meter.clone())).collect(), timeline.unwrap_or_default())
    }
}

fn sums(queues: &Table<QueueId, Queue>, time: Time) -> Vec<Load> {
    queues.values().map(|queue| queue.meter.sum_until(time)).collect()
}
