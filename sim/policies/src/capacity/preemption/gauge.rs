//! Comparisons of resources as shares of one total.

use schedlab_engine::Resources;

use crate::{capacity::Capacity, yarn::Calculator};

/// Hadoop's preemption takes shares of the cluster, of a partition or of a parent's part, from one line to the next.
/// Which it is decides between amounts that are larger in different resources.
#[derive(Clone, Copy)]
pub(super) struct Gauge<'a> {
    pub calculator: Calculator,
    pub total: &'a Resources,
}

impl Gauge<'_> {
    pub fn exceeds(self, a: &Resources, b: &Resources) -> bool {
        self.calculator.compare(self.total, a, b).is_gt()
    }

    pub fn is_positive(self, amounts: &Resources) -> bool {
        self.calculator.is_positive(self.total, amounts)
    }

    pub fn min(self, a: &Resources, b: &Resources) -> Resources {
        self.calculator.min(self.total, a, b).clone()
    }

    pub fn max(self, a: &Resources, b: &Resources) -> Resources {
        self.calculator.max(self.total, a, b).clone()
    }

    pub fn divide(self, amounts: &Resources, by: &Resources) -> f32 {
        self.calculator.divide(self.total, amounts, by)
    }

    /// Takes a chosen container off what is owed. One that would settle the debt is not counted at all.
    pub fn deduct(self, owed: &mut Resources, size: &Resources) {
        if self.exceeds(owed, size) {
            *owed -= size;
        }
    }
}

impl Capacity {
    pub(super) fn gauge<'a>(&self, total: &'a Resources) -> Gauge<'a> {
        Gauge { calculator: self.config.calculator, total }
    }

    /// Whether there is some of every resource that counts.
    pub(super) fn has_some_of_each(&self, amounts: &Resources) -> bool {
        let one_of_each = Resources::from_fn(self.config.site.types.names().len(), |_| 1);
        self.config.calculator.fits(&one_of_each, amounts)
    }
}

pub(super) fn non_negative(amounts: &Resources) -> Resources {
    amounts.max_each(&Resources::NONE)
}
