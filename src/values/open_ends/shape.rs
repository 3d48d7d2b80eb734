//! What a value must be like to bear its uses, with all that it says left open.

use indexmap::{IndexMap, IndexSet};

use crate::analysis::{Operand, Step, Use};
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::KNOWLEDGE;
use crate::values::{Kind, ValueSpec};

/// What lies deeper in a value than this may be anything.
const MAX_DEPTH: usize = 4;
/// An index beyond this says nothing of a sequence's length.
const MAX_INDEX: i64 = 12;
/// Nobody would wait for a model to write more.
const MAX_FIELDS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// `print(x)`
    Any,
    OneOf(Vec<Shape>),
    /// `x: Literal['a']`
    Constant(Literal),
    Int,
    Float,
    Text(Text),
    Bytes(Text),
    /// `a, b = x`. If it is open, more like the last may follow: `for a in x`.
    Sequence {
        kind: Kind,
        items: Vec<Shape>,
        is_open: bool,
    },
    /// `x['id']`
    Record(Vec<(Literal, Shape)>),
    /// `for key, value in x.items()`
    Mapping(Box<[Shape; 2]>),
    /// `isinstance(y, x)`
    Class,
    /// `except x`
    Error,
    /// `rows = json.loads(x)`: a `str` or `bytes` of this kind that holds such data, which goes by that name.
    Json {
        kind: Kind,
        name: String,
        data: Box<Shape>,
    },
    /// `for line in x`: a stream with these lines, and if it is open, more like the last.
    Lines {
        lines: Vec<Text>,
        is_open: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Text {
    Free,
    /// The header of a CSV file.
    Fixed(String),
    /// `int(x)`
    Integer,
    /// `float(x)`
    Decimal,
    /// `a, b = x.split(':')`
    Joined {
        separator: String,
        parts: Vec<Text>,
        rest: Rest,
    },
}

/// What may follow the parts that a text is known to have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rest {
    /// `a, b = x.split(':')`
    Nothing,
    /// `a, b = x.split(':', 1)`, where the last may have the separator in it.
    InTheLast,
    /// `for a in x.split(':')`
    MoreParts,
}

impl Shape {
    pub fn one_of(mut shapes: Vec<Self>) -> Self {
        match shapes.len() {
            0 => Self::Any,
            1 => shapes.remove(0),
            _ => Self::OneOf(shapes),
        }
    }

    /// Any value of a builtin kind.
    fn of(kind: Kind) -> Option<Self> {
        Some(match kind {
            Kind::None => Self::Constant(Literal::None),
            Kind::Bool => Self::OneOf([true, false].map(|truth| Self::Constant(Literal::Bool(truth))).into()),
            Kind::Int => Self::Int,
            Kind::Float => Self::Float,
            Kind::Str => Self::Text(Text::Free),
            Kind::Bytes => Self::Bytes(Text::Free),
            Kind::List | Kind::Tuple | Kind::Set => Self::Sequence { kind, items: vec![Self::Any], is_open: true },
            Kind::Dict => Self::Mapping(Box::new([Self::Text(Text::Free), Self::Any])),
            _ => return None,
        })
    }

    /// The shapes that it is a choice of, or else itself.
    pub fn choices(&self) -> Vec<Self> {
        match self {
            Self::Any => {
                let kinds = [Kind::Str, Kind::Int, Kind::Float, Kind::Bool, Kind::List, Kind::None];
                kinds.into_iter().filter_map(Self::of).flat_map(|shape| shape.choices()).collect()
            }
            Self::OneOf(shapes) => shapes.iter().flat_map(Self::choices).collect(),
            one => vec![one.clone()],
        }
    }

    /// With only some of its choices, unless that would leave none.
    pub fn narrowed(&self, keeps: impl Fn(&Self) -> bool) -> Self {
        let left: Vec<Self> = self.choices().into_iter().filter(keeps).collect();
        if left.is_empty() { self.clone() } else { Self::one_of(left) }
    }

    /// That of all its values, if they have one.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Constant(constant) => Kind::of(&Type::of(constant)),
            Self::Int => Some(Kind::Int),
            Self::Float => Some(Kind::Float),
            Self::Text(_) | Self::Lines { .. } => Some(Kind::Str),
            Self::Bytes(_) => Some(Kind::Bytes),
            Self::Sequence { kind, .. } | Self::Json { kind, .. } => Some(*kind),
            Self::Record(_) | Self::Mapping(_) => Some(Kind::Dict),
            Self::Any | Self::OneOf(_) | Self::Class | Self::Error => None,
        }
    }

    /// Whether it leaves room for a text that is more than a number.
    pub fn has_wording(&self) -> bool {
        let is_wording = |text: &Text| matches!(text, Text::Free | Text::Joined { .. });
        match self {
            Self::Any => true,
            Self::OneOf(inner) | Self::Sequence { items: inner, .. } => inner.iter().any(Self::has_wording),
            Self::Text(text) | Self::Bytes(text) => is_wording(text),
            Self::Record(fields) => fields.iter().any(|(_, field)| field.has_wording()),
            Self::Mapping(pair) => pair.iter().any(Self::has_wording),
            Self::Json { data, .. } => data.has_wording(),
            Self::Lines { lines, .. } => lines.iter().any(is_wording),
            Self::Constant(_) | Self::Int | Self::Float | Self::Class | Self::Error => false,
        }
    }
}

