//! The CSV tables.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use schedlab_engine::{Cause, Name};

use crate::{Amount, AppRow, Bucket, Figures, Load, QueueFigures, Report, Spread};

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Cell<'a> {
    Text(Cow<'a, str>),
    Whole(Option<u64>),
    Real(Option<f64>),
}

/// A spreadsheet takes a cell that starts like a formula for text if an apostrophe comes first.
fn text(text: &str) -> Cell<'_> {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    Cell::Text(if is_formula { format!("'{text}").into() } else { text.into() })
}

fn whole<'a>(value: impl Into<Option<u64>>) -> Cell<'a> {
    Cell::Whole(value.into())
}

fn real<'a>(value: impl Into<Option<f64>>) -> Cell<'a> {
    Cell::Real(value.into())
}

/// A heading, and how a row fills its cell.
type Column<T> = (Cow<'static, str>, Box<dyn Fn(&T) -> Cell<'_>>);

fn column<T>(heading: impl Into<Cow<'static, str>>, cell: impl Fn(&T) -> Cell<'_> + 'static) -> Column<T> {
    (heading.into(), Box::new(cell))
}

fn amount<T: 'static>(
    [memory, vcores]: [&'static str; 2],
    amount: impl Fn(&T) -> Amount + Copy + 'static,
) -> [Column<T>; 2] {
    [column(memory, move |row| real(amount(row).memory)), column(vcores, move |row| real(amount(row).vcores))]
}

fn write<T>(
    out: &mut dyn Write,
    columns: &[Column<T>],
    rows: impl IntoIterator<Item = impl std::borrow::Borrow<T>>,
) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).buffer_capacity(1 << 16).from_writer(out);
    csv.write_record(columns.iter().map(|(heading, _)| heading.as_bytes()))?;
    for row in rows {
        csv.serialize(columns.iter().map(|(_, cell)| cell(row.borrow())).collect::<Vec<_>>())?;
    }
    csv.flush()
}

fn figures<T: 'static>(of: fn(&T) -> &Figures) -> Vec<Column<T>> {
    let count = |heading, count: fn(&Figures) -> u64| column(heading, move |row| whole(count(of(row))));
    let mut columns = vec![
        count("submitted", |figures| figures.apps.submitted),
        count("succeeded", |figures| figures.apps.succeeded),
        count("failed", |figures| figures.apps.failed),
        count("killed", |figures| figures.apps.killed),
        count("rejected", |figures| figures.apps.rejected),
        count("unfinished", |figures| figures.apps.unfinished),
        count("tasks", |figures| figures.containers.tasks),
        count("masters", |figures| figures.containers.masters),
        count("preempted", |figures| figures.containers.preempted),
    ];
    let spread = |name: &str, spread: fn(&Figures) -> Option<Spread>| {
        let part = |part, value: fn(Spread) -> u64| {
            column(format!("{name}_{part}_ms"), move |row| whole(spread(of(row)).map(value)))
        };
        [
            part("mean", |it| it.mean),
            part("p50", |it| it.p50),
            part("p95", |it| it.p95),
            part("p99", |it| it.p99),
            part("max", |it| it.max),
        ]
    };
    columns.push(count("wait_total_ms", Figures::total_wait_ms));
    columns.extend(spread("wait", |figures| figures.wait_ms));
    columns.extend(spread("completion", |figures| figures.completion_ms));
    columns.extend(amount(["memory_utilisation", "vcore_utilisation"], move |row| of(row).utilisation));
    columns.extend(amount(["memory_mb_s", "vcore_s"], move |row| of(row).resource_seconds));
    columns
        .extend(amount(["preempted_memory_mb_s", "preempted_vcore_s"], move |row| of(row).preempted_resource_seconds));
    columns.push(column("main_cause", move |row| text(of(row).main_cause().map_or("", Cause::name))));
    columns.extend(Cause::ALL.map(|cause| {
        let heading = format!("wait_{}_ms", cause.name().to_lowercase().replace([' ', '-'], "_"));
        column(heading, move |row| {
            whole(of(row).wait_by_cause.iter().find(|wait| wait.cause == cause).map_or(0, |wait| wait.ms))
        })
    }));
    columns
}

pub fn apps(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let columns: [Column<AppRow>; _] = [
        column("app", |app: &AppRow| text(&app.app)),
        column("user", |app: &AppRow| text(&app.user)),
        column("queue", |app: &AppRow| text(&app.queue)),
        column("outcome", |app: &AppRow| text(app.fate.name())),
        column("submit_ms", |app: &AppRow| whole(app.submitted_at.0)),
        column("first_task_ms", |app: &AppRow| whole(app.first_task_at.map(|time| time.0))),
        column("end_ms", |app: &AppRow| whole(app.ended_at.map(|time| time.0))),
        column("wait_ms", |app: &AppRow| whole(app.wait.0)),
        column("main_cause", |app: &AppRow| text(app.main_cause.map_or("", Cause::name))),
        column("tasks", |app: &AppRow| whole(app.tasks)),
        column("preempted", |app: &AppRow| whole(app.preempted)),
        column("memory_mb_s", |app: &AppRow| real(app.resource_seconds.memory)),
        column("vcore_s", |app: &AppRow| real(app.resource_seconds.vcores)),
        column("refusal", |app: &AppRow| text(app.refusal.as_deref().unwrap_or_default())),
    ];
    write(out, &columns, &report.apps)
}

pub fn queues(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut columns = vec![
        column("queue", |queue: &QueueFigures| text(&queue.name)),
        column("entitlement", |queue: &QueueFigures| real(queue.entitlement)),
        column("share_met", |queue: &QueueFigures| real(queue.share_met)),
    ];
    columns.extend(figures(|queue: &QueueFigures| &queue.figures));
    write(out, &columns, &report.summary.queues)
}

pub fn users(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut columns = vec![column("user", |user: &(Name, Figures)| text(&user.0))];
    columns.extend(figures(|user: &(Name, Figures)| &user.1));
    write(out, &columns, &report.users)
}

/// The load of the cluster or of one queue in one bucket.
struct Stretch {
    times: [u64; 2],
    size: Amount,
    queue: Name,
    load: Load,
}

impl Stretch {
    fn new(bucket: &Bucket, queue: Name, load: Load) -> Self {
        Self { times: [bucket.start.0, bucket.end.0], size: bucket.size, queue, load }
    }

    fn columns(own: impl IntoIterator<Item = Column<Self>>) -> Vec<Column<Self>> {
        let mut columns = vec![
            column("start_ms", |row: &Self| whole(row.times[0])),
            column("end_ms", |row: &Self| whole(row.times[1])),
        ];
        columns.extend(own);
        columns.extend(amount(["used_memory_mb", "used_vcores"], |row: &Self| row.load.used));
        columns.extend(amount(["pending_memory_mb", "pending_vcores"], |row: &Self| row.load.pending));
        columns
    }
}

pub fn timeline(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.timeline.buckets.iter().map(|bucket| Stretch::new(bucket, Name::default(), bucket.load));
    write(out, &Stretch::columns(amount(["memory_mb", "vcores"], |row: &Stretch| row.size)), rows)
}

pub fn queue_timeline(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let rows = report.timeline.buckets.iter().flat_map(|bucket| {
        report
            .timeline
            .queues
            .iter()
            .zip(&bucket.queues)
            .map(|(queue, &load)| Stretch::new(bucket, queue.clone(), load))
    });
    write(out, &Stretch::columns([column("queue", |row: &Stretch| text(&row.queue))]), rows)
}
