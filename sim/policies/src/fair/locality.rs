//! Delay scheduling: how far from its hosts an ask will go.

use schedlab_engine::{AppId, Ask, AskKey, Cause, Cluster, Context, Locality, Node, Time};

use super::{Fair, settings::Patience};

#[derive(Clone, Copy, Debug)]
struct Delay {
    key: AskKey,
    allowed: Locality,
    /// Since `allowed` last widened. Quirk: an allocation resets neither.
    chances: u32,
    since: Time,
}

/// The state of each key under which an attempt was ever offered a node.
#[derive(Clone, Debug, Default)]
pub struct Delays(Vec<Delay>);

impl Delays {
    /// After a container that is nearer than it had to be, the ask holds out for that again.
    pub fn served(&mut self, key: AskKey, locality: Locality) {
        if let Some(delay) = self.0.iter_mut().find(|delay| delay.key == key) {
            delay.allowed = delay.allowed.min(locality);
        }
    }
}

impl Delay {
    /// Whether further chances change nothing. Hadoop counts on, but the count matters only if it is below the number of
    /// nodes, and this one is well above.
    fn is_over(&self, patience: Patience, cluster: &Cluster) -> bool {
        self.allowed == Locality::Anywhere
            && (matches!(patience, Patience::Time(_)) || self.chances > 4 * cluster.node_count + 256)
    }

    fn take_chance(&mut self, patience: Patience, cluster: &Cluster) {
        self.chances += 1;
        let (level, wider) = match self.allowed {
            Locality::Host => (0, Locality::Rack),
            Locality::Rack => (1, Locality::Anywhere),
            Locality::Anywhere => return,
        };
        let has_run_out = match patience {
            Patience::Chances(parts) => f64::from(self.chances) > f64::from(cluster.node_count) * parts[level],
            Patience::Time(spans) => cluster.now() - self.since > spans[level],
        };
        if has_run_out {
            (self.allowed, self.chances, self.since) = (wider, 0, cluster.now());
        }
    }
}

/// The nearest that a node is to what an ask names.
pub fn nearness(ask: &Ask, node: &Node) -> Locality {
    let is_wanted = |place| ask.place_count() > 0 && ask.wanted_at(place) > Some(0);
    match is_wanted(node.rack) {
        true if is_wanted(node.host) => Locality::Host,
        true => Locality::Rack,
        false => Locality::Anywhere,
    }
}

impl Fair {
    /// Whether any node's offer changes the app, even if nothing fits.
    #[inline]
    pub(super) fn counts_chances(&self, cluster: &Cluster, id: AppId) -> bool {
        let (Some(patience), Some(Delays(delays))) = (self.settings.patience, &self.attempts[id].delays) else {
            return false;
        };
        let is_over = |key| delays.iter().any(|delay| delay.key == key && delay.is_over(patience, cluster));
        cluster.app(id).asks().any(|ask| ask.relax_locality && !is_over(ask.key))
    }

    /// Counts a chance for an ask that will make do with other hosts, and returns how far it now goes.
    #[inline]
    pub(super) fn take_chance(&mut self, cx: &mut Context<'_>, id: AppId, key: AskKey) -> Locality {
        let (Some(patience), Some(Delays(delays))) = (self.settings.patience, &mut self.attempts[id].delays) else {
            return Locality::Anywhere;
        };
        let Some(delay) = delays.iter_mut().find(|delay| delay.key == key) else {
            delays.push(Delay { key, allowed: Locality::Host, chances: 1, since: cx.now() });
            self.has_counted = true;
            return Locality::Host;
        };
        if delay.is_over(patience, cx) {
            return Locality::Anywhere;
        }
        let before = delay.allowed;
        delay.take_chance(patience, cx);
        let (allowed, is_over) = (delay.allowed, delay.is_over(patience, cx));
        self.has_counted = true;
        if allowed != before {
            cx.hold(id, (allowed != Locality::Anywhere).then_some(Cause::LocalityDelay));
        }
        if is_over {
            // The walk is under way, so the next update takes the app's need back.
            self.changed_apps.mark(id);
            self.plan_update(cx);
        }
        allowed
    }
}
