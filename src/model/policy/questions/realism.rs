//! Once lines are covered: real texts in the place of those that the rules only made up.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::answers::{self, Answers};
use super::question::{Question, Topic};
use crate::agents::Action;
use crate::analysis::Use;
use crate::context::{Origin, Slot, Value};
use crate::model::policy::caller::{Caller, Draw};
use crate::model::policy::{Error, Scene};
use crate::python;
use crate::schema::Effect;
use crate::search::TrialId;
use crate::types::Type;
use crate::values::{EndId, Filled, Kind, OpenEnd, Shape};

/// A real text may have one or two of the code's own variable names in it by chance.
const NAMES_IN_A_TEMPLATE: usize = 3;

#[derive(Default)]
pub struct Realism {
    /// For each trial and end, the numbers of the ways that have been offered.
    offered: HashSet<(TrialId, EndId, usize)>,
    /// The ends that an answer has done for, in some trial.
    served: HashSet<EndId>,
}

impl Realism {
    /// A change to the trial that has yet to be offered. Answers serve every trial, so most of them cost no call.
    pub fn next(
        &mut self,
        answers: &mut Answers,
        base: TrialId,
        (scene, caller): (&Scene, &mut Caller),
    ) -> Result<Option<Action>, Error> {
        let trial = &scene.state[base];
        let mut filled = scene.ends.filled_in(&trial.context, &trial.trace.covered);
        self.served.extend(filled.iter().filter(|it| has_a_suggestion(&it.value)).map(|it| it.end.id()));
        filled.retain(|it| is_made_up(it, scene.state.source));
        filled.sort_by_key(|it| Reverse(it.end.is_parsed));
        for filled in filled {
            let filled = Filled { end: filled.end_of_its_kind(), ..filled };
            if let Some(action) = self.unoffered(answers, &filled, (scene, base)) {
                return Ok(Some(action));
            }
            let draw = match answers.times_asked(&filled.end) {
                0 => Draw::Likeliest,
                1 if filled.end.is_parsed && !self.served.contains(&filled.end.id()) => Draw::Several,
                _ => continue,
            };
            let question = Question { draw, ..Question::new(Topic::Value(filled.end.clone(), Vec::new()), None) };
            if answers.ask(&question, &filled.end, (scene, &mut *caller))?.is_some() {
                return Ok(self.unoffered(answers, &filled, (scene, base)).or_else(|| Some(answers::nothing_usable())));
            }
        }
        Ok(None)
    }

    /// Each answer is offered whole, and then only its texts: the rules may have chosen the numbers for a guard.
    fn unoffered(&mut self, answers: &Answers, filled: &Filled, (scene, base): (&Scene, TrialId)) -> Option<Action> {
        let ways = answers.known(&filled.end).iter().filter(|it| is_an_improvement(it, scene)).flat_map(|answer| {
            let texts = texts_from(answer, filled, scene.state.source);
            let changes: Vec<_> = texts.iter().map(|(old, new)| (old, new.clone())).collect();
            let grafted = (!texts.is_empty()).then(|| Action::Write(scene.state[base].context.replacing(&changes)));
            std::iter::once(answers::placing(answer, &filled.end, Some(&filled.value), (scene, base))).chain(grafted)
        });
        let mut numbered = ways.enumerate();
        numbered.find(|(number, _)| self.offered.insert((base, filled.end.id(), *number))).map(|(_, action)| action)
    }
}

fn has_a_suggestion(value: &Value) -> bool {
    value.descendants().any(|it| it.origin() == Origin::Suggested)
}

/// Whether it has a text that nothing in the code settles, or is a stand-in for a text.
fn is_made_up(filled @ Filled { end, value }: &Filled, source: &str) -> bool {
    let has_a_made_up_text =
        if value.is_stand_in() { end.is_parsed } else { value.descendants().any(|it| is_invented(it, source)) };
    !end.is_inner
        && !is_settled(end)
        && !has_a_suggestion(value)
        && value.origin() > Origin::Found
        && filled.is_replaceable()
        && filled.end_of_its_kind().shape.has_wording()
        && has_a_made_up_text
}

/// `name: str` says all there is to say of a text that is never parsed. A path has its file made for it.
fn is_settled(end: &OpenEnd) -> bool {
    (!end.declared.is_unknown() && !end.is_parsed) || end.uses.contains(&Use::Needs(Type::FilePath))
}

/// A blank text is there for a condition, and so is one that the snippet has itself.
fn is_invented(value: &Value, source: &str) -> bool {
    let is_the_snippets =
        |text: &str| ['"', '\''].iter().any(|quote| source.contains(&format!("{quote}{text}{quote}")));
    value.origin() > Origin::Found
        && value.text().is_some_and(|text| !text.trim().is_empty() && !is_the_snippets(&text))
}

/// No line depends on it, so it has to be plainly better than the rules' text, and as safe.
fn is_an_improvement(answer: &Value, Scene { state, .. }: &Scene) -> bool {
    static ABSOLUTE: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let path = r"(~?/\w|[A-Z]:\\|\.\./)";
        [format!("(?m)^{path}"), format!(r#"[\s:=,;|"']{path}"#)]
            .map(|it| Regex::new(&it).expect("the pattern is valid"))
    });
    let [at_the_start, inside] = &*ABSOLUTE;
    // A path that is not there in the sandbox leaves no effect for the referee to see, and may be there outside it.
    let touches_the_machine = || state.trials.iter().flat_map(|it| &it.trace.effects).any(Effect::is_dangerous);
    let is_unsafe = |text: &str| at_the_start.is_match(text) || (inside.is_match(text) && touches_the_machine());
    let is_debris = |text: &str| !text.contains(char::is_alphanumeric) || text.starts_with([',', ':', ';', ')', ']']);
    // For `user, host, port = login.split(':')`, the answer `'user:host:port'` is as made up as the rules' own.
    let is_a_template = |text: &str| {
        let names: HashSet<&str> =
            python::identifiers(text).filter(|it| state.outline.assigned.contains(*it)).collect();
        !text.contains('\n') && names.len() >= NAMES_IN_A_TEMPLATE
    };
    !answer.descendants().filter_map(Value::text).any(|it| is_unsafe(&it) || is_debris(&it) || is_a_template(&it))
}

/// Each invented text inside the present value, with the one that the answer has in the same place.
fn texts_from(answer: &Value, Filled { end, value }: &Filled, source: &str) -> Vec<(Value, Value)> {
    let data = match (&end.shape, value.as_call()) {
        (Shape::Json { .. }, Some((_dumps, [data]))) => &data.value,
        _ => value,
    };
    let inside =
        |value: &Value| Slot { path: end.path.clone(), value: value.clone() }.with_members().into_iter().skip(1);
    let counterpart = |old: Slot| {
        let new = inside(answer)
            .find(|new| new.path == old.path && Kind::of_data(&new.value) == Kind::of_data(&old.value))?;
        Some((old.value, new.value.named(&new.path)))
    };
    inside(data).filter(|old| is_invented(&old.value, source)).filter_map(counterpart).collect()
}
