//! Lower bounds on what a node must offer to be of use to an app, or to any app in a queue.

use schedlab_engine::Resources;

/// Amounts of the first four resource types, rounded to `f32`, four of which a processor compares at once. What fits in
/// full also fits when rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor([f32; 4]);

impl Floor {
    /// Fits in anything.
    pub const NOTHING: Self = Self([f32::MIN; 4]);
    /// Anything fits in it, but for [`Self::NEVER`].
    pub const ALL: Self = Self([f32::MAX; 4]);
    /// Fits in nothing.
    pub const NEVER: Self = Self([f32::INFINITY; 4]);

    #[inline]
    pub fn from_fn(amount: impl Fn(usize) -> i64) -> Self {
        Self([amount(0) as f32, amount(1) as f32, amount(2) as f32, amount(3) as f32])
    }

    #[inline]
    pub fn of(amounts: &Resources) -> Self {
        Self::from_fn(|index| amounts.get(index))
    }

    /// No more than the amount that was rounded.
    #[inline]
    pub fn get(self, index: usize) -> i64 {
        (self.0[index] as i64).min((1 << f32::MANTISSA_DIGITS) - 1)
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline]
    fn zip(self, other: Self, pick: impl Fn(f32, f32) -> f32) -> Self {
        Self(std::array::from_fn(|index| pick(self.0[index], other.0[index])))
    }

    #[inline]
    fn is_never(self) -> bool {
        self.0[0] == f32::INFINITY
    }

    #[inline]
    pub fn fits_in(self, room: Self) -> bool {
        (0..4).fold(true, |fits, index| fits & (self.0[index] <= room.0[index]))
    }
}

/// An offer that does not meet it would change nothing. One that does may still be turned down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Need {
    /// The smallest container that is asked for.
    pub size: Floor,
    /// The free room that a task needs: none at all, if its app would reserve the node or count a missed chance.
    pub room: Floor,
    /// The same for a master.
    pub master_room: Floor,
    /// What a master needs of [`Offer::allowance`].
    pub allowance: Floor,
}

/// A node, as the children of one queue see it.
#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub room: Floor,
    /// What the maxima of the queue and its ancestors leave.
    pub headroom: Floor,
    /// In a leaf, what its AM limit leaves. In a parent, the cluster's unused resources, on which that limit may rest.
    pub allowance: Floor,
}

impl Need {
    pub const NEVER: Self =
        Self { size: Floor::NEVER, room: Floor::NEVER, master_room: Floor::NEVER, allowance: Floor::NEVER };

    /// Is met whenever one of the two is.
    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        Self {
            size: self.size.min(other.size),
            room: self.room.min(other.room),
            master_room: self.master_room.min(other.master_room),
            allowance: self.allowance.min(other.allowance),
        }
    }

    #[inline]
    pub fn is_met_by(&self, offer: &Offer) -> bool {
        self.room.fits_in(offer.room) && self.size.fits_in(offer.headroom)
            || self.master_room.fits_in(offer.room) && self.allowance.fits_in(offer.allowance)
    }

    #[inline]
    pub fn has_tasks(&self) -> bool {
        !self.room.is_never()
    }

    #[inline]
    pub fn has_masters(&self) -> bool {
        !self.master_room.is_never()
    }
}
