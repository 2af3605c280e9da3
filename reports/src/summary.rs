//! The figures of a run, as `--json` prints them. `docs/reports.md` defines each.

use schedlab_engine::{Cause, Name, Outcome};
use serde::{Serialize, Serializer};

use crate::Amount;

/// Rises when a field of the JSON goes or changes its meaning.
pub const FORMAT_VERSION: u32 = 1;

/// What a run was made from.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Provenance {
    pub policy: String,
    pub seed: u64,
    pub inputs: Vec<String>,
    /// Notes on the settings, and other parts of the inputs, that have no effect on the simulation.
    pub not_simulated: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub format_version: u32,
    pub schedlab_version: &'static str,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// The cluster when it had the most memory.
    pub cluster: ClusterSize,
    pub start_ms: u64,
    pub end_ms: u64,
    pub stuck: bool,
    #[serde(flatten)]
    pub total: Figures,
    /// None unless two queues were due something.
    pub fairness: Option<f64>,
    /// Those that had apps, by name.
    pub queues: Vec<QueueFigures>,
    /// The most frequent first.
    pub refusals: Vec<Refusals>,
    /// Those that wait first, and the oldest first among each. The list is cut short; `total` counts them all.
    pub unfinished: Vec<UnfinishedApp>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct ClusterSize {
    pub nodes: u32,
    pub memory_mb: i64,
    pub vcores: i64,
}

/// The figures of a group of apps: those of a queue, of a user, or all.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    pub apps: AppCounts,
    pub containers: ContainerCounts,
    pub wait_ms: Option<Spread>,
    pub completion_ms: Option<Spread>,
    /// The longest first, without those that cost no time.
    pub wait_by_cause: Vec<CauseWait>,
    pub utilisation: Amount,
    pub resource_seconds: Amount,
    pub preempted_resource_seconds: Amount,
    pub lost_resource_seconds: Amount,
}

impl Figures {
    pub fn main_cause(&self) -> Option<Cause> {
        self.wait_by_cause.first().map(|wait| wait.cause)
    }

    pub fn total_wait_ms(&self) -> u64 {
        self.wait_ms.map_or(0, |wait| wait.total)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct QueueFigures {
    pub name: Name,
    /// The latest that the queue had.
    pub entitlement: f64,
    /// None if the queue was never due anything.
    pub share_met: Option<f64>,
    #[serde(flatten)]
    pub figures: Figures,
}

/// What became of an app.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Ended(Outcome),
    Rejected,
    Unfinished,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ended(outcome) => outcome.name(),
            Self::Rejected => "rejected",
            Self::Unfinished => "unfinished",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AppCounts {
    pub submitted: u64,
    pub succeeded: u64,
    pub failed: u64,
    pub killed: u64,
    pub rejected: u64,
    pub unfinished: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ContainerCounts {
    pub tasks: u64,
    pub masters: u64,
    /// Allocated, but nothing was started in them.
    pub unused: u64,
    /// These two count again containers that are among the three above.
    pub preempted: u64,
    pub lost: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Spread {
    pub total: u64,
    pub mean: u64,
    pub p50: u64,
    pub p95: u64,
    pub p99: u64,
    pub max: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct CauseWait {
    #[serde(serialize_with = "cause_name")]
    pub cause: Cause,
    pub ms: u64,
}

/// All refusals of one kind of event for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Refusals {
    /// `submit` for a rejected app, `ask` for an ask that failed its app, or else the type of a trace event.
    pub event: &'static str,
    pub reason: String,
    pub count: u64,
    pub first_at_ms: u64,
    /// Empty if the event names none.
    pub first_app: Name,
}

#[derive(Clone, Debug, Serialize)]
pub struct UnfinishedApp {
    pub app: Name,
    pub queue: Name,
    pub user: Name,
    pub wait_ms: u64,
    pub containers: usize,
    /// Its first unmet ask, if it has one.
    pub waiting: Option<Waiting>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Waiting {
    #[serde(serialize_with = "cause_name")]
    pub cause: Cause,
    /// `am` for the master's container.
    pub stage: Name,
    pub count: u32,
    pub memory_mb: i64,
    pub vcores: i64,
}

fn cause_name<S: Serializer>(cause: &Cause, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(cause.name())
}
