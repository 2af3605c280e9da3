//! Fair's queues, as reports and `validate` show them. No decision depends on this.

use schedlab_engine::{Cluster, Enforced, QueueId, QueueView, Resources, Table};

use super::{Fair, shares};

impl Fair {
    /// What each queue would get if all of them had apps.
    pub(super) fn steady_shares(&self, cluster: &Cluster) -> Vec<(QueueId, Resources)> {
        let (mut steady, queues) = (Table::<QueueId, Resources>::default(), self.tree.subtree(self.tree.root));
        *steady.entry(self.tree.root) = cluster.size.clone();
        for &id in &queues {
            let (parent, total) = (&self.tree[id], steady.entry(id).clone());
            let children = parent.children.iter().map(|&child| &self.tree[child]);
            let children: Vec<_> = children.map(|child| (child, child.limits.maximum_in(&cluster.size))).collect();
            for index in 0..parent.policy.divides(self.types()) {
                let claims = children.iter().map(|(child, maximum)| child.claim(index, maximum.as_ref()));
                let rate = shares::rate(claims.clone().map(|claim| (claim, 1)), total.get(index));
                for (&child, claim) in parent.children.iter().zip(claims) {
                    steady.entry(child).set(index, claim.share(rate));
                }
            }
        }
        queues.into_iter().map(|id| (id, steady[id].clone())).collect()
    }

    pub(super) fn queue_views(&self, cluster: &Cluster) -> Vec<QueueView> {
        let show = |amounts: &Resources, enforced| self.site.types.show(amounts, enforced);
        let view = |(id, steady): (QueueId, Resources)| {
            let (queue, limits) = (&self.tree[id], &self.tree[id].limits);
            let divided = self.tree[queue.parent.unwrap_or(id)].policy.calculator().enforced();
            let maximum = limits.maximum_in(&cluster.size).unwrap_or_else(|| cluster.size.clone());
            let columns = [
                ("policy", Some(queue.policy.name().into())),
                ("weight", Some(limits.weight.to_string())),
                ("steady share", Some(show(&steady, divided))),
                ("fair share", (queue.running > 0).then(|| show(&queue.share, divided))),
                ("minimum", (!limits.minimum.is_none()).then(|| show(&limits.minimum, Enforced::All))),
                ("maximum", Some(show(&maximum.min_each(&cluster.size), Enforced::All))),
                ("max apps", (limits.max_apps < i32::MAX).then(|| limits.max_apps.to_string())),
                ("AM share", limits.am_share.filter(|_| queue.is_leaf).map(|part| part.to_string())),
            ];
            let columns = columns.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
            QueueView { path: queue.path.clone(), columns }
        };
        self.steady_shares(cluster).into_iter().map(view).collect()
    }
}
