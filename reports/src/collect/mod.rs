//! The sink that measures a run.
//!
//! A container costs a few additions to its queue. The summary keeps nothing for a live app, since one miss of the
//! cache would cost more than all the sums.

mod closing;
mod details;
mod meter;
mod refusals;
mod sampler;
mod tally;
mod usage;

use std::collections::BTreeMap;

use details::Details;
use refusals::RefusalCounts;
use schedlab_engine::{
    App, AppId, Cause, Cluster, Container, Name, QueueId, Record, ReleaseReason, Sink, Table, Waited,
};
use tally::Tally;
use usage::Usage;

use crate::{Amount, Fate, UnfinishedApp, Waiting};

/// An overloaded run may leave any number.
const MOST_UNFINISHED: usize = 100;

/// It must see a run from its first record to its last. By default it collects just what the summary needs.
#[derive(Clone, Debug, Default)]
pub struct Collector {
    usage: Usage,
    queues: Table<QueueId, Tally>,
    /// By the queue that the apps named.
    rejected: BTreeMap<Option<Name>, u64>,
    refusals: RefusalCounts,
    /// Those that wait, and those that do not.
    unfinished: [Vec<UnfinishedApp>; 2],
    stuck: bool,
    warnings: Vec<String>,
    details: Option<Details>,
}

impl Collector {
    /// Also collects a row for each app and user, and the timeline.
    pub fn detailed() -> Self {
        Self { usage: Usage::with_timeline(), details: Some(Details::default()), ..Self::default() }
    }

    /// What the policy has warned of. The summary lists these after those of its provenance.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    #[inline]
    fn add_container(&mut self, cluster: &Cluster, container: &Container, reason: Option<ReleaseReason>) {
        let (now, queue) = (cluster.now(), cluster.app(container.app).queue);
        self.queues.entry(queue).work.add_container(container, now, reason);
        if let Some(details) = &mut self.details {
            details.work.entry(container.app).add_container(container, now, reason);
        }
    }

    fn close_app(&mut self, cluster: &Cluster, id: AppId, fate: Fate, waited: &Waited) {
        let (now, app) = (cluster.now(), cluster.app(id));
        self.usage.app_left(now);
        self.queues.entry(app.queue).add_app(fate, now - app.submitted_at, waited);
        if let Some(details) = &mut self.details {
            details.close(cluster, id, fate, waited);
        }
    }

    fn move_app(&mut self, cluster: &Cluster, app: &App, from: QueueId) {
        let used: Amount = app.containers().iter().map(|&each| Amount::from(&cluster.container(each).size)).sum();
        let pending: Amount = app.asks().map(|ask| Amount::from(&ask.size) * ask.count.into()).sum();
        self.usage.enter(app.queue, cluster.now());
        for (queue, sign) in [(from, -1.0), (app.queue, 1.0)] {
            let load = self.usage.load(queue, cluster.now());
            load.used += used * sign;
            load.pending += pending * sign;
        }
    }

    fn leave_unfinished(&mut self, cluster: &Cluster, id: AppId, waited: &Waited, waits_for: Option<Cause>) {
        let app = cluster.app(id);
        for container in cluster.containers_of(id) {
            self.add_container(cluster, cluster.container(container), None);
        }
        self.close_app(cluster, id, Fate::Unfinished, waited);
        let listed = &mut self.unfinished[usize::from(waits_for.is_none())];
        if listed.len() < MOST_UNFINISHED {
            listed.push(UnfinishedApp {
                app: app.name.clone(),
                queue: cluster.queues[app.queue].clone(),
                user: cluster.users[app.user].clone(),
                wait_ms: waited.total().0,
                containers: app.containers().len(),
                waiting: waits_for.and_then(|cause| waiting(app, cause)),
            });
        }
    }
}

fn waiting(app: &App, cause: Cause) -> Option<Waiting> {
    let ask = app.asks().next()?;
    let stage = app.stage_name(ask.key).into();
    Some(Waiting { cause, stage, count: ask.count, memory_mb: ask.size.memory, vcores: ask.size.vcores })
}

impl Sink for Collector {
    fn record(&mut self, cluster: &Cluster, record: Record<'_>) {
        let now = cluster.now();
        match record {
            Record::Allocate { container, .. } => {
                let (size, app) = (Amount::from(&container.size), cluster.app(container.app));
                let load = self.usage.load(app.queue, now);
                load.used += size;
                load.pending -= size;
                if let Some(details) = self.details.as_mut().filter(|_| !container.is_master) {
                    details.row(app).first_task_at.get_or_insert(now);
                }
            }
            Record::Release { container, reason } => {
                self.usage.load(cluster.app(container.app).queue, now).used -= Amount::from(&container.size);
                self.add_container(cluster, container, Some(reason));
            }
            Record::Asked { app, more } => self.usage.load(cluster.app(app).queue, now).pending += more.into(),
            Record::Accept(id) => {
                let app = cluster.app(id);
                self.usage.enter(app.queue, now);
                self.details.iter_mut().for_each(|details| details.accept(cluster, app));
            }
            Record::Reject { submission, reason } => {
                *self.rejected.entry(submission.queue.clone()).or_default() += 1;
                self.refusals.add(now, "submit", &submission.app, reason);
                self.details.iter_mut().for_each(|details| details.reject(cluster, submission, reason));
            }
            Record::AskRefused { app, reason } => {
                let app = cluster.app(app);
                self.refusals.add(now, "ask", &app.name, reason);
                self.details.iter_mut().for_each(|details| details.row(app).refusal = Some(reason.to_string().into()));
            }
            Record::Refuse { app, event, reason } => self.refusals.add(now, event, app, reason),
            Record::Move { app, from } => self.move_app(cluster, cluster.app(app), from),
            Record::Finish { app, outcome, waited } => self.close_app(cluster, app, Fate::Ended(outcome), waited),
            Record::Unfinished { app, waited, waits_for } => self.leave_unfinished(cluster, app, waited, waits_for),
            Record::NodeAdded(_) | Record::NodeResized { .. } | Record::NodeLost(_) | Record::Refresh => {
                self.usage.cluster_changed(cluster);
            }
            Record::Entitled(entitlements) => self.usage.entitle(cluster, entitlements),
            Record::Warning(warning) => self.warnings.push(warning.into()),
            Record::End { stuck } => self.stuck = stuck,
            Record::Reserve(_) | Record::Unreserve { .. } | Record::Priority { .. } => {}
        }
    }

    fn wants_entitlements(&self) -> bool {
        self.usage.wants_entitlements()
    }
}
