//! What the text alone says of a name: where it is bound, to what, and which argument a parameter gets.

use crate::analysis::{ParameterKind, written_parameters};
use crate::python::{self, Node};

const SCOPES: [&str; 4] = ["function_definition", "lambda", "class_definition", "module"];

/// What a statement gives to one of its targets.
#[derive(Clone, Copy)]
pub enum Bound<'t> {
    /// `size = len(row)`. Of `size += 1`, this is the whole statement.
    Value(Node<'t>),
    /// `for row in rows`, `key, value = pair`
    Item(Node<'t>),
    /// `def area()`, `import os`, `except KeyError as error`
    Definition,
}

/// What a call gives to one parameter.
pub enum Passed<'t> {
    Argument(Node<'t>),
    Nothing,
    /// It may be among `*args` or `**kwargs`.
    Unknown,
}

/// The function, lambda, class or module in which a node is evaluated or bound.
pub fn scope_of(node: Node<'_>) -> Node<'_> {
    let holds_it = |scope: &Node| scope.is("module") || scope.field("body").is_some_and(|body| body.holds(node));
    node.ancestors().filter(|it| SCOPES.contains(&it.kind())).find(holds_it).unwrap_or(node)
}

/// Those in which a name is looked up, in order. A class's is seen only from directly inside it.
pub fn scopes_seen_from(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = std::iter::successors(Some(scope_of(node)), |it| (!it.is("module")).then(|| scope_of(*it)));
    all.filter(move |it| !it.is("class_definition") || *it == scope_of(node))
}

/// The first expression in its scope that has the same text.
pub fn first_mention(node: Node<'_>) -> Node<'_> {
    scope_of(node).mentions(node.text()).first().copied().unwrap_or(node)
}

/// The targets in a file that are an attribute of this name, of whatever object.
pub fn attribute_targets<'t>(file: Node<'t>, name: &str) -> impl Iterator<Item = Node<'t>> + use<'t> {
    file.mentions(name).into_iter().filter_map(Node::parent).filter(|it| it.is("attribute") && bound_to(*it).is_some())
}

/// Whether a call has a `*` or a `**` among its arguments.
pub fn spreads(call: Node) -> bool {
    call.field("arguments").is_some_and(|it| it.children().iter().any(|it| it.kind().ends_with("splat")))
}

pub fn function_of(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|it| it.is("function_definition"))
}

pub fn class_of(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|it| it.is("class_definition"))
}

pub fn statement_of(node: Node<'_>) -> Node<'_> {
    let is_a_statement = |it: &Node| it.parent().is_none_or(|parent| parent.is("block") || parent.is("module"));
    std::iter::once(node).chain(node.ancestors()).find(is_a_statement).unwrap_or(node)
}

/// `split` for `text.split(',')`, `text.split` and `split`.
pub fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        "call" => node.field("function").map_or("", last_name),
        "attribute" => node.text_of("attribute"),
        "identifier" => node.text(),
        _ => "",
    }
}

