//! The constants that a function deals in: its own, those of the tables that it reads, and those of what it calls.

use std::collections::{HashSet, VecDeque};
use std::rc::Rc;

use super::annotations::Scope;
use super::modules::{Module, definition, statements};
use super::{Declarations, Function};
use crate::analysis::documented::Docstring;
use crate::python::{self, Literal, Node, last_name};
use crate::types::Type;

/// How many calls and variables away words are taken from, and from how many of those.
const MAX_DISTANCE: u32 = 4;
const MAX_DEFINITIONS: usize = 40;
/// A table of thousands says no more than its start.
const MAX_WORDS_OF_ONE: usize = 80;
/// A longer text is a message.
const MAX_WORD_LENGTH: usize = 32;

const REGEX_FUNCTIONS: [&str; 8] = ["compile", "match", "fullmatch", "search", "findall", "finditer", "sub", "split"];
/// What these are given is a message or a type.
const NOT_ABOUT_VALUES: [&str; 10] =
    ["NewType", "ParamSpec", "TypeVar", "_", "debug", "fail", "gettext", "info", "warn", "warning"];

/// The constants that these are given name a codec or an attribute.
const NAMING: [&str; 5] = ["decode", "encode", "getattr", "hasattr", "setattr"];

/// The nearest words come first.
#[derive(Debug, Default)]
pub struct Vocabulary {
    pub words: Vec<Word>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub term: Term,
    /// The names in the expression that uses it: `unit` for the `'km'` of `unit == 'km'`.
    pub beside: Rc<[String]>,
    /// 0 in the function itself, and one more for each call or variable on the way.
    pub distance: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// A number, a string or bytes.
    Constant(Literal),
    /// A regular expression. A verbose one starts with `(?x)`.
    Pattern(String),
    /// A class that `isinstance` or a `case` asks for.
    Class(Type),
    /// What its docstring has in quotes or as code.
    Quotation(String),
}

/// A function or a variable that is yet to be read.
struct Lead {
    module: Rc<Module>,
    path: String,
    beside: Rc<[String]>,
    distance: u32,
}

struct Reader<'a> {
    declarations: &'a Declarations,
    words: Vec<Word>,
    leads: VecDeque<Lead>,
    followed: HashSet<String>,
    distance: u32,
    /// How many more words the present definition may give.
    room: usize,
}

impl Declarations {
    pub fn vocabulary(&self, function: &Function) -> Rc<Vocabulary> {
        self.vocabularies.get(&(function.address.clone(), function.line()), || {
            let (words, leads, followed) = Default::default();
            let mut reader = Reader { declarations: self, words, leads, followed, distance: 0, room: MAX_WORDS_OF_ONE };
            if let Some(module) = self.module(function.address.module.as_deref())
                && let Some(statement) = module.node_at(function.bytes.clone())
            {
                let class = function.owner().map(|it| it.path);
                reader.read(&Scope::new(&module, class.as_deref()), statement, &Rc::default());
                reader.read_docstring(definition(statement));
                class
                    .filter(|_| function.is_constructor())
                    .and_then(|it| module.statement(&it))
                    .into_iter()
                    .for_each(|class| reader.read_docstring(definition(class)));
            }
            reader.follow_leads();
            Rc::new(Vocabulary { words: reader.words })
        })
    }

    pub(super) fn text_of(&self, function: &Function) -> String {
        let module = self.module(function.address.module.as_deref());
        module.and_then(|it| Some(it.node_at(function.bytes.clone())?.text().to_owned())).unwrap_or_default()
    }
}

