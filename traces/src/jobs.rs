//! What SLS and Rumen files share: a run of JSON objects in any order, and jobs that list their tasks one by one.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schedlab_engine::{AskKey, Event, Name, Resources, Span, Submission, Time};
use schedlab_masters::{Durations, Stage, Stages};
use serde::de::DeserializeOwned;

use crate::{Action, Defaults, Entries, Entry, Error, json::Objects, limits, order::Survey, source::Source};

/// The priorities under which MapReduce's master asks.
pub const MAP_PRIORITY: i32 = 20;
pub const REDUCE_PRIORITY: i32 = 10;
/// More kinds of omission than this would bury the summary.
const OMISSIONS_TOLD: usize = 20;

/// Counts what a reader leaves out, by kind.
#[derive(Debug, Default)]
pub struct Omissions(BTreeMap<String, u64>);

impl Omissions {
    pub fn count(&mut self, what: &str) {
        if let Some(count) = self.0.get_mut(what) {
            *count += 1;
        } else if self.0.len() < OMISSIONS_TOLD {
            self.0.insert(what.into(), 1);
        }
    }
}

/// One object of a file.
pub trait Record: DeserializeOwned + 'static {
    fn events(self, defaults: &Defaults, omissions: &mut Omissions) -> Result<Vec<(Time, Event)>, String>;
}

pub fn read<T: Record>(source: &Source, defaults: &Defaults, notes: &mut Vec<String>) -> Result<Entries, Error> {
    let (mut survey, mut omissions) = (Survey::default(), Omissions::default());
    for object in Objects::<T>::open(source)? {
        let (line, object) = object?;
        for (at, event) in object.events(defaults, &mut omissions).map_err(|cause| source.error(line, cause))? {
            survey.add(at, line, matches!(event, Event::Submit(_)));
        }
    }
    notes.extend(omissions.0.iter().map(|(what, count)| format!("left out: {what} ({count})")));
    let (file, defaults) = (source.clone(), defaults.clone());
    let entries = Objects::<T>::open(source)?.flat_map(move |object| {
        let entries = object.and_then(|(line, object)| {
            let events = object.events(&defaults, &mut omissions).map_err(|cause| file.error(line, cause))?;
            Ok(events.into_iter().map(|(at, event)| Ok(Entry { at, line, action: Action::Event(event) })).collect())
        });
        entries.unwrap_or_else(|error| vec![Err(error)])
    });
    survey.arrange(Box::new(entries), source, notes)
}

/// What makes tasks alike enough to be asked for together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    /// Reduces are asked for when all maps are done.
    pub is_reduce: bool,
    pub priority: i32,
    pub size: Resources,
    pub delay: Span,
}

/// The duration of each task of one kind, and the hosts that it would like.
type Alike = (Durations, Vec<Vec<Name>>);

/// The tasks of one job, with a stage for each kind.
#[derive(Debug, Default)]
pub struct Tasks {
    stages: IndexMap<Kind, Alike>,
    count: i64,
}

impl Tasks {
    pub fn add(&mut self, kind: Kind, duration: Span, hosts: Vec<Name>, copies: i64) -> Result<(), String> {
        self.count += copies;
        limits::check_counts(self.stages.len(), self.count)?;
        let (durations, wishes) = self.stages.entry(kind).or_default();
        durations.extend(std::iter::repeat_n(duration, copies as usize));
        wishes.extend(std::iter::repeat_n(hosts, copies as usize));
        Ok(())
    }

    pub fn count(&self) -> i64 {
        self.count
    }

    /// A managed app that runs these tasks.
    pub fn submission(
        self,
        app: Name,
        user: Option<Name>,
        am: Resources,
        defaults: &Defaults,
    ) -> Result<Submission, String> {
        let maps: Vec<u32> =
            (0..).zip(self.stages.keys()).filter(|(_, kind)| !kind.is_reduce).map(|(at, _)| at).collect();
        let mut numbers = [0, 0];
        let stage = |((kind, (durations, hosts)), position): ((Kind, Alike), u32)| {
            let (name, number) =
                (["map", "reduce"][usize::from(kind.is_reduce)], &mut numbers[usize::from(kind.is_reduce)]);
            *number += 1;
            Stage {
                name: if *number == 1 { name.into() } else { format!("{name}-{number}").into() },
                key: AskKey::new(kind.priority, position.into()),
                after: if kind.is_reduce { maps[..].into() } else { Default::default() },
                delay: kind.delay,
                hosts: if hosts.iter().all(Vec::is_empty) { Vec::new() } else { hosts },
                ..Stage::new(position, kind.size, durations.len() as u32, durations)
            }
        };
        let stages: Vec<_> = self.stages.into_iter().zip(1..).map(stage).collect();
        limits::check_app(&stages)?;
        let plain = Submission::new(app, Box::new(Stages::new(stages, Span(0), false)));
        Ok(Submission { user: user.unwrap_or(plain.user), am: Some(am), heartbeat: defaults.master_heartbeat, ..plain })
    }
}

/// A rack's name as YARN holds it, with one leading slash.
pub fn rack(name: &str) -> Name {
    format!("/{}", name.trim_start_matches('/')).into()
}
