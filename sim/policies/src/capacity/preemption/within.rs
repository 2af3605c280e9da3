//! Chooses the containers by which apps pay what they owe to others in their leaf.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use schedlab_engine::{Cluster, Context, PartitionId, Resources};

use super::{
    Round,
    app_shares::AppShares,
    settings::Within,
    victims::{Choice, Debts, by_attempt},
};
use crate::{
    capacity::{
        Capacity,
        queues::{Birth, QueueRef},
    },
    yarn::arithmetic::scale,
};

type Leaves = BTreeMap<(QueueRef, PartitionId), AppShares>;

impl Capacity {
    /// Only in the leaves that were in line for more when their parent's share was divided.
    pub(super) fn choose_within_queues(&mut self, cx: &mut Context<'_>, round: &mut Round, settings: Within) {
        let (mut leaves, mut order) = (Leaves::new(), Vec::new());
        for survey in &round.surveys {
            for &leaf in &survey.underserved {
                let partition = survey.partition;
                if !self.tree[leaf].is_leaf() || self.used_capacity(cx, leaf, partition) < settings.threshold {
                    continue;
                }
                let place = (leaf, partition, &survey.queues[leaf]);
                if let Some(shares) = self.share_among_apps(cx, place, &round.choice, settings) {
                    leaves.insert((leaf, partition), shares);
                    order.push((leaf, partition));
                }
            }
        }
        // What was chosen for other queues counts for every app of the leaf, whoever's it is.
        for victim in by_attempt(&round.choice.victims) {
            let gauge = self.gauge(&cx.partitions[victim.partition].size);
            if let Some(shares) = leaves.get_mut(&(victim.owner.leaf, victim.partition)) {
                shares.apps.iter_mut().for_each(|app| gauge.deduct(&mut app.owed, &victim.size));
            }
        }
        for (leaf, partition) in order {
            let flags = &self.tree[leaf].settings;
            if !flags.is_unpreemptable && !flags.is_unpreemptable_within {
                self.collect_within(cx, &mut round.choice, &leaves, &leaves[&(leaf, partition)], settings);
            }
        }
    }

    /// The apps' debts are pooled, so the least deserving debtor may pay for all.
    fn collect_within(
        &self,
        cluster: &Cluster,
        choice: &mut Choice,
        all: &Leaves,
        shares: &AppShares,
        settings: Within,
    ) {
        let owed = vec![(shares.partition, shares.apps.iter().map(|app| &app.owed).sum())];
        let mut debts = Debts { owed, is_conservative: settings.is_conservative };
        let mut usages = FxHashMap::<_, Resources>::default();
        for share in shares.apps.iter().filter(|app| !app.owed.is_none()) {
            let Some(app) = self.attempts[share.attempt].app else { continue };
            let used = usages.entry(share.tenant).or_insert_with(|| self.used_by(share.tenant, shares.partition));
            for victim in self.victims_of(cluster, app) {
                if debts.owed.is_empty() {
                    return;
                }
                if victim.is_master || choice.has(&victim) {
                    continue;
                }
                // A user stays over the limit. For a container elsewhere, Hadoop looks at the limit of that partition.
                let user = all.get(&(shares.leaf, victim.partition)).and_then(|there| there.users.get(&share.tenant));
                let limit = user.filter(|_| settings.is_user_limit_first).map(|user| &user.limit + &user.masters);
                if limit.is_some_and(|limit| !self.gauge(&cluster.size).exceeds(&(&*used - &victim.size), &limit)) {
                    break;
                }
                if self.collect(cluster, choice, &mut debts, &victim) {
                    *used -= &victim.size;
                }
            }
        }
    }

    /// A leaf's usage as a part of its guarantee. A managed leaf without one is measured against its template's.
    fn used_capacity(&self, cluster: &Cluster, leaf: QueueRef, partition: PartitionId) -> f32 {
        let (queue, share) = (&self.tree[leaf], self.tree.share(leaf, partition));
        let gauge = self.gauge(&cluster.partitions[partition].size);
        let guarantee = match queue.parent.filter(|_| queue.birth == Birth::Managed && share.absolute_capacity == 0.0) {
            Some(parent) => {
                let template = self.tree.share(parent, partition).template.as_ref();
                scale(gauge.total, template.map_or(0.0, |template| template.absolute_capacity).into())
            }
            None => share.guarantee.clone(),
        };
        let guarantee = gauge.max(&guarantee, &self.config.site.minimum);
        if gauge.is_positive(gauge.total) { gauge.divide(&share.used, &guarantee) } else { 0.0 }
    }
}
