//! Makes a plan concrete: for each place, the simplest real value that bears its uses and meets its goals.
//!
//! A [`ValueSpec`] is all that is done to one value and wanted of it. Each of the `sources` offers candidates for it,
//! scored by the `evidence`, and the best is built. The values inside that one are chosen in the same way.

mod array_shapes;
mod arrays;
mod clock;
mod collections;
mod command_line;
mod declared;
pub mod draw;
mod driver;
mod evidence;
mod files;
mod fit;
mod folders;
mod formats;
mod inputs;
mod instances;
mod kind;
mod knowledge;
mod machine;
mod markup;
mod matches;
mod numbers;
mod open_ends;
pub mod plan;
mod regex;
mod sources;
mod spec;
mod stand_ins;
mod text;
mod tolerance;
mod weights;
mod world;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

pub use driver::driver_call;
pub use inputs::{Input, Inputs};
pub use kind::{Cell, Kind};
pub use open_ends::{Contact, EndId, Filled, OpenEnd, OpenEnds, Rest, Shape, Text};
pub use sources::is_harmless;
pub use spec::ValueSpec;
pub use world::real_name;

use crate::analysis::library;
use crate::analysis::{Operand, PlaceId, Step};
use crate::context::{Context, Value, Writer};
use crate::python::{self, Literal};

use knowledge::KNOWLEDGE;
use plan::{Goal, Plan};

/// Python's parser gives up at 200 levels of brackets, and a reader long before.
const MAX_NESTING: usize = 40;

pub struct Built {
    pub context: Context,
    /// What each place became. The places inside real values, such as `text.upper()`, are not here.
    pub kinds: HashMap<PlaceId, Kind>,
}

/// `taken` are the snippet's own names, which the context may not use for anything else.
pub fn build(plan: &Plan, taken: &BTreeSet<String>) -> Built {
    Builder::new(plan).finish(taken)
}

/// A context whose stand-ins report what is asked of them instead of failing; see the guest's `observe` module.
pub fn build_probe(plan: &Plan, taken: &BTreeSet<String>) -> Context {
    Builder { probing: true, ..Builder::new(plan) }.finish(taken).context
}

struct Builder<'a> {
    plan: &'a Plan,
    probing: bool,
    /// The places that goals want equal to each place.
    equals: HashMap<PlaceId, Vec<PlaceId>>,
    /// By place and by which of its several values, where it is an element.
    values: HashMap<(PlaceId, usize), Value>,
    kinds: HashMap<PlaceId, Kind>,
    /// Whether some places are wanted in ways that no one value can be. That is slow to tell, and asked for each part.
    contradictions: RefCell<HashMap<Vec<PlaceId>, bool>>,
    /// The places being built, since a value cannot contain itself.
    in_progress: Vec<PlaceId>,
    nesting: usize,
    /// Set inside a value that is to be serialised, which no stand-in can be.
    data_only: bool,
    writer: Writer,
}

impl<'a> Builder<'a> {
    fn new(plan: &'a Plan) -> Self {
        let mut equals: HashMap<PlaceId, Vec<PlaceId>> = HashMap::new();
        for (&place, goals) in &plan.goals {
            for goal in goals {
                if let Goal::Is(Operand::Place(other)) = *goal {
                    equals.entry(place).or_default().push(other);
                    equals.entry(other).or_default().push(place);
                }
            }
        }
        let (values, kinds, in_progress, writer) = Default::default();
        Self {
            contradictions: RefCell::default(),
            plan,
            probing: false,
            equals,
            values,
            kinds,
            in_progress,
            nesting: 0,
            data_only: false,
            writer,
        }
    }

    fn finish(mut self, taken: &BTreeSet<String>) -> Built {
        self.world();
        self.driver();
        // A real library's own name is not a variable.
        let taken = taken - &self.plan.facts.installed.modules;
        Built { context: self.writer.finish(&taken), kinds: self.kinds }
    }

