//! The two versions of a comparison. Whatever there is one of for each is an array of two, indexed by its side.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];

    pub fn other(self) -> Self {
        [Self::New, Self::Old][self]
    }

    /// This side's and the other's, in their places.
    pub fn with_other<T>(self, own: T, other: T) -> [T; 2] {
        if self == Self::Old { [own, other] } else { [other, own] }
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
