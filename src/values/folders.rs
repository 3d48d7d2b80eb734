//! The entries of a folder that the snippet lists, with names that pass its patterns and its tests.

use super::plan::Goal;
use super::{Builder, ValueSpec};
use crate::analysis::Operand;

const USUAL_STEM: &str = "data";
const USUAL_SUFFIX: &str = ".txt";
/// Two patterns that match any name. An untested name gets a suffix only from the first.
pub(super) const ANY_FILE: &str = "*";
const ANY_FOLDER: &str = "**";
/// Each costs the prefix two lines.
const MAX_ENTRIES: usize = 12;

/// Something that a listing is to find.
pub(super) struct Entry<'a> {
    /// That of a folder ends with a slash.
    pub path: String,
    /// The places by which the snippet has its name or its path.
    pub known_as: ValueSpec<'a>,
}

impl Entry<'_> {
    fn into_folder(self) -> Self {
        Self { path: self.path + "/", ..self }
    }
}

impl<'a> Builder<'a> {
    /// What is to be found at a path, which is a pattern if it is given to `glob`.
    pub(super) fn entries(&mut self, path: &str, file: &ValueSpec<'a>) -> Vec<Entry<'a>> {
        let mut entries = self.matches(path, &file.through(&["glob"]));
        entries.extend(self.entries_like(path, ANY_FILE, &file.through(&["list", "scan"])));

        let walk = file.through(&["walk"]);
        if walk.is_empty() || walk.truth() == Some(false) {
            return entries;
        }
        let [folder, folders, files] = [0, 1, 2].map(|index| walk.any_element().at(index));
        // The root is there on every machine, and so gets no new name.
        let path = if path == "/" { "/tmp" } else { path };
        // `if "Chrome" in root`
        let path = match folder.has_goals_within() {
            true => format!("{path}/{}", self.name_like(ANY_FOLDER, &aliases(&folder))),
            false => path.to_owned(),
        };
        if !folders.is_leaf() || folders.has_goals_within() {
            let found = self.entries_like(&path, ANY_FOLDER, &folders);
            entries.extend(found.into_iter().map(Entry::into_folder));
        }
        entries.extend(self.entries_like(&path, ANY_FILE, &files));
        entries
    }

    /// What a `glob` for this pattern is to find.
    pub(super) fn matches(&mut self, pattern: &str, listing: &ValueSpec<'a>) -> Vec<Entry<'a>> {
        let whole = pattern.trim_end_matches('/');
        let (folders, name) = whole.rsplit_once('/').unwrap_or((".", whole));
        let folders = folders.split('/').map(|folder| if folder == "**" { "." } else { folder });
        let folder = folders.map(|folder| instance_of(folder, USUAL_STEM)).collect::<Vec<_>>().join("/");
        let found = self.entries_like(folder.trim_end_matches("/."), name, listing);
        if whole == pattern { found } else { found.into_iter().map(Entry::into_folder).collect() }
    }

    pub(super) fn entries_like(&mut self, folder: &str, pattern: &str, listing: &ValueSpec<'a>) -> Vec<Entry<'a>> {
        if listing.is_empty() {
            return Vec::new();
        }
        let known_as = aliases(&listing.any_element().and(&listing.items()));
        let first = self.name_like(pattern, &known_as);
        let numbered = |nth: usize| match first.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) {
            _ if nth == 1 => first.clone(),
            Some((stem, suffix)) => format!("{stem}{nth}.{suffix}"),
            None => format!("{first}{nth}"),
        };
        // `"wallet.dat" in os.listdir(folder)`
        let asked_for = listing.goals().filter_map(|goal| match goal {
            Goal::Has(Operand::Literal(name)) => name.text().map(|name| plain_name(&name)),
            _ => None,
        });
        let names = (1..=self.length(listing, 1).min(MAX_ENTRIES)).map(numbered).chain(asked_for);
        let path = |name| if folder == "." { name } else { format!("{}/{name}", folder.trim_end_matches('/')) };
        names.map(|name| Entry { path: path(name), known_as: known_as.clone() }).collect()
    }

    fn name_like(&mut self, pattern: &str, name: &ValueSpec<'a>) -> String {
        let mut whole = self.text_like(USUAL_STEM, name);
        if name.as_text().exact().is_some() {
            return plain_name(&whole);
        }
        if whole == USUAL_STEM && pattern == ANY_FILE && !name.has_goals_within() {
            whole += USUAL_SUFFIX;
        }
        let (stem, suffix) = whole.split_at(whole.rfind('.').filter(|&dot| dot > 0).unwrap_or(whole.len()));
        let whole = self.text_like(stem, &name.attribute("stem")) + &self.text_like(suffix, &name.attribute("suffix"));
        let tests = name.as_text().calls(&["match"]).into_iter().filter(|(_, result)| result.truth() == Some(true));
        let patterns = tests.filter_map(|(it, _)| if let Operand::Literal(it) = it { it.text() } else { None });
        // A backslash in the snippet's own pattern has to stay, or the name would not match: `images\*.jpg`.
        instance_of(pattern, &plain_name(&patterns.fold(whole, |name, pattern| instance_of(&pattern, &name))))
    }
}

/// An entry, with its name and its whole path. A test of either is taken for a test of the name.
fn aliases<'a>(entry: &ValueSpec<'a>) -> ValueSpec<'a> {
    entry.closure(|it| it.attribute("name").and(&it.attribute("path")))
}

/// A name that stays in its folder.
fn plain_name(text: &str) -> String {
    match text.replace('\0', "").rsplit(['/', '\\']).next() {
        None | Some("" | "." | "..") => USUAL_STEM.to_owned(),
        Some(name) => name.to_owned(),
    }
}

/// A name that a shell pattern matches, and that keeps as much as it can of the one preferred.
fn instance_of(pattern: &str, preferred: &str) -> String {
    let pattern = with_single_letters_chosen(pattern);
    let Some((before, end)) = pattern.rsplit_once('*') else { return pattern };
    let mut fixed_parts = before.split('*');
    let rest = fixed_parts.next().and_then(|start| preferred.strip_prefix(start)?.strip_suffix(end));
    if rest.and_then(|rest| fixed_parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some() {
        return preferred.to_owned();
    }
    let stem = preferred.rsplit_once('.').filter(|(stem, _)| !stem.is_empty() && !end.is_empty());
    format!("{}{}{end}", before.replace('*', USUAL_STEM), stem.map_or(preferred, |(stem, _)| stem))
}

/// With a letter in the place of each `?` and `[a-z]`.
fn with_single_letters_chosen(pattern: &str) -> String {
    let (mut chosen, mut rest) = (String::new(), pattern);
    while let Some((before, (set, after))) = rest.split_once('[').and_then(|(a, b)| Some((a, b.split_once(']')?))) {
        chosen += before;
        chosen.push(set.chars().next().filter(|letter| *letter != '!').unwrap_or('x'));
        rest = after;
    }
    (chosen + rest).replace('?', "a")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_made_to_match_a_pattern() {
        let patterns = ["*", "*.*", "*.png", "id_*", "*key*", "log-[0-9]?.gz", "notes", "a[b"];
        let names = ["a.pem", "a.pem", "a.png", "id_a.pem", "datakeya.pem", "log-0a.gz", "notes", "a[b"];
        assert_eq!(patterns.map(|pattern| instance_of(pattern, "a.pem")), names);
    }

    #[test]
    fn no_name_leads_out_of_its_folder() {
        assert_eq!(["../../x", "..", "a/", "c:\\b"].map(plain_name), ["x", "data", "data", "b"]);
    }
}
