//! Makes a plan concrete: for each place, the simplest real value that bears its uses and meets its goals.

mod collections;
mod driver;
mod files;
mod fit;
mod formats;
mod kinds;
mod knowledge;
mod markup;
mod numbers;
mod open_ends;
pub mod plan;
mod regex;
mod shape;
mod stand_ins;
mod table_shapes;
mod tables;
mod text;
mod world;

use std::collections::{BTreeSet, HashMap};

pub use driver::driver_call;
pub use kinds::Kind;
pub use open_ends::{OpenEnd, open_ends};
pub use shape::ValueSpec;
pub use tables::Cell;

use crate::analysis::library;
use crate::analysis::{Operand, PlaceId, Step, Use};
use crate::context::{Context, Value, Writer};
use crate::python::Literal;
use crate::types::Type;
use knowledge::KNOWLEDGE;
use plan::{Goal, Plan};

/// Python's parser gives up at 200 levels of brackets, and a reader long before.
const MAX_NESTING: usize = 40;

pub struct Built {
    pub context: Context,
    /// What each place became. The places inside real values, such as `text.upper()`, are not here.
    pub kinds: HashMap<PlaceId, Kind>,
}

/// With `probing`, stand-ins report what is asked of them instead of failing; see the guest's `probe` module.
pub fn build(plan: &Plan, taken: &BTreeSet<String>, probing: bool) -> Built {
    let mut equals: HashMap<PlaceId, Vec<PlaceId>> = HashMap::new();
    for (&place, goals) in &plan.goals {
        for goal in goals {
            if let Goal::Is(Operand::Place(other)) = *goal {
                equals.entry(place).or_default().push(other);
                equals.entry(other).or_default().push(place);
            }
        }
    }
    let (values, kinds, open, writer) = Default::default();
    let mut builder = Builder { plan, probing, equals, values, kinds, open, nesting: 0, data_only: false, writer };
    builder.world();
    builder.driver();
    // A real library's own name is not a variable.
    let taken = taken - &plan.facts.installed.modules;
    Built { context: builder.writer.finish(&taken), kinds: builder.kinds }
}

struct Builder<'a> {
    plan: &'a Plan,
    probing: bool,
    equals: HashMap<PlaceId, Vec<PlaceId>>,
    /// By place and by which of its several values, where it is an element.
    values: HashMap<(PlaceId, usize), Value>,
    kinds: HashMap<PlaceId, Kind>,
    /// The places being built, since a value cannot contain itself.
    open: Vec<PlaceId>,
    nesting: usize,
    /// Set inside a value that is to be serialised, which no stand-in can be.
    data_only: bool,
    writer: Writer,
}

