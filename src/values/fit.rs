//! Whether a real value of some type bears all that is done with a place, as far as the library table can tell.

use super::kind::Kind;
use super::knowledge::KNOWLEDGE;
use super::plan::Goal;
use super::spec::ValueSpec;
use crate::analysis::library::{self, Role, StdlibItem};
use crate::analysis::{Operand, Step, Use};
use crate::types::Type;

/// What is reached in more steps than this is taken to fit.
const MAX_DEPTH: u8 = 3;

impl ValueSpec<'_> {
    /// Whether the real code that the value is passed to would take this kind.
    pub fn is_accepted_as(&self, kind: Kind) -> bool {
        self.uses().all(|usage| match usage {
            Use::Needs(Type::Float) => matches!(kind, Kind::Int | Kind::Float),
            Use::Needs(ty) => Kind::of(ty).is_none_or(|needed| needed == kind),
            _ => true,
        })
    }

    /// Whether a real value of this kind would do: it fits, and no goal rules it out.
    pub fn can_be(&self, kind: Kind) -> bool {
        let is_always_true = matches!(kind, Kind::Sample(_) | Kind::Iterator) && *kind.ty() != Type::DEQUE;
        let rules_out = |goal: &Goal| match goal {
            Goal::NotInstanceOf(Operand::Library(class)) => Kind::of_class(class) == Some(kind),
            Goal::Falsy => is_always_true,
            _ => false,
        };
        !self.goals().any(rules_out) && self.fits(kind.ty(), 0)
    }

    /// Whether it is at most called.
    pub fn can_be_function(&self) -> bool {
        self.needs_only(|step| matches!(step, Step::Call { .. }))
    }

    /// Whether a value that allows these steps, and has no other special method, would do.
    pub fn needs_only(&self, is_allowed: impl Fn(&Step) -> bool) -> bool {
        let needs_more =
            |usage: &Use| matches!(usage, Use::ItemSet(_) | Use::Searched(_) | Use::Ordered | Use::Imported(_));
        self.steps().all(is_allowed) && !self.uses().any(needs_more)
    }

    fn fits(&self, ty: &Type, depth: u8) -> bool {
        if ty.is_unknown() || depth > MAX_DEPTH {
            return true;
        }
        let check = FitCheck { spec: self, ty: ty.origin(), item: ty.item(), depth };
        self.uses().all(|usage| check.bears_use(usage))
            && self.branches().iter().all(|(step, under)| under.wants(&Goal::Absent) || check.bears_step(step, under))
    }
}

/// One type, held against one place.
struct FitCheck<'a> {
    spec: &'a ValueSpec<'a>,
    /// Without its arguments, and the type of its items.
    ty: &'a Type,
    item: Type,
    /// How many steps the place is from the one that was asked about.
    depth: u8,
}

