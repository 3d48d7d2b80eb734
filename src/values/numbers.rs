//! Numbers, found by trying likely ones against the goals.

use super::{Builder, ValueSpec};
use crate::analysis::{Operand, Step, Use};
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::NameHint;
use crate::values::plan::Goal;

const USUAL: [f64; 5] = [3.0, 1.0, 2.0, 5.0, 4.0];
/// What to try when the usual value made a line fail.
const UNUSUAL: [f64; 6] = [1.0, 0.0, 2.0, 10.0, -1.0, 100.0];

impl<'a> Builder<'a> {
    /// A `float` after all, if only a fraction meets the goals, as with `0 < x < 1`, and no `int` is declared.
    pub(super) fn integer(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Literal {
        let number = self.number(spec, nth);
        Literal::from_number(if spec.declared().members().contains(&Type::Int) { number.ceil() } else { number })
    }

    pub(super) fn float(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Literal {
        let number = self.number(spec, nth);
        // A whole number would hide what the code does with a fraction.
        let is_needlessly_whole = number.fract() == 0.0 && spec.variant() == 0 && !spec.declared().is_unknown();
        let beside = [number + 0.5, number - 0.5, number];
        Literal::Float(if is_needlessly_whole { self.nearest(spec, &beside, |_| true) } else { number })
    }

    fn number(&mut self, spec: &ValueSpec<'a>, nth: usize) -> f64 {
        let mut usual: Vec<f64> = match spec.name_hint() {
            _ if spec.used(&Use::Key) => vec![0.0, 1.0, 2.0],
            Some(NameHint::One(hint)) => hint.values().filter_map(|value| value.number()).collect(),
            _ => Vec::new(),
        };
        if usual.is_empty() {
            usual = spec.examples().filter_map(Literal::number).take(1).chain(USUAL).collect();
        }
        let turn = nth % usual.len();
        usual.rotate_left(turn);
        if let Some(variant) = spec.variant().checked_sub(1) {
            usual.insert(0, UNUSUAL[variant % UNUSUAL.len()]);
        }
        self.nearest(spec, &usual, |_| true)
    }

    /// The first number that meets the goals: a usual one, one beside a bound, or any small one.
    pub(super) fn nearest(&mut self, spec: &ValueSpec<'a>, usual: &[f64], allowed: impl Fn(f64) -> bool) -> f64 {
        let spec = &self.with_equals(spec);
        if !spec.has_goals_within() {
            return usual[0];
        }
        let mut avoided = Vec::new();
        for goal in spec.goals() {
            if let Goal::IsNot(other @ Operand::Place(_)) = goal {
                avoided.extend(self.operand(other, 0).and_then(|value| value.literal()?.number()));
            }
        }
        let mut constants = Vec::new();
        gather_constants(spec, &mut constants);
        constants.truncate(12);
        let pairs = || constants.iter().flat_map(|&a| constants.iter().map(move |&b| (a, b)));
        let derived = pairs().flat_map(|(a, b)| [a + b, a - b, a * b, a / b]);
        let beside =
            constants.iter().copied().chain(derived).flat_map(|bound| [bound, bound.floor() + 1.0, bound.ceil() - 1.0]);
        let small = (0..=400).chain((-20..0).rev()).map(f64::from);
        let mut candidates = usual
            .iter()
            .copied()
            .chain(beside.filter(|it| it.fract() == 0.0))
            .chain(small)
            .chain(constants.iter().copied())
            .chain(pairs().map(|(a, b)| a.midpoint(b)));
        let works =
            |&number: &f64| number.is_finite() && allowed(number) && !avoided.contains(&number) && meets(spec, number);
        candidates.find(works).unwrap_or(usual[0])
    }

    /// A length, for a value that would have `usual` items if nothing were asked.
    pub(super) fn length(&mut self, spec: &ValueSpec<'a>, usual: usize) -> usize {
        if spec.wants(&Goal::Falsy) {
            return 0;
        }
        let least = if spec.wants(&Goal::Truthy) { 1.0 } else { 0.0 };
        self.nearest(&spec.through(&["len"]), &[usual as f64], |length| (least..=10_000.0).contains(&length)) as usize
    }
}

fn gather_constants(spec: &ValueSpec, found: &mut Vec<f64>) {
    found.extend(spec.goals().filter_map(|goal| match goal {
        Goal::Above(bound, _) | Goal::Below(bound, _) => Some(*bound),
        Goal::Is(Operand::Literal(literal)) | Goal::IsNot(Operand::Literal(literal)) => literal.number(),
        _ => None,
    }));
    for (step, under) in spec.branches() {
        if let Step::Operator { other: Operand::Literal(other), .. } = step {
            found.extend(other.number());
        }
        gather_constants(&under, found);
    }
}

/// Whether the number meets the spec's goals, and those on what is computed from it.
fn meets(spec: &ValueSpec, number: f64) -> bool {
    spec.admits(&Literal::from_number(number))
        && spec.branches().iter().all(|(step, under)| apply(step, number).is_none_or(|result| meets(under, result)))
}

pub(super) fn apply(step: &Step, number: f64) -> Option<f64> {
    let (name, a, b) = match step {
        Step::Through("abs") => return Some(number.abs()),
        Step::Through("int") => return Some(number.trunc()),
        Step::Through("round") => return Some(number.round()),
        Step::Through("float" | "decimal.Decimal") => return Some(number),
        Step::Operator { name: "neg", .. } => return Some(-number),
        Step::Operator { name, other, reflected } => {
            // An unknown operand is taken for a small number, which is what it will most likely be made.
            let other = if let Operand::Literal(other) = other { other.number()? } else { USUAL[0] };
            if *reflected { (*name, other, number) } else { (*name, number, other) }
        }
        _ => return None,
    };
    let (left, right) = (a as i64, b as i64);
    let result = match name {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "truediv" => a / b,
        "floordiv" => (a / b).floor(),
        "mod" => a - b * (a / b).floor(),
        "pow" => a.powf(b),
        "and" => (left & right) as f64,
        "or" => (left | right) as f64,
        "xor" => (left ^ right) as f64,
        "lshift" => a * 2f64.powf(b),
        "rshift" => (a / 2f64.powf(b)).floor(),
        _ => return None,
    };
    Some(result).filter(|result| result.is_finite())
}
