//! What each queue has, wants and is guaranteed when a round begins.

use schedlab_engine::{Context, PartitionId, Resources, Table};

use super::{PreemptionSettings, gauge::non_negative, java};
use crate::{
    capacity::{
        Capacity,
        queues::{QueueRef, Tree},
        users::TenantId,
    },
    yarn::arithmetic::scale,
};

/// The queues in one partition.
pub(super) struct Survey {
    pub partition: PartitionId,
    pub queues: Table<QueueRef, Standing>,
    /// The queues that were in line for more than they have, in the order in which that was first noticed.
    pub underserved: Vec<QueueRef>,
}

#[derive(Default)]
pub(super) struct Standing {
    pub used: Resources,
    pub killable: Resources,
    pub guarantee: Resources,
    pub maximum: Resources,
    pub absolute_capacity: f32,
    pub priority: i32,
    pub has_children: bool,
    pub demand: Demand,
    /// Of what it uses beyond its guarantee: what is protected from preemption, and what is not.
    pub protected: Resources,
    exposed: Resources,
    /// Whether it, or any leaf below it, can be preempted and is so far over its guarantee that it will be.
    pub is_over: bool,
    pub is_underserved: bool,
    pub ideal: Resources,
    /// What a leaf has to give up in this round.
    pub owed: Resources,
}

/// What active apps ask for, as far as their users' limits allow.
#[derive(Default)]
pub(super) struct Demand {
    pub all: Resources,
    pub unreserved: Resources,
}

impl Demand {
    fn add(&mut self, other: &Self) {
        self.all += &other.all;
        self.unreserved += &other.unreserved;
    }
}

impl Survey {
    pub fn note_underserved(&mut self, queue: QueueRef) {
        if !std::mem::replace(&mut self.queues[queue].is_underserved, true) {
            self.underserved.push(queue);
        }
    }
}

impl Capacity {
    /// The labels' partitions, and then the default one.
    pub(super) fn survey(&mut self, cx: &mut Context<'_>, settings: &PreemptionSettings) -> Vec<Survey> {
        let mut partitions: Vec<_> = cx.partitions.ids().skip(1).filter(|&id| cx.partitions[id].exists).collect();
        let entries = partitions.len() + 1;
        partitions.sort_by_key(|&id| java::bucket(&cx.labels[id], entries));
        partitions.push(PartitionId::DEFAULT);
        let take = |partition| {
            let mut survey = Survey { partition, queues: Table::default(), underserved: Vec::new() };
            self.survey_queue(cx, settings, &mut survey, Tree::ROOT);
            survey
        };
        partitions.into_iter().map(take).collect()
    }

    fn survey_queue(&mut self, cx: &mut Context<'_>, settings: &PreemptionSettings, survey: &mut Survey, id: QueueRef) {
        let partition = survey.partition;
        let mut demand = if self.tree[id].is_leaf() { self.demand(cx, id, partition) } else { Demand::default() };
        let (mut exposed_below, mut is_over_below) = (Resources::NONE, false);
        for child in self.tree[id].children.clone() {
            self.survey_queue(cx, settings, survey, child);
            let child = &survey.queues[child];
            demand.add(&child.demand);
            exposed_below += &child.exposed;
            is_over_below |= child.is_over;
        }
        let (queue, share, whole) = (&self.tree[id], self.tree.share(id, partition), &cx.partitions[partition]);
        let or_part = |amounts: &Resources, part: f32| {
            if amounts.is_none() { scale(&whole.size, part.into()) } else { amounts.clone() }
        };
        let (gauge, guarantee) = (self.gauge(&whole.size), or_part(&share.guarantee, share.absolute_capacity));
        let excess = gauge.max(&(&share.used - &guarantee), &Resources::NONE);
        let (protected, exposed) = match (queue.children.is_empty(), queue.settings.is_unpreemptable) {
            (true, true) => (excess, Resources::NONE),
            (true, false) => (Resources::NONE, excess),
            _ if gauge.exceeds(&excess, &exposed_below) => (excess - &exposed_below, exposed_below),
            _ => (Resources::NONE, gauge.min(&exposed_below, &excess)),
        };
        let is_over = queue.is_leaf()
            && !queue.settings.is_unpreemptable
            && self.gauge(&cx.size).exceeds(&share.used, &scale(&guarantee, 1.0 + settings.dead_zone));
        *survey.queues.entry(id) = Standing {
            used: share.used.clone(),
            killable: share.killable.clone(),
            guarantee,
            maximum: or_part(&share.maximum, if whole.exclusive { share.absolute_maximum } else { 1.0 }),
            absolute_capacity: share.absolute_capacity,
            priority: self.priority_among_siblings(id),
            has_children: !queue.children.is_empty(),
            demand,
            protected,
            exposed,
            is_over: is_over || is_over_below,
            ..Standing::default()
        };
    }

    /// Looking has side effects, as in Hadoop: forgotten users are known again, and a stale user limit is computed.
    fn demand(&mut self, cx: &mut Context<'_>, leaf: QueueRef, partition: PartitionId) -> Demand {
        let mut demand = Demand::default();
        if self.tree[leaf].serving.len() == 0 {
            return demand;
        }
        self.recall_users(cx, leaf);
        if self.is_user_limit_stale(leaf, partition) {
            self.catch_up(cx, leaf);
        }
        let limit = self.user_limit(cx, leaf, partition, false).clone();
        let asking = self.tree[leaf].serving.hungry.iter().map(|&(_, id)| &self.attempts[id]);
        let mut usages: Vec<_> = asking.filter_map(|app| Some((app.tenant, app.usage.get(partition)?))).collect();
        usages.sort_unstable_by_key(|&(tenant, _)| tenant);
        for of_one_user in usages.chunk_by(|a, b| a.0 == b.0) {
            let (tenant, mut wanted) = (of_one_user[0].0, Demand::default());
            for (_, usage) in of_one_user {
                wanted.all += &non_negative(&usage.pending);
                wanted.unreserved += &non_negative(&(&usage.pending - &usage.reserved));
            }
            let headroom = non_negative(&(self.weighted(&limit, tenant) - &self.used_by(tenant, partition)));
            demand.all += &wanted.all.min_each(&headroom);
            demand.unreserved += &wanted.unreserved.min_each(&headroom);
        }
        demand
    }

    fn recall_users(&mut self, cx: &mut Context<'_>, leaf: QueueRef) {
        if self.tree[leaf].users.tenants.values().all(|&tenant| self.tenants[tenant].joined.is_some()) {
            return;
        }
        for (_, id) in self.tree[leaf].serving.all.clone() {
            self.recall_user(cx, self.attempts[id].tenant);
        }
    }

    pub(super) fn recall_user(&mut self, cx: &mut Context<'_>, tenant: TenantId) {
        if self.tenants[tenant].joined.is_none() {
            self.wake(cx, self.tenants[tenant].leaf);
            self.join(cx, tenant);
            cx.wake_all();
        }
    }

    pub(super) fn used_by(&self, tenant: TenantId, partition: PartitionId) -> Resources {
        self.tenants[tenant].shares.get(partition).map(|share| share.used.clone()).unwrap_or_default()
    }
}
