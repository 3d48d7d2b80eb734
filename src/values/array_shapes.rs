//! Whether a value is best an array, a Series or a DataFrame, and with which axes and columns.

use indexmap::IndexMap;

use super::{Kind, ValueSpec};
use crate::analysis::third_party::{FRAME, SERIES};
use crate::analysis::{Operand, Root, Step, Use, library};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::knowledge::{KNOWLEDGE, NameHint};
use crate::values::plan::Goal;

/// Attributes of a table under which a subscript is no column.
const NOT_COLUMNS: [&str; 8] = ["columns", "dtypes", "groups", "index", "plot", "shape", "style", "values"];

pub type Columns<'a> = IndexMap<Literal, ValueSpec<'a>>;

impl Kind {
    pub const TABLES: [Self; 3] = [Self::Array, Self::Frame, Self::Series];

    pub fn is_table(self) -> bool {
        Self::TABLES.contains(&self)
    }

    pub fn most_axes(self) -> usize {
        match self {
            Self::Series => 1,
            Self::Frame => 2,
            _ => 5,
        }
    }
}

impl<'a> ValueSpec<'a> {
    fn is_member(&self, class: &str, name: &str) -> bool {
        self.plan.facts.installed.has_member(class, name)
    }

    /// Those that can be had and would bear the uses, with what speaks for each beside the evidence of types.
    pub(super) fn tables(&self) -> Vec<(Kind, f64)> {
        let members = &self.plan.facts.installed.members;
        let offered =
            Kind::TABLES.into_iter().filter(|kind| members.contains_key(kind.class_name()) && self.fits_table(*kind));
        offered.map(|kind| (kind, self.prior_among_arrays(kind) + self.signs(kind))).collect()
    }

    fn fits_table(&self, kind: Kind) -> bool {
        let is_refused = |usage: &Use| {
            use Use::*;
            matches!(
                usage,
                Class | Caught | Annotation | Decorator | Async | Imported(_) | Raised | Hashed | Tested | Advanced
            ) || (kind == Kind::Array && matches!(usage, Keywords | ItemSet(Operand::Literal(Literal::Str(_)))))
        };
        let is_shunned =
            |goal: &Goal| matches!(goal, Goal::NotInstanceOf(Operand::Library(class)) if class == kind.class_name());
        !self.uses().any(is_refused)
            && !self.goals().any(is_shunned)
            && self.branches().iter().all(|(step, under)| match step {
                Step::Attribute(name) => {
                    self.is_member(kind.class_name(), name) || (kind == Kind::Frame && under.called().is_empty())
                }
                Step::Item(key) => kind != Kind::Array || key.ty() != Type::Str,
                Step::Through(function) => {
                    matches!(*function, "len" | "abs" | "str" | "repr")
                        || function.contains("frame.")
                        || function.contains("array.")
                }
                Step::Slice(..) | Step::Each | Step::Operator { .. } => true,
                _ => false,
            })
    }

    /// In code about arrays, a variable that nothing else explains is likelier an array than a number or a list.
    fn prior_among_arrays(&self, kind: Kind) -> f64 {
        let is_variable = matches!(self.step(), Some(Step::Root(Root::Name(_) | Root::Argument { .. })));
        let has_tables = self.plan.facts.installed.members.contains_key(FRAME);
        let usual = match kind {
            _ if !is_variable || matches!(self.name(), "self" | "cls") => return 0.05,
            Kind::Array if has_tables => 1.4,
            Kind::Series => 1.3,
            _ => 1.7,
        };
        let is_computed_with = self.branches().iter().any(|(step, _)| matches!(step, Step::Operator { .. }));
        let is_indexed = !self.via(|step| matches!(step, Step::Item(_) | Step::Slice(..))).is_empty();
        let is_many = match self.name_hint() {
            Some(NameHint::Many(_)) => {
                !python::words(self.name()).iter().any(|word| matches!(word.as_str(), "list" | "lst"))
            }
            Some(NameHint::One(hint)) => *hint.ty.origin() == Type::List,
            None => false,
        };
        let is_for_arrays = kind == Kind::Array && (is_indexed || is_computed_with);
        usual + if is_many { 2.6 } else { 0.0 } + if is_for_arrays { 0.7 } else { 0.0 }
    }

