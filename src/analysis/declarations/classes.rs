//! Classes: their bases, fields and methods.

use std::collections::HashSet;
use std::rc::Rc;

use super::Declarations;
use super::annotations::Scope;
use super::functions::{Function, Parameter};
use super::modules::{Address, Module, decorators, defined_by, definition, keyword, statements};
use crate::analysis::{CallStyle, ParameterKind, library};
use crate::python::{self, Literal, Node, last_name};
use crate::types::Type;

/// The decorators and bases that write a constructor from the fields, by their last names.
const RECORD_DECORATORS: [&str; 6] = ["dataclass", "define", "frozen", "mutable", "attrs", "s"];
const RECORD_BASES: [&str; 3] = ["NamedTuple", "BaseModel", "Struct"];
/// The calls that describe a field, and their keywords that give it a default.
const FIELD_CALLS: [&str; 4] = ["field", "Field", "ib", "attrib"];
const DEFAULT_KEYWORDS: [&str; 3] = ["default", "default_factory", "factory"];

#[derive(Debug)]
pub struct Class {
    pub address: Address,
    pub bases: Vec<Type>,
    /// Its own and those that `__init__` sets, without those that it inherits.
    pub fields: Vec<Field>,
    /// Likewise. A property has one for each accessor.
    pub methods: Vec<Rc<Function>>,
    is_decorated_as_a_record: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    Plain,
    /// A dataclass, a named tuple or the like.
    Record,
    Enum,
    TypedDict,
    Protocol,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    /// The parameter of the constructor that sets it. For a key of a `TypedDict`, as if there were one.
    pub parameter: Option<Parameter>,
    /// Whether the body of the class gives it a value, as for a member of an enumeration.
    pub is_constant: bool,
}

impl Class {
    pub fn ty(&self) -> Type {
        Type::Named(self.address.to_string().into())
    }

    fn has_base(&self, last_names: &[&str]) -> bool {
        self.bases.iter().filter_map(Type::class_name).any(|base| last_names.contains(&last_name(base)))
    }
}

impl Declarations {
    /// The class of a type's values, if its text is at hand.
    pub fn class(&self, ty: &Type) -> Option<Rc<Class>> {
        let Type::Named(name) = ty.origin() else { return None };
        self.classes.get(&**name, || {
            let (module, path) = self.named(name)?;
            self.read_class(&module, &path).map(Rc::new)
        })
    }

    pub fn class_at(&self, address: &Address) -> Option<Rc<Class>> {
        self.class(&Type::Named(address.to_string().into()))
    }

    /// The snippet's own.
    pub fn own_classes(&self) -> Vec<Rc<Class>> {
        self.classes_of(&self.own())
    }

    /// Those inside other classes too.
    pub(super) fn classes_of(&self, module: &Module) -> Vec<Rc<Class>> {
        let mut pending: Vec<(String, Node)> = module.definitions().map(|(name, it)| (name.to_owned(), it)).collect();
        pending.reverse();
        let mut classes = Vec::new();
        while let Some((path, statement)) = pending.pop() {
            let Some(body) =
                definition(statement).field("body").filter(|_| definition(statement).is("class_definition"))
            else {
                continue;
            };
            classes.extend(self.class_at(&module.address(&path)));
            pending.extend(
                statements(body).into_iter().filter_map(|it| Some((format!("{path}.{}", defined_by(it)?), it))),
            );
        }
        classes
    }

    /// The class, then those that it derives from and whose text is at hand, nearest first.
    pub fn ancestry(&self, class: &Rc<Class>) -> Vec<Rc<Class>> {
        let (mut classes, mut next) = (vec![Rc::clone(class)], 0);
        while let Some(class) = classes.get(next).cloned() {
            for base in class.bases.iter().filter_map(|base| self.class(base)) {
                if classes.iter().all(|known| known.address != base.address) {
                    classes.push(base);
                }
            }
            next += 1;
        }
        classes
    }

