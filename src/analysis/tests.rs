//! Each file in `fixtures/facts/` is read, and what was learned is compared with a snapshot.

use super::{
    EntryPoint, EntryPointParameter, Facts, Operand, ParameterKind, PlaceId, Relation, Root, Step, Symbol, Use,
};
use crate::snapshots;

#[test]
fn what_is_read_matches_its_snapshot() {
    snapshots::check_each("facts", |source| Facts::read(source).describe());
}

#[test]
fn a_declared_type_is_kept_apart_from_its_hint() {
    let facts = Facts::read("def total(orders: Optional[list[Order]]): ...");
    let orders = &facts.places[facts.place("total(orders)")];
    assert_eq!(orders.declared.to_string(), "list[Order] | None");
    assert!(orders.uses.contains(&Use::Like(crate::types::Type::List)));
}

#[test]
fn an_annotation_that_python_skips_asks_nothing_of_the_prefix() {
    let facts = Facts::read("def total(orders: 'list'):\n    first: Line = orders[0]");
    assert_eq!(facts.places.roots().map(|(id, _)| facts.path(id)).collect::<Vec<_>>(), ["total(orders)"]);
    assert_eq!(facts.places[facts.place("total(orders)[0]")].declared.to_string(), "Line");
}

#[test]
fn an_annotation_is_read_only_so_deep() {
    let declared = |depth: usize| {
        let facts = Facts::read(&format!("def f(a: '{}int{}'): ...", "list[".repeat(depth), "]".repeat(depth)));
        facts.places[facts.place("f(a)")].declared.to_string()
    };
    assert_eq!(declared(2), "list[list[int]]");
    assert!(declared(300).contains("list[Any]"));
    assert_eq!(declared(100_000), "Any");
}

/// Facts written much as Python, for the tests here and of what is built from them.
impl Facts {
    /// The first place with this [`path`](Self::path).
    pub fn place(&self, path: &str) -> PlaceId {
        self.places.ids().find(|&id| self.path(id) == path).unwrap_or_else(|| panic!("no place is {path}"))
    }

    pub fn path(&self, id: PlaceId) -> String {
        let parent = self.places[id].parent.map(|parent| self.path(parent)).unwrap_or_default();
        match &self.places[id].step {
            Step::Root(root) => self.root_text(root),
            Step::Attribute(name) => format!("{parent}.{name}"),
            Step::NamedBy(name) => format!("getattr({parent}, {})", self.operand_text(name)),
            Step::Call { .. } => format!("{parent}()"),
            Step::Item(key) => format!("{parent}[{}]", self.operand_text(key)),
            Step::Slice(..) => format!("{parent}[:]"),
            Step::Each => format!("each({parent})"),
            Step::Enter => format!("enter({parent})"),
            Step::Await => format!("await({parent})"),
            Step::Operator { name, other, .. } => format!("{name}({parent}, {})", self.operand_text(other)),
            Step::Through(function) => format!("{function}({parent})"),
            Step::Regex { method, .. } => format!("re.{method}({parent})"),
        }
    }

    pub fn operand_text(&self, operand: &Operand) -> String {
        match operand {
            Operand::Literal(literal) => literal.to_string(),
            Operand::Place(id) => self.path(*id),
            Operand::Library(name) | Operand::Own(name) => name.clone(),
            Operand::Typed(ty) => format!("<{ty}>"),
        }
    }

    fn root_text(&self, root: &Root) -> String {
        match root {
            Root::Name(name) | Root::Module(name) | Root::Patch(name) => name.clone(),
            Root::File { path, .. } => format!("<file {}>", self.operand_text(path)),
            Root::Argument { entry_point, name } => format!("{}({name})", self.entry_points[*entry_point].path),
            world => format!("<{world:?}>").to_lowercase(),
        }
    }

    fn symbol_text(&self, symbol: &Symbol) -> String {
        let pair = |[left, right]: &[Symbol; 2], sign| {
            format!("({} {sign} {})", self.symbol_text(left), self.symbol_text(right))
        };
        match symbol {
            Symbol::Not(inner) => format!("not {}", self.symbol_text(inner)),
            Symbol::And(parts) => pair(parts, "and"),
            Symbol::Or(parts) => pair(parts, "or"),
            Symbol::Compare(Relation::Equal, sides, _) => pair(sides, "=="),
            Symbol::Compare(Relation::Less, sides, _) => pair(sides, "<"),
            Symbol::Compare(Relation::In, sides, _) => pair(sides, "in"),
            other => self.operand_text(&other.operand(&self.collections)),
        }
    }

    fn use_text(&self, usage: &Use) -> String {
        match usage {
            Use::Needs(ty) => format!("needs {ty}"),
            Use::Like(ty) => format!("like {ty}"),
            Use::Example(example) => format!("meets {example}"),
            Use::Named(name) => format!("named {name}"),
            Use::Passed { function, .. } => format!("passed to {function}"),
            Use::Arguments { .. } => "called".to_owned(),
            other => format!("{other:?}").to_lowercase(),
        }
    }

    fn place_text(&self, id: PlaceId) -> String {
        let place = &self.places[id];
        let declared = if place.declared.is_unknown() { String::new() } else { format!(": {}", place.declared) };
        let uses: Vec<String> = place.uses.iter().map(|usage| self.use_text(usage)).collect();
        format!("{:<52}  {}", self.path(id) + &declared, uses.join(", ")).trim_end().to_owned()
    }

    fn entry_point_text(&self, entry_point: &EntryPoint) -> String {
        let argument = |EntryPointParameter { name, kind, optional, .. }: &EntryPointParameter| match kind {
            ParameterKind::Sequence => format!("*{name}"),
            ParameterKind::Mapping => format!("**{name}"),
            _ => format!("{name}{}", if *optional { "=" } else { "" }),
        };
        let receiver = entry_point.on.map(|on| self.entry_point_text(&self.entry_points[on])).unwrap_or_default();
        let arguments: Vec<String> = entry_point.parameters.iter().map(argument).collect();
        format!("{receiver}{}({})", entry_point.path, arguments.join(", "))
    }

    fn describe(&self) -> String {
        let places = self.places.ids().map(|id| self.place_text(id));
        let links = self.links.iter().map(|(root, real)| format!("{} is {real}", self.root_text(root)));
        let guards =
            self.guards.iter().map(|it| format!("line {}: {:?} {}", it.line, it.kind, self.symbol_text(&it.condition)));
        let handlers = self.handlers.iter().map(|handler| {
            let caught: Vec<String> = handler.exceptions.iter().map(|class| self.symbol_text(class)).collect();
            format!("line {}: {}, for the try on line {}", handler.line, caught.join(", "), handler.try_line)
        });
        let entry_points = self
            .entry_points
            .iter()
            .map(|it| format!("lines {:?}: {:?} {}", it.lines, it.style, self.entry_point_text(it)));
        [
            section("places", places),
            section("lost imports", links),
            section("guards", guards),
            section("handlers", handlers),
            section("entry points", entry_points),
        ]
        .concat()
    }
}

/// Nothing, if it has no lines.
fn section(heading: &str, lines: impl Iterator<Item = String>) -> String {
    let body: String = lines.map(|line| format!("    {line}\n")).collect();
    if body.is_empty() { body } else { format!("{heading}\n{body}") }
}
