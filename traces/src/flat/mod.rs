//! CSV with one app a row: an unmanaged app with one stage.

mod cell;
mod header;
mod rows;

use header::{Field, Header};
use rows::Rows;
use schedlab_engine::{Event, Resources, Span, Submission, Time};
use schedlab_masters::{Durations, Stage, Stages};

use crate::{Action, Entries, Entry, Error, limits, order::Survey, source::Source};

/// What spreadsheets call the row that sums the others, which would pass for a very large app.
const SUMS: [&str; 3] = ["total", "totals", "grand total"];

pub fn read(source: &Source, notes: &mut Vec<String>) -> Result<Entries, Error> {
    let header = Header::find(source)?;
    if !header.unknown.is_empty() {
        notes.push(format!("these columns are not read: {}", header.unknown.join(", ")));
    }
    let mut survey = Survey::default();
    let mut rows = Rows::open(source, header.clone())?;
    while rows.advance()? {
        survey.add(submitted_at(&rows)?, rows.line(), true);
    }
    let mut rows = Rows::open(source, header)?;
    let entries = std::iter::from_fn(move || match rows.advance() {
        Ok(true) => Some(entry(&rows)),
        Ok(false) => None,
        Err(error) => Some(Err(error)),
    });
    survey.arrange(Box::new(entries), source, notes)
}

#[inline]
fn submitted_at(row: &Rows) -> Result<Time, Error> {
    Ok(Time(row.required(Field::Submit, row.number(Field::Submit)?)? as u64))
}

#[inline]
fn entry(row: &Rows) -> Result<Entry, Error> {
    let size = Resources::new(row.number(Field::Memory)?.unwrap_or(1024), row.number(Field::Vcores)?.unwrap_or(1));
    let duration = Span(row.required(Field::Duration, row.number(Field::Duration)?)? as u64);
    let tasks = row.number(Field::Tasks)?.unwrap_or(1) as u32;
    let stages = [Stage::new(1, size, tasks, Durations::from_slice(&[duration]))];
    limits::check_app(&stages).map_err(|cause| row.error(cause))?;
    let master = Box::new(Stages::new(stages, Span(0), false));
    let mut app = Submission::new(row.required(Field::App, row.name(Field::App)?)?, master);
    if SUMS.iter().any(|word| app.app.eq_ignore_ascii_case(word)) {
        return Err(row.error("this looks like a row of totals; remove it, or give the app another name"));
    }
    if let Some(user) = row.name(Field::User)? {
        app.user = user;
    }
    app.queue = row.name(Field::Queue)?;
    app.priority = row.number(Field::Priority)?.map(|priority| priority as i32);
    Ok(Entry { at: submitted_at(row)?, line: row.line(), action: Action::Event(Event::Submit(app)) })
}
