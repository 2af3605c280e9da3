//! The children of one queue that want anything, in the order in which they are served.

use schedlab_engine::{AppId, Name, QueueId, Slab, Time};

use super::{Need, Rank};

schedlab_engine::ids! {
    /// A member's place, for as long as it stands in the line.
    pub Seat;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Queue(QueueId),
    App(AppId),
}

#[derive(Clone, Debug)]
struct Entry {
    member: Member,
    rank: Rank,
    /// Breaks ties of rank.
    seniority: (Time, Name),
    need: Need,
    /// The least need of this entry and all below it.
    least: Need,
    parent: Option<Seat>,
    /// Those before it and those after it.
    children: [Option<Seat>; 2],
}

/// A treap in which each subtree knows its least need. Changing a member, and finding the next one whose need is met,
/// take logarithmic time. Entries are found by seat and never by rank, so no order of ranks can lose one.
#[derive(Clone, Debug, Default)]
pub struct Line {
    entries: Slab<Seat, Entry>,
    root: Option<Seat>,
}

/// The higher entry is nearer the root. A scrambled seat is as good as a random number.
fn height(seat: Seat) -> u32 {
    let bits = (seat.0 + 1).wrapping_mul(0x9E37_79B9);
    (bits ^ bits >> 15).wrapping_mul(0x85EB_CA6B)
}

impl Line {
    #[inline]
    pub fn least(&self) -> Option<&Need> {
        self.root.map(|root| &self.entries[root].least)
    }

    #[inline]
    pub fn member(&self, seat: Seat) -> Member {
        self.entries[seat].member
    }

    pub fn need(&self, seat: Seat) -> &Need {
        &self.entries[seat].need
    }

    pub fn join(&mut self, member: Member, rank: Rank, seniority: (Time, Name), need: Need) -> Seat {
        let entry = Entry { member, rank, seniority, need, least: need, parent: None, children: [None; 2] };
        let seat = self.entries.insert(entry);
        self.link(seat);
        seat
    }

    pub fn leave(&mut self, seat: Seat) {
        self.unlink(seat);
        self.entries.free(seat);
    }

    pub fn change(&mut self, seat: Seat, rank: Rank, need: Need) {
        let entry = &mut self.entries[seat];
        let stays = entry.rank == rank || (entry.parent, entry.children) == (None, [None; 2]);
        (entry.rank, entry.need) = (rank, need);
        if stays {
            self.sum_up_from(Some(seat));
        } else {
            self.unlink(seat);
            self.link(seat);
        }
    }

    /// The first member after `previous` whose need passes a test, which must pass any lesser need too.
    #[inline]
    pub fn next(&self, previous: Option<Seat>, passes: &impl Fn(&Need) -> bool) -> Option<Seat> {
        let Some(mut at) = previous else { return self.first_in(self.root, passes) };
        loop {
            if let Some(found) = self.first_in(self.entries[at].children[1], passes) {
                return Some(found);
            }
            while self.side(at)? == 1 {
                at = self.entries[at].parent?;
            }
            at = self.entries[at].parent?;
            if passes(&self.entries[at].need) {
                return Some(at);
            }
        }
    }

    /// The members whose need passes, in order.
    pub fn members(&self, passes: impl Fn(&Need) -> bool) -> impl Iterator<Item = Member> {
        std::iter::successors(self.next(None, &passes), move |&seat| self.next(Some(seat), &passes))
            .map(|seat| self.member(seat))
    }

    fn first_in(&self, mut top: Option<Seat>, passes: &impl Fn(&Need) -> bool) -> Option<Seat> {
        loop {
            let entry = Some(&self.entries[top?]).filter(|entry| passes(&entry.least))?;
            if let Some(found) = entry.children[0].and_then(|before| self.first_in(Some(before), passes)) {
                return Some(found);
            }
            if passes(&entry.need) {
                return top;
            }
            top = entry.children[1];
        }
    }

    /// The side of its parent on which an entry hangs.
    #[inline]
    fn side(&self, seat: Seat) -> Option<usize> {
        self.entries[seat].parent.map(|parent| usize::from(self.entries[parent].children[1] == Some(seat)))
    }

