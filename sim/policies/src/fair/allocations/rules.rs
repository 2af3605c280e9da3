//! The rules that place an app in a queue.

use schedlab_engine::{Name, Refusal};
use schedlab_settings::Element;

use super::elements::{Values, attribute, nested};
use crate::{
    fair::tree::{Tree, from_root},
    yarn::Caller,
};

const DEFAULT_QUEUE: &str = "default";

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Specified,
    User,
    PrimaryGroup,
    ExistingGroup,
    Default(Name),
    Reject,
}

#[derive(Clone, Debug)]
pub struct Rule {
    kind: Kind,
    /// Whether it may name a queue that the allocation file does not declare.
    creates: bool,
    /// Finds the queue under which this rule looks, instead of root.
    parent: Option<Box<Rule>>,
}

fn is_rule(element: &&Element) -> bool {
    element.name.eq_ignore_ascii_case("rule")
}

fn is_well_formed(queue: &str) -> bool {
    queue == queue.trim() && !queue.starts_with('.') && !queue.ends_with('.')
}

impl Rule {
    /// Those that hold where the allocation file has none.
    pub fn defaults(creates: bool, user_as_queue: bool) -> Vec<Self> {
        let rule = |kind, creates| Self { kind, creates, parent: None };
        let by_user = user_as_queue.then(|| rule(Kind::User, creates));
        let last = rule(Kind::Default(DEFAULT_QUEUE.into()), true);
        [Some(rule(Kind::Specified, creates)), by_user, Some(last)].into_iter().flatten().collect()
    }

    pub(super) fn read_all(values: Values<'_>, policy: &Element) -> Vec<Self> {
        if policy.children.is_empty() {
            values.text(policy);
        }
        let (elements, others): (Vec<_>, Vec<_>) = policy.children.iter().partition(is_rule);
        others.into_iter().for_each(|other| values.unknown(other, &[nested::RULE]));
        let mut rules = Vec::new();
        for (index, element) in elements.iter().enumerate() {
            let Some(rule) = Self::read_nested(values, element) else { continue };
            match (rule.is_final(), index + 1 == elements.len()) {
                (true, false) => values.refuse(element, "settles every app, so no app reaches the rules after it"),
                (false, true) => {
                    values.refuse(element, "may leave an app unplaced; end with a `default` or `reject` rule")
                }
                _ => {}
            }
            rules.push(rule);
        }
        rules
    }

    fn read_nested(values: Values<'_>, element: &Element) -> Option<Self> {
        let needs_parent = |element| attribute(element, "name") == "nestedUserQueue";
        let rule = Self::read(values, element)?;
        let Some(inner) = element.children.iter().rfind(is_rule) else {
            if needs_parent(element) {
                values.refuse(element, "needs a rule inside it that finds the parent queue");
            }
            return Some(rule);
        };
        let parent = Self::read(values, inner)?;
        if matches!(rule.kind, Kind::Specified | Kind::Default(_) | Kind::Reject) {
            values.refuse(element, "takes no rule inside it");
        } else if parent.kind == Kind::Reject || parent.kind == rule.kind || needs_parent(inner) {
            values.refuse(inner, "cannot find the parent queue for the rule around it");
        }
        Some(Self { parent: Some(Box::new(parent)), ..rule })
    }

    fn read(values: Values<'_>, element: &Element) -> Option<Self> {
        let kind = match attribute(element, "name") {
            "specified" => Kind::Specified,
            "user" | "nestedUserQueue" => Kind::User,
            "primaryGroup" => Kind::PrimaryGroup,
            "secondaryGroupExistingQueue" => Kind::ExistingGroup,
            "reject" => Kind::Reject,
            "default" => {
                let queue =
                    Some(attribute(element, "queue")).filter(|queue| !queue.is_empty() && is_well_formed(queue));
                Kind::Default(queue.unwrap_or(DEFAULT_QUEUE).into())
            }
            _ => {
                let known =
                    "specified, user, nestedUserQueue, primaryGroup, secondaryGroupExistingQueue, default, reject";
                values.refuse(element, format!("its name must be one of {known}"));
                return None;
            }
        };
        let create = attribute(element, "create");
        Some(Self { kind, creates: create.is_empty() || create.eq_ignore_ascii_case("true"), parent: None })
    }

    fn is_final(&self) -> bool {
        let is_final = match self.kind {
            Kind::Specified | Kind::ExistingGroup => false,
            Kind::User | Kind::PrimaryGroup | Kind::Default(_) => self.creates,
            Kind::Reject => true,
        };
        is_final && self.parent.as_ref().is_none_or(|parent| parent.is_final())
    }

    /// The path that the first rule to have one gives to an app that names the queue `named`.
    pub fn place(rules: &[Self], tree: &Tree, user: Caller<'_>, named: &str) -> Result<Option<Name>, Refusal> {
        rules.iter().find_map(|rule| rule.path(tree, user, named).transpose()).transpose()
    }

    fn path(&self, tree: &Tree, user: Caller<'_>, named: &str) -> Result<Option<Name>, Refusal> {
        if matches!(self.kind, Kind::PrimaryGroup | Kind::ExistingGroup) && user.groups.is_empty() {
            return Err(Refusal::Invalid(format!("a placement rule needs a group, and {} has none", user.name)));
        }
        let parent = match &self.parent {
            None => None,
            Some(rule) => match rule.path(tree, user, named)? {
                Some(path) if tree.find(&path).is_none_or(|id| !tree[id].is_leaf) => Some(path),
                _ => return Ok(None),
            },
        };
        let below = |name: &str| {
            let name = name.trim().replace('.', "_dot_");
            parent.as_ref().map_or_else(|| from_root(&name), |parent| format!("{parent}.{name}").into())
        };
        let is_declared = |path: &Name| tree.find(path).is_some_and(|id| !tree[id].is_dynamic);
        let path = match &self.kind {
            Kind::Specified if !is_well_formed(named) => {
                return Err(Refusal::Invalid(format!("`{named}` starts or ends with a dot or a space")));
            }
            Kind::Specified => (named != DEFAULT_QUEUE).then(|| from_root(named)),
            Kind::User => Some(below(user.name)),
            Kind::PrimaryGroup => Some(below(&user.groups[0])),
            // Quirk: despite the rule's name, the primary group is tried too.
            Kind::ExistingGroup => user.groups.iter().map(|group| below(group)).find(is_declared),
            Kind::Default(queue) => Some(from_root(queue)),
            Kind::Reject => None,
        };
        Ok(path.filter(|path| self.creates || is_declared(path)))
    }
}
