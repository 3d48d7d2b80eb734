//! What a declared type allows: the kinds of value that serve as it, and the goals that one of those can meet.

use super::draw::{self, DRAWS};
use super::knowledge::KNOWLEDGE;
use super::plan::{Goal, Plan};
use super::{Kind, ValueSpec};
use crate::analysis::declarations::{ClassKind, real_class};
use crate::analysis::{Facts, Operand, PlaceId, Root, Step, library};
use crate::python::{self, Literal};
use crate::types::Type;

/// One way to have a value of a declared type.
#[derive(Clone, Debug)]
pub struct Reading {
    /// A member of the type, or a subclass of one.
    pub ty: Type,
    pub kind: Kind,
    /// False for what the type only tolerates: an `int` for a `float`, a tuple for a `Sequence`.
    pub is_usual: bool,
}

impl<'a> ValueSpec<'a> {
    pub fn declared(&self) -> &'a Type {
        let mut types = self.ids.iter().map(|&id| &self.plan.facts.places[id].declared);
        types.find(|ty| !ty.is_unknown()).unwrap_or(&Type::Unknown)
    }

    /// The ways to have its declared type. There are none if that does not bind: `Any`, or a class that is out of sight.
    pub(super) fn readings(&self) -> Vec<Reading> {
        if self.declared().is_unknown() || self.steps().any(|step| *step == Step::Await) {
            return Vec::new();
        }
        let each: Vec<Vec<Reading>> = self.declared().members().iter().map(|it| self.readings_of(it)).collect();
        let is_out_of_sight = |(member, readings): (&Type, &Vec<Reading>)| {
            readings.is_empty() && *member != Type::Unknown && *member != Type::OBJECT
        };
        let members = || self.declared().members().iter().zip(&each);
        let has_a_real_one = members().any(|(member, readings)| *member != Type::None && !readings.is_empty());
        let binds = members().all(|it| !it.1.is_empty() || (has_a_real_one && is_out_of_sight(it)));
        if binds { each.concat() } else { Vec::new() }
    }

    /// Whether a goal wants it to be no instance of this type, or of one that this derives from.
    pub(super) fn rules_out(&self, ty: &Type) -> bool {
        let facts = &self.plan.facts;
        let is_one = |class| class_of(class, facts).is_some_and(|it| is_subtype(ty, &it, facts));
        self.goals().any(|goal| matches!(goal, Goal::NotInstanceOf(class) if is_one(class)))
    }

    /// Those that the goals allow, or all of them if that is none.
    pub(super) fn wanted_readings(&self) -> Vec<Reading> {
        self.goals().fold(self.readings(), |readings, goal| match self.meeting(&readings, goal) {
            narrowed if narrowed.is_empty() => readings,
            narrowed => narrowed,
        })
    }

    pub(super) fn readings_of(&self, member: &Type) -> Vec<Reading> {
        let reading = |(at, kind)| Reading { ty: member.clone(), kind, is_usual: at == 0 && kind != Kind::None };
        self.kinds_of(member).into_iter().enumerate().map(reading).collect()
    }

    /// The usual one comes first.
    fn kinds_of(&self, member: &Type) -> Vec<Kind> {
        let facts = &self.plan.facts;
        if let Some(maker) = facts.declarations.makers(member).first() {
            return Vec::from_iter((maker.address.module.is_some() || self.is_in_driver()).then_some(Kind::Instance));
        }
        if facts.declarations.class(member).is_some() {
            // What is left is a protocol or an abstract class, and nothing in sight implements it.
            return vec![if facts.is_typed_dict(member) { Kind::Dict } else { Kind::Object }];
        }
        let name = abstract_name(member);
        let last_name = python::last_name(name);
        match member.origin() {
            Type::Unknown | &Type::OBJECT => Vec::new(),
            Type::Literal(constants) => {
                let kinds: indexmap::IndexSet<Kind> =
                    constants.iter().filter_map(|it| Kind::of(&Type::of(it))).collect();
                Vec::from_iter(kinds)
            }
            Type::Float => vec![Kind::Float, Kind::Int],
            Type::Callable => vec![Kind::Function, Kind::Object],
            Type::Iterator => vec![Kind::Iterator],
            &Type::TYPE if self.is_in_driver() => vec![Kind::Instance],
            &Type::TYPE => Vec::new(),
            _ if let Some(container) = DRAWS.containers.get(last_name) => match container.code {
                Some(_) => vec![Kind::Instance],
                None => {
                    let tuple =
                        (container.of == Type::List && !last_name.starts_with("Mutable")).then_some(Kind::Tuple);
                    Kind::of(&container.of).into_iter().chain(tuple).collect()
                }
            },
            _ if last_name == "IO" && member.item() == Type::Bytes => self.kinds_of(&Type::BYTES_IO),
            _ if let Some(other) = DRAWS.served_by.get(last_name) => self.kinds_of(other),
            _ => match Kind::of(member) {
                Some(kind @ Kind::Sample(index)) if KNOWLEDGE.samples[index].is_shaped_by_uses() => vec![kind],
                Some(Kind::Sample(_)) | None => {
                    Vec::from_iter(draw::usual(facts, member, "", 0).map(|_| Kind::Instance))
                }
                Some(kind) => vec![kind],
            },
        }
    }

    /// The snippet's own classes do not exist until it has run, so a prefix cannot have an instance of one.
    pub(super) fn is_in_driver(&self) -> bool {
        self.ids.iter().all(|&id| matches!(self.plan.facts.places.root_of(id), Root::Argument { .. }))
    }

    /// The readings with which a goal can be met. One that asks for a subclass gets a reading for that.
    fn meeting(&self, readings: &[Reading], goal: &Goal) -> Vec<Reading> {
        let facts = &self.plan.facts;
        let mut met: Vec<Reading> = readings.iter().filter(|it| it.can_meet(goal, facts)).cloned().collect();
        if let (true, Goal::InstanceOf(class)) = (met.is_empty(), goal)
            && let Some(class) = class_of(class, facts)
            && readings.iter().any(|it| is_subtype(&class, &it.ty, facts))
        {
            met = self.readings_of(&class);
        }
        met
    }
}

