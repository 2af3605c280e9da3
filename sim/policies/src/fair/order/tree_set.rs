//! Java's `TreeSet`. Where an order contradicts itself, the shape of that red-black tree decides who is served.

#[derive(Clone, Copy, Default)]
struct Branch {
    children: [Option<usize>; 2],
    is_red: bool,
}

/// The order of `0..count` after they were added in turn.
pub fn tree_set_order(count: usize, goes_before: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    let (mut tree, mut root) = (vec![Branch::default(); count], None);
    for item in 0..count {
        let top = insert(&mut tree, root, item, &goes_before);
        (tree[top].is_red, root) = (false, Some(top));
    }
    let mut order = Vec::with_capacity(count);
    collect(&tree, root, &mut order);
    order
}

/// Returns the new top of the subtree.
fn insert(tree: &mut [Branch], top: Option<usize>, item: usize, goes_before: &impl Fn(usize, usize) -> bool) -> usize {
    let Some(top) = top else {
        tree[item].is_red = true;
        return item;
    };
    let side = usize::from(!goes_before(item, top));
    let mut child = insert(tree, tree[top].children[side], item, goes_before);
    tree[top].children[side] = Some(child);
    let red = |branch: Option<usize>| branch.filter(|&branch| tree[branch].is_red);
    let (outer, inner) = (red(tree[child].children[side]), red(tree[child].children[1 - side]));
    if !tree[child].is_red || outer.or(inner).is_none() {
        return top;
    }
    if let Some(sibling) = red(tree[top].children[1 - side]) {
        (tree[top].is_red, tree[child].is_red, tree[sibling].is_red) = (true, false, false);
        return top;
    }
    if let Some(inner) = inner {
        child = lift(tree, child, 1 - side, inner);
    }
    (tree[top].is_red, tree[child].is_red) = (true, false);
    lift(tree, top, side, child)
}

/// Rotates `child`, which hangs on that side of `top`, into its place.
fn lift(tree: &mut [Branch], top: usize, side: usize, child: usize) -> usize {
    tree[top].children[side] = tree[child].children[1 - side].replace(top);
    child
}

fn collect(tree: &[Branch], top: Option<usize>, order: &mut Vec<usize>) {
    if let Some(top) = top {
        collect(tree, tree[top].children[0], order);
        order.push(top);
        collect(tree, tree[top].children[1], order);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_order_comes_out_sorted() {
        let key = |item: usize| item * 37 % 101;
        let order = tree_set_order(101, |a, b| key(a) < key(b));
        assert!(order.into_iter().map(key).eq(0..101));
    }
}
