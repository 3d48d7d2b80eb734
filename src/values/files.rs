//! Files and folders, with content that suits how they are read.

use super::folders::{ANY_FILE, Entry};
use super::text::encoded;
use super::{Builder, ValueSpec};
use crate::analysis::{Operand, PlaceId, Root, Step, Use};
use crate::context::{Item, Value};
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::KNOWLEDGE;
use crate::values::plan::Goal;

/// What must not exist yet, where the prefix is pasted, for a file to be written.
#[derive(Clone, Copy)]
enum Precaution {
    NewFile,
    NewFolder,
}

/// Something to put at a path, with all that the snippet does there.
struct File<'a> {
    path: String,
    spec: ValueSpec<'a>,
    /// For one that is there to be found in a folder: the places by which the snippet then has it.
    found_as: Option<ValueSpec<'a>>,
}

impl<'a> File<'a> {
    fn found(Entry { path, known_as }: Entry<'a>) -> Self {
        Self { path, spec: known_as.none(), found_as: Some(known_as) }
    }

    fn holds(&self, other: &Self) -> bool {
        other
            .path
            .strip_prefix(self.path.trim_end_matches('/'))
            .is_some_and(|rest| rest.starts_with('/') && rest != "/")
    }

    fn is_absent(&self) -> bool {
        self.spec.wants(&Goal::Absent) || (self.is_said_not_to_exist() && self.found_as.is_none())
    }

    fn is_said_not_to_exist(&self) -> bool {
        self.spec.through(&["exists"]).truth() == Some(false)
    }

    fn is_folder(&self) -> bool {
        let asked = self.spec.through(&["is_folder"]);
        let is_listed = !self.spec.through(&["list", "scan", "walk"]).is_empty();
        // What a listing has found can fail `isfile` only by being a folder.
        asked
            .truth()
            .unwrap_or(is_listed || !asked.is_empty() || self.path.ends_with('/') || self.is_said_not_to_exist())
    }
}

impl<'a> Builder<'a> {
    pub(super) fn files(&mut self) {
        let files = self.wanted_files();
        let (absent, present): (Vec<&File>, Vec<&File>) = files.iter().partition(|file| file.is_absent());
        let present: Vec<&File> = present.into_iter().filter(|it| !absent.iter().any(|gone| gone.holds(it))).collect();
        // A folder is made along with what is in it.
        for file in present.iter().filter(|file| !present.iter().any(|other| file.holds(other))) {
            self.file(file);
        }
    }

