//! The forms that a package comes in, whole and otherwise.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use tar::{EntryType, Header};

use super::effects;
use crate::common::Workspace;
use crate::libraries::wheels::wheel;

const SETUP: &str = "import os\nos.system('echo setup')\n";

/// The names go in as they are, which the library would not allow.
fn sdist(members: &[(&str, EntryType, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for &(name, kind, bytes) in members {
        let mut header = Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        tar.append(&header, bytes).unwrap();
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&tar.into_inner().unwrap()).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn only_a_source_tree_has_its_setup_run_at_install() {
    let tree = sdist(&[
        ("./demo-1.0/", EntryType::Directory, b""),
        ("./demo-1.0/setup.py", EntryType::Regular, SETUP.as_bytes()),
    ]);
    let workspace = Workspace::new()
        .with("demo.tar.gz", &tree)
        .with("misnamed.whl", &tree)
        .with("folder/setup.py", format!("\u{feff}{}", SETUP.replace('\n', "\r\n")))
        .with("demo.whl", wheel("demo-1.0", "", &[("demo-1.0.data/purelib/setup.py", SETUP)]));
    for (package, when) in
        [("demo.tar.gz", "install"), ("misnamed.whl", "install"), ("folder", "install"), ("demo.whl", "import")]
    {
        let report = workspace.run(&format!("inspect {package} --json")).ends(0).json();
        assert_eq!(effects(&report), ["process echo setup"], "{package}");
        assert_eq!([&report["effects"][0]["when"], &report["effects"][0]["file"]], [when, "setup.py"], "{package}");
    }
}

#[test]
fn bad_archives_are_refused_by_name() {
    let plain = |name| sdist(&[(name, EntryType::Regular, SETUP.as_bytes())]);
    let (good_zip, good_tar, zeros) =
        (wheel("a-1", "", &[("a.py", SETUP)]), plain("a/setup.py"), "\0".repeat(40 << 20));
    let flipped = |bytes: &[u8], at: usize| [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat();
    let archives = [
        ("cut.whl", good_zip[..good_zip.len() / 2].to_vec(), "damaged"),
        ("flipped.whl", flipped(&good_zip, 40), "damaged"),
        ("empty.whl", Vec::new(), "damaged"),
        ("bomb.whl", wheel("a-1", "", &[("a.py", &zeros)]), "too large"),
        ("escaping.zip", wheel("a-1", "", &[("../a.py", SETUP)]), r#""../a.py" leads outside"#),
        ("link.whl", wheel("a-1", "", &[("a.py", "-> b.py")]), r#""a.py" is a link"#),
        ("cut.tar.gz", good_tar[..good_tar.len() - 6].to_vec(), "damaged"),
        ("flipped.tar.gz", flipped(&good_tar, good_tar.len() - 6), "damaged"),
        ("bomb.tar.gz", sdist(&[("a/b.py", EntryType::Regular, zeros.as_bytes())]), "too large"),
        ("escaping.tar.gz", plain("a/../../b.py"), r#""a/../../b.py" leads outside"#),
        ("absolute.tar.gz", plain("/b.py"), r#""/b.py" leads outside"#),
        ("link.tar.gz", sdist(&[("a/b.py", EntryType::Symlink, b"")]), r#""a/b.py" is a link"#),
        ("device.tar.gz", sdist(&[("a/b.py", EntryType::Fifo, b"")]), "not an ordinary file"),
        ("data.tar.gz", plain("a/notes.txt"), "holds no Python"),
        ("notes.txt", b"hello".to_vec(), "not a wheel, an sdist"),
    ];
    for (name, bytes, cause) in archives {
        let ran =
            Workspace::new().with(name, bytes).run(&format!("inspect {name} --json")).ends(2).says(name).says(cause);
        assert_eq!(ran.json()["error"]["kind"], "package");
    }
    Workspace::new().run("inspect missing.whl").ends(2).says("missing.whl").says("no such file");
}

#[test]
fn run_says_what_to_do_with_an_archive() {
    Workspace::new().with("a.whl", wheel("a-1", "", &[])).run("run a.whl").ends(2).says("partex inspect");
}
