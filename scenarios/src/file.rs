//! The scenario file, in TOML.

use std::path::{Path, PathBuf};

use schedlab_settings::Settings;
use schedlab_traces::{Line, units};
use serde::{Deserialize, de::IntoDeserializer};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::{Error, Inline, Nodes, Scenario, text::TextFile};

const VERSION: u32 = 1;
const KEYS: &str = "version, conf, trace, nodes, node_memory, node_vcores, policy, heartbeat, threaded_modes, seed, \
                    settings, apps and events";

type Value<'a> = Spanned<DeValue<'a>>;

impl Scenario {
    /// Reads a scenario file. The paths in it are relative to it.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let file = File(TextFile::read(path)?);
        let table = DeTable::parse(&file.0.text).map_err(|error| file.toml_error("not valid TOML", 0, &error))?;
        let mut scenario = Self { file: Some(path.into()), ..Self::default() };
        for (key, value) in table.into_inner() {
            file.set(&mut scenario, key.get_ref(), value)?;
        }
        scenario.events.sort_by_key(|event| event.line);
        Ok(scenario)
    }
}

struct File(TextFile);

impl File {
    fn set(&self, scenario: &mut Scenario, key: &str, value: Value<'_>) -> Result<(), Error> {
        let refuse = |cause: String| self.0.error(value.span().start, format!("{key}: {cause}"));
        let text = || self.text(&value).ok_or_else(|| refuse("this must be a text or a number".into()));
        let beside = |path: PathBuf| self.0.path.with_file_name(path);
        match key {
            "version" if text()? == VERSION.to_string() => {}
            "version" => return Err(refuse(format!("this schedlab reads version {VERSION}"))),
            "conf" => scenario.conf = Some(beside(text()?.into())),
            "trace" => scenario.trace = Some(beside(text()?.into())),
            "nodes" if value.get_ref().is_array() => {
                scenario.nodes = Some(Nodes::Inline(self.events(key, value, Line::or_node)?))
            }
            "nodes" => {
                scenario.nodes = Some(match text()?.parse().map_err(refuse)? {
                    Nodes::File(path) => Nodes::File(beside(path)),
                    count => count,
                });
            }
            "node_memory" => scenario.node_memory = Some(units::megabytes(&text()?).map_err(refuse)?),
            "node_vcores" => scenario.node_vcores = Some(units::vcores(&text()?).map_err(refuse)?),
            "policy" => scenario.policy = Some(text()?),
            "heartbeat" => scenario.heartbeat = Some(text()?.parse().map_err(refuse)?),
            "threaded_modes" => scenario.threaded_modes = text()?.parse().map_err(refuse)?,
            "seed" => {
                scenario.seed = text()?.parse().map_err(|_| refuse("this must be a whole number from 0".into()))?
            }
            "settings" if value.get_ref().is_table() => self.add_settings("", &value, &mut scenario.settings)?,
            "settings" => return Err(refuse("this must be a table of Hadoop's keys".into())),
            "apps" => scenario.events.extend(self.events(key, value, Line::or_app)?),
            "events" => scenario.events.extend(self.events(key, value, |line| line)?),
            _ => return Err(refuse(format!("a scenario has no such key, only {KEYS}"))),
        }
        Ok(())
    }

    /// A text, number or flag as text.
    fn text(&self, value: &Value<'_>) -> Option<String> {
        match value.get_ref() {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(number) => Some(number.to_string()),
            DeValue::Float(number) => Some(number.to_string()),
            DeValue::Boolean(flag) => Some(flag.to_string()),
            _ => None,
        }
    }

    /// To TOML a key with dots and no quotes is tables within tables, so those are joined again.
    fn add_settings(&self, key: &str, value: &Value<'_>, settings: &mut Settings) -> Result<(), Error> {
        if let Some(table) = value.get_ref().as_table() {
            let inner = |name: &str| if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") };
            return table
                .iter()
                .try_for_each(|(name, value)| self.add_settings(&inner(name.get_ref()), value, settings));
        }
        let start = value.span().start;
        let refuse = || self.0.error(start, format!("{key}: this must be a text, a number, true or false"));
        settings.set(key, self.text(value).ok_or_else(refuse)?, self.0.origin(start));
        Ok(())
    }

    fn events(&self, key: &str, value: Value<'_>, complete: fn(Line) -> Line) -> Result<Vec<Inline>, Error> {
        let start = value.span().start;
        let lines = Vec::<Spanned<Line>>::deserialize(value.into_deserializer());
        let inline = |line: Spanned<Line>| Inline {
            line: self.0.line(line.span().start).into(),
            event: complete(line.into_inner()),
        };
        Ok(lines.map_err(|error| self.toml_error(key, start, &error))?.into_iter().map(inline).collect())
    }

    fn toml_error(&self, what: &str, start: usize, error: &toml::de::Error) -> Error {
        self.0.error(error.span().map_or(start, |span| span.start), format!("{what}: {}", error.message()))
    }
}
