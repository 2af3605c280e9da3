//! Finds the header, and with it the delimiter and the columns.

use csv::{ByteRecord, ReaderBuilder, Terminator};

use crate::{Error, source::Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    App,
    Submit,
    Duration,
    Vcores,
    Memory,
    Tasks,
    User,
    Queue,
    Priority,
}

/// Each name of a column, in letters alone, and what a bare 1 in it is worth. With 0 its cells must name their unit.
const NAMES: [(&str, Field, i64); 15] = [
    ("app", Field::App, 1),
    ("submits", Field::Submit, 1000),
    ("submitms", Field::Submit, 1),
    ("submit", Field::Submit, 0),
    ("durations", Field::Duration, 1000),
    ("durationms", Field::Duration, 1),
    ("duration", Field::Duration, 0),
    ("vcores", Field::Vcores, 1),
    ("memorymb", Field::Memory, 1),
    ("memorygb", Field::Memory, 1024),
    ("memory", Field::Memory, 0),
    ("tasks", Field::Tasks, 1),
    ("user", Field::User, 1),
    ("queue", Field::Queue, 1),
    ("priority", Field::Priority, 1),
];
const REQUIRED: [(Field, &str); 3] =
    [(Field::App, "app"), (Field::Submit, "submit_s"), (Field::Duration, "duration_s")];
const DELIMITERS: &[u8] = b",;\t|";
/// How far down the header may stand, below a title and notes.
const TITLE_LINES: usize = 50;

#[derive(Clone, Debug)]
pub struct Column {
    pub index: usize,
    pub title: String,
    pub scale: i64,
}

#[derive(Clone, Debug)]
pub struct Header {
    pub line: u64,
    /// Where the rows begin, in bytes.
    pub end: usize,
    pub delimiter: u8,
    pub terminator: u8,
    pub cells: ByteRecord,
    pub unknown: Vec<String>,
    columns: [Option<Column>; 9],
    repeated: Option<String>,
}

impl Header {
    /// The first line that names enough columns with some delimiter, or else the one that comes nearest.
    pub fn find(source: &Source) -> Result<Self, Error> {
        let head = source.head()?;
        let terminator = if head.contains(&b'\n') { b'\n' } else { b'\r' };
        let known = |header: &Self| header.columns.iter().flatten().count();
        let (mut end, mut best) = (0, None);
        for (text, line) in head.split_inclusive(|&byte| byte == terminator).take(TITLE_LINES).zip(1..) {
            end += text.len();
            let readings = DELIMITERS.iter().map(|&delimiter| Self::parse(text, line, end, delimiter, terminator));
            best = readings.chain(best).max_by_key(known);
            if best.as_ref().is_some_and(|best| known(best) >= REQUIRED.len()) {
                break;
            }
        }
        let Some(header) = best.filter(|header| known(header) > 0) else {
            let cause = match head.trim_ascii() {
                [] => "the file is empty",
                _ if head.split(|&byte| byte == terminator).any(|line| line.starts_with(b"{")) => {
                    "there is text before the first JSON object; a trace has no comments"
                }
                _ => "not a trace: neither JSON, nor CSV with the columns app, submit_s and duration_s",
            };
            return Err(source.error(0, cause));
        };
        if let Some((_, name)) = REQUIRED.iter().find(|(field, _)| header.column(*field).is_none()) {
            return Err(source.error(header.line, format!("the header has no column {name}")));
        }
        match &header.repeated {
            Some(title) => Err(source.error(header.line, format!("the column {title} repeats an earlier one"))),
            None => Ok(header),
        }
    }

    fn parse(text: &[u8], line: u64, end: usize, delimiter: u8, terminator: u8) -> Self {
        let (cells, unknown, columns) = Default::default();
        let mut header = Self { line, end, delimiter, terminator, cells, unknown, columns, repeated: None };
        header.cells = header.dialect().from_reader(text).byte_records().flatten().next().unwrap_or_default();
        for (index, cell) in header.cells.iter().enumerate() {
            let title = String::from_utf8_lossy(cell).trim().to_owned();
            let letters = title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            match NAMES.iter().find(|(name, ..)| *name == letters) {
                Some(&(_, field, _)) if header.columns[field as usize].is_some() => header.repeated = Some(title),
                Some(&(_, field, scale)) => header.columns[field as usize] = Some(Column { index, title, scale }),
                None => header.unknown.extend(Some(title).filter(|title| !title.is_empty())),
            }
        }
        header
    }

    pub fn dialect(&self) -> ReaderBuilder {
        let mut dialect = ReaderBuilder::new();
        dialect
            .has_headers(false)
            .flexible(true)
            .delimiter(self.delimiter)
            .terminator(Terminator::Any(self.terminator));
        dialect
    }

    #[inline]
    pub fn column(&self, field: Field) -> Option<&Column> {
        self.columns[field as usize].as_ref()
    }
}