impl Reader<'_> {
    fn follow_leads(&mut self) {
        for _ in 0..MAX_DEFINITIONS {
            let Some(Lead { module, path, beside, distance }) = self.leads.pop_front() else { return };
            (self.distance, self.room) = (distance, MAX_WORDS_OF_ONE);
            let Some(statement) = module.statement(&path) else { continue };
            if definition(statement).is("class_definition") {
                self.read_class(&module, &path, statement, &beside);
            } else {
                self.read(&Scope::new(&module, path.rsplit_once('.').map(|(class, _)| class)), statement, &beside);
            }
        }
    }

    /// A class is called, or is an enumeration that is looked up by the name or the value of a member.
    fn read_class(&mut self, module: &Rc<Module>, path: &str, statement: Node, beside: &Rc<[String]>) {
        let is_an_enum = definition(statement).text_of("superclasses").contains("Enum");
        for member in definition(statement).field("body").map(statements).unwrap_or_default() {
            if is_an_enum && member.is("assignment") {
                self.add(Term::Constant(member.text_of("left").to_lowercase().as_str().into()), beside);
            }
            if (is_an_enum && member.is("assignment")) || matches!(member.text_of("name"), "__init__" | "__new__") {
                self.read(&Scope::new(module, Some(path)), member, beside);
            }
        }
    }

    fn read(&mut self, scope: &Scope, statement: Node, beside: &Rc<[String]>) {
        let node = definition(statement);
        let defaults = node.field("parameters").map(Node::children).unwrap_or_default().into_iter();
        for part in
            defaults.filter(|it| it.field("value").is_some()).chain(node.field("body")).chain(node.field("right"))
        {
            self.visit(scope, part, beside);
        }
    }

    fn visit(&mut self, scope: &Scope, node: Node, beside: &Rc<[String]>) {
        let is_a_docstring = node.is("expression_statement") && node.first().is_some_and(|it| it.is("string"));
        let beside = &match node.kind() {
            _ if is_a_docstring || self.room == 0 => return,
            "raise_statement" | "type" => return,
            // What follows its condition is a message.
            "assert_statement" if let Some(condition) = node.first() => return self.visit(scope, condition, beside),
            "comparison_operator" | "call" | "subscript" | "default_parameter" | "typed_default_parameter" => {
                names_in(node, beside)
            }
            "match_statement" => node.field("subject").map_or(Rc::clone(beside), |it| names_in(it, beside)),
            _ => Rc::clone(beside),
        };
        match node.kind() {
            "integer" | "float" | "string" | "unary_operator" if let Some(constant) = Literal::of(node) => {
                if constant.length().is_none_or(|length| length <= MAX_WORD_LENGTH) {
                    self.add(Term::Constant(constant), beside);
                }
                return;
            }
            "binary_operator" if let Some(number) = arithmetic(node) => self.add(Term::Constant(number), beside),
            "identifier" | "attribute" => self.note_name(scope, node, beside),
            "class_pattern" => self.note_classes(scope, node.first(), beside),
            "call" if self.note_call(scope, node, beside) => return,
            _ => {}
        }
        let children = if node.is("attribute") { Vec::from_iter(node.field("object")) } else { node.children() };
        children.into_iter().for_each(|child| self.visit(scope, child, beside));
    }

    /// Whether that leaves nothing more to read in it.
    fn note_call(&mut self, scope: &Scope, call: Node, beside: &Rc<[String]>) -> bool {
        let (callee, arguments) =
            (call.text_of("function"), call.field("arguments").map(Node::children).unwrap_or_default());
        if last_name(callee) == "cast"
            && let [_, value] = arguments[..]
        {
            self.visit(scope, value, beside);
            return true;
        }
        if NAMING.contains(&last_name(callee)) {
            let others = call.field("function").into_iter().chain(arguments).filter(|it| !it.is("string"));
            others.for_each(|it| self.visit(scope, it, beside));
            return true;
        }
        if callee == "isinstance" {
            self.note_classes(scope, arguments.get(1).copied(), beside);
            return true;
        }
        let is_a_regex = callee.strip_prefix("re.").is_some_and(|name| REGEX_FUNCTIONS.contains(&name));
        let pattern = arguments.first().filter(|_| is_a_regex).and_then(|it| self.declarations.folded(scope, *it));
        let Some(pattern) = pattern else { return NOT_ABOUT_VALUES.contains(&last_name(callee)) };
        let is_verbose = arguments[1..].iter().any(|it| it.text().contains("VERBOSE") || it.text().contains("re.X"));
        self.add(Term::Pattern(if is_verbose { format!("(?x){pattern}") } else { pattern }), beside);
        true
    }

    fn note_classes(&mut self, scope: &Scope, classes: Option<Node>, beside: &Rc<[String]>) {
        for class in classes.into_iter().flat_map(|it| if it.is("tuple") { it.children() } else { vec![it] }) {
            let name = python::Tree::parse(class.text());
            let ty = self.declarations.annotation(scope, name.expression());
            if !ty.is_unknown() {
                self.add(Term::Class(ty), beside);
            }
        }
    }

    fn note_name(&mut self, scope: &Scope, name: Node, beside: &Rc<[String]>) {
        let is_dotted = name.text().split('.').all(python::is_identifier);
        let Some((module, path)) = is_dotted.then(|| self.declarations.variable(scope, name.text())).flatten() else {
            return;
        };
        if self.distance < MAX_DISTANCE && self.followed.insert(module.address(&path).to_string()) {
            self.leads.push_back(Lead { module, path, beside: Rc::clone(beside), distance: self.distance + 1 });
        }
    }

    fn read_docstring(&mut self, definition: Node) {
        let docstring = Docstring::of(definition).0.replace("``", "`");
        self.room = MAX_WORDS_OF_ONE;
        for line in docstring.lines() {
            // `:param unit: such as "km"`, `unit (str): such as "km"`
            let subject = line.trim_start().trim_start_matches(":param ").split([' ', ':']).next();
            let beside: Rc<[String]> = subject.map(str::to_owned).into_iter().collect();
            let between = |mark| line.split(mark).skip(1).step_by(2);
            // `sys.argv[0]`
            let is_code = |it: &str| it.contains('"') || it.split(['.', '(', '[']).take(1).all(python::is_identifier);
            for quotation in between('"').chain(between('`').filter(|it| !is_code(it))) {
                let quotation = quotation.trim_matches('\'');
                if (1..=2 * MAX_WORD_LENGTH).contains(&quotation.len()) && !line.contains(":`") {
                    self.add(Term::Quotation(quotation.to_owned()), &beside);
                }
            }
        }
    }

    fn add(&mut self, term: Term, beside: &Rc<[String]>) {
        if self.room > 0 && !self.words.iter().any(|it| it.term == term && it.beside == *beside) {
            self.room -= 1;
            self.words.push(Word { term, beside: Rc::clone(beside), distance: self.distance });
        }
    }
}

/// The identifiers in an expression, after those that are known to bear on it already.
fn names_in(expression: Node, known: &[String]) -> Rc<[String]> {
    const MOST: usize = 8;
    let names = expression.descendants_where(|it| !it.is("type")).into_iter().filter(|it| it.is("identifier"));
    let names = names.map(|it| it.text().trim_start_matches('_').to_owned());
    known.iter().cloned().chain(names).collect::<indexmap::IndexSet<_>>().into_iter().take(MOST).collect()
}

/// `60 * 60`, `2**31`
fn arithmetic(node: Node) -> Option<Literal> {
    let side = |name| node.field(name).and_then(|it| Literal::of(it).or_else(|| arithmetic(it)));
    let (Literal::Int(left), Literal::Int(right)) = (side("left")?, side("right")?) else { return None };
    let result = match node.text_of("operator") {
        "*" => left.checked_mul(right),
        "**" => left.checked_pow(right.try_into().ok()?),
        "<<" => left.checked_mul(2_i64.checked_pow(right.try_into().ok()?)?),
        _ => None,
    };
    result.map(Literal::Int)
}
