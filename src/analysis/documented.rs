//! The types that a docstring gives to parameters, in the styles of Google, NumPy and Sphinx.

use crate::python::{self, Literal, Node, Tree};
use crate::types::Type;

/// What docstrings write for a type that is not a builtin of that name.
const NAMES: [(&str, Type); 9] = [
    ("boolean", Type::Bool),
    ("dictionary", Type::Dict),
    ("integer", Type::Int),
    ("iterable", Type::Iterable),
    ("number", Type::Float),
    ("optional", Type::Library("typing.Optional")),
    ("sequence", Type::Library("collections.abc.Sequence")),
    ("string", Type::Str),
    ("union", Type::Library("typing.Union")),
];

pub struct Docstring(pub(super) String);

impl Docstring {
    pub fn of(definition: Node) -> Self {
        let first = definition.field("body").and_then(Node::first).and_then(Node::first);
        Self(first.and_then(Literal::of).and_then(|it| it.text()).unwrap_or_default())
    }

    /// Whether it has this word, as one that says what it raises has the name of the exception.
    pub fn mentions(&self, word: &str) -> bool {
        python::identifiers(&self.0).any(|it| it == word)
    }

    pub fn says(&self, phrase: &str) -> bool {
        self.0.to_lowercase().contains(phrase)
    }

    /// Unknown unless all of it is understood, since prose may stand where a type does.
    pub fn type_of(&self, parameter: &str) -> Type {
        self.0.lines().filter_map(|line| written_type(line.trim(), parameter)).find_map(read).unwrap_or_default()
    }
}

fn written_type<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let google = || Some(line.strip_prefix(name)?.strip_prefix(" (")?.split_once("):")?.0);
    let numpy = || line.strip_prefix(name)?.strip_prefix(" : ");
    let sphinx = || line.strip_prefix(":type ")?.strip_prefix(name)?.strip_prefix(':');
    let inline = || line.strip_prefix(":param ")?.split_once(':')?.0.strip_suffix(name)?.strip_suffix(' ');
    google().or_else(numpy).or_else(sphinx).or_else(inline)
}

/// `list of int or None, optional`
fn read(written: &str) -> Option<Type> {
    // Those two say that it may be left out, and not that it may be `None`.
    let types = written.split(", optional").next()?.split(", default").next()?.replace(":obj:", "").replace('`', "");
    let bracketed =
        |member: &str| member.split_once(" of ").map_or(member.to_owned(), |(all, one)| format!("{all}[{one}]"));
    let annotation = types.trim().split(" or ").map(bracketed).collect::<Vec<_>>().join(" | ");
    let ty = Type::from_annotation(Tree::parse(&annotation).expression()?, &|name| named(&name.to_lowercase()));
    (!ty.members().iter().any(Type::is_unknown)).then_some(ty)
}

fn named(name: &str) -> Type {
    Type::builtin(name).or_else(|| Some(NAMES.into_iter().find(|(own, _)| *own == name)?.1)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_is_read() {
        let (optional, list) = (Type::union([Type::Int, Type::None]), Type::generic(Type::List, vec![Type::Str]));
        for (line, expected) in [
            ("size (int or None): in bytes", &optional),
            ("size (:obj:`int`, optional): in bytes", &Type::Int),
            ("size : list of str", &list),
            (":type size: Optional[integer]", &optional),
            (":param List[str] size: in bytes", &list),
            (":param size: an int", &Type::Unknown),
            (":param int page_size: in bytes", &Type::Unknown),
            ("size : how large it is", &Type::Unknown),
            ("size (int or Size): in bytes", &Type::Unknown),
        ] {
            assert_eq!(&Docstring(format!("Resizes.\n\n    {line}\n")).type_of("size"), expected, "{line}");
        }
    }
}
