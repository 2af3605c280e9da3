//! Who gets which priority: ACLs and workflows.

use std::collections::BTreeMap;

use schedlab_settings::Reader;

use super::{Source, keys};
use crate::yarn::{Acl, Caller};

#[derive(Clone, Debug)]
struct Grant {
    who: Acl,
    most: i32,
    default: Option<i32>,
}

/// A leaf's entries, such as `[user=ana group=etl max_priority=5 default_priority=2]`, the highest first.
#[derive(Clone, Debug, Default)]
pub struct PriorityAcl(Vec<Grant>);

impl PriorityAcl {
    pub fn read(source: &Source<'_>) -> Self {
        let entries = source.text(keys::PRIORITY_ACL).unwrap_or_default().split('[').skip(1);
        let entries = entries.filter_map(|rest| rest.split(']').next()).filter(|entry| !entry.trim().is_empty());
        let read = |entry| {
            let grant = Grant::parse(entry, source.config.site.max_priority);
            if grant.is_none() {
                let form = "user=… group=… max_priority=N default_priority=N";
                source.refuse(keys::PRIORITY_ACL, format!("`[{entry}]` is not of the form `[{form}]`"));
            }
            grant
        };
        let mut grants: Vec<_> = entries.filter_map(read).collect();
        grants.sort_by_key(|grant| std::cmp::Reverse(grant.most));
        Self(grants)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn allows(&self, caller: Caller<'_>, priority: i32) -> bool {
        self.is_empty() || self.0.iter().any(|grant| grant.who.allows(caller) && priority <= grant.most)
    }

    /// That of the lowest entry that names the caller.
    pub fn default_for(&self, caller: Caller<'_>) -> Option<i32> {
        self.0.iter().rfind(|grant| grant.who.allows(caller))?.default
    }
}

impl Grant {
    /// Hadoop takes the first list of names for users and the second for groups, whatever they are called.
    fn parse(entry: &str, cluster_most: i32) -> Option<Self> {
        let (mut names, mut most, mut default) = (Vec::new(), None, None);
        for (key, value) in
            entry.split(' ').filter_map(|pair| pair.split_once('=')).filter(|(_, value)| !value.is_empty())
        {
            match key.trim().to_ascii_lowercase().as_str() {
                "user" | "group" => names.push(value.trim()),
                "max_priority" => most = Some(value.parse::<i32>().ok()?.min(cluster_most)),
                "default_priority" => default = Some(value.parse::<i32>().ok()?.max(0)),
                _ => return None,
            }
        }
        let who = Acl::parse(&format!("{} {}", names.first()?, names.get(1).unwrap_or(&"")));
        Some(Self { who, most: most?, default })
    }
}

/// The priorities of workflows, by queue.
#[derive(Clone, Debug)]
pub struct Workflows {
    tag_prefix: String,
    priorities: BTreeMap<(String, String), i32>,
}

impl Workflows {
    pub fn read(reader: &Reader<'_>) -> Self {
        let mut priorities = BTreeMap::new();
        for mapping in reader.list(keys::WORKFLOW_PRIORITIES) {
            let parts: Vec<_> = mapping.split(':').map(str::trim).filter(|part| !part.is_empty()).collect();
            if let [workflow, queue, priority] = parts[..]
                && let Ok(priority) = priority.parse()
            {
                priorities.insert((workflow.to_lowercase(), queue.into()), priority);
            } else {
                reader.refuse(
                    keys::WORKFLOW_PRIORITIES,
                    format!("`{mapping}` is not of the form `workflow:queue:priority`"),
                );
            }
        }
        if !reader.flag(keys::WORKFLOW_OVERRIDE, false) && !priorities.is_empty() {
            reader.warn(
                keys::WORKFLOW_PRIORITIES,
                format!("has no effect unless {} is true", keys::WORKFLOW_OVERRIDE.pattern),
            );
            priorities.clear();
        }
        Self { tag_prefix: reader.text(keys::WORKFLOW_TAG).unwrap_or("workflowid:").into(), priorities }
    }

    /// `paths` are the app's queue and those above it, without root.
    pub fn priority<'a>(&self, tags: &[String], mut paths: impl Iterator<Item = &'a str>) -> Option<i32> {
        let workflow = tags.iter().rev().find_map(|tag| tag.trim().strip_prefix(&self.tag_prefix))?;
        paths.find_map(|path| self.priorities.get(&(workflow.into(), path.into())).copied())
    }
}
