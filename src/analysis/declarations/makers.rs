//! The ways to get a real instance of a class.

use std::rc::Rc;

use super::Declarations;
use super::classes::{Class, ClassKind};
use super::functions::{Function, FunctionRole, Parameter};
use super::modules::{Address, Module};
use crate::analysis::{CallStyle, ParameterKind, library};
use crate::python;
use crate::types::Type;

/// How many of the project's modules are read in search of a concrete subclass.
const MAX_SEARCHED_MODULES: usize = 12;

/// `Order(...)`, `Order.parse(...)`, `Status.PAID`
#[derive(Clone, Debug)]
pub struct Maker {
    /// The class of what it makes.
    pub class: Rc<Class>,
    pub address: Address,
    /// `None` for a constant, which is not called.
    pub parameters: Option<Rc<[Parameter]>>,
    /// The code that takes its arguments, if that is at hand.
    pub function: Option<Rc<Function>>,
}

impl Maker {
    pub fn is_constructor(&self) -> bool {
        self.address == self.class.address
    }
}

impl Declarations {
    /// The plainest first: the constructor, then class methods, functions and constants, then those of subclasses.
    /// There are none for a `TypedDict`, or for an abstract class that nothing in sight implements.
    pub fn makers(&self, ty: &Type) -> Rc<[Maker]> {
        let Type::Named(name) = ty.origin() else { return Rc::default() };
        self.makers.get(&**name, || {
            let Some(class) = self.class(ty) else { return self.constant(name).into_iter().collect() };
            let subclasses = self.subclasses(&class).into_iter().flat_map(|it| self.makers_of_exactly(&it));
            self.makers_of_exactly(&class).into_iter().chain(subclasses).collect()
        })
    }

    /// `Literal[Status.PAID]`
    fn constant(&self, name: &str) -> Option<Maker> {
        let (class, member) = name.rsplit_once('.')?;
        let class = self.class(&Type::Named(class.into()))?;
        Some(Maker { address: class.address.member(member), class, parameters: None, function: None })
    }

    fn makers_of_exactly(&self, class: &Rc<Class>) -> Vec<Maker> {
        let constant = |address| Maker { class: Rc::clone(class), address, parameters: None, function: None };
        match self.kind_of(class) {
            ClassKind::Enum => {
                let members = class.fields.iter().filter(|it| it.is_constant && !it.name.starts_with('_'));
                return members.map(|it| constant(class.address.member(&it.name))).collect();
            }
            ClassKind::TypedDict => return Vec::new(),
            _ if self.is_abstract(class) => return Vec::new(),
            _ => {}
        }
        let calling = |address, function: Rc<Function>| Maker {
            parameters: Some(function.parameters.as_slice().into()),
            function: Some(function),
            ..constant(address)
        };
        let mut makers = vec![self.constructor(class)];
        for method in self.methods_of(class).into_iter().filter(|it| self.is_a_factory(it, class)) {
            makers.push(calling(class.address.member(method.name()), method));
        }
        let Some(module) = self.module(class.address.module.as_deref()) else { return makers };
        for (name, statement) in module.definitions().filter(|(name, _)| !name.starts_with('_')) {
            let address = module.address(name);
            match statement.field("right") {
                Some(value) if value.text_of("function") == class.address.path => makers.push(constant(address)),
                None if let Some(function) = self.function(&address.to_string())
                    && self.is_a_factory(&function, class) =>
                {
                    makers.push(calling(address, function));
                }
                _ => {}
            }
        }
        makers
    }

    fn is_a_factory(&self, function: &Function, class: &Class) -> bool {
        let makes_its_own_class = || {
            let text = self.text_of(function);
            function.role == FunctionRole::ClassMethod && (text.contains("return cls(") || text.contains("-> Self"))
        };
        function.role != FunctionRole::Method
            && function.style == CallStyle::Call
            && !function.name().starts_with('_')
            && (*function.result.origin() == class.ty() || makes_its_own_class())
    }

