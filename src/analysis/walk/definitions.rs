//! The snippet's own functions and classes.

use std::rc::Rc;

use super::annotations::Annotation;
use super::calls::Call;
use super::scopes::Variables;
use super::{Frame, Walker};
use crate::analysis::ids::{ClassId, FunctionId, ScopeId};
use crate::analysis::signature::{WrittenParameter, written_parameters};
use crate::analysis::{CallStyle, Collection, Operand, ParameterKind, PlaceId, Root, Step, Symbol, Use, library};
use crate::python::{self, Node};
use crate::types::Type;

/// How many calls deep the walker follows.
const MAX_CALLS: usize = 5;

#[derive(Clone)]
pub struct Function<'a> {
    pub node: Node<'a>,
    pub parameters: Vec<Parameter<'a>>,
    pub scope: ScopeId,
    pub class: Option<ClassId>,
    /// The last name of each decorator: `staticmethod`, `setter`.
    pub decorators: Vec<&'a str>,
    /// What its name is bound to, after the decorators.
    pub bound: Symbol,
    pub decorated_by: Option<PlaceId>,
}

#[derive(Clone)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub kind: ParameterKind,
    pub default: Option<Symbol>,
    pub annotation: Annotation,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub node: Node<'a>,
    pub bases: Vec<Symbol>,
    pub scope: ScopeId,
    /// The scope of the `class` statement.
    pub home: ScopeId,
    pub decorated_by: Option<PlaceId>,
}

pub struct Instance {
    pub class: ClassId,
    pub fields: Variables,
    /// Where a driver can put the attributes that nothing sets.
    pub extras: Option<PlaceId>,
}

impl Parameter<'_> {
    /// The type of its variable. The annotation of `*args` or `**kwargs` is that of one argument.
    pub fn declared(&self) -> Type {
        match (self.annotation.declared.clone(), self.kind) {
            (Type::Unknown, _) => Type::Unknown,
            // `size: int = None`
            (ty, _) if self.default.as_ref().is_some_and(|it| it.is(&Symbol::NONE)) => Type::union([ty, Type::None]),
            (each, ParameterKind::Sequence) => Type::TupleOf(each.into()),
            (each, ParameterKind::Mapping) => Type::generic(Type::Dict, vec![Type::Str, each]),
            (whole, ParameterKind::Positional | ParameterKind::Keyword) => whole,
        }
    }
}

impl Function<'_> {
    pub fn is(&self, decorator: &str) -> bool {
        self.decorators.contains(&decorator)
    }

    pub fn style(&self) -> CallStyle {
        CallStyle::of(self.node, &self.decorators)
    }
}

