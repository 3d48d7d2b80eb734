//! One call of a function or a method, with all that has to be made first.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::drawn::{Call, Drawn, Shape, Wanted};
use super::table::DRAWS;
use super::{Drawer, reference};
use crate::analysis::declarations::{Address, Class, Function, FunctionRole, Maker, Parameter};
use crate::analysis::{CallStyle, library};
use crate::context::{Context, Item, Value, Writer};
use crate::python;
use crate::types::Type;
use crate::values::driver;
use crate::values::weights::{draw as weight, oddity};

const MAX_STEPS: usize = 3;

#[derive(Clone)]
pub struct Invocation {
    function: Rc<Function>,
    /// The instance that a method is called on, and what is done to that before.
    receiver: Option<Drawn>,
    steps: Vec<Step>,
    call: Call,
}

/// What is called. A method may be called on an instance of a subclass.
#[derive(Clone)]
pub struct Callee {
    pub function: Rc<Function>,
    pub class: Option<Address>,
}

impl Callee {
    pub fn of(function: &Rc<Function>) -> Self {
        Self { function: Rc::clone(function), class: function.owner() }
    }

    /// `Cart.total`
    pub fn name(&self) -> String {
        self.class.as_ref().map_or_else(|| self.function.address.clone(), |it| it.member(self.function.name())).path
    }
}

/// `cart.add('tea')`, or `cart.limit = 3` with the value as the one argument.
#[derive(Clone)]
struct Step {
    name: String,
    is_an_assignment: bool,
    call: Call,
}

impl Invocation {
    pub fn function(&self) -> &Rc<Function> {
        &self.function
    }

    pub fn callee(&self) -> Callee {
        let making = match &self.receiver {
            Some(Drawn { shape: Shape::Call(making), .. }) => Some(making),
            _ => self.function.is_constructor().then_some(&self.call),
        };
        let class = making.and_then(|it| it.makes.as_ref()).map(|class| class.address.clone());
        Callee { function: Rc::clone(&self.function), class: class.or_else(|| self.function.owner()) }
    }

    /// How far it is from what a person would write.
    pub fn oddity(&self) -> u32 {
        let steps = self.steps.iter().map(|step| oddity::STEP + step.call.oddity());
        self.receiver.iter().map(Drawn::total_oddity).chain(steps).sum::<u32>() + self.call.oddity()
    }

    /// Whether an annotation or the project vouches for the type of every value in it.
    pub fn is_vouched_for(&self) -> bool {
        self.values().all(Drawn::is_vouched_for)
    }

    pub fn is_far_fetched(&self) -> bool {
        self.values().any(Drawn::is_far_fetched)
    }

    fn values(&self) -> impl Iterator<Item = &Drawn> {
        let calls = self.steps.iter().map(|step| &step.call).chain([&self.call]);
        self.receiver.iter().chain(calls.flat_map(|call| call.arguments.iter().flatten()))
    }

    /// A driver that ends with the call. Whatever that could change has a variable, so that it can be looked at
    /// afterwards. `taken` are the names that those may not have.
    pub fn context(&self, taken: &BTreeSet<String>) -> Context {
        let mut script = Script { writer: Writer::default(), taken, given: Vec::new() };
        let receiver = self.receiver.as_ref().map(|it| match &it.shape {
            Shape::Call(_) => {
                let class = self.callee().class;
                script.bind(&python::snake_case(class.as_ref().map_or("instance", Address::last_name)), it.value())
            }
            _ => it.value(),
        });
        for (Step { name, is_an_assignment, call }, receiver) in self.steps.iter().zip(receiver.iter().cycle()) {
            let (target, mut arguments) = (receiver.clone().attribute(name), call.passed(&mut |_, it| it.value()));
            script.writer.drive(match arguments.pop_if(|_| *is_an_assignment) {
                Some(assigned) => Item::Bind { target, value: assigned.value },
                None => Item::Call(target.call(arguments)),
            });
        }
        let arguments = self.call.passed(&mut |parameter, it| match it.is_mutable() {
            true => script.bind(parameter.name.trim_start_matches('_'), it.value()),
            false => it.value(),
        });
        let statement = self.statement(receiver, arguments);
        script.writer.drive(statement);
        script.writer.finish(taken)
    }

