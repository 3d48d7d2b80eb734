//! Real libraries outside the standard one: their names, and what they want of their arguments.

use std::rc::Rc;

use super::Walker;
use super::calls::Call;
use crate::analysis::third_party::{self, ARRAY, FRAME, FileReader, ParameterRole, Syntax, THIRD_PARTY};
use crate::analysis::{Handler, PlaceId, Root, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

/// Longer routes come from loops, and no library could say anything of them.
const MAX_ROUTE_BYTES: usize = 200;
/// No index in a snippet makes an array longer than this.
const MAX_EXTENT: u64 = 1000;

impl<'a> Walker<'a> {
    pub(super) fn is_installed(&self, name: &str) -> bool {
        self.facts.installed.split(name).is_some()
    }

    /// A member of a real module, class or object, unless the prefix is to replace it.
    pub(super) fn installed_attribute(&mut self, owner: &str, name: &str, sources: &Rc<[PlaceId]>) -> Symbol {
        let route = format!("{owner}.{name}");
        let path = route.replace("()", "");
        if route.len() > MAX_ROUTE_BYTES || name.starts_with("__") {
            return Symbol::Computed(Type::Unknown, sources.clone());
        }
        self.facts.routes.insert(route.clone());
        let is_missing = self.facts.installed.missing.contains(&route);
        match THIRD_PARTY.moved.get(&path).filter(|_| is_missing) {
            Some(real) => self.link(Root::Patch(path), real),
            None if is_missing || THIRD_PARTY.outside.contains(&path) || self.facts.distrusted.contains(&path) => {
                Symbol::Place(self.root(Root::Patch(path)))
            }
            None if route.contains("()") => Symbol::ThirdParty(route.into(), sources.clone()),
            None => Symbol::Library(route.into()),
        }
    }

    pub(super) fn call_installed(&mut self, route: &str, callee: &Symbol, call: &Call<'a>) -> Symbol {
        if let Some(result) = self.call_parser(route, call).or_else(|| self.call_file_reader(route, call)) {
            return result;
        }
        let installed = self.facts.installed.clone();
        let parameters = installed.parameters.get(route).into_iter().flatten().zip(&call.positional);
        let takes_arrays = third_party::takes(ARRAY, route);
        for (parameter, value) in parameters.chain(call.keywords.iter().map(|(name, value)| (name, value))) {
            match third_party::role_of(parameter) {
                Some(role) if takes_arrays => self.pass_as(role, value, route),
                _ if takes_arrays => {}
                _ => self.note(value, Use::Named(parameter.clone())),
            }
        }
        if takes_arrays {
            for value in call.values() {
                self.elementwise(value);
                self.note_columns_and_axis(value, "", call);
            }
            if THIRD_PARTY.date_parsers.contains(route) {
                self.note(&call.argument(0), Use::Like(Type::DATE));
            }
        }
        let receiver = route.rsplit_once("().").and_then(|(class, _)| third_party::table_class(class));
        let class = third_party::made_by(route).or(receiver).unwrap_or(route);
        let sources = call.values().chain([callee]).flat_map(|value| value.places(&self.facts.collections));
        Symbol::ThirdParty(format!("{class}()").into(), sources.take(8).collect())
    }

    fn pass_as(&mut self, role: ParameterRole, value: &Symbol, route: &str) {
        let like = |class| Use::Like(Type::Library(class));
        let prefers_tables = third_party::prefers_tables(route);
        match role {
            ParameterRole::Number => self.note(value, Use::Like(Type::Int)),
            ParameterRole::Arrays => {
                for item in self.members(value) {
                    let item = if matches!(value, Symbol::Place(_)) { self.each(&item) } else { item };
                    self.note(&item, like(if prefers_tables { FRAME } else { ARRAY }));
                }
            }
            ParameterRole::Table if prefers_tables => self.note(value, like(FRAME)),
            ParameterRole::Alike => {
                let receiver = route.split_once("()").and_then(|(class, _)| third_party::table_class(class));
                receiver.into_iter().for_each(|class| self.note(value, like(class)));
            }
            ParameterRole::Array | ParameterRole::Matrix if !prefers_tables => {
                self.note(value, like(ARRAY));
                if role == ParameterRole::Matrix || third_party::takes_matrices(route) {
                    self.note(value, Use::Axes(vec![1, 1]));
                }
            }
            _ => {}
        }
    }

    /// A call that parses its first argument, so that what is asked of the result says what that holds.
    fn call_parser(&mut self, function: &str, call: &Call<'a>) -> Option<Symbol> {
        let (syntax, source) = (THIRD_PARTY.parsers.get(function)?, call.positional.first()?.place()?);
        let through = match syntax {
            Syntax::Html => {
                self.facts.places.note(source, Use::Named("markup".to_owned()));
                "html"
            }
            Syntax::Json if self.is_from_file(source) && !self.facts.places.name(source).starts_with("read") => {
                "json.load"
            }
            Syntax::Json => "json.loads",
        };
        Some(self.step(source, Step::Through(through)))
    }

    fn is_from_file(&self, id: PlaceId) -> bool {
        matches!(self.facts.places.root_of(id), Root::File { .. })
    }

    /// The same for a call that reads the file at its first argument.
    fn call_file_reader(&mut self, function: &str, call: &Call<'a>) -> Option<Symbol> {
        let (file_reader, source) = (THIRD_PARTY.readers.get(function)?, call.positional.first()?);
        let is_remote = source.text().is_some_and(|path| path.contains("://"));
        let is_open = source.place().is_some_and(|id| self.is_from_file(id));
        let result = match self.ty(source) {
            _ if is_remote => {
                let patch = Symbol::Place(self.root(Root::Patch(function.to_owned())));
                self.call(&patch, call)
            }
            Type::Unknown | Type::Str | Type::PATH if !is_open && !matches!(source, Symbol::ThirdParty(..)) => {
                self.note(source, Use::Needs(Type::FilePath));
                self.touch_file(&file_reader.format, source, None, Type::Unknown)
            }
            _ => return None,
        };
        match &file_reader.gives {
            Some(class) => self.note(&result, Use::Needs(class.clone())),
            None if !is_remote => {
                return Some(Symbol::ThirdParty(format!("{function}()").into(), result.place().into_iter().collect()));
            }
            None => {}
        }
        self.note(&result, Use::Separated(separator(file_reader, call)));
        self.note_columns_and_axis(&result, "", call);
        let dates = THIRD_PARTY.date_keywords.iter().find_map(|keyword| call.keyword(keyword));
        for name in dates.map(|names| self.members(names)).unwrap_or_default() {
            let column = self.item(&result, &name);
            self.note(&column, Use::Like(Type::DATE));
        }
        Some(result)
    }

    fn can_parse_pages(&self) -> bool {
        THIRD_PARTY.parsers.iter().any(|(parser, syntax)| *syntax == Syntax::Html && self.is_installed(parser))
    }

    /// A method of a place, which may turn out to be a parsed page.
    pub(super) fn call_page_method(&mut self, callee: PlaceId, result: &Symbol, call: &Call<'a>) {
        if !THIRD_PARTY.finders.contains(self.facts.places.name(callee)) || !self.can_parse_pages() {
            return;
        }
        let mut filters: Vec<(Symbol, Symbol)> = Vec::new();
        let second = call.positional.get(1).map(|value| ("class", value));
        for (name, value) in call.keywords.iter().map(|(name, value)| (name.trim_end_matches('_'), value)).chain(second)
        {
            match value {
                Symbol::Collection(id) => {
                    let mapping = &self.facts.collections[*id];
                    filters.extend(mapping.keys.iter().cloned().zip(mapping.items.iter().cloned()));
                }
                _ => filters.push((Symbol::Literal(name.into()), value.clone())),
            }
        }
        for filter in filters {
            if let (Symbol::Literal(Literal::Str(name)), Symbol::Literal(Literal::Str(value))) = filter {
                self.note(result, Use::Filtered(name, value));
            }
        }
    }

    /// A method of a place, which may turn out to be an array or a table.
    pub(super) fn call_table_method(&mut self, callee: PlaceId, call: &Call<'a>) {
        let place = &self.facts.places[callee];
        let (Step::Attribute(method), Some(receiver)) = (place.step.clone(), place.parent.map(Symbol::Place)) else {
            return;
        };
        self.note_columns_and_axis(&receiver, &method, call);
        match call.positional.first() {
            Some(function @ Symbol::Function(..)) if THIRD_PARTY.element_methods.contains(&method) => {
                let element = self.each(&receiver);
                self.call(function, &Call::new(call.node, vec![element]));
            }
            Some(other) if THIRD_PARTY.join_methods.contains(&method) && !call.keywords.is_empty() => {
                self.note(other, Use::Like(Type::Library(FRAME)));
                self.note_columns_and_axis(other, "", call);
            }
            _ => {}
        }
    }

    fn note_columns_and_axis(&mut self, table: &Symbol, method: &str, call: &Call<'a>) {
        let first = call.positional.first().filter(|_| THIRD_PARTY.column_methods.contains(method));
        let keywords = call.keywords.iter().filter(|(name, _)| THIRD_PARTY.column_keywords.contains(name));
        for names in first.into_iter().chain(keywords.map(|(_, value)| value)) {
            for name in self.members(names) {
                if let Symbol::Literal(Literal::Str(name)) = name {
                    self.note(table, Use::Column(name));
                }
            }
        }
        if let Some(&Symbol::Literal(Literal::Int(axis @ 1..=3))) = call.keyword("axis") {
            self.note(table, Use::Axes(vec![1; axis as usize + 1]));
        }
    }

    /// `x[2, :, 5]` needs three axes, and so many elements along each.
    pub(super) fn note_axes(&mut self, container: &Symbol, subscript: Node<'a>) {
        if !self.facts.has_tables() {
            return;
        }
        let keys = subscript.fields("subscript");
        let extent = |key: &Node| match Literal::of(*key) {
            Some(Literal::Int(index)) => (index.unsigned_abs() + u64::from(index >= 0)).min(MAX_EXTENT) as usize,
            _ => 1,
        };
        let is_axis = |key: &&Node| !THIRD_PARTY.new_axes.contains(key.text());
        self.note(container, Use::Axes(keys.iter().filter(is_axis).map(extent).collect()));
        let labels = keys.get(1).and_then(|key| Literal::of(*key));
        for label in labels.into_iter().flat_map(|it| if let Literal::List(all) = it { all } else { vec![it] }) {
            if let Literal::Str(name) = label {
                self.note(container, Use::Column(name));
            }
        }
    }

    /// `with pytest.raises(Error):` fails unless its block does.
    pub(super) fn note_expectation(&mut self, manager: &Symbol, expression: Node<'a>, statement: Node<'a>) {
        let (Symbol::ThirdParty(route, _), Some(block)) = (manager, statement.child("block")) else { return };
        let expects = route.strip_suffix("()").is_some_and(|function| THIRD_PARTY.expectations.contains(function));
        let expected = expression.field("arguments").and_then(Node::first).filter(|_| expects);
        if let Some(expected) = expected.map(|expected| self.evaluate(expected)) {
            let (exceptions, line) = (self.members(&expected), statement.line());
            exceptions.iter().for_each(|exception| self.note(exception, Use::Caught));
            let expectation =
                Handler { line, exceptions, try_line: line, guarded: block.span(), entry_point: self.entry_point };
            self.facts.expectations.push(expectation);
        }
    }
}

/// What a call expects between the cells of its file. A space satisfies most patterns: `sep=r"\s+"`.
fn separator(file_reader: &FileReader, call: &Call) -> String {
    let given = THIRD_PARTY.separator_keywords.iter().find_map(|keyword| call.keyword(keyword)).and_then(Symbol::text);
    let separator = match given.as_deref() {
        None => file_reader.separator.as_deref().unwrap_or(" "),
        Some("\\t") => "\t",
        Some(single) if single.len() == 1 => single,
        Some(_) => " ",
    };
    separator.to_owned()
}
