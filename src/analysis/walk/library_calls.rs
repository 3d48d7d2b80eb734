//! Calls into the standard library: what they demand of their arguments, and the files and patterns they touch.

use std::rc::Rc;

use super::Walker;
use super::calls::Call;
use crate::analysis::library::{self, Role, STDLIB, StdlibItem};
use crate::analysis::{Root, Step, Symbol, Use};
use crate::python::Literal;
use crate::types::Type;

const REGEX_METHODS: [&str; 7] = ["match", "fullmatch", "search", "findall", "finditer", "sub", "split"];

impl<'a> Walker<'a> {
    pub(super) fn call_library(&mut self, name: &str, call: &Call<'a>) -> Symbol {
        if let Some(result) = self.call_builtin(name, call).or_else(|| self.call_on_entry(name, call)) {
            return result;
        }
        let Some(item) = library::lookup(name) else { return Symbol::Unknown };
        let first = call.argument(0);
        if let Some(ty) = STDLIB.copies.get(name).filter(|_| !call.positional.is_empty()) {
            if name == "sorted" {
                self.apply_key(&first, call);
            }
            call.positional[1..].iter().for_each(|count| self.note(count, Use::Like(Type::Int)));
            let item = self.each(&first);
            if *ty == Type::Set {
                self.note(&item, Use::Hashed);
            }
            return self.derived(ty.clone(), item, &first);
        }
        if STDLIB.parsers.iter().any(|parser| parser == name) && (call.positional.len() == 1 || name != "int") {
            call.positional.iter().skip(1).for_each(|digits| self.note(digits, Use::Like(Type::Int)));
            let parsed = self.map(&first, &mut |walker, argument| match argument {
                Symbol::Place(id) => walker.step(*id, Step::Through(item.name)),
                other
                    if name == "str"
                        && let Some(text) = walker.call_time_method(other, "isoformat") =>
                {
                    text
                }
                other => walker.reading_on(other, &[Step::Through(item.name)], walker.computed(item.ty(), [other])),
            });
            if let Some(delimiter) = call.keyword("delimiter").and_then(Symbol::text) {
                self.note(&parsed, Use::Separated(delimiter));
            }
            return parsed;
        }
        if STDLIB.awaiters.iter().any(|awaiter| awaiter == name) {
            let awaited = call.positional.iter().take(if name == "asyncio.gather" { usize::MAX } else { 1 });
            let mut results: Vec<Symbol> = awaited.map(|awaited| self.awaited(awaited)).collect();
            let result = match name {
                "asyncio.run" => return results.pop().unwrap_or_default(),
                "asyncio.gather" => self.sequence(Type::List, results),
                _ => results.pop().unwrap_or_default(),
            };
            return self.computed(item.ty(), [&result]);
        }
        self.note_parameters(item, call);
        if let Some(reading) = self.read_machine(item).or_else(|| self.call_clock(item, call)) {
            return reading;
        }
        if STDLIB.settings.iter().any(|class| class == name) {
            return Symbol::Settings(self.line);
        }
        if let Some(operation) = STDLIB.files.get(name) {
            return self.touch_file(operation, &first, call.positional.get(1).or(call.keyword("mode")), item.ty());
        }
        match (name.rsplit_once('.'), first.text()) {
            (Some(("re", "compile")), Some(pattern)) => Symbol::Pattern(pattern.into()),
            (Some(("re", method)), Some(pattern)) if REGEX_METHODS.contains(&method) => {
                self.search(&pattern, method, &call.positional[1..], call)
            }
            (Some(("argparse", "ArgumentParser")), _) => self.argument_parser("", None, call),
            (Some(("os.path", "join")), _) => self.join_paths(&call.positional),
            (Some(("os.path", "expanduser" | "expandvars")), _) => self.expand_home(&first),
            (Some(("pathlib.Path", "home")), _) => Symbol::Path(Rc::new(self.home())),
            (Some(("pathlib", "Path")), _) => Symbol::Path(Rc::new(self.join_paths(&call.positional))),
            (Some(("os", "getenv")), _) => {
                let environ = Symbol::Place(self.root(Root::Environ));
                self.call_method(&environ, "get", call.positional.clone(), call.node)
            }
            (Some(("operator", "itemgetter" | "attrgetter")), _) => Symbol::Method(Rc::new(first), item.name.into()),
            (Some(("functools", "partial")), _) => {
                self.call(
                    &first,
                    &Call {
                        positional: call.positional.iter().skip(1).cloned().collect(),
                        starred: true,
                        ..call.clone()
                    },
                );
                self.computed(Type::Callable, [&first])
            }
            _ => self.computed(if item.role == Role::Value { Type::Unknown } else { item.ty() }, call.values()),
        }
    }

