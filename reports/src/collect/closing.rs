//! From what was collected to the report.

use std::collections::BTreeMap;

use schedlab_engine::{Cluster, Name};

use super::{Collector, MOST_UNFINISHED, meter::Meter, tally::Tally};
use crate::{FORMAT_VERSION, Provenance, QueueFigures, Report, Summary, amount::ratio};

impl Collector {
    /// `cluster` is that of the finished simulation.
    pub fn finish(mut self, cluster: &Cluster, mut provenance: Provenance) -> Report {
        provenance.warnings.append(&mut self.warnings);
        let (meters, timeline) = self.usage.close(cluster);
        let (end, capacity) = self.usage.end;
        let mut groups: BTreeMap<Name, (Meter, Tally)> = BTreeMap::new();
        for (id, meter) in meters {
            let mut tally = std::mem::take(self.queues.entry(id));
            // A container is tallied in its last queue, but what it held counts where it was at the time.
            tally.work.held = meter.sum_until(cluster.now()).used;
            groups.insert(cluster.queues[id].clone(), (meter, tally));
        }
        let mut total = Tally::default();
        let paths = if self.rejected.is_empty() { BTreeMap::new() } else { paths_by_spelling(cluster) };
        for (named, count) in self.rejected {
            match named.and_then(|named| *paths.get(named.as_str())?) {
                Some(path) => groups.entry(path.clone()).or_default().1.rejected += count,
                None => total.rejected += count,
            }
        }
        let mut queues = Vec::new();
        for (name, (meter, mut tally)) in groups {
            let (entitlement, share_met) = (ratio(meter.entitlement, 1.0), meter.share_met());
            queues.push(QueueFigures { name, entitlement, share_met, figures: tally.figures(capacity) });
            total.absorb(tally);
        }
        let summary = Summary {
            format_version: FORMAT_VERSION,
            schedlab_version: env!("CARGO_PKG_VERSION"),
            provenance,
            cluster: self.usage.largest,
            start_ms: self.usage.start.unwrap_or_default().0,
            end_ms: end.0,
            stuck: self.stuck,
            total: total.figures(capacity),
            fairness: jain_index(&queues.iter().filter_map(|queue| queue.share_met).collect::<Vec<_>>()),
            queues,
            refusals: self.refusals.most_frequent_first(),
            unfinished: self.unfinished.into_iter().flatten().take(MOST_UNFINISHED).collect(),
        };
        let mut details = self.details.unwrap_or_default();
        Report { summary, users: details.users(cluster, capacity), apps: details.apps, timeline }
    }
}

/// The queue that each name stands for in a submission, if just one: a full path, or its end after any dot.
fn paths_by_spelling(cluster: &Cluster) -> BTreeMap<&str, Option<&Name>> {
    let mut paths = BTreeMap::new();
    for (_, path) in cluster.queues.iter() {
        for (dot, _) in path.match_indices('.') {
            paths.entry(&path[dot + 1..]).and_modify(|shared| *shared = None).or_insert(Some(path));
        }
    }
    paths.extend(cluster.queues.iter().map(|(_, path)| (path.as_str(), Some(path))));
    paths
}

fn jain_index(values: &[f64]) -> Option<f64> {
    let (sum, squares) = values.iter().fold((0.0, 0.0), |(sum, squares), value| (sum + value, squares + value * value));
    (values.len() > 1 && sum > 0.0).then(|| ratio(sum * sum, values.len() as f64 * squares))
}
