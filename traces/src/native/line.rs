//! One event, as a trace or a scenario file writes it.

use std::{collections::BTreeMap, path::PathBuf};

use schedlab_engine::{Event, Name, NodeSpec, Operation, Resources, Span, Submission, Time};
use schedlab_masters::Stages;
use serde::Deserialize;

use super::stage::{self, StageSpec};
use crate::{
    Action, Defaults, Entry, limits,
    number::{Amount, Int, Millis, Nodes, Whole},
};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Label,
    AddNode,
    Heartbeat,
    ResizeNode,
    LoseNode,
    Submit,
    Priority,
    Move,
    Kill,
    KillQueue,
    Blacklist,
    Refresh,
    Snapshot,
    End,
}

/// The amounts of resources besides memory and vcores, by name.
pub type Others = BTreeMap<Name, Amount>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Size {
    memory_mb: Amount,
    vcores: Option<Amount>,
    resources: Option<Others>,
}

pub fn size(
    memory: i64,
    vcores: Option<Amount>,
    others: Option<Others>,
    defaults: &Defaults,
) -> Result<Resources, String> {
    let mut size = Resources::new(memory, vcores.map_or(1, |vcores| vcores.0));
    for (name, amount) in others.into_iter().flatten() {
        let unknown = || format!("the resource `{name}` is not listed in yarn.resource-types");
        size.set(defaults.types.index_of(&name).ok_or_else(unknown)?, amount.0);
    }
    Ok(size)
}

macro_rules! line {
    ($($field:ident: $type:ty,)*) => {
        /// The fields of all kinds of event. A tagged enum would be neater, but serde buffers those, which is slow and
        /// loses the position of errors.
        #[derive(Clone, Debug, Deserialize)]
        #[serde(deny_unknown_fields, expecting = "an event, such as {\"at\": 0, \"type\": \"submit\", ...}")]
        pub struct Line {
            at: Option<Millis>,
            r#type: Option<Kind>,
            $($field: Option<$type>,)*
        }

        impl Line {
            /// A field that is given and has not been taken.
            fn left_over(&self) -> Option<&'static str> {
                None$(.or(self.$field.as_ref().map(|_| stringify!($field))))*
            }
        }
    };
}

line! {
    label: Name,
    exclusive: bool,
    node: Name,
    count: Nodes,
    memory_mb: Amount,
    vcores: Amount,
    resources: Others,
    rack: Name,
    heartbeat_ms: Millis,
    first_heartbeat_ms: Millis,
    app: Name,
    user: Name,
    groups: Vec<Name>,
    queue: Name,
    name: Name,
    tags: Vec<Name>,
    priority: Int,
    lifetime_s: Whole<{ i64::MIN }, { limits::MILLIS / 1000 }>,
    max_attempts: Int,
    keep_containers: bool,
    am: Size,
    startup_ms: Millis,
    launch_ms: Millis,
    resend_asks: bool,
    stages: Vec<StageSpec>,
    by: Name,
    add: Vec<Name>,
    remove: Vec<Name>,
    conf: PathBuf,
}

macro_rules! need {
    ($line:ident.$field:ident) => {
        $line.$field.take().ok_or(concat!("`", stringify!($field), "` is missing"))?
    };
}

