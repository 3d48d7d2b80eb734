//! Installed packages: those of a virtual environment, or of a folder that `pip install --target` filled.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::layout::slashed;
use super::module_of;
use crate::python;

/// The files that one distribution installed.
#[derive(Clone)]
pub struct Distribution {
    site: PathBuf,
    /// Its `.dist-info` folder, or the package itself if no such folder lists that.
    pub name: String,
    pub paths: Vec<String>,
}

/// In order of name.
pub fn distributions(folder: &Path) -> io::Result<Vec<Distribution>> {
    let site = site_packages(folder)?.canonicalize()?;
    let names = names_in(&site)?;
    let installed = |name: &String, paths| Distribution { site: site.clone(), name: name.clone(), paths };
    let listed = names.iter().filter(|name| name.ends_with(".dist-info"));
    let mut found: Vec<_> = listed.filter_map(|name| Some(installed(name, recorded(&site.join(name)).ok()?))).collect();
    let claimed: BTreeSet<&str> =
        found.iter().flat_map(|it| &it.paths).filter_map(|path| path.split('/').next()).collect();
    let is_unclaimed =
        |name: &&String| !claimed.contains(name.as_str()) && python::is_identifier(name.trim_end_matches(".py"));
    let unlisted: Vec<_> = names.iter().filter(is_unclaimed).map(|name| installed(name, walked(&site, name))).collect();
    found.extend(unlisted);
    found.retain(|it| it.paths.iter().any(|path| module_of(path).is_some()) || it.name.ends_with(".dist-info"));
    // A new virtual environment is empty. Any other empty folder was named by mistake.
    let is_a_mistake = found.is_empty() && !folder.join("pyvenv.cfg").exists();
    if is_a_mistake { Err(io::Error::other("it holds no installed package")) } else { Ok(found) }
}

impl Distribution {
    /// Where one of its files is, unless that is gone or a link leads out of the folder.
    pub fn file(&self, path: &str) -> Option<PathBuf> {
        self.site.join(path).canonicalize().ok().filter(|file| file.starts_with(&self.site) && file.is_file())
    }
}

/// A virtual environment has them in `lib/python3.13/site-packages`, or on Windows in `Lib/site-packages`.
pub fn site_packages(folder: &Path) -> io::Result<PathBuf> {
    let lib = folder.join("lib");
    let versions = names_in(&lib).unwrap_or_default().into_iter().map(|version| lib.join(version));
    match versions.chain([folder.join("Lib")]).map(|it| it.join("site-packages")).find(|it| it.is_dir()) {
        None if folder.join("pyvenv.cfg").exists() => Err(io::Error::other("it has no site-packages")),
        found => Ok(found.unwrap_or_else(|| folder.to_owned())),
    }
}

fn names_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// Each row of a `RECORD` is a path, a hash and a size. Scripts are listed too, by paths that lead elsewhere.
fn recorded(info: &Path) -> io::Result<Vec<String>> {
    let record = fs::read_to_string(info.join("RECORD"))?;
    let paths = record.lines().filter_map(|row| row.rsplitn(3, ',').last()).map(|path| path.trim_matches('"'));
    Ok(paths.filter(|path| is_wanted(path)).map(str::to_owned).collect())
}

fn walked(site: &Path, name: &str) -> Vec<String> {
    let entries = ignore::WalkBuilder::new(site.join(name)).standard_filters(false).hidden(true).build().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files.filter_map(|entry| Some(slashed(entry.path().strip_prefix(site).ok()?))).filter(|it| is_wanted(it)).collect()
}

fn is_wanted(path: &str) -> bool {
    path.split('/').all(|part| !matches!(part, "" | "." | ".." | "__pycache__") && !part.contains('\\'))
}
