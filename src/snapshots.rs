//! For tests: Python files in `fixtures/`, each beside a snapshot of what is made from it.

use std::fs;
use std::path::Path;

/// Compares the text that `describe` gives for each file in a folder with that file's snapshot.
pub fn check_each(folder: &str, describe: impl Fn(&str) -> String) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(folder);
    let mut files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "py"));
    assert!(!files.is_empty());
    for file in files {
        let text = describe(&fs::read_to_string(&file).unwrap());
        insta::with_settings!({snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(file.file_stem().unwrap().to_str().unwrap(), text);
        });
    }
}
