//! The scheduling monitors, which run at fixed intervals.

use schedlab_engine::{Context, Span, Timer};
use schedlab_settings::{Key, Reader};

use super::{Capacity, config::keys, preemption};

const PREEMPTION: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Duty {
    RemoveIdleQueues,
    ManageLeaves,
    Preempt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Monitor {
    pub duty: Duty,
    pub interval: Span,
}

/// Whether another round of preemption could find anything new.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Vigil {
    /// A queue may have changed since the last round began.
    Stirred,
    Calm,
    /// The monitor with that index has set no timer, and waits for a change.
    Asleep(usize),
}

impl Monitor {
    /// In the order in which they run within one millisecond: the one that was planned first, so the slowest.
    pub fn read_all(reader: &Reader<'_>) -> Vec<Self> {
        let mut classes = reader.list(keys::MONITORS);
        if reader.text(keys::MONITORS).is_none() {
            classes.push(PREEMPTION);
        }
        if !reader.flag(keys::MONITORS_ENABLED, false) {
            return Vec::new();
        }
        let monitor = |duty, key: Key, default: i64, unit: u64| {
            let interval = reader.get(key).unwrap_or(default);
            if interval < 1 {
                reader.refuse(key, "must be at least 1");
            }
            Some(Self { duty, interval: Span((interval.max(1) as u64).saturating_mul(unit)) })
        };
        let read = |class: &str| match class.rsplit('.').next() {
            Some("AutoCreatedQueueDeletionPolicy") => monitor(Duty::RemoveIdleQueues, keys::QUEUE_EXPIRY, 300, 1000),
            Some("QueueManagementDynamicEditPolicy") => monitor(Duty::ManageLeaves, keys::MANAGEMENT_INTERVAL, 1500, 1),
            Some("ProportionalCapacityPreemptionPolicy") => monitor(Duty::Preempt, preemption::keys::INTERVAL, 3000, 1),
            Some("QueueConfigurationAutoRefreshPolicy") => {
                reader
                    .warn(keys::MONITORS, "files are not watched for changes; a trace's `refresh` event does that job");
                None
            }
            _ => {
                reader.refuse(keys::MONITORS, format!("`{class}` is not a monitor that schedlab knows"));
                None
            }
        };
        let mut monitors: Vec<_> = classes.into_iter().filter_map(read).collect();
        monitors.sort_by_key(|monitor| (std::cmp::Reverse(monitor.interval), monitor.duty));
        monitors.dedup();
        monitors
    }
}

impl Capacity {
    /// Starts the configured monitors. One that was running keeps its interval.
    pub(super) fn start_monitors(&mut self, cx: &mut Context<'_>) {
        let kept = |new: &Monitor| *self.monitors.iter().find(|old| old.duty == new.duty).unwrap_or(new);
        self.monitors = self.config.monitors.iter().map(kept).collect();
        (self.monitor_generation, self.vigil) = (self.monitor_generation + 1, Vigil::Stirred);
        if self.monitors.iter().all(|monitor| monitor.duty != Duty::Preempt) {
            self.forget_chosen();
        }
        (0..self.monitors.len()).for_each(|index| self.plan_monitor(cx, index));
    }

    /// A queue is about to change.
    #[inline]
    pub(super) fn stir(&mut self, cx: &mut Context<'_>) {
        if let Vigil::Asleep(index) = std::mem::replace(&mut self.vigil, Vigil::Stirred) {
            self.plan_monitor(cx, index);
        }
    }

    fn plan_monitor(&self, cx: &mut Context<'_>, index: usize) {
        let timer = Timer { kind: index as u8, subject: self.monitor_generation };
        cx.set_timer(cx.next_tick(self.monitors[index].interval, timer.kind), timer);
    }

    pub(super) fn run_monitor(&mut self, cx: &mut Context<'_>, timer: Timer) {
        if timer.subject != self.monitor_generation {
            return;
        }
        self.follow_cluster(cx);
        match self.monitors[usize::from(timer.kind)].duty {
            Duty::RemoveIdleQueues => self.remove_idle_queues(cx),
            Duty::ManageLeaves => {
                for parent in self.managed_parents() {
                    if !self.tree[parent].settings.template.is_strict {
                        self.manage_leaves(cx, parent);
                    }
                }
            }
            Duty::Preempt => {
                self.vigil = Vigil::Calm;
                let is_busy = self.preempt(cx);
                if !is_busy && self.vigil == Vigil::Calm && cx.may_skip() {
                    self.vigil = Vigil::Asleep(timer.kind.into());
                    return;
                }
            }
        }
        self.plan_monitor(cx, timer.kind.into());
    }
}
