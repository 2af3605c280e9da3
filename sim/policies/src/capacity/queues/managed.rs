//! A managed parent gives each leaf either the template's guarantee or none, for as long as its own lasts.

use schedlab_engine::{Context, PartitionId, Refusal, Resources};

use super::{QueueRef, Tree};
use crate::{
    capacity::{
        Capacity,
        config::{Amount, Capacities, Kind},
    },
    yarn::arithmetic::scale,
};

const EPSILON: f32 = 0.001;

/// A template's capacities in one partition.
#[derive(Clone, Debug, Default)]
pub struct Entitlement {
    capacity: f32,
    maximum: f32,
    pub absolute_capacity: f32,
    absolute_maximum: f32,
    min_resources: Resources,
}

impl Capacity {
    /// Works out a managed parent's template anew from its own capacities. Returns the partitions that it has.
    fn update_template(&mut self, cx: &mut Context<'_>, parent: QueueRef) -> Vec<PartitionId> {
        let (settings, calculator) = (self.tree[parent].settings.clone(), self.config.calculator);
        self.tree[parent].shares.values_mut().for_each(|share| share.template = None);
        let update = |(label, template): &(schedlab_engine::Name, Capacities)| {
            let partition = cx.partition_id(label);
            let share = self.tree.share_mut(parent, partition);
            let (mut capacity, mut maximum) = (template.capacity, template.maximum);
            if settings.is_absolute {
                let Capacities { min_resources: least, max_resources: most, .. } = &share.capacities;
                let own_most = if template.max_resources.is_none() { most } else { &template.max_resources };
                capacity = calculator.divide(&cx.size, &template.min_resources, least);
                maximum = calculator.divide(&cx.size, calculator.min(&cx.size, own_most, most), most);
            }
            share.template = Some(Entitlement {
                capacity,
                maximum,
                absolute_capacity: capacity * share.absolute_capacity,
                absolute_maximum: maximum * share.absolute_maximum,
                min_resources: template.min_resources.clone(),
            });
            partition
        };
        settings.template.capacities.iter().map(update).collect()
    }

    pub(super) fn check_room_for_template(&self, parent: QueueRef) -> Result<(), Refusal> {
        let (queue, share) = (&self.tree[parent], self.tree.share(parent, PartitionId::DEFAULT));
        let given: f32 =
            queue.children.iter().map(|&leaf| self.tree.share(leaf, PartitionId::DEFAULT).absolute_capacity).sum();
        let wanted = share.template.as_ref().map_or(0.0, |template| template.absolute_capacity);
        if queue.settings.template.is_strict && wanted + given > share.absolute_capacity {
            return Err(Refusal::Limit(format!("{} has no guarantee left for another queue", queue.path)));
        }
        Ok(())
    }

    /// A leaf starts without a guarantee, and so does every leaf after a refresh.
    pub(in crate::capacity) fn withhold_guarantee(&mut self, leaf: QueueRef) {
        let types = self.config.site.types.names().len();
        for share in self.tree[leaf].shares.values_mut() {
            (share.capacities.capacity, share.absolute_capacity, share.is_entitled) = (0.0, 0.0, false);
            share.capacities.vector = vec![Amount::percent(0.0); types];
        }
    }

    pub(super) fn entitle_new_leaf(&mut self, cx: &mut Context<'_>, parent: QueueRef, leaf: QueueRef) {
        for partition in self.update_template(cx, parent) {
            let share = self.tree.share(parent, partition);
            let wanted = share.template.as_ref().map_or(0.0, |template| template.absolute_capacity);
            self.entitle(cx, leaf, partition, share.absolute_capacity - share.entitled + EPSILON >= wanted);
        }
    }

