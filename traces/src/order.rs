//! Puts the apps of a file in order of time.

use schedlab_engine::Time;

use crate::{Entries, Error, limits, source::Source};

/// A first submission later than this, about three years, counts from 1970 and not from the start of the trace.
const CALENDAR_FROM: Time = Time(100_000_000_000);

/// What a first pass learns of a file. It decides whether the second can stream.
#[derive(Debug, Default)]
pub struct Survey {
    apps: usize,
    earliest: Option<Time>,
    last: Time,
    first_out_of_order: Option<u64>,
}

impl Survey {
    #[inline]
    pub fn add(&mut self, at: Time, line: u64, is_app: bool) {
        if at < std::mem::replace(&mut self.last, at) {
            self.first_out_of_order.get_or_insert(line);
        }
        if is_app {
            self.apps += 1;
            self.earliest = Some(self.earliest.map_or(at, |earliest| earliest.min(at)));
        }
    }

    /// The entries of a second pass in order of time, and in the file's order within a millisecond.
    pub fn arrange(self, mut entries: Entries, source: &Source, notes: &mut Vec<String>) -> Result<Entries, Error> {
        if let Some(line) = self.first_out_of_order {
            if self.apps > limits::UNSORTED_APPS {
                let most = limits::UNSORTED_APPS;
                let cause = format!("time goes back here, and schedlab sorts at most {most} apps; sort the file first");
                return Err(source.error(line, cause));
            }
            let mut all = entries.collect::<Result<Vec<_>, _>>()?;
            all.sort_by_cached_key(|entry| entry.at);
            entries = Box::new(all.into_iter().map(Ok));
        }
        let Some(origin) = self.earliest.filter(|&earliest| earliest > CALENDAR_FROM) else { return Ok(entries) };
        let date = jiff::Timestamp::from_millisecond(origin.0 as i64).expect("times are within the limit");
        notes.push(format!("time 0 is the first submission, {date}"));
        Ok(Box::new(entries.map(move |entry| {
            entry.map(|entry| crate::Entry { at: Time(entry.at.0.saturating_sub(origin.0)), ..entry })
        })))
    }
}
