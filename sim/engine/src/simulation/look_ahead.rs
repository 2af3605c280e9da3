//! Fetches into the cache what the agenda's next page will need.
//!
//! A large cluster's containers, nodes and apps do not fit in the cache, and a step would wait for one miss after
//! another. Asked for together, the misses overlap. Nothing here has any effect on the run.

use super::NodeCall;
use crate::{AppId, NodeId, context::State, time::Phase};

const CACHE_LINE: usize = 64;
/// More than this would push the first out of the cache before their turn.
const ENTRIES: usize = 256;
const LINES: usize = 10;

#[inline]
fn fetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let skew = start.addr() % CACHE_LINE;
    for line in 0..(skew + size_of_val(value)).div_ceil(CACHE_LINE).min(LINES) {
        branches::prefetch_read_data::<_, 1>(start.wrapping_add(line * CACHE_LINE));
    }
}

impl State {
    /// Each round follows the pointers that the one before has fetched.
    pub(super) fn look_ahead(&self) {
        let (cluster, entries) = (&self.cluster, self.agenda.upcoming().take(ENTRIES));
        let in_phase = |phase| entries.clone().filter(move |entry| entry.moment().phase() == phase);
        let nodes = in_phase(Phase::Node).map(|entry| &cluster.nodes[NodeId(entry.moment().rank() as u32)]);
        let masters = in_phase(Phase::App).map(|entry| &cluster.apps[AppId(entry.subject() as u32)]);
        let exits = in_phase(Phase::Node).filter_map(|entry| match NodeCall::from_subject(entry.subject()) {
            NodeCall::Exit(container) => Some(&cluster.containers[container]),
            NodeCall::Regular | NodeCall::FromTrace => None,
        });
        exits.clone().for_each(fetch);
        nodes.clone().for_each(fetch);
        masters.clone().for_each(fetch);

        exits.clone().for_each(|container| fetch(&cluster.apps[container.app]));
        for node in nodes {
            fetch(node.containers.as_slice());
            fetch(self.pulse.neighbours(node.seat));
        }
        masters.for_each(|app| fetch(&*app.master));

        for container in exits {
            let app = &cluster.apps[container.app];
            app.containers.get(container.position as usize).into_iter().chain(app.containers.last()).for_each(fetch);
            if app.task_ends.len() >= app.patience as usize {
                fetch(&*app.master);
            }
        }
    }
}