impl<'a> Walker<'a> {
    pub(super) fn define(&mut self, node: Node<'a>, decorators: &[Node<'a>]) {
        let expressions = decorators.iter().filter_map(|decorator| decorator.first());
        let decorators: Vec<(Node, Symbol)> = expressions.map(|it| (it, self.evaluate(it))).collect();
        let defined = if node.is("class_definition") { self.class(node) } else { self.function(node) };
        let mut value = defined.clone();
        for (expression, decorator) in decorators.iter().rev() {
            self.note(decorator, Use::Decorator);
            if let Symbol::Function(id, _) = defined {
                let head = expression.field("function").unwrap_or(*expression);
                self.functions[id].decorators.push(python::last_name(head.text()));
            }
            match (&defined, decorator.place()) {
                (Symbol::Function(id, _), unknown @ Some(_)) => self.functions[*id].decorated_by = unknown,
                (Symbol::Class(id, _), unknown @ Some(_)) => self.classes[*id].decorated_by = unknown,
                _ => {}
            }
            // Any decorator but the snippet's own is taken to hand back what it was given.
            if matches!(decorator, Symbol::Function(..) | Symbol::Class(..) | Symbol::Instance(_)) {
                value = self.call(decorator, &Call::new(*expression, vec![value]));
            }
        }
        if let Symbol::Function(id, _) = defined {
            value = self.click_command(id, &Vec::from_iter(decorators.iter().map(|(node, _)| *node))).unwrap_or(value);
            self.functions[id].bound = value.clone();
            if self.functions[id].is("setter") || self.functions[id].is("deleter") {
                return;
            }
        }
        self.bind(&self.mangled(node.text_of("name"), self.frame.class), value);
    }

    pub(super) fn function(&mut self, node: Node<'a>) -> Symbol {
        let evaluated = |written: WrittenParameter<'a>| Parameter {
            name: written.name,
            kind: written.kind,
            default: written.default.map(|value| self.evaluate(value)),
            annotation: written.annotation.map(|ty| self.annotation(ty)).unwrap_or_default(),
        };
        let parameters = written_parameters(node).into_iter().map(evaluated).collect();
        if let Some(returned) = node.field("return_type") {
            self.annotation(returned);
        }
        let (scope, class) = (self.frame.scope, self.frame.class);
        let symbol = Symbol::Function(self.functions.next_id(), None);
        let (decorators, bound) = (Vec::new(), symbol.clone());
        self.functions.push(Function { node, parameters, scope, class, decorators, bound, decorated_by: None });
        symbol
    }

    fn class(&mut self, node: Node<'a>) -> Symbol {
        let head = self.arguments(node, node.field("superclasses"));
        head.positional.iter().for_each(|base| self.note(base, Use::Class));
        if node.field("superclasses").into_iter().flat_map(Node::children).any(is_protocol) {
            head.positional.iter().for_each(|base| self.note(base, Use::ProtocolBase));
        }
        if let Some(metaclass) = head.keyword("metaclass") {
            self.note(metaclass, Use::Needs(Type::TYPE));
        }
        let (id, home) = (self.classes.next_id(), self.frame.scope);
        let scope = self.open_scope(home);
        self.classes.push(Class {
            name: node.text_of("name"),
            node,
            bases: head.positional,
            scope,
            home,
            decorated_by: None,
        });
        let outer = std::mem::replace(&mut self.frame, Frame { scope, class: Some(id), ..Frame::default() });
        self.body(node);
        self.frame = outer;
        self.class_symbol(id)
    }

    /// A use that one of the snippet's classes, or an instance of one, can only bear by way of a base class.
    pub(super) fn note_bases_of(&mut self, value: &Symbol, usage: Use) {
        let class = match value {
            Symbol::Class(class, _) => *class,
            Symbol::Instance(id) => self.instances[*id].class,
            _ => return,
        };
        let bases = Vec::from_iter(self.ancestry(class).into_iter().flat_map(|it| self.classes[it].bases.clone()));
        if let Some(base) = bases.last().filter(|_| !bases.iter().any(|it| matches!(it, Symbol::Library(_)))) {
            self.note(base, usage);
        }
    }

    pub(super) fn class_symbol(&self, id: ClassId) -> Symbol {
        Symbol::Class(id, self.classes[id].name.into())
    }

    /// Reads a function's body with these arguments. Recursion is followed once, as that is where it must end.
    pub(super) fn follow(&mut self, id: FunctionId, receiver: Option<&Symbol>, call: &Call<'a>) -> Symbol {
        let repeats = self.active.iter().filter(|&&active| active == id).count();
        if repeats > 1 || self.active.len() >= MAX_CALLS || (self.effort == 0 && !self.active.is_empty()) {
            return self.computed(Type::Unknown, call.values());
        }
        let function = self.functions[id].clone();
        // A method sees the scope around its class, not the class's own.
        let in_class = function.class.map(|class| &self.classes[class]).filter(|class| class.scope == function.scope);
        let scope = self.open_scope(in_class.map_or(function.scope, |class| class.home));
        let first = receiver.or(call.positional.first()).cloned();
        let is_conditional =
            self.frame.is_conditional || !self.frame.conditions.is_empty() || !self.frame.returns.is_empty();
        let frame = Frame { scope, class: function.class, receiver: first, is_conditional, ..Frame::default() };
        let (outer, line) = (std::mem::replace(&mut self.frame, frame), self.line);
        self.active.push(id);
        self.bind_parameters(&function, receiver, call);
        let value = self.via(call.node, |walker| match function.node.kind() {
            "lambda" => walker.evaluate_field(function.node, "body"),
            _ => {
                walker.body(function.node);
                Symbol::NONE
            }
        });
        self.active.pop();
        let Frame { returns, yields, .. } = std::mem::replace(&mut self.frame, outer);
        self.line = line;
        if let ([(_, Symbol::Place(only))], Some(result)) = (&returns[..], function.node.field("return_type"))
            && matches!(self.facts.places[*only].step, Step::Call { .. })
            && yields.is_empty()
        {
            self.facts.declare(*only, &self.declared_by(result));
        }
        if !yields.is_empty() {
            return self.collect(Collection { ty: Type::Iterator, items: yields, ..Collection::default() });
        }
        returns.into_iter().rfold(value, |later, (condition, value)| match condition.is(&Symbol::TRUE) {
            true => value,
            false => Symbol::choice(condition, value, later),
        })
    }

    fn bind_parameters(&mut self, function: &Function<'a>, receiver: Option<&Symbol>, call: &Call<'a>) {
        let mut positional = receiver.into_iter().chain(&call.positional).cloned();
        for parameter in &function.parameters {
            let value = match parameter.kind {
                ParameterKind::Sequence => match call.keyword("*") {
                    Some(whole) => whole.clone(),
                    None => self.sequence(Type::Tuple, positional.by_ref().collect()),
                },
                ParameterKind::Mapping => call.mapping.clone().unwrap_or_else(|| Symbol::of_type(Type::Dict)),
                kind => {
                    let given = (kind == ParameterKind::Positional).then(|| positional.next()).flatten();
                    let spread = call.positional.last().filter(|_| call.starred);
                    let named = call.keyword(parameter.name).or(parameter.default.as_ref()).or(spread);
                    given.or(named.cloned()).unwrap_or_default()
                }
            };
            self.annotate(&value, parameter);
            parameter.default.iter().for_each(|default| self.note_similar(&value, default));
            self.bind(parameter.name, value);
        }
    }

    /// Records what a parameter's annotation says of its argument.
    pub(super) fn annotate(&mut self, argument: &Symbol, parameter: &Parameter) {
        self.declare(argument, &parameter.declared());
        let hint = &parameter.annotation.hint;
        if !hint.is_unknown() && parameter.kind != ParameterKind::Sequence {
            self.note(argument, Use::Like(hint.clone()));
        }
    }

    pub(super) fn blank_instance(&mut self, class: ClassId, extras: Option<PlaceId>) -> Symbol {
        Symbol::Instance(self.instances.push(Instance { class, fields: Variables::new(), extras }))
    }

    pub(super) fn instantiate(&mut self, class: ClassId, call: &Call<'a>, extras: Option<PlaceId>) -> Symbol {
        let instance = self.blank_instance(class, extras);
        if let Some(Symbol::Function(initializer, _)) = self.inherited(class, "__init__") {
            self.follow(initializer, Some(&instance), call);
        }
        instance
    }

    /// A class and the snippet's classes that it derives from, nearest first.
    pub(super) fn ancestry(&self, class: ClassId) -> Vec<ClassId> {
        let mut classes = vec![class];
        let mut next = 0;
        while let Some(&class) = classes.get(next) {
            for base in &self.classes[class].bases {
                classes.extend(match base {
                    Symbol::Class(base, _) if !classes.contains(base) => Some(*base),
                    _ => None,
                });
            }
            next += 1;
        }
        classes
    }

    /// Whether it is one that a driver can name.
    pub(super) fn is_enumeration(&self, class: ClassId) -> bool {
        let mut bases = self.ancestry(class).into_iter().flat_map(|class| &self.classes[class].bases);
        self.classes[class].home == ScopeId::MODULE
            && bases.any(|base| matches!(base, Symbol::Library(base) if library::is_subclass(base, "enum.Enum")))
    }

    pub(super) fn inherited(&self, class: ClassId, name: &str) -> Option<Symbol> {
        self.defined_in(&self.ancestry(class), name)
    }

    fn defined_in(&self, classes: &[ClassId], name: &str) -> Option<Symbol> {
        classes.iter().find_map(|&class| self.scopes[self.classes[class].scope].variables.get(name).cloned())
    }

    /// An attribute of one of the snippet's classes, of an instance of one, or of `super()` in one.
    pub(super) fn own_attribute(&mut self, object: &Symbol, name: &str) -> Symbol {
        let (class, receiver, skipped, extras) = match object {
            Symbol::Class(class, _) => (*class, None, 0, None),
            Symbol::Super(class, receiver) => (*class, Some(receiver.clone()), 1, None),
            Symbol::Instance(id) => match &self.instances[*id] {
                Instance { fields, .. } if fields.contains_key(name) => return fields[name].clone(),
                Instance { class, extras, .. } => (*class, Some(Rc::new(object.clone())), 0, *extras),
            },
            _ => return Symbol::Unknown,
        };
        let ancestry = self.ancestry(class);
        match self.defined_in(&ancestry[skipped..], name) {
            Some(Symbol::Function(id, _)) => return self.method(id, class, receiver),
            Some(value) if !name.starts_with('_') && self.is_enumeration(class) => {
                return Symbol::Member(format!("{}.{name}", self.classes[class].name).into(), Rc::new(value));
            }
            Some(value) => return value,
            None => {}
        }
        for base in ancestry.into_iter().flat_map(|class| self.classes[class].bases.clone()).collect::<Vec<_>>() {
            match base {
                Symbol::Place(_) if receiver.is_none() => return self.attribute(&base, name),
                Symbol::Place(id) => {
                    let instance = self.step(id, Step::Call { site: 0, first: Operand::UNKNOWN });
                    return self.attribute(&instance, name);
                }
                Symbol::Library(real) if self.facts.installed.has_member(&real, name) => {
                    return self.installed_attribute(&format!("{real}()"), name, &Rc::default());
                }
                Symbol::Library(real) => {
                    self.facts.bases.insert(real.to_string());
                    let found = library::lookup(&real).map(|real| Symbol::of_type(real.ty()));
                    if let Some(found) = found.filter(|it| library::attribute(&self.ty(it), name).is_some()) {
                        return self.attribute(&found, name);
                    }
                }
                _ => {}
            }
        }
        match (extras, self.classes[class].decorated_by) {
            (Some(extras), _) => self.attribute(&Symbol::Place(extras), name),
            (None, Some(decorator)) => self.decorator_attribute(decorator, name),
            (None, None) => Symbol::Unknown,
        }
    }

    /// A method or a property of an argument that is declared to be of one of the snippet's classes. It is read as
    /// any call is, so that its guards come to be about the instance's fields.
    pub(super) fn method_of_declared(&mut self, id: PlaceId, name: &str) -> Option<Symbol> {
        let mut members = self.facts.places[id].declared.members().iter().filter(|it| **it != Type::None);
        let (ty @ Type::Named(_), None) = (members.next()?.origin(), members.next()) else { return None };
        let declarations = &self.facts.declarations;
        let is_real = declarations.class(ty).is_some_and(|it| !declarations.is_abstract(&it));
        if !is_real || !matches!(self.facts.places.root_of(id), Root::Argument { .. }) {
            return None;
        }
        let class = self.classes.ids().find(|&it| Some(self.classes[it].name) == ty.class_name())?;
        let Symbol::Function(method, _) = self.inherited(class, name)? else { return None };
        Some(self.method(method, class, Some(Rc::new(Symbol::Place(id)))))
    }

    /// An attribute that a definition lacks, and that its unknown decorator may have given it.
    pub(super) fn decorator_attribute(&mut self, decorator: PlaceId, name: &str) -> Symbol {
        if python::is_dunder(name) {
            return Symbol::Unknown;
        }
        let decorated = self.step(decorator, Step::Call { site: 0, first: Operand::UNKNOWN });
        self.attribute(&decorated, name)
    }

    fn method(&mut self, id: FunctionId, class: ClassId, receiver: Option<Rc<Symbol>>) -> Symbol {
        let function = &self.functions[id];
        match receiver {
            _ if function.is("staticmethod") => Symbol::Function(id, None),
            _ if function.is("classmethod") => Symbol::Function(id, Some(Rc::new(self.class_symbol(class)))),
            Some(receiver) if function.is("property") || function.is("cached_property") => {
                self.follow(id, Some(&receiver), &Call::new(function.node, Vec::new()))
            }
            receiver => Symbol::Function(id, receiver),
        }
    }
}

/// `Protocol`, or `typing.Protocol[T]`.
fn is_protocol(base: Node) -> bool {
    python::last_name(base.field("value").unwrap_or(base).text()) == "Protocol"
}
