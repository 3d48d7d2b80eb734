//! Holds the source to the order of modules that `docs/architecture.md` gives.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// A module, as the names after `crate`.
type Module = Vec<String>;

/// `super::a::B`, `crate::a::{b, C}`
static PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\})?").unwrap());

/// The page's modules, a line for each layer, highest first.
fn layers() -> Vec<Vec<&'static str>> {
    let (_, section) = include_str!("../docs/architecture.md").split_once("## The order of imports").unwrap();
    let block = section.split("```").nth(1).unwrap();
    block.lines().skip(1).map(|line| line.split_whitespace().collect()).collect()
}

/// Each module with its code. Tests may import anything, and are left out.
fn sources(folder: &Path, parent: &[String]) -> Vec<(Module, String)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let module = if name == "mod" { parent.to_vec() } else { [parent, std::slice::from_ref(&name)].concat() };
        if ["tests", "fixtures", "layers", "snapshots", "lib", "main"].contains(&name.as_str()) {
            continue;
        } else if path.is_dir() {
            found.extend(sources(&path, &module));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            found.push((module, fs::read_to_string(path).unwrap()));
        }
    }
    found
}

/// What a module's code names, each as a path from `crate`.
fn imports(module: &[String], code: &str) -> Vec<Module> {
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let mut found = Vec::new();
    for captures in PATH.captures_iter(&lines.join("\n")) {
        for member in captures.get(2).map_or("", |group| group.as_str()).split(',') {
            let mut path = module.to_vec();
            for name in captures[1].split("::").chain(member.trim().split("::")) {
                match name {
                    "crate" => path.clear(),
                    "super" => _ = path.pop(),
                    "" | "self" => {}
                    name => path.push(name.to_owned()),
                }
            }
            found.push(path);
        }
    }
    found
}

/// Each pair of sibling modules of which the first, or something in it, imports from the second.
fn edges(sources: &[(Module, String)]) -> BTreeSet<(Module, Module)> {
    let edge = |from: &Module, to: Module| {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        Some((from.get(..=shared)?.to_vec(), to.get(..=shared)?.to_vec()))
    };
    sources.iter().flat_map(|(from, code)| imports(from, code).into_iter().filter_map(|to| edge(from, to))).collect()
}

fn against_the_order(sources: &[(Module, String)]) -> Vec<String> {
    let layers = layers();
    let depth = |module: &Module| layers.iter().position(|layer| layer.contains(&module[0].as_str()));
    let is_downward = |from, to| depth(from).zip(depth(to)).is_some_and(|(from, to)| from < to);
    let edges = edges(sources);
    let wrong = edges.iter().filter(|(from, to)| from.len() == 1 && !is_downward(from, to));
    wrong.map(|(from, to)| format!("{} imports {}", from[0], to[0])).collect()
}

/// What is left when the modules that import nothing, or that nothing imports, are taken away again and again.
fn in_cycles(sources: &[(Module, String)]) -> Vec<String> {
    let mut edges = edges(sources);
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| before.iter().any(|it| it.0 == *to) && before.iter().any(|it| it.1 == *from));
        if edges == before {
            return edges.iter().map(|(from, to)| format!("{} imports {}", from.join("::"), to.join("::"))).collect();
        }
    }
}

fn ours() -> Vec<(Module, String)> {
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[])
}

#[test]
fn the_page_names_every_module() {
    let sources = ours();
    let modules: BTreeSet<&str> = sources.iter().map(|(module, _)| module[0].as_str()).collect();
    assert_eq!(modules, layers().into_iter().flatten().collect());
}

#[test]
fn imports_point_down_and_form_no_cycle() {
    let sources = ours();
    assert_eq!((against_the_order(&sources), in_cycles(&sources)), (vec![], vec![]));
}

#[test]
fn a_breach_is_seen_however_it_is_spelled() {
    let file = |path: &str, code: &str| (path.split("::").map(str::to_owned).collect(), code.to_owned());
    for code in ["use crate::sandbox::Job;", "use crate::{python, sandbox::Job};", "super::super::sandbox::open();"] {
        assert_eq!(against_the_order(&[file("rules::steer", code)]), ["rules imports sandbox"], "{code}");
    }
    let cycle = [file("rules::steer", "use super::repair::span;"), file("rules::repair", "use super::{moves, steer};")];
    assert_eq!(in_cycles(&cycle), ["rules::repair imports rules::steer", "rules::steer imports rules::repair"]);
}
