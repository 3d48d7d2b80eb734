//! Repairs of arrays and tables. numpy and pandas say what they expected: a shape, a length, a column or a type.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::moves::{Change, interleave};
use super::plan_run::PlanRun;
use crate::analysis::{Operand, PlaceId};
use crate::python::{self, Literal};
use crate::trace::{Failure, SeenTable};
use crate::values::plan::{Goal, Goals};
use crate::values::{Cell, Kind};

/// The most elements that a message can ask for. So many are written as an expression.
const MAX_ELEMENTS: usize = 1 << 20;

/// What the words of a message say that the cells should hold.
const HINTS: [(&str, Cell); 6] = [
    ("datetime datetimelike datetimeindex dt datetimes", Cell::Date),
    ("string str strings stringdtype", Cell::Text),
    ("float float64 nan cast", Cell::Real),
    ("boolean bool", Cell::Truth),
    ("class classes label labels", Cell::Label),
    ("numeric int integer float str string", Cell::Whole),
];

static SHAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\(\d+,[\d, ]*\)").expect("the pattern is valid"));

impl PlanRun<'_> {
    /// What the failure itself says about the suspects that are arrays or tables.
    pub fn table_repairs(&self, failure: &Failure, suspects: &[PlaceId]) -> Vec<Change> {
        let tables: Vec<PlaceId> = suspects.iter().copied().filter(|id| self.kinds[id].is_table()).collect();
        let neighbours: Vec<&SeenTable> = failure.variables.iter().filter_map(|it| it.table.as_ref()).collect();
        let mut changes: Vec<Change> = self.missing_columns(failure, &tables).into_iter().map(Change::Goals).collect();
        let each = tables.iter().map(|&id| {
            let copies = neighbours.iter().filter_map(|it| it.elements.clone()).map(Goal::Elements);
            let copies = copies.filter(|_| failure.kind == "AssertionError");
            let extents = self.likely_extents(id, failure, &neighbours).into_iter().map(Goal::Extents).collect();
            let mut groups = vec![extents, self.likely_cells(id, failure)];
            if matches!(failure.kind.as_str(), "TypeError" | "AttributeError" | "UFuncTypeError") {
                groups.reverse();
            }
            copies.chain(interleave(groups)).map(|goal| Change::goal(id, goal)).collect()
        });
        changes.extend(interleave(each.collect()));
        changes
    }

    /// The labels that the message quotes, for all the tables at once and then for each.
    fn missing_columns(&self, failure: &Failure, tables: &[PlaceId]) -> Vec<Goals> {
        let source = self.state.source;
        let quoted = failure.message.split(['\'', '`']).skip(1).step_by(2);
        let is_lookup = failure.kind == "KeyError" || failure.is("NameError");
        let named = self.state.outline.constants.iter().filter_map(Literal::text).filter(|name| {
            ["'", "`"].iter().any(|mark| failure.message.contains(&format!("{mark}{name}{mark}")))
                || failure.message.trim_end_matches('\'').ends_with(&format!(": {name}"))
        });
        let mut labels: IndexSet<Literal> =
            named.filter(|_| is_lookup || failure.kind == "ValueError").map(Literal::Str).collect();
        let is_on_a_frame = matches!(&failure.operands[..], [only] if only.class.is_instance_of("DataFrame"));
        match failure.subject.as_deref() {
            Some(name) if is_on_a_frame && !source.contains(&format!(".{name}(")) => {
                labels.insert(name.into());
            }
            Some(key) if let Some(number @ Literal::Int(_)) = Literal::parse(key) => _ = labels.insert(number),
            _ if is_lookup && labels.is_empty() => {
                labels.extend(quoted.filter(|it| source.contains(it)).map(Literal::from))
            }
            _ => {}
        }
        let having = |&id: &PlaceId| labels.iter().map(move |label| (id, Goal::Has(Operand::Literal(label.clone()))));
        let labelled = || tables.iter().filter(|id| self.kinds[id] != Kind::Array && !labels.is_empty());
        let each = labelled().map(|id| having(id).collect());
        std::iter::once(labelled().flat_map(having).collect())
            .chain(each)
            .filter(|goals: &Goals| !goals.is_empty())
            .collect()
    }

    /// The shapes that the message and the line's other arrays have, then this one with a number from the message.
    fn likely_extents(&self, id: PlaceId, failure: &Failure, neighbours: &[&SeenTable]) -> Vec<Vec<usize>> {
        let (kind, message) = (self.kinds[&id], failure.message.as_str());
        let own = self.spec(id).extents(kind);
        let mut all: IndexSet<Vec<usize>> = SHAPE.find_iter(message).map(|shape| numbers(shape.as_str())).collect();
        all.extend(neighbours.iter().map(|it| it.extents.clone()));
        let is_index = message.contains("out of bounds") || message.contains("out-of-bounds");
        let words = python::words(message);
        if words
            .iter()
            .any(|word| matches!(word.as_str(), "dimensional" | "dimension" | "dimensions" | "d" | "indices" | "axis"))
        {
            all.insert([&own[..], &own[..1]].concat());
        }
        let mut mentioned = numbers(message);
        mentioned.retain(|number| *number > 1 && (is_index || !own.contains(number)));
        mentioned.sort_by_key(|&number| std::cmp::Reverse(number));
        mentioned.extend(is_index.then(|| own[0] * 3));
        for extent in mentioned.into_iter().take(3).map(|number| number + usize::from(is_index)) {
            all.extend((0..own.len()).map(|axis| [&own[..axis], &[extent], &own[axis + 1..]].concat()));
            all.insert(vec![extent; own.len()]);
        }
        let fitted = all.into_iter().filter_map(|mut extents| {
            extents.truncate(kind.most_axes());
            let size = extents.iter().try_fold(1_usize, |size, &extent| size.checked_mul(extent))?;
            (extents != own && !extents.is_empty() && (1..=MAX_ELEMENTS).contains(&size)).then_some(extents)
        });
        fitted.take(8).collect()
    }

    fn likely_cells(&self, id: PlaceId, failure: &Failure) -> Vec<Goal> {
        let words = python::words(&failure.message);
        let hinted =
            HINTS.iter().filter(|(hints, _)| hints.split(' ').any(|hint| words.iter().any(|word| word == hint)));
        let line =
            failure.position().and_then(|at| self.state.outline.statements.get(&self.state.outline.start_of(at.line)));
        let columns = self.spec(id).columns().into_keys().filter_map(|label| label.text());
        let on_the_line =
            columns.filter(|name| self.kinds[&id] == Kind::Frame && line.is_some_and(|it| it.words.contains(name)));
        let targets: Vec<Option<String>> = on_the_line.take(3).map(Some).chain([None]).collect();
        hinted.flat_map(|(_, cell)| targets.iter().map(|target| Goal::Cells(target.clone(), *cell))).take(8).collect()
    }

    /// With no word from the failure: other common shapes and cells, and the `other_kinds` of value.
    pub fn other_tables(&self, id: PlaceId, other_kinds: Vec<Change>) -> Vec<Change> {
        let shapes: [&[usize]; 7] = [&[3, 3], &[20], &[3], &[20, 2], &[4, 4], &[2, 3, 4], &[2, 2]];
        let extents =
            shapes.into_iter().filter(|it| it.len() <= self.kinds[&id].most_axes()).map(|it| Goal::Extents(it.into()));
        let cells = [Cell::Real, Cell::Text, Cell::Label, Cell::Date, Cell::Whole].map(|cell| Goal::Cells(None, cell));
        let change = |goal| Change::goal(id, goal);
        interleave(vec![extents.map(change).collect(), cells.map(change).into(), other_kinds])
    }
}

fn numbers(text: &str) -> Vec<usize> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter_map(|word| word.parse::<u32>().ok())
        .map(|it| it as usize)
        .collect()
}
