//! What a place's name, uses and goals say about its type.

use super::kind::Kind;
use super::knowledge::{KNOWLEDGE, NameHint};
use super::plan::Goal;
use super::spec::ValueSpec;
use super::weights::evidence as weight;
use crate::analysis::{Operand, Root, Step, Use, third_party};
use crate::python::Literal;
use crate::types::Type;

/// What speaks for each kind, and how strongly.
pub struct Evidence(Vec<(Kind, f64)>);

impl Evidence {
    pub fn about(spec: &ValueSpec) -> Self {
        let (mut evidence, hint) = (Self(Vec::new()), spec.name_hint());
        evidence.weigh_name(hint);
        let is_flag = spec.is_only_tested() && !matches!(hint, Some(NameHint::One(hint)) if !hint.weak);
        for usage in spec.uses() {
            match usage {
                Use::Tested if is_flag => evidence.add(&Type::Bool, weight::ONLY_TESTED),
                usage => evidence.weigh_use(usage),
            }
        }
        spec.goals().for_each(|goal| evidence.weigh_goal(goal));
        spec.branches().iter().for_each(|(step, under)| evidence.weigh_step(step, under));
        evidence.weigh_position(spec);
        // A class that is out of sight is still no string.
        if spec.declared().members().iter().any(|it| matches!(it.origin(), Type::Named(_))) {
            evidence.add(&Type::OBJECT, weight::IMPLIED);
        }
        evidence
    }

    /// The score of a kind to which its source gives this prior.
    pub fn score(&self, kind: Kind, prior: f64) -> f64 {
        prior + self.0.iter().filter(|(own, _)| *own == kind).map(|(_, weight)| weight).sum::<f64>()
    }

    /// A reason counts once, however often the snippet gives it.
    fn add(&mut self, ty: &Type, weight: f64) {
        if let Some(kind) = Kind::of(ty).filter(|kind| !self.0.contains(&(*kind, weight))) {
            self.0.push((kind, weight));
        }
    }

    fn weigh_name(&mut self, hint: Option<NameHint>) {
        match hint {
            Some(NameHint::One(hint)) => self.add(&hint.ty, if hint.weak { weight::WEAK_NAME } else { weight::NAME }),
            Some(NameHint::Many(_)) => self.add(&Type::List, weight::PLURAL_NAME),
            None => {}
        }
    }

    fn weigh_use(&mut self, usage: &Use) {
        match usage {
            Use::Needs(Type::Float) => {
                self.add(&Type::Float, weight::NEEDED);
                self.add(&Type::Int, weight::INT_FOR_FLOAT);
            }
            Use::Needs(ty) => self.add(ty, weight::NEEDED),
            Use::Raised => self.add(&Type::EXCEPTION, weight::NEEDED),
            Use::Decorator => self.add(&Type::Callable, weight::NEEDED),
            Use::Like(ty) => self.add(ty, weight::IMPLIED),
            Use::Keywords => self.add(&Type::Dict, weight::IMPLIED),
            Use::ItemSet(key) if key.ty() == Type::Str => self.add(&Type::Dict, weight::IMPLIED),
            Use::Advanced => self.add(&Type::Iterator, weight::IMPLIED),
            Use::Ordered | Use::Key => self.add(&Type::Int, weight::ORDERED_OR_INDEX),
            Use::Unpacked(_) => self.add(&Type::Tuple, weight::UNPACKED),
            Use::Searched(_) => self.add(&Type::List, weight::CONTAINER),
            Use::Imported(_) => self.add(&Type::OBJECT, weight::IMPORTED),
            _ => {}
        }
    }

    fn weigh_goal(&mut self, goal: &Goal) {
        match goal {
            Goal::Above(..) | Goal::Below(..) => self.add(&Type::Int, weight::BOUNDED),
            Goal::Is(Operand::Literal(constant)) | Goal::IsNot(Operand::Literal(constant))
                if *constant != Literal::None =>
            {
                self.add(&Type::of(constant), weight::COMPARED);
            }
            _ => {}
        }
    }

