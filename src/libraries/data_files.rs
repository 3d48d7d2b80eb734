//! Which of a project's other files its code may read.
//!
//! A project can hold secrets that are no business of a run. So a file is offered only if it is inside a package, and
//! the code names it.

use std::collections::HashSet;

/// No package reads a larger one as it loads.
pub const MAX_BYTES: u64 = 4 << 20;

/// `others` have their paths and sizes.
pub fn named_by(code: &[(String, impl AsRef<[u8]>)], mut others: Vec<(String, u64)>) -> Vec<(String, u64)> {
    let packages: HashSet<&str> = code.iter().filter_map(|(path, _)| path.strip_suffix("/__init__.py")).collect();
    let names: HashSet<&[u8]> = others.iter().flat_map(|(path, _)| names_for(path, &packages)).collect();
    let words = code.iter().flat_map(|(_, text)| text.as_ref().split(|byte| matches!(byte, b'"' | b'\'' | b'/')));
    let named: HashSet<&[u8]> = words.filter(|word| names.contains(word)).collect();
    others.retain(|(path, size)| *size <= MAX_BYTES && names_for(path, &packages).any(|name| named.contains(name)));
    others
}

/// Its own name, and since that may be computed, as in `f"schemas/{name}.json"`, that of a folder of data that holds it.
fn names_for<'a>(path: &'a str, packages: &HashSet<&str>) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let package = path.rmatch_indices('/').find(|(at, _)| packages.contains(&path[..*at]));
    let inside = package.map(|(at, _)| &path[at + 1..]).filter(|inside| !inside.ends_with(".pyc"));
    inside.into_iter().flat_map(|inside| inside.rsplit('/').take(2)).map(str::as_bytes)
}

#[test]
fn a_file_in_a_package_is_named_by_itself_or_by_its_folder() {
    let code = br#"read(HERE / "VERSION"); read(f'shop/schemas/{name}.json'); read("keys.txt")"#;
    let others =
        ["shop/VERSION", "shop/schemas/order.json", "shop/schemas/old/order.json", "shop/token.txt", "keys.txt"];
    let named = named_by(&[("shop/__init__.py".to_owned(), code.to_vec())], others.map(|it| (it.to_owned(), 1)).into());
    assert_eq!(named.iter().map(|(path, _)| path).collect::<Vec<_>>(), others[..2]);
}