impl Text {
    /// Its own, and then those of its parts.
    pub fn separators(&self) -> IndexSet<&str> {
        let Self::Joined { separator, parts, .. } = self else { return IndexSet::new() };
        std::iter::once(separator.as_str()).chain(parts.iter().flat_map(Self::separators)).collect()
    }
}

impl<'a> ValueSpec<'a> {
    /// `depth` is how far it lies inside the value that is asked for.
    pub(super) fn shape(&self, depth: usize) -> Shape {
        let is_used_as = |usages: [Use; 2]| usages.iter().any(|usage| self.used(usage));
        match self.declared() {
            Type::Literal(constants) => Shape::one_of(constants.iter().cloned().map(Shape::Constant).collect()),
            _ if is_used_as([Use::Caught, Use::Raised]) => Shape::Error,
            _ if is_used_as([Use::Class, Use::Annotation]) => Shape::Class,
            _ if self.is_opaque() || depth > MAX_DEPTH => Shape::Any,
            _ => Shape::one_of(self.plain_kinds().into_iter().filter_map(|kind| self.shape_as(kind, depth)).collect())
                .narrowed(|it| matches!(it, Shape::Json { .. })),
        }
    }

    /// The builtin kinds that bear its uses, less those that a likelier one does as well as.
    fn plain_kinds(&self) -> Vec<Kind> {
        let mut kinds = self.kinds();
        kinds.retain(|&kind| kind.is_builtin() && self.is_accepted_as(kind));
        let is_needless = |at: usize| match kinds[at] {
            Kind::Bytes => kinds[..at].contains(&Kind::Str),
            Kind::Tuple | Kind::Set => kinds[..at].contains(&Kind::List),
            Kind::Bool | Kind::None => !self.is_leaf() && self.declared().is_unknown(),
            _ => false,
        };
        match () {
            _ if self.used(&Use::Keywords) => vec![Kind::Dict],
            _ if self.unpacked().is_some() && kinds.contains(&Kind::Tuple) => vec![Kind::Tuple],
            _ => (0..kinds.len()).filter(|&at| !is_needless(at)).map(|at| kinds[at]).collect(),
        }
    }

    fn shape_as(&self, kind: Kind, depth: usize) -> Option<Shape> {
        let parsed = self.as_text().through(&["json.loads"]);
        match kind {
            Kind::Str | Kind::Bytes if depth == 0 && !parsed.is_empty() => Some(parsed.as_json(kind)),
            Kind::Str => Some(Shape::Text(self.text_shape())),
            Kind::Bytes => Some(Shape::Bytes(self.text_shape())),
            Kind::List | Kind::Tuple | Kind::Set => {
                let items = self.positions(1).iter().map(|item| self.inner_shape(item, depth)).collect();
                Some(Shape::Sequence { kind, items, is_open: !self.has_a_fixed_length() })
            }
            Kind::Dict => self.dictionary_shape(depth),
            _ => Shape::of(kind),
        }
    }

    /// An element that the snippet never takes out still has its declared type.
    fn inner_shape(&self, element: &Self, depth: usize) -> Shape {
        let declared = Kind::of(&self.declared().item()).filter(|_| element.is_empty());
        declared.and_then(Shape::of).unwrap_or_else(|| element.shape(depth + 1))
    }

    /// Of the text that this was parsed from.
    pub(super) fn as_json(&self, kind: Kind) -> Shape {
        let data = Shape::of(Kind::Dict).filter(|_| self.is_opaque()).unwrap_or_else(|| self.shape(1));
        let data = data.narrowed(|it| matches!(it.kind(), Some(Kind::List | Kind::Tuple | Kind::Dict)));
        let named = self.uses().find_map(|usage| if let Use::Named(name) = usage { Some(name.as_str()) } else { None });
        Shape::Json { kind, name: named.unwrap_or("json_data").to_owned(), data: Box::new(data) }
    }

