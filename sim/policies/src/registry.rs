//! The table of policies, by name.

use schedlab_engine::Policy;
use schedlab_settings::{Key, Reader};

use crate::{capacity, fair, fcfs, fifo, yarn::site};

/// What a policy is built from.
#[derive(Clone, Copy, Debug)]
pub struct Setup<'a> {
    pub reader: &'a Reader<'a>,
    /// Whether to model asynchronous, continuous and multi-node scheduling where the settings switch them on.
    pub threaded_modes: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Registration {
    pub name: &'static str,
    pub about: &'static str,
    /// The end of the class name that selects it in `yarn-site.xml`.
    pub hadoop_class: Option<&'static str>,
    /// The keys that it knows.
    pub keys: &'static [&'static [Key]],
    /// Reads the settings. If that leaves a fault in the reader, the policy must not be run.
    pub build: fn(Setup<'_>) -> Box<dyn Policy>,
}

#[derive(Clone, Debug)]
pub struct Registry(Vec<Registration>);

impl Default for Registry {
    fn default() -> Self {
        Self(vec![fair::REGISTRATION, fifo::REGISTRATION, capacity::REGISTRATION, fcfs::REGISTRATION])
    }
}

impl Registry {
    pub fn register(&mut self, policy: Registration) {
        self.0.retain(|known| known.name != policy.name);
        self.0.push(policy);
    }

    pub fn all(&self) -> &[Registration] {
        &self.0
    }

    pub fn get(&self, name: &str) -> Option<&Registration> {
        self.0.iter().find(|policy| policy.name.eq_ignore_ascii_case(name))
    }

    /// The policy that the settings select; Capacity if they name none. An unknown class is a fault.
    pub fn selected(&self, reader: &Reader<'_>) -> Option<&Registration> {
        let Some(class) = reader.text(site::SCHEDULER_CLASS).map(str::trim) else { return self.get("capacity") };
        let found = self.0.iter().find(|policy| policy.hadoop_class.is_some_and(|end| class.ends_with(end)));
        if found.is_none() {
            reader.refuse(site::SCHEDULER_CLASS, format!("`{class}` is not a scheduler that schedlab knows"));
        }
        found
    }
}
