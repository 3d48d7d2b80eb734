//! The magics that IPython calls by their bare names, as in `cd ..`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use super::scan::{Scan, first_word};
use crate::python;

/// The magics and aliases that people write without their `%`.
const AUTOMAGICS: &str = "cd ls ll pwd cat cp mv rm mkdir rmdir less more man clear pip pip3 conda mamba uv env \
    set_env run load load_ext reload_ext autoreload matplotlib pylab config time timeit prun who whos history reset \
    pushd popd lsmagic store";

/// What may follow the name of one. An operator with a space after it, as in `time - start`, is Python's.
static ARGUMENTS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:$|\s+(?:[\w.~$"']|[-/*]\S|[-/]$))"#));

/// The magic that a line would call, if no variable had its name.
pub fn automagic(line: &str) -> Option<&str> {
    let name = first_word(line);
    (AUTOMAGICS.split(' ').any(|it| it == name) && ARGUMENTS.is_match(&line[name.len()..])).then_some(name)
}

/// The magics whose names this code uses for variables, which hide them.
pub fn shadowed_magics(code: &str) -> BTreeSet<String> {
    let code = Scan::new(code).code;
    let lines = code.lines().map(str::trim).filter(|line| !line.starts_with(['%', '!']) && automagic(line).is_none());
    lines.flat_map(python::identifiers).filter_map(automagic).map(str::to_owned).collect()
}