    fn signs(&self, kind: Kind) -> f64 {
        let is_telling = |word: &String| KNOWLEDGE.tables[kind.class_name()].split(' ').any(|own| own == word);
        let labels =
            self.uses().filter_map(|usage| if let Use::Labelled(text) = usage { Some(text.as_str()) } else { None });
        let named = python::words(self.name()).iter().any(is_telling);
        let labelled = labels.flat_map(python::words).any(|word| word.len() > 3 && is_telling(&word));
        let is_builtin = |name: &str| {
            [Type::Str, Type::List, Type::Dict, Type::Set, Type::Int]
                .iter()
                .any(|ty| library::attribute(ty, name).is_some())
        };
        let attributes = self.attribute_names();
        let has_own_member = attributes.iter().any(|name| self.is_member(kind.class_name(), name) && !is_builtin(name));
        let has_columns = attributes.iter().any(|name| !self.is_member(kind.class_name(), name));
        let is_for_series = |name: &&str| self.is_member(SERIES, name) && !self.is_member(FRAME, name);
        let keys = self.items().keyed().into_iter().map(|(key, _)| key);
        let assigned = self.uses().filter_map(|usage| if let Use::ItemSet(key) = usage { Some(key) } else { None });
        let keyed = keys.chain(assigned).map(|key| match (key.ty(), kind) {
            (Type::Tuple, Kind::Array) | (Type::List, Kind::Frame) => 5.0,
            (Type::Str, Kind::Frame) | (Type::Bool, _) => 4.0,
            _ => 0.0,
        });
        let signs = [
            (named, 5.0),
            (labelled, 2.0),
            // An object with fields of all sorts is no table for having a `size` among them.
            (has_own_member && (!has_columns || named), 4.0),
            (has_columns && !named, -1.5),
            (kind == Kind::Frame && attributes.iter().any(is_for_series), -9.0),
        ];
        signs.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<f64>() + keyed.fold(0.0, f64::max)
    }

    /// The value with what is computed from it element by element, and so has its shape.
    pub(super) fn alike(&self) -> Self {
        self.closure(|spec| {
            let operated = spec.via(|step| matches!(step, Step::Operator { .. } | Step::Through("abs")));
            operated
                .and(&spec.results(&["astype", "copy", "round"]))
                .and(&spec.attribute("iloc"))
                .and(&spec.attribute("iat"))
        })
    }

    /// How many elements it has along each axis. A table's second is the least number of columns.
    pub fn extents(&self, kind: Kind) -> Vec<usize> {
        let wanted =
            self.goals().find_map(|goal| if let Goal::Extents(extents) = goal { Some(extents.clone()) } else { None });
        let mut extents = wanted.unwrap_or_else(|| self.usual_extents(kind));
        extents.truncate(kind.most_axes());
        extents
    }

    fn usual_extents(&self, kind: Kind) -> Vec<usize> {
        let (alike, shape) = (self.alike(), self.attribute("shape"));
        let axes: Vec<&Vec<usize>> =
            alike.uses().filter_map(|it| if let Use::Axes(axes) = it { Some(axes) } else { None }).collect();
        let is_matrix = !self.attribute("T").is_empty()
            || !self.items().items().is_empty()
            || self.each().unpacked().is_some()
            || !self.each().each().is_empty()
            || self.name().starts_with('X')
            || python::words(self.name())
                .iter()
                .any(|word| matches!(word.as_str(), "matrix" | "mat" | "grid" | "img" | "image"));
        let asked = (1..5).filter(|axis| !shape.at(*axis).is_empty()).map(|axis| axis as usize + 1);
        let least_rank = axes.iter().map(|axes| axes.len()).chain(asked).chain(shape.unpacked()).max().unwrap_or(1);
        let measured = self.attribute("ndim").and(&shape.through(&["len"]));
        let likeliest = least_rank.max(1 + usize::from(is_matrix)).min(kind.most_axes());
        let mut ranks = std::iter::once(likeliest).chain(1..=kind.most_axes());
        let rank = ranks.find(|&rank| measured.admits(&Literal::Int(rank as i64))).unwrap_or(likeliest);

        // A model cannot be fitted to, or tested on, three samples.
        let is_for_learning = self.plan.facts.installed.modules.contains("sklearn");
        let usual = |axis: usize| match (axis, kind) {
            (0, _) if is_for_learning => 10,
            (_, Kind::Array) if !is_for_learning => 3,
            (0, _) => 4,
            _ => 2,
        };
        (0..rank)
            .map(|axis| axes.iter().filter_map(|axes| axes.get(axis).copied()).fold(usual(axis), usize::max))
            .collect()
    }

