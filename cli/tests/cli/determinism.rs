//! Copies, repeats and the skipping of heartbeats change nothing.

use std::{collections::BTreeMap, fmt::Write, fs};

use schedlab_engine::{Cluster, Event, Record, Simulation, Sink, Time};
use schedlab_scenarios::Scenario;

use crate::{
    hadoop::{check_each_case, same_lines},
    support::{Folder, log_of, prepare, sample},
};

fn play(mut simulation: Simulation, events: &[(Time, Event)]) -> String {
    log_of(|log| {
        events.iter().for_each(|(at, event)| simulation.feed(*at, event.clone(), log));
        simulation.finish(log);
    })
}

/// Pauses a run at several times, and lets a clone finish from each.
pub fn check_clones(scenario: &Scenario) -> Result<(), String> {
    let prepared = prepare(scenario);
    let (mut simulation, events) = (prepared.simulation, prepared.events.map(Result::unwrap).collect::<Vec<_>>());
    let whole = play(simulation.clone(), &events);
    let end: u64 = whole.lines().last().and_then(|line| line.split(',').next()?.parse().ok()).unwrap_or(0);
    let (mut rest, mut so_far) = (&events[..], Vec::new());
    for pause in [0, end / 7, end / 3, end / 4 * 3].map(Time) {
        let due = rest.split_off(..rest.partition_point(|(at, _)| *at < pause)).unwrap();
        so_far.push(log_of(|log| {
            due.iter().for_each(|(at, event)| simulation.feed(*at, event.clone(), log));
            simulation.run_until(pause, log);
        }));
        let remaining = play(simulation.clone(), rest);
        let joined = so_far.iter().chain([&remaining]).flat_map(|log| log.lines().skip(1));
        same_lines(whole.lines().skip(1), joined).map_err(|cause| format!("cloned at {} ms: {cause}", pause.0))?;
    }
    Ok(())
}

/// How long each app waited for each cause, a line an app.
#[derive(Default)]
struct Waits(String);

impl Sink for Waits {
    fn record(&mut self, cluster: &Cluster, record: Record<'_>) {
        if let Record::Finish { app, waited, .. } | Record::Unfinished { app, waited, .. } = record {
            writeln!(self.0, "{} {waited:?}", cluster.app(app).name).unwrap();
        }
    }
}

pub fn check_wait_causes(scenario: &Scenario) -> Result<(), String> {
    let [every, skipping] = [true, false].map(|every_heartbeat| {
        let mut waits = Waits::default();
        prepare(&Scenario { every_heartbeat, ..scenario.clone() }).run(&mut waits).unwrap();
        waits.0
    });
    same_lines(every.lines(), skipping.lines())
}

#[test]
fn a_clone_gives_the_same_remaining_log() {
    check_each_case(|case| check_clones(&case.scenario(false)));
}

#[test]
fn the_causes_of_waiting_are_the_same_with_every_heartbeat() {
    check_each_case(|case| check_wait_causes(&case.scenario(false)));
}

#[test]
fn two_runs_give_the_same_bytes() {
    let [first, second] = [(); 2].map(|()| {
        let folder = Folder::new().with("trace", sample("events.jsonl"));
        let answer = folder.succeeds("run --trace trace --policy fifo --seed 5 --out out --decisions decisions.csv");
        let paths = fs::read_dir(folder.path("out")).unwrap().map(|entry| entry.unwrap().path());
        let files: BTreeMap<_, _> =
            paths.map(|path| (path.file_name().unwrap().to_owned(), fs::read(path).unwrap())).collect();
        (answer, folder.read("decisions.csv"), files)
    });
    assert!(!first.2.is_empty());
    assert!(first == second);
}

#[test]
fn a_seed_draws_the_phases_of_heartbeats() {
    let folder = Folder::new().with("trace", "app,submit_s,duration_s,vcores,tasks\na,0,10,32,2\n");
    let log = |seed: &str| folder.decisions(&format!("--trace trace --nodes 2 --policy fcfs {seed}"));
    let starts = |log: String| log.lines().filter(|line| line.contains("allocate")).collect::<Vec<_>>().join("\n");
    assert_eq!(starts(log("")), "619,allocate,a,1,node1,1 1024 32\n1000,allocate,a,2,node0,1 1024 32");
    assert_eq!(log("--seed 0"), log(""));
    // Pinned, so that a seed means the same on every machine and with every version of the generator.
    assert_eq!(starts(log("--seed 1")), "50,allocate,a,1,node1,1 1024 32\n851,allocate,a,2,node0,1 1024 32");
    assert_ne!(log("--seed 1"), log("--seed 2"));
}
