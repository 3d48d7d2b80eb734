//! The driver: calls to what the snippet only defines.

use super::Builder;
use crate::analysis::{CallStyle, EntryPoint, Passing};
use crate::context::Value;
use crate::python::{self, Literal};

impl Builder<'_> {
    pub(super) fn driver(&mut self) {
        for index in &self.plan.calls {
            let Some(entry) = self.plan.facts.entries.get(*index) else { continue };
            let error = self.plan.interrupted.get(index).map(|class| self.error(class));
            let statement = match (entry.style, &error) {
                (CallStyle::Call | CallStyle::Get | CallStyle::Set, _) => "$0",
                (CallStyle::Iterate, None) => "list(${itertools}.islice($0, 20))",
                (CallStyle::Iterate, Some(_)) => "${interrupt}($0, $1)",
                (CallStyle::Await, _) => "${asyncio}.run($0)",
                (CallStyle::IterateAsync, None) => "${asyncio}.run(${drain}($0))",
                (CallStyle::IterateAsync, Some(_)) => "${asyncio}.run(${interrupt_async}($0, $1))",
                (CallStyle::Enter, None) => "with $0: pass",
                (CallStyle::Enter, Some(_)) => "with $0: raise $1",
                (CallStyle::Delete, _) => "del $0",
            };
            let parts: Vec<Value> = std::iter::once(self.call(entry)).chain(error).collect();
            self.writer.drive(Value::template(statement, &parts));
        }
    }

    fn call(&mut self, entry: &EntryPoint) -> Value {
        let receiver = entry.on.map_or(Value::code(""), |on| self.call(&self.plan.facts.entries[on]));
        let callee = receiver.within(&format!("$0{}", entry.path));
        let arguments = self.arguments_of(entry);
        let call = match entry.style {
            CallStyle::Get | CallStyle::Delete => callee,
            CallStyle::Set => {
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
    fn arguments_of(&mut self, entry: &EntryPoint) -> Vec<Value> {
        let (mut arguments, mut by_name) = (Vec::new(), false);
        for argument in &entry.arguments {
            let shape = self.shape(argument.place);
            let collects = matches!(argument.passing, Passing::Sequence | Passing::Mapping);
            let idle = argument.optional || (collects && shape.branches().is_empty());
            let is_given = self.plan.facts.options.names.contains(&argument.name);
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
