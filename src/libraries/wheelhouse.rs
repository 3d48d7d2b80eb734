//! A folder of wheels, as `pip download` makes it, or of installed ones: which provide a module, and which those require.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use pep508_rs::pep440_rs::Version;
use pep508_rs::{ExtraName, MarkerEnvironment, MarkerEnvironmentBuilder, Requirement, VersionOrUrl};
use sha2::{Digest, Sha256};

use super::archive::Refusal;
use super::site;
use super::wheel::{Offer, Unpacked, Wheel};
use crate::schema;

pub struct Index {
    pub folders: Vec<PathBuf>,
    /// Those of each folder, in order of name.
    offers: Vec<Offer>,
    /// Each of those, read when a module is first looked for.
    wheels: OnceLock<Vec<Result<Wheel, Refusal>>>,
}

/// The wheels for some modules.
#[derive(Default)]
pub struct Selection {
    pub wheels: Vec<Arc<Unpacked>>,
    /// The distributions that were left to the runtime, or that the folder lacks.
    pub others: BTreeSet<String>,
    /// A sentence for each wheel that cannot be used.
    pub refusals: Vec<String>,
}

impl Index {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let mut files = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().into_string().ok();
            files.extend(name.filter(|name| name.ends_with(".whl") && entry.path().is_file()));
        }
        if files.is_empty() {
            return Err(io::Error::other("it holds no .whl file; `pip download --only-binary :all:` fetches those"));
        }
        files.sort();
        Ok(Self::of(folder, files.iter().map(|file| Offer::Archive(folder.join(file)))))
    }

    pub fn open_site(folder: &Path) -> io::Result<Self> {
        Ok(Self::of(folder, site::distributions(folder)?.into_iter().map(Offer::Installed)))
    }

    fn of(folder: &Path, offers: impl Iterator<Item = Offer>) -> Self {
        Self { folders: vec![folder.to_owned()], offers: offers.collect(), wheels: OnceLock::new() }
    }

    pub fn and(&self, other: &Self) -> Self {
        let folders = [&self.folders[..], &other.folders].concat();
        Self { folders, offers: [&self.offers[..], &other.offers].concat(), wheels: OnceLock::new() }
    }

    /// A hash of the files' names, which tells one folder from another without reading them all.
    pub fn fingerprint(&self) -> String {
        format!("{:x}", Sha256::digest(self.offers.iter().map(Offer::name).collect::<Vec<_>>().join("/")))
    }

    fn all(&self) -> &[Result<Wheel, Refusal>] {
        self.wheels.get_or_init(|| self.offers.iter().map(Wheel::open).collect())
    }

    fn usable(&self) -> impl Iterator<Item = &Wheel> {
        self.all().iter().flatten()
    }

    pub fn provides(&self, module: &str) -> bool {
        self.usable().any(|wheel| super::provides(&wheel.modules, module))
    }

    /// The wheel with this hash, under any name.
    pub fn find(&self, id: &schema::Wheel) -> Option<Arc<Unpacked>> {
        let (named, renamed): (Vec<_>, Vec<_>) = self.usable().partition(|wheel| wheel.file == id.file);
        let is_it = |wheel: &&Wheel| wheel.sha256().is_ok_and(|hash| hash == id.sha256);
        named.into_iter().chain(renamed).find(is_it)?.unpack().ok()
    }

    /// The wheels that provide `modules` or answer to one of `names`, and all that those require on this version of
    /// Python. The first choice of a distribution's version stands, so the folder should be one that pip has resolved.
    pub fn select<'a>(
        &self,
        modules: impl Iterator<Item = &'a str>,
        names: &BTreeSet<String>,
        python: &str,
        is_built_in: impl Fn(&str) -> bool,
    ) -> Selection {
        let mut selection = Selection::default();
        let Some((version, environment)) = python.parse().ok().zip(environment(python)) else { return selection };
        let best_where = |is_wanted: &dyn Fn(&Wheel) -> bool| {
            let providers = || self.usable().filter(|wheel| is_wanted(wheel));
            let names: BTreeSet<_> = providers().map(|wheel| &wheel.name).collect();
            let best =
                names.into_iter().filter_map(|name| best(providers().filter(|it| it.name == *name), &version, None));
            best.map(|wheel| (wheel, &[][..])).collect::<Vec<_>>()
        };
        let providing = |module: &str| best_where(&|wheel| super::provides(&wheel.modules, module));
        let mut pending: VecDeque<(&Wheel, &[ExtraName])> = modules.flat_map(providing).collect();
        // These come last, so that they choose no version that an imported wheel would not have.
        let mut named = best_where(&|wheel| wheel.answers_to(names) && !is_built_in(wheel.name.as_ref())).into_iter();
        let (mut chosen, mut followed) = (BTreeMap::new(), BTreeSet::new());
        while let Some((wheel, extras)) = pending.pop_front().or_else(|| named.next()) {
            let wheel: &Wheel = chosen.entry(&wheel.name).or_insert(wheel);
            if !followed.insert((&wheel.name, extras)) {
                continue;
            }
            pending.extend(wheel.undeclared_imports().iter().flat_map(|module| providing(module)));
            for requirement in wheel.requirements.iter().filter(|it| it.evaluate_markers(&environment, extras)) {
                let name = requirement.name.as_ref();
                let candidates = self.usable().filter(|it| it.name == requirement.name && !is_built_in(name));
                match best(candidates, &version, Some(requirement)) {
                    Some(required) => pending.push_back((required, &requirement.extras)),
                    None => _ = selection.others.insert(name.to_owned()),
                }
            }
        }
        let refused = |file: &str, refusal: &Refusal| format!("the wheel {file} was refused: {refusal}");
        let unreadable = self
            .offers
            .iter()
            .zip(self.all())
            .filter_map(|(offer, it)| Some(refused(&offer.name(), it.as_ref().err()?)));
        selection.refusals.extend(unreadable);
        for wheel in chosen.into_values() {
            match wheel.unpack() {
                Ok(unpacked) => selection.wheels.push(unpacked),
                Err(refusal) => selection.refusals.push(refused(&wheel.file, refusal)),
            }
        }
        selection
    }
}

/// One that does not fit is still tried: if it then fails to import, the result says why.
fn best<'a>(
    wheels: impl Iterator<Item = &'a Wheel>,
    python: &Version,
    wanted: Option<&Requirement>,
) -> Option<&'a Wheel> {
    wheels.max_by_key(|wheel| {
        let is_allowed = match wanted.and_then(|requirement| requirement.version_or_url.as_ref()) {
            Some(VersionOrUrl::VersionSpecifier(versions)) => versions.contains(&wheel.version),
            _ => true,
        };
        let runs_here = wheel.python.as_ref().is_none_or(|versions| versions.contains(python));
        (runs_here, is_allowed, &wheel.version, wheel.file.ends_with("-any.whl"))
    })
}

/// The sandbox, as markers see it.
fn environment(python: &str) -> Option<MarkerEnvironment> {
    let builder = MarkerEnvironmentBuilder {
        implementation_name: "cpython",
        implementation_version: python,
        os_name: "posix",
        platform_machine: "wasm32",
        platform_python_implementation: "CPython",
        platform_release: "",
        platform_system: "Linux",
        platform_version: "",
        python_full_version: python,
        python_version: python.rsplit_once('.')?.0,
        sys_platform: "linux",
    };
    builder.try_into().ok()
}
