//! What the code says that an input may be, and whether it must therefore reckon with an edge case of it.

use super::guesses::Depth;
use super::inputs::Input;
use super::syntax::{self, Bound, Passed};
use super::table::HABITS;
use super::{Grounds, Scene};
use crate::analysis::{Docstring, ParameterKind, WrittenParameter};
use crate::context::{Brackets, Form, Origin, Value};
use crate::python::{Literal, Node};
use crate::types::Type;
use crate::values::draw::fits;

impl<'t> Scene<'t> {
    /// The type that the code says a parameter has, with how it says so.
    pub(super) fn warrant(&self, function: Node<'t>, parameter: &WrittenParameter) -> Option<(Type, String)> {
        let name = parameter.name;
        let call = self.driver.descendants().into_iter().rfind(|it| syntax::is_a_call_of(*it, function));
        let passed = call.map_or(Passed::Unknown, |call| syntax::passed(call, function, name));
        if let Some(annotation) = parameter.annotation {
            let ty = self.declarations.declared_by(Some(annotation));
            // Where no value of the type could be made, the rules pass another.
            if matches!(passed, Passed::Argument(it) if self.is_foreign_to(&ty, &self.in_the_driver(it))) {
                return None;
            }
            let ty = match parameter.kind {
                ParameterKind::Sequence => Type::TupleOf(ty.into()),
                ParameterKind::Mapping => Type::generic(Type::Dict, vec![Type::Str, ty]),
                _ => ty,
            };
            return Some((ty, format!("is declared {}", syntax::quoted(annotation))));
        }
        if matches!(name, "self" | "cls") {
            let is_real = !self.is_made_up(name) && !self.context.stand_ins(&["self"].into()).contains(&"self".into());
            return self.class_around(function).filter(|_| is_real).map(|ty| (ty, "is a real instance".to_owned()));
        }
        let value = match passed {
            Passed::Argument(argument) => self.in_the_driver(argument),
            Passed::Nothing => {
                return Some((Type::None, format!("defaults to {}", syntax::quoted(parameter.default?))));
            }
            Passed::Unknown => return None,
        };
        let of_its_type = |ty: Type, how: String| (ty.is_informative() && fits(&value, &ty)).then_some((ty, how));
        let like = |text: &str, how: &str| {
            let is_the_same = Value::parse(text, Origin::Found).to_string() == value.to_string();
            let how = format!("{how} `{text}`");
            if is_the_same { Some((Type::None, how)) } else { of_its_type(Type::of(&Literal::parse(text)?), how) }
        };
        let documented = Docstring::of(function).type_of(name);
        of_its_type(documented.clone(), format!("is documented as `{documented}`"))
            .or_else(|| like(parameter.default?.text(), "defaults to"))
            .or_else(|| {
                // Calls are known by the name alone.
                let definition = format!("def {}(", function.text_of("name"));
                let is_unique = self.flow.file.text().matches(&definition).count() == 1
                    && !self.declarations.has_text_elsewhere(&definition);
                let declared = self.declarations.own_functions().into_iter().find(|it| it.line() == function.line());
                let examples = self.declarations.examples(&*declared.filter(|it| is_unique || it.is_constructor())?);
                let given = examples.iter().flat_map(|it| &it.0).filter(|(own, _)| own == name);
                given.into_iter().find_map(|(_, text)| like(text, "is elsewhere given"))
            })
    }

    fn is_foreign_to(&self, declared: &Type, value: &Value) -> bool {
        let own = match value.form() {
            Form::Literal(literal, _) if *literal != Literal::None => Type::of(literal),
            Form::Collection(Brackets::List, _) => Type::List,
            Form::Collection(Brackets::Tuple, _) => Type::Tuple,
            Form::Collection(Brackets::Set, _) => Type::Set,
            Form::Dict(_) => Type::Dict,
            // `str`, for `type[Model]`
            _ => {
                return value.as_variable().and_then(Type::builtin).is_some()
                    && matches!(declared.item(), Type::Named(_));
            }
        };
        !self.may_take(declared, &own)
    }

    /// An argument, or the value of the driver's variable that it names.
    fn in_the_driver(&self, argument: Node) -> Value {
        let bound = syntax::bindings(self.driver, argument.text()).pop();
        let node = if let Some((_, Bound::Value(value))) = bound { value } else { argument };
        Value::parse(node.text(), Origin::Inferred)
    }

    /// Why the code must reckon with any value that these inputs have, empty or not; or else what is in doubt.
    pub(super) fn invitation(&self, inputs: &[Input<'t>]) -> Result<Option<String>, String> {
        let inputs = Vec::from_iter(inputs.iter().filter(|it| !it.is_the_receiver()));
        if let Some(guess) = inputs.iter().find(|it| !self.is_closed(&it.ty, Depth::Surface)) {
            return Err(format!("nothing says what `{}` may be", guess.name));
        }
        inputs.iter().try_for_each(|it| self.check_callers(it))?;
        let mut docstrings = inputs.iter().filter_map(|it| it.function).map(Docstring::of);
        if docstrings.any(|it| HABITS.preconditions.iter().any(|phrase| it.says(phrase))) {
            return Err("the docstring may rule that out".to_owned());
        }
        Ok(inputs.first().map(ToString::to_string))
    }

    /// For an accident that needs an edge case of these inputs.
    pub(super) fn with_an_invitation(&self, inputs: &[Input<'t>], how: String) -> Grounds {
        Ok(both(self.invitation(inputs)?, how))
    }

    /// A helper need only bear what its callers pass, and if they passed this, a call of theirs would show it.
    pub(super) fn check_callers(&self, input: &Input) -> Result<(), String> {
        match input.function.filter(|&it| Some(it) == self.helper() && !input.is_the_receiver()) {
            Some(helper) => Err(format!("no caller of `{}` was seen to pass that", helper.text_of("name"))),
            None => Ok(()),
        }
    }

    /// For one that needs nothing special of them.
    pub(super) fn checked(&self, inputs: &[Input<'t>], why: String) -> Grounds {
        inputs.iter().try_for_each(|it| self.check_callers(it)).map(|()| why)
    }
}

/// An invitation, if one is needed, and what comes of it.
pub fn both(invitation: Option<String>, how: String) -> String {
    invitation.into_iter().map(|why| why + ", and ").chain([how]).collect()
}
