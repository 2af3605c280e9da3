//! Why apps wait.
//!
//! Charging every waiting app at every event would be quadratic, and skipped heartbeats refuse nothing. So a cause is
//! state: a gate that the policy keeps closed, or the lack of room for a class of request. Each has a clock, and an
//! app reads the difference between the start and the end of its wait.

mod cause;
mod clocks;
mod room;

pub use cause::{Cause, Waited};
use clocks::{Clock, ClockId, Clocks};
use room::Class;

use crate::{AppId, Cluster, GateId, Heartbeats, NodeId, PartitionId, Table, Time};

#[derive(Clone, Debug, Default)]
struct Waiter {
    gate: Option<GateId>,
    held: Option<Cause>,
    /// Runs while the app waits.
    clock: Clock,
    waiting_since: Option<Time>,
    /// The stretches that ended with a container for this app, and in which no other app got one.
    own_turns: u64,
    is_changed: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Waits {
    clocks: Clocks,
    classes: Vec<Class>,
    waiters: Table<AppId, Waiter>,
    changed_apps: Vec<AppId>,
    changed_nodes: Vec<NodeId>,
    last_served: Table<PartitionId, Time>,
    /// When a gate or an app last changed.
    pub changed_at: Time,
}

impl Waits {
    pub fn add_gate(&mut self, parent: Option<GateId>) -> GateId {
        self.clocks.add_gate(parent)
    }

    pub fn remove_gate(&mut self, gate: GateId) {
        self.clocks.remove_gate(gate);
    }

    #[inline]
    pub fn set_gate(&mut self, gate: GateId, closed: Option<Cause>, now: Time) {
        if self.clocks.closed(gate) != closed {
            self.clocks.set_gate(gate, closed, now);
            self.changed_at = now;
        }
    }

    #[inline]
    pub fn queue_at(&mut self, app: AppId, gate: Option<GateId>) {
        self.waiters.entry(app).gate = gate;
        self.app_changed(app);
    }

    #[inline]
    pub fn hold(&mut self, app: AppId, cause: Option<Cause>) {
        if std::mem::replace(&mut self.waiters.entry(app).held, cause) != cause {
            self.app_changed(app);
        }
    }

    #[inline]
    pub fn app_changed(&mut self, app: AppId) {
        if !std::mem::replace(&mut self.waiters.entry(app).is_changed, true) {
            self.changed_apps.push(app);
        }
    }

    #[inline]
    pub fn node_changed(&mut self, node: NodeId) {
        if !self.classes.is_empty() && self.changed_nodes.last() != Some(&node) {
            self.changed_nodes.push(node);
        }
    }

    #[inline]
    pub fn served(&mut self, cluster: &Cluster, app: AppId, node: NodeId, ask_is_met: bool) {
        let now = cluster.now();
        let previous = std::mem::replace(self.last_served.entry(cluster.node(node).partition), now);
        let waiter = self.waiters.entry(app);
        if cluster.heartbeats != Heartbeats::Off {
            waiter.own_turns += waiter.waiting_since.map_or(0, |since| (now - since.max(previous)).0);
        }
        if waiter.held.take().is_some() || ask_is_met {
            self.app_changed(app);
        }
    }

    /// Brings the clocks up to date before time moves on, so that a wait of no length costs nothing.
    #[inline]
    pub fn settle(&mut self, cluster: &Cluster) {
        if !self.changed_apps.is_empty() || !self.changed_nodes.is_empty() {
            self.settle_changes(cluster);
        }
    }

    fn settle_changes(&mut self, cluster: &Cluster) {
        let now = cluster.now();
        while let Some(app) = self.changed_apps.pop() {
            if !std::mem::take(&mut self.waiters[app].is_changed) {
                continue;
            }
            let class = cluster.app(app).asks().next().map(|ask| self.class_clock(ask));
            let waiter = &mut self.waiters[app];
            waiter.waiting_since = class.and(waiter.waiting_since.or(Some(now)));
            self.clocks.follow(&mut waiter.clock, class.map(|class| (class, waiter.gate, waiter.held)), now);
            self.changed_at = now;
        }
        self.classes.retain_mut(|class| {
            let is_used = self.clocks.keep_class(class.clock);
            if is_used {
                self.clocks.set_class(class.clock, class.cause(cluster, &self.changed_nodes), now);
            }
            is_used
        });
        self.changed_nodes.clear();
    }

    fn class_clock(&mut self, ask: &crate::Ask) -> ClockId {
        self.classes.iter().find(|class| class.holds(ask)).map(|class| class.clock).unwrap_or_else(|| {
            let clock = self.clocks.add_class();
            self.classes.push(Class::new(ask, clock));
            clock
        })
    }

    /// Closes the account of an app that the run leaves waiting. If it shuns some nodes, the room that others have
    /// left untouched since the last container was of no use to it.
    pub fn abandon(&mut self, cluster: &Cluster, id: AppId) -> (Waited, Option<Cause>) {
        let (app, now) = (cluster.app(id), cluster.now());
        let (waited, cause) = self.close(id, now);
        match app.asks().next().filter(|ask| !ask.relax_locality || app.has_blacklist()) {
            Some(ask) if cause == Some(Cause::BehindOthers) => {
                let untouched = now - *self.last_served.entry(ask.partition);
                (waited.recharged(untouched.0, Cause::NoNodeWithRoom), Some(Cause::NoNodeWithRoom))
            }
            _ => (waited, cause),
        }
    }

    /// Closes an app's account: how long it waited for each cause, and what it waits for now.
    pub fn close(&mut self, app: AppId, now: Time) -> (Waited, Option<Cause>) {
        let mut waiter = std::mem::take(self.waiters.entry(app));
        let cause = self.clocks.cause(&waiter.clock);
        self.clocks.follow(&mut waiter.clock, None, now);
        (self.clocks.read(&waiter.clock, now).recharged(waiter.own_turns, Cause::Heartbeat), cause)
    }
}
