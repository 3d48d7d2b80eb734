//! What a module binds at its top level, and where a name leads through imports.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;

use super::{Declarations, Memo};
use crate::analysis::imports::absolute;
use crate::analysis::library;
use crate::python::{self, Node, Tree, last_name};

/// Imports that lead on for longer than this go round in a circle.
const MAX_HOPS: u32 = 12;

/// Where something is defined.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// `None` for the snippet.
    pub module: Option<Rc<str>>,
    /// `Order`, `Order.total`
    pub path: String,
}

pub(super) struct Module {
    pub name: Option<Rc<str>>,
    tree: Tree<'static>,
    bindings: IndexMap<String, Binding>,
    /// The modules that it imports everything from.
    starred: Vec<String>,
    /// By the bytes of each class.
    members: Memo<Range<usize>, Rc<Members>>,
}

/// The bytes of the statement that binds each name in a class.
type Members = HashMap<String, Range<usize>>;

enum Binding {
    /// Of this absolute, dotted name.
    Import(String),
    /// By the definition or the assignment at these bytes.
    Statement(Range<usize>),
}

/// What a dotted name refers to.
#[derive(Clone)]
pub(super) enum Target {
    /// The first name of the path is a statement's in that module.
    Defined(Rc<Module>, String),
    /// Something whose text is not at hand, such as `datetime.date`.
    Foreign(String),
}

impl Address {
    pub fn member(&self, name: &str) -> Self {
        Self { module: self.module.clone(), path: format!("{}.{name}", self.path) }
    }

    /// The `total` of `Order.total`.
    pub fn last_name(&self) -> &str {
        last_name(&self.path)
    }

    /// Whether it, or a class that it is in, is named as not for use from outside.
    pub fn is_private(&self) -> bool {
        self.path.split('.').any(|name| name.starts_with('_') && !python::is_dunder(name))
    }
}

/// As [`Type::Named`](crate::types::Type::Named) has it.
impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.module {
            Some(module) => write!(out, "{module}.{}", self.path),
            None => out.write_str(&self.path),
        }
    }
}

impl Module {
    pub fn read(name: Option<&str>, package: Option<&str>, text: String) -> Self {
        let tree = Tree::owning(text);
        let (mut bindings, mut starred) = (IndexMap::new(), Vec::new());
        for statement in statements(tree.root()) {
            let names = || statement.fields("name").into_iter();
            match statement.kind() {
                "import_statement" => {
                    for name in names() {
                        let (real, alias) = aliased(name);
                        let real = if alias.is_some() { real } else { python::top_level(real) };
                        bindings.entry(alias.unwrap_or(real).to_owned()).or_insert(Binding::Import(real.to_owned()));
                    }
                }
                "import_from_statement" => {
                    let Some(from) = absolute(statement.text_of("module_name"), package) else { continue };
                    for (real, alias) in names().map(aliased) {
                        let import = Binding::Import(format!("{from}.{real}"));
                        bindings.entry(alias.unwrap_or(real).to_owned()).or_insert(import);
                    }
                    starred.extend(statement.child("wildcard_import").map(|_| from));
                }
                // The last definition is the one that stands. Of `try: import x` and `except: x = None`, the first.
                _ if let Some(name) = defined_by(statement)
                    && !matches!(bindings.get(name), Some(Binding::Import(_))) =>
                {
                    bindings.insert(name.to_owned(), Binding::Statement(statement.bytes()));
                }
                _ => {}
            }
        }
        Self { name: name.map(Into::into), tree, bindings, starred, members: Memo::default() }
    }

    pub fn address(&self, path: &str) -> Address {
        Address { module: self.name.clone(), path: path.to_owned() }
    }

    pub fn node_at(&self, bytes: Range<usize>) -> Option<Node<'_>> {
        self.tree.node_at(bytes)
    }

    /// The statement that binds a name, or a member such as `Order.total`.
    pub fn statement(&self, path: &str) -> Option<Node<'_>> {
        let mut names = path.split('.');
        let Binding::Statement(bytes) = self.bindings.get(names.next()?)? else { return None };
        names.try_fold(self.tree.node_at(bytes.clone())?, |class, name| {
            let members = self.members.get(&class.bytes(), || Rc::new(members_of(definition(class))));
            self.tree.node_at(members.get(name)?.clone())
        })
    }

    /// Each name that it defines, in order, with the statement that does.
    pub fn definitions(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.bindings.keys().filter_map(|name| Some((name.as_str(), self.statement(name)?)))
    }
}

impl Declarations {
    pub(super) fn own(&self) -> Rc<Module> {
        let read = || {
            let file = self.home.as_ref().and_then(|home| Some((home, self.libraries.as_ref()?.module(home)?)));
            let package = file.and_then(|(home, file)| package_of(home, file.is_package));
            Rc::new(Module::read(None, package.or(self.package.as_deref()), self.source.clone()))
        };
        Rc::clone(self.own.get_or_init(read))
    }

    pub(super) fn module(&self, name: Option<&str>) -> Option<Rc<Module>> {
        let Some(name) = name.filter(|name| self.home.as_deref() != Some(name)) else { return Some(self.own()) };
        self.modules.get(name, || {
            let file =
                self.libraries.as_ref().filter(|_| !library::is_module(python::top_level(name)))?.module(name)?;
            Some(Rc::new(Module::read(Some(name), package_of(name, file.is_package), file.text)))
        })
    }

    /// Whether the snippet binds this name at its top level.
    pub fn is_bound(&self, name: &str) -> bool {
        self.own().bindings.contains_key(name)
    }