    /// The bases in its ancestry whose text is not at hand: `Exception`, `list[str]`.
    pub fn foreign_bases(&self, class: &Rc<Class>) -> Vec<Type> {
        let ancestry = self.ancestry(class);
        ancestry.iter().flat_map(|it| &it.bases).filter(|base| self.class(base).is_none()).cloned().collect()
    }

    pub fn kind_of(&self, class: &Rc<Class>) -> ClassKind {
        let ancestry = self.ancestry(class);
        let is_an_enum = |base: &Type| base.class_name().is_some_and(|name| library::is_subclass(name, "enum.Enum"));
        if self.foreign_bases(class).iter().any(is_an_enum) || class.has_base(&["Enum", "IntEnum", "StrEnum"]) {
            ClassKind::Enum
        } else if class.has_base(&["Protocol"]) {
            ClassKind::Protocol
        } else if ancestry.iter().any(|it| it.has_base(&["TypedDict"])) {
            ClassKind::TypedDict
        } else if ancestry.iter().any(|it| it.is_decorated_as_a_record || it.has_base(&RECORD_BASES)) {
            ClassKind::Record
        } else {
            ClassKind::Plain
        }
    }

    /// Its methods, inherited ones too, less those that are overridden.
    pub fn methods_of(&self, class: &Rc<Class>) -> Vec<Rc<Function>> {
        let (mut methods, mut defined) = (Vec::new(), HashSet::new());
        for class in self.ancestry(class) {
            methods.extend(class.methods.iter().filter(|it| !defined.contains(it.name())).cloned());
            let constants = class.fields.iter().filter(|it| it.is_constant).map(|it| it.name.as_str());
            defined.extend(class.methods.iter().map(|it| it.name()).chain(constants).map(str::to_owned));
        }
        methods
    }

    /// Its fields, inherited ones first.
    pub fn fields_of(&self, class: &Rc<Class>) -> Vec<Field> {
        let mut fields = indexmap::IndexMap::new();
        for field in self.ancestry(class).iter().rev().flat_map(|class| &class.fields) {
            let known = fields.entry(field.name.clone()).or_insert_with(|| field.clone());
            if !field.ty.is_unknown() {
                *known = field.clone();
            }
        }
        fields.into_values().collect()
    }

    /// Whether Python would refuse to make an instance.
    pub fn is_abstract(&self, class: &Rc<Class>) -> bool {
        self.kind_of(class) == ClassKind::Protocol || self.methods_of(class).iter().any(|it| it.is_abstract)
    }

    /// The declared type of an attribute of a type's values. That of a method is a callable.
    pub fn member_type(&self, ty: &Type, name: &str) -> Type {
        let Some(class) = self.class(ty) else { return Type::Unknown };
        let is_it = |it: &Rc<Function>| it.name() == name && !matches!(it.style, CallStyle::Set | CallStyle::Delete);
        match self.methods_of(&class).into_iter().find(is_it) {
            Some(getter) if getter.style == CallStyle::Get => getter.result.clone(),
            Some(method) => Type::function(None, method.result.clone()),
            None => self.fields_of(&class).into_iter().find(|it| it.name == name).map(|it| it.ty).unwrap_or_default(),
        }
    }

