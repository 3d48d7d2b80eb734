//! Where values come from. Each source offers candidates for a place, and the best of all is built.

mod arrays;
mod assertions;
mod builtins;
mod declared;
mod found;
mod instances;
mod samples;
mod stand_ins;
#[cfg(test)]
mod tests;

use super::Builder;
use super::evidence::Evidence;
use super::kind::Kind;
use super::plan::Goal;
use super::spec::ValueSpec;
use crate::analysis::Operand;
use crate::context::{Origin, Value};
use arrays::Arrays;
use assertions::Assertions;
use builtins::Builtins;
use declared::Declared;
use found::Found;
pub use found::is_harmless;
use instances::Instances;
use samples::Samples;
use stand_ins::StandIns;

/// Of two candidates with one score, the earlier source's wins. Where a declared type binds, only two are asked.
const SOURCES_FOR_DECLARED: [&dyn ValueSource; 2] = [&Found, &Declared];
const SOURCES: [&dyn ValueSource; 7] = [&Found, &Builtins, &Samples, &Instances, &Arrays, &Assertions, &StandIns];

/// One way of finding a value.
trait ValueSource {
    /// What the values that it builds are labelled with.
    fn origin(&self) -> Origin;

    /// What it can build that bears all of a place's uses. This is asked far more often than [`Self::build`].
    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate>;

    /// A value of one of its own kinds. Where the place is an element, it is the `nth` of several that should differ.
    fn build<'a>(&self, builder: &mut Builder<'a>, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value;
}

/// A value that has yet to be built.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    source: &'static dyn ValueSource,
    pub kind: Kind,
    /// On the scale of [`weights`](super::weights).
    score: f64,
}

impl Candidate {
    /// For a kind that is wanted whatever the evidence.
    fn required(kind: Kind) -> Self {
        use Kind::*;
        let source: &dyn ValueSource = match kind {
            None | Bool | Int | Float | Str | Bytes | List | Tuple | Set | Dict | DefaultDict | Iterator => &Builtins,
            Sample(_) => &Samples,
            Instance => &Instances,
            Array | Series | Frame => &Arrays,
            Assertion => &Assertions,
            Function | Manager | Awaitable | Class | Object => &StandIns,
        };
        Self { source, kind, score: f64::INFINITY }
    }

    pub fn build<'a>(self, builder: &mut Builder<'a>, spec: &ValueSpec<'a>, nth: usize) -> Value {
        self.source.build(builder, self.kind, spec, nth).with_origin(self.source.origin())
    }
}

impl ValueSpec<'_> {
    /// The kind that the value gets.
    pub fn kind(&self) -> Kind {
        self.best_candidate().kind
    }

    /// The kinds that fit, best first. Unless a type is declared, an object always does.
    pub fn kinds(&self) -> Vec<Kind> {
        let kinds: indexmap::IndexSet<Kind> = self.candidates().into_iter().map(|candidate| candidate.kind).collect();
        Vec::from_iter(kinds)
    }

    pub(super) fn best_candidate(&self) -> Candidate {
        // The declared type has its own way to meet a goal that names a kind.
        let required = self.required_kind().filter(|_| self.readings().is_empty());
        required.map_or_else(|| self.candidates()[0], Candidate::required)
    }

    /// The best that JSON and pickle can hold.
    pub(super) fn best_data_candidate(&self) -> Candidate {
        let required = self.required_kind().filter(|kind| kind.is_data()).map(Candidate::required);
        let fallback = || Candidate::required(if self.is_opaque() { Kind::Str } else { Kind::Dict });
        required.or_else(|| self.candidates().into_iter().find(|it| it.kind.is_data())).unwrap_or_else(fallback)
    }

    fn required_kind(&self) -> Option<Kind> {
        self.goals().find_map(|goal| match goal {
            Goal::Kind(kind) => Some(*kind),
            Goal::InstanceOf(Operand::Library(class)) if class == "type" => Some(Kind::Class),
            Goal::InstanceOf(Operand::Library(class)) => Kind::of_class(class),
            Goal::InstanceOf(Operand::Place(_)) => Some(Kind::Object),
            Goal::SubclassOf(_) => Some(Kind::Class),
            _ => None,
        })
    }

    fn candidates(&self) -> Vec<Candidate> {
        let evidence = Evidence::about(self);
        let sources: &[&dyn ValueSource] = if self.readings().is_empty() { &SOURCES } else { &SOURCES_FOR_DECLARED };
        let mut all: Vec<Candidate> = sources.iter().flat_map(|source| source.candidates(self, &evidence)).collect();
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        all
    }
}
