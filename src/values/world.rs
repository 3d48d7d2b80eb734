//! The prefix: modules, files and input, then the unresolved names.

use super::knowledge::KNOWLEDGE;
use super::{Builder, Kind, ValueSpec};
use crate::analysis::library::STDLIB;
use crate::analysis::{EntryPointId, Facts, HOME, Operand, PlaceId, Root, Use};
use crate::context::{Import, Item, Value};
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::plan::Goal;

/// The statement that gives a name the real thing of this dotted name.
pub fn real_name(facts: &Facts, name: &str, real: &str) -> Item {
    match facts.split_module(real) {
        ("", builtin) => Item::bind(name, Value::dotted(builtin)),
        (module, "") => Item::Import(Import::module(module, name)),
        (module, member) => Item::Import(Import::member(module, member, name)),
    }
}

impl<'a> Builder<'a> {
    pub(super) fn world(&mut self) {
        let facts = &*self.plan.facts;
        self.home();
        self.files();
        if let Some(package) = facts.package() {
            self.writer.bind("__package__", package.as_str().into());
        }
        for module in &facts.submodules {
            self.writer.set_up(Item::Import(Import::module(module, module)));
        }
        for id in facts.places.ids() {
            self.module(id);
        }
        for (id, root) in facts.places.roots() {
            let spec = self.spec(id);
            let dormant = !spec.has_goals_within();
            match root {
                _ if spec.wants(&Goal::Absent) => {}
                Root::Patch(path) if dormant && STDLIB.platform.contains(path) => {}
                Root::Patch(path) => {
                    let value = self.value(&spec, 0);
                    self.patch(path, value);
                }
                Root::Name(name) if !self.plan.with_names || (dormant && name == "__name__") => {}
                Root::Name(name) if facts.options.names.contains(name) => {}
                Root::Name(name) => {
                    let value = self.value(&spec, 0);
                    self.writer.bind(name, value);
                }
                Root::Input => self.input(&spec),
                Root::Stdin => {
                    let content = self.content(&spec);
                    self.writer.set_up(Item::template("${sys}.stdin = ${io}.StringIO($0)", &[content]));
                    if !spec.attribute("fileno").is_empty() {
                        self.writer.set_up(Item::template("${sys}.stdin.fileno = lambda: 0", &[]));
                    }
                }
                Root::Argv if self.program().is_some() => {}
                Root::Argv => self.arguments(&spec),
                Root::CommandLine => self.command_line(),
                Root::Environ => self.environment(&spec),
                Root::Machine(function) => self.machine(function, &spec),
                Root::Clock => self.clock(&spec),
                Root::Module(_) | Root::File { .. } | Root::Home | Root::Argument { .. } => {}
            }
        }
        let is_given = |root: &Root| matches!(root, Root::Name(name) if facts.options.names.contains(name));
        facts.links.iter().filter(|(root, _)| !is_given(root)).for_each(|(root, real)| self.link(root, real));
    }

    /// Gives the snippet a home of its own, so that no path which it computes from there leads into the real one.
    fn home(&mut self) {
        let places = &self.plan.facts.places;
        let variables = ValueSpec::new(self.plan, Vec::from_iter(places.find_root(Root::Environ)));
        let mut read = variables.items().keyed().into_iter().chain(variables.calls(&["get"]));
        if places.find_root(Root::Home).is_some() || read.any(|(name, _)| is_home(name)) {
            self.writer.set_up(Item::template("${os}.environ['HOME'] = ${os}.path.abspath($0)", &[HOME.into()]));
            self.make_folder(HOME);
        }
    }

    fn module(&mut self, id: PlaceId) {
        let spec = self.spec(id);
        if self.plan.facts.places.lineage(id).any(|id| self.spec(id).wants(&Goal::Absent)) {
            return;
        }
        for usage in spec.uses() {
            if let Use::Imported(path) = usage {
                let module = self.value(&spec, 0);
                self.install(path, module);
            }
        }
    }

    fn install(&mut self, path: &str, module: Value) {
        self.writer.set_up(Item::template("${sys}.modules[$0] = $1", &[path.into(), module]));
    }

    pub(super) fn patch(&mut self, path: &str, value: Value) {
        if let Some((owner, name)) = path.rsplit_once('.') {
            let owner = self.library_value(owner);
            self.writer.set_up(Item::Bind { target: owner.attribute(name), value });
        }
    }

