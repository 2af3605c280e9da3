//! Finds the first node with room, without looking at those known to have none.

use schedlab_engine::{Cluster, Id, Node, NodeId, Resources};

/// Sizes beyond this many replace the oldest, so that a release stays cheap.
const SIZES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct FirstFit {
    /// A bit for every node.
    all: Vec<u64>,
    /// For each size, a bit for each node that may have room. A search clears those that turn out to have none.
    candidates: Vec<(Resources, Vec<u64>)>,
}

impl FirstFit {
    pub fn add(&mut self, node: NodeId) {
        self.all.resize(self.all.len().max(node.index() / 64 + 1), 0);
        self.all[node.index() / 64] |= 1 << (node.index() % 64);
        self.candidates.clear();
    }

    pub fn gained_room(&mut self, node: NodeId) {
        for (_, bits) in &mut self.candidates {
            bits[node.index() / 64] |= 1 << (node.index() % 64);
        }
    }

    pub fn find(&mut self, cluster: &Cluster, size: &Resources, will_do: impl Fn(&Node) -> bool) -> Option<NodeId> {
        let known = self.candidates.iter().position(|(known, _)| known == size).unwrap_or_else(|| {
            self.candidates.drain(..self.candidates.len() / SIZES);
            self.candidates.push((size.clone(), self.all.clone()));
            self.candidates.len() - 1
        });
        for (index, word) in self.candidates[known].1.iter_mut().enumerate() {
            let mut unseen = *word;
            while unseen != 0 {
                let bit = unseen.trailing_zeros() as usize;
                unseen &= unseen - 1;
                let id = NodeId::from_index(index * 64 + bit);
                let node = cluster.node(id);
                if node.is_lost || !size.fits_in(&node.free) {
                    *word &= !(1 << bit);
                } else if will_do(node) {
                    return Some(id);
                }
            }
        }
        None
    }
}
