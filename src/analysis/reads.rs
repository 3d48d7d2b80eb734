//! The names and attributes that code cannot do without, so that no run need find that out.

use crate::python::Node;

/// Parts of these may never be evaluated.
const LAZY: [&str; 9] = [
    "assert_statement",
    "boolean_operator",
    "conditional_expression",
    "dictionary_comprehension",
    "generator_expression",
    "lambda",
    "list_comprehension",
    "set_comprehension",
    "type",
];

/// Those that a statement with these nodes has looked up, if it ran to its end.
pub fn certain<'a>(nodes: &[Node<'a>]) -> Vec<&'a str> {
    let is_a_chain = |node: &Node| node.is("comparison_operator") && node.children().len() > 2;
    if nodes.iter().any(|node| LAZY.contains(&node.kind()) || is_a_chain(node)) {
        return Vec::new();
    }
    let keywords: Vec<&str> =
        nodes.iter().filter(|it| it.is("keyword_argument")).map(|it| it.text_of("name")).collect();
    nodes.iter().filter(|it| it.is("identifier")).map(|it| it.text()).filter(|it| !keywords.contains(it)).collect()
}

/// Those that this node gives a value, so that a prefix may not have to: the `a` and `c` of `a, b.c = pair`.
pub fn assigned(node: Node<'_>) -> Vec<&str> {
    let mut targets = match node.kind() {
        "assignment" | "for_statement" | "for_in_clause" => node.fields("left"),
        "function_definition" | "class_definition" | "named_expression" => node.fields("name"),
        "as_pattern" => node.fields("alias"),
        "parameters" | "import_statement" | "import_from_statement" | "case_pattern" | "global_statement" => vec![node],
        _ => return Vec::new(),
    };
    let mut names = Vec::new();
    while let Some(target) = targets.pop() {
        match target.kind() {
            "identifier" => names.push(target.text()),
            "attribute" => names.push(target.text_of("attribute")),
            "subscript" => {}
            _ => targets.extend(target.children()),
        }
    }
    names
}