    fn read_class(&self, module: &Rc<Module>, path: &str) -> Option<Class> {
        let statement = module.statement(path)?;
        let node = Some(definition(statement)).filter(|it| it.is("class_definition"))?;
        let (scope, members) = (Scope::new(module, Some(path)), statements(node.field("body")?));
        let bases = node.field("superclasses").map(Node::children).unwrap_or_default();
        let bases = bases.into_iter().filter(|it| !it.is("keyword_argument")).map(|base| self.base(module, base));

        let defined = members.iter().filter(|it| defined_by(**it).is_some());
        let methods: Vec<_> =
            defined.filter_map(|it| self.read_function(module, Some(path), *it)).map(Rc::new).collect();
        let record = decorators(statement).into_iter().find(|(name, _)| RECORD_DECORATORS.contains(name));
        let is_set = |call: Node, name, to: &str| keyword(call, name).is_some_and(|it| it.text() == to);
        let mut by_name_only = record.is_some_and(|(_, call)| is_set(call, "kw_only", "True"));
        let mut fields = Vec::new();
        for assignment in members.iter().filter(|it| it.is("assignment") && defined_by(**it).is_some()) {
            if assignment.text_of("type").ends_with("KW_ONLY") {
                by_name_only = true;
                continue;
            }
            let mut field = self.read_field(&scope, *assignment);
            if let Some(parameter) = &mut field.parameter {
                parameter.is_optional |=
                    is_set(node, "total", "False") && !assignment.text_of("type").contains("Required[");
                parameter.kind = if by_name_only { ParameterKind::Keyword } else { parameter.kind };
                // attrs takes `_size` as `size`.
                if record.is_some_and(|(name, _)| name != "dataclass") {
                    parameter.name = parameter.name.trim_start_matches('_').to_owned();
                }
            }
            fields.push(field);
        }
        if let Some(initializer) = methods.iter().find(|it| it.name() == "__init__") {
            self.add_assigned_fields(&scope, initializer, &mut fields);
        }
        Some(Class {
            address: module.address(path),
            bases: bases.collect(),
            fields,
            methods,
            is_decorated_as_a_record: record.is_some(),
        })
    }

    /// `Protocol` and `TypedDict` name no type, and still say what a class is.
    fn base(&self, module: &Rc<Module>, base: Node) -> Type {
        match self.annotation(&Scope::new(module, None), Some(base)) {
            Type::Unknown => Type::Named(base.field("value").unwrap_or(base).text().into()),
            ty => ty,
        }
    }

    fn read_field(&self, scope: &Scope, assignment: Node) -> Field {
        let (name, value) = (assignment.text_of("left"), assignment.field("right"));
        let call = value.filter(|it| FIELD_CALLS.contains(&last_name(it.text_of("function"))));
        let option = |name| call.and_then(|call| keyword(call, name));
        let ty = self.annotation(scope, assignment.field("type").or(option("type")));
        let is_a_parameter = (assignment.field("type").is_some() || call.is_some())
            && !assignment.text_of("type").contains("ClassVar")
            && option("init").is_none_or(|it| it.text() != "False");
        let has_default = match call {
            Some(_) => DEFAULT_KEYWORDS.into_iter().any(|name| option(name).is_some()),
            None => value.is_some(),
        };
        let parameter = is_a_parameter.then(|| Parameter {
            kind: if option("kw_only").is_some() { ParameterKind::Keyword } else { ParameterKind::Positional },
            is_optional: has_default || assignment.text_of("type").contains("NotRequired["),
            default: option("default").or(value).and_then(Literal::of),
            ..Parameter::required(name, ty.clone())
        });
        Field { name: name.to_owned(), ty, parameter, is_constant: value.is_some() && call.is_none() }
    }

    /// `self.size = size`, `self.items: list[str] = []`
    fn add_assigned_fields(&self, scope: &Scope, initializer: &Function, fields: &mut Vec<Field>) {
        let body = scope.module.statement(&initializer.address.path).and_then(|it| definition(it).field("body"));
        for assignment in body.map(statements).unwrap_or_default() {
            let Some(name) = assignment.text_of("left").strip_prefix("self.").filter(|it| python::is_identifier(it))
            else {
                continue;
            };
            let value = assignment.text_of("right");
            let parameter = initializer.parameters.iter().find(|it| it.name == value && !it.collects());
            let ty = match (self.annotation(scope, assignment.field("type")), parameter) {
                (Type::Unknown, Some(parameter)) => parameter.ty.clone(),
                (ty, _) => ty,
            };
            match fields.iter_mut().find(|it| it.name == name) {
                Some(known) if parameter.is_some() => known.parameter = parameter.cloned(),
                Some(_) => {}
                None => {
                    fields.push(Field { name: name.to_owned(), ty, parameter: parameter.cloned(), is_constant: false })
                }
            }
        }
    }
}
