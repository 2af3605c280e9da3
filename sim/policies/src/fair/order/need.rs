//! Lower bounds on what a node must offer to be of use to an app, or to any app in a queue.

use schedlab_engine::Resources;

/// Amounts of the first four resource types, cut to 32 bits. What fits in full also fits when cut like this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floor([i32; 4]);

impl Floor {
    /// Fits in anything.
    pub const NOTHING: Self = Self([i32::MIN; 4]);
    /// Anything fits in it, but for [`Self::NEVER`].
    pub const ALL: Self = Self([i32::MAX - 1; 4]);
    /// Fits in nothing.
    pub const NEVER: Self = Self([i32::MAX; 4]);

    #[inline]
    pub fn from_fn(amount: impl Fn(usize) -> i64) -> Self {
        Self(std::array::from_fn(|index| amount(index).clamp(i32::MIN.into(), i64::from(i32::MAX - 1)) as i32))
    }

    #[inline]
    pub fn of(amounts: &Resources) -> Self {
        Self::from_fn(|index| amounts.get(index))
    }

    #[inline]
    pub fn get(self, index: usize) -> i64 {
        self.0[index].into()
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].min(other.0[index])))
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].max(other.0[index])))
    }

    #[inline]
    pub fn fits_in(self, room: Self) -> bool {
        (0..4).fold(true, |fits, index| fits & (self.0[index] <= room.0[index]))
    }
}

/// An offer that does not meet it would change nothing. One that does may still be turned down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
        self.room != Floor::NEVER
    }

    #[inline]
    pub fn has_masters(&self) -> bool {
        self.master_room != Floor::NEVER
    }
}
