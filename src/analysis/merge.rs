//! Reads one version of a snippet together with another, so that the values built for it will do for both.

use super::ids::IdVec;
use super::{EntryPointId, Facts, Operand, PlaceId, Root, Step, Use};

/// Our place for each of the other version's, where we have one.
type Counterparts = IdVec<PlaceId, Option<PlaceId>>;

impl Facts {
    /// Adds all that the other version asks of its places. Guards and sites stay this version's own.
    pub(super) fn merge(&mut self, other: &Self) {
        let (own_routes, other_routes) = (self.routes_to_entry_points(), other.routes_to_entry_points());
        for (entry_point, route) in self.entry_points.iter_mut().zip(own_routes.iter()) {
            entry_point.is_offered &= other_routes.iter().any(|other| other == route);
        }

        // Parents and operands come before the places that are reached by them.
        let mut ours = Counterparts::default();
        for id in other.places.ids() {
            let place = &other.places[id];
            let operand = |operand: &Operand| translated(operand, &ours);
            let step = match &place.step {
                Step::Root(Root::Argument { entry_point, name }) => {
                    let counterpart = own_routes.ids().find(|&own| own_routes[own] == other_routes[*entry_point]);
                    ours.push(
                        counterpart.and_then(|counterpart| self.argument_like(counterpart, other, *entry_point, name)),
                    );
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
            let counterpart = match (step, place.parent) {
                (Step::Root(root), _) => Some(self.places.root(root, 0)),
                (step, parent) => parent.and_then(|parent| ours[parent]).and_then(|parent| {
                    self.same_call(parent, &step, &ours).or_else(|| self.places.child(parent, step, 0))
                }),
            };
            ours.push(counterpart);
        }
        for (id, counterpart) in ours.enumerate().filter_map(|(id, counterpart)| Some((id, (*counterpart)?))) {
            self.places.declare(counterpart, &other.places[id].declared);
            for usage in &other.places[id].uses {
                let usage = match usage {
                    Use::Searched(part) => Use::Searched(translated(part, &ours)),
                    Use::ItemSet(key) => Use::ItemSet(translated(key, &ours)),
                    usage => usage.clone(),
                };
                self.places.note(counterpart, usage);
            }
        }
        let links: Vec<_> = other.links.iter().filter(|link| !self.links.contains(link)).cloned().collect();
        self.links.extend(links);
        self.submodules.extend(other.submodules.iter().cloned());
        self.package_depth = self.package_depth.max(other.package_depth);
    }

    fn routes_to_entry_points(&self) -> IdVec<EntryPointId, String> {
        self.entry_points.ids().map(|id| self.route_to(id)).collect()
    }

    /// What a driver writes to make a call, but for its arguments.
    fn route_to(&self, entry_point: EntryPointId) -> String {
        let chain = self.call_chain(entry_point).map(|call| &self.entry_points[call]);
        let is_constructor = self.entry_points[entry_point].extras.is_some();
        // A class is constructed once for each method, which is the entry point after.
        let method = self
            .entry_points
            .get(EntryPointId(entry_point.0 + 1))
            .filter(|next| is_constructor && next.on == Some(entry_point));
        method.into_iter().chain(chain).map(|it| format!("{}/{:?}/", it.path, it.style)).collect::<String>()
            + if is_constructor { "new" } else { "" }
    }

    /// Our place for the other's parameter: that of the same name, or else in the same position.
    fn argument_like(
        &self,
        entry_point: EntryPointId,
        other: &Self,
        theirs: EntryPointId,
        name: &str,
    ) -> Option<PlaceId> {
        let position = || other.entry_points[theirs].parameters.iter().position(|parameter| parameter.name == name);
        let named = self.places.find_root(Root::Argument { entry_point, name: name.to_owned() });
        named.or_else(|| Some(self.entry_points[entry_point].parameters.get(position()?)?.place))
    }

    /// Calls are told apart by where they are written, which a change moves. So they pair off in order.
    fn same_call(&self, callee: PlaceId, step: &Step, taken: &Counterparts) -> Option<PlaceId> {
        let Step::Call { first, .. } = step else { return None };
        let is_alike =
            |call: &PlaceId| matches!(&self.places[*call].step, Step::Call { first: own, .. } if own == first);
        let mut alike = self.places[callee].children.iter().copied().filter(is_alike);
        alike.clone().find(|call| taken.iter().all(|counterpart| *counterpart != Some(*call))).or(alike.next_back())
    }
}

fn translated(operand: &Operand, ours: &Counterparts) -> Operand {
    match operand {
        Operand::Place(id) => ours.get(*id).copied().flatten().map_or(Operand::UNKNOWN, Operand::Place),
        other => other.clone(),
    }
}
