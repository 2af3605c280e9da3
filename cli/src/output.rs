//! Output files, which appear whole or not at all and never replace an input.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

/// A file that takes its name on [`Self::commit`]. Dropped before that, it leaves nothing behind.
#[derive(Debug)]
pub struct Output {
    file: File,
    /// None for a device or a pipe, which is written to and must not be replaced.
    draft: Option<TempPath>,
    path: PathBuf,
}

impl Output {
    pub fn create(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        let failure = || format!("cannot write {}", path.display());
        if path.exists() && !path.is_file() {
            return Ok(Self { file: File::create(path).with_context(failure)?, draft: None, path: path.into() });
        }
        let target = resolve(path).with_context(failure)?;
        check_is_no_input(&target, inputs)?;
        let folder = target.parent().unwrap_or(&target);
        let draft = tempfile::Builder::new().prefix(".schedlab-").make_in(folder, |path| File::create_new(path));
        let (file, draft) = draft.with_context(failure)?.into_parts();
        Ok(Self { file, draft: Some(draft), path: target })
    }

    /// Fails if it would replace one of `inputs`.
    pub fn check_spares(&self, inputs: &[PathBuf]) -> Result<()> {
        if self.draft.is_some() { check_is_no_input(&self.path, inputs) } else { Ok(()) }
    }

    /// Fails if one of the two would replace the other.
    pub fn check_apart_from(&self, other: &Self) -> Result<()> {
        ensure!(
            self.draft.is_none() || self.path != other.path,
            "two outputs would be written to {}",
            self.path.display()
        );
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        let Some(draft) = self.draft else { return Ok(()) };
        draft
            .persist(&self.path)
            .map_err(|failure| failure.error)
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// The one spelling of a file's path, whether or not the file exists yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

fn check_is_no_input(target: &Path, inputs: &[PathBuf]) -> Result<()> {
    // The folder of a refresh is not among the inputs until the run comes to it.
    let is_conf = target.exists() && schedlab_scenarios::is_conf_file(target);
    let is_input = is_conf || inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target));
    ensure!(!is_input, "{} is an input, and will not be overwritten", target.display());
    Ok(())
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let name =
            |error: io::Error| io::Error::new(error.kind(), format!("cannot write {}: {error}", self.path.display()));
        self.file.write(bytes).map_err(name)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
