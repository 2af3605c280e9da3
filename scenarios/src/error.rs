//! Why a scenario cannot run.

use std::path::Path;

use schedlab_settings::Faults;

use crate::Finding;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file cannot be read or understood.
    #[error(transparent)]
    File(#[from] schedlab_traces::Error),
    /// Hadoop would refuse the settings. A warning, such as of a misspelt key, often tells why.
    #[error("{faults}")]
    Settings { faults: Faults, warnings: Vec<Finding> },
    /// The inputs are incomplete, or do not go together.
    #[error("{0}")]
    Inputs(String),
}

impl Error {
    pub(crate) fn at(file: &Path, line: u64, cause: impl ToString) -> Self {
        Self::File(schedlab_traces::Error::new(file, line, cause))
    }
}

impl From<Faults> for Error {
    fn from(faults: Faults) -> Self {
        Self::Settings { faults, warnings: Vec::new() }
    }
}
