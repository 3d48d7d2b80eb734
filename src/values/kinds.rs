//! Which kinds of value would bear a shape's uses, and which of those is most believable.

use super::shape::ValueSpec;
use crate::analysis::library::{self, Role};
use crate::analysis::{Operand, Root, Step, Use, third_party};
use crate::python::Literal;
use crate::values::knowledge::{KNOWLEDGE, Suggestion};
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

/// The builtin kinds, their types, and how likely each is when nothing speaks for it.
const PLAIN: [(Kind, &str, f64); 12] = [
    (Kind::Str, "str", 1.0),
    (Kind::List, "list", 0.95),
    (Kind::Int, "int", 0.9),
    (Kind::Dict, "dict", 0.85),
    (Kind::Set, "set", 0.7),
    (Kind::Bytes, "bytes", 0.6),
    (Kind::Iterator, "iterator", 0.55),
    (Kind::Tuple, "tuple", 0.4),
    (Kind::Float, "float", 0.3),
    (Kind::Bool, "bool", 0.2),
    (Kind::DefaultDict, "dict", 0.1),
    (Kind::None, "None", -2.0),
];
/// Stand-ins come after the builtins that fit, and before real objects that nothing points to.
const STAND_IN: f64 = 0.5;
const SAMPLE: f64 = -1.0;

impl Kind {
    pub fn of(ty: &str) -> Option<Self> {
        let ty = library::split_type(ty).0;
        if let Some(table) = Self::TABLES.into_iter().find(|table| table.ty() == ty) {
            return Some(table);
        }
        let last = ty.rsplit('.').next().unwrap_or(ty);
        let ty = KNOWLEDGE.abstract_types.get(last).map_or(ty, String::as_str);
        let sample =
            |fits: &dyn Fn(&str) -> bool| KNOWLEDGE.samples.iter().position(|it| fits(&it.ty)).map(Self::Sample);
        match ty {
            "" => None,
            "callable" => Some(Self::Function),
            "object" => Some(Self::Object),
            _ => (PLAIN.iter().find(|(_, own, _)| *own == ty).map(|(kind, ..)| *kind))
                .or_else(|| sample(&|own| own == ty))
                .or_else(|| sample(&|own| library::is_subclass(own, ty))),
        }
    }

    pub fn ty(self) -> &'static str {
        match self {
            Self::Sample(index) => &KNOWLEDGE.samples[index].ty,
            Self::Array => third_party::ARRAY,
            Self::Series => third_party::SERIES,
            Self::Frame => third_party::FRAME,
            _ => PLAIN.iter().find(|(kind, ..)| *kind == self).map_or("", |(_, ty, _)| ty),
        }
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
        self.ty().is_empty() && self != Self::Assertion
    }
}

