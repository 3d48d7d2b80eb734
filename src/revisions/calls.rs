//! Uses of a function that no longer suit the way in which it is called.
//!
//! A comparison calls each version as that version asks to be called, and so cannot show these.

use regex::bytes::Regex;

use super::definitions::{self, Definition, Kind};
use super::fault::Fault;
use super::module::Module;
use super::planner::Planner;
use super::revision::{Place, Revision};
use super::users::class_named_for;
use crate::analysis::library;
use crate::compare::{Changes, Side};
use crate::python::imports::{self, Binding};
use crate::python::{self, Node};

/// How a function is called.
#[derive(Default, PartialEq)]
struct Signature<'a> {
    is_async: bool,
    is_generator: bool,
    is_property: bool,
    is_manager: bool,
    is_static: bool,
    is_of_the_class: bool,
    parameters: Vec<Parameter<'a>>,
    takes_more: bool,
    takes_any_keyword: bool,
}

#[derive(PartialEq)]
struct Parameter<'a> {
    name: &'a str,
    is_required: bool,
    by_position: bool,
    by_keyword: bool,
}

/// A mention of the function.
struct Use<'a> {
    node: Node<'a>,
    /// False for `thing.total()`, where nothing shows what `thing` is.
    is_certain: bool,
    /// `None` for a function, and for a method whether it is taken from an instance or from its class.
    is_of_an_instance: Option<bool>,
}

impl<'a> Signature<'a> {
    fn of(module: &'a Module, function: &Definition) -> Option<Self> {
        let node = module.node_of(function)?;
        let decorators = Vec::from_iter(node.parent().into_iter().flat_map(definitions::decorators));
        let has = |ending: &str| decorators.iter().any(|it| it.ends_with(ending));
        let inside = node.descendants_where(|it| !definitions::is_definition(it) && !it.is("lambda"));
        let mut signature = Self {
            is_async: node.starts_with("async"),
            is_generator: inside.iter().any(|it| it.is("yield")),
            is_property: has("property"),
            is_manager: has("contextmanager"),
            is_static: has("staticmethod"),
            is_of_the_class: has("classmethod"),
            ..Self::default()
        };
        let mut by_position = true;
        for parameter in node.field("parameters")?.children() {
            let (text, name) = (parameter.text(), definitions::parameter(parameter));
            match name {
                _ if text == "/" => signature.parameters.iter_mut().for_each(|it| it.by_keyword = false),
                _ if text.starts_with("**") => signature.takes_any_keyword = true,
                _ if text.starts_with('*') => (by_position, signature.takes_more) = (false, name.is_some()),
                _ => {
                    let is_required = parameter.field("value").is_none();
                    signature.parameters.push(Parameter { name: name?, is_required, by_position, by_keyword: true });
                }
            }
        }
        Some(signature)
    }

    /// How many arguments Python itself passes.
    fn implied(&self, it: &Use) -> usize {
        usize::from(it.is_of_an_instance.is_some_and(|it| !self.is_static && (it || self.is_of_the_class)))
    }

    fn required(&self, it: &Use) -> usize {
        self.parameters.iter().skip(self.implied(it)).filter(|it| it.is_required).count()
    }

    /// The parameters that a call fills by position. `None` if it would be refused.
    fn bind(&self, it: &Use, arguments: &[Node]) -> Option<Vec<&'a str>> {
        let is_spread = arguments.iter().any(|it| it.kind().ends_with("_splat"));
        let (named, plain): (Vec<&Node>, Vec<_>) =
            arguments.iter().filter(|it| !it.kind().ends_with("_splat")).partition(|it| it.is("keyword_argument"));
        let keywords = Vec::from_iter(named.iter().map(|it| it.text_of("name")));
        let (given, room) =
            (self.implied(it) + plain.len(), self.parameters.iter().filter(|it| it.by_position).count());
        let (filled, rest) = self.parameters.split_at_checked(given.min(room))?;
        let takes = |among: &[Parameter], name: &str| among.iter().any(|it| it.by_keyword && it.name == name);
        let fits = (given <= room || self.takes_more)
            && keywords.iter().all(|it| takes(rest, it) || (self.takes_any_keyword && !takes(filled, it)))
            && (is_spread || rest.iter().all(|it| !it.is_required || keywords.contains(&it.name)));
        fits.then(|| filled.iter().skip(self.implied(it)).map(|it| it.name).collect())
    }
}

