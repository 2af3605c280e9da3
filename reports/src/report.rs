//! All that is known of a finished run.

use schedlab_engine::{Cause, Name, Span, Time};

use crate::{Amount, Fate, Figures, Load, Summary};

/// Everything but the summary is empty unless the collector was [detailed](crate::Collector::detailed).
#[derive(Clone, Debug)]
pub struct Report {
    pub summary: Summary,
    /// In order of submission.
    pub apps: Vec<AppRow>,
    /// By name.
    pub users: Vec<(Name, Figures)>,
    pub timeline: Timeline,
}

#[derive(Clone, Debug)]
pub struct AppRow {
    pub app: Name,
    pub user: Name,
    /// Its last queue; for a rejected app the one that it named, if any.
    pub queue: Name,
    pub fate: Fate,
    pub submitted_at: Time,
    pub first_task_at: Option<Time>,
    pub ended_at: Option<Time>,
    pub wait: Span,
    pub main_cause: Option<Cause>,
    pub tasks: u64,
    pub preempted: u64,
    pub resource_seconds: Amount,
    /// Why the app was rejected, or the ask that failed it was refused.
    pub refusal: Option<Box<str>>,
}

#[derive(Clone, Debug, Default)]
pub struct Timeline {
    pub queues: Vec<Name>,
    /// They cover the run without gaps. All but the last have one length.
    pub buckets: Vec<Bucket>,
}

/// Means over a stretch of time.
#[derive(Clone, Debug)]
pub struct Bucket {
    pub start: Time,
    pub end: Time,
    pub size: Amount,
    pub load: Load,
    /// In the order of [`Timeline::queues`].
    pub queues: Vec<Load>,
}
