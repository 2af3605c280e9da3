//! Input past a stated limit is refused before it costs time or memory.

use crate::support::{Folder, configuration, gzip, properties, property};

const RUN: &str = "run --trace t --nodes 1 --policy fifo";
const VALIDATE: &str = "validate --conf . --policy fifo";

#[test]
fn counts_times_and_sizes_have_limits() {
    let submit = |stage: &str| format!(r#"{{"at":0,"type":"submit","app":"a","stages":[{stage}]}}"#);
    let large = r#"{"tasks":6000000,"memory_mb":1,"duration_ms":1}"#;
    for (trace, cause) in [
        (r#"{"at":0,"type":"add-node","node":"n","count":1000000000000}"#.into(), "from 0 to 1000000"),
        (r#"{"at":0,"type":"add-node","node":"n","count":1000000}"#.into(), "more nodes join than the limit"),
        (r#"{"at":18446744073709551615,"type":"end"}"#.into(), "from 0 to 10000000000000"),
        (submit(r#"{"memory_mb":9223372036854775807,"duration_ms":1}"#), "from 0 to 1000000000"),
        (submit(&[large, large].join(",")), "more tasks than the limit"),
        (submit(r#"{"tasks":9000,"memory_mb":1000000000,"duration_ms":1}"#), "together ask for more than the limit"),
        ("app,submit_s,duration_s\na,1e300,1".into(), "is not within 0 to 10000000000000 ms"),
        (
            r#"{"job.start.ms":0,"job.count":99999,"job.tasks":[{"count":999,"duration.ms":1}]}"#.into(),
            "more tasks than",
        ),
        (r#"{"name":"a","children":["#.repeat(10_000), "error: t:1: "),
    ] {
        Folder::new().with("t", trace).refuses(RUN, cause);
    }
    Folder::new().refuses("run --trace t --nodes 1000000000000", "from 1 to 1000000");
}

#[test]
fn a_row_without_end_is_not_unpacked() {
    let bomb = [gzip("app,submit_s,duration_s\n"), gzip(vec![b'a'; 1 << 20]).repeat(2000)].concat();
    Folder::new().with("t", bomb).refuses(RUN, "a row is longer than the limit");
}

#[test]
fn xml_cannot_nest_expand_or_include_without_bound() {
    for (site, cause) in [
        ("<a>".repeat(100_000), "nest deeper than the limit"),
        ("<!DOCTYPE a [<!ENTITY b \"cccc\">]><a>&b;</a>".into(), "XML entities are not read"),
        (
            configuration("<xi:include href=\"yarn-site.xml\"/>"),
            "yarn-site.xml:2: xi:include: yarn-site.xml includes itself",
        ),
        (configuration("<xi:include href=\"nowhere://conf/a.xml\"/>"), "is a URL, and schedlab fetches nothing"),
        (properties(&[("a", "${b}"), ("b", "${c}"), ("c", "${a}")]), "yarn-site.xml:2: a: its variables form a loop"),
    ] {
        Folder::new().with("yarn-site.xml", site).refuses(VALIDATE, cause);
    }
}

#[test]
fn includes_cannot_multiply() {
    let twice = |next: u32| configuration(&format!("<xi:include href=\"{next}.xml\"/>").repeat(2));
    let folder = (1..40).fold(Folder::new(), |folder, each| folder.with(&format!("{each}.xml"), twice(each + 1)));
    let folder = folder.with("40.xml", configuration(&property("a", "b"))).with("yarn-site.xml", twice(1));
    folder.refuses(VALIDATE, "more than the limit of 1000 files");
}

#[test]
fn a_scenario_cannot_nest_without_bound() {
    for text in [format!("nodes = {}", "[".repeat(100_000)), format!("[settings]\n{}a = 1", "a.".repeat(100_000))] {
        Folder::new().with("s.toml", text).refuses("run s.toml", "error: s.toml:");
    }
}
