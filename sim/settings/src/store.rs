//! The settings of one cluster.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::Origin;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// As written, with variables expanded. Whitespace is kept, because it carries meaning in ACLs.
    pub value: String,
    pub origin: Origin,
}

/// An element of Fair's allocation file, which is a tree and not a list of properties.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// The text before the first child element or comment, untrimmed.
    pub text: String,
    pub children: Vec<Element>,
    pub origin: Origin,
}

/// The properties of all files of a conf folder, in the order in which their keys first appeared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub(crate) properties: IndexMap<String, Setting>,
    /// The root element of Fair's allocation file, if there is one.
    pub allocations: Option<Arc<Element>>,
}

impl Settings {
    /// Sets a key. The last value wins.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>, origin: Origin) {
        self.properties.insert(key.into(), Setting { value: value.into(), origin });
    }

    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.properties.get(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Setting)> {
        self.properties.iter().map(|(key, setting)| (key.as_str(), setting))
    }
}

/// Settings written in code. Each one's line is its position.
impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Settings {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut settings = Self::default();
        for ((key, value), line) in pairs.into_iter().zip(1..) {
            settings.set(key, value, Origin { file: "settings".into(), line });
        }
        settings
    }
}
