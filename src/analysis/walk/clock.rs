//! Readings of the clock, and the constant dates and durations that they meet. All are numbers of seconds.

use super::Walker;
use super::calls::Call;
use crate::analysis::calendar::{self, DAY, HOUR, MINUTE, Moment};
use crate::analysis::library::{STDLIB, StdlibItem};
use crate::analysis::{Operand, Root, Step, Symbol};
use crate::python::Literal;
use crate::types::Type;

const ISO_DATE: &str = "%Y-%m-%d";
const ISO_MOMENT: &str = "%Y-%m-%dT%H:%M:%S";

const MOMENT_PARAMETERS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];
/// Those of `timedelta`, in order, each with its seconds.
const DURATION_PARAMETERS: [(&str, i64); 7] = [
    ("days", DAY),
    ("seconds", 1),
    ("microseconds", 0),
    ("milliseconds", 0),
    ("minutes", MINUTE),
    ("hours", HOUR),
    ("weeks", 7 * DAY),
];

impl<'a> Walker<'a> {
    /// The result of a function that reads the clock, or makes a date or a duration of constants.
    pub(super) fn call_clock(&mut self, function: StdlibItem, call: &Call<'a>) -> Option<Symbol> {
        if !STDLIB.clock.iter().any(|reader| reader == function.name) {
            return constant_seconds(function.name, call).map(|seconds| Symbol::Seconds(function.ty(), seconds));
        }
        // `time.localtime(then)` reads no clock.
        let takes_a_moment = |index: &usize| {
            function.parameter(*index, None).is_some_and(|it| matches!(it.ty, Type::Float | Type::Tuple))
        };
        let mut steps = Vec::from_iter(call.argument(0).text().map(|format| formatting(&format)));
        let from = match (0..call.positional.len()).find(takes_a_moment).map(|index| call.argument(index)) {
            Some(Symbol::Reading(_, place)) => place,
            Some(_) => return None,
            None => {
                steps.insert(0, Step::Through(function.name));
                self.root(Root::Clock)
            }
        };
        Some(self.reading(function.ty(), from, &steps))
    }

    /// The methods whose results depend on the type of what was read, and those of constants.
    pub(super) fn call_time_method(&mut self, receiver: &Symbol, name: &str) -> Option<Symbol> {
        Some(match (receiver, name) {
            (Symbol::Reading(Type::DATE, place), "isoformat") => {
                self.reading(Type::Str, *place, &[formatting(ISO_DATE)])
            }
            (Symbol::Reading(Type::DATETIME, place), "isoformat") => {
                self.reading(Type::Str, *place, &[formatting(ISO_MOMENT)])
            }
            (Symbol::Seconds(_, seconds), "timestamp" | "total_seconds") => Symbol::Seconds(Type::Float, *seconds),
            (Symbol::Seconds(_, seconds), "date") => {
                Symbol::Seconds(Type::DATE, seconds.saturating_sub(seconds.rem_euclid(DAY)))
            }
            _ => return None,
        })
    }

    /// The `result` of an operator, as a reading or a constant where its operands allow.
    pub(super) fn time_arithmetic(&mut self, name: &'static str, sides: [&Symbol; 2], result: Symbol) -> Symbol {
        let (reading, other, reflected) = match (name, self.in_seconds(sides)) {
            ("add" | "sub", [Symbol::Seconds(_, left), Symbol::Seconds(_, right)]) => {
                let seconds = if name == "add" { left.saturating_add(right) } else { left.saturating_sub(right) };
                return Symbol::Seconds(self.ty(&result), seconds);
            }
            (_, [reading, Symbol::Literal(other)]) => (reading, other, false),
            (_, [Symbol::Literal(other), reading]) => (reading, other, true),
            _ => return result,
        };
        self.reading_on(&reading, &[Step::Operator { name, other: Operand::Literal(other), reflected }], result)
    }

    /// Two operands. If one is a reading and the other a constant time, they become numbers that can be compared.
    pub(super) fn in_seconds(&mut self, [left, right]: [&Symbol; 2]) -> [Symbol; 2] {
        let mut beside = |own: &Symbol, other: &Symbol| match (own, other) {
            (Symbol::Seconds(_, seconds), Symbol::Reading(..)) => Symbol::Literal(Literal::Int(*seconds)),
            (Symbol::Reading(ty, place), Symbol::Seconds(Type::DATE, _)) => {
                self.reading(ty.clone(), *place, &[Step::Attribute("date".to_owned())])
            }
            _ => own.clone(),
        };
        [beside(left, right), beside(right, left)]
    }

    /// The same for the sides of `<`. Against anything but a constant, it is the other side that should move.
    pub(super) fn in_order(&mut self, sides: [&Symbol; 2]) -> [Symbol; 2] {
        let [left, right] = self.in_seconds(sides);
        let digits = |text: &str| text.replace(|letter: char| !letter.is_ascii_digit(), "").parse().ok();
        let is_a_time = |walker: &Self, place| *walker.facts.places.root_of(place) == Root::Clock;
        let mut beside = |own: &Symbol, other: &Symbol| match (own, other) {
            // `strftime("%Y-%m-%d") > "2027-01-01"` goes by the digits.
            (Symbol::Reading(_, place), Symbol::Literal(Literal::Str(_))) if is_a_time(self, *place) => {
                self.reading(Type::Int, *place, &[Step::Through("int")])
            }
            (Symbol::Literal(Literal::Str(text)), Symbol::Reading(_, place)) if is_a_time(self, *place) => {
                digits(text).map_or(Symbol::Unknown, |number| Symbol::Literal(Literal::Int(number)))
            }
            (Symbol::Reading(ty, _), other) if !matches!(other, Symbol::Literal(_)) => Symbol::of_type(ty.clone()),
            _ => own.clone(),
        };
        [beside(&left, &right), beside(&right, &left)]
    }
}

/// From a moment to its text.
fn formatting(format: &str) -> Step {
    Step::Call { site: 0, first: Operand::Literal(format.into()) }
}

fn constant_seconds(function: &str, call: &Call) -> Option<i64> {
    // `None` where the argument is not a constant.
    let number = |(index, name): (usize, &str)| match call.positional.get(index).or(call.keyword(name)) {
        Some(Symbol::Literal(constant)) => constant.number(),
        Some(_) => None,
        None => Some(0.0),
    };
    let whole_numbers = |names: &[&str]| -> Option<Vec<i64>> {
        names.iter().copied().enumerate().map(|parameter| Some(number(parameter)? as i64)).collect()
    };
    let parsed = |format: &str| Some(Moment::parse(&call.argument(0).text()?, format)?.0);
    match function.strip_prefix("datetime.")? {
        "date" | "datetime" => Some(Moment::from_parts(&whole_numbers(&MOMENT_PARAMETERS)?)?.0),
        "time" => calendar::time_of_day(&whole_numbers(&MOMENT_PARAMETERS[3..])?),
        "timedelta" => {
            let parameters = DURATION_PARAMETERS.into_iter().enumerate();
            let seconds = parameters.map(|(index, (name, unit))| Some(number((index, name))? * unit as f64));
            Some(seconds.sum::<Option<f64>>()? as i64)
        }
        "date.fromisoformat" | "datetime.fromisoformat" => parsed(ISO_MOMENT),
        "datetime.strptime" => parsed(&call.argument(1).text()?),
        "date.fromtimestamp" | "datetime.fromtimestamp" => Some(number((0, "timestamp"))? as i64),
        _ => None,
    }
}
