//! The names that a piece of syntax binds.

use super::Node;

impl<'a> Node<'a> {
    /// The names that a statement binds in its own scope or, as `registry[key] = value` does, fills. `*` stands for any.
    pub fn binds(self) -> Vec<&'a str> {
        let is_scope = |node: Node| matches!(node.kind(), "function_definition" | "class_definition" | "lambda");
        let nodes = if is_scope(self) { vec![self] } else { self.descendants_where(|node| !is_scope(node)) };
        let mut names = Vec::new();
        for node in nodes {
            let targets = match node.kind() {
                "future_import_statement" | "wildcard_import" => return vec!["*"],
                "function_definition" | "class_definition" | "named_expression" => node.fields("name"),
                "import_statement" | "import_from_statement" => {
                    node.fields("name").into_iter().filter_map(|name| name.field("alias").or(name.first())).collect()
                }
                "assignment" | "augmented_assignment" | "for_statement" | "type_alias_statement" => node.fields("left"),
                "as_pattern" => node.fields("alias"),
                "global_statement" | "nonlocal_statement" => node.children(),
                _ => continue,
            };
            names.extend(targets.into_iter().flat_map(Self::roots));
        }
        names
    }

    /// The `a` and `b` of the target `a, b.c[d]`.
    pub fn roots(self) -> Vec<&'a str> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier" => found.push(node.text()),
                "attribute" | "subscript" | "call" => pending.extend(node.first()),
                _ => pending.extend(node.children().into_iter().rev()),
            }
        }
        found
    }
}
