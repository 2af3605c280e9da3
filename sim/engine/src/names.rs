//! Interned names.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::{Id, NodeId, PlaceId, Table};

/// A string that is cheap to clone.
pub type Name = smol_str::SmolStr;

/// Names with dense ids, in order of first use.
#[derive(Clone, Debug, Default)]
pub struct Names<I> {
    names: Table<I, Name>,
    ids: FxHashMap<Name, I>,
}

impl<I: Id> Names<I> {
    pub fn intern(&mut self, name: &str) -> I {
        self.find(name).unwrap_or_else(|| {
            let id = self.names.push(name.into());
            self.ids.insert(name.into(), id);
            id
        })
    }

    pub fn find(&self, name: &str) -> Option<I> {
        self.ids.get(name).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &Name)> {
        self.names.iter()
    }
}

impl<I: Id> Index<I> for Names<I> {
    type Output = Name;

    fn index(&self, id: I) -> &Name {
        &self.names[id]
    }
}

/// Hosts and racks, which share one space of names, as in YARN.
#[derive(Clone, Debug)]
pub struct Places {
    pub names: Names<PlaceId>,
    /// For each host, the last node that joined under its name, and that node's rack.
    hosts: Table<PlaceId, Option<(NodeId, PlaceId)>>,
    joins: u32,
}

impl Default for Places {
    fn default() -> Self {
        let mut names = Names::default();
        names.intern(Self::DEFAULT_RACK);
        Self { names, hosts: Table::default(), joins: 0 }
    }
}

impl Places {
    pub const DEFAULT_RACK: &str = "/default-rack";

    /// The default rack for a host that never joined.
    pub fn rack_of(&self, host: PlaceId) -> PlaceId {
        self.host(host).map_or(PlaceId(0), |(_, rack)| rack)
    }

    pub fn node_of(&self, host: PlaceId) -> Option<NodeId> {
        self.host(host).map(|(node, _)| node)
    }

    /// Changes whenever an answer of [`Self::rack_of`] may have.
    pub fn version(&self) -> u32 {
        self.joins
    }

    fn host(&self, host: PlaceId) -> Option<(NodeId, PlaceId)> {
        *self.hosts.get(host)?
    }

    pub(crate) fn join(&mut self, host: PlaceId, node: NodeId, rack: PlaceId) {
        *self.hosts.entry(host) = Some((node, rack));
        self.joins += 1;
    }
}