    pub fn constructor(&self, class: &Rc<Class>) -> Maker {
        let (methods, is_a_record) = (self.methods_of(class), self.kind_of(class) == ClassKind::Record);
        let method = |name| methods.iter().find(|it| it.name() == name).cloned();
        let written = method("__init__").or_else(|| method("__new__"));
        let is_its_own = |it: &Rc<Function>| it.owner().as_ref() == Some(&class.address);
        let (parameters, function) = match written.filter(|it| !is_a_record || is_its_own(it)) {
            Some(function) => (self.with_forwarded(class, &function), Some(function)),
            None if is_a_record => {
                let by_name = |it: Parameter| match it.is_optional {
                    true => Parameter { kind: ParameterKind::Keyword, ..it },
                    false => it,
                };
                let parameters = self.fields_of(class).into_iter().filter_map(|it| it.parameter).map(by_name);
                (parameters.collect(), method("__post_init__"))
            }
            None => (self.foreign_bases(class).iter().flat_map(inherited_parameters).take(4).collect(), None),
        };
        Maker { class: Rc::clone(class), address: class.address.clone(), parameters: Some(parameters.into()), function }
    }

    /// A constructor that hands `**kwargs` on to its base takes the options of that.
    fn with_forwarded(&self, class: &Rc<Class>, initializer: &Rc<Function>) -> Vec<Parameter> {
        let ancestry = self.ancestry(class);
        let all = ancestry.iter().flat_map(|it| &it.methods).filter(|it| it.name() == initializer.name());
        let (mut parameters, mut forwarder) = (initializer.parameters.clone(), initializer);
        for inherited in all.skip(1) {
            let Some(rest) = forwarder.parameters.iter().find(|it| it.kind == ParameterKind::Mapping) else { break };
            if self.text_of(forwarder).matches(&format!("**{}", rest.name)).count() < 2 {
                break;
            }
            parameters.retain(|it| it.kind != ParameterKind::Mapping);
            let is_new = |it: &&Parameter| !it.collects() && parameters.iter().all(|own| own.name != it.name);
            let options = inherited.parameters.iter().filter(|it| it.is_optional).filter(is_new);
            let options: Vec<_> = options.map(|it| Parameter { kind: ParameterKind::Keyword, ..it.clone() }).collect();
            parameters.extend(options);
            forwarder = inherited;
        }
        parameters
    }

    /// The classes that derive from it, or that have all the members of a protocol. They are looked for beside it and
    /// in the snippet, and only for want of a concrete one in the rest of the project.
    pub fn subclasses(&self, class: &Rc<Class>) -> Vec<Rc<Class>> {
        let is_a_protocol = self.kind_of(class) == ClassKind::Protocol;
        let members = |class: &Rc<Class>| -> Vec<String> {
            let fields = self.fields_of(class).into_iter().map(|it| it.name);
            fields.chain(self.methods_of(class).iter().map(|it| it.name().to_owned())).collect()
        };
        let required = Some(members(class)).filter(|it| is_a_protocol && !it.is_empty());
        let is_one = |other: &Rc<Class>| {
            let has_all = |required: &Vec<String>| required.iter().all(|name| members(other).contains(name));
            self.ancestry(other)[1..].iter().any(|it| it.address == class.address)
                || (other.address != class.address && required.as_ref().is_some_and(has_all))
        };
        let within = |module: Rc<Module>| self.classes_of(&module).into_iter().filter(is_one);
        let near = [Some(self.own()), class.address.module.as_deref().and_then(|it| self.module(Some(it)))];
        let mut found: Vec<_> = near.into_iter().flatten().flat_map(within).collect();
        if self.is_abstract(class) && found.iter().all(|it| self.is_abstract(it)) {
            let users = self.modules_that_say(class.address.last_name()).into_iter().filter(|it| !is_a_test(it));
            found.extend(users.take(MAX_SEARCHED_MODULES).filter_map(|it| self.module(Some(it))).flat_map(within));
        }
        found.sort_by_key(|it| it.address.is_private());
        found
    }
}

/// What a class takes that has its constructor from the standard library.
fn inherited_parameters(base: &Type) -> Vec<Parameter> {
    let nameless = |name, ty| Parameter { is_nameless: true, ..Parameter::required(name, ty) };
    match (base.origin(), base.class_name()) {
        (Type::List | Type::Dict | Type::Set | Type::Tuple | Type::Str | Type::Int | Type::Float, _) => {
            vec![nameless("value", base.clone())]
        }
        (_, Some(name)) if library::is_subclass(name, "BaseException") => vec![nameless("message", Type::Str)],
        (Type::Library(name), _) => {
            let required = library::lookup(name).map(|it| it.required()).unwrap_or_default();
            required.into_iter().map(|it| nameless(it.name, it.ty)).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn is_a_test(module: &str) -> bool {
    module.split('.').flat_map(python::words).any(|word| matches!(word.as_str(), "test" | "tests" | "conftest"))
}
