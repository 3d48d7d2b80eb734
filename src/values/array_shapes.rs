//! The axes that an array is asked to have, and the columns and rows of a table.

use indexmap::IndexMap;

use super::kind::Kind;
use super::knowledge::ARRAYS;
use super::plan::Goal;
use super::spec::ValueSpec;
use crate::analysis::third_party::FRAME;
use crate::analysis::{Operand, Step, Use};
use crate::python::{self, Literal};

pub type Columns<'a> = IndexMap<Literal, ValueSpec<'a>>;

impl<'a> ValueSpec<'a> {
    pub(super) fn is_member(&self, class: &str, name: &str) -> bool {
        self.plan.facts.installed.has_member(class, name)
    }

    /// The value with what is computed from it element by element, and so has its shape.
    pub(super) fn alike(&self) -> Self {
        self.closure(|spec| {
            let operated = spec.via(|step| matches!(step, Step::Operator { .. } | Step::Through("abs")));
            operated.and(&spec.results(&ARRAYS.elementwise_methods)).and(&spec.attributes(&ARRAYS.position_indexers))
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
            || python::words(self.name()).iter().any(|word| ARRAYS.matrix_words.contains(word));
        let asked = (1..5).filter(|axis| !shape.at(*axis).is_empty()).map(|axis| axis as usize + 1);
        let least_rank = axes.iter().map(|axes| axes.len()).chain(asked).chain(shape.unpacked()).max().unwrap_or(1);
        let measured = self.attribute("ndim").and(&shape.through(&["len"]));
        let likeliest = least_rank.max(1 + usize::from(is_matrix)).min(kind.most_axes());
        let mut ranks = std::iter::once(likeliest).chain(1..=kind.most_axes());
        let rank = ranks.find(|&rank| measured.admits(&Literal::Int(rank as i64))).unwrap_or(likeliest);

        // A model cannot be fitted to, or tested on, three samples.
        let is_for_learning = self.plan.facts.fits_models();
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
        let by_row = matches!(self.step(), Some(Step::Attribute(name)) if ARRAYS.label_indexers.contains(name));
        for (step, under) in self.branches() {
            match step {
                _ if under.wants(&Goal::Absent) => {}
                Step::Item(Operand::Literal(label @ Literal::Str(_))) if !by_row => add(columns, label.clone(), &under),
                Step::Item(Operand::Literal(Literal::List(labels))) if !by_row => {
                    labels.iter().for_each(|label| add(columns, label.clone(), &self.none()));
                    under.gather_columns(columns);
                }
                Step::Attribute(name) if ARRAYS.not_columns.contains(name) => {}
                Step::Attribute(name) if !self.is_member(FRAME, name) && under.called().is_empty() => {
                    add(columns, name.as_str().into(), &under);
                }
                _ => under.gather_columns(columns),
            }
        }
    }

    /// The names of rows that are asked for.
    pub(super) fn row_labels(&self, kind: Kind) -> Vec<Literal> {
        let by_row = self.attributes(&ARRAYS.label_indexers);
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
