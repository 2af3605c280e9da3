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
    /// More than one of the above, a line each.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Several(Vec<Error>),
    /// The inputs are incomplete, or do not go together.
    #[error("{0}")]
    Inputs(String),
}

impl Error {
    pub(crate) fn at(file: &Path, line: u64, cause: impl ToString) -> Self {
        Self::File(schedlab_traces::Error::new(file, line, cause))
    }

    /// Fails with each of `errors` once, if there are any.
    pub(crate) fn unless_none(errors: Vec<Self>) -> Result<(), Self> {
        let mut distinct = Vec::new();
        for error in errors {
            if !distinct.contains(&error) {
                distinct.push(error);
            }
        }
        if distinct.len() > 1 { Err(Self::Several(distinct)) } else { distinct.pop().map_or(Ok(()), Err) }
    }
}

impl From<Faults> for Error {
    fn from(faults: Faults) -> Self {
        Self::Settings { faults, warnings: Vec::new() }
    }
}
