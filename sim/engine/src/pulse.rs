//! Finds the next node heartbeat that may be of use.
//!
//! Nodes that listen for changes are kept in order of their heartbeat's phase. After a change each of them is asked
//! once, in its turn, unless the policy says sooner that no node of the partition would get anything.

use crate::{
    NodeId, PartitionId,
    time::{Moment, Phase, Span, Time},
};

const SECTORS: usize = 1024;

/// The listening nodes of one partition and one heartbeat interval, on a dial of that interval.
#[derive(Clone, Debug)]
struct Dial {
    partition: PartitionId,
    interval: Span,
    /// Milliseconds to a sector, as a power of two.
    shift: u32,
    /// Phases and nodes, sorted.
    sectors: Vec<Vec<(u32, NodeId)>>,
    occupied: [u64; SECTORS / 64],
    /// The count of changes at which these nodes were found to have nothing to do.
    rests_at: u64,
}

impl Dial {
    fn first_from(&self, from: (u32, NodeId)) -> Option<(u32, NodeId)> {
        let sector = (from.0 >> self.shift) as usize;
        if let Some(&found) = self.sectors.get(sector)?.iter().find(|&&mark| mark >= from) {
            return Some(found);
        }
        let (word, later) = (sector / 64, !1 << (sector % 64));
        let masked = |index: usize| (index, self.occupied[index] & if index == word { later } else { !0 });
        let (index, bits) = (word..SECTORS / 64).map(masked).find(|&(_, bits)| bits != 0)?;
        Some(self.sectors[index * 64 + bits.trailing_zeros() as usize][0])
    }

    fn next(&self, now: Moment) -> Option<Moment> {
        let phase = (now.time().0 % self.interval.0) as u32;
        let from = match now.phase() {
            Phase::Trace | Phase::Timer | Phase::Lifetime => (phase, NodeId(0)),
            Phase::Node => (phase, NodeId(now.rank() as u32 + 1)),
            Phase::App | Phase::Decide => (phase + 1, NodeId(0)),
        };
        let (turn, (found, node)) = match self.first_from(from) {
            Some(found) => (0, found),
            None => (self.interval.0, self.first_from((0, NodeId(0)))?),
        };
        Some(Moment::new(now.time() + Span(turn + u64::from(found) - u64::from(phase)), Phase::Node, node.0.into()))
    }
}

/// Where a node is, or would be, on the dials.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    dial: u32,
    phase: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Pulse {
    dials: Vec<Dial>,
    changes: u64,
    changed_at: Time,
}

impl Pulse {
    /// The longest interval that a dial holds, about 24 days.
    pub const MAX_INTERVAL: Span = Span(1 << 31);

    pub fn seat(&mut self, partition: PartitionId, interval: Span) -> Seat {
        let known = self.dials.iter().position(|dial| (dial.partition, dial.interval) == (partition, interval));
        let dial = known.unwrap_or_else(|| {
            let shift = interval.0.div_ceil(SECTORS as u64).next_power_of_two().trailing_zeros();
            let (sectors, occupied) = (vec![Vec::new(); SECTORS], [0; SECTORS / 64]);
            self.dials.push(Dial { partition, interval, shift, sectors, occupied, rests_at: 0 });
            self.dials.len() - 1
        });
        Seat { dial: dial as u32, phase: None }
    }

    /// Makes a node listen in the phase of a heartbeat at that time, or not at all.
    pub fn place(&mut self, node: NodeId, seat: &mut Seat, heartbeat: Option<Time>) {
        let dial = &mut self.dials[seat.dial as usize];
        let phase = heartbeat.and_then(|time| time.0.checked_rem(dial.interval.0)).map(|phase| phase as u32);
        if phase == seat.phase {
            return;
        }
        if let Some(old) = std::mem::replace(&mut seat.phase, phase) {
            let sector = (old >> dial.shift) as usize;
            dial.sectors[sector].retain(|&(_, other)| other != node);
            dial.occupied[sector / 64] &= !(u64::from(dial.sectors[sector].is_empty()) << (sector % 64));
        }
        if let Some(new) = phase {
            let sector = (new >> dial.shift) as usize;
            let marks = &mut dial.sectors[sector];
            marks.insert(marks.partition_point(|&mark| mark < (new, node)), (new, node));
            dial.occupied[sector / 64] |= 1 << (sector % 64);
        }
    }

    pub fn shortest_interval(&self) -> Option<Span> {
        self.dials.iter().map(|dial| dial.interval).filter(|interval| interval.0 > 0).min()
    }

    /// The marks among which a node is, if it listens.
    pub fn neighbours(&self, seat: Seat) -> &[(u32, NodeId)] {
        let dial = &self.dials[seat.dial as usize];
        seat.phase.map_or(&[], |phase| &dial.sectors[(phase >> dial.shift) as usize])
    }

    pub fn changed(&mut self, now: Time) {
        self.changes += 1;
        self.changed_at = now;
    }

    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn rest(&mut self, partition: PartitionId) {
        for dial in self.dials.iter_mut().filter(|dial| dial.partition == partition) {
            dial.rests_at = self.changes;
        }
    }

    pub fn rests(&self, seat: Seat) -> bool {
        self.dials[seat.dial as usize].rests_at == self.changes
    }

    /// The first heartbeat after `now` of a listening node that has not been asked since the last change.
    #[inline]
    pub fn next(&self, now: Moment) -> Option<Moment> {
        let awake = self.dials.iter().filter(|dial| dial.rests_at != self.changes && dial.interval.0 > 0);
        awake.filter_map(|dial| dial.next(now).filter(|next| next.time() <= self.changed_at + dial.interval)).min()
    }
}