impl FitCheck<'_> {
    fn has(&self, method: &str) -> bool {
        library::attribute(self.ty, method).is_some()
    }

    fn is_dict(&self) -> bool {
        *self.ty == Type::Dict
    }

    fn is_iterable(&self) -> bool {
        *self.ty == Type::Iterator || self.has("__iter__")
    }

    /// Whether a place one step on fits the type that the step gives.
    fn next_fits(&self, under: &ValueSpec, ty: &Type) -> bool {
        under.fits(ty, self.depth + 1)
    }

    fn bears_use(&self, usage: &Use) -> bool {
        let ty = self.ty;
        match usage {
            Use::AttributeSet
            | Use::Class
            | Use::Caught
            | Use::Annotation
            | Use::Decorator
            | Use::Async
            | Use::Imported(_) => false,
            Use::ItemSet(key) => self.has("__setitem__") && self.takes_key(key),
            Use::Searched(part) => {
                self.is_iterable() && (!ty.is_text() || matches!(part.ty(), Type::Unknown | Type::Str | Type::Bytes))
            }
            // `a, b = 'xy'` works, and is never what was meant.
            Use::Unpacked(_) => self.is_iterable() && (self.depth > 0 || !ty.is_text()) && !self.is_dict(),
            Use::Ordered => self.has("__lt__") && !self.is_dict(),
            Use::Hashed => !matches!(ty, Type::List | Type::Dict | Type::Set),
            Use::Keywords => self.is_dict(),
            Use::Advanced => *ty == Type::Iterator || self.has("__next__"),
            Use::Raised => *ty == Type::EXCEPTION,
            _ => true,
        }
    }

    fn bears_step(&self, step: &Step, under: &ValueSpec) -> bool {
        let ty = self.ty;
        match step {
            Step::Attribute(name) => {
                library::attribute(ty, name).is_some_and(|member| self.bears_member(member, under))
            }
            Step::Item(key) => self.has("__getitem__") && self.takes_key(key) && self.bears_element(under),
            Step::Slice(..) => self.has("__getitem__") && !self.is_dict() && self.next_fits(under, ty),
            Step::Each => self.is_iterable() && self.bears_element(under),
            Step::Enter => self.has("__enter__") && (!ty.is_stream() || self.next_fits(under, ty)),
            // A comparison is a step only where its result is used as an array would be.
            Step::Operator { name: "eq" | "lt", .. } => false,
            Step::Operator { name: "mod", reflected: false, .. } if ty.is_text() => self.next_fits(under, ty),
            Step::Operator { name, other, .. } => self.bears_operator(name, &other.ty(), under),
            Step::Through("len") => self.has("__len__"),
            Step::Through("abs" | "round") => ty.is_number() && self.next_fits(under, ty),
            Step::Through("int" | "float" | "decimal.Decimal") => ty.is_number() || ty.is_text(),
            Step::Through("str") => true,
            Step::Through("repr") => under.exact().is_none(),
            Step::Through(parser) if KNOWLEDGE.parser_inputs.get(*parser).is_some_and(Type::is_stream) => {
                ty.is_stream()
            }
            Step::Through(_) | Step::Regex { .. } => ty.is_text(),
            Step::Call { .. } | Step::Await | Step::NamedBy(_) | Step::Root(_) => false,
        }
    }

    fn takes_key(&self, key: &Operand) -> bool {
        let is_operator = |step: &Step| matches!(step, Step::Operator { .. });
        match key.ty() {
            Type::SLICE => !self.is_dict(),
            Type::Unknown | Type::Int | Type::Bool => true,
            Type::List | Type::Dict | Type::Set => false,
            // `grid[i, j] * 2` is meant for an array.
            Type::Tuple if matches!(key, Operand::Typed(_)) => {
                self.is_dict() && !self.spec.items().steps().any(is_operator)
            }
            Type::Str if *self.ty == Type::MATCH => true,
            _ => self.is_dict(),
        }
    }

    fn bears_element(&self, element: &ValueSpec) -> bool {
        let ty = match self.ty {
            Type::Str => &Type::Str,
            &Type::MATCH => &Type::Str,
            Type::Bytes => &Type::Int,
            _ => &self.item,
        };
        self.next_fits(element, ty) && !(self.ty.is_text() && element.unpacked().is_some())
    }

    fn bears_operator(&self, name: &str, other: &Type, result: &ValueSpec) -> bool {
        let ty = self.ty;
        // `3 * 'ab'` or `'ab' * 3`
        let repeats = name == "mul" && (ty.is_number() || matches!(other, Type::Unknown | Type::Int));
        let mixes_numbers = ty.is_number() && (other.is_number() || *other == Type::COMPLEX);
        // Of a class in a module, the table says only that it has the method.
        let takes_other = other.is_unknown() || other == ty || repeats || mixes_numbers || ty.needs_import();
        let repeats_other = ty.is_number() && repeats && !matches!(other, Type::Unknown | Type::Int | Type::Float);
        let keeps_type = !ty.needs_import() && !repeats_other;
        self.has(&format!("__{name}__")) && takes_other && (!keeps_type || self.next_fits(result, ty))
    }

    fn bears_member(&self, member: StdlibItem, attribute: &ValueSpec) -> bool {
        let results = attribute.called();
        if member.role != Role::Function {
            return results.is_empty() && self.next_fits(attribute, &member.ty());
        }
        let takes_arguments = attribute.uses().all(|usage| match *usage {
            Use::Arguments { positional, keywords } => {
                let last = positional.and_then(|count| count.checked_sub(1));
                last.is_none_or(|last| member.parameter(last, None).is_some()) && (!keywords || member.takes_keywords())
            }
            _ => true,
        });
        let is_only_called = attribute.steps().all(|step| matches!(step, Step::Call { .. }));
        // A method that is merely read is far more likely a field of the same name.
        let is_invoked = !results.is_empty() || attribute.used(&Use::Needs(Type::Callable));
        let gives_what_is_used = || match member.ty() {
            Type::None => results.is_leaf(),
            // The table knows too little of what `keys` and `items` give.
            Type::Library(view) if view.contains("dict_") => true,
            result => self.next_fits(&results, &result),
        };
        takes_arguments && is_only_called && is_invoked && gives_what_is_used()
    }
}
