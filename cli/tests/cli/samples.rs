//! The bundled scenarios run, and show what their comments say.

use std::process::Command;

use crate::support::{assert_has, in_repository};

/// The summary's line that holds `subject`. A sample must need no warning.
fn line(scenario: &str, flags: &str, subject: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedlab"));
    let done = command
        .arg("run")
        .arg(in_repository("scenarios/samples").join(scenario))
        .args(flags.split_whitespace())
        .output()
        .unwrap();
    assert_eq!((done.status.code(), String::from_utf8_lossy(&done.stderr)), (Some(0), "".into()));
    String::from_utf8(done.stdout).unwrap().lines().find(|line| line.contains(subject)).unwrap().into()
}

#[test]
fn analysts_wait_for_their_user_limit_until_it_is_lifted() {
    let analysts = |flags| line("shared-cluster/scenario.toml", flags, "root.analytics.adhoc");
    assert_has(&analysts(""), "user limit");
    assert_has(&analysts("--set yarn.scheduler.capacity.root.analytics.adhoc.user-limit-factor=4"), "heartbeat");
}

#[test]
fn apps_wait_for_the_am_limit_until_it_is_raised() {
    let queue = |flags| line("am-limit.toml", flags, "root.default");
    assert_has(&queue(""), "AM limit");
    assert_has(&queue("--set yarn.scheduler.capacity.maximum-am-resource-percent=0.3"), "heartbeat");
}

#[test]
fn a_wide_job_holds_up_the_small_ones() {
    assert_has(&line("first-come.toml", "", "in total"), "428.75 s");
}
