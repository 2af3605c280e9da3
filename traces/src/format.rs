//! Tells the formats apart by their content.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use crate::{Error, json::Objects, source::Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// schedlab's JSON Lines.
    Native,
    /// CSV with one app a row.
    Flat,
    /// Jobs or nodes for Hadoop's Scheduler Load Simulator.
    Sls,
    /// The jobs that Rumen extracts from MapReduce's history.
    Rumen,
    /// Rumen's tree of racks and hosts.
    Topology,
}

/// The fields that give away a JSON format, in order of precedence.
const MARKS: [(Format, &[&str]); 4] = [
    (Format::Native, &["at", "type"]),
    (Format::Rumen, &["jobID", "mapTasks"]),
    (Format::Topology, &["children"]),
    (Format::Sls, &["job.tasks", "job.start.ms", "nodes", "num.nodes"]),
];

impl Format {
    pub(crate) fn of(source: &Source) -> Result<Self, Error> {
        let head = source.head()?;
        if !head.trim_ascii_start().strip_prefix(b"[").unwrap_or(&head).trim_ascii_start().starts_with(b"{") {
            return Ok(Self::Flat);
        }
        let (line, fields) =
            Objects::<BTreeMap<String, IgnoredAny>>::open(source)?.next().transpose()?.unwrap_or_default();
        let marked = MARKS.iter().find(|(_, marks)| marks.iter().any(|&mark| fields.contains_key(mark)));
        let cause = "this JSON is neither a schedlab event (with `at` and `type`) nor a job or node of SLS or Rumen";
        marked.map(|&(format, _)| format).ok_or_else(|| source.error(line, cause))
    }
}