impl ValueSpec<'_> {
    pub fn kind(&self) -> Kind {
        let forced = self.goals().find_map(|goal| match goal {
            Goal::Kind(kind) => Some(*kind),
            Goal::InstanceOf(Operand::Library(class)) if class == "type" => Some(Kind::Class),
            Goal::InstanceOf(Operand::Library(class)) => Kind::of(class),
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
        let plain = PLAIN.iter().map(|&(kind, _, prior)| (kind, prior));
        let samples = KNOWLEDGE.samples.iter().enumerate().map(|(index, sample)| {
            let given_away = sample.signs.split(' ').any(|sign| attributes.contains(&sign));
            (Kind::Sample(index), if given_away { 4.0 } else { SAMPLE })
        });
        let score = |(kind, prior): (Kind, f64)| {
            (kind, prior + evidence.iter().filter(|(own, _)| *own == kind).map(|(_, weight)| weight).sum::<f64>())
        };
        let refused = |kind: Kind| {
            self.goals().any(|goal| match goal {
                Goal::NotInstanceOf(Operand::Library(class)) => Kind::of(class) == Some(kind),
                Goal::Falsy => matches!(kind, Kind::Sample(_) | Kind::Iterator) && kind.ty() != "collections.deque",
                _ => false,
            })
        };
        let real = plain
            .chain(samples)
            .map(score)
            .filter(|&(kind, score)| score > 0.0 && !refused(kind) && self.fits(kind.ty(), 0));
        let mut ranked: Vec<_> = real.chain(self.tables().into_iter().chain(self.stand_ins()).map(score)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().map(|(kind, _)| kind).collect()
    }

    /// Whether the real code that the value is passed to would take this kind.
    pub fn is_accepted_as(&self, kind: Kind) -> bool {
        self.uses().all(|usage| match usage {
            Use::Needs("float") => matches!(kind, Kind::Int | Kind::Float),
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
        let mut add = |ty: &str, weight: f64| {
            if let Some(kind) = Kind::of(ty).filter(|kind| !evidence.contains(&(*kind, weight))) {
                evidence.push((kind, weight));
            }
        };
        match self.suggestion() {
            Some(Suggestion::One(hint)) => add(&hint.ty, if hint.weak { 0.3 } else { 3.0 }),
            Some(Suggestion::Many(_)) => add("list", 2.5),
            None => {}
        }
        let strong = matches!(self.suggestion(), Some(Suggestion::One(hint)) if !hint.weak);
        let leaf = self.branches().is_empty();
        for usage in self.uses() {
            match usage {
                Use::Needs("float") => {
                    ["float", "int"].into_iter().for_each(|ty| add(ty, if ty == "int" { 7.0 } else { 8.0 }))
                }
                Use::Needs(ty) => add(ty, 8.0),
                Use::Like(ty) => add(ty, 4.0),
                Use::Tested
                    if leaf && self.uses().all(|usage| matches!(usage, Use::Tested | Use::Named(_))) && !strong =>
                {
                    add("bool", 3.4)
                }
                Use::Ordered | Use::Key => add("int", 1.4),
                Use::Unpacked(_) => add("tuple", 3.2),
                Use::Keywords => add("dict", 4.0),
                Use::ItemSet(key) if operand_type(key) == "str" => add("dict", 4.0),
                Use::Searched(_) => add("list", 0.5),
                Use::Advanced => add("iterator", 4.0),
                Use::Raised => add("Exception", 8.0),
                Use::Decorator => add("callable", 8.0),
                Use::Imported(_) => add("object", 30.0),
                _ => {}
            }
        }
        for goal in self.goals() {
            match goal {
                Goal::Above(..) | Goal::Below(..) => add("int", 5.0),
                Goal::Is(Operand::Literal(literal)) | Goal::IsNot(Operand::Literal(literal))
                    if *literal != Literal::None =>
                {
                    add(literal.type_name(), 1.0)
                }
                _ => {}
            }
        }
        for (step, under) in self.branches() {
            match step {
                Step::Operator { name: "add", other: Operand::Place(other), .. } => {
                    if let Some(Suggestion::One(hint)) = self.of(*other).suggestion() {
                        add(&hint.ty, 1.0);
                    }
                    add("int", 0.6);
                    under.evidence().into_iter().for_each(|(kind, weight)| add(kind.ty(), weight / 2.0));
                }
                Step::Operator { name: "add" | "sub" | "and" | "or", other, .. } if !operand_type(other).is_empty() => {
                    add(
                        operand_type(other)
                            .strip_suffix("timedelta")
                            .map_or(operand_type(other), |_| "datetime.datetime"),
                        4.0,
                    );
                    add("datetime.timedelta", if operand_type(other).starts_with("datetime.date") { 4.5 } else { 0.0 });
                }
                Step::Operator { other, .. } if third_party::table_class(operand_type(other)).is_some() => {
                    add(operand_type(other), 3.0);
                    add("int", 2.0);
                }
                Step::Operator { .. } => add("int", 2.0),
                Step::Item(Operand::Place(key)) if !self.of(*key).is_number() => add("dict", 2.0),
                Step::Each | Step::Item(_) | Step::Slice(..) | Step::Through("len") => add("list", 0.5),
                Step::Through("json.load" | "csv.reader" | "csv.DictReader") => add("_io.StringIO", 8.0),
                Step::Through("pickle.load") => add("_io.BytesIO", 8.0),
                Step::Through("pickle.loads") => add("bytes", 8.0),
                Step::Through("int" | "float" | "abs" | "round") => add("int", 1.0),
                Step::Attribute(name)
                    if name == "pop" && under.called().keyed().iter().any(|(key, _)| operand_type(key) == "str") =>
                {
                    add("dict", 4.0)
                }
                Step::Attribute(name) if matches!(name.as_str(), "decode" | "hex") => add("bytes", 4.0),
                _ => {}
            }
        }
        if self.used(&Use::Discarded) && self.is_opaque() && !self.uses().any(|usage| matches!(usage, Use::Named(_))) {
            add("None", 10.0);
        }
        match self.step() {
            Some(Step::Operator { .. }) => add("int", 0.6),
            Some(Step::Root(Root::Name(name))) if name == "self" || name == "cls" => add("object", 10.0),
            _ => {}
        }
        evidence
    }

    fn is_number(&self) -> bool {
        let numeric = |ty: &str| matches!(ty, "int" | "float");
        matches!(self.step(), Some(Step::Operator { .. } | Step::Through("len" | "int")))
            || matches!(self.suggestion(), Some(Suggestion::One(hint)) if numeric(&hint.ty))
            || self.uses().any(|usage| matches!(usage, Use::Needs(ty) | Use::Like(ty) if numeric(ty)))
    }

    /// Whether a real value of this type bears every use, as far as the library table can tell.
    fn fits(&self, ty: &str, depth: u8) -> bool {
        let (ty, item) = library::split_type(ty);
        if ty.is_empty() || depth > 3 {
            return true;
        }
        let has = |method: &str| library::member(ty, method).is_some();
        let iterable = ty == "iterator" || has("__iter__");
        let is_text = matches!(ty, "str" | "bytes");
        let is_number = matches!(ty, "int" | "float" | "bool");
        let takes_key = |key: &Operand| match operand_type(key) {
            "slice" => ty != "dict",
            "" | "int" | "bool" => true,
            "list" | "dict" | "set" => false,
            "tuple" if matches!(key, Operand::Some(_)) => {
                ty == "dict" && !self.items().branches().iter().any(|(step, _)| matches!(step, Step::Operator { .. }))
            }
            _ => ty == "dict",
        };
        let uses_fit = self.uses().all(|usage| match usage {
            Use::AttributeSet
            | Use::Class
            | Use::Caught
            | Use::Annotation
            | Use::Decorator
            | Use::Async
            | Use::Imported(_) => false,
            Use::ItemSet(key) => has("__setitem__") && takes_key(key),
            Use::Searched(part) => iterable && (!is_text || matches!(operand_type(part), "" | "str" | "bytes")),
            Use::Unpacked(_) => iterable && (depth > 0 || !is_text) && ty != "dict",
            Use::Ordered => has("__lt__") && ty != "dict",
            Use::Hashed => !matches!(ty, "list" | "dict" | "set"),
            Use::Keywords => ty == "dict",
            Use::Advanced => ty == "iterator" || has("__next__"),
            Use::Raised => ty == "Exception",
            _ => true,
        });
        let element = |under: &ValueSpec| {
            under.fits(if is_text { if ty == "str" { "str" } else { "int" } } else { item }, depth + 1)
                && !(is_text && under.unpacked().is_some())
        };
        uses_fit
            && self.branches().iter().all(|(step, under)| match step {
                _ if under.wants(&Goal::Absent) => true,
                Step::Attribute(name) => {
                    library::member(ty, name).is_some_and(|member| under.fits_member(member, depth))
                }
                Step::Item(key) => has("__getitem__") && takes_key(key) && element(under),
                Step::Slice(..) => has("__getitem__") && ty != "dict" && under.fits(ty, depth + 1),
                Step::Each => iterable && element(under),
                Step::Enter => has("__enter__") && under.fits(if ty.starts_with("_io") { ty } else { "" }, depth + 1),
                Step::Operator { name: "eq" | "lt", .. } => false,
                Step::Operator { name, other, reflected } => {
                    let other = operand_type(other);
                    let repeats = *name == "mul" && (is_number || matches!(other, "" | "int"));
                    let agrees = other.is_empty()
                        || other == ty
                        || repeats
                        || (*name == "mod" && is_text && !reflected)
                        || (is_number && matches!(other, "int" | "float" | "bool" | "complex"))
                        || (!is_number && ty.contains('.'));
                    let multiplies = is_number && repeats && !matches!(other, "" | "int" | "float");
                    let same = !ty.contains('.') && !multiplies;
                    has(&format!("__{name}__")) && agrees && under.fits(if same { ty } else { "" }, depth + 1)
                }
                Step::Through("len") => has("__len__"),
                Step::Through("abs" | "round") => is_number && under.fits(ty, depth + 1),
                Step::Through("int" | "float" | "decimal.Decimal") => is_number || is_text,
                Step::Through("str") => true,
                Step::Through("repr") => under.exact().is_none(),
                Step::Through("json.load" | "pickle.load" | "csv.reader" | "csv.DictReader") => ty.starts_with("_io"),
                Step::Through(_) | Step::Regex { .. } => is_text,
                Step::Call { .. } | Step::Await | Step::NamedBy(_) | Step::Root(_) => false,
            })
    }

    fn fits_member(&self, member: library::Item, depth: u8) -> bool {
        if member.role != Role::Function {
            return self.called().is_empty() && self.fits(member.ty, depth + 1);
        }
        let accepted = self.uses().all(|usage| match *usage {
            Use::Arguments { positional, keywords } => {
                let last = positional.and_then(|count| count.checked_sub(1));
                last.is_none_or(|last| member.parameter(last, None).is_some()) && (!keywords || member.takes_keywords())
            }
            _ => true,
        });
        let only_called = self.branches().iter().all(|(step, _)| matches!(step, Step::Call { .. }));
        // A method that is merely read is far more likely a field of the same name.
        let invoked = !self.called().is_empty() || self.used(&Use::Needs("callable"));
        let result = if member.ty == "None" || member.ty.contains("dict_") { "" } else { member.ty };
        let useless = member.ty == "None" && !self.called().branches().is_empty();
        accepted && only_called && invoked && !useless && self.called().fits(result, depth + 1)
    }
}

pub fn operand_type(operand: &Operand) -> &'static str {
    match operand {
        Operand::Literal(literal) => literal.type_name(),
        Operand::Some(ty) => library::split_type(ty).0,
        Operand::Library(name) => {
            library::lookup(name).filter(|item| item.role == Role::Value).map_or("", |item| item.ty)
        }
        Operand::Place(_) | Operand::Own(_) => "",
    }
}
