//! Real arrays, Series and DataFrames, with the cells that their uses call for.

use super::{Builder, Cell, Kind, ValueSpec};
use crate::analysis::{Operand, Step, Use};
use crate::context::{Argument, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::knowledge::{self, ARRAYS, NameHint, Words};
use crate::values::plan::Goal;

/// More elements than this are written as an expression.
const MAX_WRITTEN: usize = 24;
/// In no order, and such that the square matrices made from them have inverses.
const NUMBERS: [i64; 17] = [4, 7, 2, 9, 1, 5, 3, 8, 6, 12, 10, 15, 11, 17, 14, 13, 16];
const TEXTS: [&str; 3] = ["apple", "banana", "cherry"];

/// A run of cells: an array's, or one column's.
struct CellRun<'a, 'b> {
    name: &'b str,
    /// What is done with them as a whole.
    uses: ValueSpec<'a>,
    wanted: Option<Cell>,
    count: usize,
    /// Which of its kind it is, so that two are not the same.
    nth: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn table(&mut self, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let class = constructor(kind);
        if let Some(elements) =
            spec.goals().find_map(|goal| if let Goal::Elements(it) = goal { Some(it) } else { None })
        {
            return class.call([Value::from(elements.clone())]);
        }
        let mut labels = if kind == Kind::Array { Vec::new() } else { spec.row_labels(kind) };
        let extents = self.steered_extents(kind, spec, labels.len());
        let nth = nth + self.kinds.values().filter(|kind| kind.is_table()).count();
        let count = extents.iter().product();
        let cells = CellRun { name: spec.name(), uses: spec.alike(), wanted: wanted_cells(spec, None), count, nth };
        let data = match kind {
            Kind::Array => return self.array(&cells, &extents),
            Kind::Series => self.column(&cells),
            _ => self.frame(spec, &extents, nth),
        };
        let is_timed = !spec.attributes(&ARRAYS.time_series_methods).is_empty();
        let index = match extents[0] {
            rows if is_timed => dates(rows),
            rows if !labels.is_empty() && rows <= MAX_WRITTEN => {
                labels.extend((labels.len()..rows).map(|row| Literal::Str(format!("row {row}"))));
                Literal::List(labels).into()
            }
            _ => return class.call([data]),
        };
        class.call([data.into(), Argument::keyword("index", index)])
    }

    /// The extents, as guards on `len`, `shape`, `size` and `empty` would have them.
    fn steered_extents(&mut self, kind: Kind, spec: &ValueSpec<'a>, least_rows: usize) -> Vec<usize> {
        let mut extents = spec.extents(kind);
        if let Some(Literal::Tuple(exact)) = spec.attribute("shape").exact().filter(|it| it.length() > Some(0)) {
            extents = exact.iter().take(kind.most_axes()).map(|it| it.number().map_or(1, |it| it as usize)).collect();
        }
        let mut room = 1 << 20;
        for (axis, extent) in extents.iter_mut().enumerate() {
            let mut measured = spec.attribute("shape").at(axis as i64);
            if axis == 0 {
                *extent = least_rows.max(*extent);
                measured = measured.and(&spec.through(&["len"])).and(&spec.attribute("size"));
            }
            if measured.has_goals_within() {
                *extent = self.nearest(&measured, &[*extent as f64], |it| (0.0..=1000.0).contains(&it)) as usize;
            }
            *extent = room.min(*extent);
            room /= (*extent).max(1);
        }
        if spec.attribute("empty").truth() == Some(true) || spec.wants(&Goal::Falsy) {
            extents[0] = 0;
        }
        extents
    }

    fn array(&mut self, cells: &CellRun<'a, '_>, extents: &[usize]) -> Value {
        let size = Value::from(Literal::Int(cells.count as i64));
        let lengths = || extents.iter().map(|&extent| Value::from(Literal::Int(extent as i64)));
        let shape = Value::tuple(lengths().collect());
        let counted = || size.clone().within(&ARRAYS.code.reshaped).call(lengths());
        let (cell, literals) = self.cells(cells);
        match (cell, extents) {
            _ if cells.count == 0 => shape.within(&ARRAYS.code.empty),
            (Cell::Date, _) => counted().within(&ARRAYS.code.dates),
            _ if cells.count <= MAX_WRITTEN => constructor(Kind::Array).call([Value::from(nested(&literals, extents))]),
            (Cell::Whole, [_]) => size.within(&ARRAYS.code.counted),
            (Cell::Whole, _) => counted(),
            _ => Value::template(&ARRAYS.code.repeated, &[Literal::List(literals).into(), shape]),
        }
    }

    fn column(&mut self, cells: &CellRun<'a, '_>) -> Value {
        match self.cells(cells) {
            (Cell::Date, _) => dates(cells.count),
            (_, literals) if cells.count <= MAX_WRITTEN => Literal::List(literals).into(),
            _ => self.array(cells, &[cells.count]),
        }
    }

    fn frame(&mut self, spec: &ValueSpec<'a>, extents: &[usize], nth: usize) -> Value {
        let mut columns = spec.columns();
        let least = extents.get(1).copied().unwrap_or(if columns.is_empty() { 2 } else { 0 }).min(50);
        // Two tables that are put side by side must not have columns of the same name.
        let mut spare = ('a'..='z').cycle().skip(2 * nth).zip(0..).map(|(letter, count)| match count {
            ..26 => letter.to_string(),
            _ => format!("{letter}{count}"),
        });
        while let Some(name) = spare.next().filter(|_| columns.len() < least) {
            columns.entry(Literal::Str(name)).or_insert_with(|| spec.none());
        }
        let keys: Vec<&Operand> = spec.calls(&ARRAYS.grouping_methods).into_iter().map(|(key, _)| key).collect();
        let mut entries = Vec::new();
        for (position, (label, uses)) in columns.into_iter().enumerate() {
            let name = label.text().unwrap_or_default();
            let wanted = wanted_cells(spec, Some(&name)).or(wanted_cells(spec, None));
            // Tables that are joined on a column need the same values in it.
            let nth = if name.len() > 1 { name.bytes().map(usize::from).sum() } else { position + nth };
            let cells = CellRun { name: &name, uses: uses.alike(), wanted, count: extents[0], nth };
            let is_key = wanted.is_none() && uses.is_opaque() && keys.contains(&&Operand::Literal(label.clone()));
            let values = match is_key && cells.count <= MAX_WRITTEN {
                true => self.groups(cells),
                false => self.column(&cells),
            };
            entries.push((label.into(), values));
        }
        Value::dict(entries)
    }

    /// Two values in turn, so that each group has several rows.
    fn groups(&mut self, cells: CellRun<'a, '_>) -> Value {
        let wanted = hinted(cells.name).is_empty().then_some(Cell::Text);
        let (_, keys) = self.cells(&CellRun { count: 2, wanted, ..cells });
        Literal::List(keys.into_iter().cycle().take(cells.count).collect()).into()
    }

    /// What the cells are, and as many of their values as can be written out.
    fn cells(&mut self, cells: &CellRun<'a, '_>) -> (Cell, Vec<Literal>) {
        let CellRun { name, uses, wanted, count, nth } = cells;
        let element = uses.each().and(&uses.items()).and(&uses.attribute("str"));
        let element = element.closure(|it| it.via(|step| matches!(step, Step::Each)).and(&it.items()));
        let examples: Vec<Literal> =
            uses.clone().and(&element).examples().filter(|it| it.is_hashable()).cloned().collect();
        let cell = wanted.unwrap_or_else(|| self.cell_for(name, uses, &element, &examples));
        let suits =
            |it: &Literal| if cell == Cell::Text { matches!(it, Literal::Str(_)) } else { it.number().is_some() };
        let mut known: Vec<Literal> = examples.into_iter().filter(suits).take(2).collect();
        if let Some(bound) = known.first().and_then(Literal::number) {
            known.extend([bound + 5.0, bound - 1.0, bound + 12.0].map(Literal::from_number));
        }
        if cell == Cell::Text && !uses.each().is_opaque() {
            known.extend((0..3).map(|nth| Literal::Str(self.text(&uses.each(), nth))));
        }
        known.extend(hinted(name).into_iter().filter(suits));
        let value = |at: usize| {
            let number = NUMBERS[(at + 3 * nth) % NUMBERS.len()];
            match (cell, known.get(at)) {
                (Cell::Truth, _) => Literal::Bool(at.is_multiple_of(2)),
                (Cell::Label, _) => Literal::Int(at as i64 % 2),
                (Cell::Date | Cell::DateText, _) => Literal::Str(format!("2024-01-{:02}", at + 1)),
                (Cell::Real, Some(known)) => Literal::Float(known.number().unwrap_or_default()),
                (_, Some(known)) => known.clone(),
                (_, None) if known.len() > 1 && *count <= 2 * known.len() => known[at % known.len()].clone(),
                (Cell::Text, None) => TEXTS[at % TEXTS.len()].into(),
                (Cell::Real, None) => Literal::Float(number as f64 / 2.0),
                (Cell::Whole, None) => Literal::Int(number),
            }
        };
        (cell, (0..if *count <= MAX_WRITTEN { *count } else { 6 }).map(value).collect())
    }

    fn cell_for(&self, name: &str, uses: &ValueSpec<'a>, element: &ValueSpec<'a>, examples: &[Literal]) -> Cell {
        let (words, methods) = (python::words(name), uses.attribute_names());
        let is_called = |telling: &Words| words.iter().any(|word| telling.contains(word));

        let mut operators = uses.branches().into_iter().filter_map(|(step, _)| {
            if let Step::Operator { name, other, .. } = step { Some((*name, other)) } else { None }
        });
        let is_computed = operators.any(|(name, other)| !matches!(name, "eq" | "lt") && other.ty() != Type::Str)
            || methods.iter().any(|method| ARRAYS.arithmetic_methods.contains(method));
        let of_literal = |literal: &Literal| match literal {
            Literal::Str(_) => Cell::Text,
            Literal::Bool(_) => Cell::Truth,
            Literal::Float(_) => Cell::Real,
            _ => Cell::Whole,
        };
        match hinted(name).first() {
            _ if methods.contains(&"dt") => Cell::Date,
            _ if uses.used(&Use::Like(Type::DATE)) => Cell::DateText,
            _ if methods.contains(&"str") || (!element.is_leaf() && element.kind() == Kind::Str) => Cell::Text,
            _ if let Some(example) = examples.first() => of_literal(example),
            _ if self.plan.facts.fits_models() && is_called(&ARRAYS.label_words) => Cell::Label,
            _ if is_called(&ARRAYS.date_words) => Cell::Date,
            _ if is_called(&ARRAYS.mask_words) => Cell::Truth,
            Some(hint) if !is_computed || hint.number().is_some() => of_literal(hint),
            _ => Cell::Whole,
        }
    }
}

fn constructor(kind: Kind) -> Value {
    Value::code(&ARRAYS.classes[kind.class_name()].constructor)
}

fn wanted_cells(spec: &ValueSpec, column: Option<&str>) -> Option<Cell> {
    spec.goals().find_map(|goal| match goal {
        Goal::Cells(own, cell) if own.as_deref() == column => Some(*cell),
        _ => None,
    })
}

/// The values that a name suggests. A single letter says nothing of what an array holds.
fn hinted(name: &str) -> Vec<Literal> {
    match knowledge::name_hint(name).filter(|_| name.len() > 1) {
        Some(NameHint::One(hint) | NameHint::Many(Some(hint))) if !hint.weak => hint.values().collect(),
        _ => Vec::new(),
    }
}

fn dates(count: usize) -> Value {
    Value::from(Literal::Int(count as i64)).within(&ARRAYS.code.date_range)
}

fn nested(elements: &[Literal], extents: &[usize]) -> Literal {
    match extents {
        [] | [_] => Literal::List(elements.to_vec()),
        [rows, rest @ ..] => {
            Literal::List(elements.chunks(elements.len() / rows).map(|row| nested(row, rest)).collect())
        }
    }
}