impl Line {
    /// The same line, as an `add-node` unless it names its type.
    pub fn or_node(self) -> Self {
        Self { r#type: self.r#type.or(Some(Kind::AddNode)), ..self }
    }

    /// The same line, as a `submit` unless it names its type.
    pub fn or_app(self) -> Self {
        Self { r#type: self.r#type.or(Some(Kind::Submit)), ..self }
    }

    pub(super) fn has_time(&self) -> bool {
        self.at.is_some()
    }

    /// The entry for a line with that number, or what is wrong with it. Without `at`, its time is 0.
    pub fn resolve(mut self, line: u64, defaults: &Defaults) -> Result<Entry, String> {
        let action = self.take_action(defaults)?;
        match self.left_over() {
            Some(field) => Err(format!("`{field}` is not a field of this type of event")),
            None => Ok(Entry { at: Time(0) + self.at.unwrap_or_default().span(), line, action }),
        }
    }

    fn take_action(&mut self, defaults: &Defaults) -> Result<Action, String> {
        Ok(Action::Event(match self.r#type.ok_or("`type` is missing")? {
            Kind::Label => Event::Label { label: need!(self.label), exclusive: self.exclusive.take().unwrap_or(true) },
            Kind::AddNode => Event::AddNode(NodeSpec {
                name: need!(self.node),
                count: self.count.take().map(|count| count.0 as u32),
                size: if self.has_size() { self.take_size(defaults)? } else { defaults.node_size() },
                rack: self.rack.take(),
                label: self.label.take(),
                heartbeat: self.heartbeat_ms.take().map(Millis::span),
                first_heartbeat: self.first_heartbeat_ms.take().map(Millis::span),
            }),
            Kind::Heartbeat => Event::Heartbeat { node: need!(self.node) },
            Kind::ResizeNode => Event::ResizeNode { node: need!(self.node), size: self.take_size(defaults)? },
            Kind::LoseNode => Event::LoseNode { node: need!(self.node) },
            Kind::Submit => Event::Submit(self.take_submission(defaults)?),
            Kind::Priority => {
                let priority = need!(self.priority);
                self.take_operation(Operation::Priority(priority.0 as i32))?
            }
            Kind::Move => {
                let queue = need!(self.queue);
                self.take_operation(Operation::Move(queue))?
            }
            Kind::Kill => self.take_operation(Operation::Kill)?,
            Kind::KillQueue => Event::KillQueue { queue: need!(self.queue) },
            Kind::Blacklist => Event::Blacklist {
                app: need!(self.app),
                add: self.add.take().unwrap_or_default(),
                remove: self.remove.take().unwrap_or_default(),
            },
            Kind::Refresh => return Ok(Action::Refresh(need!(self.conf))),
            Kind::Snapshot => Event::Snapshot,
            Kind::End => Event::End,
        }))
    }

    fn has_size(&self) -> bool {
        self.memory_mb.is_some() || self.vcores.is_some() || self.resources.is_some()
    }

    fn take_size(&mut self, defaults: &Defaults) -> Result<Resources, String> {
        size(need!(self.memory_mb).0, self.vcores.take(), self.resources.take(), defaults)
    }

    fn take_operation(&mut self, operation: Operation) -> Result<Event, String> {
        Ok(Event::Operate { app: need!(self.app), by: self.by.take(), operation })
    }

    fn take_submission(&mut self, defaults: &Defaults) -> Result<Submission, String> {
        let stages = stage::resolve(self.stages.take().unwrap_or_default(), defaults)?;
        let launch = self.launch_ms.take().unwrap_or_default().span();
        let master = Stages::new(stages, launch, self.resend_asks.take().unwrap_or(false));
        let plain = Submission::new(need!(self.app), Box::new(master));
        let heartbeat = self.heartbeat_ms.take().map_or(plain.heartbeat, Millis::span);
        if heartbeat == Span(0) {
            return Err("`heartbeat_ms` of an app must be at least 1".into());
        }
        Ok(Submission {
            user: self.user.take().unwrap_or(plain.user),
            groups: self.groups.take(),
            queue: self.queue.take(),
            name: self.name.take(),
            tags: self.tags.take().unwrap_or_default(),
            priority: self.priority.take().map(|priority| priority.0 as i32),
            label: self.label.take(),
            lifetime: self
                .lifetime_s
                .take()
                .filter(|seconds| seconds.0 > 0)
                .map(|seconds| Span(seconds.0 as u64 * 1000)),
            max_attempts: self.max_attempts.take().map_or(0, |attempts| attempts.0.max(0) as u32),
            keep_containers: self.keep_containers.take().unwrap_or(false),
            am: self.am.take().map(|am| size(am.memory_mb.0, am.vcores, am.resources, defaults)).transpose()?,
            startup: self.startup_ms.take().unwrap_or_default().span(),
            heartbeat,
            ..plain
        })
    }
}
