//! Python files that repeat a result outside the sandbox. partex only writes them.

mod assertions;

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::text::{clip, escape, is_unsafe};
use super::{effects, phrases};
use crate::python::Literal;
use crate::schema::{Effect, GivenFile, Prefix, Report};

const RUN: &str = include_str!("run.py");
const GIVE: &str = include_str!("give.py");
const OBSERVE: &str = include_str!("observe.py");

/// How every export starts.
pub const WARNING: &str =
    "# WARNING: this runs OUTSIDE THE SANDBOX, with your permissions. Read it before you run it.\n";

/// The effects that a temporary folder would not contain.
pub fn dangers(report: &Report) -> Vec<&Effect> {
    report.effects.iter().filter(|effect| effect.is_dangerous()).collect()
}

/// An effect on one line of text.
pub fn describe(effect: &Effect) -> String {
    let text = format!("{}: {} {}", effects::place(effect), phrases::effect(effect.kind), phrases::target(effect));
    clip(&escape(&text), 200)
}

/// A program that runs the snippet with one of its prefixes.
pub fn script(report: &Report, prefix: &Prefix) -> String {
    let ending = clip(&escape(&phrases::ending(prefix)), 200);
    let constants =
        [("PREFIX", &with_files(report, prefix)), ("SNIPPET", &program(report)), ("DRIVER", &prefix.driver)];
    let constants = constants.map(|(name, text)| format!("{name} = {}\n", string(text))).join("\n");
    let main = "if __name__ == \"__main__\":\n    _, error = run(PREFIX, SNIPPET, DRIVER)\n    if error is not None:\n        raise error\n";
    let (imports, runner) = embedded(&[RUN]);
    format!("{}#\n# In the sandbox it {ending}\n\n{imports}\n{constants}\n\n{runner}\n\n{main}", header(report))
}

/// A file for pytest, with a test for each prefix that asserts what was seen in the sandbox.
pub fn tests(report: &Report) -> String {
    let test = |(number, prefix): (usize, &Prefix)| {
        let (name, driver) = (format!("PREFIX_{number}"), format!("DRIVER_{number}"));
        let constants =
            format!("{name} = {}\n{driver} = {}\n", string(&with_files(report, prefix)), string(&prefix.driver));
        let body = match assertions::of(report, prefix) {
            Ok(lines) => [&[format!("seen = observe({name}, SNIPPET, {driver})")], &lines[..]].concat(),
            Err(reason) => vec!["import pytest\n".to_owned(), format!("pytest.skip({})", Literal::Str(reason))],
        };
        let body: String = body.iter().map(|line| format!("    {line}\n")).collect();
        format!("{constants}\n\ndef test_prefix_{number}() -> None:\n{body}\n\n")
    };
    let tests: String = (1..).zip(&report.prefixes).map(test).collect();
    let (imports, runner) = embedded(&[RUN, OBSERVE]);
    format!("{}\n{imports}\nSNIPPET = {}\n\n{tests}{runner}", header(report), string(&program(report)))
}

fn program(report: &Report) -> String {
    format!("{}{}", report.opening, report.source)
}

/// The prefix, after code that writes the user's files. Like any prefix, it overwrites nothing.
fn with_files(report: &Report, prefix: &Prefix) -> String {
    let file = |it: &GivenFile| format!("_give({}, {})\n", Literal::from(&*it.path), Literal::from(&*it.base64));
    let files: String = report.files.iter().map(file).collect();
    let giver = GIVE.split_once("\n\n\n").filter(|_| !files.is_empty()).map_or("", |(_, function)| function);
    format!("{giver}{files}{}", prefix.prefix)
}

/// The second line is fixed as well, since there Python would take `coding:` in a name for a declaration.
fn header(report: &Report) -> String {
    let mut text = format!("{WARNING}# It works in a temporary folder, and nothing else contains it.\n#\n");
    text += &format!("# partex {} made it from {}\n", escape(&report.made_with.partex), escape(&report.id));
    text += if report.effects.is_empty() { "# No effects were seen, " } else { "# These effects were seen, " };
    text += "though hostile code can hide them.\n";
    let effects: IndexSet<String> = report.effects.iter().map(describe).collect();
    text.extend(effects.iter().map(|effect| format!("#   {effect}\n")));
    text
}

/// The imports of these modules, merged, and the rest of them.
fn embedded(modules: &[&str]) -> (String, String) {
    let (heads, bodies): (Vec<_>, Vec<_>) = modules.iter().filter_map(|text| text.split_once("\n\n\n")).unzip();
    let is_import =
        |line: &&str| line.starts_with("import ") || (line.starts_with("from ") && !line.starts_with("from run "));
    let imports = heads.iter().flat_map(|head| head.lines()).filter(is_import);
    let imports: BTreeSet<_> = imports.map(|line| (line.starts_with("from "), line)).collect();
    (imports.into_iter().map(|(_, line)| format!("{line}\n")).collect(), bodies.join("\n\n"))
}

/// Code as a Python string that keeps its lines, and that no text can end early.
fn string(code: &str) -> String {
    if code.is_empty() {
        return "\"\"".to_owned();
    }
    let mut text = "\"\"\"\\\n".to_owned();
    let mut characters = code.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\n' | '\t' => text.push(character),
            '\\' => text += "\\\\",
            '"' if characters.peek().is_none_or(|&next| next == '"') => text += "\\\"",
            _ if is_unsafe(character) => text += &format!("\\u{:04x}", u32::from(character)),
            _ => text.push(character),
        }
    }
    text + "\"\"\""
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_code_stays_one_string(code in "(\"|\"\"\"|'|\\\\|\n|\r|\0|\u{202e}|.){0,12}") {
            prop_assert_eq!(Literal::parse(&string(&code)), Some(Literal::Str(code)));
        }
    }
}
