//! Capacity vectors: each resource of a parent goes first to absolute amounts, what is left to percentages, and what
//! is then left to weights.

use schedlab_engine::{Context, PartitionId};

use crate::capacity::{
    Capacity,
    config::{Amount, Kind, Unit},
    queues::QueueRef,
};

/// One resource of a parent, in one partition.
struct Pool {
    total: f64,
    guarantee: f64,
    maximum: f64,
    /// The factor on absolute amounts, below 1 if they are more than the parent has.
    shrinkage: f64,
    weights: f64,
}

impl Pool {
    /// `left` is what the earlier units have left. The products are in Hadoop's order, which decides the rounding.
    fn guarantee(&self, amount: Amount, left: f64) -> f64 {
        let part_left = left / self.guarantee;
        let of_total = self.guarantee / self.total * part_left;
        match amount.unit {
            Unit::Absolute => (self.shrinkage * part_left * amount.value).floor(),
            Unit::Percent => (self.total * (of_total * amount.value / 100.0)).floor(),
            Unit::Weight => {
                let part = amount.value / self.weights;
                let exact = if part == 1.0 { left } else { self.total * (of_total * part) };
                (exact + 0.5).floor() as i64 as f64
            }
        }
    }

    /// A maximum of 0 is the parent's.
    fn maximum(&self, amount: Amount) -> f64 {
        let own = match amount.unit {
            Unit::Percent => self.total * (self.maximum / self.total * amount.value / 100.0),
            _ => amount.value,
        };
        if own.floor() == 0.0 { self.maximum } else { own.floor().min(self.maximum) }
    }
}

impl Capacity {
    /// Gives a parent's children their guarantees and maxima in one partition.
    pub(super) fn divide_by_vectors(&mut self, cx: &Context<'_>, parent: QueueRef, partition: PartitionId) {
        let total = &cx.partitions[partition].size;
        let mut children = self.tree[parent].children.clone();
        children.retain(|&child| self.tree.share(child, partition).is_configured);
        if self.tree.share(parent, partition).is_configured {
            for resource in 0..self.config.site.types.names().len() {
                self.divide_resource(parent, &children, partition, resource, total.get(resource));
            }
        }
        for child in children {
            self.derive_capacities(child, parent, partition, total);
            self.update_absolute(child, partition);
        }
    }

    fn divide_resource(
        &mut self,
        parent: QueueRef,
        children: &[QueueRef],
        partition: PartitionId,
        resource: usize,
        total: i64,
    ) {
        let amount_of = |&child| Some((child, *self.tree.share(child, partition).capacities.vector.get(resource)?));
        let amounts: Vec<_> = children.iter().filter_map(amount_of).collect();
        let in_unit = |unit| amounts.iter().filter(move |(_, amount)| amount.unit == unit);
        let (parents, is_managed) =
            (self.tree.share(parent, partition), self.tree[parent].settings.kind == Kind::Managed);
        let has = parents.guarantee.get(resource);
        let wanted: i64 = in_unit(Unit::Absolute).fold(0, |sum, (_, amount)| sum.saturating_add(amount.value as i64));
        let pool = Pool {
            total: total as f64,
            guarantee: has as f64,
            maximum: parents.maximum.get(resource) as f64,
            shrinkage: if has < wanted && !is_managed { (has as f32 / wanted as f32).into() } else { 1.0 },
            weights: in_unit(Unit::Weight).map(|(_, amount)| amount.value).sum(),
        };
        let mut left = pool.guarantee;
        for unit in [Unit::Absolute, Unit::Percent, Unit::Weight] {
            let left_for_unit = left;
            for &(child, amount) in in_unit(unit) {
                let share = self.tree.share_mut(child, partition);
                let maximum = pool.maximum(share.capacities.max_vector.get(resource).copied().unwrap_or(Amount::NONE));
                let lacks_memory = resource > 0 && share.guarantee.memory == 0;
                let mut guarantee = if lacks_memory { 0.0 } else { pool.guarantee(amount, left_for_unit) };
                if guarantee > maximum {
                    guarantee = maximum;
                }
                if guarantee > left {
                    guarantee = if is_managed { 0.0 } else { left };
                }
                left -= guarantee;
                share.guarantee.set(resource, guarantee as i64);
                share.maximum.set(resource, maximum as i64);
            }
        }
    }
}