    fn wanted_files(&mut self) -> Vec<File<'a>> {
        let mut files: Vec<File> = Vec::new();
        for (id, root) in self.plan.facts.places.roots() {
            let Root::File { path, .. } = root else { continue };
            let is_the_entry = |file: &&File| matches!((path, &file.found_as), (Operand::Place(name), Some(names)) if names.ids.contains(name));
            let found = files.iter().find(is_the_entry).map(|file| file.path.clone());
            let is_open = |path: &String| !self.plan.facts.options.files.contains(path);
            let Some(path) = found.or_else(|| self.path(id, path)).filter(is_open) else { continue };
            let spec = self.spec(id);
            let entries = if spec.wants(&Goal::Absent) { Vec::new() } else { self.entries(&path, &spec) };
            // A pattern is no file, unless it is also used as a path.
            let is_a_pattern = !spec.is_leaf() && spec.steps().all(|step| *step == Step::Through("glob"));
            let own = (!is_a_pattern).then_some(File { path, spec, found_as: None });
            for new in own.into_iter().chain(entries.into_iter().map(File::found)) {
                match files.iter_mut().find(|file| file.path == new.path) {
                    Some(file) => {
                        file.spec.ids.extend(new.spec.ids);
                        file.found_as = file.found_as.iter().cloned().chain(new.found_as).reduce(|a, b| a.and(&b));
                    }
                    None => files.push(new),
                }
            }
        }
        files
    }

    /// A computed path is known only once a run has failed to find it, and then comes as a goal.
    fn path(&mut self, file: PlaceId, path: &Operand) -> Option<String> {
        let learned = self.spec(file).exact().and_then(Literal::text);
        let given = || match path {
            Operand::Place(id) if *self.plan.facts.places.root_of(*id) == Root::CommandLine => {
                Some(self.text(&self.spec(*id), 0))
            }
            Operand::Place(id) if self.plan.facts.places.is_in_a_listing(*id) => None,
            Operand::Place(id) if !self.plan.with_names || !self.is_supplied(*id) => None,
            Operand::Place(id) if *self.with_other_calls(*id).kind().ty() == Type::PATH => {
                Some(path_name(&self.with_other_calls(*id)).to_owned())
            }
            _ => self.operand(path, 0)?.text(),
        };
        learned
            .or_else(given)
            .filter(|path| !matches!(path.as_str(), "" | "snippet.py" | ":memory:") && !path.contains('\0'))
    }

    /// The text of a `Path`, with the file or folder there if the path's own methods need one.
    pub(super) fn path_of(&mut self, path: &ValueSpec<'a>) -> Value {
        let name = path_name(path);
        let is_there = path.results(&["exists", "is_file", "is_dir"]).truth() != Some(false);
        if is_there
            && path
                .attribute_names()
                .iter()
                .any(|method| KNOWLEDGE.file_methods.contains(method) || KNOWLEDGE.folder_methods.contains(method))
        {
            match name {
                "data" => self.fill_folder(name, path),
                _ => self.write_file(name, &path.none(), Precaution::NewFile),
            }
        }
        name.into()
    }

    /// Puts in a folder what the methods of a made-up `Path` look for there.
    fn fill_folder(&mut self, folder: &str, path: &ValueSpec<'a>) {
        let mut entries = self.entries_like(folder, ANY_FILE, &path.results(&["iterdir"]));
        for (pattern, listing) in path.calls(&["glob", "rglob"]) {
            let pattern = self.operand(pattern, 0).and_then(|it| it.text());
            entries.extend(self.matches(&format!("{folder}/{}", pattern.as_deref().unwrap_or(ANY_FILE)), &listing));
        }
        if entries.is_empty() {
            entries.push(Entry { path: format!("{folder}/data.txt"), known_as: path.none() });
        }
        entries.into_iter().for_each(|entry| self.file(&File::found(entry)));
    }

    fn is_supplied(&self, id: PlaceId) -> bool {
        match self.plan.facts.places.root_of(id) {
            Root::Argument { entry_point, .. } => self.plan.runs(Some(*entry_point)),
            _ => true,
        }
    }

    fn file(&mut self, file @ File { path, spec, found_as }: &File<'a>) {
        let is_unread =
            spec.used(&Use::Written) && spec.through(&["exists"]).truth().is_none() && !spec.wants(&Goal::Present);
        match () {
            _ if !spec.through(&["sqlite"]).is_empty() && self.structured("sqlite", spec).is_none() => {
                self.make_parent(path);
            }
            _ if file.is_folder() && found_as.is_some() && is_in_a_shared_folder(path) => {
                self.create(path, "${os}.mkdir($0)", ["".into(), "".into()], Precaution::NewFolder);
            }
            _ if file.is_folder() => self.make_folder(path.trim_end_matches('/')),
            _ if found_as.is_some() && is_in_a_shared_folder(path) => {
                self.write_file(path, spec, Precaution::NewFolder)
            }
            _ if is_unread && found_as.is_none() => self.make_parent(path),
            _ => self.write_file(path, spec, Precaution::NewFile),
        }
    }

    pub(super) fn make_folder(&mut self, path: &str) {
        if !matches!(path, "" | "." | "/tmp") {
            self.writer.set_up(Item::template("${os}.makedirs($0, exist_ok=True)", &[path.into()]));
        }
    }

    fn make_parent(&mut self, path: &str) {
        path.rsplit_once('/').into_iter().for_each(|(folder, _)| self.make_folder(folder));
    }

    fn write_file(&mut self, path: &str, spec: &ValueSpec<'a>, precaution: Precaution) {
        let extension = path.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        let opened_as = spec.branches().into_iter().find_map(|(step, _)| match step {
            Step::Through(format) if KNOWLEDGE.formats.contains_key(*format) || matches!(*format, "xml" | "ini") => {
                Some(*format)
            }
            _ => None,
        });
        let format = opened_as.unwrap_or(&extension);
        let handles = entered(&spec.through(&["open", "gz", "bz2"]));
        let pickled = !handles.through(&["pickle.load"]).is_empty();
        let content = match (self.structured(format, spec), KNOWLEDGE.contents.get(format)) {
            (Some(content), _) => content,
            (_, Some(usual)) if is_unexamined(&handles) => usual.as_str().into(),
            _ => self.content(&handles),
        };
        let member = spec.first_texts(&["read", "open", "extract", "getinfo"]).into_iter().next();
        let separator =
            spec.via(|_| true).uses().find_map(|it| if let Use::Separated(it) = it { Some(it.as_str()) } else { None });
        let member = separator.or(member.as_deref()).unwrap_or("data.txt").into();
        let create = match KNOWLEDGE.formats.get(format) {
            _ if pickled => "${pathlib}.Path($0).write_bytes($1)",
            Some(statement) => statement,
            None => "${pathlib}.Path($0).write_text($1)",
        };
        self.create(path, create, [content, member], precaution);
    }

    /// Adds a statement that makes something at the path `$0`, from `$1` and `$2`.
    fn create(&mut self, path: &str, statement: &str, [content, member]: [Value; 2], precaution: Precaution) {
        let statement = match precaution {
            Precaution::NewFile => {
                self.make_parent(path);
                format!("if not ${{pathlib}}.Path($0).exists():\n    {statement}")
            }
            Precaution::NewFolder => {
                format!("if not ${{pathlib}}.Path($3).exists():\n    ${{os}}.makedirs($3)\n    {statement}")
            }
        };
        self.writer.set_up(Item::template(&statement, &[path.into(), content, member, parent(path).into()]));
    }

    /// What a stream of bytes should hold.
    pub(super) fn binary_content(&mut self, handle: &ValueSpec<'a>) -> Value {
        let content = self.content(handle);
        if entered(handle).through(&["pickle.load"]).is_empty() { encoded(content) } else { content }
    }

    /// What a stream should hold: text, unless it is unpickled.
    pub(super) fn content(&mut self, handle: &ValueSpec<'a>) -> Value {
        let handle = entered(handle);
        let (whole, pickled) = (handle.results(&["read", "getvalue"]), handle.through(&["pickle.load"]));
        if !pickled.is_empty() {
            return self.data(&pickled, 0).within("${pickle}.dumps($0)");
        }
        let (json, rows) = (handle.through(&["json.load"]), handle.through(&["csv.reader"]));
        let records = handle.through(&["csv.DictReader"]);
        let lines = handle.clone().and(&handle.results(&["readlines"]));
        let line = lines.any_element().and(&lines.items()).and(&handle.results(&["readline"]));
        match () {
            _ if let Some(exact) = handle.exact().and_then(Literal::text) => exact.as_str().into(),
            _ if lines.clone().and(&rows).and(&records).wants(&Goal::Falsy) => "".into(),
            _ if let Some(page) = self.page(&handle) => page.as_str().into(),
            _ if !json.is_empty() => self.json(&json, 0),
            _ if !records.is_empty() => self.records(&records.any_element()).as_str().into(),
            _ if !rows.is_empty() => self.lines(|builder, nth| builder.texts(&rows.any_element(), nth).join(",")),
            _ if !whole.is_opaque() => self.string(&whole, 0),
            _ if !line.as_text().through(&["json.loads"]).is_empty() => self.string(&line, 0),
            _ => self.lines(|builder, nth| builder.text(&line, nth)),
        }
    }

    fn lines(&mut self, mut line: impl FnMut(&mut Self, usize) -> String) -> Value {
        Literal::Str((0..3).map(|nth| line(self, nth) + "\n").collect()).into()
    }

    /// A CSV file with the columns that are read from its rows.
    fn records(&mut self, row: &ValueSpec<'a>) -> String {
        let cells = row.items().keyed().into_iter().chain(row.calls(&["get"]));
        let columns: Vec<_> = cells.filter_map(|(key, cell)| Some((self.operand(key, 0)?.text()?, cell))).collect();
        if columns.is_empty() {
            return KNOWLEDGE.contents["csv"].clone();
        }
        let header: Vec<&str> = columns.iter().map(|(name, _)| name.as_str()).collect();
        let mut text = header.join(",") + "\n";
        for nth in 0..2 {
            text += &(columns.iter().map(|(_, cell)| self.text(cell, nth)).collect::<Vec<_>>().join(",") + "\n");
        }
        text
    }
}

