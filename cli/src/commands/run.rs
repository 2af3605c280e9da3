//! `schedlab run`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use schedlab_policies::Registry;
use schedlab_reports::DecisionLog;

use crate::{inputs::Inputs, output::Output, progress};

/// Simulate a workload on a cluster
#[derive(Debug, Args)]
#[command(after_help = "Example: schedlab run --conf /etc/hadoop/conf --trace jobs.csv --nodes 100")]
pub struct Run {
    #[command(flatten)]
    inputs: Inputs,
    /// Write every decision to this CSV file
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
}

impl Run {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let prepared = self.inputs.prepare(registry)?;
        let mut file = self.decisions.map(|path| Output::create(&path, &prepared.files)).transpose()?;
        let mut log = file.as_mut().map(DecisionLog::new);
        progress::run(prepared, &mut log)?;
        log.map(DecisionLog::finish).transpose()?;
        file.map_or(Ok(()), Output::commit)
    }
}
