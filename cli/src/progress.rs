//! The progress bar.

use anyhow::Result;
use schedlab_engine::{Simulation, Sink};
use schedlab_scenarios::Prepared;

/// Runs to the end, and returns the simulation as it is then.
pub fn run(prepared: Prepared, sink: &mut dyn Sink) -> Result<Simulation> {
    Ok(prepared.run(sink)?)
}
