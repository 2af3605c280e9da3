//! Placement rules: which queue an app goes to.

mod rules;

use rules::{Action, Fallback, Rule, Subject};
use schedlab_engine::Refusal;
use schedlab_settings::Reader;

use super::{
    config::{Kind, keys},
    queues::{QueueRef, Tree},
};
use crate::yarn::Caller;

/// The longest first, so that none is taken for the start of another.
const VARIABLES: [&str; 6] = ["%secondary_group", "%primary_group", "%application", "%specified", "%default", "%user"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Applicant<'a> {
    pub user: Caller<'a>,
    pub queue: Option<&'a str>,
    pub name: &'a str,
}

#[derive(Clone, Debug)]
pub(super) struct Placement {
    rules: Vec<Rule>,
    overrides: bool,
}

impl Placement {
    pub fn read(reader: &Reader<'_>) -> Self {
        Self { rules: rules::read(reader), overrides: reader.flag(keys::MAPPINGS_OVERRIDE, false) }
    }

    /// Refuses rules that can never arrive at a leaf.
    pub fn check(&self, reader: &Reader<'_>, tree: &Tree) {
        for rule in &self.rules {
            if let Action::Place { path, .. } = &rule.action
                && !can_reach_leaf(tree, path)
            {
                reader.refuse(
                    rule.key,
                    format!("`{path}` is not the unambiguous name of a leaf queue that exists or can be created"),
                );
            }
        }
    }

    /// The full path that the first rule that applies gives. An app that asks for `default` has asked for nothing.
    pub fn place(&self, tree: &Tree, app: Applicant<'_>) -> Result<Option<String>, Refusal> {
        let specified = app.queue.filter(|&queue| queue != "default");
        if self.rules.is_empty() || specified.is_some() && !self.overrides {
            return Ok(None);
        }
        let mut variables =
            Variables { tree, app: Applicant { queue: specified, ..app }, default: "root.default".into() };
        for (rule, number) in self.rules.iter().zip(1..) {
            let rejection = || Refusal::Forbidden(format!("placement rule {number} rejects it"));
            let path = match &rule.action {
                _ if !variables.matches(rule) => continue,
                Action::Reject => return Err(rejection()),
                Action::SetDefault(value) => {
                    variables.default = variables.fill_text(value);
                    continue;
                }
                Action::Place { path, may_create } => resolve(tree, &variables.fill_path(path), *may_create),
            };
            return match (path, rule.fallback) {
                (Some(path), _) => Ok(Some(path)),
                (None, Fallback::Skip) => continue,
                (None, Fallback::Reject) => Err(rejection()),
                (None, Fallback::PlaceDefault) => resolve(tree, &variables.default, false).map(Some).ok_or_else(|| {
                    Refusal::Unknown(format!(
                        "placement rule {number} finds no queue, and {} is no leaf queue",
                        variables.default
                    ))
                }),
            };
        }
        Ok(None)
    }
}

struct Variables<'a> {
    tree: &'a Tree,
    app: Applicant<'a>,
    default: String,
}

impl Variables<'_> {
    /// The secondary group is the first that has a queue under `prefix`, so it has a value only in a path.
    fn get(&self, variable: &str, prefix: Option<&str>) -> Option<String> {
        let clean = |name: &str| name.replace('.', "_dot_");
        let groups = self.app.user.groups;
        Some(match variable {
            "%user" => clean(self.app.user.name),
            "%primary_group" => clean(groups.first()?),
            "%secondary_group" if groups.len() == 1 => String::new(),
            "%secondary_group" => {
                let prefix = prefix?;
                let mut others = groups.get(1..)?.iter().map(|group| clean(group));
                others.find(|group| self.tree.find(&format!("{prefix}{group}")).is_some()).unwrap_or_default()
            }
            "%application" => self.app.name.into(),
            "%specified" => self.app.queue.unwrap_or_default().into(),
            "%default" => self.default.clone(),
            _ => return None,
        })
    }

    fn fill_text(&self, text: &str) -> String {
        let fill = |text: String, variable: &&str| {
            self.get(variable, None).map(|value| text.replace(variable, &value)).unwrap_or(text)
        };
        VARIABLES.iter().fold(text.into(), fill)
    }

    fn fill_path(&self, pattern: &str) -> String {
        let mut path = String::new();
        for part in pattern.split('.') {
            path += &(self.get(part, Some(&path)).unwrap_or(part.into()) + ".");
        }
        path.pop();
        path
    }

    fn matches(&self, rule: &Rule) -> bool {
        let Some((subject, value)) = &rule.matches else { return true };
        let value = self.fill_text(value);
        match subject {
            Subject::User => value == self.app.user.name,
            Subject::Group => self.app.user.groups.iter().any(|group| *group == value),
            Subject::Application => value == self.app.name,
        }
    }
}

/// The path with its first part, which may be any unambiguous name, written in full.
fn from_root(tree: &Tree, path: &str) -> Option<String> {
    let first = path.split('.').next()?;
    Some(format!("{}{}", tree[tree.find(first)?].path, &path[first.len()..]))
}

fn creates_children(tree: &Tree, queue: QueueRef) -> bool {
    tree[queue].settings.kind == Kind::Managed || tree[queue].creates_flexibly()
}

/// The full path of a leaf that exists or, as far as rules can tell, can be created.
fn resolve(tree: &Tree, path: &str, may_create: bool) -> Option<String> {
    let path = path.rsplit_once('.').map_or(path.into(), |(parent, leaf)| format!("{}.{}", parent.trim(), leaf.trim()));
    let path = from_root(tree, &path).filter(|path| !path.split('.').any(str::is_empty))?;
    let parent = path.rsplit_once('.')?.0;
    let is_leaf = match (tree.find_path(&path), tree.find_path(parent)) {
        (Some(queue), _) => tree[queue].is_leaf(),
        (None, Some(parent)) => may_create && creates_children(tree, parent),
        (None, None) => may_create && tree[tree.find_path(parent.rsplit_once('.')?.0)?].creates_flexibly(),
    };
    is_leaf.then_some(path)
}

fn can_reach_leaf(tree: &Tree, pattern: &str) -> bool {
    let fixed: Vec<_> = pattern.split('.').take_while(|part| !VARIABLES.contains(part)).collect();
    let find = |parts: &[&str]| tree.find_path(&from_root(tree, &parts.join("."))?);
    match &fixed[..] {
        [] => true,
        _ if fixed.len() == pattern.split('.').count() => resolve(tree, pattern, true).is_some(),
        [above @ .., _] => match find(&fixed) {
            Some(queue) => !tree[queue].is_leaf(),
            None => find(above).is_some_and(|queue| creates_children(tree, queue)),
        },
    }
}
