//! `check --git`: the functions that a change edits or adds, each in its own revision of the project.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use super::FileToCheck;
use crate::compare::Side;
use crate::engine::error::InputError;
use crate::engine::modules::importable_name;
use crate::engine::{Change, Error, Options, Project};

use crate::python::{Node, Tree};
use crate::revisions::{is_python, is_test};
use crate::snippet::Snippet;

/// Each file with such a function, or its id and why it cannot be read.
pub(crate) fn changed_files(change: &Change, options: &Options) -> Vec<Result<FileToCheck, InputError>> {
    let [old, new] = &change.revisions;
    let sources = || change.paths.iter().filter(|path| is_python(path));
    // A function that has only been moved or renamed has not changed.
    let earlier = sources().filter_map(|path| old.read(path).ok());
    let known: HashSet<Vec<String>> = earlier.flat_map(|it| functions(&it)).map(|it| it.tokens).collect();
    let mut projects = HashMap::new();
    let mut at = |side: Side, path: &str, snippet: Snippet| {
        let project = change.root_for(side, path).map(|root| {
            Project(Arc::clone(projects.entry((side, root.clone())).or_insert_with(|| change.project_at(side, &root))))
        });
        let module = match &project {
            Some(project) => importable_name(project.0.module_among(Path::new(path)), Path::new(path), project),
            None => Err("it is in no project".to_owned()),
        };
        let project = project.or_else(|| options.project.clone());
        FileToCheck { id: change.shown(path), snippet, project, module, focus: None, earlier: None }
    };
    let mut files = Vec::new();
    for path in sources().filter(|path| new.has(path) && !is_test(path) && change.scope.has_file(path)) {
        match new.read(path) {
            Ok(snippet) => {
                let changed = functions(&snippet)
                    .into_iter()
                    .filter(|it| !known.contains(&it.tokens) && change.scope.has(path, &it.name));
                let focus = Some(Vec::from_iter(changed.map(|it| it.lines))).filter(|it| !it.is_empty());
                if focus.is_some() || !Tree::parse(&snippet.source).is_sound() {
                    let earlier = old.read(path).ok().map(|it| Box::new(at(Side::Old, path, it)));
                    files.push(Ok(FileToCheck { focus, earlier, ..at(Side::New, path, snippet) }));
                }
            }
            Err(cause) => files.push(Err((change.shown(path), Error::unusable(cause)))),
        }
    }
    files
}

struct Function {
    name: String,
    lines: RangeInclusive<u32>,
    /// Without its name and its docstring.
    tokens: Vec<String>,
}

fn functions(snippet: &Snippet) -> Vec<Function> {
    let tree = Tree::parse(&snippet.source);
    let nodes = tree.root().descendants_where(|it| !it.is("function_definition"));
    let named = snippet.function_lines();
    let function = |node: Node| {
        let is_a_docstring = |it: Node| it.is("expression_statement") && it.first().is_some_and(|it| it.is("string"));
        let tokens = node.tokens(|it| Some(it) == node.field("name") || is_a_docstring(it));
        // Indentation is no token, so the length of each block stands for it.
        let lengths = node
            .descendants()
            .into_iter()
            .filter(|it| it.is("block"))
            .map(|it| it.children().into_iter().filter(|it| !is_a_docstring(*it)).count().to_string());
        let tokens = tokens.into_iter().chain(lengths).collect();
        let (name, _) = named.iter().find(|(_, lines)| lines.iter().any(|it| it.contains(&node.line())))?;
        Some(Function { name: name.clone(), lines: node.line()..=node.span().end.0, tokens })
    };
    nodes.into_iter().filter(|it| it.is("function_definition")).filter_map(function).collect()
}
