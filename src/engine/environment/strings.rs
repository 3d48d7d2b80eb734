//! What a snippet's strings say of the modules that it needs, which its imports do not.

use std::collections::{BTreeMap, BTreeSet};

use crate::python::{self, Literal, Node, Tree};

/// A longer string is text or data.
const LONGEST_NAME: usize = 200;

/// The words by which a library may be asked to load a package: `html5lib`, or both of `mysql+pymysql://`.
pub fn names(source: &str) -> BTreeSet<String> {
    let tree = Tree::parse(source);
    let texts = tree.root().descendants().into_iter().filter(|it| it.is("string_content")).map(Node::text);
    let words = texts.filter(|text| text.len() <= LONGEST_NAME && !text.contains(char::is_whitespace));
    let names = words.flat_map(|word| word.split(|it: char| !it.is_alphanumeric() && !"._-".contains(it)));
    names.map(|name| name.trim_matches(['.', '-'])).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Whether it may import a module whose name is in a variable.
pub fn imports_by_name(source: &str) -> bool {
    python::identifiers(source).any(|name| matches!(name, "import_module" | "__import__"))
}

/// The modules that it writes out for itself, as the code for `%%writefile` does, each with its text.
pub fn written_modules(source: &str) -> BTreeMap<String, String> {
    let mut modules = BTreeMap::<String, String>::new();
    if source.contains(".py") && source.contains(").write(") {
        for (module, text) in Tree::parse(source).root().descendants().into_iter().filter_map(written_module) {
            modules.entry(module).or_default().push_str(&text);
        }
    }
    modules
}

/// `open("tools.py", "w").write("...")`
fn written_module(call: Node) -> Option<(String, String)> {
    let first_text = |call: Node| Literal::of(call.field("arguments")?.first()?)?.text();
    let method = call.field("function").filter(|it| it.text_of("attribute") == "write")?;
    let path = first_text(method.field("object").filter(|it| it.text_of("function") == "open")?)?;
    let stem = path.trim_start_matches("./").strip_suffix(".py")?.trim_end_matches("/__init__");
    stem.split('/').all(python::is_identifier).then_some((stem.replace('/', "."), first_text(call)?))
}
