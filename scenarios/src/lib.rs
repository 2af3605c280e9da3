//! A scenario file or a Hadoop conf folder in, a checked simulation that is ready to run out.

mod conf;
mod error;
mod text;

use std::path::PathBuf;

pub use conf::Conf;
pub use error::Error;
use schedlab_engine::{Event, Heartbeats, Resources, Simulation, Sink, Span};
use schedlab_policies::{Registry, Setup, yarn::site};
use schedlab_settings::{Reader, Settings};
use schedlab_traces::{Action, Defaults, Trace};

/// Everything that decides a run.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub conf: Option<PathBuf>,
    pub trace: PathBuf,
    pub policy: Option<String>,
    pub heartbeats: Heartbeats,
    pub threaded_modes: bool,
}

/// A simulation at time 0, and the events that it will be fed.
pub struct Prepared {
    pub simulation: Simulation,
    /// The files that the run reads.
    pub files: Vec<PathBuf>,
    trace: Trace,
    path: PathBuf,
}

impl Scenario {
    pub fn prepare(&self, registry: &Registry) -> Result<Prepared, Error> {
        let Conf { settings, mut files, .. } = Conf::read(self.conf.as_deref(), &Settings::default())?;
        let reader = Reader::new(&settings);
        let registration = self.policy.as_ref().map_or_else(|| registry.selected(&reader), |name| registry.get(name));
        reader.verdict()?;
        let registration = registration.ok_or_else(|| Error::Inputs("there is no such policy".into()))?;
        let policy = (registration.build)(Setup { reader: &reader, threaded_modes: self.threaded_modes });
        reader.verdict()?;
        let defaults = Defaults {
            types: site::resource_types(&reader),
            labels_enabled: policy.rules().labels_enabled,
            node: Resources::new(8192, 8),
            container: Resources::new(1024, 1),
            master_heartbeat: Span(1000),
        };
        files.push(self.trace.clone());
        let trace = Trace::open(&self.trace, &defaults)?;
        Ok(Prepared { simulation: Simulation::new(policy, self.heartbeats), files, trace, path: self.trace.clone() })
    }
}

impl Prepared {
    /// Runs to the end, and returns the simulation as it is then.
    pub fn run(mut self, sink: &mut dyn Sink) -> Result<Simulation, Error> {
        for entry in self.trace {
            let entry = entry?;
            let event = match entry.action {
                Action::Event(event) => event,
                Action::Refresh(conf) => {
                    Event::Refresh(Conf::read(Some(&self.path.with_file_name(conf)), &Settings::default())?.settings)
                }
            };
            self.simulation.feed(entry.at, event, sink);
        }
        self.simulation.finish(sink);
        Ok(self.simulation)
    }
}