    /// What is asked of each element that a sequence must have, and it has at `least` so many.
    pub(super) fn positions(&self, least: usize) -> Vec<Self> {
        let reach = self.steps().filter_map(|step| match *step {
            Step::Item(Operand::Literal(Literal::Int(index))) if index.unsigned_abs() < MAX_INDEX as u64 => {
                Some(if index < 0 { -index } else { index + 1 })
            }
            _ => None,
        });
        let length = self.unpacked().map_or_else(|| reach.fold(least as i64, i64::max), |count| count as i64);
        (0..length).map(|index| self.at(index).and(&self.at(index - length)).and(&self.any_element())).collect()
    }

    /// The constant keys that are looked up in it, each with what is asked of its value.
    pub(super) fn fields(&self) -> IndexMap<&'a Literal, Self> {
        let mut fields: IndexMap<&Literal, Self> = IndexMap::new();
        for (key, value) in self.lookups() {
            fields.entry(key).or_insert_with(|| self.none()).ids.extend(value.ids);
        }
        fields.truncate(MAX_FIELDS);
        fields
    }

    pub(super) fn lookups(&self) -> Vec<(&'a Literal, Self)> {
        let all = self.items().keyed().into_iter().chain(self.calls(&["get", "pop"]));
        all.filter_map(|(key, value)| if let Operand::Literal(key) = key { Some((key, value)) } else { None }).collect()
    }

    fn dictionary_shape(&self, depth: usize) -> Option<Shape> {
        let fields = self.fields();
        if !fields.is_empty() {
            return Some(Shape::Record(
                fields.into_iter().map(|(key, it)| (key.clone(), it.shape(depth + 1))).collect(),
            ));
        }
        let pairs = self.results(&["items"]).each();
        let key = self.each().and(&self.results(&["keys"]).each()).and(&pairs.at(0));
        let value = self.results(&["values"]).each().and(&pairs.at(1)).and(&self.items()).and(&self.results(&["get"]));
        let is_hashable = |it: &Shape| matches!(it.kind(), Some(Kind::Str | Kind::Int | Kind::Tuple));
        let key = if self.used(&Use::Keywords) {
            Shape::Text(Text::Free)
        } else {
            key.shape(depth + 1).narrowed(is_hashable)
        };
        key.choices().iter().all(is_hashable).then(|| Shape::Mapping(Box::new([key, value.shape(depth + 1)])))
    }

    pub(super) fn text_shape(&self) -> Text {
        let text = self.closure(Self::same_text);
        let joined = text.calls(&["split", "rsplit", "partition", "rpartition"]).into_iter().find_map(|(by, parts)| {
            let separator = match by {
                Operand::Literal(separator) => separator.text().filter(|it| !it.is_empty())?,
                Operand::Typed(Type::None) => " ".to_owned(),
                _ => return None,
            };
            Some(parts.joined_by(separator))
        });
        match joined {
            Some(joined) => joined,
            None if !text.through(&["int"]).is_empty() => Text::Integer,
            None if !text.through(&["float", "decimal.Decimal"]).is_empty() => Text::Decimal,
            None => Text::Free,
        }
    }

    /// The results that have all of its characters. `float(x.rstrip('%'))` does not make `x` a number.
    fn same_text(&self) -> Self {
        let calls = self.calls(&KNOWLEDGE.text_preserving_methods).into_iter().filter(|(first, result)| {
            let is_blank = matches!(first, Operand::Literal(it) if it.text().is_some_and(|it| it.trim().is_empty()));
            !matches!(first, Operand::Literal(_)) || is_blank || matches!(result.method(), "decode" | "encode")
        });
        calls.fold(self.through(&["str"]), |all, (_, result)| all.and(&result))
    }

    /// The method that it is the result of.
    fn method(&self) -> &'a str {
        self.ids.first().map_or("", |&id| self.plan.facts.places.name(id))
    }

    /// Of the text that this list of parts came from.
    pub(super) fn joined_by(&self, separator: String) -> Text {
        if self.method().ends_with("partition") {
            let parts = [0, 2].map(|index| self.at(index).text_shape()).into();
            return Text::Joined { separator, parts, rest: Rest::InTheLast };
        }
        let places = &self.plan.facts.places;
        let mut calls = self.ids.iter().filter_map(|&id| places[id].parent).flat_map(|method| &places[method].uses);
        let has_a_limit = calls.any(|it| {
            matches!(it, Use::Arguments { positional: Some(2..), .. } | Use::Arguments { keywords: true, .. })
        });
        let rest = match () {
            _ if has_a_limit => Rest::InTheLast,
            _ if self.has_a_fixed_length() => Rest::Nothing,
            _ => Rest::MoreParts,
        };
        Text::Joined { separator, parts: self.positions(2).iter().map(Self::text_shape).collect(), rest }
    }
}
