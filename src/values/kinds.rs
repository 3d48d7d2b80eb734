//! Which kinds of value would bear a spec's uses, and which of those is most believable.

use super::spec::ValueSpec;
use crate::analysis::library;
use crate::analysis::{Operand, Root, Step, Use, third_party};
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::{KNOWLEDGE, NameHint};
use crate::values::plan::Goal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    None,
    Bool,
    Int,
    Float,
    Str,
    Bytes,
    List,
    Tuple,
    Set,
    Dict,
    /// A dictionary for keys that are computed as the snippet runs.
    DefaultDict,
    Iterator,
    /// A real object, by its index among the samples.
    Sample(usize),
    /// numpy's, and pandas's two.
    Array,
    Series,
    Frame,
    /// One of `unittest`'s own assertion helpers.
    Assertion,
    Function,
    Manager,
    Awaitable,
    Class,
    Object,
}

/// The builtin kinds, and how likely each is when nothing speaks for it.
const PLAIN: [(Kind, f64); 12] = [
    (Kind::Str, 1.0),
    (Kind::List, 0.95),
    (Kind::Int, 0.9),
    (Kind::Dict, 0.85),
    (Kind::Set, 0.7),
    (Kind::Bytes, 0.6),
    (Kind::Iterator, 0.55),
    (Kind::Tuple, 0.4),
    (Kind::Float, 0.3),
    (Kind::Bool, 0.2),
    (Kind::DefaultDict, 0.1),
    (Kind::None, -2.0),
];
/// Stand-ins come after the builtins that fit, and before real objects that nothing points to.
const STAND_IN: f64 = 0.5;
const SAMPLE: f64 = -1.0;

impl Kind {
    /// The kind that serves as a value of this type, if any does.
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty.origin() {
            Type::None => Self::None,
            Type::Bool => Self::Bool,
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::Str | Type::FilePath => Self::Str,
            Type::Bytes => Self::Bytes,
            Type::List | Type::Iterable => Self::List,
            Type::Tuple => Self::Tuple,
            Type::Set => Self::Set,
            Type::Dict => Self::Dict,
            Type::Iterator => Self::Iterator,
            Type::Callable => Self::Function,
            Type::File => return Self::of(&Type::STRING_IO),
            Type::Library(class) => return Self::of_class(class),
            _ => return None,
        })
    }

    /// The same for a real class, by any of its dotted names: `int`, `io.StringIO`, `collections.abc.Mapping`.
    pub fn of_class(name: &str) -> Option<Self> {
        let last = name.rsplit('.').next().unwrap_or(name);
        if let Some(ty) = KNOWLEDGE.abstract_types.get(last).or(Type::builtin(name).as_ref()) {
            return Self::of(ty);
        }
        if name == "object" {
            return Some(Self::Object);
        }
        let samples = || (0..KNOWLEDGE.samples.len()).map(Self::Sample);
        let exact = Self::TABLES.into_iter().chain(samples()).find(|kind| kind.class_name() == name);
        exact.or_else(|| samples().find(|sample| library::is_subclass(sample.class_name(), name)))
    }

    /// Unknown for what is made up, and for an assertion helper.
    pub fn ty(self) -> &'static Type {
        match self {
            Self::None => &Type::None,
            Self::Bool => &Type::Bool,
            Self::Int => &Type::Int,
            Self::Float => &Type::Float,
            Self::Str => &Type::Str,
            Self::Bytes => &Type::Bytes,
            Self::List => &Type::List,
            Self::Tuple => &Type::Tuple,
            Self::Set => &Type::Set,
            Self::Dict | Self::DefaultDict => &Type::Dict,
            Self::Iterator => &Type::Iterator,
            Self::Sample(index) => &KNOWLEDGE.samples[index].ty,
            Self::Array => &Type::Library(third_party::ARRAY),
            Self::Series => &Type::Library(third_party::SERIES),
            Self::Frame => &Type::Library(third_party::FRAME),
            Self::Assertion | Self::Function | Self::Manager | Self::Awaitable | Self::Class | Self::Object => {
                &Type::Unknown
            }
        }
    }

    /// The dotted name of its type, which is empty if that is no class.
    pub fn class_name(self) -> &'static str {
        self.ty().class_name().unwrap_or_default()
    }

    /// Whether JSON and pickle can hold it.
    pub fn is_data(self) -> bool {
        use Kind::*;
        matches!(self, None | Bool | Int | Float | Str | List | Tuple | Dict)
    }

    /// Whether Python has a literal or a display for it.
    pub fn is_builtin(self) -> bool {
        self.is_data() || matches!(self, Self::Bytes | Self::Set)
    }

    pub fn is_stand_in(self) -> bool {
        matches!(self, Self::Function | Self::Manager | Self::Awaitable | Self::Class | Self::Object)
    }
}

