use std::collections::BTreeMap;

use schedlab_engine::{Event, Submission};
use schedlab_reports::Report;

use crate::run::{SLOT, app, report, submission, two_apps};

fn files(report: &Report) -> BTreeMap<&'static str, String> {
    let mut files: Vec<_> = Report::file_names().map(|_| Vec::new()).collect();
    report.write_files(&mut files).unwrap();
    Report::file_names().zip(files.into_iter().map(|bytes| String::from_utf8(bytes).unwrap())).collect()
}

#[test]
fn the_tables_and_the_page_tell_of_the_run() {
    let files = files(&report(two_apps()));
    let apps = "app,user,queue,outcome,submit_ms,first_task_ms,end_ms,wait_ms,main_cause,\
tasks,preempted,memory_mb_s,vcore_s,refusal
first,user,a,succeeded,0,0,10000,0,,4,0,40960.0,40.0,
second,user,b,succeeded,2000,10000,15000,8000,cluster full,2,0,10240.0,10.0,
";
    assert_eq!(files["apps.csv"], apps);
    assert!(files["queues.csv"].contains("\nb,0.5,0.384615,1,1,0,0,0,0,2,0,0,8000,"));
    assert!(files["timeline.csv"].contains("\n2000,2250,4096.0,4.0,4096.0,4.0,2048.0,2.0\n"));
    assert!(files["queue-timeline.csv"].contains("\n2000,2250,b,0.0,0.0,2048.0,2.0\n"));
    let page = &files["report.html"];
    assert!(page.contains("b got only 38.5% of what it asked for") && page.contains("<li>a.key</li>"));
    assert_eq!(page.matches("<svg").count(), 5);
}

#[test]
fn the_json_keeps_its_format() {
    let banned = Event::Submit(Submission { user: "banned".into(), ..submission("refused", "a", 1, 1) });
    let report = report([(0, app("done", "a", 1, 2)), (0, app("cut-off", "a", 5, 9)), (1, banned), (4, Event::End)]);
    let json = files(&report)["summary.json"].replace(env!("CARGO_PKG_VERSION"), "VERSION");
    assert!(json == include_str!("summary-1.json"), "the JSON is now\n{json}");
}

#[test]
fn names_stay_text() {
    let name = "=1+1<script>\u{1b}[2J\u{202e}";
    let hostile = Submission { user: name.into(), am: Some(&SLOT * 4), ..submission(name, name, 1, 1) };
    let report = report([(0, Event::Submit(hostile)), (9, app("other", "b", 1, 1))]);
    let files = files(&report);
    for shown in [&files["report.html"], &report.summary.to_string()] {
        assert!(shown.contains(r"\u{1b}[2J\u{202e}") && !shown.contains(['\u{1b}', '\u{202e}']), "{shown}");
    }
    assert!(!files["report.html"].contains("<script"));
    for table in ["apps.csv", "queues.csv", "users.csv", "queue-timeline.csv"] {
        let names: Vec<_> = files[table].split([',', '\n']).filter(|cell| cell.contains("1+1")).collect();
        assert!(!names.is_empty() && names.iter().all(|cell| cell.starts_with("'=")), "{table}");
    }
}

#[test]
fn a_run_without_apps_or_without_length_has_a_report() {
    for (events, finding) in [(vec![], "0 of 0 apps"), (vec![(0, app("x", "a", 9, 1)), (0, Event::End)], "0 of 1 app")]
    {
        let files = files(&report(events));
        assert!(files["report.html"].contains(finding) && !files["report.html"].contains("NaN"));
        assert_eq!(files["timeline.csv"].lines().count(), 1);
    }
}

#[test]
fn the_terminal_lists_the_queues_with_the_most_waiting() {
    let events =
        (0..1000).map(|index| (0, app(&index.to_string(), &format!("{}.队列{index}", "long".repeat(20)), 4, 1)));
    let text = report(events).summary.to_string();
    let rows: Vec<_> =
        text.lines().skip_while(|line| *line != "Queues: 20 of 1,000, those with the most waiting").collect();
    assert_eq!(rows.len(), 23, "{text}");
    assert!(rows[3].starts_with("  longlonglong…onglonglong.队列999 "), "{text}");
}