    pub(super) fn call_real_method(&mut self, receiver: &Symbol, name: &str, call: &Call<'a>) -> Symbol {
        let special = match (receiver, name) {
            (_, "operator.itemgetter") => Some(self.item(&call.argument(0), receiver)),
            (Symbol::Literal(Literal::Str(attribute)), "operator.attrgetter") => {
                Some(self.attribute(&call.argument(0), attribute))
            }
            (Symbol::Collection(id), _) => self.call_collection_method(*id, name, call),
            (Symbol::Pattern(pattern), _) if REGEX_METHODS.contains(&name) => {
                Some(self.search(pattern, name, &call.positional, call))
            }
            (Symbol::Command(group, _), "add_command") => self.add_click_command(*group, call),
            (Symbol::Command(id, group), _) => self.call_parser_method((*id, *group), name, call),
            (Symbol::Path(path), _) => self.call_path_method(path, name, call),
            (Symbol::Settings(parser), _) => self.call_settings_method(*parser, name, call),
            (Symbol::Literal(Literal::Str(template)), "format") => Some(self.format(template, call)),
            _ => self.call_time_method(receiver, name),
        };
        special.unwrap_or_else(|| {
            let method = library::attribute(&self.ty(receiver), name);
            method.into_iter().for_each(|method| self.note_parameters(method, call));
            let result = self.computed(method.map_or(Type::Unknown, StdlibItem::ty), call.values().chain([receiver]));
            self.reading_by_method(receiver, name, call, result)
        })
    }

    /// Notes what the signature says about each argument.
    fn note_parameters(&mut self, callee: StdlibItem, call: &Call<'a>) {
        let positional =
            call.positional.iter().enumerate().map(|(index, value)| (callee.parameter(index, None), value));
        let keywords = call.keywords.iter().map(|(name, value)| (callee.parameter(0, Some(name)), value));
        for (parameter, value) in positional.chain(keywords) {
            let Some(parameter) = parameter else { continue };
            self.note(value, Use::Parameter(parameter.name));
            match parameter.ty.origin() {
                Type::Iterable | Type::Iterator | Type::List => {
                    let (each, item) = (self.each(value), parameter.ty.item());
                    if !item.is_unknown() {
                        self.note(&each, Use::Needs(item));
                    }
                }
                Type::Unknown | Type::None => {}
                ty => self.note(value, Use::Needs(ty.clone())),
            }
        }
        let with = call.argument(1).constant(&self.facts.collections).map(|it| it.text().unwrap_or(it.to_string()));
        self.note(&call.argument(0), Use::Passed { function: callee.name, with });
    }

    fn format(&mut self, template: &str, call: &Call<'a>) -> Symbol {
        let template = template.replace("{{", "");
        let fields = template.split('{').skip(1).filter_map(|open| Some(open.split_once('}')?.0));
        for (position, field) in fields.enumerate() {
            let (path, specifier) = field.split_once(':').unwrap_or((field, ""));
            let mut names = path.split(['!', '[']).next().unwrap_or_default().split('.');
            let head = names.next().unwrap_or_default();
            let value = match (head.parse(), call.keyword(head), &call.mapping) {
                _ if head.is_empty() => call.argument(position),
                (Ok(index), ..) => call.argument(index),
                (_, Some(value), _) => value.clone(),
                (_, _, mapping) => self.item(&mapping.clone().unwrap_or_default(), &Symbol::Literal(head.into())),
            };
            let value = names.fold(value, |value, name| self.attribute(&value, name));
            self.formatted(&value, specifier);
        }
        self.computed(Type::Str, call.values())
    }

    /// `arguments` are those after the pattern.
    fn search(&mut self, pattern: &str, method: &str, arguments: &[Symbol], call: &Call<'a>) -> Symbol {
        if let ("sub", Some(replacement @ Symbol::Function(..))) = (method, arguments.first()) {
            self.call(replacement, &Call::new(call.node, vec![Symbol::of_type(Type::MATCH)]));
        }
        let text = arguments.get(usize::from(method == "sub")).cloned().unwrap_or_default();
        let ty = library::attribute(&Type::PATTERN, method).map_or(Type::Unknown, StdlibItem::ty);
        let step = Step::Regex { pattern: pattern.to_owned(), method: method.to_owned() };
        self.map(&text, &mut |walker, text| match text {
            Symbol::Place(id) => walker.step(*id, step.clone()),
            other => walker.reading_on(other, std::slice::from_ref(&step), walker.computed(ty.clone(), [other])),
        })
    }
}