    #[inline]
    fn hang(&mut self, seat: Option<Seat>, below: Option<(Seat, usize)>) {
        match below {
            Some((parent, side)) => self.entries[parent].children[side] = seat,
            None => self.root = seat,
        }
        if let Some(seat) = seat {
            self.entries[seat].parent = below.map(|(parent, _)| parent);
        }
    }

    #[inline]
    fn hook(&self, seat: Seat) -> Option<(Seat, usize)> {
        self.entries[seat].parent.zip(self.side(seat))
    }

    fn link(&mut self, seat: Seat) {
        let need = self.entries[seat].need;
        let (mut below, mut next) = (None, self.root);
        while let Some(at) = next {
            let (new, other) = (&self.entries[seat], &self.entries[at]);
            let side =
                usize::from(new.rank.compare(&other.rank).then_with(|| new.seniority.cmp(&other.seniority)).is_ge());
            let other = &mut self.entries[at];
            (other.least, below, next) = (other.least.or(&need), Some((at, side)), other.children[side]);
        }
        let entry = &mut self.entries[seat];
        (entry.least, entry.children) = (need, [None; 2]);
        self.hang(Some(seat), below);
        while let Some((parent, side)) = self.hook(seat).filter(|&(parent, _)| height(parent) < height(seat)) {
            self.lift(seat, parent, side);
        }
    }

    fn unlink(&mut self, seat: Seat) {
        while let [Some(before), Some(after)] = self.entries[seat].children {
            let (child, side) = if height(before) > height(after) { (before, 0) } else { (after, 1) };
            self.lift(child, seat, side);
        }
        let Entry { children: [before, after], parent, .. } = self.entries[seat];
        self.hang(before.or(after), self.hook(seat));
        self.sum_up_from(parent);
    }

    /// Rotates `child`, which hangs on that side of `parent`, into its place.
    fn lift(&mut self, child: Seat, parent: Seat, side: usize) {
        self.hang(Some(child), self.hook(parent));
        self.hang(self.entries[child].children[1 - side], Some((parent, side)));
        self.hang(Some(parent), Some((child, 1 - side)));
        self.entries[child].least = self.entries[parent].least;
        self.entries[parent].least = self.sum(parent);
    }

    #[inline]
    fn sum(&self, seat: Seat) -> Need {
        let entry = &self.entries[seat];
        entry.children.iter().flatten().fold(entry.need, |least, &child| least.or(&self.entries[child].least))
    }

    fn sum_up_from(&mut self, mut next: Option<Seat>) {
        while let Some(seat) = next {
            let least = self.sum(seat);
            let entry = &mut self.entries[seat];
            next = entry.parent.filter(|_| entry.least != least);
            entry.least = least;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use schedlab_engine::Resources;

    use super::*;
    use crate::fair::{
        allocations::SchedulingPolicy,
        order::{Contender, Floor},
    };

    #[test]
    fn members_come_in_order_and_only_where_their_need_is_met() {
        let (mut line, mut model) = (Line::default(), BTreeMap::new());
        for step in 0..5000_u64 {
            let scrambled = step.wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let [app, used, size, room] = [58, 50, 42, 34].map(|shift| (scrambled >> shift) as i64 % 64);
            let usage = Resources::new(used, 0);
            let contender = Contender {
                usage: &usage,
                minimum: &Resources::NONE,
                demanded_memory: 1,
                weight: 1.0,
                priority: 0,
                decisive: false,
            };
            let rank = Rank::new(SchedulingPolicy::Fair, contender, &Resources::NONE, 2);
            let need = Need { room: Floor::from_fn(|_| size), ..Need::NEVER };
            let member = Member::App(AppId(app as u32));
            match model.remove(&app) {
                Some((seat, _, _)) if step % 3 == 0 => line.leave(seat),
                Some((seat, _, _)) => {
                    line.change(seat, rank, need);
                    model.insert(app, (seat, used, size));
                }
                None => {
                    model.insert(app, (line.join(member, rank, (Time(app as u64), "".into()), need), used, size));
                }
            }
            let mut expected: Vec<_> =
                model.iter().filter(|(_, each)| each.2 <= room).map(|(&app, each)| (each.1, app)).collect();
            expected.sort_unstable();
            let found = line.members(|need| need.room.fits_in(Floor::from_fn(|_| room)));
            assert!(found.eq(expected.iter().map(|&(_, app)| Member::App(AppId(app as u32)))));
        }
    }
}
