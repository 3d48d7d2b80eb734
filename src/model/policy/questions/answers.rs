//! The values that a model has given for each open end, and the action that puts one in its place.

use std::collections::HashMap;

use super::grammar::{FENCE, LONGEST_TEXT};
use super::question::Question;
use crate::agents::Action;
use crate::context::{Form, Origin, Value};
use crate::model::policy::caller::Caller;
use crate::model::policy::{Error, Scene};
use crate::python::Literal;
use crate::search::TrialId;
use crate::values::{EndId, Kind, OpenEnd, Shape, draw};

#[derive(Default)]
pub struct Answers(HashMap<EndId, Asked>);

#[derive(Default)]
struct Asked {
    times: usize,
    values: Vec<Value>,
}

impl Answers {
    pub fn times_asked(&self, end: &OpenEnd) -> usize {
        self.0.get(&end.id()).map_or(0, |asked| asked.times)
    }

    /// For JSON, these are the data and not the text.
    pub fn known(&self, end: &OpenEnd) -> &[Value] {
        self.0.get(&end.id()).map_or(&[], |asked| &asked.values)
    }

    /// The distinct values in the answers to a question about this end. Gives nothing if the budget is spent.
    pub fn ask(
        &mut self,
        question: &Question,
        end: &OpenEnd,
        (scene, caller): (&Scene, &mut Caller),
    ) -> Result<Option<Vec<Value>>, Error> {
        let Some(answers) = question.put(scene, caller)? else { return Ok(None) };
        let distinct: indexmap::IndexSet<String> = answers.into_iter().collect();
        let values: Vec<Value> =
            distinct.iter().map(|it| read(it, &end.shape)).filter(|it| is_usable(it, end)).collect();
        let asked = self.0.entry(end.id()).or_default();
        asked.times += 1;
        asked.values.extend(values.iter().cloned());
        Ok(Some(values))
    }
}

fn read(answer: &str, shape: &Shape) -> Value {
    match shape {
        Shape::Lines { .. } => Value::from(answer.trim_end_matches(FENCE)).with_origin(Origin::Suggested),
        _ => Value::parse(answer, Origin::Suggested),
    }
}

/// No answer breaks an annotation, or has a text that was still running on.
pub fn is_usable(answer: &Value, end: &OpenEnd) -> bool {
    let is_long = |text: &str| text.chars().count() >= LONGEST_TEXT;
    let ran_on =
        |text: String| if let Shape::Lines { .. } = end.shape { text.lines().any(is_long) } else { is_long(&text) };
    let is_data = answer.is_data() && !matches!(answer.form(), Form::Unparsed(_));
    !answer.descendants().filter_map(Value::text).any(ran_on)
        && (end.declared.is_unknown() || (is_data && draw::fits(&as_placed(answer, end), &end.declared)))
}

/// What an answer stands for in a context.
pub fn as_placed(answer: &Value, end: &OpenEnd) -> Value {
    let literal = match end.shape {
        Shape::Json { kind: Kind::Bytes, .. } => Literal::Bytes(json(answer).into_bytes()),
        Shape::Json { .. } => Literal::Str(json(answer)),
        _ => return answer.clone(),
    };
    Value::from(literal).with_origin(Origin::Suggested)
}

fn json(data: &Value) -> String {
    let text = |value: &Value| serde_json::Value::from(value.text().unwrap_or_else(|| value.to_string())).to_string();
    match data.form() {
        Form::Collection(_, items) => format!("[{}]", items.iter().map(json).collect::<Vec<_>>().join(", ")),
        Form::Dict(pairs) => {
            let entries: Vec<String> = pairs.iter().map(|(key, it)| format!("{}: {}", text(key), json(it))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Form::Literal(Literal::None, _) => "null".to_owned(),
        Form::Literal(Literal::Str(_) | Literal::Bytes(_), _) => text(data),
        _ => data.to_string().to_lowercase(),
    }
}

/// Tries an answer in a trial's context, in the place of the value that is `present` there, if one is.
pub fn placing(answer: &Value, end: &OpenEnd, present: Option<&Value>, (scene, base): (&Scene, TrialId)) -> Action {
    let (context, value) = (&scene.state[base].context, as_placed(answer, end));
    match present {
        // An argument that is passed by position has no path for an edit to name.
        Some(present) if context.slot(&end.path).is_none_or(|slot| !slot.value.is(present)) => {
            Action::Write(context.replacing(&[(present, value.named(&end.path).declared_as(&end.declared))]))
        }
        _ => Action::Edit(base, end.supplied(context, &value)),
    }
}

pub fn nothing_usable() -> Action {
    Action::Malformed("no answer could be used".to_owned())
}
