//! The inputs, which every command takes in the same way.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use schedlab_engine::Heartbeats;
use schedlab_policies::Registry;
use schedlab_scenarios::{Prepared, Scenario};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum ThreadedModes {
    Model,
    Off,
}

#[derive(Debug, Args)]
pub struct Inputs {
    /// The folder with yarn-site.xml, capacity-scheduler.xml and their like
    #[arg(long, value_name = "DIR")]
    conf: Option<PathBuf>,
    /// The workload
    #[arg(long, value_name = "FILE")]
    trace: PathBuf,
    /// The scheduler, instead of the one that yarn-site.xml names
    #[arg(long, value_name = "NAME")]
    policy: Option<String>,
    /// With off, the policy decides at once
    #[arg(long, value_parser = ["1s", "off"])]
    heartbeat: Option<String>,
    /// Also simulate the heartbeats that change nothing: the same decisions, more slowly
    #[arg(long)]
    every_heartbeat: bool,
    /// Whether to model asynchronous, continuous and multi-node scheduling
    #[arg(long)]
    threaded_modes: Option<ThreadedModes>,
}

impl Inputs {
    /// Reads and checks the inputs, and tells the user of warnings and of settings that are not simulated.
    pub fn prepare(&self, registry: &Registry) -> Result<Prepared> {
        let heartbeats = match self.heartbeat.as_deref() {
            Some("off") => Heartbeats::Off,
            _ if self.every_heartbeat => Heartbeats::Every,
            _ => Heartbeats::Skipping,
        };
        let scenario = Scenario {
            conf: self.conf.clone(),
            trace: self.trace.clone(),
            policy: self.policy.clone(),
            heartbeats,
            threaded_modes: self.threaded_modes != Some(ThreadedModes::Off),
        };
        Ok(scenario.prepare(registry)?)
    }
}
