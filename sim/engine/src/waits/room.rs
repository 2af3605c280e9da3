//! Whether there is room for a class of request: one size in one partition.

use smallvec::SmallVec;

use super::{Cause, ClockId};
use crate::{Ask, Cluster, Id, Node, NodeId, PartitionId, Resources};

/// Knows whether any node passes a test, without counting them all.
#[derive(Clone, Debug, Default)]
struct Witnesses {
    /// Among the first `scanned` nodes, all that pass, and perhaps some that no longer do.
    nodes: SmallVec<[NodeId; 4]>,
    scanned: usize,
}

impl Witnesses {
    /// With more than this it is cheaper to forget them and scan again.
    const MOST: usize = 32;

    fn notice(&mut self, node: NodeId) {
        if node.index() < self.scanned && !self.nodes.contains(&node) {
            self.nodes.push(node);
            if self.nodes.len() > Self::MOST {
                (self.scanned, self.nodes) = (0, [node].into_iter().collect());
            }
        }
    }

    fn any(&mut self, cluster: &Cluster, passes: impl Fn(&Node) -> bool) -> bool {
        while self.nodes.last().is_some_and(|&node| !passes(cluster.node(node))) {
            self.nodes.pop();
        }
        while self.nodes.is_empty() && self.scanned < cluster.nodes.len() {
            let node = NodeId::from_index(self.scanned);
            self.nodes.extend(passes(cluster.node(node)).then_some(node));
            self.scanned += 1;
        }
        !self.nodes.is_empty()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Class {
    pub clock: ClockId,
    size: Resources,
    partition: PartitionId,
    /// Nodes with room: those that are not reserved, and those that are.
    with_room: [Witnesses; 2],
}

impl Class {
    pub fn new(ask: &Ask, clock: ClockId) -> Self {
        Self { clock, size: ask.size.clone(), partition: ask.partition, with_room: Default::default() }
    }

    pub fn holds(&self, ask: &Ask) -> bool {
        self.size == ask.size && self.partition == ask.partition
    }

    pub fn cause(&mut self, cluster: &Cluster, changed: &[NodeId]) -> Cause {
        let fits = |room| cluster.rules.enforced.fits(&self.size, room);
        let has_room = |node: &Node| {
            node.partition == self.partition && !node.is_lost && cluster.rules.enforced.fits(&self.size, &node.free)
        };
        for &id in changed.iter().filter(|&&id| has_room(cluster.node(id))) {
            self.with_room[usize::from(cluster.node(id).reservation.is_some())].notice(id);
        }
        let [open, reserved] = &mut self.with_room;
        if !fits(&cluster.partitions[self.partition].free) {
            Cause::ClusterFull
        } else if open.any(cluster, |node| has_room(node) && node.reservation.is_none()) {
            Cause::BehindOthers
        } else if reserved.any(cluster, |node| has_room(node) && node.reservation.is_some()) {
            Cause::NodeReserved
        } else {
            Cause::NoNodeWithRoom
        }
    }
}
