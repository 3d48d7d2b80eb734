//! Findings as tests, each of which fails for as long as its crash is there.

use std::collections::{BTreeSet, HashSet};

use crate::analysis::AnalysisOptions;
use crate::analysis::declarations::Declarations;
use crate::context::{Context, Import, Item, Origin, Section, Value};
use crate::engine::CheckedFile;
use crate::python::{self, Installed, Literal};
use crate::report::suite::{signed, undone_afterwards};
use crate::schema::Finding;

const ABOUT: &str = "Calls that crash. Each test passes once its call no longer does.";

pub fn tests(files: &[CheckedFile]) -> String {
    let (mut text, mut names) = (String::new(), HashSet::new());
    for (file, module) in files.iter().filter_map(|it| Some((it, it.module.as_deref()?))) {
        // A relative import binds nothing outside a package.
        let installed = Installed { package: Some(module.to_owned()), ..Installed::default() };
        let declarations = Declarations::new(&file.source, &installed, &AnalysisOptions::default());
        for finding in &file.findings {
            let function = finding.id.rsplit_once("::").map_or(module, |(_, name)| name).split('.');
            let words = function.chain(["raises", "no", &finding.type_name]).flat_map(python::words);
            let stem = format!("test_{}", Vec::from_iter(words).join("_"));
            let numbered = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
            let name = numbered.into_iter().find(|it| names.insert(it.clone())).unwrap_or(stem);
            text += &format!("\n\n{}", test(&name, finding, module, &file.source, &declarations));
        }
    }
    let imports = if text.contains("\n@pytest.") { "\nimport pytest\n" } else { "" };
    signed(&format!("\"\"\"{ABOUT}\"\"\"\n{imports}{text}"))
}

fn test(name: &str, finding: &Finding, module: &str, source: &str, declarations: &Declarations) -> String {
    let body = Context::new(
        Vec::new(),
        statements(&Context::parse(&finding.prefix, &finding.driver, Origin::Inferred), module, source, declarations),
    );
    let danger = finding.effects.iter().find(|it| it.is_dangerous());
    let reason = danger.map(|it| Literal::Str(format!("it has an effect on {}, which would be real", it.target)));
    let mark = reason.map_or_else(String::new, |it| format!("@pytest.mark.skip(reason={it})\n"));
    let Finding { file, line, type_name, reason, doubtful, .. } = finding;
    let about =
        Literal::Str(format!("{file}:{line}: {type_name}{}: {reason}", if *doubtful { " (doubtful)" } else { "" }));
    let lines = std::iter::once(about.to_string()).chain(body.driver().lines().map(str::to_owned));
    format!(
        "{mark}def {name}(tmp_path, monkeypatch):\n{}",
        String::from_iter(lines.map(|line| format!("    {line}\n")))
    )
}

/// The world first, then the module's import, then what takes the place of its names, and last the driver.
fn statements(context: &Context, module: &str, source: &str, declarations: &Declarations) -> Vec<Item> {
    let prefix =
        context.items().filter(|(section, item)| *section == Section::Prefix && item.name() != Some("__package__"));
    // A module of which nothing is used is better left real, since the rest of the file may need it.
    let is_hollow = |item: &&Item| {
        item.to_string().contains("modules[")
            && item.values().iter().any(|it| it.as_call().is_some_and(|it| it.1.is_empty()))
    };
    let prefix = Vec::from_iter(prefix.map(|(_, item)| item).filter(|it| !is_hollow(it)));
    let mut statements = vec![Item::template("monkeypatch.chdir(tmp_path)", &[])];
    statements.extend(prefix.iter().map(|it| undone_afterwards(it)));
    if prefix.iter().any(|it| it.to_string().contains("modules[")) {
        statements.push(Item::Import(Import::module("sys", "sys")));
        // It is imported afresh among those, and for this test alone.
        statements.push(Item::template("monkeypatch.setitem(sys.modules, $0, None)", &[module.into()]));
        statements.push(Item::template("del sys.modules[$0]", &[module.into()]));
    }
    let supplied = prefix.iter().filter(|it| !matches!(it, Item::Import(_))).flat_map(|it| it.binds());
    for name in supplied.filter(|name| python::identifiers(source).any(|it| it == *name)) {
        let patch = [format!("{module}.{name}").as_str().into(), Value::variable(name)];
        statements.push(Item::template("monkeypatch.setattr($0, $1, raising=False)", &patch));
    }
    let driver = || context.items().filter(|(section, _)| *section == Section::Driver).map(|(_, item)| item);
    let is_own = |name: &str| context.items().any(|(_, item)| item.binds().contains(&name));
    let needed =
        BTreeSet::from_iter(driver().flat_map(Item::reads).filter(|it| declarations.is_bound(it) && !is_own(it)));
    let names = Vec::from_iter(needed.into_iter().map(|name| (name.to_owned(), None)));
    statements.extend((!names.is_empty()).then(|| Item::Import(Import { from: Some(module.to_owned()), names })));
    statements.extend(driver().cloned());
    statements
}