impl ValueSpec<'_> {
    pub fn kind(&self) -> Kind {
        let forced = self.goals().find_map(|goal| match goal {
            Goal::Kind(kind) => Some(*kind),
            Goal::InstanceOf(Operand::Library(class)) if class == "type" => Some(Kind::Class),
            Goal::InstanceOf(Operand::Library(class)) => Kind::of_class(class),
            Goal::InstanceOf(Operand::Place(_)) => Some(Kind::Object),
            Goal::SubclassOf(_) => Some(Kind::Class),
            _ => None,
        });
        forced.unwrap_or_else(|| self.kinds()[0])
    }

    pub fn data_kind(&self) -> Kind {
        let fallback = if self.is_opaque() { Kind::Str } else { Kind::Dict };
        std::iter::once(self.kind()).chain(self.kinds()).find(|kind| kind.is_data()).unwrap_or(fallback)
    }

    /// The kinds that fit, best first. An object always does.
    pub fn kinds(&self) -> Vec<Kind> {
        let evidence = self.evidence();
        let attributes: Vec<&str> = self.attribute_names();
        let plain = PLAIN.into_iter();
        let samples = KNOWLEDGE.samples.iter().enumerate().map(|(index, sample)| {
            let given_away = sample.signs.split(' ').any(|sign| attributes.contains(&sign));
            (Kind::Sample(index), if given_away { 4.0 } else { SAMPLE })
        });
        let score = |(kind, prior): (Kind, f64)| {
            (kind, prior + evidence.iter().filter(|(own, _)| *own == kind).map(|(_, weight)| weight).sum::<f64>())
        };
        let refused = |kind: Kind| {
            self.goals().any(|goal| match goal {
                Goal::NotInstanceOf(Operand::Library(class)) => Kind::of_class(class) == Some(kind),
                Goal::Falsy => matches!(kind, Kind::Sample(_) | Kind::Iterator) && *kind.ty() != Type::DEQUE,
                _ => false,
            })
        };
        let real = plain
            .chain(samples)
            .map(score)
            .filter(|&(kind, score)| score > 0.0 && !refused(kind) && self.fits(kind.ty()));
        let mut ranked: Vec<_> = real.chain(self.tables().into_iter().chain(self.stand_ins()).map(score)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().map(|(kind, _)| kind).collect()
    }

    /// Whether the real code that the value is passed to would take this kind.
    pub fn is_accepted_as(&self, kind: Kind) -> bool {
        self.uses().all(|usage| match usage {
            Use::Needs(Type::Float) => matches!(kind, Kind::Int | Kind::Float),
            Use::Needs(ty) => Kind::of(ty).is_none_or(|needed| needed == kind),
            _ => true,
        })
    }

    pub fn attribute_names(&self) -> Vec<&str> {
        let steps = self.branches().into_iter().map(|(step, _)| step);
        steps.filter_map(|step| if let Step::Attribute(name) = step { Some(name.as_str()) } else { None }).collect()
    }

    /// Whether nothing at all is asked of the value.
    pub fn is_opaque(&self) -> bool {
        let idle = |usage: &Use| {
            matches!(
                usage,
                Use::Named(_)
                    | Use::Labelled(_)
                    | Use::Discarded
                    | Use::Parameter(_)
                    | Use::Passed { .. }
                    | Use::Column(_)
                    | Use::Axes(_)
            )
        };
        self.uses().all(idle) && self.branches().is_empty() && self.goals().next().is_none()
    }

    fn stand_ins(&self) -> Vec<(Kind, f64)> {
        let steps: Vec<&Step> = self.branches().into_iter().map(|(step, _)| step).collect();
        let bare = !self
            .uses()
            .any(|usage| matches!(usage, Use::ItemSet(_) | Use::Searched(_) | Use::Ordered | Use::Imported(_)));
        let only = |wanted: fn(&Step) -> bool| bare && !steps.is_empty() && steps.iter().all(|step| wanted(step));
        let name = self.name().trim_start_matches('_');
        let titled = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase) && self.is_named();
        let (results, mut kinds) = (self.called(), vec![(Kind::Object, STAND_IN)]);

        let must_be_class = self.uses().any(|usage| matches!(usage, Use::Class | Use::Caught | Use::Annotation))
            || (titled && (self.used(&Use::Raised) || results.used(&Use::Raised)));
        let makes_objects =
            || results.goals().next().is_none() && (results.is_opaque() || results.kind() == Kind::Object);
        if must_be_class {
            kinds.push((Kind::Class, 20.0));
        } else if titled
            && !self.used(&Use::Decorator)
            && !results.used(&Use::Decorator)
            && (!results.is_empty() || (steps.is_empty() && !name.ends_with(|last: char| last.is_ascii_digit())))
        {
            kinds.push((Kind::Class, if makes_objects() { 5.0 } else { 0.1 }));
        }
        if only(|step| matches!(step, Step::Call { .. })) || (bare && steps.is_empty()) {
            kinds.push((Kind::Function, if steps.is_empty() { 0.0 } else { 4.0 }));
            // The helpers that expect an exception would fail a block whose stand-ins raise none.
            let checks =
                name.starts_with("assert") && !["Raises", "Warns", "Logs"].iter().any(|word| name.contains(word));
            if checks
                && matches!(self.step(), Some(Step::Attribute(_)))
                && library::member("unittest.case.TestCase", name).is_some()
            {
                kinds.push((Kind::Assertion, 6.0));
            }
        }
        if only(|step| *step == Step::Enter) && !self.used(&Use::AttributeSet) {
            kinds.push((Kind::Manager, 3.0));
        }
        if only(|step| *step == Step::Await) {
            kinds.push((Kind::Awaitable, 20.0));
        }
        kinds
    }

    fn is_named(&self) -> bool {
        matches!(self.step(), Some(Step::Root(_) | Step::Attribute(_)))
    }

    /// What speaks for each kind, and how strongly.
    fn evidence(&self) -> Vec<(Kind, f64)> {
        let mut evidence: Vec<(Kind, f64)> = Vec::new();
        let mut add = |ty: &Type, weight: f64| {
            if let Some(kind) = Kind::of(ty).filter(|kind| !evidence.contains(&(*kind, weight))) {
                evidence.push((kind, weight));
            }
        };
        match self.name_hint() {
            Some(NameHint::One(hint)) => add(&hint.ty, if hint.weak { 0.3 } else { 3.0 }),
            Some(NameHint::Many(_)) => add(&Type::List, 2.5),
            None => {}
        }
        let strong = matches!(self.name_hint(), Some(NameHint::One(hint)) if !hint.weak);
        let leaf = self.branches().is_empty();
        for usage in self.uses() {
            match usage {
                Use::Needs(Type::Float) => {
                    add(&Type::Float, 8.0);
                    add(&Type::Int, 7.0);
                }
                Use::Needs(ty) => add(ty, 8.0),
                Use::Like(ty) => add(ty, 4.0),
                Use::Tested
                    if leaf && self.uses().all(|usage| matches!(usage, Use::Tested | Use::Named(_))) && !strong =>
                {
                    add(&Type::Bool, 3.4)
                }
                Use::Ordered | Use::Key => add(&Type::Int, 1.4),
                Use::Unpacked(_) => add(&Type::Tuple, 3.2),
                Use::Keywords => add(&Type::Dict, 4.0),
                Use::ItemSet(key) if key.ty() == Type::Str => add(&Type::Dict, 4.0),
                Use::Searched(_) => add(&Type::List, 0.5),
                Use::Advanced => add(&Type::Iterator, 4.0),
                Use::Raised => add(&Type::EXCEPTION, 8.0),
                Use::Decorator => add(&Type::Callable, 8.0),
                Use::Imported(_) => add(&Type::OBJECT, 30.0),
                _ => {}
            }
        }
        for goal in self.goals() {
            match goal {
                Goal::Above(..) | Goal::Below(..) => add(&Type::Int, 5.0),
                Goal::Is(Operand::Literal(literal)) | Goal::IsNot(Operand::Literal(literal))
                    if *literal != Literal::None =>
                {
                    add(&Type::of(literal), 1.0)
                }
                _ => {}
            }
        }
        for (step, under) in self.branches() {
            match step {
                Step::Operator { name: "add", other: Operand::Place(other), .. } => {
                    if let Some(NameHint::One(hint)) = self.of(*other).name_hint() {
                        add(&hint.ty, 1.0);
                    }
                    add(&Type::Int, 0.6);
                    under.evidence().into_iter().for_each(|(kind, weight)| add(kind.ty(), weight / 2.0));
                }
                Step::Operator { name: "add" | "sub" | "and" | "or", other, .. } if !other.ty().is_unknown() => {
                    let other = other.ty();
                    add(if other == Type::TIMEDELTA { &Type::DATETIME } else { &other }, 4.0);
                    if matches!(other, Type::DATE | Type::DATETIME) {
                        add(&Type::TIMEDELTA, 4.5);
                    }
                }
                Step::Operator { other, .. }
                    if other.ty().class_name().and_then(third_party::table_class).is_some() =>
                {
                    add(&other.ty(), 3.0);
                    add(&Type::Int, 2.0);
                }
                Step::Operator { .. } => add(&Type::Int, 2.0),
                Step::Item(Operand::Place(key)) if !self.of(*key).is_number() => add(&Type::Dict, 2.0),
                Step::Each | Step::Item(_) | Step::Slice(..) | Step::Through("len") => add(&Type::List, 0.5),
                Step::Through("json.load" | "csv.reader" | "csv.DictReader") => add(&Type::STRING_IO, 8.0),
                Step::Through("pickle.load") => add(&Type::BYTES_IO, 8.0),
                Step::Through("pickle.loads") => add(&Type::Bytes, 8.0),
                Step::Through("int" | "float" | "abs" | "round") => add(&Type::Int, 1.0),
                Step::Attribute(name)
                    if name == "pop" && under.called().keyed().iter().any(|(key, _)| key.ty() == Type::Str) =>
                {
                    add(&Type::Dict, 4.0)
                }
                Step::Attribute(name) if matches!(name.as_str(), "decode" | "hex") => add(&Type::Bytes, 4.0),
                _ => {}
            }
        }
        if self.used(&Use::Discarded) && self.is_opaque() && !self.uses().any(|usage| matches!(usage, Use::Named(_))) {
            add(&Type::None, 10.0);
        }
        match self.step() {
            Some(Step::Operator { .. }) => add(&Type::Int, 0.6),
            Some(Step::Root(Root::Name(name))) if name == "self" || name == "cls" => add(&Type::OBJECT, 10.0),
            _ => {}
        }
        evidence
    }

    fn is_number(&self) -> bool {
        let numeric = |ty: &Type| matches!(ty, Type::Int | Type::Float);
        matches!(self.step(), Some(Step::Operator { .. } | Step::Through("len" | "int")))
            || matches!(self.name_hint(), Some(NameHint::One(hint)) if numeric(&hint.ty))
            || self.uses().any(|usage| matches!(usage, Use::Needs(ty) | Use::Like(ty) if numeric(ty)))
    }
}
