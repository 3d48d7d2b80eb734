//! Another machine, for a guard that asks for one: `socket.gethostname = lambda *_: 'build01'`.

use super::knowledge::KNOWLEDGE;
use super::stand_ins::{Accepts, returning};
use super::{Builder, ValueSpec};
use crate::context::Value;
use crate::python::Literal;

impl<'a> Builder<'a> {
    /// Replaces a function that tells of the machine, if anything is wanted of its answer.
    pub(super) fn machine(&mut self, function: &str, answer: &ValueSpec<'a>) {
        if !answer.has_goals_within() {
            return;
        }
        let answer = match answer.examples().next() {
            Some(Literal::Tuple(usual)) if answer.exact().is_none() => self.record(function, answer, usual),
            _ => self.value(answer, 0),
        };
        self.patch(function, returning(answer, Accepts::Keywords));
    }

    /// A tuple of the real class, whose fields are the usual ones unless a goal wants another.
    fn record(&mut self, function: &str, answer: &ValueSpec<'a>, usual: &[Literal]) -> Value {
        let class = KNOWLEDGE.records.get(function);
        let fields = usual.iter().enumerate().map(|(index, usual)| {
            let by_name = class.and_then(|class| class.fields.get(index)).map(|name| answer.attribute(name));
            let field = by_name.into_iter().fold(answer.at(index as i64), |all, it| all.and(&it));
            let usual = usual.text().unwrap_or_default();
            Value::from(if field.has_goals_within() { self.text_like(&usual, &field) } else { usual }.as_str())
        });
        Value::tuple(fields.collect()).within(class.map_or("$0", |class| &class.code))
    }
}
