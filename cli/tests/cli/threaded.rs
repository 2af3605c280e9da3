//! Capacity's models of asynchronous and multi-node scheduling.

use crate::{
    hadoop::same_lines,
    support::{Folder, assert_has, in_repository},
};

const ASYNCHRONOUS: &str = "--set yarn.scheduler.capacity.schedule-asynchronously.enable=true";
const MULTI_NODE: &str = "--set yarn.scheduler.capacity.multi-node-placement-enabled=true";
const SLOW_ROUNDS: &str = "--set yarn.scheduler.capacity.schedule-asynchronously.scheduling-interval-ms=200";

/// Three nodes that heartbeat at 300, 600 and 900 ms of each second. `big` takes half of one, and then `small` comes.
const SCENARIO: &str = r#"
nodes = [
  { node = "a", memory_mb = 16384, vcores = 16, first_heartbeat_ms = 300 },
  { node = "b", memory_mb = 16384, vcores = 16, first_heartbeat_ms = 600 },
  { node = "c", memory_mb = 16384, vcores = 16, first_heartbeat_ms = 900 },
]
apps = [
  { app = "big", stages = [{ memory_mb = 8192, duration_ms = 60_000 }] },
  { app = "small", at = 2001, stages = [{ tasks = 4, memory_mb = 1024, duration_ms = 60_000 }] },
]
"#;

/// The time and the node of each container.
fn allocations(flags: &str) -> String {
    let log = Folder::new().with("s.toml", SCENARIO).decisions(&format!("s.toml {flags}"));
    let rows = log.lines().map(|line| line.split(',').collect::<Vec<_>>()).filter(|row| row[1] == "allocate");
    rows.map(|row| format!("{} {}", row[0], row[4])).collect::<Vec<_>>().join(", ")
}

#[test]
fn with_threaded_modes_off_containers_wait_for_heartbeats() {
    for flags in ["", &format!("{ASYNCHRONOUS} {MULTI_NODE} --threaded-modes off")] {
        assert_eq!(allocations(flags), "300 a, 2300 a, 2600 b, 2900 c, 3300 a");
    }
}

#[test]
fn asynchronous_rounds_give_each_node_a_container_without_its_heartbeat() {
    assert_eq!(allocations(&format!("{ASYNCHRONOUS} --threaded-modes model")), "5 b, 2005 c, 2005 a, 2005 b, 2010 c");
    assert_eq!(allocations(&format!("{ASYNCHRONOUS} {SLOW_ROUNDS}")), "200 b, 2200 c, 2200 a, 2200 b, 2400 c");
}

#[test]
fn multi_node_placement_fills_the_least_used_nodes() {
    assert_eq!(allocations(MULTI_NODE), "300 a, 2300 b, 2600 c, 2900 b, 3300 c");
    assert_eq!(allocations(&format!("{ASYNCHRONOUS} {MULTI_NODE}")), "5 a, 2005 b, 2005 c, 2005 b, 2010 c");
}

#[test]
fn a_run_says_that_it_used_a_model() {
    let answer = Folder::new().with("s.toml", SCENARIO).succeeds(&format!("run s.toml {ASYNCHRONOUS}"));
    assert_has(&answer.messages, "schedule-asynchronously.enable: modelled, so decisions may differ");
}

fn check_skipping(flags: &str) {
    let cases = [
        "capacity-1",
        "capacity-everything-1",
        "capacity-labels-1",
        "capacity-limits-1",
        "capacity-locality-1",
        "capacity-operations-1",
        "capacity-preemption-1",
        "capacity-wide-reservations-1",
        "masters-fill-cluster-deadlock",
    ];
    let complain = |case: &str| {
        let folder = in_repository("cli/tests/recorded").join(case);
        let scenario = format!("conf = '{0}'\ntrace = '{0}/trace.jsonl'", folder.display());
        let folder = Folder::new().with("s.toml", scenario);
        let [every, skipping] =
            ["--every-heartbeat", ""].map(|mode| folder.decisions(&format!("s.toml {flags} {mode}")));
        assert_has(&every, ",allocate,");
        same_lines(every.lines(), skipping.lines()).err().map(|complaint| format!("{case}: {complaint}"))
    };
    let complaints: Vec<_> = cases.into_iter().filter_map(complain).collect();
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn skipping_heartbeats_changes_no_asynchronous_decision() {
    check_skipping(ASYNCHRONOUS);
}

#[test]
fn skipping_heartbeats_changes_no_multi_node_decision() {
    check_skipping(MULTI_NODE);
}

#[test]
fn skipping_heartbeats_changes_no_decision_under_both_models() {
    check_skipping(&format!("{ASYNCHRONOUS} {MULTI_NODE} {SLOW_ROUNDS}"));
}
