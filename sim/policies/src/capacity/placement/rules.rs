//! Reads placement rules, in the legacy form and in JSON.

use schedlab_settings::{Key, Reader};
use serde::Deserialize;

use crate::capacity::config::keys;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Subject {
    User,
    Group,
    Application,
}

/// What happens when a rule matches and its queue will not do.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Fallback {
    #[default]
    Skip,
    Reject,
    PlaceDefault,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    /// A path, whose parts may be variables.
    Place {
        path: String,
        may_create: bool,
    },
    SetDefault(String),
    Reject,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    /// None matches every app.
    pub matches: Option<(Subject, String)>,
    pub action: Action,
    pub fallback: Fallback,
    /// Where it is written.
    pub key: Key,
}

pub(super) fn read(reader: &Reader<'_>) -> Vec<Rule> {
    if let Some(class) =
        reader.list(keys::PLACEMENT_RULES).iter().find(|rule| !matches!(**rule, "user-group" | "app-name"))
    {
        reader.refuse(keys::PLACEMENT_RULES, format!("`{class}` is neither `user-group` nor `app-name`"));
    }
    match reader.text(keys::RULE_FORMAT).unwrap_or("legacy") {
        "legacy" => {
            [keys::MAPPINGS, keys::NAME_MAPPINGS].into_iter().flat_map(|key| read_legacy(reader, key)).collect()
        }
        "json" => read_json(reader),
        other => {
            reader.refuse(keys::RULE_FORMAT, format!("`{other}` is neither `legacy` nor `json`"));
            Vec::new()
        }
    }
}

fn read_legacy(reader: &Reader<'_>, key: Key) -> Vec<Rule> {
    let mappings =
        reader.list(key).into_iter().flat_map(str::lines).map(str::trim).filter(|mapping| !mapping.is_empty());
    let read = |mapping: &str| {
        let parts: Vec<_> = mapping.split(':').map(str::trim).filter(|part| !part.is_empty()).collect();
        let (matches, path) = match (key == keys::MAPPINGS, &parts[..]) {
            (true, ["u", "%user", path]) => (None, path),
            (true, ["u", user, path]) => (Some((Subject::User, user)), path),
            (true, ["g", group, path]) => (Some((Subject::Group, group)), path),
            (false, [name, path]) => (Some((Subject::Application, name)), path),
            (by_user, _) => {
                let form = if by_user { "`u:user:queue` or `g:group:queue`" } else { "`name:queue`" };
                reader.refuse(key, format!("`{mapping}` is not of the form {form}"));
                return None;
            }
        };
        let matches = matches.map(|(subject, value)| (subject, value.to_string()));
        Some(Rule {
            matches,
            action: Action::Place { path: path.to_string(), may_create: true },
            fallback: Fallback::PlaceDefault,
            key,
        })
    };
    mappings.filter_map(read).collect()
}

#[derive(Deserialize)]
struct JsonRules {
    #[serde(default)]
    rules: Vec<JsonRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JsonRule {
    r#type: Subject,
    matches: String,
    policy: JsonPolicy,
    parent_queue: Option<String>,
    fallback_result: Option<Fallback>,
    create: Option<JsonFlag>,
    value: Option<String>,
    custom_placement: Option<String>,
}

/// Hadoop's parser also takes a flag in quotes.
#[derive(Deserialize)]
#[serde(untagged)]
enum JsonFlag {
    Plain(bool),
    Quoted(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum JsonPolicy {
    Specified,
    Reject,
    DefaultQueue,
    User,
    PrimaryGroup,
    SecondaryGroup,
    PrimaryGroupUser,
    SecondaryGroupUser,
    ApplicationName,
    SetDefaultQueue,
    Custom,
}

fn read_json(reader: &Reader<'_>) -> Vec<Rule> {
    let file = reader.text(keys::RULE_JSON_FILE).filter(|file| !file.is_empty());
    let rules = match (reader.text(keys::RULE_JSON).filter(|json| !json.is_empty()), file) {
        (Some(json), _) => serde_json::from_str::<JsonRules>(json).map_err(|error| error.to_string()),
        (None, Some(file)) => Err(format!("the file {file} was not found")),
        (None, None) => return Vec::new(),
    };
    let rules = rules.and_then(|json| {
        json.rules.into_iter().zip(1..).map(|(rule, n)| rule.read().map_err(|why| format!("rule {n} {why}"))).collect()
    });
    rules.inspect_err(|cause| reader.refuse(keys::RULE_JSON, cause)).unwrap_or_default()
}

impl JsonRule {
    fn read(self) -> Result<Rule, &'static str> {
        let may_create = match &self.create {
            Some(JsonFlag::Plain(flag)) => *flag,
            Some(JsonFlag::Quoted(text)) => {
                text.to_lowercase().parse().map_err(|_| "has a `create` that is neither true nor false")?
            }
            None => true,
        };
        let place = |path: String| Action::Place { path, may_create };
        let under_parent =
            |path: &str| place(self.parent_queue.as_ref().map_or(path.into(), |parent| format!("{parent}.{path}")));
        let action = match self.policy {
            JsonPolicy::Specified => place("%specified".into()),
            JsonPolicy::Reject => Action::Reject,
            JsonPolicy::DefaultQueue => Action::Place { path: "%default".into(), may_create: false },
            JsonPolicy::User => under_parent("%user"),
            JsonPolicy::PrimaryGroup => under_parent("%primary_group"),
            JsonPolicy::SecondaryGroup => under_parent("%secondary_group"),
            JsonPolicy::PrimaryGroupUser => under_parent("%primary_group.%user"),
            JsonPolicy::SecondaryGroupUser => under_parent("%secondary_group.%user"),
            JsonPolicy::ApplicationName => under_parent("%application"),
            JsonPolicy::SetDefaultQueue => Action::SetDefault(self.value.ok_or("lacks a `value`")?),
            JsonPolicy::Custom => place(self.custom_placement.ok_or("lacks a `customPlacement`")?),
        };
        let matches = match (self.r#type, self.matches.as_str()) {
            (_, "") => return Err("has an empty `matches`"),
            (Subject::Group, "*") => return Err("cannot match all groups"),
            (Subject::User, "*") => None,
            (subject, _) => Some((subject, self.matches)),
        };
        Ok(Rule { matches, action, fallback: self.fallback_result.unwrap_or_default(), key: keys::RULE_JSON })
    }
}