impl Plan {
    /// Whether a value of the place's declared type could meet the goal. No other value is ever built for it.
    pub fn permits(&self, place: PlaceId, goal: &Goal) -> bool {
        let spec = ValueSpec::new(self, vec![place]);
        let readings = spec.readings();
        match goal {
            _ if readings.is_empty() => true,
            Goal::Absent => {
                let is_a_member = matches!(spec.step(), Some(Step::Attribute(_)));
                !is_a_member || self.facts.places[place].is_preset()
            }
            Goal::Is(Operand::Place(other)) => {
                let others = spec.of(*other).readings();
                others.is_empty() || others.iter().any(|other| readings.iter().any(|it| it.kind == other.kind))
            }
            _ => !spec.meeting(&readings, goal).is_empty(),
        }
    }
}

impl Reading {
    fn can_meet(&self, goal: &Goal, facts: &Facts) -> bool {
        match (goal, &self.ty) {
            (Goal::Kind(kind), _) => *kind == self.kind,
            (Goal::InstanceOf(class), _) => self.is_instance_of(class, facts),
            (Goal::NotInstanceOf(class), _) => !self.is_instance_of(class, facts),
            (_, Type::Literal(constants)) => constants.iter().any(|it| goal.admits(it) != Some(false)),
            (Goal::Is(Operand::Literal(constant)), ty) if is_exact_number(ty) => constant.number().is_some(),
            (Goal::Is(Operand::Literal(constant)), _) => {
                let is_a_float = self.kind == Kind::Float && matches!(constant, Literal::Int(_));
                is_a_float || (Kind::of(&Type::of(constant)) == Some(self.kind) && self.ty.may_hold(constant))
            }
            (Goal::Is(Operand::Library(name)), _) if let Some(kind) = Kind::of(&library::type_of_value(name)) => {
                kind == self.kind || !self.kind.is_builtin()
            }
            (Goal::Is(Operand::Own(_)), _) => !self.kind.is_builtin(),
            (Goal::Is(Operand::Library(_)), Type::None) => false,
            (Goal::SubclassOf(_), ty) => *ty.origin() == Type::TYPE,
            (_, Type::None) => goal.admits(&Literal::None) != Some(false),
            _ => true,
        }
    }

    fn is_instance_of(&self, class: &Operand, facts: &Facts) -> bool {
        let is_of_its_kind =
            |name: &str| Kind::of_class(name) == Some(self.kind) || library::is_subclass(self.kind.class_name(), name);
        match class {
            Operand::Library(name) if self.kind != Kind::Instance => is_of_its_kind(name),
            Operand::Place(_) => self.kind == Kind::Object,
            _ => class_of(class, facts).is_some_and(|class| is_subtype(&self.ty, &class, facts)),
        }
    }
}

/// Whether it is a class that is made from a number and compares with numbers: `Decimal`.
pub(super) fn is_exact_number(ty: &Type) -> bool {
    ty.class_name().is_some_and(|name| KNOWLEDGE.exact_numbers.contains_key(name))
}

/// The type that the second argument of `isinstance` stands for.
pub(super) fn class_of(class: &Operand, facts: &Facts) -> Option<Type> {
    let (Operand::Own(name) | Operand::Library(name)) = class else { return None };
    let in_sight = facts.declarations.class(&Type::Named(name.as_str().into()));
    Some(in_sight.map_or_else(|| real_class(name), |class| class.ty()))
}

fn is_subtype(ty: &Type, ancestor: &Type, facts: &Facts) -> bool {
    let declarations = &facts.declarations;
    match (declarations.class(ty), declarations.class(ancestor)) {
        (Some(class), Some(ancestor)) if declarations.kind_of(&ancestor) == ClassKind::Protocol => {
            class.address == ancestor.address
                || declarations.subclasses(&ancestor).iter().any(|it| it.address == class.address)
        }
        (Some(class), Some(ancestor)) => declarations.ancestry(&class).iter().any(|it| it.address == ancestor.address),
        (Some(class), None) => {
            let is_one = |base: &Type| match abstract_name(base) {
                "typing.NamedTuple" => *ancestor == Type::Tuple,
                _ => is_subtype(base, ancestor, facts),
            };
            *ancestor == Type::OBJECT || declarations.foreign_bases(&class).iter().any(is_one)
        }
        (None, Some(_)) => false,
        (None, None) => *ancestor == Type::OBJECT || library::is_subclass(abstract_name(ty), abstract_name(ancestor)),
    }
}

fn abstract_name(ty: &Type) -> &str {
    match ty.origin() {
        Type::Iterable => "typing.Iterable",
        Type::Iterator => "typing.Iterator",
        _ => ty.class_name().unwrap_or("?"),
    }
}