    fn statement(&self, receiver: Option<Value>, arguments: Vec<crate::context::Argument>) -> Item {
        let Function { style, result, .. } = &*self.function;
        let (name, assigned) = (self.function.name(), arguments.first().map(|it| it.value.clone()));
        let operands: Vec<Value> = receiver.iter().chain(arguments.iter().map(|it| &it.value)).cloned().collect();
        let has_its_operands = |code: &&String| receiver.is_some() && !code.contains(&format!("${}", operands.len()));
        let call = match (DRAWS.operators.get(name).filter(has_its_operands), receiver) {
            (Some(code), _) => match Item::template(code, &operands) {
                Item::Call(expression) => expression,
                statement => return statement,
            },
            (None, Some(receiver)) if name == "__call__" => receiver.call(arguments),
            (None, Some(receiver)) if matches!(style, CallStyle::Get | CallStyle::Set | CallStyle::Delete) => {
                receiver.attribute(name)
            }
            (None, Some(receiver)) => receiver.attribute(name).call(arguments),
            (None, None) => self.call.callee.clone().call(arguments),
        };
        let is_lazy =
            matches!(result.origin(), Type::Iterator | Type::Iterable) || name == "__iter__" || name == "__reversed__";
        let style = if is_lazy && *style == CallStyle::Call { CallStyle::Iterate } else { *style };
        match style {
            CallStyle::Enter => Item::template(&DRAWS.operators["__enter__"], &[call]),
            _ => driver::running(style, call, assigned, None),
        }
    }
}

/// A driver that is being written.
struct Script<'a> {
    writer: Writer,
    taken: &'a BTreeSet<String>,
    given: Vec<String>,
}

impl Script<'_> {
    fn bind(&mut self, hint: &str, value: Value) -> Value {
        let is_free = |name: &String| {
            let is_the_librarys = library::lookup(name).is_some() && (name == hint || library::builtin(name).is_some());
            python::is_identifier(name) && !self.taken.contains(name) && !self.given.contains(name) && !is_the_librarys
        };
        let plain = [
            hint.to_owned(),
            format!("{}{hint}", if self.given.iter().any(|it| it == hint) { "other_" } else { "my_" }),
        ];
        let name =
            plain.into_iter().chain((1..).map(|number| format!("value_{number}"))).find(is_free).unwrap_or_default();
        self.writer.drive(Item::bind(&name, value));
        self.given.push(name.clone());
        Value::variable(&name)
    }
}

impl Drawer {
    /// A call of one of the snippet's functions. `None` if it needs a value that cannot be made.
    pub fn invocation(&mut self, function: &Rc<Function>) -> Option<Invocation> {
        self.focus = Some(Rc::clone(function));
        let declarations = Rc::clone(&self.facts.declarations);
        let (function, class) = (Rc::clone(function), function.owner().and_then(|owner| declarations.class_at(&owner)));
        if let Some(class) = class.as_ref().filter(|_| function.is_constructor()) {
            let makers: Vec<Maker> =
                self.makers_for(class, &function).into_iter().filter(Maker::is_constructor).collect();
            let maker = makers.get(self.dice.early(makers.len(), 0.3))?;
            let callee = reference(&self.facts, &maker.address);
            let call = self.making(maker, Call::new(callee, maker.parameters.clone()?, maker.function.clone()))?;
            return Some(Invocation { function, receiver: None, steps: Vec::new(), call });
        }
        let receiver = match class.filter(|_| function.role == FunctionRole::Method) {
            Some(class) => Some(self.receiver(&class, &function)?),
            None => None,
        };
        let call = self.call_of(&function)?;
        let mut invocation = Invocation { function, receiver, steps: Vec::new(), call };
        if self.dice.chance(weight::STEP) {
            self.add_step(&mut invocation);
        }
        Some(invocation)
    }

    /// The plainest call there is.
    pub fn usual_invocation(&mut self, function: &Rc<Function>) -> Option<Invocation> {
        Self::with(Rc::clone(&self.facts), super::Dice::Usual(0)).invocation(function)
    }

    /// The same call with a thing or two changed.
    pub fn vary(&mut self, invocation: &Invocation) -> Invocation {
        self.focus = Some(Rc::clone(&invocation.function));
        let mut varied = invocation.clone();
        for _ in 0..=self.dice.early(3, 0.35) {
            let Invocation { function, receiver, steps, call } = &mut varied;
            let (has_arguments, has_receiver) = (f64::from(!call.parameters.is_empty()), f64::from(receiver.is_some()));
            let weights = [
                has_arguments,
                0.5 * has_receiver,
                0.1 * has_receiver,
                weight::STEP * has_receiver,
                0.2 * steps.len() as f64,
            ];
            match (self.dice.weighted(weights.into_iter()), receiver) {
                (1, Some(Drawn { shape: Shape::Call(making), .. })) => _ = self.vary_call(making),
                (1 | 2, Some(receiver)) => {
                    let class = function.owner().and_then(|owner| self.facts.declarations.class_at(&owner));
                    if let Some(other) = class.and_then(|class| self.receiver(&class, function)) {
                        (*receiver, *steps) = (other, Vec::new());
                    }
                }
                (3, _) => self.add_step(&mut varied),
                (4, _) => {
                    let at = self.dice.early(steps.len(), 1.0);
                    if self.dice.chance(0.3) || self.vary_call(&mut steps[at].call).is_none() {
                        steps.remove(at);
                    }
                }
                _ => _ = self.vary_call(call),
            }
        }
        varied
    }

