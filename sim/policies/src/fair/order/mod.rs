//! Who is served first.
//!
//! Hadoop sorts the children of every queue for every container, and asks each in turn. Here each queue keeps a
//! [`Line`] of the children that want anything, sorted by [`Rank`], and each child states its [`Need`], so that a walk
//! passes over all to whom a node is of no use.

mod line;
mod need;
mod rank;
mod tree_set;

pub use line::{Line, Member, Seat};
pub use need::{Floor, Need, Offer};
pub use rank::{Contender, Rank};
pub use tree_set::tree_set_order;
