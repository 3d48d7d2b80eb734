//! The calls that a driver can make: each definition, read with places for its arguments.

use super::Walker;
use super::calls::Call;
use super::definitions::{Function, Parameter};
use crate::analysis::documented::Docstring;
use crate::analysis::ids::{ClassId, CommandId, EntryPointId, FunctionId, ScopeId};
use crate::analysis::{CallStyle, EntryPoint, EntryPointParameter, ParameterKind, Root, Symbol, Use};
use crate::python::Node;
use crate::types::Type;

/// How many results in a row a driver calls: a decorator factory takes three.
const MAX_CHAIN: usize = 3;

impl<'a> Walker<'a> {
    pub(super) fn read_entry_points(&mut self) {
        let (functions, classes) = (self.functions.ids(), self.classes.ids());
        for id in functions {
            let Function { scope, node, .. } = self.functions[id];
            match self.functions[id].bound {
                _ if scope != ScopeId::MODULE || !node.is("function_definition") => {}
                Symbol::Command(command, _) => self.enter_command(command, node),
                _ => self.enter(None, node.text_of("name").to_owned(), id, None),
            }
        }
        for id in classes {
            if self.classes[id].home == ScopeId::MODULE {
                self.enter_class(None, self.classes[id].name.to_owned(), id);
            }
        }
        self.entry_point = None;
    }

    /// A function that `click` has made a command of is reached by running its program.
    fn enter_command(&mut self, command: CommandId, node: Node<'a>) {
        let program = self.facts.command_line.lineage(command).last().unwrap_or(command);
        if let Some(main) = self.commands.get(&program).and_then(|code| code.callback) {
            let name = self.functions[main].node.text_of("name").to_owned();
            self.add_entry_point(CallStyle::Call, None, name, node, &[]);
            self.call_click_command(program, node);
        }
    }

    /// Each method is tried on a real instance, and failing that, on a stand-in for `self`.
    fn enter_class(&mut self, on: Option<EntryPointId>, path: String, class: ClassId) {
        let scope = self.classes[class].scope;
        for id in self.functions.ids().filter(|&id| self.functions[id].scope == scope).collect::<Vec<_>>() {
            let function = self.functions[id].clone();
            if function.node.is("lambda") {
                continue;
            }
            let name = self.mangled(function.node.text_of("name"), Some(class));
            let method = format!("{path}.{name}");
            if function.is("classmethod") || matches!(name.as_str(), "__init_subclass__" | "__class_getitem__") {
                self.enter(on, method, id, Some(self.class_symbol(class)));
                continue;
            }
            if !function.is("staticmethod") && (!function.parameters.is_empty() || name == "__new__") {
                self.enter_on_instance(on, &path, class, id);
            }
            match function.style() {
                // `super()` refuses a stand-in.
                _ if on.is_none()
                    && !function.is("staticmethod")
                    && !matches!(name.as_str(), "__init__" | "__new__")
                    && function.node.text().contains("super(") =>
                {
                    let (made, instance) = self.allocate(&path, class);
                    self.enter(Some(made), format!(".{name}"), id, Some(instance));
                    self.declare_extras(made);
                }
                CallStyle::Get if function.is("property") => {
                    self.enter_as(CallStyle::Call, on, method + ".fget", id, None)
                }
                CallStyle::Set => self.enter_as(CallStyle::Call, on, method + ".fset", id, None),
                CallStyle::Get | CallStyle::Delete => {}
                _ => self.enter(on, method, id, None),
            }
        }
        for inner in self.classes.ids().filter(|&id| self.classes[id].home == scope).collect::<Vec<_>>() {
            self.enter_class(on, format!("{path}.{}", self.classes[inner].name), inner);
        }
    }

    fn enter_on_instance(&mut self, on: Option<EntryPointId>, path: &str, class: ClassId, id: FunctionId) {
        let node = self.functions[id].node;
        let name = self.mangled(node.text_of("name"), Some(class));
        let heir = self.concrete_heir(path, class, id).filter(|_| on.is_none());
        let (path, class) = heir.map_or((path, class), |heir| (self.classes[heir].name, heir));
        if matches!(name.as_str(), "__init__" | "__new__" | "__post_init__") {
            self.construct(on, path, class, node);
            return;
        }
        let lines = node.line()..=node.span().end.0;
        let is_in_focus = self.facts.options.focus.as_ref().is_none_or(|focus| focus.range(lines).next().is_some());
        let preparations = if is_in_focus { self.preparations(class, id) } else { Vec::new() };
        for preparation in std::iter::once(None).chain(preparations.into_iter().map(Some)) {
            let (made, instance) = self.construct(on, path, class, node);
            let mut last = made;
            if let Some(other) = preparation.filter(|&it| self.functions[it].style() == CallStyle::Call) {
                let (function, prepared) = (self.functions[other].clone(), self.facts.entry_points.next_id());
                let (path, parameters) = (format!(".{}", function.node.text_of("name")), function.parameters.get(1..));
                let (_, call) = self.add_entry_point(
                    CallStyle::Call,
                    Some(made),
                    path,
                    function.node,
                    parameters.unwrap_or_default(),
                );
                self.facts.entry_points[prepared].is_preparation = true;
                self.follow(other, Some(&instance), &call);
                last = prepared;
            }
            self.enter(Some(last), format!(".{name}"), id, Some(instance));
            self.declare_extras(made);
        }
    }

