//! The declared keys, from which the manual's table is generated.

/// How closely schedlab follows Hadoop for a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    /// The decisions are Hadoop's.
    Exact,
    /// Hadoop uses threads here; schedlab has a deterministic model.
    Modelled,
    /// Known, and without effect on a simulation.
    Ignored,
    /// A setting of schedlab that Hadoop lacks.
    Own,
}

/// A key, or a family of keys with placeholders such as `<queue>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub pattern: &'static str,
    pub fidelity: Fidelity,
    /// What it sets, for the manual.
    pub about: &'static str,
}

impl Key {
    /// The key with its placeholders filled in order.
    pub fn of(&self, names: &[&str]) -> String {
        let mut names = names.iter().copied();
        self.literals().flat_map(|literal| [literal, names.next().unwrap_or_default()]).collect()
    }

    /// What stands for each placeholder in `key`, if it belongs to this family.
    pub fn captures<'a>(&self, key: &'a str) -> Option<Vec<&'a str>> {
        let literals: Vec<_> = self.literals().collect();
        let rest = key.strip_prefix(literals[0])?;
        let [between @ .., last] = &literals[1..] else { return rest.is_empty().then(Vec::new) };
        let mut rest = rest.strip_suffix(last)?;
        let mut names = Vec::new();
        for literal in between {
            let (name, after) = rest.split_once(literal)?;
            names.push(name);
            rest = after;
        }
        names.push(rest);
        names.iter().all(|name| !name.is_empty()).then_some(names)
    }

    fn literals(&self) -> impl Iterator<Item = &'static str> {
        self.pattern.split(['<', '>']).step_by(2)
    }
}

impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.pattern
    }
}

/// Declares a constant for each key, and `KEYS`, the list of them all.
#[macro_export]
macro_rules! keys {
    ($prefix:literal; $($name:ident = $pattern:literal, $fidelity:ident, $about:literal;)*) => {
        $(pub const $name: $crate::Key = $crate::Key {
            pattern: concat!($prefix, $pattern),
            fidelity: $crate::Fidelity::$fidelity,
            about: $about,
        };)*
        pub const KEYS: &[$crate::Key] = &[$($name),*];
    };
}

#[cfg(test)]
mod tests {
    crate::keys! { "a."; PLAIN = "b", Exact, ""; TWO = "<queue>.labels.<label>.size", Exact, ""; }

    #[test]
    fn placeholders_are_filled_and_found_again() {
        assert_eq!(TWO.of(&["root.x", "gpu"]), "a.root.x.labels.gpu.size");
        assert_eq!(TWO.captures("a.root.x.labels.gpu.size"), Some(vec!["root.x", "gpu"]));
        assert_eq!(KEYS.iter().filter(|key| key.captures("a.b").is_some()).collect::<Vec<_>>(), [&PLAIN]);
    }
}
