//! The nodes in the order in which Hadoop looks for containers to preempt.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use schedlab_engine::{Cluster, NodeId, PlaceId, Resources};

#[derive(Clone, Debug, Default)]
pub struct Nodes {
    sizes: IndexMap<NodeId, Resources, FxBuildHasher>,
    racks: FxHashMap<PlaceId, Vec<NodeId>>,
}

impl Nodes {
    /// Says whether the node has joined or was lost. Quirk: one that changes its size goes to the back.
    pub fn follow(&mut self, cluster: &Cluster, id: NodeId) -> bool {
        let node = cluster.node(id);
        if !node.is_lost && self.sizes.get(&id) == Some(&node.size) {
            return false;
        }
        let (rack, was_known) = (self.racks.entry(node.rack).or_default(), self.sizes.shift_remove(&id).is_some());
        if was_known {
            rack.retain(|&other| other != id);
        }
        if !node.is_lost {
            self.sizes.insert(id, node.size.clone());
            rack.push(id);
        }
        node.is_lost || !was_known
    }

    pub fn all(&self) -> impl Iterator<Item = NodeId> {
        self.sizes.keys().copied()
    }

    pub fn in_rack(&self, rack: PlaceId) -> &[NodeId] {
        self.racks.get(&rack).map_or(&[], Vec::as_slice)
    }
}