    /// `under` is where the step leads.
    fn weigh_step(&mut self, step: &Step, under: &ValueSpec) {
        let has_text_key = || under.called().keyed().iter().any(|(key, _)| key.ty() == Type::Str);
        match step {
            Step::Operator { name: "add", other: Operand::Place(other), .. } => {
                self.weigh_sum(&under.of(*other), under)
            }
            Step::Operator { name, other, .. } => self.weigh_operator(name, &other.ty()),
            Step::Item(Operand::Place(key)) if !under.of(*key).seems_a_number() => {
                self.add(&Type::Dict, weight::KEYED_BY_NO_NUMBER);
            }
            Step::Each | Step::Item(_) | Step::Slice(..) | Step::Through("len") => {
                self.add(&Type::List, weight::CONTAINER)
            }
            Step::Through("int" | "float" | "abs" | "round") => self.add(&Type::Int, weight::CONVERTED),
            Step::Through(parser) if let Some(input) = KNOWLEDGE.parser_inputs.get(*parser) => {
                self.add(input, weight::NEEDED)
            }
            Step::Attribute(name) if name == "pop" && has_text_key() => self.add(&Type::Dict, weight::IMPLIED),
            Step::Attribute(name) if matches!(name.as_str(), "decode" | "hex") => {
                self.add(&Type::Bytes, weight::IMPLIED)
            }
            _ => {}
        }
    }

    /// `x + y`, of two places, says little. The other's name and the uses of the sum say more.
    fn weigh_sum(&mut self, other: &ValueSpec, sum: &ValueSpec) {
        if let Some(NameHint::One(hint)) = other.name_hint() {
            self.add(&hint.ty, weight::ADDED_TO_NAMED);
        }
        self.add(&Type::Int, weight::PERHAPS_ARITHMETIC);
        for (kind, whole) in Self::about(sum).0 {
            self.add(kind.ty(), whole * weight::SHARE_OF_SUM);
        }
    }

    fn weigh_operator(&mut self, name: &str, other: &Type) {
        let joins_its_like = matches!(name, "add" | "sub" | "and" | "or") && !other.is_unknown();
        match *other {
            Type::TIMEDELTA if joins_its_like => self.add(&Type::DATETIME, weight::IMPLIED),
            Type::DATE | Type::DATETIME if joins_its_like => {
                self.add(other, weight::IMPLIED);
                self.add(&Type::TIMEDELTA, weight::ADDED_TO_DATE);
            }
            _ if joins_its_like => self.add(other, weight::IMPLIED),
            Type::Library(class) if third_party::table_class(class).is_some() => {
                self.add(other, weight::WITH_ARRAY);
                self.add(&Type::Int, weight::ARITHMETIC);
            }
            _ => self.add(&Type::Int, weight::ARITHMETIC),
        }
    }

    /// What follows from how the place itself is reached.
    fn weigh_position(&mut self, spec: &ValueSpec) {
        if spec.used(&Use::Discarded) && spec.is_opaque() && !spec.uses().any(|usage| matches!(usage, Use::Named(_))) {
            self.add(&Type::None, weight::DISCARDED);
        }
        match spec.step() {
            Some(Step::Operator { .. }) => self.add(&Type::Int, weight::PERHAPS_ARITHMETIC),
            Some(Step::Root(Root::Name(name))) if name == "self" || name == "cls" => {
                self.add(&Type::OBJECT, weight::RECEIVER_NAME)
            }
            _ => {}
        }
    }
}

impl ValueSpec<'_> {
    fn is_only_tested(&self) -> bool {
        self.uses().all(|usage| matches!(usage, Use::Tested | Use::Named(_))) && self.is_leaf()
    }

    fn seems_a_number(&self) -> bool {
        let is_numeric = |ty: &Type| matches!(ty, Type::Int | Type::Float);
        matches!(self.step(), Some(Step::Operator { .. } | Step::Through("len" | "int")))
            || matches!(self.name_hint(), Some(NameHint::One(hint)) if is_numeric(&hint.ty))
            || self.uses().any(|usage| matches!(usage, Use::Needs(ty) | Use::Like(ty) if is_numeric(ty)))
    }
}
