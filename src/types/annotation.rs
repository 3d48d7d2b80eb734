//! Reads an annotation from its syntax, without evaluating it.

use std::sync::Arc;

use super::Type;
use crate::python::{Literal, Node, Tree};

/// An annotation that is longer, and a part that is nested deeper, is unknown. CPython sets no limit on a quoted one.
const MAX_BYTES: usize = 2000;
const MAX_DEPTH: u32 = 50;

/// The other names that `typing` has for a type.
const ALIASES: [(&str, Type); 17] = [
    ("collections.abc.Callable", Type::Callable),
    ("typing.AnyStr", Type::Str),
    ("typing.Callable", Type::Callable),
    ("typing.ChainMap", Type::Library("collections.ChainMap")),
    ("typing.Counter", Type::Library("collections.Counter")),
    ("typing.DefaultDict", Type::Library("collections.defaultdict")),
    ("typing.Deque", Type::DEQUE),
    ("typing.Dict", Type::Dict),
    ("typing.FrozenSet", Type::Library("frozenset")),
    ("typing.Iterable", Type::Iterable),
    ("typing.Iterator", Type::Iterator),
    ("typing.List", Type::List),
    ("typing.LiteralString", Type::Str),
    ("typing.OrderedDict", Type::Library("collections.OrderedDict")),
    ("typing.Set", Type::Set),
    ("typing.Tuple", Type::Tuple),
    ("typing.Type", Type::TYPE),
];

/// The forms that say something about a variable, and leave its type to their first argument.
const QUALIFIERS: [&str; 7] = [
    "dataclasses.InitVar",
    "typing.Annotated",
    "typing.ClassVar",
    "typing.Final",
    "typing.NotRequired",
    "typing.ReadOnly",
    "typing.Required",
];

/// The forms that name no class, alone or with arguments that are not read here.
const NO_CLASS: [&str; 12] = [
    "typing.Any",
    "typing.Concatenate",
    "typing.Literal",
    "typing.Never",
    "typing.NoReturn",
    "typing.Optional",
    "typing.Self",
    "typing.TypeAlias",
    "typing.TypeGuard",
    "typing.TypeIs",
    "typing.Union",
    "typing.Unpack",
];

impl Type {
    /// The type that an annotation declares. A part that cannot be read is unknown, and the rest still stands.
    ///
    /// `resolve` says what a dotted name refers to where the annotation is. It gives what `typing` exports as if each
    /// were a class: `Library("typing.Optional")`.
    pub fn from_annotation(annotation: Node, resolve: &dyn Fn(&str) -> Self) -> Self {
        if annotation.text().len() > MAX_BYTES {
            return Self::Unknown;
        }
        AnnotationReader { resolve, depth: 0 }.read(annotation)
    }
}

struct AnnotationReader<'a> {
    resolve: &'a dyn Fn(&str) -> Type,
    depth: u32,
}

impl AnnotationReader<'_> {
    fn read(&self, node: Node) -> Type {
        match self.depth {
            MAX_DEPTH.. => Type::Unknown,
            depth => Self { depth: depth + 1, ..*self }.by_syntax(unwrapped(node)),
        }
    }

    fn by_syntax(&self, node: Node) -> Type {
        match (node.kind(), &node.children()[..]) {
            ("none", _) => Type::None,
            ("identifier" | "attribute" | "member_type", _) => class_of(self.named(node)),
            ("string" | "concatenated_string", _) => self.quoted(node).unwrap_or_default(),
            ("union_type", members) => Type::union(self.each(members)),
            ("binary_operator", members) if node.text_of("operator") == "|" => Type::union(self.each(members)),
            ("subscript", [head, arguments @ ..]) => self.applied(*head, arguments),
            ("generic_type", [head, arguments]) => self.applied(*head, &arguments.children()),
            _ => Type::Unknown,
        }
    }

    fn each(&self, nodes: &[Node]) -> Vec<Type> {
        nodes.iter().map(|node| self.read(*node)).collect()
    }

    fn named(&self, name: Node) -> Type {
        let is_dotted = name.text().split('.').all(crate::python::is_identifier);
        if is_dotted { (self.resolve)(name.text()) } else { Type::Unknown }
    }

    /// `"list[Order]"`
    fn quoted(&self, string: Node) -> Option<Type> {
        let text = format!("({})", Literal::of(string)?.text()?);
        Some(self.read(Tree::parse(&text).expression()?))
    }

    /// `head[arguments]`
    fn applied(&self, head: Node, arguments: &[Node]) -> Type {
        let arguments: Vec<Node> = arguments.iter().copied().map(unwrapped).collect();
        match (self.named(head), &arguments[..]) {
            (Type::Library("typing.Optional"), [inner]) => Type::union([self.read(*inner), Type::None]),
            (Type::Library("typing.Union"), members) => Type::union(self.each(members)),
            (Type::Library("typing.Literal"), constants) => {
                let constants = constants.iter().map(|constant| Literal::of(*constant));
                // A member of an enumeration is resolved as any other name is.
                let each =
                    |node: &Node| Literal::of(*node).map_or_else(|| self.read(*node), |it| Type::Literal([it].into()));
                constants.collect::<Option<_>>().map_or_else(|| Type::union(arguments.iter().map(each)), Type::Literal)
            }
            (Type::Library(form), [inner, ..]) if QUALIFIERS.contains(&form) => self.read(*inner),
            (named, arguments) => self.generic(class_of(named), arguments),
        }
    }

    fn generic(&self, origin: Type, arguments: &[Node]) -> Type {
        match (origin, arguments) {
            // An alias has its type variables replaced already.
            (whole @ (Type::Unknown | Type::Union(_) | Type::Generic(_) | Type::TupleOf(_) | Type::Function(_)), _) => {
                whole
            }
            (Type::Tuple, [item, rest]) if rest.is("ellipsis") => Type::TupleOf(Arc::new(self.read(*item))),
            (Type::Tuple, [only]) if only.is("tuple") => Type::generic(Type::Tuple, self.each(&only.children())),
            (Type::Callable, [parameters, result]) => {
                let parameters = parameters.is("list").then(|| self.each(&parameters.children()));
                Type::function(parameters, self.read(*result))
            }
            (origin, arguments) => Type::generic(origin, self.each(arguments)),
        }
    }
}

/// Sees through `typing`'s aliases, and makes its special forms unknown.
fn class_of(named: Type) -> Type {
    let Type::Library(name) = named else { return named };
    match ALIASES.iter().find(|(alias, _)| *alias == name) {
        Some((_, class)) => class.clone(),
        None if NO_CLASS.contains(&name) || QUALIFIERS.contains(&name) => Type::Unknown,
        None => named,
    }
}

fn unwrapped(node: Node) -> Node {
    match node.kind() {
        "type" | "parenthesized_expression" => node.first().map_or(node, unwrapped),
        _ => node,
    }
}