    fn spec(&self, id: PlaceId) -> ValueSpec<'a> {
        ValueSpec::new(self.plan, vec![id])
    }

    /// A place together with those that differ only in which call of the same function they come from.
    fn with_other_calls(&self, id: PlaceId) -> ValueSpec<'a> {
        let place = &self.plan.facts.places[id];
        let Some(parent) = place.parent else { return self.spec(id) };
        let parent = self.with_other_calls(parent);
        match &place.step {
            Step::Call { .. } if self.is_contradictory(&parent.called()) || parent.name() == "get" => self.spec(id),
            Step::Call { .. } => self.spec(id).and(&parent.called()),
            step => self.spec(id).and(&parent.via(|own| own == step)),
        }
    }

    fn is_contradictory(&self, spec: &ValueSpec<'a>) -> bool {
        *self.contradictions.borrow_mut().entry(spec.ids.to_vec()).or_insert_with(|| spec.is_contradictory())
    }

    fn with_equals(&self, spec: &ValueSpec<'a>) -> ValueSpec<'a> {
        let (mut all, mut next) = (spec.clone(), 0);
        while let Some(id) = all.ids.get(next) {
            for &other in self.equals.get(id).into_iter().flatten() {
                // A value cannot equal a part of itself, and what real code computes cannot be set.
                if !all.ids.iter().any(|&own| self.spec(other).leads_to(own))
                    && !all.leads_to(other)
                    && !self.in_progress.contains(&other)
                {
                    all = all.and(&self.with_other_calls(other));
                }
            }
            next += 1;
        }
        all
    }

    /// The value for a spec; the `nth` of several, where it is an element.
    fn value(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let spec = self.with_equals(spec);
        let keys: Vec<_> = spec.ids.iter().map(|&id| (id, if spec.is_repeated(id) { nth } else { 0 })).collect();
        if let Some(value) = keys.iter().find_map(|key| self.values.get(key)) {
            return value.clone();
        }
        if self.nesting > MAX_NESTING || spec.ids.iter().any(|id| self.in_progress.contains(id)) {
            return Literal::None.into();
        }
        let candidate = if self.data_only { spec.best_data_candidate() } else { spec.best_candidate() };
        let (kind, outer) = (candidate.kind, self.in_progress.len());
        self.in_progress.extend(&spec.ids);
        self.nesting += 1;
        let mut value = match self.fixed(&spec, kind) {
            Some(value) if value.literal().is_some() => value.declared_as(spec.declared()),
            fixed => fixed.unwrap_or_else(|| candidate.build(self, &spec, nth)),
        };
        self.nesting -= 1;
        self.in_progress.truncate(outer);
        let is_watched = self.probing && !self.data_only && (kind == Kind::Object || spec.is_opaque());
        if let (true, Some(id)) = (is_watched, spec.ids.first()) {
            value = Value::template("__probe__($0, $1)", &[Literal::Int(id.0.into()).into(), value]);
        }
        self.kinds.extend(spec.ids.iter().map(|&id| (id, kind)));
        self.values.extend(keys.into_iter().map(|key| (key, value.clone())));
        value
    }

    /// A value of builtin types alone, to put in a file or a text.
    fn data(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let outer = std::mem::replace(&mut self.data_only, true);
        let value = self.value(spec, nth);
        self.data_only = outer;
        value
    }

    /// The value, where a goal names it outright.
    fn fixed(&mut self, spec: &ValueSpec<'a>, kind: Kind) -> Option<Value> {
        spec.goals().find_map(|goal| match goal {
            Goal::Is(Operand::Place(_)) => None,
            // Its source writes the constant in the declared type: `0.0`, `Decimal('0')`.
            Goal::Is(Operand::Literal(Literal::Int(_) | Literal::Float(_)))
                if matches!(kind, Kind::Instance | Kind::Float) =>
            {
                None
            }
            Goal::InstanceOf(_) if kind == Kind::Instance || !spec.readings().is_empty() => None,
            Goal::Is(operand) => self.operand(operand, 0),
            Goal::InstanceOf(class @ Operand::Own(_)) => Some(self.operand(class, 0)?.within("$0.__new__($0)")),
            Goal::InstanceOf(class @ Operand::Library(name)) if library::is_subclass(name, "BaseException") => {
                Some(self.error(class))
            }
            Goal::InstanceOf(class @ Operand::Library(name)) if Kind::of_class(name).is_none() => {
                if self.plan.facts.installed.split(name).is_some() {
                    return Some(self.operand(class, 0)?.within("$0.__new__($0)"));
                }
                Some(self.operand(class, 0)?.within("$0()"))
            }
            _ => None,
        })
    }

    fn operand(&mut self, operand: &Operand, nth: usize) -> Option<Value> {
        match operand {
            Operand::Literal(literal) => Some(literal.clone().into()),
            Operand::Place(id) if self.in_progress.contains(id) => None,
            Operand::Place(id) => Some(self.value(&self.with_other_calls(*id), nth)),
            Operand::Library(name) => Some(self.library_value(name)),
            Operand::Own(name) => Some(Value::dotted(name)),
            Operand::Typed(_) => None,
        }
    }

    /// An instance of an exception class.
    fn error(&mut self, class: &Operand) -> Value {
        let name = if let Operand::Library(name) = class { python::last_name(name) } else { "" };
        let call = KNOWLEDGE.errors.get(name).map_or("$0('failed')", String::as_str);
        self.operand(class, 0).unwrap_or_else(|| Value::code("Exception")).within(call)
    }

    fn library_value(&self, name: &str) -> Value {
        match self.plan.facts.split_module(name) {
            ("", builtin) => Value::dotted(builtin),
            (module, rest) => Value::need(module).attribute(rest),
        }
    }
}
