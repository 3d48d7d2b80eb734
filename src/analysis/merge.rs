//! Reads one version of a snippet beside another, so that the values built for it will do for both.

use super::{Facts, Operand, PlaceId, Root, Step, Use};

impl Facts {
    /// Adds all that the other version asks of its places. Guards and sites stay this version's own.
    pub(super) fn merge(&mut self, other: &Self) {
        let own_entries: Vec<String> = (0..self.entries.len()).map(|entry| self.route_to(entry)).collect();
        let other_entries: Vec<String> = (0..other.entries.len()).map(|entry| other.route_to(entry)).collect();
        for (entry, route) in self.entries.iter_mut().zip(&own_entries) {
            entry.is_offered &= other_entries.contains(route);
        }

        // Parents and operands come before the places that are reached by them.
        let mut ours: Vec<Option<PlaceId>> = Vec::new();
        for id in other.places.ids() {
            let place = &other.places[id];
            let operand = |operand: &Operand| translated(operand, &ours);
            let step = match &place.step {
                Step::Root(Root::Argument { entry, name }) => {
                    let twin = own_entries.iter().position(|route| *route == other_entries[*entry]);
                    ours.push(twin.and_then(|twin| self.argument_like(twin, other, *entry, name)));
                    continue;
                }
                Step::Root(Root::File { path, line }) => Step::Root(Root::File { path: operand(path), line: *line }),
                Step::Call { site, first } => Step::Call { site: *site, first: operand(first) },
                Step::NamedBy(name) => Step::NamedBy(operand(name)),
                Step::Item(key) => Step::Item(operand(key)),
                &Step::Operator { name, ref other, reflected } => {
                    Step::Operator { name, other: operand(other), reflected }
                }
                step => step.clone(),
            };
            let twin = match (step, place.parent) {
                (Step::Root(root), _) => Some(self.places.root(root, 0)),
                (step, parent) => parent.and_then(|parent| ours[parent.0 as usize]).and_then(|parent| {
                    self.same_call(parent, &step, &ours).or_else(|| self.places.child(parent, step, 0))
                }),
            };
            ours.push(twin);
        }
        for (id, twin) in other.places.ids().zip(&ours).filter_map(|(id, twin)| Some((id, (*twin)?))) {
            for usage in &other.places[id].uses {
                let usage = match usage {
                    Use::Searched(part) => Use::Searched(translated(part, &ours)),
                    Use::ItemSet(key) => Use::ItemSet(translated(key, &ours)),
                    usage => usage.clone(),
                };
                self.places.note(twin, usage);
            }
        }
        let links: Vec<_> = other.links.iter().filter(|link| !self.links.contains(link)).cloned().collect();
        self.links.extend(links);
        self.submodules.extend(other.submodules.iter().cloned());
        self.package_depth = self.package_depth.max(other.package_depth);
    }

    /// What a driver writes to make a call, but for its arguments.
    fn route_to(&self, entry: usize) -> String {
        let chain = std::iter::successors(Some(&self.entries[entry]), |entry| self.entries.get(entry.on?));
        let is_constructor = self.entries[entry].extras.is_some();
        // A class is constructed once for each method, which is the entry after.
        let method = self.entries.get(entry + 1).filter(|next| is_constructor && next.on == Some(entry));
        method.into_iter().chain(chain).map(|it| format!("{}/{:?}/", it.path, it.style)).collect::<String>()
            + if is_constructor { "new" } else { "" }
    }

    /// Our place for the other's parameter: that of the same name, or else in the same position.
    fn argument_like(&self, entry: usize, other: &Self, theirs: usize, name: &str) -> Option<PlaceId> {
        let position = || other.entries[theirs].arguments.iter().position(|argument| argument.name == name);
        let named = self.places.find_root(Root::Argument { entry, name: name.to_owned() });
        named.or_else(|| Some(self.entries[entry].arguments.get(position()?)?.place))
    }

    /// Calls are told apart by where they are written, which a change moves. So they pair off in order.
    fn same_call(&self, callee: PlaceId, step: &Step, taken: &[Option<PlaceId>]) -> Option<PlaceId> {
        let Step::Call { first, .. } = step else { return None };
        let is_alike =
            |call: &PlaceId| matches!(&self.places[*call].step, Step::Call { first: own, .. } if own == first);
        let mut alike = self.places[callee].children.iter().copied().filter(is_alike);
        alike.clone().find(|call| !taken.contains(&Some(*call))).or(alike.next_back())
    }
}

fn translated(operand: &Operand, ours: &[Option<PlaceId>]) -> Operand {
    match operand {
        Operand::Place(id) => ours.get(id.0 as usize).copied().flatten().map_or(Operand::Some(""), Operand::Place),
        other => other.clone(),
    }
}