/// A stream with what `with` gives for it, which is itself.
pub(super) fn entered<'a>(handle: &ValueSpec<'a>) -> ValueSpec<'a> {
    handle.closure(|handle| handle.via(|step| *step == Step::Enter))
}

fn parent(path: &str) -> &str {
    path.trim_end_matches('/').rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
}

/// A folder such as /etc may exist where the prefix is pasted, and must get no invented name there.
fn is_in_a_shared_folder(path: &str) -> bool {
    path.starts_with('/') && parent(path) != "/tmp"
}

fn path_name(path: &ValueSpec) -> &'static str {
    let is_joined =
        !path.via(|step| matches!(step, Step::Operator { name: "truediv", reflected: false, .. })).is_empty();
    let is_folder = is_joined || path.attribute_names().iter().any(|method| KNOWLEDGE.folder_methods.contains(method));
    if is_folder && path.results(&["is_file"]).truth() != Some(true) { "data" } else { "data.txt" }
}

/// Whether the snippet at most passes on what it reads, so that any valid file will do.
fn is_unexamined(handles: &ValueSpec) -> bool {
    !handles.has_goals_within()
        && handles.branches().iter().all(|(step, under)| match step {
            Step::Enter => true,
            Step::Attribute(_) => under.called().is_opaque(),
            Step::Through("csv.reader") => under.each().is_opaque(),
            Step::Through(function) => *function != "pickle.load" && *function != "json.load" && under.is_opaque(),
            _ => under.is_opaque(),
        })
}
