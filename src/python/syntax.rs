//! A thin view of tree-sitter's tree, in which a node knows its own text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use indexmap::IndexMap;

/// A 1-based line and a 0-based column in bytes, as CPython counts them.
pub type Point = (u32, u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: Point,
    pub end: Point,
}

impl Span {
    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn has_line(self, line: u32) -> bool {
        (self.start.0..=self.end.0).contains(&line)
    }
}

/// Whoever reads a tree may recurse on it, so none is deeper than this.
const MAX_DEPTH: u32 = 600;

/// The name of each kind of node, by its id. tree-sitter would measure and validate a C string on each call.
static KINDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let language = tree_sitter::Language::from(tree_sitter_python::LANGUAGE);
    (0..language.node_kind_count() as u16).map(|id| language.node_kind_for_id(id).unwrap_or_default()).collect()
});

/// Many parts of partex read one snippet, each from its text. So many trees are kept, of texts of at least so many bytes.
const MOST_RECENT: usize = 32;
const WORTH_KEEPING: usize = 1000;

thread_local! {
    static RECENT: RefCell<IndexMap<String, tree_sitter::Tree>> = RefCell::default();
}

pub struct Tree<'a> {
    tree: tree_sitter::Tree,
    source: Cow<'a, str>,
    is_whole: bool,
}

impl<'a> Tree<'a> {
    /// Never fails: what tree-sitter cannot read becomes error nodes, and source that nests too deeply is read as if
    /// it were empty. CPython refuses most such source, but not a chain of thousands of `or`.
    pub fn parse(source: &'a str) -> Self {
        Self::of(source.into())
    }

    /// A tree that can be kept.
    pub fn owning(source: String) -> Self {
        Self::of(source.into())
    }

    fn of(source: Cow<'a, str>) -> Self {
        if let Some(tree) = RECENT.with_borrow(|recent| recent.get(&*source).cloned()) {
            return Self { tree, source, is_whole: true };
        }
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_python::LANGUAGE.into()).expect("the grammar matches the library's version");
        let tree = parser.parse(&*source, None).expect("a parser with a language and no deadline gives a tree");
        if is_too_deep(&tree) {
            return Self { is_whole: false, ..Self::parse("") };
        }
        if source.len() >= WORTH_KEEPING {
            RECENT.with_borrow_mut(|recent| {
                recent.shift_insert(0, source.to_string(), tree.clone());
                recent.truncate(MOST_RECENT);
            });
        }
        Self { tree, source, is_whole: true }
    }

    pub fn root(&self) -> Node<'_> {
        Node { raw: self.tree.root_node(), source: &self.source }
    }

    /// The smallest node that has all these bytes.
    pub fn node_at(&self, bytes: Range<usize>) -> Option<Node<'_>> {
        let raw = self.tree.root_node().named_descendant_for_byte_range(bytes.start, bytes.end)?;
        Some(Node { raw, source: &self.source })
    }

    /// Whether all of the source was read, and without an error.
    pub fn is_sound(&self) -> bool {
        self.is_whole && !self.tree.root_node().has_error()
    }

    /// The expression that the whole source consists of, if it does.
    pub fn expression(&self) -> Option<Node<'_>> {
        match self.root().children()[..] {
            [only] if only.is("expression_statement") && !only.raw.has_error() => only.first(),
            _ => None,
        }
    }
}