pub fn broken(planner: &Planner) -> Vec<Fault> {
    let ([before, after], mut found) = (planner.revisions, Vec::new());
    for ids in planner.pairing.pairs().into_iter().filter(|ids| planner.is_wanted(*ids)) {
        let functions = Side::BOTH.map(|side| planner.as_written(side, ids[side]));
        if functions.iter().any(|it| it.kind != Kind::Function)
            || Changes::among(functions.map(|it| &it.statements)).is_empty()
        {
            continue;
        }
        let signatures = Side::BOTH.map(|side| Signature::of(planner.files[ids[side].file][side], functions[side]));
        let [Some(old), Some(new)] = &signatures else { continue };
        let (function, place) = (functions[Side::New], planner.place(Side::New, ids[Side::New]));
        let word = word_for(function);
        let Some(Ok(pattern)) = (old != new).then(|| Regex::new(&regex::escape(word))) else { continue };
        let modules = Vec::from_iter(after.mentioning(&pattern));
        let namesakes = modules.iter().flat_map(|it| it.definitions.values()).filter(|it| it.own_name() == word);
        let is_unique = namesakes.count() == 1;
        for module in modules {
            let file = planner.files.iter().find(|it| it[Side::New].path == module.path);
            let was = file.map(|it| it[Side::Old]).or_else(|| before.module(&module.path));
            for it in uses(after, module, &place, function, is_unique) {
                let line = module.snippet.line(it.node.line()).unwrap_or_default().trim();
                let is_untouched = was.is_some_and(|was| was.snippet.source.lines().any(|it| it.trim() == line));
                let is_trusted = it.is_certain && function.decorator.is_none();
                let problem = problem([old, new], &it, is_untouched, is_trusted);
                found.extend(problem.map(|problem| Fault::new(module, it.node.line(), &function.name, problem)));
            }
        }
    }
    found
}

/// What a call spells out: for `__init__`, the name of the class.
fn word_for(function: &Definition) -> &str {
    python::last_name(function.name.strip_suffix(".__init__").unwrap_or(&function.name))
}

/// Unless the signature `is_trusted` to be the one that the use meets, a call counts only if it suited the old one.
fn problem([old, new]: [&Signature; 2], it: &Use, is_untouched: bool, is_trusted: bool) -> Option<&'static str> {
    let call = it.node.parent().filter(|it| it.is("call"));
    let is_looped_over = call.and_then(Node::parent).is_some_and(|it| it.kind().starts_with("for_"));
    let kinds = [
        (
            old.is_async,
            new.is_async,
            "is now async, but this use is unchanged",
            "is no longer async, but this use is unchanged",
        ),
        (
            old.is_property,
            new.is_property,
            "is now a property, but this use is unchanged",
            "is no longer a property, but this use is unchanged",
        ),
        (
            old.is_manager,
            new.is_manager,
            "is now a context manager, but this use is unchanged",
            "is no longer a context manager, but this use is unchanged",
        ),
        (
            old.is_generator && !is_looped_over,
            new.is_generator && !is_looped_over,
            "is now a generator, but this use is unchanged",
            "is no longer a generator, but this use is unchanged",
        ),
    ];
    if let Some((_, is, gained, lost)) = kinds.into_iter().find(|(was, is, ..)| is_untouched && was != is) {
        return Some(if is { gained } else { lost });
    }
    let Some(arguments) = call.and_then(|it| it.field("arguments")).filter(|_| !new.is_property) else {
        let needs_more = is_untouched && it.is_certain && new.required(it) > old.required(it);
        return needs_more.then_some("needs more arguments, but is handed on as before");
    };
    let arguments = if arguments.is("argument_list") { arguments.children() } else { vec![arguments] };
    match [old, new].map(|signature| signature.bind(it, &arguments)) {
        [was, None] if is_trusted || was.is_some() => Some("no longer takes the arguments of this call"),
        [Some(was), Some(is)] if is_untouched => {
            let has_moved = |(was, is): (&&str, &&str)| was != is && new.parameters.iter().any(|it| it.name == *was);
            let is_spread = arguments.iter().any(|it| it.kind().ends_with("_splat"));
            if is_spread && new.required(it) > old.required(it) {
                return Some("needs more arguments, but this call is unchanged");
            }
            was.iter().zip(&is).any(has_moved).then_some("takes its arguments in another order than this call has")
        }
        _ => None,
    }
}