impl<'a> Builder<'a> {
    fn shape(&self, id: PlaceId) -> ValueSpec<'a> {
        ValueSpec::new(self.plan, vec![id])
    }

    /// A place with its twins: those that differ only in which call of the same function they come from.
    fn with_twins(&self, id: PlaceId) -> ValueSpec<'a> {
        let place = &self.plan.facts.places[id];
        let Some(parent) = place.parent else { return self.shape(id) };
        let parent = self.with_twins(parent);
        match &place.step {
            Step::Call { .. } if parent.called().is_torn() || parent.name() == "get" => self.shape(id),
            Step::Call { .. } => self.shape(id).and(&parent.called()),
            step => self.shape(id).and(&parent.via(|own| own == step)),
        }
    }

    fn with_equals(&self, shape: &ValueSpec<'a>) -> ValueSpec<'a> {
        let (mut all, mut next) = (shape.clone(), 0);
        while let Some(id) = all.ids.get(next) {
            for &other in self.equals.get(id).into_iter().flatten() {
                // A value cannot equal a part of itself, and what real code computes cannot be set.
                if !all.ids.iter().any(|&own| self.shape(other).leads_to(own))
                    && !all.leads_to(other)
                    && !self.open.contains(&other)
                {
                    all = all.and(&self.with_twins(other));
                }
            }
            next += 1;
        }
        all
    }

    /// The value for a shape; the `nth` of several, where it is an element.
    fn value(&mut self, shape: &ValueSpec<'a>, nth: usize) -> Value {
        let shape = self.with_equals(shape);
        let keys: Vec<_> = shape.ids.iter().map(|&id| (id, if shape.is_generic(id) { nth } else { 0 })).collect();
        if let Some(value) = keys.iter().find_map(|key| self.values.get(key)) {
            return value.clone();
        }
        if self.nesting > MAX_NESTING || shape.ids.iter().any(|id| self.open.contains(id)) {
            return Literal::None.into();
        }
        let (kind, opened) = (if self.data_only { shape.data_kind() } else { shape.kind() }, self.open.len());
        self.open.extend(&shape.ids);
        self.nesting += 1;
        let mut value = self.fixed(&shape).unwrap_or_else(|| self.of_kind(kind, &shape, nth));
        self.nesting -= 1;
        self.open.truncate(opened);
        if let (true, Some(id)) = (self.probing && (kind == Kind::Object || shape.is_opaque()), shape.ids.first()) {
            value = Value::template("__probe__($0, $1)", &[Literal::Int(id.0.into()).into(), value]);
        }
        self.kinds.extend(shape.ids.iter().map(|&id| (id, kind)));
        self.values.extend(keys.into_iter().map(|key| (key, value.clone())));
        value
    }

    /// A value of builtin types alone, to put in a file or a text.
    fn data(&mut self, shape: &ValueSpec<'a>, nth: usize) -> Value {
        let outer = std::mem::replace(&mut self.data_only, true);
        let value = self.value(shape, nth);
        self.data_only = outer;
        value
    }

    /// The value, where a goal names it outright.
    fn fixed(&mut self, shape: &ValueSpec<'a>) -> Option<Value> {
        shape.goals().find_map(|goal| match goal {
            Goal::Is(Operand::Place(_)) => None,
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

    fn of_kind(&mut self, kind: Kind, shape: &ValueSpec<'a>, nth: usize) -> Value {
        match kind {
            Kind::None => Literal::None.into(),
            Kind::Bool => Literal::Bool(shape.admits(&Literal::Bool(true))).into(),
            Kind::Int | Kind::Float => self.number(shape, nth, kind == Kind::Float).into(),
            Kind::Str => self.string(shape, nth),
            Kind::Bytes => self.bytes(shape, nth),
            Kind::List => self.list(shape, nth),
            Kind::Tuple => Value::tuple(self.elements(shape, nth)),
            Kind::Set => self.set(shape, nth),
            Kind::Iterator => self.list(shape, nth).within("iter($0)"),
            Kind::Dict | Kind::DefaultDict => self.dictionary(shape, nth, kind == Kind::DefaultDict),
            Kind::Sample(index) => {
                let sample = &KNOWLEDGE.samples[index];
                let content = match sample.ty {
                    Type::STRING_IO => self.content(shape, false),
                    Type::BYTES_IO => self.content(shape, true),
                    Type::PATH => self.path_of(shape),
                    Type::DEQUE => self.list(shape, nth),
                    _ => Literal::None.into(),
                };
                content.within(&sample.code)
            }
            Kind::Array | Kind::Series | Kind::Frame => self.table(kind, shape, nth),
            Kind::Assertion => Value::code("${unittest}.TestCase()").attribute(shape.name()),
            Kind::Function => self.function(shape, nth),
            Kind::Manager => match shape.via(|step| *step == Step::Enter) {
                entered if entered.used(&Use::Discarded) && entered.is_opaque() => {
                    Value::code("${contextlib}.nullcontext()")
                }
                entered => stand_ins::manager(self.value(&entered, nth)),
            },
            Kind::Awaitable => stand_ins::awaitable(self.value(&shape.via(|step| *step == Step::Await), nth)),
            Kind::Class => self.class(shape, nth),
            Kind::Object => self.object(shape, nth),
        }
    }

    fn operand(&mut self, operand: &Operand, nth: usize) -> Option<Value> {
        match operand {
            Operand::Literal(literal) => Some(literal.clone().into()),
            Operand::Place(id) if self.open.contains(id) => None,
            Operand::Place(id) => Some(self.value(&self.with_twins(*id), nth)),
            Operand::Library(name) => Some(self.library_value(name)),
            Operand::Own(name) => Some(Value::dotted(name)),
            Operand::Typed(_) => None,
        }
    }

    /// An instance of an exception class.
    fn error(&mut self, class: &Operand) -> Value {
        let name = if let Operand::Library(name) = class { name.rsplit('.').next().unwrap_or(name) } else { "" };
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
