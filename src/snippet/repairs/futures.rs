//! `from __future__ import ...` in a later cell or block, each of which was once a program by itself.

use super::Case;
use crate::python;
use crate::snippet::Snippet;

/// The only feature that Python 3 does not have anyway.
const ANNOTATIONS: &str = "from __future__ import annotations\n";

pub fn hoist(case: &Case) -> Option<Snippet> {
    let mut imports = case.says("from __future__ imports must occur").then(|| case.scan.statements())?;
    imports.retain(|it| it.code.split_whitespace().take(2).eq(["from", "__future__"]));
    let ends = imports.iter().map(|it| it.code.find(';').unwrap_or(it.code.len()));
    let edits = imports.iter().zip(ends).map(|(it, end)| {
        let breaks = " \\\n".repeat(it.code[..end].matches('\n').count());
        (it.bytes.start..it.bytes.start + end, format!("import{breaks} __future__"))
    });
    let mut snippet =
        case.snippet.changed(case.scan.edited(edits), "applied the imports from __future__ to all the code")?;
    if imports.iter().any(|it| python::identifiers(it.code).any(|name| name == "annotations")) {
        snippet.opening.insert_str(0, ANNOTATIONS);
    }
    Some(snippet)
}