/// The `text` of `text.split(',')`.
pub fn receiver_of(call: Node<'_>) -> Option<Node<'_>> {
    call.field("function")?.field("object")
}

/// The call that a node is an argument of.
pub fn call_taking(node: Node<'_>) -> Option<Node<'_>> {
    node.parent().filter(|it| it.is("argument_list"))?.parent()
}

/// Those of a call, without their keywords and stars.
pub fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    let Some(list) = call.field("arguments") else { return Vec::new() };
    if list.is("argument_list") { list.children().into_iter().map(bare).collect() } else { vec![list] }
}

/// Without a keyword, a star or parentheses.
pub fn bare(node: Node<'_>) -> Node<'_> {
    let inner = match node.kind() {
        "keyword_argument" | "named_expression" => node.field("value"),
        "list_splat" | "dictionary_splat" | "parenthesized_expression" => node.first(),
        _ => None,
    };
    inner.map_or(node, bare)
}

/// `None` unless the node is a target.
pub fn bound_to(target: Node<'_>) -> Option<Bound<'_>> {
    let parent = target.parent()?;
    let is = |field| parent.field(field) == Some(target);
    match parent.kind() {
        "assignment" if is("left") => {
            let chain =
                std::iter::successors(parent.field("right"), |it| it.field("right").filter(|_| it.is("assignment")));
            chain.last().map(Bound::Value)
        }
        "augmented_assignment" if is("left") => Some(Bound::Value(parent)),
        "named_expression" if is("name") => parent.field("value").map(Bound::Value),
        "for_statement" | "for_in_clause" if is("left") => parent.field("right").map(Bound::Item),
        "pattern_list" | "tuple_pattern" | "list_pattern" | "list_splat_pattern" => {
            let targets = parent.children();
            Some(bound_to(parent)?.part(targets.iter().position(|it| *it == target)?, targets.len()))
        }
        "as_pattern_target" => match parent.parent()? {
            pattern if pattern.parent()?.is("with_item") => pattern.first().map(Bound::Value),
            _ => Some(Bound::Definition),
        },
        "function_definition" | "class_definition" if is("name") => Some(Bound::Definition),
        "aliased_import" if is("alias") => Some(Bound::Definition),
        "dotted_name" if parent.first() == Some(target) => match parent.parent()? {
            it if it.kind().starts_with("import") && it.fields("name").contains(&parent) => Some(Bound::Definition),
            it if matches!(it.kind(), "case_pattern" | "keyword_pattern") && parent.text() == target.text() => {
                it.ancestors().find_map(|it| it.field("subject")).map(Bound::Item)
            }
            _ => None,
        },
        _ => None,
    }
}

impl Bound<'_> {
    /// What the `nth` of so many targets gets, when this is unpacked.
    fn part(self, nth: usize, count: usize) -> Self {
        match self {
            Self::Value(all) if matches!(all.kind(), "expression_list" | "tuple") && all.children().len() == count => {
                Self::Value(all.children()[nth])
            }
            Self::Item(call) if call.is("call") => match (last_name(call), &arguments(call)[..], nth) {
                ("enumerate", _, 0) => Self::Value(call),
                ("enumerate", [items, ..], _) => Self::Item(*items),
                ("zip", all, _) if nth < all.len() => Self::Item(all[nth]),
                _ => self,
            },
            Self::Value(all) | Self::Item(all) => Self::Item(all),
            Self::Definition => self,
        }
    }
}

/// Each target in a scope that has this text, with what it gets.
pub fn bindings<'t>(scope: Node<'t>, text: &str) -> Vec<(Node<'t>, Bound<'t>)> {
    let bound = scope.mentions(text).into_iter().filter_map(|target| Some((target, bound_to(target)?)));
    let is_in_a_comprehension = |target: Node| target.ancestors().any(|it| it.is("for_in_clause"));
    bound.filter(|&(target, _)| scope_of(target) == scope && !is_in_a_comprehension(target)).collect()
}

/// Whether a target in a class is a dataclass's, whose value is only a default.
pub fn is_a_field(target: Node) -> bool {
    let is_decorated = class_of(target).and_then(Node::parent).is_some_and(|it| it.is("decorated_definition"));
    is_decorated && target.parent().is_some_and(|it| it.field("type").is_some())
}

/// Whether a call may be one of this function, by its name.
pub fn is_a_call_of(call: Node, function: Node) -> bool {
    let name = function.text_of("name");
    let is_its_class = || class_of(function).is_some_and(|class| class.text_of("name") == last_name(call));
    call.is("call") && (last_name(call) == name || (name == "__init__" && is_its_class()))
}

pub fn passed<'t>(call: Node<'t>, function: Node, parameter: &str) -> Passed<'t> {
    let given =
        call.field("arguments").filter(|it| it.is("argument_list")).map_or_else(|| arguments(call), Node::children);
    if let Some(named) = given.iter().find(|it| it.is("keyword_argument") && it.text_of("name") == parameter) {
        return Passed::Argument(bare(*named));
    }
    let mut parameters = written_parameters(function);
    // `Cart.total(cart)` passes its own `self`.
    let is_on_the_class =
        receiver_of(call).filter(|it| !it.is("call")).map(last_name) == class_of(function).map(|it| it.text_of("name"));
    if parameters.first().is_some_and(|it| it.name == "cls" || (it.name == "self" && !is_on_the_class)) {
        parameters.remove(0);
    }
    let mut in_order = given.iter().take_while(|it| !it.is("keyword_argument") && !it.kind().ends_with("splat"));
    match parameters.iter().enumerate().find(|(_, it)| it.name == parameter) {
        Some((at, it))
            if it.kind == ParameterKind::Positional
                && let Some(argument) = in_order.nth(at) =>
        {
            Passed::Argument(*argument)
        }
        Some((_, it)) if it.default.is_some() && !spreads(call) => Passed::Nothing,
        _ => Passed::Unknown,
    }
}

