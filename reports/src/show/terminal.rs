//! The summary as plain text.

use std::fmt;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{
    findings,
    sheet::{self, Column, Kind, Table},
    words::printable,
};
use crate::Summary;

const MOST_QUEUES: usize = 20;
const MOST_ROWS: usize = 10;
/// The columns that a long name keeps.
const NAME_START: usize = 12;
const NAME_END: usize = 19;

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n{}\n", sheet::headline(self), sheet::origin(self))?;
        if let Some(stuck) = findings::stuck(self) {
            writeln!(out, "{}\n", printable(&stuck))?;
        }
        for (label, text) in sheet::facts(self) {
            writeln!(out, "{label:<13} {text}")?;
        }
        // Of apps that were merely running when the trace ended, the counts say enough.
        let is_held_up = self.stuck || self.unfinished.iter().any(|app| app.waiting.is_some());
        let unfinished = sheet::unfinished(self, MOST_ROWS).filter(|_| is_held_up);
        for table in [sheet::queues(self, MOST_QUEUES), sheet::refusals(self, MOST_ROWS), unfinished].iter().flatten() {
            write!(out, "\n{table}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.title)?;
        let columns: Vec<_> = self.columns.iter().map(aligned).collect();
        let lines =
            (0..self.rows() + 2).map(|line| columns.iter().flat_map(|cells| ["  ", &cells[line]]).collect::<String>());
        lines.filter(|line| !line.trim().is_empty()).try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }
}

/// The heading and the cells, all of one width.
fn aligned(column: &Column) -> Vec<String> {
    let cells = column.cells.iter().map(|cell| if column.kind == Kind::Name { shortened(cell) } else { cell.clone() });
    let cells: Vec<_> = column.heading.map(String::from).into_iter().chain(cells).collect();
    let width = cells.iter().map(|cell| cell.width()).max().unwrap_or(0);
    let pad = |cell: String| {
        let padding = " ".repeat(width - cell.width());
        if column.kind == Kind::Number { padding + &cell } else { cell + &padding }
    };
    cells.into_iter().map(pad).collect()
}

/// Keeps more of the end, where the paths of queues and the ids of apps differ.
fn shortened(name: &str) -> String {
    fn fitting(chars: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        chars.take_while(|c| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some()).collect()
    }
    if name.width() <= NAME_START + 1 + NAME_END {
        return name.into();
    }
    let (start, end) = (fitting(name.chars(), NAME_START), fitting(name.chars().rev(), NAME_END));
    start.iter().chain(&['…']).chain(end.iter().rev()).collect()
}
