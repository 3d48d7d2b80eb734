//! Paths, and what the snippet does with the files at them.

use std::rc::Rc;

use super::Walker;
use super::calls::Call;
use crate::analysis::library::{self, STDLIB};
use crate::analysis::{HOME, Operand, PlaceId, Root, Step, Symbol, Use};
use crate::python::Literal;
use crate::types::Type;

/// The ways in which a path starts at the user's home, once it is expanded.
const HOME_MARKS: [&str; 3] = ["~", "$HOME", "${HOME}"];

impl<'a> Walker<'a> {
    pub(super) fn join_paths(&mut self, parts: &[Symbol]) -> Symbol {
        let texts: Option<Vec<String>> = parts.iter().map(Symbol::text).collect();
        match (parts, texts) {
            ([only], _) => only.clone(),
            ([], _) => Symbol::Literal(".".into()),
            (_, Some(texts)) => Symbol::Literal(Literal::Str(texts.join("/"))),
            ([folder, name], _) if let Some(path) = self.entry_in(folder, name) => path,
            _ => self.computed(Type::Str, parts),
        }
    }

    /// The user's home, as a prefix has it.
    pub(super) fn home(&mut self) -> Symbol {
        self.expand_home(&Symbol::Literal("~".into()))
    }

    /// What `expanduser` or `expandvars` makes of a path.
    pub(super) fn expand_home(&mut self, path: &Symbol) -> Symbol {
        self.root(Root::Home);
        self.map(path, &mut |walker, path| {
            let text = if let Symbol::Path(inner) = path { inner.text() } else { path.text() }.unwrap_or_default();
            let rest = HOME_MARKS.iter().find_map(|mark| text.strip_prefix(mark));
            match rest.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                Some(rest) => Symbol::Literal(Literal::Str(format!("{HOME}{rest}"))),
                None => walker.computed(Type::Str, [path]),
            }
        })
    }

    pub(super) fn call_path_method(&mut self, path: &Symbol, name: &str, call: &Call<'a>) -> Option<Symbol> {
        let below =
            |walker: &mut Self, parts: &[Symbol]| walker.join_paths(&[std::slice::from_ref(path), parts].concat());
        match name {
            "absolute" | "resolve" => return Some(Symbol::Path(Rc::new(path.clone()))),
            "expanduser" if path.place().is_some() => return Some(Symbol::Path(Rc::new(path.clone()))),
            "expanduser" => return Some(Symbol::Path(Rc::new(self.expand_home(path)))),
            "joinpath" => return Some(Symbol::Path(Rc::new(below(self, &call.positional)))),
            "match" => return self.entry_matches(path, &call.argument(0)),
            "glob" | "rglob" => {
                let pattern = below(self, &[call.argument(0)]);
                let listing = self.touch_file("glob", &pattern, None, Type::Iterator);
                self.note(&call.argument(0), Use::Needs(Type::Str));
                return Some(self.as_paths(&listing));
            }
            _ => {}
        }
        let (operation, ty) = (STDLIB.path_methods.get(name)?, library::attribute(&Type::PATH, name)?.ty());
        let binary = Symbol::Literal("rb".into());
        let mode =
            if name == "read_bytes" { Some(&binary) } else { call.positional.first().filter(|_| name == "open") };
        let result = self.touch_file(operation, path, mode, ty);
        Some(if name.starts_with("read_") { self.call_method(&result, "read", Vec::new(), call.node) } else { result })
    }

    pub(super) fn path_operand(&self, path: &Symbol) -> Operand {
        match path.alternatives()[0] {
            Symbol::Path(inner) => self.path_operand(inner),
            // `folder + "/*.txt"` follows from the folder, and so has to be seen in a run.
            Symbol::Place(id) if matches!(self.facts.places[*id].step, Step::Operator { name: "add", .. }) => {
                Operand::Typed(Type::Str)
            }
            path => self.operand(path),
        }
    }

    fn file(&mut self, path: &Symbol) -> PlaceId {
        let path = self.path_operand(path);
        let line = if matches!(path, Operand::Typed(_)) { self.line } else { 0 };
        self.root(Root::File { path, line })
    }

    pub(super) fn touch_file(
        &mut self,
        operation: &'static str,
        path: &Symbol,
        mode: Option<&Symbol>,
        ty: Type,
    ) -> Symbol {
        let file = self.file(path);
        let opens =
            !matches!(operation, "exists" | "is_folder" | "list" | "scan" | "walk" | "glob" | "stat" | "sqlite");
        if let Some(mode) = mode.filter(|_| opens) {
            self.note(mode, Use::Example("r".into()));
            let letters = mode.text().unwrap_or_default();
            if letters.starts_with(['w', 'x', 'a']) {
                if self.facts.places[file].children.is_empty() {
                    self.facts.places.note(file, Use::Written);
                }
                let ty =
                    if letters.contains('b') && operation == "open" { Type::Library("_io.BufferedWriter") } else { ty };
                return self.computed(ty, [path, &Symbol::Place(file)]);
            }
            if letters.contains('b') {
                self.facts.places.note(file, Use::Binary);
            }
        }
        let result = self.step(file, Step::Through(operation));
        if operation == "scan" { self.as_paths(&result) } else { result }
    }
}
