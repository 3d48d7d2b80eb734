//! Another day and hour, for a guard that asks for one.
//!
//! Every reading of the clock is a function of one moment. So the goals on all of them are met together, by trying the
//! nearest days first, then the hours, the minutes and the seconds of the best day.

use super::knowledge::KNOWLEDGE;
use super::plan::Goal;
use super::{Builder, ValueSpec, numbers};
use crate::analysis::calendar::{DAY, HOUR, MINUTE, Moment};
use crate::analysis::{Operand, Step};
use crate::context::Value;
use crate::python::Literal;

/// What the sandbox's clock says unless it is set: 10:30 on 16 June 2026.
const USUAL: Moment = Moment(1_781_605_800);
/// The clock is set to no more than so many days before or after that, which keeps it after 1970.
const MAX_DAYS: i64 = 20_000;

/// A goal, and the steps from the clock to the value that it is on.
struct Demand<'a> {
    steps: Vec<&'a Step>,
    goal: &'a Goal,
}

impl<'a> Builder<'a> {
    /// Sets the clock and lets it run on from there, unless the usual moment does as well as any.
    pub(super) fn clock(&mut self, clock: &ValueSpec<'a>) {
        let moment = best_moment(&demands(clock));
        if moment == USUAL {
            return;
        }
        let parts = moment.parts().map(|part| Value::from(Literal::Int(part)));
        let start = Value::code("${datetime}.datetime").call(parts);
        self.patch("time.time", start.within("${ticking}($0, ${time}.time)"));

        let is_used = |reader: &str| !clock.through(&[reader]).is_empty();
        let mut methods = Vec::new();
        for (reader, code) in KNOWLEDGE.clock_readers.iter().filter(|(reader, _)| is_used(reader)) {
            match reader.strip_prefix("datetime.datetime.") {
                Some(method) => methods.push((method.to_owned(), Value::code(code))),
                None => self.patch(reader, Value::code(code)),
            }
        }
        // A class that is written in C cannot be changed.
        if !methods.is_empty() {
            let subclass = Value::class("Datetime", vec![Value::code("${datetime}.datetime")], methods);
            self.patch("datetime.datetime", subclass);
        }
    }
}

fn demands<'a>(spec: &ValueSpec<'a>) -> Vec<Demand<'a>> {
    let mut all: Vec<Demand> = spec.goals().map(|goal| Demand { steps: Vec::new(), goal }).collect();
    for (step, under) in spec.branches() {
        let below = demands(&under).into_iter();
        all.extend(below.map(|Demand { steps, goal }| Demand { steps: [vec![step], steps].concat(), goal }));
    }
    all
}

fn best_moment(demands: &[Demand]) -> Moment {
    let demands: Vec<&Demand> = demands.iter().filter(|demand| demand.is_met_at(USUAL).is_some()).collect();
    let unmet = |moment: &Moment| demands.iter().filter(|demand| demand.is_met_at(*moment) != Some(true)).count();
    [(DAY, MAX_DAYS), (HOUR, DAY / HOUR), (MINUTE, DAY / MINUTE), (1, MINUTE)].into_iter().fold(
        USUAL,
        |best, (unit, reach)| {
            let is_on_the_day = move |it: &Moment| unit == DAY || it.0.div_euclid(DAY) == best.0.div_euclid(DAY);
            let offsets = (0..=reach).flat_map(|count| [count * unit, -count * unit]);
            let nearby = offsets.map(|offset| Moment(best.0 + offset)).filter(is_on_the_day);
            nearby.clone().find(|it| unmet(it) == 0).or_else(|| nearby.min_by_key(unmet)).unwrap_or(best)
        },
    )
}

impl Demand<'_> {
    /// `None` if that cannot be told.
    fn is_met_at(&self, moment: Moment) -> Option<bool> {
        self.goal.admits(&self.steps.iter().try_fold(Literal::Int(moment.0), |value, step| apply(step, value))?)
    }
}

/// Dates, times and durations are numbers of seconds here, and a method is applied where it is looked up.
fn apply(step: &Step, value: Literal) -> Option<Literal> {
    let moment = || Some(Moment(value.number().filter(|seconds| seconds.abs() < 1e12)? as i64));
    Some(match (step, &value) {
        (Step::Through("int"), Literal::Str(text)) => {
            Literal::Int(text.replace(|letter: char| !letter.is_ascii_digit(), "").parse().ok()?)
        }
        (Step::Through("time.time_ns"), _) => Literal::from_number(value.number()? * 1e9),
        (Step::Through(reader), _) if reader.starts_with("time.") || reader.starts_with("datetime.") => value,
        (Step::Attribute(name), _) => Literal::Int(part(moment()?, name)?),
        (Step::Item(Operand::Literal(Literal::Int(index))), _) => {
            Literal::Int(*moment()?.parts().get(usize::try_from(*index).ok()?)?)
        }
        (Step::Call { first: Operand::Literal(Literal::Str(format)), .. }, _) => {
            Literal::Str(moment()?.format(format)?)
        }
        (Step::Call { .. }, _) => value,
        _ => Literal::from_number(numbers::apply(step, value.number()?)?),
    })
}

fn part(moment: Moment, name: &str) -> Option<i64> {
    let [year, month, day, hour, minute, second] = moment.parts();
    Some(match name {
        "year" | "tm_year" => year,
        "month" | "tm_mon" => month,
        "day" | "tm_mday" => day,
        "hour" | "tm_hour" => hour,
        "minute" | "tm_min" => minute,
        "second" | "tm_sec" => second,
        "weekday" | "tm_wday" => moment.weekday(),
        "isoweekday" => moment.weekday() + 1,
        "date" => moment.0 - moment.0.rem_euclid(DAY),
        "time" | "seconds" => moment.0.rem_euclid(DAY),
        "days" => moment.0.div_euclid(DAY),
        "astimezone" | "strftime" | "timestamp" | "timetuple" | "total_seconds" => moment.0,
        _ => return None,
    })
}