    fn enter(&mut self, on: Option<EntryPointId>, path: String, id: FunctionId, receiver: Option<Symbol>) {
        self.enter_as(self.functions[id].style(), on, path, id, receiver);
    }

    fn enter_as(
        &mut self,
        style: CallStyle,
        on: Option<EntryPointId>,
        path: String,
        id: FunctionId,
        receiver: Option<Symbol>,
    ) {
        let function = self.functions[id].clone();
        let takes_self = function.parameters.first().is_some_and(|first| first.kind == ParameterKind::Positional);
        let parameters = &function.parameters[usize::from(receiver.is_some() && takes_self)..];
        let (entry_point, call) = self.add_entry_point(style, on, path, function.node, parameters);
        let is_method = function.class.is_some_and(|class| self.classes[class].scope == function.scope);
        self.facts.entry_points[entry_point].takes_stand_in_self =
            is_method && takes_self && receiver.is_none() && !function.is("staticmethod");
        if !function.bound.is(&Symbol::Function(id, None)) && receiver.is_none() {
            self.call(&function.bound, &call);
        }
        let result = self.follow(id, receiver.as_ref(), &call);
        if let (true, Some(class)) = (self.facts.entry_points[entry_point].takes_stand_in_self, function.class) {
            let ty = Type::Named(self.classes[class].name.into());
            call.positional.first().and_then(Symbol::place).into_iter().for_each(|own| self.declare_members(own, &ty));
        }
        let chain = self.facts.call_chain(entry_point).count();
        let inside = |node: Node| function.node.holds(node) && node.span() != function.node.span();
        for made in result.alternatives().into_iter().filter(|_| chain < MAX_CHAIN && style == CallStyle::Call) {
            match *made {
                Symbol::Function(inner, _) if inside(self.functions[inner].node) => {
                    self.enter(Some(entry_point), String::new(), inner, None);
                }
                Symbol::Class(inner, _) if inside(self.classes[inner].node) => {
                    self.enter_class(Some(entry_point), String::new(), inner);
                }
                _ => {}
            }
        }
    }

    pub(super) fn add_entry_point(
        &mut self,
        style: CallStyle,
        on: Option<EntryPointId>,
        path: String,
        node: Node<'a>,
        parameters: &[Parameter],
    ) -> (EntryPointId, Call<'a>) {
        let entry_point = self.facts.entry_points.next_id();
        (self.entry_point, self.line, self.route) = (Some(entry_point), node.line(), entry_point.0 + 1);
        let mut call = Call::new(node, Vec::new());
        let (mut listed, docstring) = (Vec::new(), Docstring::of(node));
        for &Parameter { name, kind, ref default, .. } in parameters {
            let place = self.root(Root::Argument { entry_point, name: name.to_owned() });
            let value = Symbol::Place(place);
            match kind {
                ParameterKind::Positional => call.positional.push(value),
                ParameterKind::Keyword => call.keywords.push((name.to_owned(), value)),
                ParameterKind::Sequence => {
                    self.note(&value, Use::Needs(Type::List));
                    call.keywords.push(("*".to_owned(), value));
                }
                ParameterKind::Mapping => {
                    self.note(&value, Use::Keywords);
                    call.mapping = Some(value);
                }
            }
            listed.push(EntryPointParameter {
                place,
                name: name.to_owned(),
                kind,
                optional: default.is_some(),
                defaults_to_none: default.iter().any(|it| it.is(&Symbol::NONE)),
                documented: docstring.type_of(name),
            });
        }
        let lines = node.line()..=node.span().end.0;
        self.facts.entry_points.push(EntryPoint {
            on,
            path,
            parameters: listed,
            style,
            lines,
            extras: None,
            is_offered: true,
            takes_stand_in_self: false,
            is_preparation: false,
            found: Default::default(),
        });
        (entry_point, call)
    }
}
