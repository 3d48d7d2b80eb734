//! Real arrays, Series and DataFrames, in code that uses an installed library for them.

use super::{Candidate, ValueSource};
use crate::analysis::third_party::{FRAME, SERIES};
use crate::analysis::{Operand, Root, Step, Use, library};
use crate::context::{Origin, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::evidence::Evidence;
use crate::values::knowledge::{ARRAYS, NameHint};
use crate::values::plan::Goal;
use crate::values::weights::array as weight;
use crate::values::{Builder, Kind, ValueSpec};

pub struct Arrays;

impl ValueSource for Arrays {
    fn origin(&self) -> Origin {
        Origin::Inferred
    }

    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate> {
        let is_installed = |kind: Kind| spec.plan.facts.installed.members.contains_key(kind.class_name());
        let offered = Kind::TABLES.into_iter().filter(|&kind| is_installed(kind) && fits(spec, kind));
        let score = |kind| evidence.score(kind, prior(spec, kind) + signs(spec, kind));
        offered.map(|kind| Candidate { source: &Self, kind, score: score(kind) }).collect()
    }

    fn build<'a>(&self, builder: &mut Builder<'a>, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        builder.table(kind, spec, nth)
    }
}

fn fits(spec: &ValueSpec, kind: Kind) -> bool {
    let is_refused = |usage: &Use| {
        use Use::*;
        matches!(
            usage,
            Class | Caught | Annotation | Decorator | Async | Imported(_) | Raised | Hashed | Tested | Advanced
        ) || (kind == Kind::Array && matches!(usage, Keywords | ItemSet(Operand::Literal(Literal::Str(_)))))
    };
    let rules_out =
        |goal: &Goal| matches!(goal, Goal::NotInstanceOf(Operand::Library(class)) if class == kind.class_name());
    let bears = |(step, under): &(&Step, ValueSpec)| match step {
        // Any attribute of a DataFrame may be a column.
        Step::Attribute(name) => {
            spec.is_member(kind.class_name(), name) || (kind == Kind::Frame && under.called().is_empty())
        }
        Step::Item(key) => kind != Kind::Array || key.ty() != Type::Str,
        Step::Through(function) => {
            matches!(*function, "len" | "abs" | "str" | "repr")
                || function.contains("frame.")
                || function.contains("array.")
        }
        Step::Slice(..) | Step::Each | Step::Operator { .. } => true,
        _ => false,
    };
    !spec.uses().any(is_refused) && !spec.goals().any(rules_out) && spec.branches().iter().all(bears)
}

/// In code about arrays, a variable that nothing else explains is likelier an array than a number or a list.
fn prior(spec: &ValueSpec, kind: Kind) -> f64 {
    let is_variable = matches!(spec.step(), Some(Step::Root(Root::Name(_) | Root::Argument { .. })));
    let usual = match kind {
        _ if !is_variable || matches!(spec.name(), "self" | "cls") => return weight::NOT_A_VARIABLE,
        Kind::Array if spec.plan.facts.installed.members.contains_key(FRAME) => weight::VARIABLE_AMONG_FRAMES,
        Kind::Series => weight::VARIABLE_AS_SERIES,
        _ => weight::VARIABLE,
    };
    let is_plural = match spec.name_hint() {
        Some(NameHint::Many(_)) => !python::words(spec.name()).iter().any(|word| ARRAYS.list_words.contains(word)),
        Some(NameHint::One(hint)) => *hint.ty.origin() == Type::List,
        None => false,
    };
    let is_for_arrays = |step: &Step| matches!(step, Step::Operator { .. } | Step::Item(_) | Step::Slice(..));
    let bonuses = [
        is_plural.then_some(weight::PLURAL_NAME),
        (kind == Kind::Array && spec.steps().any(is_for_arrays)).then_some(weight::INDEXED_OR_COMPUTED_WITH),
    ];
    bonuses.into_iter().flatten().fold(usual, |sum, bonus| sum + bonus)
}

/// What gives one of these classes away, where no builtin type would.
fn signs(spec: &ValueSpec, kind: Kind) -> f64 {
    let class = kind.class_name();
    let is_telling = |word: &String| ARRAYS.classes[class].words.contains(word);
    let is_named = python::words(spec.name()).iter().any(is_telling);
    let labels =
        spec.uses().filter_map(|usage| if let Use::Labelled(text) = usage { Some(text.as_str()) } else { None });
    let is_labelled = labels.flat_map(python::words).any(|word| word.len() > 3 && is_telling(&word));

    let is_builtin = |name: &str| {
        [Type::Str, Type::List, Type::Dict, Type::Set, Type::Int]
            .iter()
            .any(|ty| library::attribute(ty, name).is_some())
    };
    let attributes = spec.attribute_names();
    let has_own_member = attributes.iter().any(|name| spec.is_member(class, name) && !is_builtin(name));
    let has_other_member = attributes.iter().any(|name| !spec.is_member(class, name));
    let is_for_series = |name: &&str| spec.is_member(SERIES, name) && !spec.is_member(FRAME, name);

    let read = spec.steps().filter_map(|step| if let Step::Item(key) = step { Some(key) } else { None });
    let assigned = spec.uses().filter_map(|usage| if let Use::ItemSet(key) = usage { Some(key) } else { None });
    let keys = read.chain(assigned).filter_map(|key| match (key.ty(), kind) {
        (Type::Tuple, Kind::Array) | (Type::List, Kind::Frame) => Some(weight::SEVERAL_KEYS),
        (Type::Str, Kind::Frame) | (Type::Bool, _) => Some(weight::LABEL_OR_MASK_KEY),
        _ => None,
    });
    let signs = [
        is_named.then_some(weight::NAME),
        is_labelled.then_some(weight::LABEL),
        // An object with fields of all sorts is no table for having a `size` among them.
        (has_own_member && (!has_other_member || is_named)).then_some(weight::OWN_MEMBER),
        (has_other_member && !is_named).then_some(weight::OTHER_MEMBER),
        (kind == Kind::Frame && attributes.iter().any(is_for_series)).then_some(weight::MEMBER_OF_SERIES_ONLY),
        keys.reduce(f64::max),
    ];
    signs.into_iter().flatten().sum()
}
