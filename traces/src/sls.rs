//! The jobs and nodes of Hadoop's Scheduler Load Simulator.

use std::collections::BTreeMap;

use schedlab_engine::{Event, Name, NodeSpec, Resources, Span, Submission, Time};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Defaults,
    jobs::{self, Kind, MAP_PRIORITY, Omissions, Record, Tasks},
    limits,
    number::{self, Amount, Int, Millis, Nodes, Whole},
};

const NODE_SIZE: Resources = Resources::new(10240, 10);
/// Fields that say nothing which a replay needs.
const UNUSED: [&str; 3] = ["job.end.ms", "container.allocation.id", "container.execution.type"];

/// The amounts of resources, whose fields are named after them, and whatever else is there.
type Rest = BTreeMap<String, Value>;

/// A job, a rack, or the size of the cluster.
#[derive(Debug, Deserialize)]
#[serde(expecting = "an SLS job or rack")]
pub struct Object {
    #[serde(rename = "job.id")]
    id: Option<Value>,
    #[serde(rename = "job.user")]
    user: Option<Name>,
    #[serde(rename = "job.queue.name")]
    queue: Option<Name>,
    #[serde(rename = "job.start.ms")]
    start: Option<Millis>,
    #[serde(rename = "job.count")]
    copies: Option<Whole<1, 100_000>>,
    #[serde(rename = "job.label.expression")]
    label: Option<Name>,
    #[serde(rename = "job.tasks")]
    tasks: Option<Vec<Task>>,
    #[serde(rename = "yarn.sls.am.type")]
    master: Option<Name>,
    #[serde(rename = "am.type")]
    older_master: Option<Name>,
    rack: Option<Name>,
    nodes: Option<Vec<Node>>,
    #[serde(rename = "num.nodes")]
    node_count: Option<Nodes>,
    #[serde(rename = "num.racks")]
    rack_count: Option<Nodes>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Debug, Deserialize)]
struct Task {
    #[serde(rename = "container.host")]
    host: Option<String>,
    #[serde(rename = "container.start.ms")]
    start: Option<Millis>,
    #[serde(rename = "container.end.ms")]
    end: Option<Millis>,
    #[serde(rename = "container.duration.ms", alias = "duration.ms")]
    duration: Option<Millis>,
    #[serde(rename = "container.priority")]
    priority: Option<Int>,
    #[serde(rename = "container.type")]
    kind: Option<Name>,
    #[serde(rename = "container.request.delay")]
    delay: Option<Millis>,
    count: Option<number::Tasks>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Debug, Deserialize)]
struct Node {
    node: Option<Name>,
    labels: Option<String>,
    #[serde(flatten)]
    rest: Rest,
}

/// `size`, with the amounts of the fields that are `prefix` and a resource's name.
fn sized(
    mut size: Resources,
    prefix: &str,
    rest: &Rest,
    defaults: &Defaults,
    omissions: &mut Omissions,
) -> Result<Resources, String> {
    for (field, value) in rest {
        if let Some(index) = field.strip_prefix(prefix).and_then(|name| defaults.types.index_of(name)) {
            size.set(index, Amount::deserialize(value).map_err(|cause| format!("{field}: {cause}"))?.0);
        } else if value == "OPPORTUNISTIC" {
            omissions.count("the execution type of opportunistic tasks, which run as guaranteed ones");
        } else if !UNUSED.contains(&field.as_str()) {
            omissions.count(&format!("the unknown field or resource `{field}`"));
        }
    }
    Ok(size)
}

impl Record for Object {
    fn events(self, defaults: &Defaults, omissions: &mut Omissions) -> Result<Vec<(Time, Event)>, String> {
        let events = match (&self.nodes, self.node_count) {
            (Some(nodes), _) => rack(self.rack.as_deref().map(jobs::rack), nodes, defaults, omissions)?,
            (None, Some(count)) => cluster(count.0, self.rack_count.map_or(1, |racks| racks.0.max(1)), defaults),
            (None, None) => return self.submissions(defaults, omissions),
        };
        Ok(events.into_iter().map(|event| (Time(0), event)).collect())
    }
}