    fn link(&mut self, root: &Root, real: &str) {
        match (root, self.plan.facts.split_module(real)) {
            (Root::Module(path), _) => self.install(path, self.library_value(real)),
            (Root::Patch(path), _) => self.patch(path, self.library_value(real)),
            (Root::Name(name), ("", builtin)) => self.writer.bind(name, Value::dotted(builtin)),
            (Root::Name(name), _) => self.writer.set_up(real_name(&self.plan.facts, name, real)),
            _ => {}
        }
    }

    /// Typed lines where their order is plain; otherwise `input` itself is replaced.
    fn input(&mut self, spec: &ValueSpec<'a>) {
        let mut answers = spec.called().keyed();
        if answers.is_empty() {
            let value = self.value(spec, 0);
            return self.writer.bind("input", value);
        }
        let places = &self.plan.facts.places;
        answers.retain(|(_, answer)| answer.ids.iter().all(|&id| self.plan.runs(self.entry_point_of(id))));
        if answers.iter().any(|(_, answer)| answer.raised().is_some()) || spec.wants(&Goal::Kind(Kind::Function)) {
            let replies: Vec<_> = (answers.iter())
                .map(|(_, answer)| {
                    answer.raised().map(|class| self.error(class)).unwrap_or_else(|| self.string(answer, 0))
                })
                .collect();
            return self.writer.bind("input", Value::need("replies").call(replies));
        }
        // A loop's second answer is typed only when it, or the first, was steered.
        let line_of = |answer: &ValueSpec| places[answer.ids[0]].line;
        let steered: Vec<u32> =
            answers.iter().filter(|(_, it)| it.has_goals_within()).map(|(_, it)| line_of(it)).collect();
        let (mut typed, mut seen) = (String::new(), Vec::new());
        for (prompt, answer) in &answers {
            let site = (line_of(answer), *prompt);
            let repeats = seen.last() == Some(&site) && !matches!(prompt, Operand::Typed(Type::None));
            if !repeats || steered.contains(&site.0) || spec.variant() == 1 {
                typed += &(self.text(answer, 0) + "\n");
            }
            self.kinds.extend(answer.ids.iter().map(|&id| (id, Kind::Str)));
            seen.push(site);
        }
        let again = if spec.variant() > 1 {
            "${sys}.stdin = ${io}.StringIO($0 * 20)"
        } else {
            "${sys}.stdin = ${io}.StringIO($0)"
        };
        self.writer.set_up(Item::template(again, &[typed.as_str().into()]));
    }

    /// The driver call through which a place was first reached.
    fn entry_point_of(&self, id: PlaceId) -> Option<EntryPointId> {
        self.plan.facts.sites.iter().find(|site| site.symbol.place() == Some(id))?.entry_point
    }

    fn arguments(&mut self, spec: &ValueSpec<'a>) {
        if spec.is_leaf() {
            return;
        }
        let mut texts = self.texts(spec, 0).into_iter().skip(1).map(Literal::Str).collect::<Vec<_>>();
        for goal in spec.goals() {
            if let Goal::Has(Operand::Literal(flag)) = goal {
                texts.push(flag.clone());
            }
        }
        self.writer.set_up(Item::template("${sys}.argv[1:] = $0", &[Literal::List(texts).into()]));
    }

    fn environment(&mut self, spec: &ValueSpec<'a>) {
        let tested = spec.goals().filter_map(|goal| match goal {
            Goal::Has(name) | Goal::Lacks(name) => Some((name, spec.none())),
            _ => None,
        });
        let required = spec.items().keyed();
        let asked = spec.calls(&["get", "pop"]).into_iter().filter(|(_, value)| !value.is_opaque());
        for (variable, value) in tested.chain(required).chain(asked) {
            let is_unset = value.wants(&Goal::Absent)
                || value.truth() == Some(false)
                || spec.wants(&Goal::Lacks(variable.clone()));
            let Some(name) = self.operand(variable, 0) else { continue };
            let Some(text) = name.text() else { continue };
            let statement = match is_unset {
                true if KNOWLEDGE.usual_variables.contains(&text) => {
                    Item::template("${os}.environ.pop($0, None)", &[name])
                }
                true => continue,
                false if python::words(&text).is_empty() => continue,
                false if is_home(variable) && value.as_text().goals().all(|goal| *goal == Goal::Truthy) => continue,
                false => Item::template("${os}.environ[$0] = $1", &[name, self.string(&value, 0)]),
            };
            self.writer.set_up(statement);
        }
    }
}

fn is_home(variable: &Operand) -> bool {
    *variable == Operand::Literal("HOME".into())
}