    /// Gives a leaf the template's guarantee in a partition, or takes it away.
    fn entitle(&mut self, cx: &mut Context<'_>, leaf: QueueRef, partition: PartitionId, gives: bool) {
        let parent = self.tree[leaf].parent.expect("a managed parent");
        let template = self.tree.share(parent, partition).template.clone().unwrap_or_default();
        let (total, settings) = (&cx.partitions[partition].size, self.tree[leaf].settings.clone());
        let share = self.tree.share_mut(leaf, partition);
        let change = f32::from(gives) - f32::from(std::mem::replace(&mut share.is_entitled, gives));
        let own = &mut share.capacities;
        own.vector = settings.capacities_for(&cx.labels[partition]).map(|own| own.vector.clone()).unwrap_or_default();
        own.maximum = template.maximum;
        // Until the next update of all capacities, a leaf without a guarantee has no maximum either.
        (own.capacity, share.absolute_capacity, share.absolute_maximum) = match gives {
            true => (template.capacity, template.absolute_capacity, template.absolute_maximum),
            false => (0.0, 0.0, 0.0),
        };
        if !gives {
            own.min_resources = Resources::NONE;
        }
        let has_amounts = settings.is_absolute && share.absolute_capacity > 0.0;
        share.guarantee =
            if has_amounts { template.min_resources } else { scale(total, share.absolute_capacity.into()) };
        share.maximum = scale(total, share.absolute_maximum.into());
        self.tree.share_mut(parent, partition).entitled += change * template.absolute_capacity;
    }

    pub(in crate::capacity) fn managed_parents(&self) -> Vec<QueueRef> {
        self.tree
            .subtree(Tree::ROOT)
            .into_iter()
            .filter(|&queue| self.tree[queue].settings.kind == Kind::Managed)
            .collect()
    }

    /// Takes the guarantee from leaves without apps, and gives it to those whose apps have waited longest.
    pub(in crate::capacity) fn manage_leaves(&mut self, cx: &mut Context<'_>, parent: QueueRef) {
        let leaves = self.tree[parent].children.clone();
        for partition in self.update_template(cx, parent) {
            let (entitled, mut others): (Vec<_>, Vec<_>) =
                leaves.iter().partition(|&&leaf| self.tree.share(leaf, partition).is_entitled);
            let idle: Vec<_> = entitled.into_iter().filter(|&leaf| self.tree[leaf].app_count() == 0).collect();
            let share = self.tree.share(parent, partition);
            let wanted = share.template.as_ref().map_or(0.0, |template| template.absolute_capacity);
            let freed: f32 = idle.iter().map(|_| wanted).sum();
            let available = share.absolute_capacity - share.entitled + freed + EPSILON;
            let first_submit =
                |&leaf: &QueueRef| self.attempts_in(leaf).map(|attempt| self.attempts[attempt].submitted_at).min();
            others.retain(|leaf| first_submit(leaf).is_some());
            others.sort_by_key(first_submit);
            others.truncate(if wanted > 0.0 { (available / wanted) as usize } else { 0 });
            if idle.is_empty() && others.is_empty() {
                continue;
            }
            for &leaf in &leaves {
                self.wake(cx, leaf);
                self.catch_up(cx, leaf);
            }
            idle.into_iter().for_each(|leaf| self.entitle(cx, leaf, partition, false));
            for leaf in others {
                self.entitle(cx, leaf, partition, true);
                self.set_scale(cx, leaf, partition);
            }
            self.tree.rank_children(parent, partition);
            cx.wake_all();
        }
    }

    /// After a refresh the parent has forgotten whom it had entitled.
    pub(in crate::capacity) fn restart_management(&mut self, cx: &mut Context<'_>, parent: QueueRef) {
        self.tree[parent].shares.values_mut().for_each(|share| share.entitled = 0.0);
        self.manage_leaves(cx, parent);
    }

    pub(in crate::capacity) fn update_templates(&mut self, cx: &mut Context<'_>, queue: QueueRef) {
        if self.tree[queue].settings.kind == Kind::Managed {
            self.update_template(cx, queue);
        }
    }
}