fn uses<'a>(
    revision: &Revision,
    module: &'a Module,
    place: &Place,
    function: &Definition,
    is_unique: bool,
) -> Vec<Use<'a>> {
    let nodes = module.tree.root().descendants_where(|it| !it.kind().contains("import"));
    let bindings: Vec<Binding> = nodes.iter().flat_map(|it| imports::bindings(*it)).collect();
    let (word, owner) = (word_for(function), function.owner());
    let is_alias = |name: &str| bindings.iter().any(|it| it.name == name && it.target.ends_with(word));
    let resolve = |node: Node| {
        let (text, first) = (node.text(), python::top_level(node.text()));
        let imported = |dotted: String| revision.origin(revision.locate(&module.path, &dotted)?);
        let is_global = module.definition_at(node.line()).is_none_or(|it| it.uses.names.contains_key(first));
        match bindings.iter().rfind(|it| it.name == first) {
            Some(binding) => imported(format!("{}{}", binding.target, &text[first.len()..])),
            None if !is_global => None,
            None if module.names.contains(first) => Some(Place { path: module.path.clone(), name: text.to_owned() }),
            None => module
                .imports_of("*")
                .filter_map(|it| imported(format!("{}.{text}", it.target)))
                .find(|it| revision.defines(&it.path, &it.name)),
        }
    };
    // Whether the member that a class has under the function's name is that function.
    let provides = |(home, class): (&Module, &Definition)| {
        let is_its_own = home.names.contains(&format!("{}.{}", class.name, function.own_name()));
        let nearest =
            if is_its_own { Some((home, class)) } else { revision.ancestry(home, class).having(function.own_name()) };
        nearest.is_some_and(|(home, class)| home.path == place.path && Some(class.name.as_str()) == owner)
    };
    let as_a_use = |node: Node<'a>| {
        let name = if node.is("attribute") { node.text_of("attribute") } else { node.text() };
        let is_a_member = node.is("attribute") && name == function.own_name();
        if !(node.is("attribute") || node.is("identifier")) || !(name == word || is_a_member || is_alias(name)) {
            return None;
        }
        let parent = node.parent()?;
        if ["name", "attribute"].iter().any(|it| parent.field(it).is_some_and(|it| it.span() == node.span())) {
            return None;
        }
        let found = |is_certain, is_of_an_instance| Some(Use { node, is_certain, is_of_an_instance });
        if owner.is_none() {
            return found(true, None).filter(|_| resolve(node).as_ref() == Some(place));
        } else if !is_a_member {
            let is_made = word != function.own_name() && parent.is("call");
            return found(true, Some(true))
                .filter(|_| is_made && resolve(node).and_then(|it| revision.class(it)).is_some_and(provides));
        }
        let receiver = node.field("object")?;
        if let Some(class) = resolve(receiver).and_then(|it| revision.class(it)) {
            return found(true, Some(false)).filter(|_| provides(class));
        }
        let named =
            class_named_for(module, node).and_then(|name| revision.class(Place { path: module.path.clone(), name }));
        match named {
            Some((home, class)) if receiver.text() == "super()" => {
                found(true, Some(true)).filter(|_| revision.ancestry(home, class).having(name).is_some_and(provides))
            }
            Some(class) => found(true, Some(true)).filter(|_| provides(class)),
            None => {
                // Words such as `get` and `close` are the members of much else.
                let is_common = library::is_common_member(name);
                let is_a_library = bindings.iter().any(|it| it.name == receiver.text()) && resolve(receiver).is_none();
                let knows_the_class = || python::identifiers(&module.snippet.source).any(|it| Some(it) == owner);
                let is_possible =
                    !is_a_library && !python::is_dunder(name) && !is_common && (is_unique || knows_the_class());
                found(false, Some(true)).filter(|_| is_possible)
            }
        }
    };
    nodes.iter().copied().filter_map(as_a_use).collect()
}
