//! schedlab's own format: JSON Lines, one event a line.

mod line;
mod stage;

pub use line::Line;
use schedlab_engine::Time;

use crate::{Defaults, Entries, Error, json::Objects, source::Source};

/// The order of lines matters within a millisecond and across kinds of event, so the file is checked and not sorted.
pub fn read(source: &Source, defaults: &Defaults) -> Result<Entries, Error> {
    let (lines, source, defaults) = (Objects::<Line>::open(source)?, source.clone(), defaults.clone());
    let mut now = Time(0);
    Ok(Box::new(lines.map(move |line| {
        let (number, line) = line?;
        if !line.has_time() {
            return Err(source.error(number, "`at` is missing"));
        }
        let entry = line.resolve(number, &defaults).map_err(|cause| source.error(number, cause))?;
        if entry.at < now {
            let cause = format!("`at` goes back from {} to {}; sort the lines by it", now.0, entry.at.0);
            return Err(source.error(number, cause));
        }
        now = entry.at;
        Ok(entry)
    })))
}
