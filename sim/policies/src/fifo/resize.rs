//! A fault of Hadoop 3.4.2 that is kept, because a real cluster has it: under Fifo, once a node has been resized, the
//! ResourceManager takes Fifo's queue for one of Capacity's whenever an attempt starts or ends, fails, and carries on.

use schedlab_engine::{Context, NodeId, Resources, Table};
use schedlab_settings::{Reader, keys};

keys! { "schedlab.fifo.";
    SURVIVES = "survives-resize", Own, "Leaves out Hadoop's fault that lets no app start or end after a node's resize";
}

#[derive(Clone, Debug)]
pub(super) struct Resizes {
    survives: bool,
    sizes: Table<NodeId, Option<Resources>>,
    pub has_jammed: bool,
}

impl Resizes {
    pub fn read(reader: &Reader<'_>) -> Self {
        Self { survives: reader.flag(SURVIVES, false), sizes: Table::default(), has_jammed: false }
    }

    pub fn notice(&mut self, cx: &mut Context<'_>, id: NodeId) {
        let node = cx.node(id);
        let is_resized = self.sizes.entry(id).replace(node.size.clone()).is_some_and(|before| before != node.size);
        if is_resized && !node.is_lost && !self.survives && !std::mem::replace(&mut self.has_jammed, true) {
            cx.warn(&format!(
                "node {} was resized, and after that Hadoop 3.4.2's Fifo starts no master and ends no app; \
                 set {} to true to run without this fault",
                cx.node_name(id),
                SURVIVES.pattern
            ));
        }
    }
}
