use crate::run::{app, entitle, queue, report, two_apps};

#[test]
fn queues_count_as_equal_under_a_policy_without_entitlements() {
    let report = report(two_apps());
    // b was due half of the node for 13 s, and had it for 5.
    assert_eq!((queue(&report, "a").share_met, queue(&report, "b").share_met), (Some(1.0), Some(0.384615)));
    // (1 + 5/13)² / (2 × (1 + 25/169)) = 324/388
    assert!((report.summary.fairness.unwrap() - 324.0 / 388.0).abs() < 2e-6);
}

#[test]
fn unequal_weights_and_an_idle_queue_are_no_unfairness() {
    let parts = entitle([("a", "0.6"), ("b", "0.25"), ("idle", "0.15")]);
    let report = report([(0, parts), (0, app("three", "a", 3, 10)), (0, app("one-by-one", "b", 2, 10))]);
    assert_eq!(queue(&report, "b").figures.total_wait_ms(), 10_000);
    assert_eq!((report.summary.fairness, report.summary.queues.len()), (Some(1.0), 2));
}

#[test]
fn a_queue_is_not_due_more_than_it_asks_for() {
    let report = report([(0, app("modest", "a", 1, 10)), (0, app("greedy", "b", 6, 10))]);
    assert_eq!((queue(&report, "a").share_met, report.summary.fairness), (Some(1.0), Some(1.0)));
}

#[test]
fn a_refresh_changes_what_is_due_from_then_on() {
    let mut events = two_apps();
    events.push((6, entitle([("a", "0.75"), ("b", "0.25")])));
    // Due: half for 4 s and a quarter for 9 s. Met: a quarter for 5 s. 1.25 / 4.25
    assert_eq!(queue(&report(events), "b").share_met, Some(0.294118));
}
