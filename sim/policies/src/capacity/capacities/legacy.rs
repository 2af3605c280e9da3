//! Legacy queue mode: siblings all have percentages, weights or absolute amounts.

use schedlab_engine::{Context, PartitionId, Resources};

use crate::{
    capacity::{
        Capacity,
        queues::{Birth, QueueRef, Tree},
    },
    yarn::arithmetic::scale,
};

impl Capacity {
    /// Gives a parent's children their guarantees and maxima in one partition.
    pub(super) fn divide_legacy(&mut self, cx: &Context<'_>, parent: QueueRef, partition: PartitionId) {
        let (children, total) = (self.tree[parent].children.clone(), &cx.partitions[partition].size);
        if self.tree.share(parent, partition).is_known {
            self.normalise_weights(&children, partition);
        }
        let shrinkage = self.shrinkage(cx, parent, partition);
        for child in children {
            self.update_absolute(child, partition);
            let is_absolute = self.tree[child].settings.is_absolute;
            let share = self.tree.share_mut(child, partition);
            if share.is_configured && is_absolute {
                let wanted = &share.capacities.min_resources;
                let shrunk =
                    |index| shrinkage.get(index).map_or(wanted.get(index), |by| (wanted.get(index) as f32 * by) as i64);
                share.guarantee = Resources::from_fn(wanted.width(), shrunk);
                self.set_absolute_maximum(cx, child, parent, partition);
            } else if share.is_configured {
                share.guarantee = scale(total, share.absolute_capacity.into());
                share.maximum = scale(total, share.absolute_maximum.into());
            }
        }
    }

    fn normalise_weights(&mut self, children: &[QueueRef], partition: PartitionId) {
        for &child in children {
            if self.tree[child].birth == Birth::Flexible {
                self.tree.share_mut(child, partition).capacities.weight.get_or_insert(1.0);
            }
        }
        let sum: f32 = children.iter().filter_map(|&child| self.tree.share(child, partition).capacities.weight).sum();
        for &child in children.iter().filter(|_| sum > 1e-6) {
            let share = self.tree.share_mut(child, partition);
            share.normalised_weight = share.capacities.weight.unwrap_or(0.0) / sum;
        }
    }

    /// If the children's absolute amounts are more than the parent has: a factor for each resource. It is above 1 for
    /// a resource of which there is enough.
    fn shrinkage(&self, cx: &Context<'_>, parent: QueueRef, partition: PartitionId) -> Vec<f32> {
        let children = self.tree[parent].children.iter();
        let wanted: Resources =
            children.map(|&child| &self.tree.share(child, partition).capacities.min_resources).sum();
        let has = &self.tree.share(parent, partition).guarantee;
        if parent == Tree::ROOT && has.is_none() || self.config.calculator.compare(&cx.size, has, &wanted).is_ge() {
            return Vec::new();
        }
        (0..wanted.width()).map(|index| has.get(index) as f32 / wanted.get(index) as f32).collect()
    }

    fn set_absolute_maximum(&mut self, cx: &Context<'_>, child: QueueRef, parent: QueueRef, partition: PartitionId) {
        let (own, parents) =
            (&self.tree.share(child, partition).capacities.max_resources, self.tree.share(parent, partition));
        let above = Some(&parents.capacities.max_resources).filter(|most| !most.is_none()).unwrap_or(&parents.maximum);
        let maximum =
            if own.is_none() { above } else { self.config.calculator.min(&cx.partitions[partition].size, own, above) };
        let (maximum, capacity_above, maximum_above) =
            (maximum.clone(), parents.absolute_capacity, parents.absolute_maximum);
        self.tree.share_mut(child, partition).maximum = maximum;
        self.derive_capacities(child, parent, partition, &cx.size);
        let share = self.tree.share_mut(child, partition);
        share.absolute_capacity = share.capacities.capacity * capacity_above;
        share.absolute_maximum = share.capacities.maximum * maximum_above;
    }
}
