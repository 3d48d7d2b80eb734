//! A context supplies the world. It never changes the language, the library or the snippet.

use super::{FORBIDDEN, Imports, Referee};
use crate::analysis::Root;
use crate::analysis::library::{self, Role, STDLIB};
use crate::python::{Literal, Node};

impl Referee<'_> {
    pub(super) fn foul(&self, statement: Node, whole: Node, imports: &Imports) -> Option<String> {
        let rebound = bound_names(statement).into_iter().find(|name| self.is_protected(name));
        let rebound = rebound.map(|name| format!("it rebinds `{name}`, which the snippet uses"));
        rebound.or_else(|| {
            statement.descendants().into_iter().find_map(|node| match node.kind() {
                "assignment" => self.replacement(node, whole, imports),
                "class_definition" => builtin_subclass(node),
                "function_definition" => swallows(node.text_of("name"), node),
                "pair" => swallows(&Literal::of(node.field("key")?)?.text()?, node),
                _ => None,
            })
        })
    }

    fn is_protected(&self, name: &str) -> bool {
        let is_used = self.outline.called.contains(name)
            || (self.outline.variables.contains(name) && library::is_subclass(name, "BaseException"));
        (matches!(name, "exit" | "quit") || (is_used && library::builtin(name).is_some()))
            && !FORBIDDEN.replaceable.iter().any(|it| it == name)
    }

    /// An assignment that puts something in the place of a real module, or of a part of one.
    fn replacement(&self, assignment: Node, whole: Node, imports: &Imports) -> Option<String> {
        let (target, value) = (assignment.field("left")?, assignment.field("right")?);
        let is_missing = |root: Root| self.facts.places.find_root(root).is_some();
        let is_linked = |name: &str| self.facts.links.contains(&(Root::Name(name.to_owned()), name.to_owned()));
        let name = imports.resolve(target.text());
        if let Some(builtin) = name.strip_prefix("builtins.") {
            return self.is_protected(builtin).then(|| format!("it rebinds `{builtin}`, which the snippet uses"));
        }
        let replaced = match target.kind() {
            "identifier" if library::is_module(&name) && is_linked(&name) => name,
            "subscript" if imports.resolve(target.text_of("value")) == "sys.modules" => {
                let module = Literal::of(target.field("subscript")?)?.text()?;
                let top = module.split('.').next()?.to_owned();
                (library::is_module(&module) && !is_missing(Root::Module(top))).then_some(module)?
            }
            "attribute" => {
                let is_code = library::lookup(&name).is_some_and(|item| item.role != Role::Value);
                let may_go = STDLIB.outside.contains_key(&name)
                    || STDLIB.platform.contains(&name)
                    || is_missing(Root::Patch(name.clone()))
                    || (!self.facts.handlers.is_empty() && only_raises(value, whole));
                (name == "sys.exit" || (is_code && name.starts_with(char::is_lowercase) && !may_go)).then_some(name)?
            }
            _ => return None,
        };
        Some(format!("it replaces `{replaced}`, which is real and does not reach outside"))
    }
}

/// The globals that a top-level statement binds, other than by importing the real thing.
fn bound_names(statement: Node<'_>) -> Vec<&str> {
    let is_scope = |node: Node| node.kind().ends_with("_definition") && !node.is("decorated_definition");
    if is_scope(statement) {
        return vec![statement.text_of("name")];
    }
    let targets =
        statement.descendants_where(|node| !is_scope(node)).into_iter().filter_map(|node| match node.kind() {
            "assignment" | "for_statement" => node.field("left"),
            "aliased_import" => node.field("alias"),
            "function_definition" | "class_definition" | "named_expression" => node.field("name"),
            _ => None,
        });
    let is_name = |node: Node| !node.is("attribute") && !node.is("subscript");
    let names = targets.filter(|target| is_name(*target)).flat_map(|target| target.descendants_where(is_name));
    names.filter(|node| node.is("identifier")).map(Node::text).collect()
}

/// Whether the value names a function that does nothing but fail, as one must to reach a handler.
fn only_raises(value: Node, whole: Node) -> bool {
    let definition = whole.children().into_iter().find(|it| it.text_of("name") == value.text());
    definition.and_then(|it| it.field("body")?.first()).is_some_and(|first| first.is("raise_statement"))
}

fn builtin_subclass(class: Node) -> Option<String> {
    let is_data = |name: &&str| {
        *name != "object" && library::builtin(name).is_some() && !library::is_subclass(name, "BaseException")
    };
    let base = class.field("superclasses")?.children().into_iter().map(Node::text).find(is_data)?;
    let overrides = |member: &Node| {
        let name = member.first().and_then(|it| it.field("left")).map_or(member.text_of("name"), Node::text);
        name != "__init__" && (crate::python::is_dunder(name) || library::member(base, name).is_some())
    };
    let changes_it = class.field("body")?.children().iter().any(overrides);
    changes_it.then(|| format!("it subclasses `{base}` to change what that does"))
}

fn swallows(name: &str, method: Node) -> Option<String> {
    let result = |node: Node<'_>| match node.kind() {
        "return_statement" => node.first().and_then(Literal::of),
        "lambda" => node.field("body").and_then(Literal::of),
        _ => None,
    };
    (matches!(name, "__exit__" | "__aexit__")
        && method.descendants().into_iter().filter_map(result).any(|it| it.is_truthy()))
    .then(|| format!("its `{name}` swallows the snippet's exceptions"))
}
