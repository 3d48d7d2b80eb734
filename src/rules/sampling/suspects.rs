//! For each way in which calls have crashed, the plainest few. Whether the code is to blame is for a trial to say.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::plainest::Sample;
use crate::trace::CallEnding;

/// So many calls are kept for one symptom, each with a path of its own, since only one of them may be fair.
const PATHS: usize = 3;

/// What tells one crash from another before anything is known of its cause.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symptom {
    is_a_guess: bool,
    /// The snippet's lines that it passed through.
    lines: Vec<u32>,
    kind: String,
    /// That of a mismatch, which names the classes. Others quote values, of which there is no end.
    message: Option<String>,
}

#[derive(Default)]
pub struct Suspects {
    plainest: BTreeMap<Symptom, Vec<Rc<Sample>>>,
    /// Whether it takes no new symptoms.
    is_closed: bool,
}

impl Suspects {
    /// Says whether it is now the plainest with its symptom.
    pub fn offer(&mut self, sample: &Rc<Sample>) -> bool {
        let CallEnding::Crashed(error) = &sample.ending else { return false };
        let mut lines = error.lines.clone();
        lines.dedup();
        let message = matches!(&*error.kind, "TypeError" | "AttributeError").then(|| error.message.clone());
        let symptom =
            Symptom { is_a_guess: !sample.invocation.is_vouched_for(), lines, kind: error.kind.clone(), message };
        if error.lines.is_empty() || (self.is_closed && !self.plainest.contains_key(&symptom)) {
            return false;
        }
        let kept = self.plainest.entry(symptom).or_default();
        let at = kept.partition_point(|it| it.oddity <= sample.oddity);
        if kept[..at].iter().any(|it| it.marks == sample.marks) {
            return false;
        }
        kept.retain(|it| it.marks != sample.marks);
        kept.insert(at, Rc::clone(sample));
        kept.truncate(PATHS);
        at == 0
    }

    pub fn keep_only(&mut self, symptoms: &BTreeSet<Symptom>) {
        self.plainest.retain(|symptom, _| symptoms.contains(symptom));
        self.is_closed = true;
    }

    /// The plainest first, and those whose values are vouched for before all others.
    pub fn all(&self) -> impl Iterator<Item = (&Symptom, &[Rc<Sample>])> {
        let mut all = Vec::from_iter(self.plainest.iter().map(|(symptom, samples)| (symptom, &samples[..])));
        all.sort_by_key(|(symptom, samples)| (symptom.is_a_guess, samples.first().map(|it| it.oddity)));
        all.into_iter()
    }
}
