//! The arguments that a function is really given: in doctests, in the project's tests, and at other call sites.

use std::collections::HashMap;
use std::rc::Rc;

use super::makers::{Maker, is_a_test};
use super::modules::{Address, decorators, definition};
use super::{Declarations, Function, FunctionRole, Memo, Parameter};
use crate::analysis::{ParameterKind, library};
use crate::python::{self, Literal, Node, Tree, last_name};
use crate::schema::TEST_FILE_MARK;

/// How many of the project's modules are read for the calls to one function, and how many calls are kept.
const MAX_MODULES: usize = 16;
const MAX_EXAMPLES: usize = 60;
/// Longer data is of no use to a reader.
const MAX_DATA_BYTES: usize = 200;

/// One call. It has the text of each argument that is plain data, by the name of its parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example(pub Vec<(String, String)>);

/// The calls of each text, by the last name of what is called.
#[derive(Default)]
pub(super) struct CallSites {
    own: Rc<Calls>,
    /// The project's modules, with their text. Tests come first.
    project: Vec<(String, String)>,
    read: Memo<String, Rc<Calls>>,
}

type Calls = HashMap<String, Vec<Call>>;

struct Call {
    positional: Vec<Option<String>>,
    keywords: Vec<(String, String)>,
    /// Whether it is made on a value that could be anything, as in `parts.split(',')`.
    has_unknown_receiver: bool,
}

/// The data that local variables hold, by their names.
type Locals<'a> = HashMap<&'a str, &'a str>;

impl Declarations {
    pub fn examples(&self, function: &Function) -> Rc<[Example]> {
        match function.owner().filter(|_| function.is_constructor()).and_then(|owner| self.class_at(&owner)) {
            Some(class) => self.examples_of_maker(&self.constructor(&class)),
            None => self.examples_at(&function.address, &function.parameters, function.role),
        }
    }

    pub fn examples_of_maker(&self, maker: &Maker) -> Rc<[Example]> {
        self.examples_at(&maker.address, maker.parameters.as_deref().unwrap_or_default(), FunctionRole::Plain)
    }

    fn examples_at(&self, address: &Address, parameters: &[Parameter], role: FunctionRole) -> Rc<[Example]> {
        self.examples.get(address, || {
            let (name, sites) = (address.last_name(), self.call_sites());
            // Most calls of a `split` or a `get` are those of a string or a dictionary.
            let is_common = library::is_common_member(name);
            let others = address.module.as_deref().into_iter().chain(self.callers_of(address));
            let others = others.take(MAX_MODULES).filter_map(|module| self.calls_in(module));
            let mut examples = Vec::new();
            for calls in std::iter::once(Rc::clone(&sites.own)).chain(others) {
                let calls = calls.get(name).into_iter().flatten();
                let own = calls.filter(|it| !(it.has_unknown_receiver && is_common && role == FunctionRole::Method));
                for example in own.filter_map(|call| call.bound_to(parameters)) {
                    if examples.len() < MAX_EXAMPLES && !examples.contains(&example) {
                        examples.push(example);
                    }
                }
            }
            examples.into()
        })
    }

    /// A module that never names its package means something else by the same name.
    fn callers_of(&self, address: &Address) -> Vec<&str> {
        let mut modules = self.modules_that_say(&format!("{}(", address.last_name()));
        if let Some(package) = address.module.as_deref().or(self.home.as_deref()).map(python::top_level) {
            let users = self.modules_that_say(package);
            modules.retain(|module| python::top_level(module) == package || users.contains(module));
        }
        modules
    }

    /// Whether another module of the project has this text in it. Tests do not count.
    pub fn has_text_elsewhere(&self, text: &str) -> bool {
        self.modules_that_say(text).iter().any(|&module| Some(module) != self.home.as_deref() && !is_a_test(module))
    }

    /// Whether one has it that also has a name.
    pub fn has_text_beside(&self, name: &str, text: &str) -> bool {
        let users = self.modules_that_say(name);
        self.modules_that_say(text).iter().any(|module| users.contains(module) && !is_a_test(module))
    }

    /// The modules of the project that have this text in them, tests first.
    pub(super) fn modules_that_say(&self, text: &str) -> Vec<&str> {
        let modules = self.call_sites().project.iter();
        modules.filter(|(_, source)| source.contains(text)).map(|(name, _)| name.as_str()).collect()
    }

    fn call_sites(&self) -> &CallSites {
        self.call_sites.get_or_init(|| {
            let mut project = Vec::new();
            for libraries in self.libraries.iter() {
                let names = libraries.project_modules().into_iter();
                project.extend(names.filter_map(|name| Some((name.to_owned(), libraries.module(name)?.text))));
            }
            // What partex made up last time is no example.
            project.retain(|(_, text)| !text.starts_with(TEST_FILE_MARK));
            project.sort_by_key(|(name, _)| !is_a_test(name));
            let own = Rc::new(read_calls(self.file.as_deref().unwrap_or(&self.source)));
            CallSites { own, project, read: Memo::default() }
        })
    }

    fn calls_in(&self, module: &str) -> Option<Rc<Calls>> {
        let libraries = self.libraries.as_ref()?;
        let read = || Rc::new(libraries.module(module).map(|file| read_calls(&file.text)).unwrap_or_default());
        Some(self.call_sites().read.get(module, read))
    }
}

