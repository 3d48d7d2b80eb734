//! Annotations, with their names followed through imports, aliases and type variables.

use std::rc::Rc;

use super::Declarations;
use super::modules::{Module, Target, definition, keyword};
use crate::analysis::library::{self, Role};
use crate::analysis::third_party;
use crate::python::{Node, last_name};
use crate::types::Type;

/// An alias that is nested deeper is unknown, which also ends one that holds itself.
const MAX_ALIASES: usize = 6;

/// Where an annotation stands.
#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub module: &'a Rc<Module>,
    /// The path of the class that it is in.
    pub class: Option<&'a str>,
    /// The function and the class around it, whose `[T: int]` it may use.
    pub generics: Vec<Node<'a>>,
    /// The aliases that are being read.
    aliases: Vec<String>,
}

impl<'a> Scope<'a> {
    pub fn new(module: &'a Rc<Module>, class: Option<&'a str>) -> Self {
        let generics = Vec::from_iter(class.and_then(|class| module.statement(class)).map(definition));
        Self { module, class, generics, aliases: Vec::new() }
    }

    /// The bound of a type parameter of this name, which is `None` for a bare `[T]`.
    fn type_parameter(&self, name: &str) -> Option<Option<Node<'a>>> {
        let mut declared = self.generics.iter().filter_map(|it| it.field("type_parameters")).flat_map(Node::children);
        let found = declared.find(|it| it.text().split(':').next().map(str::trim) == Some(name))?;
        Some(found.first().filter(|it| it.is("constrained_type")).and_then(|it| it.children().pop()))
    }
}

impl Declarations {
    /// What a name means in an annotation of the snippet's, which stands in `class` if in any. `None` if the snippet
    /// does not bind it at its top level.
    pub fn type_named(&self, dotted: &str, class: Option<&str>) -> Option<Type> {
        self.lookup(&Scope::new(&self.own(), class), dotted)
    }

    /// What an annotation of the snippet's declares.
    pub fn declared_by(&self, annotation: Option<Node>) -> Type {
        self.annotation(&Scope::new(&self.own(), None), annotation)
    }

    pub(super) fn annotation(&self, scope: &Scope, annotation: Option<Node>) -> Type {
        let resolve = |name: &str| {
            let builtin = || library::builtin(name).map(|item| real_class(item.name));
            self.lookup(scope, name).or_else(builtin).unwrap_or_else(|| Type::Named(name.into()))
        };
        annotation.map_or(Type::Unknown, |node| Type::from_annotation(node, &resolve))
    }

    fn lookup(&self, scope: &Scope, dotted: &str) -> Option<Type> {
        if let Some(bound) = scope.type_parameter(dotted) {
            let outside = Scope { generics: Vec::new(), ..scope.clone() };
            let constraints = bound.and_then(Node::first).filter(|it| it.is("tuple")).map(Node::children);
            let members = constraints.unwrap_or(Vec::from_iter(bound));
            return Some(Type::union(members.into_iter().map(|it| self.annotation(&outside, Some(it)))));
        }
        let nested = scope.class.map(|class| format!("{class}.{dotted}"));
        let is_a_class =
            |path: &String| scope.module.statement(path).is_some_and(|it| definition(it).is("class_definition"));
        let dotted = nested.as_ref().filter(|path| is_a_class(path)).map_or(dotted, String::as_str);
        Some(match self.resolve(scope.module, dotted)? {
            Target::Defined(module, path) => self.defined(scope, &module, &path),
            Target::Foreign(name) => match (name.replace("typing_extensions.", "typing.").as_str(), scope.class) {
                ("typing.Self", Some(class)) => Type::Named(scope.module.address(class).to_string().into()),
                (name, _) => real_class(name.strip_prefix("builtins.").unwrap_or(name)),
            },
        })
    }

    fn defined(&self, from: &Scope, module: &Rc<Module>, path: &str) -> Type {
        let name = module.address(path).to_string();
        let Some(statement) = module.statement(path).map(definition) else { return Type::Unknown };
        // `Literal[Status.PAID]` is a type with one value, and goes by the name of that.
        let is_a_constant = path.contains('.') && statement.field("right").is_some_and(|it| !it.is("subscript"));
        if statement.is("class_definition") || is_a_constant {
            return Type::Named(name.into());
        }
        let Some(value) = statement.field("right") else { return Type::Unknown };
        if from.aliases.contains(&name) || from.aliases.len() > MAX_ALIASES {
            return Type::Unknown;
        }
        let scope = Scope { aliases: [&from.aliases[..], &[name]].concat(), ..Scope::new(module, None) };
        let read = |node: Node| self.annotation(&scope, Some(node));
        let arguments = value.field("arguments").map(Node::children).unwrap_or_default();
        let after_its_name = arguments.into_iter().skip(1).filter(|it| !it.is("keyword_argument"));
        match last_name(value.text_of("function")) {
            "TypeVar" => Type::union(after_its_name.chain(keyword(value, "bound")).map(read)),
            "NewType" | "TypeAliasType" => Type::union(after_its_name.map(read)),
            _ => read(value),
        }
    }
}

/// The type that an absolute name stands for, where its text is not at hand.
pub fn real_class(name: &str) -> Type {
    match library::lookup(name) {
        Some(class) if class.role == Role::Class => class.ty(),
        // To typeshed, `List` and `Optional` are values.
        Some(form) if name.starts_with("typing.") || name.starts_with("collections.abc.") => Type::Library(form.name),
        Some(_) => Type::Unknown,
        None => third_party::table_class(name).map_or_else(|| Type::Named(name.into()), Type::Library),
    }
}