impl Object {
    fn submissions(self, defaults: &Defaults, omissions: &mut Omissions) -> Result<Vec<(Time, Event)>, String> {
        let at = Time(0) + self.start.ok_or("the job has no `job.start.ms`")?.span();
        let is_mapreduce = self.master.or(self.older_master).is_none_or(|master| master == "mapreduce");
        let mut tasks = Tasks::default();
        for (task, number) in self.tasks.into_iter().flatten().zip(1..) {
            task.add_to(&mut tasks, is_mapreduce, defaults, omissions)
                .map_err(|cause| format!("task {number}: {cause}"))?;
        }
        if tasks.count() == 0 {
            return Err("the job has no tasks".into());
        }
        let copies = self.copies.map_or(1, |copies| copies.0);
        limits::check_counts(0, tasks.count() * copies)?;
        let id: Name = match self.id {
            Some(Value::String(id)) => id.into(),
            Some(number) => number.to_string().into(),
            None => format!("job-at-{}", at.0).into(),
        };
        let am = sized(defaults.container.clone(), "am.", &self.rest, defaults, omissions)?;
        let job = Submission {
            queue: self.queue,
            label: self.label,
            ..tasks.submission(id.clone(), self.user, am, defaults)?
        };
        let copy = |number| Submission { app: format!("{id}-{number}").into(), ..job.clone() };
        let jobs = if copies == 1 { vec![job] } else { (1..=copies).map(copy).collect() };
        Ok(jobs.into_iter().map(|job| (at, Event::Submit(job))).collect())
    }
}

impl Task {
    fn add_to(
        self,
        tasks: &mut Tasks,
        is_mapreduce: bool,
        defaults: &Defaults,
        omissions: &mut Omissions,
    ) -> Result<(), String> {
        let duration = match (self.duration, self.start, self.end) {
            (Some(duration), ..) => duration.span(),
            (None, Some(start), Some(end)) if start.0 <= end.0 => Span((end.0 - start.0) as u64),
            (None, Some(_), Some(_)) => return Err("it ends before it starts".into()),
            _ => return Err("it has neither `container.duration.ms` nor a start and an end".into()),
        };
        let kind = Kind {
            is_reduce: is_mapreduce && self.kind.is_some_and(|kind| kind == "reduce"),
            priority: self.priority.map_or(MAP_PRIORITY, |priority| priority.0 as i32),
            size: sized(defaults.container.clone(), "container.", &self.rest, defaults, omissions)?,
            delay: self.delay.unwrap_or_default().span(),
        };
        let host = self.host.as_deref().and_then(|path| path.rsplit('/').next()).filter(|host| !host.is_empty());
        tasks.add(
            kind,
            duration,
            host.into_iter().map(Name::from).collect(),
            self.count.map_or(1, |count| count.0.max(1)),
        )
    }
}

fn rack(
    rack: Option<Name>,
    nodes: &[Node],
    defaults: &Defaults,
    omissions: &mut Omissions,
) -> Result<Vec<Event>, String> {
    let mut events = Vec::new();
    for node in nodes {
        let Some(name) = node.node.clone() else {
            omissions.count("nodes without a name");
            continue;
        };
        let mut labels =
            node.labels.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|label| !label.is_empty());
        let label = if defaults.labels_enabled { labels.next() } else { None }.map(|text| {
            let (label, options) = text.split_once('(').unwrap_or((text, ""));
            events.push(Event::Label { label: label.trim().into(), exclusive: !options.contains("false") });
            label.trim().into()
        });
        labels.for_each(|_| omissions.count("labels of nodes: YARN allows one each, with yarn.node-labels.enabled"));
        let size = sized(defaults.node_size_or(&NODE_SIZE), "", &node.rest, defaults, omissions)?;
        events.push(Event::AddNode(NodeSpec { rack: rack.clone(), label, ..NodeSpec::new(name, size) }));
    }
    Ok(events)
}

/// Named as SLS names them, so that tasks can wish for them.
fn cluster(nodes: i64, racks: i64, defaults: &Defaults) -> Vec<Event> {
    let node = |index| NodeSpec {
        rack: Some(format!("/rack{}", index % racks).into()),
        ..NodeSpec::new(format!("node{index}"), defaults.node_size_or(&NODE_SIZE))
    };
    (0..nodes).map(node).map(Event::AddNode).collect()
}
