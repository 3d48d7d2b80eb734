//! The search for the calls of one function.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::plainest::{Plainest, Sample};
use crate::analysis::declarations::Function;
use crate::context::Context;
use crate::trace::Mark;
use crate::values::draw::{Drawer, Invocation};

/// Most functions are done with after a few calls.
const FIRST_BATCH: usize = 40;
const BATCH: usize = 100;
/// The share of a batch that is drawn afresh. The rest are variations.
const FRESH: f64 = 0.3;
/// The share of the variations that start from a call which came near to something that is not found yet.
const AIMED: f64 = 0.7;
/// How many ways to make one call plainer are drawn for a batch.
const SIMPLIFICATIONS: usize = 24;

pub struct Campaign {
    pub function: Rc<Function>,
    tried: HashSet<String>,
    /// What its calls have reached, each with whether it was in an orderly one.
    seen: BTreeSet<(Mark, bool)>,
    /// The calls that added to that.
    pool: Vec<Rc<Sample>>,
    /// How many of those have had their edge cases tried.
    swept: usize,
}

impl Campaign {
    pub fn new(function: Rc<Function>) -> Self {
        Self { function, tried: HashSet::new(), seen: BTreeSet::new(), pool: Vec::new(), swept: 0 }
    }

    /// Whether a line is left in the function or in the private ones that it calls, or the other way of a condition.
    pub fn is_open(&self, found: &Plainest, statements: &BTreeSet<u32>) -> bool {
        let lacks_a_line = |function: &Function| function.statements_among(statements).any(|line| !found.covers(line));
        if found.is_private(&self.function) {
            return lacks_a_line(&self.function);
        }
        let mut own = self.seen.iter().filter_map(|&(mark, _)| Some((mark, self.answers_for(mark, found)?)));
        self.tried.is_empty()
            || lacks_a_line(&self.function)
            || own.any(|(mark, owner)| found.lacks_the_opposite_of(mark) || lacks_a_line(owner))
    }

    /// The function that a mark is in, unless that is another public one, with a campaign of its own.
    fn answers_for<'f>(&self, mark: Mark, found: &'f Plainest) -> Option<&'f Function> {
        found.owner(mark.line).filter(|it| found.is_private(it) || it.lines == self.function.lines)
    }

    pub fn explorations(&self, drawer: &mut Drawer, random: &mut impl Rng, found: &Plainest) -> Vec<Invocation> {
        if self.tried.is_empty() {
            let usual = drawer.usual_invocation(&self.function);
            let drawn = (0..FIRST_BATCH).filter_map(|_| drawer.invocation(&self.function));
            return usual.into_iter().chain(drawn).collect();
        }
        let is_a_near_miss = |mark: &Mark| {
            self.answers_for(*mark, found).is_some() && (found.lacks_the_opposite_of(*mark) || !found.has(*mark))
        };
        let near_misses: BTreeSet<Mark> = self.seen.iter().map(|it| it.0).filter(is_a_near_miss).collect();
        let reaching = |mark: &Mark| self.pool.iter().filter(|it| it.marks.contains(mark)).cloned().collect();
        let aims: Vec<Vec<Rc<Sample>>> = near_misses.iter().map(reaching).collect();
        let draw = |_| {
            let parents = aims.choose(random).filter(|_| random.random_bool(AIMED)).unwrap_or(&self.pool);
            match parents.choose(random).filter(|_| !random.random_bool(FRESH)) {
                Some(parent) => Some(drawer.vary(&parent.invocation)),
                None => drawer.invocation(&self.function),
            }
        };
        (0..BATCH).filter_map(draw).collect()
    }

    /// Those of the next few calls that took a path of their own, and ended in order.
    pub fn edge_cases(&mut self, drawer: &mut Drawer) -> Vec<Invocation> {
        let mut batch = Vec::new();
        while batch.len() < BATCH
            && let Some(sample) = self.pool.get(self.swept)
        {
            batch.extend(drawer.edge_cases(&sample.invocation).into_iter().take(BATCH).filter(|_| sample.is_orderly()));
            self.swept += 1;
        }
        batch
    }

    pub fn simplifications(&self, drawer: &mut Drawer, samples: &[Rc<Sample>]) -> Vec<Invocation> {
        let own = samples.iter().filter(|it| it.invocation.function().lines == self.function.lines);
        let each = own.flat_map(|sample| std::iter::repeat_n(sample, SIMPLIFICATIONS));
        each.filter_map(|sample| drawer.simplify(&sample.invocation)).collect()
    }

    pub fn has_begun(&self) -> bool {
        !self.tried.is_empty()
    }

    /// It counts as tried from here on.
    pub fn is_untried(&mut self, context: &Context) -> bool {
        self.tried.insert(context.driver().to_owned())
    }

    /// Says whether it reached something that no other call of this function has.
    pub fn keep_if_new(&mut self, sample: &Rc<Sample>) -> bool {
        let before = self.seen.len();
        self.seen.extend(sample.marks.iter().map(|&mark| (mark, sample.is_orderly())));
        let is_new = self.seen.len() > before;
        self.pool.extend(is_new.then(|| Rc::clone(sample)));
        is_new
    }
}