    /// The columns that are asked of a table or of what is made from it, each with what is done to its values.
    pub fn columns(&self) -> Columns<'a> {
        let mut columns = Columns::new();
        self.gather_columns(&mut columns);
        // What the snippet adds before it looks is not for the prefix to supply.
        let is_read =
            |label: &Literal| self.items().keyed().iter().any(|(key, _)| **key == Operand::Literal(label.clone()));
        columns.retain(|label, _| !self.used(&Use::ItemSet(Operand::Literal(label.clone()))) || is_read(label));
        for goal in self.goals().chain(self.attribute("columns").goals()) {
            match goal {
                Goal::Has(Operand::Literal(label)) => _ = columns.entry(label.clone()).or_insert_with(|| self.none()),
                Goal::Lacks(Operand::Literal(label)) => _ = columns.shift_remove(label),
                _ => {}
            }
        }
        columns
    }

    fn gather_columns(&self, columns: &mut Columns<'a>) {
        let add = |columns: &mut Columns<'a>, label: Literal, uses: &Self| {
            columns.entry(label).or_insert_with(|| self.none()).ids.extend(&uses.ids);
        };
        for usage in self.uses() {
            if let Use::Column(name) = usage {
                add(columns, name.as_str().into(), &self.none());
            }
        }
        let by_row = matches!(self.step(), Some(Step::Attribute(name)) if matches!(name.as_str(), "loc" | "at"));
        for (step, under) in self.branches() {
            match step {
                _ if under.wants(&Goal::Absent) => {}
                Step::Item(Operand::Literal(label @ Literal::Str(_))) if !by_row => add(columns, label.clone(), &under),
                Step::Item(Operand::Literal(Literal::List(labels))) if !by_row => {
                    labels.iter().for_each(|label| add(columns, label.clone(), &self.none()));
                    under.gather_columns(columns);
                }
                Step::Attribute(name) if NOT_COLUMNS.contains(&name.as_str()) => {}
                Step::Attribute(name) if !self.is_member(FRAME, name) && under.called().is_empty() => {
                    add(columns, name.as_str().into(), &under);
                }
                _ => under.gather_columns(columns),
            }
        }
    }

    /// The names of rows that are asked for.
    pub(super) fn row_labels(&self, kind: Kind) -> Vec<Literal> {
        let by_row = self.attribute("loc").and(&self.attribute("at"));
        let subscripted = if kind == Kind::Series { by_row.and(self) } else { by_row };
        let had = self.goals().filter_map(|goal| if let Goal::Has(label) = goal { Some(label) } else { None });
        let keys =
            subscripted.items().keyed().into_iter().map(|(key, _)| key).chain(had.filter(|_| kind == Kind::Series));
        let labels = keys.filter_map(|key| match key {
            Operand::Literal(Literal::Tuple(parts)) => parts.first(),
            Operand::Literal(label) => Some(label),
            _ => None,
        });
        let labels: indexmap::IndexSet<_> = labels.filter(|label| matches!(label, Literal::Str(_))).cloned().collect();
        labels.into_iter().collect()
    }
}
