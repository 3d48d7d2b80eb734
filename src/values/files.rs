//! Files and folders, with content that suits how they are read.

use super::text::encoded;
use super::{Builder, ValueSpec};
use crate::analysis::{Operand, PlaceId, Root, Step, Use};
use crate::context::{Item, Value};
use crate::python::Literal;
use crate::types::Type;
use crate::values::knowledge::KNOWLEDGE;
use crate::values::plan::Goal;

const NEW_FOLDER: &str =
    "if not ${pathlib}.Path($0).exists():\n    ${os}.makedirs($0)\n    ${pathlib}.Path($1).touch()";

impl<'a> Builder<'a> {
    pub(super) fn files(&mut self) {
        let mut files: Vec<(String, ValueSpec)> = Vec::new();
        for (id, root) in self.plan.facts.places.roots() {
            let Root::File { path, .. } = root else { continue };
            let given = &self.plan.facts.options.files;
            let is_open = |path: &String| !given.contains(path);
            let Some(path) = self.path(id, path).filter(is_open) else { continue };
            match files.iter_mut().find(|(own, _)| *own == path) {
                Some((_, spec)) => spec.ids.push(id),
                None => files.push((path, self.spec(id))),
            }
        }
        files.into_iter().for_each(|(path, spec)| self.file(&path, &spec));
    }

    /// A computed path is known only once a run has failed to find it, and then comes as a goal.
    fn path(&mut self, file: PlaceId, path: &Operand) -> Option<String> {
        let learned = self.spec(file).exact().and_then(Literal::text);
        let given = || match path {
            Operand::Place(id) if *self.plan.facts.places.root_of(*id) == Root::CommandLine => {
                Some(self.text(&self.spec(*id), 0))
            }
            Operand::Place(id) if !self.plan.with_names || !self.is_supplied(*id) => None,
            Operand::Place(id) if *self.with_other_calls(*id).kind().ty() == Type::PATH => {
                Some(path_name(&self.with_other_calls(*id)).to_owned())
            }
            _ => self.operand(path, 0)?.literal()?.text(),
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
                "data" => self.write_file("data/data.txt", &path.none()),
                _ => self.write_file(name, &path.none()),
            }
        }
        name.into()
    }

    fn is_supplied(&self, id: PlaceId) -> bool {
        match self.plan.facts.places.root_of(id) {
            Root::Argument { entry_point, .. } => self.plan.runs(Some(*entry_point)),
            _ => true,
        }
    }

    fn file(&mut self, path: &str, spec: &ValueSpec<'a>) {
        let (exists, is_folder) = (spec.through(&["exists"]), spec.through(&["is_folder"]));
        let listed = spec.through(&["list"]);
        let folder = is_folder.truth().unwrap_or(!listed.is_empty() || !is_folder.is_empty() || path.ends_with('/'));
        let absent = spec.wants(&Goal::Absent) || exists.truth() == Some(false);
        let unread = spec.used(&Use::Written) && exists.truth().is_none() && !spec.wants(&Goal::Present);
        match () {
            _ if absent => {}
            _ if !spec.through(&["sqlite"]).is_empty() && self.structured("sqlite", spec).is_none() => {
                self.make_parent(path);
            }
            _ if !spec.through(&["glob"]).is_empty() => {
                if spec.through(&["glob"]).truth() != Some(false) {
                    self.write_file(&path.replace("**/", "").replace('*', "data").replace('?', "a"), &spec.none());
                }
            }
            _ if folder && listed.truth() == Some(false) => self.make_folder(path),
            _ if folder => {
                let names = listed.each().and(&listed.each().at(2).each());
                let name = if names.has_goals_within() {
                    self.text(&names, 0).replace('/', "")
                } else {
                    "data.txt".to_owned()
                };
                // A folder such as /etc may exist where the prefix is pasted, and must get no invented file there.
                let file = format!("{}/{name}", path.trim_end_matches('/'));
                match path.starts_with('/') {
                    true => self.writer.set_up(Item::template(NEW_FOLDER, &[path.into(), file.as_str().into()])),
                    false => self.write_file(&file, &spec.none()),
                }
            }
            _ if unread => self.make_parent(path),
            _ => self.write_file(path, spec),
        }
    }

    fn make_folder(&mut self, path: &str) {
        if !matches!(path, "" | "." | "/tmp") {
            self.writer.set_up(Item::template("${os}.makedirs($0, exist_ok=True)", &[path.into()]));
        }
    }

    fn make_parent(&mut self, path: &str) {
        path.rsplit_once('/').into_iter().for_each(|(folder, _)| self.make_folder(folder));
    }

    fn write_file(&mut self, path: &str, spec: &ValueSpec<'a>) {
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
        self.make_parent(path);
        let statement = format!("if not ${{pathlib}}.Path($0).exists():\n    {create}");
        self.writer.set_up(Item::template(&statement, &[path.into(), content, member]));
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
        let columns: Vec<_> =
            cells.filter_map(|(key, cell)| Some((self.operand(key, 0)?.literal()?.text()?, cell))).collect();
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
