//! Why a scenario cannot run.

use schedlab_settings::Faults;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A file cannot be read or understood.
    #[error(transparent)]
    File(#[from] schedlab_traces::Error),
    /// Hadoop would refuse the settings.
    #[error(transparent)]
    Settings(#[from] Faults),
    /// The inputs are incomplete, or do not go together.
    #[error("{0}")]
    Inputs(String),
}

impl Error {
    pub(crate) fn at(file: &std::path::Path, line: u64, cause: impl ToString) -> Self {
        Self::File(schedlab_traces::Error::new(file, line, cause))
    }
}
