//! The arguments of a call.

use std::rc::Rc;

use super::drawn::{Call, Drawn, Shape, Wanted};
use super::{Drawer, fits};
use crate::analysis::ParameterKind;
use crate::analysis::declarations::{Example, Function, Parameter};
use crate::context::{Argument, Brackets, Origin, Value};
use crate::python::Literal;
use crate::values::weights::{draw as weight, oddity};

impl Call {
    pub fn new(callee: Value, parameters: Rc<[Parameter]>, function: Option<Rc<Function>>) -> Self {
        Self { callee, function, makes: None, arguments: vec![None; parameters.len()], parameters, names_all: false }
    }

    pub fn value(&self) -> Value {
        self.callee.clone().call(self.passed(&mut |_, drawn| drawn.value()))
    }

    /// `value` gives what to write for the argument of a parameter.
    pub fn passed(&self, value: &mut dyn FnMut(&Parameter, &Drawn) -> Value) -> Vec<Argument> {
        let spreads = |(parameter, given): (&Parameter, &Option<Drawn>)| {
            parameter.kind == ParameterKind::Sequence && given.is_some()
        };
        let needs_positions = self.parameters.iter().zip(&self.arguments).any(spreads);
        let (mut passed, mut is_in_order) = (Vec::<Argument>::new(), true);
        for (index, (parameter, given)) in self.parameters.iter().zip(&self.arguments).enumerate() {
            let Some(given) = given else {
                is_in_order = false;
                continue;
            };
            // `f(True)` tells its reader nothing.
            let is_a_flag = matches!(given.shape, Shape::Constant(Literal::Bool(_))) && self.parameters.len() > 1;
            let is_an_option = parameter.is_optional && !self.is_about(index);
            let prefers_its_name = (is_an_option || is_a_flag || self.names_all) && !needs_positions;
            match (parameter.kind, &given.shape) {
                (ParameterKind::Positional, _) if is_in_order && (parameter.is_nameless || !prefers_its_name) => {
                    passed.push(value(parameter, given).into());
                }
                (ParameterKind::Positional | ParameterKind::Keyword, _) if !parameter.is_nameless => {
                    is_in_order = false;
                    passed.push(Argument::keyword(&parameter.name, value(parameter, given)));
                }
                (ParameterKind::Sequence, Shape::Collection(_, _, items)) if is_in_order => {
                    passed.extend(items.iter().map(|item| item.value().into()));
                }
                (ParameterKind::Mapping, Shape::Dict(_, entries)) => {
                    for (name, entry) in entries.iter().filter_map(|[key, it]| Some((key.value().text()?, it))) {
                        if self.parameters.iter().all(|it| it.name != name)
                            && passed.iter().all(|it| it.name() != Some(&name))
                        {
                            passed.push(Argument::keyword(&name, entry.value()));
                        }
                    }
                }
                _ => {}
            }
        }
        passed
    }
}

impl Drawer {
    /// Gives each parameter that needs one an argument, and some of the others. `None` if one cannot be made.
    pub(super) fn filled(&mut self, mut call: Call, examples: &[Example]) -> Option<Call> {
        let example = self.dice.pick(examples).filter(|_| self.dice.usually(weight::EXAMPLE));
        let optional = call.parameters.iter().filter(|it| it.is_optional).count().max(1) as f64;
        let eagerness =
            if self.is_deep() || example.is_some() { 0.1 } else { [0.5, 1.5, 3.0][self.dice.early(3, 0.5)] };
        for (index, parameter) in Rc::clone(&call.parameters).iter().enumerate() {
            let wanted = Wanted::new(&parameter.ty, &parameter.name, call.function.as_ref());
            let data = example.iter().flat_map(|it| &it.0).find(|(name, _)| *name == parameter.name);
            let found = data.map(|(_, data)| Value::parse(data, Origin::Found)).filter(|it| fits(it, &parameter.ty));
            call.arguments[index] = match found {
                Some(found) if !parameter.collects() => Some(Drawn::of_data(&wanted, &found, oddity::FOUND)),
                _ if !parameter.is_optional => Some(self.argument(&call, index)?),
                _ if call.is_about(index) && self.dice.chance(weight::SUBJECT) => self.argument(&call, index),
                _ if self.dice.chance((eagerness / optional).min(0.6)) => self.argument(&call, index),
                _ => None,
            };
        }
        Some(call)
    }

    /// `None` if none can be made, or if it is no more than the default.
    pub(super) fn argument(&mut self, call: &Call, index: usize) -> Option<Drawn> {
        let parameter = &call.parameters[index];
        let wanted = Wanted::new(&parameter.ty, &parameter.name, call.function.as_ref());
        let drawn = match parameter.kind {
            ParameterKind::Sequence => self.collection(&wanted, Brackets::Tuple, &parameter.ty)?,
            ParameterKind::Mapping => {
                let name = self.keyword(&wanted);
                let key = wanted.drawn(Shape::Fixed(name.as_str().into()), oddity::COMPOSED);
                let value = self.draw(Wanted { name: name.into(), ..wanted.part(&parameter.ty) })?;
                wanted.drawn(Shape::Dict(None, vec![[key, value]]), 0)
            }
            // A default says what an unannotated parameter is, unless it is `None`.
            _ => match parameter.default.as_ref().filter(|it| parameter.ty.is_unknown() && **it != Literal::None) {
                Some(default) => self.draw(Wanted { ty: crate::types::Type::of(default), ..wanted })?,
                None => self.nth(index, wanted)?,
            },
        };
        let is_the_default = matches!(&drawn.shape, Shape::Constant(it) if Some(it) == parameter.default.as_ref());
        (!is_the_default).then_some(drawn)
    }
}
