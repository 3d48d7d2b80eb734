//! Functions and methods, with the types of their parameters.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::Declarations;
use super::annotations::Scope;
use super::modules::{Address, Module, decorators, definition};
use crate::analysis::signature::{WrittenParameter, written_parameters};
use crate::analysis::{CallStyle, ParameterKind};
use crate::python::{self, Literal, Node};
use crate::types::Type;

#[derive(Debug)]
pub struct Function {
    pub address: Address,
    pub role: FunctionRole,
    pub style: CallStyle,
    /// Without `self` or `cls`.
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// From its `def` on.
    pub lines: RangeInclusive<u32>,
    pub is_abstract: bool,
    /// Whether it has any annotation, if only `Any`.
    pub is_annotated: bool,
    /// Whether it is a method that seems to be there for what it does to `self`.
    pub changes_its_instance: bool,
    /// Where its statement is in its module.
    pub(super) bytes: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionRole {
    /// `area(3)`
    Plain,
    /// `order.total()`, `order.size`
    Method,
    /// `Order.parse('a')`
    ClassMethod,
    /// `Order.is_valid('a')`
    StaticMethod,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// For `*args` and `**kwargs`, that of one argument.
    pub ty: Type,
    pub is_optional: bool,
    /// Its default, if that is a constant.
    pub default: Option<Literal>,
    /// Whether it stands before a `/`.
    pub is_nameless: bool,
}

impl Parameter {
    pub fn required(name: &str, ty: Type) -> Self {
        let (name, kind) = (name.to_owned(), ParameterKind::Positional);
        Self { name, kind, ty, is_optional: false, default: None, is_nameless: false }
    }

    /// Whether it is `*args` or `**kwargs`.
    pub fn collects(&self) -> bool {
        self.kind.collects()
    }
}

impl Function {
    pub fn name(&self) -> &str {
        self.address.last_name()
    }

    /// That of its `def`, which tells it from the others in its module.
    pub fn line(&self) -> u32 {
        *self.lines.start()
    }

    /// The class that it is defined in.
    pub fn owner(&self) -> Option<Address> {
        let (path, _) = self.address.path.rsplit_once('.')?;
        Some(Address { module: self.address.module.clone(), path: path.to_owned() })
    }

    /// Those of these lines that are in its body.
    pub fn statements_among<'s>(&self, statements: &'s BTreeSet<u32>) -> impl Iterator<Item = u32> + use<'s> {
        let first = self.line();
        statements.range(self.lines.clone()).copied().filter(move |&line| line > first)
    }

    pub fn is_constructor(&self) -> bool {
        self.role != FunctionRole::Plain
            && matches!(self.name(), "__init__" | "__new__" | "__post_init__" | "__attrs_post_init__")
    }
}

impl Declarations {
    /// A function by its name in the snippet, or by an absolute one: `area`, `shop.tax.gross`.
    pub fn function(&self, name: &str) -> Option<Rc<Function>> {
        let (module, path) = self.named(name)?;
        self.functions.get(&module.address(&path), || {
            let class = path.rsplit_once('.').map(|(class, _)| class);
            self.read_function(&module, class, module.statement(&path)?).map(Rc::new)
        })
    }

    /// The snippet's functions and the methods of its classes, in order.
    pub fn own_functions(&self) -> Vec<Rc<Function>> {
        let own = self.own();
        let functions = own.definitions().filter_map(|(name, _)| self.function(name));
        let methods = self.classes_of(&own).into_iter().flat_map(|class| class.methods.clone());
        let mut all: Vec<_> = functions.chain(methods).collect();
        all.sort_by_key(|function| function.line());
        all
    }

    /// Whether it is not for use from outside. A private class's public method is, if a public class inherits it.
    pub fn is_private(&self, function: &Function) -> bool {
        let has_a_private_name = function.name().starts_with('_') && !python::is_dunder(function.name());
        let heirs =
            function.owner().and_then(|it| self.class_at(&it)).map(|it| self.subclasses(&it)).unwrap_or_default();
        function.address.is_private() && (has_a_private_name || heirs.iter().all(|it| it.address.is_private()))
    }

    pub(super) fn read_function(&self, module: &Rc<Module>, class: Option<&str>, statement: Node) -> Option<Function> {
        let node = Some(definition(statement)).filter(|it| it.is("function_definition"))?;
        let marks: Vec<&str> = decorators(statement).into_iter().map(|(name, _)| name).collect();
        let name = node.text_of("name");
        let role = match class {
            None => FunctionRole::Plain,
            Some(_) if marks.contains(&"staticmethod") => FunctionRole::StaticMethod,
            Some(_) if marks.contains(&"classmethod") || name == "__class_getitem__" => FunctionRole::ClassMethod,
            Some(_) => FunctionRole::Method,
        };
        let mut scope = Scope::new(module, class);
        scope.generics.push(node);
        let mut parameters = self.parameters(&scope, node);
        let takes_a_receiver = matches!(role, FunctionRole::Method | FunctionRole::ClassMethod);
        if takes_a_receiver && parameters.first().is_some_and(|first| !first.collects()) {
            parameters.remove(0);
        }
        let (style, result) = (CallStyle::of(node, &marks), self.annotation(&scope, node.field("return_type")));
        let is_a_command = result == Type::None || node.field("body").is_some_and(acts_on_self);
        Some(Function {
            address: class.map_or_else(|| module.address(name), |class| module.address(class).member(name)),
            role,
            style,
            parameters,
            result,
            changes_its_instance: role == FunctionRole::Method
                && matches!(style, CallStyle::Call | CallStyle::Set)
                && is_a_command,
            lines: node.line()..=node.span().end.0,
            is_abstract: marks.contains(&"abstractmethod"),
            is_annotated: node.field("return_type").is_some()
                || node.field("parameters").is_some_and(|it| it.children().iter().any(|it| it.field("type").is_some())),
            bytes: statement.bytes(),
        })
    }

    fn parameters(&self, scope: &Scope, function: Node) -> Vec<Parameter> {
        let declared = |written: WrittenParameter| Parameter {
            kind: written.kind,
            is_optional: written.default.is_some() || written.kind.collects(),
            default: written.default.and_then(Literal::of),
            is_nameless: written.is_nameless,
            ..Parameter::required(written.name, self.annotation(scope, written.annotation))
        };
        written_parameters(function).into_iter().map(declared).collect()
    }
}

/// `self.size += 1`, `self.items.append(item)`
fn acts_on_self(body: Node) -> bool {
    let statements = body.descendants_where(|it| !it.is("expression_statement") && !it.is("return_statement"));
    let mut expressions = statements.into_iter().filter(|it| it.is("expression_statement")).filter_map(Node::first);
    expressions.any(|it| it.text().starts_with("self."))
}

impl CallStyle {
    /// That of a `def`, which has decorators of these last names.
    pub(in crate::analysis) fn of(function: Node, decorators: &[&str]) -> Self {
        let has = |name| decorators.contains(&name);
        let own = || function.descendants_where(|part| !matches!(part.kind(), "function_definition" | "lambda"));
        let yields = function.text().contains("yield") && own().iter().any(|part| part.is("yield"));
        match (function.starts_with("async"), yields) {
            _ if has("property") || has("cached_property") => Self::Get,
            _ if has("setter") => Self::Set,
            _ if has("deleter") => Self::Delete,
            _ if has("contextmanager") => Self::Enter,
            (true, true) => Self::IterateAsync,
            (true, false) => Self::Await,
            (false, true) => Self::Iterate,
            (false, false) => Self::Call,
        }
    }
}
