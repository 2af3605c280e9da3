//! `validate` warns of what Hadoop accepts in silence.

use crate::support::{Answer, Folder, assert_has, configuration, property};

const NO_USER_LIMITS: &str = "--set yarn.scheduler.capacity.root.a.user-limit-factor=-1 \
                              --set yarn.scheduler.capacity.root.b.user-limit-factor=-1";

/// Two queues, and from line 5 on these keys.
fn validate(more: &[(&str, &str)], flags: &str) -> Answer {
    let queues = [("root.queues", "a,b"), ("root.a.capacity", "25"), ("root.b.capacity", "75")];
    let body: String = queues
        .iter()
        .chain(more)
        .map(|(key, value)| property(&format!("yarn.scheduler.capacity.{key}"), value))
        .collect();
    Folder::new().with("capacity-scheduler.xml", configuration(&body)).schedlab(&format!("validate --conf . {flags}"))
}

#[test]
fn keys_that_hadoop_would_never_read_get_warnings() {
    let keys = [("root.a.maximum-capactiy", "50"), ("a.user-limit-factor", "2"), ("root.c.state", "STOPPED")];
    let answer = validate(&keys, NO_USER_LIMITS);
    assert_eq!((answer.code, &*answer.out), (Some(0), "Valid for capacity. Warnings: 3.\n"));
    assert_has(&answer.messages, "the nearest that it knows is yarn.scheduler.capacity.root.a.maximum-capacity\n");
    assert_has(&answer.messages, "`root.` is missing; write yarn.scheduler.capacity.root.a.user-limit-factor\n");
    assert_has(
        &answer.messages,
        "xml:7: yarn.scheduler.capacity.root.c.state: this has no effect, because there is no queue root.c",
    );
}

#[test]
fn a_refusal_comes_with_the_warning_that_explains_it() {
    let answer = validate(&[("root.b.capacity", "50"), ("root.queues", "a,b,c"), ("root.c.capcity", "25")], "");
    assert_eq!(answer.code, Some(2));
    assert_has(&answer.messages, "the nearest that it knows is yarn.scheduler.capacity.root.c.capacity\n");
    assert_has(&answer.messages, "error: ");
}

#[test]
fn with_nodes_it_shows_what_each_queue_gets() {
    let out = validate(&[], "--nodes 4 --node-memory 100g").out;
    assert_has(out.lines().find(|line| line.contains("root.a ")).unwrap(), "102400 MB  409600 MB");
}

#[test]
fn a_missing_capacity_file_is_told() {
    let folder = Folder::new().with("yarn-site.xml", configuration("")).with("capacity-scheduler.xml.txt", "");
    assert_has(&folder.succeeds("validate --conf .").messages, "there is no capacity-scheduler.xml");
}

#[test]
fn a_user_limit_below_the_maximum_gets_a_warning_that_a_run_leaves_out() {
    let answer = validate(&[("root.a.user-limit-factor", "2"), ("root.b.maximum-capacity", "75")], "");
    assert_eq!((answer.code, &*answer.out), (Some(0), "Valid for capacity. Warnings: 1.\n"));
    assert_eq!(
        answer.messages,
        "warning: ./capacity-scheduler.xml:5: yarn.scheduler.capacity.root.a.user-limit-factor: at 2, one user can \
         never have more than 50% of the queue's maximum; that takes 4.00, or -1\n"
    );
    let folder = Folder::new().with("t", "app,submit_s,duration_s\na,0,1\n");
    let inputs = "--trace t --nodes 1 --set yarn.scheduler.capacity.root.default.user-limit-factor=0.5";
    assert_has(&folder.succeeds(&format!("validate {inputs}")).messages, "one user can never");
    assert_eq!(folder.succeeds(&format!("run {inputs}")).messages, "");
}

#[test]
fn all_malformed_files_are_told_at_once_and_once_each() {
    let includes = ["one", "two", "one"].map(|name| format!(r#"<xi:include href="{name}.xml"/>"#)).concat();
    let broken = ["yarn-site.xml", "one.xml", "two.xml", "resource-types.xml", "fair-scheduler.xml"];
    let folder = Folder::new().with("capacity-scheduler.xml", configuration(&includes));
    let answer =
        broken.iter().fold(folder, |folder, name| folder.with(name, "<a>\n</b>")).schedlab("validate --conf .");
    assert_eq!((answer.code, answer.messages.lines().count()), (Some(2), broken.len()), "{}", answer.messages);
    for name in broken {
        assert_has(&answer.messages, &format!("error: ./{name}:2: not well-formed XML"));
    }
}