/// The `rows` of `sorted(rows, key=lambda row: row[0])`, `rows.sort(key=...)` and `map(lambda row: row[0], rows)`.
pub fn items_given_to(lambda: Node<'_>) -> Option<Node<'_>> {
    let argument = lambda.parent().filter(|it| it.text_of("name") == "key").unwrap_or(lambda);
    let call = call_taking(argument).filter(|_| lambda.is("lambda"))?;
    match last_name(call) {
        "sort" => receiver_of(call),
        "sorted" | "min" | "max" | "map" | "filter" | "groupby" => arguments(call).into_iter().find(|it| *it != lambda),
        _ => None,
    }
}

/// The places in a file, outside a function itself, that name it.
pub fn uses_of(function: Node<'_>) -> Vec<Node<'_>> {
    let file = function.ancestors().last().unwrap_or(function);
    let is_a_use = |it: &Node| it.is("identifier") && !function.holds(*it) && bound_to(*it).is_none();
    file.mentions(function.text_of("name")).into_iter().filter(is_a_use).collect()
}

/// Whether a function is only for the others in its file to call.
pub fn is_a_helper(function: Node) -> bool {
    let name = function.text_of("name");
    name.starts_with('_') && !python::is_dunder(name) && !uses_of(function).is_empty()
}

/// The tests of the `if`, `while` and conditional expressions that a node is under, up to its scope.
pub fn guards_of(node: Node<'_>) -> Vec<Node<'_>> {
    let around = node.ancestors().take_while(|it| !SCOPES.contains(&it.kind()));
    let tests = around.filter_map(|it| match it.kind() {
        "conditional_expression" => it.children().get(1).copied(),
        _ => it.field("condition").or(it.field("subject")),
    });
    tests.filter(|test| !test.holds(node)).collect()
}

/// Those, and what the loops around it go through: all that decides whether it runs.
pub fn controls_of(node: Node<'_>) -> Vec<Node<'_>> {
    let loops = node.ancestors().filter(|it| it.is("for_statement") && scope_of(*it) == scope_of(node));
    guards_of(node).into_iter().chain(loops.filter_map(|it| it.field("right"))).collect()
}

/// Whether a node is the test of a statement, or stands in one for its truth.
pub fn is_tested(node: Node) -> bool {
    node.parent().is_some_and(|parent| match parent.kind() {
        "not_operator" | "boolean_operator" | "assert_statement" => true,
        "conditional_expression" => parent.children().get(1) == Some(&node),
        _ => parent.field("condition") == Some(node) || is_compared_with_none(node),
    })
}

pub fn is_compared_with_none(node: Node) -> bool {
    node.parent().is_some_and(|it| it.is("comparison_operator") && it.child("none").is_some())
}

/// An expression as a reason quotes it.
pub fn quoted(node: Node) -> String {
    const MAX_LENGTH: usize = 48;
    let text = Vec::from_iter(node.text().split_whitespace()).join(" ");
    match node.field("function") {
        _ if text.chars().count() <= MAX_LENGTH => format!("`{text}`"),
        Some(_) => format!("`{}(…)`", last_name(node)),
        None => format!("`{}…`", String::from_iter(text.chars().take(MAX_LENGTH))),
    }
}
