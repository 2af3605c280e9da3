//! A fault of Hadoop 3.4.2 that is kept, because a real cluster has it: under Fifo, once a node has been resized, the
//! ResourceManager takes Fifo's queue for one of Capacity's whenever an attempt starts or ends, fails, and carries on.

use schedlab_engine::{Context, NodeId};
use schedlab_settings::{Reader, keys};

keys! { "schedlab.fifo.";
    SURVIVES = "survives-resize", Own, "Leaves out Hadoop's fault that lets no app start or end after a node's resize";
}

#[derive(Clone, Debug)]
pub(super) struct Resizes {
    survives: bool,
    pub has_jammed: bool,
}

impl Resizes {
    pub fn read(reader: &Reader<'_>) -> Self {
        Self { survives: reader.flag(SURVIVES, false), has_jammed: false }
    }

    pub fn notice(&mut self, cx: &mut Context<'_>, id: NodeId) {
        if !self.survives && !std::mem::replace(&mut self.has_jammed, true) {
            cx.warn(&format!(
                "node {} was resized, and after that Hadoop 3.4.2's Fifo starts no master and ends no app; \
                 set {} to true to run without this fault",
                cx.node_name(id),
                SURVIVES.pattern
            ));
        }
    }
}
