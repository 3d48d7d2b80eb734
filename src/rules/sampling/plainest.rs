//! For each thing that some call has shown, the plainest call that shows it.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use crate::analysis::declarations::{Declarations, Function};
use crate::context::Context;
use crate::trace::{CallEnding, CallReport, Mark};
use crate::values::draw::{Callee, Invocation};

/// A call that was screened, and came to an end.
pub struct Sample {
    pub invocation: Invocation,
    pub marks: BTreeSet<Mark>,
    pub ending: CallEnding,
    pub oddity: u32,
}

/// A call that is worth a trial.
pub struct Proposal {
    pub callee: Callee,
    pub context: Context,
    /// Those that it ran when it was screened, and whether it then raised.
    pub lines: BTreeSet<u32>,
    pub is_refused: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Shown {
    Mark(Mark),
    /// That the function whose `def` is on this line returns.
    Return(u32),
    /// An accidental exception, by its innermost line and its class.
    Crash(u32, String),
}

/// Less is plainer, and the fields are in the order of their weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_private: bool,
    /// Whether it shows something of one public function by a call of another.
    is_roundabout: bool,
    is_refused: bool,
    oddity: u32,
}

pub struct Plainest {
    /// All of the snippet's, by the line of their `def`; and those of them that are not for use from outside.
    functions: BTreeMap<u32, Rc<Function>>,
    private: BTreeSet<u32>,
    /// The public ones that no call is wanted of. What a call shows of those is not worth keeping it for.
    bystanders: BTreeSet<u32>,
    best: BTreeMap<Shown, (Rank, Rc<Sample>)>,
    covered: BTreeSet<u32>,
}

impl Sample {
    pub fn new(invocation: Invocation, report: &CallReport) -> Option<Rc<Self>> {
        let (marks, ending, oddity) = (report.marks.clone(), report.ending.clone()?, invocation.oddity());
        Some(Rc::new(Self { invocation, marks, ending, oddity }))
    }

    pub fn is_orderly(&self) -> bool {
        !matches!(self.ending, CallEnding::Crashed(_))
    }

    fn lines(&self) -> impl Iterator<Item = u32> {
        self.marks.iter().filter(|mark| mark.site == 0).map(|mark| mark.line)
    }

    fn is_refused(&self) -> bool {
        matches!(self.ending, CallEnding::Refused(_))
    }
}

impl Plainest {
    pub fn new(declarations: &Declarations, wanted: &[Rc<Function>]) -> Self {
        let functions: BTreeMap<_, _> = declarations.own_functions().into_iter().map(|it| (it.line(), it)).collect();
        let (private, public): (BTreeSet<_>, _) =
            functions.keys().partition(|line| declarations.is_private(&functions[line]));
        let bystanders = &public - &wanted.iter().map(|it| it.line()).collect();
        Self { functions, private, bystanders, best: BTreeMap::new(), covered: BTreeSet::new() }
    }

    pub fn is_private(&self, function: &Function) -> bool {
        self.private.contains(&function.line())
    }

    pub fn owner(&self, line: u32) -> Option<&Function> {
        let (_, nearest) = self.functions.range(..=line).next_back()?;
        nearest.lines.contains(&line).then_some(nearest)
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.best.contains_key(&Shown::Mark(mark))
    }

    pub fn covers(&self, line: u32) -> bool {
        self.covered.contains(&line)
    }

    pub fn lacks_the_opposite_of(&self, mark: Mark) -> bool {
        mark.opposite().is_some_and(|opposite| !self.has(opposite))
    }

    /// Says whether it is now the plainest for anything.
    pub fn offer(&mut self, sample: &Rc<Sample>) -> bool {
        let called = sample.invocation.function();
        let is_public = !self.is_private(called);
        let of_its_ending = match &sample.ending {
            CallEnding::Returned { .. } => (!sample.marks.is_empty()).then(|| Shown::Return(called.line())),
            CallEnding::Refused(_) => None,
            // A crash on a guess says nothing about the code.
            CallEnding::Crashed(_) if !sample.invocation.is_vouched_for() || sample.invocation.is_far_fetched() => None,
            CallEnding::Crashed(crash) => crash.lines.last().map(|&line| Shown::Crash(line, crash.kind.clone())),
        };
        let marks = sample.marks.iter().filter(|_| sample.is_orderly());
        self.covered.extend(sample.lines().filter(|_| sample.is_orderly()));
        let shown = marks.copied().map(Shown::Mark).chain(of_its_ending.filter(|_| is_public));
        shown.fold(false, |is_best, shown| self.consider(shown, sample) | is_best)
    }

    fn consider(&mut self, shown: Shown, sample: &Rc<Sample>) -> bool {
        let called = sample.invocation.function();
        let owner = match shown {
            Shown::Mark(Mark { line, .. }) | Shown::Return(line) | Shown::Crash(line, _) => self.owner(line),
        };
        if owner.is_some_and(|it| self.bystanders.contains(&it.line())) && matches!(shown, Shown::Mark(_)) {
            return false;
        }
        let rank = Rank {
            is_private: self.is_private(called),
            is_roundabout: owner.is_some_and(|it| !self.is_private(it) && it.lines != called.lines),
            is_refused: sample.is_refused(),
            oddity: sample.oddity,
        };
        let entry = self.best.entry(shown);
        let is_plainer = !matches!(&entry, Entry::Occupied(best) if best.get().0 <= rank);
        if is_plainer {
            entry.insert_entry((rank, Rc::clone(sample)));
        }
        is_plainer
    }

    /// Each that is the plainest for anything, once.
    pub fn samples(&self) -> Vec<Rc<Sample>> {
        let mut seen = HashSet::new();
        self.best.values().map(|(_, sample)| sample).filter(|sample| seen.insert(Rc::as_ptr(sample))).cloned().collect()
    }

    /// `taken` are the names that their variables may not have.
    pub fn proposals(&self, taken: &BTreeSet<String>) -> Vec<Proposal> {
        let mut samples = self.samples();
        samples.sort_by_key(|it| (it.invocation.function().line(), it.is_refused(), it.oddity));
        let proposal = |it: &Rc<Sample>| Proposal {
            callee: it.invocation.callee(),
            context: it.invocation.context(taken),
            lines: it.lines().collect(),
            is_refused: it.is_refused(),
        };
        samples.iter().map(proposal).collect()
    }
}
