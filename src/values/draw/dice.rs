//! The choices behind a drawn value, so that the same code gives the usual one and random ones.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub enum Dice {
    /// Every choice of form falls the plainest way, and every choice among equals on the nth.
    Usual(usize),
    Random(Xoshiro256PlusPlus),
}

impl Dice {
    pub fn seeded(seed: u64) -> Self {
        Self::Random(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn is_random(&self) -> bool {
        matches!(self, Self::Random(_))
    }

    /// Whether to do something unusual.
    pub fn chance(&mut self, probability: f64) -> bool {
        match self {
            Self::Usual(_) => false,
            Self::Random(random) => random.random_bool(probability),
        }
    }

    /// Whether to do the usual thing.
    pub fn usually(&mut self, probability: f64) -> bool {
        !self.chance(1.0 - probability)
    }

    /// One of several equals.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        match self {
            _ if items.is_empty() => None,
            Self::Usual(nth) => items.get(*nth % items.len()),
            Self::Random(random) => items.get(random.random_range(0..items.len())),
        }
    }

    /// An index, each of which is `decay` times as likely as the one before it.
    pub fn early(&mut self, count: usize, decay: f64) -> usize {
        self.weighted(std::iter::successors(Some(1.0), |weight| Some(weight * decay)).take(count))
    }

    /// An index, by the weight of each.
    pub fn weighted(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        let Self::Random(random) = self else { return 0 };
        let mut left = random.random::<f64>() * weights.clone().sum::<f64>();
        let is_reached = |weight: f64| {
            left -= weight;
            left < 0.0
        };
        weights.into_iter().position(is_reached).unwrap_or(0)
    }

    /// Moves on to another of the usual values.
    pub fn shift(&mut self, by: isize) {
        if let Self::Usual(nth) = self {
            *nth = nth.wrapping_add_signed(by);
        }
    }
}