    /// The names that the snippet's own statements define, at its top level.
    pub fn defined_names(&self) -> Vec<String> {
        self.own().definitions().map(|(name, _)| name.to_owned()).collect()
    }

    /// Whether a context can import this under its own name, and hide nothing by that. Of two things of one name, only
    /// the first that is asked about can.
    pub fn can_import(&self, address: &Address) -> bool {
        let name = python::top_level(&address.path);
        let outermost = Address { module: address.module.clone(), path: name.to_owned() };
        let meaning = self.imported.get(name, || match self.resolve(&self.own(), name) {
            Some(Target::Defined(module, path)) => module.address(&path),
            Some(Target::Foreign(path)) => Address { module: None, path },
            None => outermost.clone(),
        });
        meaning == outermost && library::builtin(name).is_none()
    }

    /// What a dotted name means in a module. `None` if nothing there binds it.
    pub(super) fn resolve(&self, module: &Rc<Module>, dotted: &str) -> Option<Target> {
        self.follow(module, dotted, MAX_HOPS)
    }

    fn follow(&self, module: &Rc<Module>, dotted: &str, hops: u32) -> Option<Target> {
        let (first, hops) = (python::top_level(dotted), hops.checked_sub(1)?);
        match module.bindings.get(first) {
            Some(Binding::Statement(_)) => Some(Target::Defined(Rc::clone(module), dotted.to_owned())),
            Some(Binding::Import(real)) => Some(self.locate(&format!("{real}{}", &dotted[first.len()..]), hops)),
            None => module.starred.iter().find_map(|from| match self.locate(&format!("{from}.{dotted}"), hops / 2) {
                Target::Foreign(name) if library::lookup(&name).is_none() => None,
                target => Some(target),
            }),
        }
    }

    /// What an absolute name refers to.
    fn locate(&self, name: &str, hops: u32) -> Target {
        // In a package of many `import *`, a name that is nowhere is looked for in each, again and again.
        self.located.get(&(name.to_owned(), hops), || {
            let inside = python::lineage(name).skip(1).find_map(|module| {
                let rest = &name[module.len() + 1..];
                self.follow(&self.module(Some(module))?, rest, hops)
            });
            inside.unwrap_or_else(|| Target::Foreign(name.to_owned()))
        })
    }

    /// What a [`Type::Named`](crate::types::Type::Named) refers to: something of the snippet's, or an absolute name.
    pub(super) fn named(&self, name: &str) -> Option<(Rc<Module>, String)> {
        let own = self.own();
        if own.statement(name).is_some() {
            return Some((own, name.to_owned()));
        }
        match self.locate(name, MAX_HOPS) {
            Target::Defined(module, path) => Some((module, path)),
            Target::Foreign(_) => None,
        }
    }
}

/// The last definition of a name is the one that stands. What is no class has none.
fn members_of(class: Node) -> Members {
    let all = class.field("body").filter(|_| class.is("class_definition")).map(statements).unwrap_or_default();
    all.into_iter().filter_map(|member| Some((defined_by(member)?.to_owned(), member.bytes()))).collect()
}

fn package_of(module: &str, is_package: bool) -> Option<&str> {
    python::lineage(module).nth(usize::from(!is_package))
}

/// The name and the alias of `a.b as c`.
fn aliased(name: Node<'_>) -> (&str, Option<&str>) {
    (name.field("name").unwrap_or(name).text(), name.field("alias").map(Node::text))
}

/// The statements that run in a block's own scope, those under `if`, `try` and `with` included.
pub(super) fn statements(block: Node) -> Vec<Node> {
    let holds_statements = |node: Node| {
        matches!(node.kind(), "block" | "if_statement" | "try_statement" | "with_statement")
            || node.kind().ends_with("_clause")
    };
    let is_simple = |node: &Node| node.kind().ends_with("_statement") || node.kind().ends_with("_definition");
    let all =
        block.descendants_where(holds_statements).into_iter().filter(|it| is_simple(it) && !holds_statements(*it));
    all.map(|it| it.child("assignment").filter(|_| it.is("expression_statement")).unwrap_or(it)).collect()
}

/// A function or a class without its decorators.
pub(super) fn definition(statement: Node) -> Node {
    statement.field("definition").unwrap_or(statement)
}

/// The last name of each decorator, with the decorator's expression.
pub(super) fn decorators(statement: Node<'_>) -> Vec<(&str, Node<'_>)> {
    let expressions = statement.children().into_iter().filter(|it| it.is("decorator")).filter_map(Node::first);
    expressions.map(|it| (last_name(it.field("function").unwrap_or(it).text()), it)).collect()
}

/// The value of a call's keyword argument.
pub(super) fn keyword<'a>(call: Node<'a>, name: &str) -> Option<Node<'a>> {
    let arguments = call.field("arguments").or(call.field("superclasses"))?.children();
    arguments.into_iter().find(|it| it.is("keyword_argument") && it.text_of("name") == name)?.field("value")
}

/// The one name that a statement defines. The stubs under `@overload` define none.
pub(super) fn defined_by(statement: Node<'_>) -> Option<&str> {
    match definition(statement).kind() {
        _ if decorators(statement).iter().any(|(name, _)| *name == "overload") => None,
        "function_definition" | "class_definition" => Some(definition(statement).text_of("name")),
        "assignment" => statement.field("left").filter(|it| it.is("identifier")).map(Node::text),
        "type_alias_statement" => statement.text_of("left").split('[').next(),
        _ => None,
    }
}
