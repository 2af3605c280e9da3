//! Where a queue's settings come from: its own keys, and for an auto-created queue its parent's templates.

use schedlab_engine::Name;
use schedlab_settings::{Key, Reader, Value};

use super::{Config, keys};
use crate::yarn::{Acl, Caller};

#[derive(Clone, Copy, Debug)]
pub enum Access {
    Submit,
    Administer,
}

/// The keys of a template have the form of a queue's, under a path such as `root.users.leaf-queue-template`.
#[derive(Clone, Debug)]
pub struct Source<'a> {
    pub reader: &'a Reader<'a>,
    pub config: &'a Config,
    pub path: String,
    /// In order of precedence.
    templates: Vec<String>,
    /// A managed parent's template beats a queue's own keys. Flexible templates yield to them.
    template_first: bool,
    pub(super) labels: Vec<Name>,
}

impl<'a> Source<'a> {
    pub fn own(reader: &'a Reader<'a>, config: &'a Config, path: &str) -> Self {
        let labels = config.labels_of(path);
        Self { reader, config, path: path.into(), templates: Vec::new(), template_first: false, labels }
    }

    /// For a leaf under a managed parent.
    pub fn managed(reader: &'a Reader<'a>, config: &'a Config, path: &str) -> Self {
        let template = Self::managed_template(parent_of(path));
        Self { templates: vec![template.clone()], template_first: true, ..Self::own(reader, config, path) }
            .with_labels_of(&template)
    }

    pub fn managed_template(parent: &str) -> String {
        format!("{parent}.leaf-queue-template")
    }

    /// For a queue under a parent with flexible creation. Templates are also found under the parent's path with its
    /// last parts replaced by `*`.
    pub fn flexible(reader: &'a Reader<'a>, config: &'a Config, path: &str, is_leaf: bool) -> Self {
        let parent = parent_of(path);
        let parts: Vec<_> = parent.split('.').collect();
        let stars = (Self::own(reader, config, parent).max_depth().max(0) as usize).min(parts.len() - 1);
        let starred = |count: usize| parts[..parts.len() - count].join(".") + &".*".repeat(count);
        let kinds = [if is_leaf { "leaf-template" } else { "parent-template" }, "template"];
        let each_level =
            |kind| (0..=stars).map(move |count| format!("{}.auto-queue-creation-v2.{kind}", starred(count)));
        Self { templates: kinds.into_iter().flat_map(each_level).collect(), ..Self::own(reader, config, path) }
            .with_labels_of(&format!("{parent}.auto-queue-creation-v2.template"))
    }

    fn with_labels_of(self, template: &str) -> Self {
        let labels = self.config.labels_of(template);
        if labels.len() > 1 { Self { labels, ..self } } else { self }
    }

    pub(super) fn is_flexible(&self) -> bool {
        !self.templates.is_empty() && !self.template_first
    }

    /// The key that holds the setting, or the queue's own if none does. `name` fills a second placeholder.
    pub fn key(&self, key: Key, name: &str) -> String {
        let own = key.of(&[&self.path, name]);
        if self.template_first || self.reader.text(&own).is_none() {
            self.template_key(key, name).unwrap_or(own)
        } else {
            own
        }
    }

    fn template_key(&self, key: Key, name: &str) -> Option<String> {
        self.templates.iter().map(|path| key.of(&[path, name])).find(|key| self.reader.text(key).is_some())
    }

    pub fn text(&self, key: Key) -> Option<&'a str> {
        self.reader.text(self.key(key, ""))
    }

    pub fn get<T: Value>(&self, key: Key) -> Option<T> {
        self.reader.get(self.key(key, ""))
    }

    pub fn flag(&self, key: Key, default: bool) -> bool {
        self.reader.flag(self.key(key, ""), default)
    }

    pub fn refuse(&self, key: Key, cause: impl Into<String>) {
        self.reader.refuse(self.key(key, ""), cause);
    }

    /// A setting that Hadoop presets for a flexibly created leaf. The preset overwrites a key of the leaf's own, and
    /// such a key also keeps the template from applying.
    pub(super) fn preset(&self, key: Key, preset: f32) -> f32 {
        let is_own = self.reader.text(key.of(&[&self.path])).is_some();
        self.get(key).filter(|_| !is_own).unwrap_or(preset)
    }

    pub(super) fn max_depth(&self) -> i32 {
        self.get(keys::MAX_DEPTH).unwrap_or(self.reader.get(keys::DEFAULT_MAX_DEPTH).unwrap_or(2))
    }

    /// An auto-created queue has the ACLs of its templates alone.
    pub(super) fn acls(&self) -> [Acl; 2] {
        [keys::SUBMIT_ACL, keys::ADMINISTER_ACL].map(|key| {
            let key = if self.templates.is_empty() { Some(key.of(&[&self.path])) } else { self.template_key(key, "") };
            let unset = if self.path == "root" { "*" } else { " " };
            Acl::parse(key.and_then(|key| self.reader.text(key)).unwrap_or(unset))
        })
    }

    pub fn allows(&self, access: Access, caller: Caller<'_>) -> bool {
        self.acls()[access as usize].allows(caller)
    }
}

fn parent_of(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(parent, _)| parent)
}