    /// The same call with each of its values in turn at an edge: `None`, empty, single or left out.
    pub fn edge_cases(&mut self, invocation: &Invocation) -> Vec<Invocation> {
        self.focus = Some(Rc::clone(&invocation.function));
        let calls = self.edges_of_call(&invocation.call, 0);
        let mut all = Vec::from_iter(calls.into_iter().map(|call| Invocation { call, ..invocation.clone() }));
        if let Some(receiver @ Drawn { shape: Shape::Call(making), .. }) = &invocation.receiver {
            let made = self
                .edges_of_call(making, 0)
                .into_iter()
                .map(|it| Drawn { shape: Shape::Call(it), ..receiver.clone() });
            all.extend(made.map(|it| Invocation { receiver: Some(it), ..invocation.clone() }));
        }
        all
    }

    /// The same call with one thing in it plainer, or gone. `None` if the thing that was tried is no plainer.
    pub fn simplify(&mut self, invocation: &Invocation) -> Option<Invocation> {
        self.focus = Some(Rc::clone(&invocation.function));
        let mut plainer = invocation.clone();
        let Invocation { receiver, steps, call, .. } = &mut plainer;
        let of_steps = steps.iter().map(|step| oddity::STEP + step.call.oddity());
        let weights = [call.oddity(), receiver.as_ref().map_or(0, Drawn::total_oddity)].into_iter().chain(of_steps);
        match (self.dice.weighted(weights.map(f64::from)), receiver) {
            // A step is a method of the receiver's class, which therefore has to stay.
            (1, Some(Drawn { shape: Shape::Call(making), .. })) => self.simplify_call(making),
            (at @ 2.., _) if self.dice.chance(0.5) => _ = steps.remove(at - 2),
            (at @ 2.., _) => self.simplify_call(&mut steps[at - 2].call),
            _ => self.simplify_call(call),
        }
        (plainer.oddity() < invocation.oddity()).then_some(plainer)
    }

    /// Keeps what was made for a call that got somewhere, for use in others.
    pub fn learn_from(&mut self, invocation: &Invocation) {
        invocation.values().for_each(|drawn| self.keep(drawn));
        if let Some(class) = &invocation.call.makes {
            self.keep(&Wanted::new(&class.ty(), "self", None).drawn(Shape::Call(invocation.call.clone()), 0));
        }
    }

    fn call_of(&mut self, function: &Rc<Function>) -> Option<Call> {
        let declarations = Rc::clone(&self.facts.declarations);
        let call = Call::new(
            reference(&self.facts, &function.address),
            function.parameters.as_slice().into(),
            Some(Rc::clone(function)),
        );
        let makes = declarations
            .class(&function.result)
            .filter(|_| function.role != FunctionRole::Method && function.style == CallStyle::Call);
        self.filled(Call { makes, ..call }, &declarations.examples(function))
    }

    fn receiver(&mut self, class: &Rc<Class>, method: &Rc<Function>) -> Option<Drawn> {
        let (wanted, makers) = (Wanted::new(&class.ty(), "self", None), self.makers_for(class, method));
        match makers.iter().all(|it| it.parameters.is_none()) {
            true => self.instance(&wanted, &class.ty()),
            false => self.made_by_any(&wanted, &makers),
        }
    }

    /// Those of the classes that have this very method. Failing that, an override may still get to it by `super()`.
    fn makers_for(&self, class: &Rc<Class>, method: &Function) -> Vec<Maker> {
        let declarations = &self.facts.declarations;
        let all = declarations.makers(&class.ty());
        let inherits =
            |maker: &&Maker| declarations.methods_of(&maker.class).iter().any(|it| it.address == method.address);
        let own: Vec<Maker> = all.iter().filter(inherits).cloned().collect();
        if own.is_empty() { all.to_vec() } else { own }
    }

    /// Calls a public method of the receiver, or sets a public attribute, to bring it into another state.
    fn add_step(&mut self, invocation: &mut Invocation) {
        let Some(Drawn { shape: Shape::Call(Call { makes: Some(class), .. }), .. }) = &invocation.receiver else {
            return;
        };
        let declarations = Rc::clone(&self.facts.declarations);
        let (mut methods, mut fields) = (declarations.methods_of(class), declarations.fields_of(class));
        methods.retain(|it| !it.name().starts_with('_') && it.changes_its_instance);
        fields.retain(|it| !it.name.starts_with('_') && !it.is_constant && !it.ty.is_unknown());
        let step = match self.dice.pick(&methods).filter(|_| fields.is_empty() || self.dice.usually(0.75)) {
            Some(method) => self.call_of(method).map(|call| (method.name(), method.style == CallStyle::Set, call)),
            None => self.dice.pick(&fields).and_then(|field| {
                let parameters = [Parameter::required(&field.name, field.ty.clone())].into();
                let call = self.filled(Call::new(Value::variable(&field.name), parameters, None), &[])?;
                Some((field.name.as_str(), true, call))
            }),
        };
        if let Some((name, is_an_assignment, call)) = step.filter(|_| invocation.steps.len() < MAX_STEPS) {
            invocation.steps.push(Step { name: name.to_owned(), is_an_assignment, call });
        }
    }
}
