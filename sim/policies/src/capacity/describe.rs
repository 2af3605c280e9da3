//! The scheduler's own view of its queues.

use schedlab_engine::{Context, PartitionId, QueueId, QueueView, Resources};

use super::{
    Capacity,
    queues::{QueueRef, Tree},
};

impl Capacity {
    /// By memory, over all partitions.
    pub(super) fn leaf_entitlements(&mut self, cx: &mut Context<'_>) -> Vec<(QueueId, f64)> {
        self.follow_cluster(cx);
        let leaves = self.tree.subtree(Tree::ROOT).into_iter().map(|id| &self.tree[id]).filter(|queue| queue.is_leaf());
        let part = |memory: i64| memory as f64 / cx.size.memory.max(1) as f64;
        leaves.map(|leaf| (leaf.id, part(leaf.shares.values().map(|share| share.guarantee.memory).sum()))).collect()
    }

    /// A row for each queue in each partition that has nodes and for which it has settings.
    pub(super) fn queue_views(&mut self, cx: &mut Context<'_>) -> Vec<QueueView> {
        self.follow_cluster(cx);
        let partitions = cx.partitions.iter().filter(|(id, each)| *id == PartitionId::DEFAULT || !each.size.is_none());
        let rows = partitions
            .flat_map(|(partition, _)| self.tree.subtree(Tree::ROOT).into_iter().map(move |queue| (queue, partition)));
        let rows = rows.filter(|&(queue, partition)| self.tree.share(queue, partition).is_configured);
        rows.map(|(queue, partition)| self.queue_view(cx, queue, partition)).collect()
    }

    fn queue_view(&self, cx: &Context<'_>, id: QueueRef, partition: PartitionId) -> QueueView {
        let (queue, share) = (&self.tree[id], self.tree.share(id, partition));
        let show = |amounts: &Resources| self.config.site.types.show(amounts, self.config.calculator.enforced());
        let mut columns = vec![("guarantee", show(&share.guarantee)), ("maximum", show(&share.maximum))];
        if cx.partitions.len() > 1 {
            columns.insert(0, ("label", cx.labels[partition].to_string()));
        }
        if queue.is_leaf() {
            // What a user who is alone in the queue ends up with: an equal part of everything.
            let alone = self.compute_user_limit(cx, id, partition, false, |_| (share.maximum.clone(), 1.0));
            columns.extend([
                ("AM limit", show(&self.am_limit(cx, id, partition))),
                ("user AM limit", show(&self.user_am_limit(cx, id, partition, 1.0))),
                ("user limit", show(&alone)),
            ]);
        }
        QueueView { path: queue.path.clone(), columns }
    }
}
