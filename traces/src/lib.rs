//! Trace files in, engine events out.
//!
//! [`Trace::open`] recognises the format from the content and streams the events in order of time.

mod error;
mod json;
pub mod limits;
mod native;
mod number;
mod source;

use std::path::{Path, PathBuf};

pub use error::Error;
pub use native::Line;
use schedlab_engine::{Event, ResourceTypes, Resources, Span, Time};
pub use source::Progress;
use source::Source;

/// What a trace may leave to the cluster's configuration.
#[derive(Clone, Debug)]
pub struct Defaults {
    pub types: ResourceTypes,
    pub labels_enabled: bool,
    /// The size of a node that gives none.
    pub node: Resources,
    /// The size of a container of an SLS or Rumen job that gives none.
    pub container: Resources,
    /// The time between the heartbeats of an SLS or Rumen job.
    pub master_heartbeat: Span,
}

impl Defaults {
    fn resource(&self, name: &str) -> Result<usize, String> {
        self.types.index_of(name).ok_or_else(|| format!("the resource `{name}` is not listed in yarn.resource-types"))
    }
}

/// What a trace says will happen.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "nearly every action is an event, and a box would cost each one")]
pub enum Action {
    Event(Event),
    /// Take the settings of this conf folder, which is relative to the trace.
    Refresh(PathBuf),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub at: Time,
    /// Where it starts in its file, from 1.
    pub line: u64,
    pub action: Action,
}

type Entries = Box<dyn Iterator<Item = Result<Entry, Error>> + Send>;

/// The entries of one file, in order of time. Stop at the first error.
pub struct Trace {
    pub progress: Progress,
    entries: Entries,
}

impl Trace {
    pub fn open(path: &Path, defaults: &Defaults) -> Result<Self, Error> {
        let source = Source::new(path)?;
        Ok(Self { entries: native::read(&source, defaults)?, progress: source.progress })
    }
}

impl Iterator for Trace {
    type Item = Result<Entry, Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.entries.next()
    }
}