impl Call {
    /// `None` if it has no data, or cannot be a call of a function with these parameters.
    fn bound_to(&self, parameters: &[Parameter]) -> Option<Example> {
        let has = |kind| parameters.iter().any(|it| it.kind == kind);
        let by_position: Vec<_> = parameters.iter().filter(|it| it.kind == ParameterKind::Positional).collect();
        let is_known = |name: &String| parameters.iter().any(|it| it.name == *name);
        let fits = (self.positional.len() <= by_position.len() || has(ParameterKind::Sequence))
            && (self.keywords.iter().all(|(name, _)| is_known(name)) || has(ParameterKind::Mapping));
        let named =
            by_position.iter().zip(&self.positional).filter_map(|(it, data)| Some((it.name.clone(), data.clone()?)));
        let arguments: Vec<_> = named.chain(self.keywords.iter().filter(|(name, _)| is_known(name)).cloned()).collect();
        (fits && !arguments.is_empty()).then_some(Example(arguments))
    }
}

/// Doctests come first.
fn read_calls(source: &str) -> Calls {
    let mut calls = Calls::new();
    let prompted = |line: &str| {
        [">>> ", "... "].iter().find_map(|prompt| line.trim_start().strip_prefix(prompt)).map(str::to_owned)
    };
    let doctests: Vec<String> = source.lines().filter_map(prompted).collect();
    let doctests = doctests.join("\n");
    let tree = Tree::parse(&doctests);
    gather(tree.root(), &mut Locals::new(), &mut calls);
    calls.values_mut().flatten().for_each(|call| call.has_unknown_receiver = false);
    let tree = Tree::parse(source);
    gather(tree.root(), &mut Locals::new(), &mut calls);
    calls
}

fn gather<'a>(node: Node<'a>, locals: &mut Locals<'a>, calls: &mut Calls) {
    match node.kind() {
        // What a test expects to be refused is no example of use.
        "with_statement" if node.child("with_clause").is_some_and(|it| it.text().to_lowercase().contains("raises")) => {
            return;
        }
        "decorated_definition" | "function_definition" => {
            let Some(body) = definition(node).field("body") else { return };
            let parameters = definition(node).field("parameters").map(Node::descendants).unwrap_or_default();
            for row in parametrized(node) {
                let mut inner = locals.clone();
                parameters.iter().for_each(|it| _ = inner.remove(it.text()));
                inner.extend(row);
                gather(body, &mut inner, calls);
            }
            return;
        }
        "call" => {
            let callee = node.field("function").unwrap_or(node);
            calls.entry(last_name(callee.text()).to_owned()).or_default().push(read_call(node, callee, locals));
        }
        _ => {}
    }
    node.children().into_iter().for_each(|child| gather(child, locals, calls));
    if matches!(node.kind(), "assignment" | "augmented_assignment") {
        match node.field("right").filter(|it| node.is("assignment") && is_data(*it)) {
            Some(value) => _ = locals.insert(node.text_of("left"), value.text()),
            None => _ = locals.remove(node.text_of("left")),
        }
    }
}

fn read_call(call: Node, callee: Node, locals: &Locals) -> Call {
    let data = |node: Node| locals.get(node.text()).copied().or(is_data(node).then(|| node.text())).map(str::to_owned);
    let arguments = call.field("arguments").filter(|it| it.is("argument_list")).map(Node::children).unwrap_or_default();
    let (keywords, positional): (Vec<_>, Vec<_>) = arguments.into_iter().partition(|it| it.is("keyword_argument"));
    let named = |it: Node| Some((it.text_of("name").to_owned(), data(it.field("value")?)?));
    Call {
        positional: positional.into_iter().take_while(|it| !it.kind().ends_with("splat")).map(data).collect(),
        keywords: keywords.into_iter().filter_map(named).collect(),
        has_unknown_receiver: callee.field("object").is_some_and(|it| it.text() != "self"),
    }
}

/// The rows of a test's `@pytest.mark.parametrize`. Any other function has one, which is empty.
fn parametrized<'a>(function: Node<'a>) -> Vec<Locals<'a>> {
    let decorator = decorators(function).into_iter().find(|(name, _)| *name == "parametrize");
    let arguments = decorator.and_then(|(_, call)| call.field("arguments")).map(Node::children).unwrap_or_default();
    let [names, table, ..] = arguments[..] else { return vec![Locals::new()] };
    let texts = names.descendants().into_iter().filter(|it| it.is("string_content"));
    let names: Vec<&str> = texts.flat_map(|it| it.text().split(',')).map(str::trim).collect();
    let row = |row: Node<'a>| {
        let cells = match row.field("arguments") {
            Some(arguments) if last_name(row.text_of("function")) == "param" => arguments.children(),
            _ if names.len() == 1 => vec![row],
            _ => row.children(),
        };
        names.iter().zip(cells).filter(|(_, cell)| is_data(*cell)).map(|(name, cell)| (*name, cell.text())).collect()
    };
    table.children().into_iter().take(MAX_EXAMPLES).map(row).collect()
}

/// Constants, and collections of them.
fn is_data(node: Node) -> bool {
    match node.kind() {
        _ if node.text().len() > MAX_DATA_BYTES => false,
        "list" | "tuple" | "set" | "dictionary" | "pair" => node.children().into_iter().all(is_data),
        _ => Literal::of(node).is_some(),
    }
}
