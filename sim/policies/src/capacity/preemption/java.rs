//! Orders that come from Java's library. Two of Hadoop's comparisons are not transitive, so the result of sorting by
//! them depends on the algorithm, and Rust's own may panic.

use std::cmp::Ordering;

/// `Collections.sort` for fewer than 32 items. For more it is a stable sort too, but may settle a cycle differently.
pub(super) fn sort<T>(items: &mut [T], order: impl Fn(&T, &T) -> Ordering) {
    let falls = |pair: &[T]| order(&pair[1], &pair[0]).is_lt();
    let Some(starts_falling) = items.get(..2).map(falls) else { return };
    let run = 1 + items.windows(2).take_while(|pair| falls(pair) == starts_falling).count();
    if starts_falling {
        items[..run].reverse();
    }
    for next in run..items.len() {
        let (mut low, mut high) = (0, next);
        while low < high {
            let middle = (low + high) / 2;
            if order(&items[next], &items[middle]).is_lt() { high = middle } else { low = middle + 1 }
        }
        items[low..=next].rotate_right(1);
    }
}

/// The order of a `TreeSet` to which the numbers in `added` were added in turn. Each must be less than their count.
pub(super) fn tree_order(added: &[usize], order: impl Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut tree = RedBlackTree { children: vec![[None; 2]; added.len()], is_red: vec![true; added.len()] };
    let mut root = None;
    for &item in added {
        let top = tree.add(root, item, &order);
        (root, tree.is_red[top]) = (Some(top), false);
    }
    let mut listed = Vec::with_capacity(added.len());
    tree.list(root, &mut listed);
    listed
}

struct RedBlackTree {
    children: Vec<[Option<usize>; 2]>,
    is_red: Vec<bool>,
}

impl RedBlackTree {
    /// Returns the new top of that subtree.
    fn add(&mut self, top: Option<usize>, item: usize, order: &impl Fn(usize, usize) -> Ordering) -> usize {
        let Some(top) = top else { return item };
        let side = match order(item, top) {
            Ordering::Equal => return top,
            unequal => usize::from(unequal.is_gt()),
        };
        let child = self.add(self.children[top][side], item, order);
        self.children[top][side] = Some(child);
        let red_child = |parent: usize, side: usize| self.children[parent][side].filter(|&child| self.is_red[child]);
        let clash = (0..2).find_map(|side| Some((side, red_child(child, side)?))).filter(|_| self.is_red[child]);
        let Some((inner, grandchild)) = clash else { return top };
        if let Some(uncle) = red_child(top, 1 - side) {
            (self.is_red[top], self.is_red[child], self.is_red[uncle]) = (true, false, false);
            return top;
        }
        let middle = if inner == side { child } else { self.lift(grandchild, child, inner) };
        (self.is_red[top], self.is_red[middle]) = (true, false);
        self.lift(middle, top, side)
    }

    /// Rotates a child on that side of its parent into the parent's place, and returns it.
    fn lift(&mut self, child: usize, parent: usize, side: usize) -> usize {
        self.children[parent][side] = self.children[child][1 - side].replace(parent);
        child
    }

    fn list(&self, top: Option<usize>, listed: &mut Vec<usize>) {
        if let Some(top) = top {
            self.list(self.children[top][0], listed);
            listed.push(top);
            self.list(self.children[top][1], listed);
        }
    }
}

/// Where a `ConcurrentHashMap` of that many entries keeps `key`. Hadoop goes through the labels in this order.
pub(super) fn bucket(key: &str, entries: usize) -> usize {
    let hash = key.encode_utf16().fold(0_u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let buckets = (entries * 4 / 3 + 1).next_power_of_two().max(16);
    (hash ^ hash >> 16) as usize % buckets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_order_is_simply_sorted() {
        for count in 0..50 {
            let mut items: Vec<usize> = (0..count).map(|item| (count - item) * 53 % count).collect();
            let sorted: Vec<_> = (0..count).collect();
            assert_eq!(tree_order(&items, |a, b| a.cmp(&b)), sorted);
            sort(&mut items, usize::cmp);
            assert_eq!(items, sorted);
        }
    }

    #[test]
    fn a_cycle_loses_nothing() {
        let beats = |a: usize, b: usize| if (a + 1) % 3 == b % 3 { Ordering::Less } else { Ordering::Greater };
        let mut items: Vec<usize> = (0..40).collect();
        assert_eq!(tree_order(&items, beats).len(), 40);
        sort(&mut items, |&a, &b| beats(a, b));
        assert_eq!(items.iter().sum::<usize>(), 780);
    }
}