fn is_too_deep(tree: &tree_sitter::Tree) -> bool {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    loop {
        // A subtree with too few nodes to reach the limit need not be entered.
        if depth as usize + cursor.node().descendant_count() > MAX_DEPTH as usize && cursor.goto_first_child() {
            depth += 1;
            if depth > MAX_DEPTH {
                return true;
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    raw: tree_sitter::Node<'a>,
    source: &'a str,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<'a> Node<'a> {
    pub fn kind(self) -> &'static str {
        KINDS.get(usize::from(self.raw.kind_id())).copied().unwrap_or_else(|| self.raw.kind())
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub fn text(self) -> &'a str {
        self.source.get(self.bytes()).unwrap_or_default()
    }

    pub fn bytes(self) -> Range<usize> {
        self.raw.byte_range()
    }

    pub fn line(self) -> u32 {
        self.span().start.0
    }

    pub fn span(self) -> Span {
        let point = |at: tree_sitter::Point| (at.row as u32 + 1, at.column as u32);
        Span { start: point(self.raw.start_position()), end: point(self.raw.end_position()) }
    }

    /// The white space at the start of its line.
    pub fn indentation(self) -> &'a str {
        let line = &self.source[self.bytes().start - self.raw.start_position().column..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// False for a keyword or a punctuation mark.
    pub fn is_named(self) -> bool {
        self.raw.is_named()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|raw| Self { raw, ..self })
    }

    /// The text of a field, or nothing where broken source lacks it.
    pub fn text_of(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    pub fn fields(self, name: &str) -> Vec<Self> {
        self.raw.children_by_field_name(name, &mut self.raw.walk()).map(|raw| Self { raw, ..self }).collect()
    }

    /// The named children, without comments.
    pub fn children(self) -> Vec<Self> {
        let mut cursor = self.raw.walk();
        self.raw.named_children(&mut cursor).map(|raw| Self { raw, ..self }).filter(|it| it.is_meaningful()).collect()
    }

    fn is_meaningful(self) -> bool {
        self.raw.is_named() && (!self.raw.is_extra() || self.raw.is_error())
    }

    pub fn parent(self) -> Option<Self> {
        self.raw.parent().map(|raw| Self { raw, ..self })
    }

    /// Its parent, and so on up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |it| it.parent())
    }

    /// Whether the other is this node, or inside it.
    pub fn holds(self, other: Self) -> bool {
        self.span().contains(other.span())
    }

    /// The smallest node in this one that has all of a span.
    pub fn part_at(self, Span { start, end }: Span) -> Option<Self> {
        let point = |(line, column): Point| tree_sitter::Point::new(line.saturating_sub(1) as usize, column as usize);
        self.raw.named_descendant_for_point_range(point(start), point(end)).map(|raw| Self { raw, ..self })
    }

    /// The nodes in this one that have just this text, in order. It takes no walk through the tree.
    pub fn mentions(self, text: &str) -> Vec<Self> {
        let starts = self.text().match_indices(text).map(|(at, _)| self.bytes().start + at);
        let nodes = starts.filter_map(|start| self.raw.named_descendant_for_byte_range(start, start + text.len()));
        nodes.map(|raw| Self { raw, ..self }).filter(|it| it.text() == text && !it.is("string_content")).collect()
    }

    pub fn first(self) -> Option<Self> {
        self.children().first().copied()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().into_iter().find(|child| child.is(kind))
    }

    pub fn starts_with(self, keyword: &str) -> bool {
        self.raw.child(0).is_some_and(|first| first.kind() == keyword)
    }

    /// This node and all below it in source order, without looking inside those that `enter` refuses.
    pub fn descendants_where(self, enter: impl Fn(Self) -> bool) -> Vec<Self> {
        let (mut found, mut cursor) = (vec![self], self.raw.walk());
        let mut goes_in = true;
        loop {
            if !(goes_in && cursor.goto_first_child()) {
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return found;
                    }
                }
            }
            let node = Self { raw: cursor.node(), ..self };
            found.extend(node.is_meaningful().then_some(node));
            goes_in = node.is_meaningful() && node.raw.child_count() > 0 && enter(node);
        }
    }

    /// Its tokens, less comments and the parts that `skip` names. A string is one token, whatever its quotes.
    pub fn tokens(self, skip: impl Fn(Self) -> bool) -> Vec<String> {
        let inside =
            |node: Self| node.raw.children(&mut node.raw.walk()).map(|raw| Self { raw, ..node }).collect::<Vec<_>>();
        let (mut tokens, mut pending) = (Vec::new(), inside(self));
        pending.reverse();
        while let Some(node) = pending.pop() {
            match node.kind() {
                _ if skip(node) => {}
                "comment" | "line_continuation" => {}
                "string" => tokens.push(super::Literal::of(node).map_or(node.text().to_owned(), |it| it.to_string())),
                _ if node.raw.child_count() == 0 => tokens.push(node.text().to_owned()),
                _ => pending.extend(inside(node).into_iter().rev()),
            }
        }
        tokens
    }

    pub fn descendants(self) -> Vec<Self> {
        self.descendants_where(|_| true)
    }
}
