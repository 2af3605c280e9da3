//! The settings that give app priorities an effect under Fifo and Fair.

use crate::support::{Folder, assert_has, properties};

const FIFO: (&str, &str) = ("schedlab.fifo.order-by-priority", "true");
const ORDER: (&str, &str) = ("schedlab.fair.app-priority", "order");
const WEIGHT: (&str, &str) = ("schedlab.fair.app-priority", "weight");
const ASSIGN_ALL: [(&str, &str); 2] =
    [("yarn.scheduler.fair.assignmultiple", "true"), ("yarn.scheduler.fair.dynamic.max.assign", "false")];

/// Tasks take one slot for 10 s.
fn submit(at: u32, app: &str, queue: &str, priority: i32, tasks: u32) -> String {
    let stage = format!(r#"{{"tasks":{tasks},"memory_mb":1024,"duration_ms":10000}}"#);
    format!(r#"{{"at":{at},"type":"submit","app":"{app}","queue":"{queue}","priority":{priority},"stages":[{stage}]}}"#)
}

fn raise(at: u32, app: &str, priority: i32) -> String {
    format!(r#"{{"at":{at},"type":"priority","app":"{app}","priority":{priority}}}"#)
}

fn cluster(slots: u32, settings: &[(&str, &str)], allocations: &str, events: &[String]) -> Folder {
    let node = format!(r#"{{"at":0,"type":"add-node","node":"n","memory_mb":{},"vcores":{slots}}}"#, slots * 1024);
    Folder::new()
        .with("yarn-site.xml", properties(&[settings, &ASSIGN_ALL].concat()))
        .with("fair-scheduler.xml", format!("<allocations>{allocations}</allocations>"))
        .with("trace.jsonl", [node, events.join("\n")].join("\n"))
}

/// The apps of the decisions that hold `word`, in order.
fn apps_with(word: &str, folder: &Folder, policy: &str) -> Vec<String> {
    let log = folder.decisions(&format!("--conf . --trace trace.jsonl --policy {policy}"));
    log.lines().filter(|line| line.contains(word)).map(|line| line.split(',').nth(2).unwrap().into()).collect()
}

/// `low` and then `high` come to wait for the only slot.
fn two_behind_one() -> Vec<String> {
    vec![submit(0, "first", "a", 0, 1), submit(2000, "low", "a", 1, 1), submit(3000, "high", "a", 5, 1)]
}

#[test]
fn each_setting_changes_who_runs_first_and_follows_a_change() {
    let fifo_leaf = r#"<queue name="a"><schedulingPolicy>fifo</schedulingPolicy></queue>"#;
    let one_at_a_time = r#"<queue name="a"><maxRunningApps>1</maxRunningApps></queue>"#;
    let under_fair = [ORDER, WEIGHT].map(|setting| ["", fifo_leaf, one_at_a_time].map(|file| ("fair", setting, file)));
    for (policy, setting, file) in under_fair.into_iter().flatten().chain([("fifo", FIFO, "")]) {
        let served = |settings: &[_], events: &[_]| apps_with("allocate", &cluster(1, settings, file, events), policy);
        let raised = [two_behind_one(), vec![raise(5000, "low", 9)]].concat();
        assert_eq!(served(&[], &two_behind_one()), ["first", "low", "high"], "{policy} {file}");
        assert_eq!(served(&[setting], &two_behind_one()), ["first", "high", "low"], "{setting:?} {file}");
        assert_eq!(served(&[setting], &raised), ["first", "low", "high"], "{setting:?} {file}");
    }
}

#[test]
fn each_step_of_priority_doubles_an_apps_weight() {
    let events = [submit(0, "one", "a", 1, 40), submit(0, "zero", "a", 0, 40), raise(5000, "zero", 2)];
    let served = apps_with("allocate", &cluster(12, &[WEIGHT], "", &events), "fair");
    let slots_of_zero = |wave: &[String]| wave.iter().filter(|app| *app == "zero").count();
    assert_eq!([&served[..12], &served[12..24]].map(slots_of_zero), [4, 8]);
}

#[test]
fn the_lowest_priority_is_preempted_first() {
    let preempts = [("yarn.scheduler.fair.preemption", "true"), ("yarn.scheduler.fair.waitTimeBeforeKill", "0")];
    let timeout = "<defaultFairSharePreemptionTimeout>1</defaultFairSharePreemptionTimeout>";
    let events = vec![submit(0, "low", "a", 1, 4), submit(2000, "high", "a", 2, 4), submit(5000, "other", "b", 0, 1)];
    let victims = |more: &[_], events: &[_]| {
        apps_with("preempted", &cluster(8, &[&preempts, more].concat(), timeout, events), "fair")
    };
    assert_eq!(victims(&[], &events), ["high"], "Hadoop takes the newest container");
    for setting in [ORDER, WEIGHT] {
        assert_eq!(victims(&[setting], &events), ["low"]);
        assert_eq!(victims(&[setting], &[events.clone(), vec![raise(5000, "low", 3)]].concat()), ["high"]);
    }
}

#[test]
fn the_clusters_maximum_caps_priorities() {
    let capped = cluster(1, &[ORDER, ("yarn.cluster.max-application-priority", "1")], "", &two_behind_one());
    assert_eq!(apps_with("allocate", &capped, "fair"), ["first", "low", "high"]);
}

#[test]
fn priorities_without_a_setting_get_one_warning() {
    for (policy, setting) in [("fifo", FIFO), ("fair", ORDER)] {
        let told = |settings: &[_]| {
            let command = format!("run --conf . --trace trace.jsonl --policy {policy}");
            let answer = cluster(1, settings, "", &two_behind_one()).succeeds(&command);
            answer.out + &answer.messages
        };
        let without = told(&[]);
        assert_eq!(without.matches("priorities have no effect").count(), 1, "{without}");
        assert_has(&without, setting.0);
        assert!(!told(&[setting]).contains("priorities have no effect"));
    }
}
