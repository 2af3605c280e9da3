//! A scenario file names or holds the inputs, and flags override it.

use crate::support::{Folder, assert_has, sample};

const INLINE: &str = r#"
policy = "fifo"
heartbeat = "off"

[settings]
yarn.scheduler.minimum-allocation-mb = 2_048

[[events]]
at = 500
type = "kill"
app = "a"

[[nodes]]
node = "small"
memory_mb = 4096

[[apps]]
app = "a"
stages = [{ memory_mb = 100, duration_ms = 1000 }]
"#;

#[test]
fn a_scenario_can_hold_everything_itself() {
    let log = Folder::new().with("s.toml", INLINE).decisions("s.toml");
    assert_has(&log, "0,allocate,a,1,small,1 2048 1\n");
    assert_has(&log, "500,finish,a,,,killed\n");
}

#[test]
fn flags_override_the_file() {
    let flags = "s.toml --nodes 1 --heartbeat 200ms --set yarn.scheduler.minimum-allocation-mb=512";
    assert_has(&Folder::new().with("s.toml", INLINE).decisions(flags), "200,allocate,a,1,node0,1 512 1\n");
}

#[test]
fn paths_are_relative_to_the_file_and_its_events_merge_with_the_trace() {
    let scenario =
        "trace = 'jobs'\nnodes = 'nodes'\npolicy = 'fifo'\nevents = [{ at = 61000, type = 'kill', app = 'late' }]";
    let folder = Folder::new().with("in/s.toml", scenario).with("in/jobs", sample("sls-jobs.json"));
    assert_has(&folder.with("in/nodes", sample("sls-nodes.json")).decisions("in/s.toml"), "61000,finish,late,,,killed");
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, cause) in [
        ("\npolcy = 'fifo'", "s.toml:2: polcy: a scenario has no such key"),
        ("version = 2", "s.toml:1: version: this schedlab reads version 1"),
        ("node_memory = 'lots'", "s.toml:1: node_memory: `lots` is not a size"),
        ("\nnodes = 0", "s.toml:2: nodes: a count of nodes must be"),
        ("[[apps]]\napp = 'a'\nqueu = 'b'", "s.toml:3: apps: unknown field `queu`"),
        ("policy = 'fifo'\n[[apps]]\nuser = 'a'", "s.toml:2: `app` is missing"),
        ("\n\nseed = ", "s.toml:3: not valid TOML"),
    ] {
        Folder::new().with("s.toml", text).refuses("run s.toml", cause);
    }
}
