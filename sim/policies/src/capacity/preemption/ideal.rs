//! Each queue's ideal share, from the top down, and what the leaves that have more must give up.

use std::cmp::Ordering;

use schedlab_engine::{Cluster, Resources};

use super::{
    PreemptionSettings, Round,
    gauge::{Gauge, non_negative},
    survey::{Standing, Survey},
};
use crate::{
    capacity::{
        Capacity,
        queues::{QueueRef, Tree},
    },
    yarn::{
        Calculator, JavaHeap,
        arithmetic::{float_order, scale},
    },
};

#[derive(Clone, Copy)]
pub(super) struct Aim {
    /// Whether an ask counts as demand although a node is reserved for it. Then a leaf also owes its whole excess at
    /// once, whatever `natural_termination_factor` says.
    pub counts_reserved: bool,
    /// Whether a leaf is due more than its guarantee at the cost of others.
    pub balances: bool,
}

/// A queue in line for more.
#[derive(Clone, Copy)]
struct Need {
    queue: QueueRef,
    priority: i32,
    /// Its ideal share so far, as a part of its guarantee.
    met: f32,
}

impl Need {
    fn of(queue: QueueRef, standing: &Standing, gauge: Gauge<'_>) -> Self {
        let Standing { ideal, guarantee, priority, .. } = standing;
        let met = if gauge.is_positive(guarantee) { gauge.divide(ideal, guarantee) } else { i32::MAX as f32 };
        Self { queue, priority: *priority, met }
    }

    /// Priority decides between two queues on the same side of their guarantees.
    fn order(a: &Self, b: &Self) -> Ordering {
        let is_same_side = a.met < 1.0 && b.met < 1.0 || a.met >= 1.0 && b.met >= 1.0;
        let by_priority = if is_same_side { b.priority.cmp(&a.priority) } else { Ordering::Equal };
        by_priority.then(float_order(a.met).cmp(&float_order(b.met)))
    }
}

/// How the queues in line split what is left of one resource.
#[derive(Clone, Copy)]
enum Split {
    Evenly { among: usize },
    ByGuarantee { sum: i64 },
    ByCapacity { sum: f32 },
}

impl Split {
    /// `sum` is that of their guarantees.
    fn of(resource: usize, sum: i64, line: &[Need], survey: &Survey) -> Self {
        let queues = || line.iter().map(|need| &survey.queues[need.queue]);
        if sum == 0 || queues().all(|queue| queue.absolute_capacity == 0.0) {
            Self::Evenly { among: line.len() }
        } else if queues().any(|queue| queue.guarantee.get(resource) == 0 && queue.absolute_capacity != 0.0) {
            // A guarantee that was rounded down to nothing would never bring anything.
            Self::ByCapacity { sum: queues().map(|queue| queue.absolute_capacity).sum() }
        } else {
            Self::ByGuarantee { sum }
        }
    }

    fn part(self, resource: usize, queue: &Standing) -> f64 {
        f64::from(match self {
            Self::Evenly { among } => 1.0 / among as f32,
            Self::ByGuarantee { sum } => queue.guarantee.get(resource) as f32 / sum as f32,
            Self::ByCapacity { sum } => queue.absolute_capacity / sum,
        })
    }
}

/// Works out the shares in one partition.
struct Division<'a> {
    tree: &'a Tree,
    cluster: Gauge<'a>,
    settings: &'a PreemptionSettings,
    aim: Aim,
    allowance: &'a Resources,
    survey: &'a mut Survey,
}

impl Capacity {
    pub(super) fn work_out_debts(&self, cluster: &Cluster, round: &mut Round, aim: Aim) {
        let (tree, cluster, settings) = (&self.tree, self.gauge(&cluster.size), &round.settings);
        for survey in &mut round.surveys {
            let root = &mut survey.queues[Tree::ROOT];
            root.ideal = root.guarantee.clone();
            Division { tree, cluster, settings, aim, allowance: &round.choice.allowance, survey }.divide(Tree::ROOT);
        }
    }
}

