//! How an app behaves: the scheduler's answers in, asks and tasks out.

use std::fmt::Debug;

use dyn_clone::DynClone;

use crate::{AskKey, Name, PlaceId, Places, Resources, Span, Time};

/// A master's own name for a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaskId {
    pub stage: u32,
    pub index: u32,
}

/// Sets how many containers are wanted under a key. Counts are absolute, as in YARN.
#[derive(Clone, Debug)]
pub struct Request {
    pub key: AskKey,
    pub size: Resources,
    pub count: u32,
    pub label: Option<Name>,
    pub relax_locality: bool,
    /// Counts for hosts and racks.
    pub places: Vec<(PlaceId, u32)>,
}

/// A container of which the master hears.
#[derive(Clone, Copy, Debug)]
pub struct Grant {
    pub key: AskKey,
    pub host: PlaceId,
}

#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub id: TaskId,
    /// From now until its container exits; at least 1 ms.
    pub runs_for: Span,
}

/// What a master needs after a heartbeat. Heartbeats in between are skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The app has succeeded.
    Finish,
    Wait {
        /// The master has something to do in its first heartbeat from this time on, even without news.
        until: Option<Time>,
        /// So many more tasks can succeed before that is news; it hears of them with the next real heartbeat.
        patience: u32,
    },
}

/// An ApplicationMaster. One heartbeat calls `ask`, then `ended` and `launch` for each piece of news, then `next`.
pub trait Master: DynClone + Debug + Send + Sync {
    fn ask(&mut self, now: Time, places: &mut Places, requests: &mut Vec<Request>);

    /// A task that did not succeed was killed or lost.
    fn ended(&mut self, task: TaskId, succeeded: bool);

    /// The task to run in a new container, or none to give the container back.
    fn launch(&mut self, grant: Grant, places: &Places) -> Option<Task>;

    fn next(&self, now: Time) -> Next;

    /// A new attempt begins, for which the scheduler holds no asks.
    fn restart(&mut self);

    fn stage_name(&self, key: AskKey) -> Option<&str>;

    /// Whether any request will name hosts. If not, policies need not count its missed chances of locality.
    fn names_hosts(&self) -> bool;
}

dyn_clone::clone_trait_object!(Master);
