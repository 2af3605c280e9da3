//! What is wrong with a file, and where.

use std::{
    fmt,
    path::{Path, PathBuf},
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    pub file: PathBuf,
    /// From 1; 0 if the fault is with the file as a whole.
    pub line: u64,
    pub cause: String,
}

impl Error {
    pub fn new(file: &Path, line: u64, cause: impl ToString) -> Self {
        Self { file: file.into(), line, cause: cause.to_string() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(out, "{}: {}", self.file.display(), self.cause),
            line => write!(out, "{}:{line}: {}", self.file.display(), self.cause),
        }
    }
}
