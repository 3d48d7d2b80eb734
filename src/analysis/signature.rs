//! The parameters of a `def` or a `lambda`, as they are written.

use super::ParameterKind;
use crate::python::Node;

pub struct WrittenParameter<'a> {
    pub name: &'a str,
    pub kind: ParameterKind,
    pub default: Option<Node<'a>>,
    pub annotation: Option<Node<'a>>,
    /// Whether it stands before a `/`.
    pub is_nameless: bool,
}

pub fn written_parameters(function: Node<'_>) -> Vec<WrittenParameter<'_>> {
    let (mut parameters, mut kind) = (Vec::<WrittenParameter>::new(), ParameterKind::Positional);
    for part in function.field("parameters").map(Node::children).unwrap_or_default() {
        let head = part.field("name").or(part.first().filter(|_| part.is("typed_parameter"))).unwrap_or(part);
        let own = match head.kind() {
            "identifier" => Some(kind),
            "list_splat_pattern" => Some(ParameterKind::Sequence),
            "dictionary_splat_pattern" => Some(ParameterKind::Mapping),
            _ => None,
        };
        match head.kind() {
            "list_splat_pattern" | "keyword_separator" => kind = ParameterKind::Keyword,
            "positional_separator" => parameters.iter_mut().for_each(|it| it.is_nameless = true),
            _ => {}
        }
        parameters.extend(own.map(|kind| WrittenParameter {
            name: head.text().trim_start_matches('*'),
            kind,
            default: part.field("value"),
            annotation: part.field("type"),
            is_nameless: false,
        }));
    }
    parameters
}
