//! Java's `PriorityQueue`. The order in which it gives equal entries decides real cases, and Rust's heap differs.

use std::cmp::Ordering;

use schedlab_engine::AppId;

/// A binary heap with the least entry first. Each call takes the order, which may depend on state outside the heap.
#[derive(Clone, Debug)]
pub struct JavaHeap<T>(Vec<T>);

impl<T> Default for JavaHeap<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> JavaHeap<T> {
    pub fn peek(&self) -> Option<&T> {
        self.0.first()
    }

    /// The entries in the order of Java's iterator.
    pub fn entries(&self) -> &[T] {
        &self.0
    }

    pub fn push(&mut self, entry: T, order: impl Fn(&T, &T) -> Ordering) {
        let mut at = self.0.len();
        self.0.push(entry);
        while at > 0 && order(&self.0[at], &self.0[(at - 1) / 2]).is_lt() {
            self.0.swap(at, (at - 1) / 2);
            at = (at - 1) / 2;
        }
    }

    pub fn pop(&mut self, order: impl Fn(&T, &T) -> Ordering) -> Option<T> {
        let first = (!self.0.is_empty()).then(|| self.0.swap_remove(0));
        let mut at = 0;
        while let Some(left) = self.0.get(2 * at + 1) {
            let child =
                2 * at + 1 + usize::from(self.0.get(2 * at + 2).is_some_and(|right| order(left, right).is_gt()));
            if order(&self.0[at], &self.0[child]).is_le() {
                break;
            }
            self.0.swap(at, child);
            at = child;
        }
        first
    }
}

/// Merges lists of apps that wait on a limit of running apps, each in order of its attempts' start, as Hadoop does:
/// lists that have run out stay in the heap, where they take part in breaking ties.
pub fn merge_by_start<Start: Ord + Copy>(
    mut lists: Vec<impl Iterator<Item = (Start, AppId)>>,
) -> impl Iterator<Item = AppId> {
    type Head<Start> = (Option<(Start, AppId)>, usize);
    let key = |head: &Head<Start>| (head.0.is_none(), head.0.map(|(start, _)| start));
    let order = move |a: &Head<Start>, b: &Head<Start>| key(a).cmp(&key(b));
    let mut heads = JavaHeap::default();
    for (index, list) in lists.iter_mut().enumerate() {
        heads.push((list.next(), index), order);
    }
    std::iter::from_fn(move || {
        let (head, index) = heads.pop(order)?;
        heads.push((lists[index].next(), index), order);
        Some(head?.1)
    })
}
