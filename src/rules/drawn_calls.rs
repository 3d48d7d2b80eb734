//! Calls whose values are drawn from their declared types, for the lines that no goal on a place leads to.
//!
//! A guard on what a real parser or a private attribute holds cannot be solved. Another argument, or another way to
//! make `self`, may pass it all the same. So these calls are tried before any real value is given up for a stand-in.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::analysis::declarations::Function;
use crate::analysis::{Facts, Operand, Root};
use crate::context::Context;
use crate::search::{SearchState, Trial};
use crate::values::draw::{Drawer, Invocation, Variables};
use crate::values::is_harmless;

/// How many of the plainest calls of a function come before random ones.
const USUAL_CALLS: usize = 3;
/// How many calls of one function in a row may gain nothing.
const PATIENCE: usize = 60;

pub struct DrawnCalls {
    drawer: Drawer,
    /// The prefix that every call comes after.
    world: Context,
    targets: Vec<Target>,
    /// The call that is being run, with the index of its target.
    pending: Option<(usize, Invocation)>,
}

struct Target {
    function: Rc<Function>,
    drawn: usize,
    barren: usize,
    /// The lines of it that these calls have run, and the calls that ran a new one.
    reached: BTreeSet<u32>,
    kept: Vec<Invocation>,
}

impl DrawnCalls {
    /// For the functions that this trial defined.
    pub fn new(facts: &Rc<Facts>, world: &Trial, state: &SearchState, seed: u64) -> Self {
        let is_defined = |function: &Rc<Function>| {
            let line = *function.lines.start();
            world.trace.line_fuel.contains_key(&state.outline.enclosing(line).last().unwrap_or(line))
        };
        let functions = if needs_a_plan(facts) { Vec::new() } else { facts.declarations.own_functions() };
        let target = |function| Target { function, drawn: 0, barren: 0, reached: BTreeSet::new(), kept: Vec::new() };
        Self {
            drawer: Drawer::new(Rc::clone(facts), seed),
            world: world.context.without_driver(),
            targets: functions.into_iter().filter(is_defined).map(target).collect(),
            pending: None,
        }
    }

    /// A call of the function that has waited longest, among those with a wanted line.
    pub fn next(&mut self, wanted: &BTreeSet<u32>, taken: &BTreeSet<String>) -> Option<Context> {
        loop {
            let is_open =
                |it: &Target| it.barren < PATIENCE && wanted.range(it.function.lines.clone()).next().is_some();
            let open = self.targets.iter_mut().enumerate().filter(|(_, it)| is_open(it));
            let (index, target) = open.min_by_key(|(_, it)| it.drawn)?;
            let Some(call) = target.draw(&mut self.drawer).filter(Invocation::is_vouched_for) else { continue };
            let driver = call.context(Variables::WhereNeeded, taken);
            if driver.values().all(is_harmless) {
                self.pending = Some((index, call));
                return Some(self.world.with_driver_of(&driver));
            }
        }
    }

    /// Takes in the run of the last call.
    pub fn learn(&mut self, trial: &Trial, gained: bool) {
        let Some((index, call)) = self.pending.take() else { return };
        let target = &mut self.targets[index];
        let known = target.reached.len();
        target.reached.extend(trial.trace.covered.range(target.function.lines.clone()));
        if gained {
            target.barren = 0;
        }
        if gained || target.reached.len() > known {
            self.drawer.learn_from(&call);
            target.kept.push(call);
        }
    }
}

impl Target {
    /// After the usual calls, two in three vary one that got somewhere.
    fn draw(&mut self, drawer: &mut Drawer) -> Option<Invocation> {
        let nth = self.drawn;
        (self.drawn, self.barren) = (nth + 1, self.barren + 1);
        match self.kept.iter().rev().cycle().nth(nth / 3 % self.kept.len().max(1)) {
            _ if nth < USUAL_CALLS => drawer.usual_invocation(&self.function, nth),
            Some(kept) if !nth.is_multiple_of(3) => Some(drawer.vary(kept)),
            _ => drawer.invocation(&self.function),
        }
    }
}

/// Only a plan heeds what the user gave and a second version's parameters, and makes the file at a path that it passes.
fn needs_a_plan(facts: &Facts) -> bool {
    let is_open_path = |root: &Root| matches!(root, Root::File { path, .. } if !matches!(path, Operand::Literal(_)));
    let options = &facts.options;
    !options.names.is_empty()
        || options.fills_self
        || options.other_version.is_some()
        || facts.places.roots().any(|(_, root)| is_open_path(root))
}
