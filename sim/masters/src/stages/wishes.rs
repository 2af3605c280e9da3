//! The hosts and racks that a stage's waiting tasks would like.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use schedlab_engine::{Name, PlaceId, Places};

#[derive(Clone, Debug)]
pub(super) struct Wishes {
    /// The hosts of each task. The list repeats.
    hosts: Vec<Vec<PlaceId>>,
    /// The same with each task's racks added, once each.
    places: Vec<Vec<PlaceId>>,
    /// The version of the cluster's racks that `places` and `tasks` were made for.
    version: Option<u32>,
    /// The waiting tasks by the places that they want. One that has started leaves when it is next found.
    tasks: BTreeSet<(PlaceId, u32)>,
    counts: FxHashMap<PlaceId, Count>,
    /// The places that were sent, in the order in which tasks first wanted them. Fair preempts in that order.
    sent: Vec<PlaceId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Count {
    wanted: u32,
    /// A place that was once asked for is sent with every later ask, if only with a count of zero.
    was_sent: bool,
}

fn wishes_of(places: &[Vec<PlaceId>], task: u32) -> impl Iterator<Item = (PlaceId, u32)> {
    places[task as usize % places.len()].iter().map(move |&place| (place, task))
}

impl Wishes {
    pub fn new(hosts: &[Vec<Name>], places: &mut Places) -> Self {
        let hosts = hosts.iter().map(|list| list.iter().map(|host| places.names.intern(host)).collect()).collect();
        Self {
            hosts,
            places: Vec::new(),
            version: None,
            tasks: BTreeSet::new(),
            counts: FxHashMap::default(),
            sent: Vec::new(),
        }
    }

    /// A host that joins later moves from the default rack to its own.
    fn follow_racks(&mut self, waiting: &BTreeSet<u32>, places: &Places) {
        if self.version.replace(places.version()) == Some(places.version()) {
            return;
        }
        let mut seen = FxHashSet::default();
        let with_racks = |hosts: &Vec<PlaceId>| {
            let mut all = Vec::with_capacity(2 * hosts.len());
            all.extend(hosts);
            seen.clear();
            all.extend(hosts.iter().map(|&host| places.rack_of(host)).filter(|&rack| seen.insert(rack)));
            all
        };
        self.places = self.hosts.iter().map(with_racks).collect();
        self.counts.values_mut().for_each(|count| count.wanted = 0);
        let wishes = waiting.iter().flat_map(|&task| wishes_of(&self.places, task));
        self.tasks = wishes.inspect(|&(place, _)| self.counts.entry(place).or_default().wanted += 1).collect();
    }

    pub fn put_back(&mut self, task: u32) {
        for (place, _) in wishes_of(&self.places, task) {
            self.tasks.insert((place, task));
            self.counts.entry(place).or_default().wanted += 1;
        }
    }

    pub fn counts(&mut self, waiting: &BTreeSet<u32>, places: &Places) -> Vec<(PlaceId, u32)> {
        self.follow_racks(waiting, places);
        if self.counts.values().any(|count| count.wanted > 0 && !count.was_sent) {
            let wanted = waiting.iter().flat_map(|&task| wishes_of(&self.places, task)).map(|(place, _)| place);
            let is_new =
                |&place: &PlaceId| !std::mem::replace(&mut self.counts.entry(place).or_default().was_sent, true);
            self.sent.extend(wanted.filter(is_new));
        }
        self.sent.iter().map(|&place| (place, self.counts[&place].wanted)).collect()
    }

    /// Takes the first waiting task that wants this host, else its rack, else the first.
    pub fn take(&mut self, waiting: &mut BTreeSet<u32>, host: PlaceId, places: &Places) -> Option<u32> {
        self.follow_racks(waiting, places);
        let mut first_at = |place| {
            let wanting = self.tasks.extract_if((place, 0)..=(place, u32::MAX), |_| true);
            wanting.map(|(_, task)| task).find(|task| waiting.contains(task))
        };
        let task = first_at(host).or_else(|| first_at(places.rack_of(host))).or_else(|| waiting.first().copied())?;
        waiting.remove(&task);
        for (place, _) in wishes_of(&self.places, task) {
            self.counts.entry(place).or_default().wanted -= 1;
        }
        Some(task)
    }
}
