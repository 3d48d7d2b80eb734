//! The driver: calls to what the snippet only defines.

use super::Builder;
use crate::analysis::{Entry, Manner, Passing};
use crate::context::Value;
use crate::python::{self, Literal};

impl Builder<'_> {
    pub(super) fn driver(&mut self) {
        for entry in self.plan.calls.iter().filter_map(|&entry| self.plan.facts.entries.get(entry)) {
            let statement = match entry.manner {
                Manner::Call | Manner::Get | Manner::Set => "$0",
                Manner::Iterate => "list(${itertools}.islice($0, 20))",
                Manner::Await => "${asyncio}.run($0)",
                Manner::IterateAsync => "${asyncio}.run(${drain}($0))",
                Manner::Enter => "with $0: pass",
                Manner::Delete => "del $0",
            };
            let call = self.call(entry);
            self.writer.drive(call.within(statement));
        }
    }

    fn call(&mut self, entry: &Entry) -> Value {
        let receiver = entry.on.map_or(Value::code(""), |on| self.call(&self.plan.facts.entries[on]));
        let callee = receiver.within(&format!("$0{}", entry.path));
        let arguments = self.arguments_of(entry);
        let call = match entry.manner {
            Manner::Get | Manner::Delete => callee,
            Manner::Set => {
                Value::template("$0 = $1", &[callee, arguments.into_iter().next().unwrap_or(Literal::None.into())])
            }
            _ => Value::template("$0$1", &[callee, Value::joined("(", arguments, ")")]),
        };
        let extras = entry.extras.map(|extras| self.fields(&self.shape(extras), 0)).unwrap_or_default();
        if extras.is_empty() {
            return call;
        }
        self.writer.drive(call.within("_instance = $0"));
        for (name, value) in extras.into_iter().filter(|(name, _)| python::is_identifier(name)) {
            self.writer.drive(value.within(&format!("_instance.{name} = $0")));
        }
        Value::code("_instance")
    }

    /// A parameter with a default keeps it, until something is wanted of that parameter.
    fn arguments_of(&mut self, entry: &Entry) -> Vec<Value> {
        let (mut arguments, mut by_name) = (Vec::new(), false);
        for argument in &entry.arguments {
            let shape = self.shape(argument.place);
            let collects = matches!(argument.passing, Passing::Sequence | Passing::Mapping);
            let idle = argument.optional || (collects && shape.branches().is_empty());
            let is_given = self.plan.facts.brief.names.contains(&argument.name);
            if idle && !is_given && !shape.has_goals_within() && !self.equals.contains_key(&argument.place) {
                by_name = true;
                continue;
            }
            let template = match argument.passing {
                Passing::Positional if !by_name => "$0".to_owned(),
                Passing::Positional | Passing::Keyword => format!("{}=$0", argument.name),
                Passing::Sequence => "*$0".to_owned(),
                Passing::Mapping => "**$0".to_owned(),
            };
            let value = if is_given { Value::code(&argument.name) } else { self.value(&shape, 0) };
            arguments.push(value.within(&template));
        }
        arguments
    }
}
