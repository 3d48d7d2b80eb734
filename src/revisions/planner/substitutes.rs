//! What one revision has in the place of a definition that only the other has.

use std::collections::BTreeSet;

use super::Planner;
use crate::compare::{Changes, Side};
use crate::python;
use crate::revisions::definitions::{Kind, Lines, SCRIPT};
use crate::revisions::pairing::{self, Id};
use crate::revisions::task::{Part, Task};

/// The special methods that a class has without defining them, or that change what its others do.
const IMPLIED_METHODS: &str =
    "init new post_init eq ne hash repr str format bool getattr getattribute setattr delattr init_subclass";

impl Planner<'_> {
    /// Compares a definition that only one side has with what the other has in its place.
    pub(super) fn replacement(&self, side: Side, id: Id) -> Option<Task> {
        let own = self.definition(side, id);
        let (other, focus) = self.substitute(side, id).filter(|(_, focus)| !focus.is_empty())?;
        let substitute = Part { name: own.name.clone(), ..self.part(side.other(), other, focus) };
        let parts = side.with_other(self.part(side, id, own.extent.clone()), substitute);
        let must_run = Changes { lines: side.with_other(own.statements.lines().collect(), BTreeSet::new()) };
        Some(Task { parts, must_run: Some(must_run), in_helpers: Changes::default() })
    }

    /// What the other side has for the name of such a definition: an import, an alias, or an inherited method. It has no
    /// lines if a task for top-level code has them.
    pub(super) fn substitute(&self, side: Side, id: Id) -> Option<(Id, Vec<Lines>)> {
        let (own, other) = (self.definition(side, id), side.other());
        let Some(owner) = pairing::owner(&self.files, side, id) else {
            let (module, script) = (&self.run[id.file][other], self.id_of(other, id.file, SCRIPT)?);
            let is_in_the_script = own.kind == Kind::Variable && module.imports_of(&own.name).next().is_none();
            let lines = module.lines_binding(&own.name).filter(|_| !is_in_the_script);
            return module.names.contains(&own.name).then(|| (script, lines.collect()));
        };
        let class_id = self.pairing.partner(side, owner).filter(|_| own.kind == Kind::Function)?;
        let (module, class) = (self.files[class_id.file][other], self.as_written(other, class_id));
        let name = own.own_name();
        let inherited = self.revisions[other].ancestry(module, class).having(name);
        let is_special = python::is_dunder(name)
            && (side == Side::Old || IMPLIED_METHODS.split(' ').any(|it| it == name.trim_matches('_')));
        let calls_its_base = own.uses.names.contains_key("super") && own.uses.attributes.contains_key(name);
        let attributes = Vec::from_iter(class.pieces.iter().filter(|it| it.binds.iter().any(|it| it == name)));
        let nearby = inherited.filter(|(home, _)| home.path == module.path);
        let nearby = nearby.and_then(|(_, base)| module.definitions.get(&format!("{}.{name}", base.name)));
        let pieces = class
            .pieces
            .first()
            .into_iter()
            .chain(attributes.iter().copied())
            .chain(nearby.into_iter().flat_map(|it| &it.pieces));
        let has_one = inherited.is_some() || is_special || calls_its_base || !attributes.is_empty();
        has_one.then(|| (class_id, pieces.map(|it| it.lines.clone()).collect()))
    }
}