impl Division<'_> {
    /// Divides a parent's ideal share among its children, and so on down.
    fn divide(&mut self, parent: QueueRef) {
        let standing = &self.survey.queues[parent];
        // Where no leaf can owe anything, only preemption inside leaves has a use for the result.
        if !standing.has_children || !standing.is_over && self.settings.within.is_none() {
            return;
        }
        let (children, pool) = (&self.tree[parent].children, standing.ideal.clone());
        let gauge = Gauge { total: &pool, ..self.cluster };
        let (guaranteed, others): (Vec<_>, Vec<_>) =
            children.iter().partition(|&&child| gauge.is_positive(&self.survey.queues[child].guarantee));
        let left = self.fill(&guaranteed, pool.clone(), gauge, false);
        if gauge.is_positive(&left) {
            self.fill(&others, left, gauge, true);
        }
        let standings = children.iter().map(|&child| &self.survey.queues[child]);
        let excess = (standings.filter(|child| gauge.exceeds(&child.used, &child.ideal)))
            .fold(Resources::NONE, |sum, child| sum + &child.used - &child.ideal);
        let pace = if gauge.exceeds(&excess, self.allowance) { gauge.divide(self.allowance, &excess) } else { 1.0 };
        for &child in children {
            if self.tree[child].is_leaf() && self.survey.queues[child].is_over {
                self.survey.queues[child].owed = self.debt(&self.survey.queues[child], gauge, pace);
            }
            self.divide(child);
        }
    }

    /// Lets each queue keep what it uses of its guarantee, and hands the rest of `left` to the neediest, bit by bit.
    ///
    /// Returns what Hadoop takes to be left for the queues without a guarantee: it overlooks all bits but the first.
    fn fill(&mut self, queues: &[QueueRef], mut left: Resources, gauge: Gauge<'_>, is_even: bool) -> Resources {
        let mut line = JavaHeap::default();
        for &id in queues {
            let queue = &mut self.survey.queues[id];
            queue.ideal = match gauge.exceeds(&queue.used, &queue.guarantee) {
                true => queue.guarantee.min_each(&queue.used) + &queue.protected,
                false => queue.used.clone(),
            };
            left -= &queue.ideal;
            if gauge.exceeds(&(&queue.used + &queue.demand.all), &queue.ideal) {
                line.push(Need::of(id, queue, gauge), Need::order);
            }
        }
        let (mut after_first, mut neediest, mut splits) = (None, Vec::new(), Vec::new());
        while line.peek().is_some() && gauge.is_positive(&left) {
            let guarantees = line.entries().iter().map(|need| &self.survey.queues[need.queue].guarantee);
            let (sum, pot) = (if is_even { Resources::NONE } else { guarantees.sum() }, left.clone());
            splits.clear();
            splits.extend((0..pot.width()).map(|each| Split::of(each, sum.get(each), line.entries(), self.survey)));
            self.take_neediest(&mut line, &mut neediest);
            for id in neediest.drain(..) {
                if !gauge.calculator.any_positive(&left) {
                    break;
                }
                let queue = &mut self.survey.queues[id];
                let bit = bit_of(&pot, gauge.calculator, |each| splits[each].part(each, queue)).min_each(&left);
                let taken = take(queue, &bit, gauge, self.aim);
                queue.ideal += &taken;
                if gauge.is_positive(&taken) {
                    line.push(Need::of(id, queue, gauge), Need::order);
                }
                left -= &taken;
                after_first.get_or_insert_with(|| left.clone());
                left = non_negative(&left);
            }
        }
        while let Some(need) = line.pop(Need::order) {
            self.survey.note_underserved(need.queue);
        }
        after_first.unwrap_or(left)
    }

    /// Takes the first out of the line, and all that are as needy.
    fn take_neediest(&mut self, line: &mut JavaHeap<Need>, neediest: &mut Vec<QueueRef>) {
        while let Some(first) = line.pop(Need::order) {
            neediest.push(first.queue);
            self.survey.note_underserved(first.queue);
            if let Some(next) = line.peek().filter(|next| Need::order(&first, next).is_lt()) {
                return self.survey.note_underserved(next.queue);
            }
        }
    }

    /// `pace` is the part of all siblings' excess that the round's allowance covers.
    fn debt(&self, leaf: &Standing, gauge: Gauge<'_>, pace: f32) -> Resources {
        let keeps = gauge.max(&gauge.min(&(&leaf.used + &leaf.demand.all), &leaf.guarantee), &leaf.ideal);
        let holds = &leaf.used - &leaf.killable;
        let excess =
            if gauge.exceeds(&holds, &keeps) { scale(&(holds - &keeps), pace.into()) } else { Resources::NONE };
        if self.aim.counts_reserved || !self.cluster.is_positive(&excess) {
            return excess;
        }
        gauge.calculator.scale_up(&excess, self.settings.termination_factor, &Resources::new(1, 1))
    }
}

/// `multiplyAndNormalizeUp` with a factor for each resource. Unlike that with one factor, it stays in `double`.
fn bit_of(pot: &Resources, calculator: Calculator, part: impl Fn(usize) -> f64) -> Resources {
    match calculator {
        Calculator::Memory => calculator.scale_up(pot, part(0), &Resources::new(1, 1)),
        Calculator::Dominant => Resources::from_fn(pot.width(), |each| {
            let product = pot.get(each) as f64 * part(each);
            (product as i64).saturating_add(i64::from((product as i64 as f64) < product))
        }),
    }
}

/// How much of `bit` a queue can use.
fn take(queue: &Standing, bit: &Resources, gauge: Gauge<'_>, aim: Aim) -> Resources {
    let demand = if aim.counts_reserved { &queue.demand.all } else { &queue.demand.unreserved };
    let wanted = gauge.min(bit, &(&queue.used + demand - &queue.ideal));
    let mut taken = non_negative(&(&queue.maximum - &queue.ideal)).min_each(&wanted);
    if !aim.balances && !queue.has_children {
        let due = gauge.max(&queue.used, &queue.guarantee) - &queue.ideal;
        taken = gauge.min(&taken, &gauge.max(&due, &Resources::NONE));
    }
    non_negative(&taken).min_each(bit)
}
