//! What the snippet reads from the machine: its name, its user, its locale, its processors.
//!
//! Such a value is real, and is read like any other of its type. But a place follows it from step to step, so that a
//! guard can ask for another.

use super::Walker;
use super::calls::Call;
use crate::analysis::library::{STDLIB, StdlibItem};
use crate::analysis::{Operand, PlaceId, Root, Step, Symbol, Use};
use crate::python::Literal;
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn read_machine(&mut self, function: StdlibItem) -> Option<Symbol> {
        let usual = Literal::parse(STDLIB.machine.get(function.name)?)?;
        let ty = Some(function.ty()).filter(Type::is_informative).unwrap_or_else(|| Type::of(&usual));
        let answer = self.root(Root::Machine(function.name));
        self.facts.places.note(answer, Use::Needs(Type::of(&usual)));
        self.facts.places.note(answer, Use::Example(usual));
        Some(Symbol::Reading(ty, answer))
    }

    /// The `result` of these steps from a value. It is a reading if the value is one, and nothing else went into it.
    pub(super) fn reading_on(&mut self, from: &Symbol, steps: &[Step], result: Symbol) -> Symbol {
        match (from, &result) {
            (Symbol::Reading(_, place), Symbol::Computed(ty, sources)) if sources.is_empty() => {
                // The table does not say what is in `platform.uname()` or `locale.getlocale()`.
                let is_a_field = ty.is_unknown() && matches!(self.facts.places[*place].step, Step::Root(_));
                self.reading(if is_a_field { Type::Str } else { ty.clone() }, *place, steps)
            }
            _ => result,
        }
    }

    pub(super) fn reading(&mut self, ty: Type, from: PlaceId, steps: &[Step]) -> Symbol {
        match steps.iter().try_fold(from, |place, step| self.step(place, step.clone()).place()) {
            Some(place) => Symbol::Reading(ty, place),
            None => Symbol::of_type(ty),
        }
    }

    /// The same for the result of a method.
    pub(super) fn reading_by_method(&mut self, from: &Symbol, name: &str, call: &Call<'a>, result: Symbol) -> Symbol {
        let first = call.positional.first().map_or(Operand::Typed(Type::None), |first| self.example_of(first));
        self.reading_on(from, &[Step::Attribute(name.to_owned()), Step::Call { site: 0, first }], result)
    }
}
