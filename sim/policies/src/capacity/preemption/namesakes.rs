//! Leaves that share the last part of their path with another queue.
//!
//! Hadoop gives a new container its leaf's path by looking up that last part. If it is ambiguous at that moment, the
//! container bears it instead, until its app moves. Preemption for reservations then finds no such queue: it neither
//! takes such a container nor, by priority, helps such a reservation.

use schedlab_engine::{AppId, Cluster, Time};

use crate::capacity::{Capacity, queues::Tree};

impl Capacity {
    /// Queues may have been added or removed.
    pub(in crate::capacity) fn follow_names(&mut self, cluster: &Cluster) {
        for queue in self.tree.subtree(Tree::ROOT) {
            let changes = self.preemption.name_changes.entry(queue);
            if self.tree.is_ambiguous(self.tree[queue].name()) != (changes.len() % 2 == 1) {
                changes.push(cluster.now());
            }
        }
    }

    pub(super) fn bears_ambiguous_name(&self, app: AppId, created_at: Time) -> bool {
        let changes = self.preemption.name_changes.get(self.attempt_of(app).leaf).map_or(&[][..], Vec::as_slice);
        changes.partition_point(|&change| change <= created_at) % 2 == 1 && created_at >= self.apps[app].moved_at
    }
}
