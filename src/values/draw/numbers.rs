//! Numbers: those that a name suggests, and those on and around the code's own.

use super::Drawer;
use super::drawn::{Drawn, Shape, Wanted};
use super::table::DRAWS;
use crate::analysis::declarations::Term;
use crate::context::Value;
use crate::python::Literal;
use crate::values::knowledge::{self, NameHint};
use crate::values::weights::{draw as weight, oddity};

impl Drawer {
    pub(super) fn integer(&mut self, wanted: &Wanted) -> Drawn {
        if let Some(code) = self.extreme(&DRAWS.extreme_integers, weight::EXTREME) {
            return wanted.drawn(Shape::Fixed(Value::code(code)), oddity::HUGE);
        }
        let usual: Vec<f64> = DRAWS.integers.iter().map(|&it| it as f64).collect();
        let edges: Vec<f64> = DRAWS.edge_integers.iter().map(|&it| it as f64).collect();
        let (number, oddity) = self.number(wanted, &usual, &edges, 1.0);
        wanted.drawn(Shape::Constant(Literal::Int(number as i64)), oddity)
    }

    fn extreme<'a>(&mut self, codes: &'a [String], chance: f64) -> Option<&'a String> {
        self.dice.pick(codes).filter(|_| self.draws_extremes && self.dice.chance(chance))
    }

    pub(super) fn float(&mut self, wanted: &Wanted) -> Drawn {
        if let Some(code) = self.extreme(&DRAWS.extreme_floats, 2.0 * weight::EXTREME) {
            return wanted.drawn(Shape::Fixed(Value::code(code)), oddity::EDGE);
        }
        let (number, oddity) = self.number(wanted, &DRAWS.floats, &DRAWS.edge_floats, 0.5);
        let number = if oddity == oddity::USUAL && number.fract() == 0.0 { number + 0.5 } else { number };
        wanted.drawn(Shape::Constant(Literal::Float(number)), oddity)
    }

    /// `step` is how far from one of the code's constants its neighbours are.
    fn number(&mut self, wanted: &Wanted, usual: &[f64], edges: &[f64], step: f64) -> (f64, u32) {
        let suggested: Vec<f64> = match knowledge::name_hint(&wanted.name) {
            Some(NameHint::One(hint) | NameHint::Many(Some(hint))) => {
                hint.values().filter_map(|it| it.number()).collect()
            }
            _ => Vec::new(),
        };
        let suits = !suggested.is_empty() && suggested.iter().all(|it| step < 1.0 || it.fract() == 0.0);
        let unusual = match self.dice.weighted(weight::NUMBERS.into_iter()) {
            0 => None,
            1 => self.constant(wanted).map(|it| it + step * [0.0, -1.0, 1.0][self.dice.early(3, 0.8)]),
            2 => self.dice.pick(edges).copied(),
            _ => self.constant(wanted).zip(self.constant(wanted)).map(|(one, other)| one * other),
        };
        match unusual.filter(|it| it.is_finite() && (step < 1.0 || it.abs() < 1e18)) {
            Some(number) => (number, oddity::EDGE),
            None => {
                let usual = if suits && self.dice.usually(0.6) { &suggested } else { usual };
                (self.dice.pick(usual).copied().unwrap_or(1.0), oddity::USUAL)
            }
        }
    }

    /// One of the code's own numbers.
    fn constant(&mut self, wanted: &Wanted) -> Option<f64> {
        let lexicon = self.lexicon_for(wanted);
        let numbers = |terms: &[Term]| -> Vec<f64> {
            terms.iter().filter_map(|term| if let Term::Constant(it) = term { it.number() } else { None }).collect()
        };
        let near = Some(numbers(&lexicon.near)).filter(|it| !it.is_empty() && self.dice.usually(0.6));
        let numbers = near.unwrap_or_else(|| numbers(&lexicon.all));
        numbers.get(self.dice.early(numbers.len(), 0.95)).copied()
    }

    /// A number of the same type that is near this one, or a multiple of it.
    pub(super) fn varied_number(&mut self, wanted: &Wanted, present: &Literal) -> Option<Literal> {
        let (number, constant) = (present.number()?, self.constant(wanted).filter(|it| *it != 0.0).unwrap_or(10.0));
        let others = [
            number + 1.0,
            number - 1.0,
            -number,
            number * 2.0,
            number * 10.0,
            number / 2.0,
            number * constant,
            number + constant,
        ];
        let other = *self.dice.pick(&others).filter(|it| it.abs() < 1e15)?;
        Some(if matches!(present, Literal::Int(_)) {
            Literal::Int(other as i64)
        } else {
            Literal::Float((other * 1e6).round() / 1e6)
        })
    }
}
