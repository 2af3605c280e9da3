//! What is due when.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
};

use crate::time::Moment;

/// A moment, and a number that says what is due then. Entries of one moment come in order of that number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Entry(u128);

impl Entry {
    const SUBJECT: u128 = (1 << Moment::SUBJECT_BITS) - 1;

    pub fn moment(self) -> Moment {
        Moment(self.0 & !Self::SUBJECT)
    }

    pub fn subject(self) -> u64 {
        (self.0 & Self::SUBJECT) as u64
    }

    fn page(self) -> u64 {
        self.moment().time().0 / PAGE_MS
    }
}

const PAGE_MS: u64 = 128;
/// Entries beyond this many pages, about 4.6 hours, go to the heap.
const PAGES: u64 = 1 << 17;

/// A calendar. A large cluster has hundreds of thousands of exits ahead, and a heap of them misses the cache at every
/// level, so entries wait unsorted on a page that is sorted when its time comes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    /// The open page, last entry first.
    open: Vec<Entry>,
    /// The number of the page at the front of `pages`.
    next_page: u64,
    pages: VecDeque<Vec<Entry>>,
    is_page_new: bool,
    /// Entries for the open page or an earlier one, and those too far ahead.
    heap: BinaryHeap<Reverse<Entry>>,
}

impl Agenda {
    pub fn push(&mut self, moment: Moment, subject: u64) {
        let entry = Entry(moment.0 | u128::from(subject));
        match entry.page().checked_sub(self.next_page) {
            Some(ahead @ ..PAGES) => {
                if self.pages.len() <= ahead as usize {
                    self.pages.resize_with(ahead as usize + 1, Vec::new);
                }
                self.pages[ahead as usize].push(entry);
            }
            _ => self.heap.push(Reverse(entry)),
        }
    }

    /// The first entry, unless it is after `limit`. Pages after the limit stay closed, since more may be put on them.
    #[inline]
    pub fn peek(&mut self, limit: Moment) -> Option<Entry> {
        if self.open.is_empty() {
            self.turn_pages(Entry(limit.0).page());
        }
        let first = match (self.open.last(), self.heap.peek()) {
            (Some(&paged), Some(&Reverse(heaped))) => paged.min(heaped),
            (paged, heaped) => *paged.or(heaped.map(|entry| &entry.0))?,
        };
        (first.moment() <= limit).then_some(first)
    }

    /// Removes the entry that [`Self::peek`] has just returned.
    #[inline]
    pub fn remove(&mut self, first: Entry) {
        if self.open.pop_if(|last| *last == first).is_none() {
            self.heap.pop();
        }
    }

    /// Whether a page has been opened since the last call.
    #[inline]
    pub fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.is_page_new)
    }

    /// The rest of the open page, in order.
    pub fn upcoming(&self) -> impl Iterator<Item = Entry> + Clone {
        self.open.iter().rev().copied()
    }

    fn turn_pages(&mut self, limit: u64) {
        let limit = self.heap.peek().map_or(limit, |first| limit.min(first.0.page()));
        while self.open.is_empty() && self.next_page <= limit {
            let Some(page) = self.pages.pop_front() else {
                self.next_page = limit + 1;
                break;
            };
            self.next_page += 1;
            self.open = page;
            self.open.sort_unstable_by(|a, b| b.cmp(a));
            self.is_page_new = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::{Phase, Span, Time};

    #[test]
    fn entries_come_in_order_however_far_ahead_they_were_put() {
        let (mut agenda, mut model) = (Agenda::default(), BinaryHeap::new());
        let mut now = Time(0);
        for step in 0..20_000_u64 {
            let scrambled = step.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let moment = Moment::new(now + Span(scrambled >> (36 + step % 28)), Phase::Node, step % 7);
            agenda.push(moment, step);
            model.push(Reverse((moment, step)));
            if step % 3 > 0 {
                let first = agenda.peek(Moment::new(Time::MAX, Phase::Trace, 0)).unwrap();
                agenda.remove(first);
                assert_eq!(Some(Reverse((first.moment(), first.subject()))), model.pop());
                now = first.moment().time();
            }
        }
    }
}
