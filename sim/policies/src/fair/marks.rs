//! A list of things to look at later.

use schedlab_engine::{Id, Table};

/// Holds each id once.
#[derive(Clone, Debug, Default)]
pub struct Marks<I> {
    marked: Vec<I>,
    is_marked: Table<I, bool>,
}

impl<I: Id> Marks<I> {
    #[inline]
    pub fn mark(&mut self, id: I) {
        if !std::mem::replace(self.is_marked.entry(id), true) {
            self.marked.push(id);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<I> {
        self.marked.pop().inspect(|&id| self.is_marked[id] = false)
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(I) -> bool) {
        self.marked.retain(|&id| {
            self.is_marked[id] = keeps(id);
            self.is_marked[id]
        });
    }
}
