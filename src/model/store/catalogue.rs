//! How models are named: by the catalogue, or by their place on the hub.

use std::fmt;
use std::sync::LazyLock;

use serde::Deserialize;

use super::Error;

#[derive(Deserialize)]
pub struct CatalogueModel {
    pub name: String,
    pub source: Source,
    pub megabytes: u64,
    pub about: String,
}

/// The recommended model comes first.
pub fn entries() -> &'static [CatalogueModel] {
    #[derive(Deserialize)]
    struct Catalogue {
        model: Vec<CatalogueModel>,
    }
    static CATALOGUE: LazyLock<Catalogue> =
        LazyLock::new(|| toml::from_str(include_str!("../../../models/catalogue.toml")).expect("it is a constant"));
    &CATALOGUE.model
}

/// `OWNER/REPOSITORY/FILE.gguf`, which is safe both in a URL and as a relative path.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct Source {
    pub(super) repository: String,
    /// It may be in a folder of the repository.
    pub(super) file: String,
}

impl Source {
    /// From a name in the catalogue, or the source spelt out.
    pub fn named(name: &str) -> Result<Self, Error> {
        match entries().iter().find(|entry| entry.name.eq_ignore_ascii_case(name)) {
            Some(entry) => Ok(entry.source.clone()),
            None => name.to_owned().try_into(),
        }
    }

    pub fn entry(&self) -> Option<&'static CatalogueModel> {
        entries().iter().find(|entry| entry.source == *self)
    }

    /// The shortest name that [`Source::named`] knows it by.
    pub fn name(&self) -> String {
        self.entry().map_or_else(|| self.to_string(), |entry| entry.name.clone())
    }

    /// Whether it is named like `model-00001-of-00003.gguf`.
    pub(super) fn is_part(&self) -> bool {
        let is_count = |word: &str| word.len() == 5 && word.bytes().all(|byte| byte.is_ascii_digit());
        let words: Vec<_> = self.file.trim_end_matches(".gguf").split('-').collect();
        matches!(words[..], [.., index, "of", total] if is_count(index) && is_count(total) && total != "00001")
    }
}

impl TryFrom<String> for Source {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        let is_plain = |part: &str| {
            part.starts_with(|first| first != '.')
                && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte))
        };
        match text.splitn(3, '/').collect::<Vec<_>>()[..] {
            [owner, name, file] if file.ends_with(".gguf") && text.split('/').all(is_plain) => {
                Ok(Self { repository: format!("{owner}/{name}"), file: file.into() })
            }
            _ => Err(Error::UnknownName(text)),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.repository, self.file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_is_found_by_its_name_and_by_its_source() {
        for entry in entries() {
            assert_eq!(Source::named(&entry.name.to_uppercase()).unwrap(), entry.source);
            assert_eq!(Source::named(&entry.source.to_string()).unwrap().name(), entry.name);
        }
    }

    #[test]
    fn a_source_cannot_leave_the_store() {
        for name in
            ["", "a/b", "a/b/c.bin", "/a/b/c.gguf", "a/../c.gguf", "a/b//c.gguf", "a/b/..\\c.gguf", "a/b/?.gguf"]
        {
            assert!(Source::named(name).is_err(), "{name}");
        }
        assert_eq!(Source::named("a/b/q4/c.gguf").unwrap().file, "q4/c.gguf");
    }
}
