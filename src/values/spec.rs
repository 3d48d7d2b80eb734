//! Several places seen as one value, with all that is done to it and wanted of it.

use crate::analysis::{Operand, PlaceId, Root, Step, Use};
use crate::python::Literal;
use crate::values::knowledge::{self, NameHint};
use crate::values::plan::{Goal, Plan};

/// Places fall together when one value must serve them all: the results of two calls, or `d["k"]` and `d.get("k")`.
#[derive(Clone)]
pub struct ValueSpec<'a> {
    pub(super) plan: &'a Plan,
    pub ids: Vec<PlaceId>,
}

impl<'a> ValueSpec<'a> {
    pub fn new(plan: &'a Plan, ids: Vec<PlaceId>) -> Self {
        Self { plan, ids }
    }

    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn none(&self) -> Self {
        Self::new(self.plan, Vec::new())
    }

    pub fn and(mut self, other: &Self) -> Self {
        let new: Vec<_> = other.ids.iter().filter(|id| !self.ids.contains(id)).collect();
        self.ids.extend(new);
        self
    }

    pub fn uses(&self) -> impl Iterator<Item = &'a Use> {
        self.ids.iter().flat_map(|&id| &self.plan.facts.places[id].uses)
    }

    pub fn used(&self, usage: &Use) -> bool {
        self.uses().any(|own| own == usage)
    }

    pub fn goals(&self) -> impl Iterator<Item = &'a Goal> {
        self.ids.iter().flat_map(|&id| self.plan.goals_of(id))
    }

    pub fn wants(&self, goal: &Goal) -> bool {
        self.goals().any(|own| own == goal)
    }

    /// The constant that a goal asks for.
    pub fn exact(&self) -> Option<&'a Literal> {
        self.goals().find_map(|goal| match goal {
            Goal::Is(Operand::Literal(literal)) => Some(literal),
            _ => None,
        })
    }

    /// Whether the goals, as far as they speak of truth, ask for a truthy value.
    pub fn truth(&self) -> Option<bool> {
        self.goals().find_map(|goal| match goal {
            Goal::Truthy => Some(true),
            Goal::Falsy => Some(false),
            Goal::Is(Operand::Literal(literal)) => Some(literal.is_truthy()),
            _ => None,
        })
    }

    pub fn admits(&self, value: &Literal) -> bool {
        self.goals().all(|goal| goal.admits(value) != Some(false))
    }

    pub fn variant(&self) -> usize {
        self.goals().find_map(|goal| if let Goal::Variant(nth) = goal { Some(*nth) } else { None }).unwrap_or(0)
    }

    /// Of a call's result: the class that a goal wants the call to raise.
    pub(super) fn raised(&self) -> Option<&'a Operand> {
        self.goals().find_map(|goal| if let Goal::Raises(class) = goal { Some(class) } else { None })
    }

    /// Whether nothing at all is asked of the value.
    pub fn is_opaque(&self) -> bool {
        let idle = |usage: &Use| {
            matches!(
                usage,
                Use::Named(_)
                    | Use::Labelled(_)
                    | Use::Discarded
                    | Use::Parameter(_)
                    | Use::Passed { .. }
                    | Use::Column(_)
                    | Use::Axes(_)
            )
        };
        self.uses().all(idle) && self.is_leaf() && self.goals().next().is_none() && self.declared().is_unknown()
    }

    /// Whether it is passed for `self`, for want of a real instance.
    pub(super) fn is_stand_in_self(&self) -> bool {
        let Some(Step::Root(Root::Argument { entry_point, .. })) = self.step() else { return false };
        let call = self.plan.facts.entry_points.get(*entry_point).filter(|call| call.takes_stand_in_self);
        call.and_then(|call| call.parameters.first()).is_some_and(|first| self.ids.contains(&first.place))
    }

    pub fn has_goals_within(&self) -> bool {
        self.plan.goals.keys().any(|&place| self.leads_to(place))
    }

    /// Whether two of the places, or of those under them, are wanted in ways that one value cannot be.
    pub fn is_contradictory(&self) -> bool {
        if self.ids.len() < 2 || !self.has_goals_within() {
            return false;
        }
        let raises = self.raised().is_some();
        let (nothing, something): (Vec<Self>, Vec<Self>) =
            self.ids.iter().map(|&id| self.of(id)).partition(|one| one.wants(&Goal::NONE));
        raises
            || (!nothing.is_empty() && something.iter().any(|one| !one.is_leaf()))
            || self.goals().any(|goal| self.goals().any(|other| goal.conflicts_with(other)))
            || self.goals().any(|goal| matches!(goal, Goal::IsNot(Operand::Place(id)) if self.ids.contains(id)))
            || self
                .branches()
                .iter()
                .any(|(step, under)| !matches!(step, Step::Call { .. }) && under.is_contradictory())
    }

    /// The steps that the snippet takes from it, with repeats.
    pub fn steps(&self) -> impl Iterator<Item = &'a Step> {
        let places = &self.plan.facts.places;
        self.ids.iter().flat_map(|&id| &places[id].children).map(|&child| &places[child].step)
    }

    /// Whether the snippet goes on to nothing from it.
    pub fn is_leaf(&self) -> bool {
        self.steps().next().is_none()
    }

    /// The places one step on, by step.
    pub fn branches(&self) -> Vec<(&'a Step, Self)> {
        let places = &self.plan.facts.places;
        let mut branches: indexmap::IndexMap<&Step, Self> = indexmap::IndexMap::new();
        for &child in self.ids.iter().flat_map(|&id| &places[id].children) {
            branches.entry(&places[child].step).or_insert_with(|| self.none()).ids.push(child);
        }
        branches.into_iter().collect()
    }

    pub fn via(&self, wanted: impl Fn(&Step) -> bool) -> Self {
        let places = &self.plan.facts.places;
        let children = self.ids.iter().flat_map(|&id| &places[id].children);
        Self::new(self.plan, children.copied().filter(|&child| wanted(&places[child].step)).collect())
    }

    pub fn attribute_names(&self) -> Vec<&str> {
        self.steps()
            .filter_map(|step| if let Step::Attribute(name) = step { Some(name.as_str()) } else { None })
            .collect()
    }

    pub fn attribute(&self, name: &str) -> Self {
        self.via(|step| matches!(step, Step::Attribute(own) if own == name))
    }

    /// Each of these attributes in turn.
    pub fn attributes(&self, names: &[String]) -> Self {
        names.iter().fold(self.none(), |all, name| all.and(&self.attribute(name)))
    }

    pub fn called(&self) -> Self {
        self.via(|step| matches!(step, Step::Call { .. }))
    }

    /// The results of any of these methods.
    pub fn results(&self, methods: &[impl AsRef<str>]) -> Self {
        self.via(|step| matches!(step, Step::Attribute(name) if methods.iter().any(|it| it.as_ref() == name))).called()
    }

    /// Each call of these methods, with its first argument.
    pub fn calls(&self, methods: &[impl AsRef<str>]) -> Vec<(&'a Operand, Self)> {
        self.results(methods).keyed()
    }

    /// Each of the places on its own, with the argument or subscript that led to it.
    pub fn keyed(&self) -> Vec<(&'a Operand, Self)> {
        let keyed = self.ids.iter().map(|&id| match &self.plan.facts.places[id].step {
            Step::Call { first: key, .. } | Step::Item(key) => (key, Self::new(self.plan, vec![id])),
            _ => (&Operand::UNKNOWN, Self::new(self.plan, vec![id])),
        });
        keyed.collect()
    }

    pub fn each(&self) -> Self {
        self.via(|step| *step == Step::Each)
    }

    pub fn items(&self) -> Self {
        self.via(|step| matches!(step, Step::Item(_)))
    }

    pub fn at(&self, index: i64) -> Self {
        self.via(|step| *step == Step::Item(Operand::Literal(Literal::Int(index))))
    }

    pub fn through(&self, functions: &[&str]) -> Self {
        self.via(|step| matches!(step, Step::Through(function) if functions.contains(function)))
    }

    /// This spec with all that is reached from it by steps that leave a value much as it was.
    pub fn closure(&self, alike: impl Fn(&Self) -> Self) -> Self {
        let (mut all, mut fresh) = (self.clone(), alike(self));
        while !fresh.is_empty() {
            all = all.and(&fresh);
            fresh = alike(&fresh);
        }
        all
    }

    pub fn unpacked(&self) -> Option<usize> {
        self.uses().find_map(|usage| if let Use::Unpacked(count) = usage { Some(*count) } else { None })
    }

    pub(super) fn has_a_fixed_length(&self) -> bool {
        self.unpacked().is_some() && !self.used(&Use::Starred)
    }

    pub fn examples(&self) -> impl Iterator<Item = &'a Literal> {
        self.uses().filter_map(|usage| if let Use::Example(example) = usage { Some(example) } else { None })
    }

    /// The name that the value goes by: its own, or for an element or a result, that of the variable it goes to.
    pub fn name(&self) -> &'a str {
        self.names().next().or(self.ids.first().map(|&id| self.plan.facts.places.name(id))).unwrap_or("value")
    }

    fn names(&self) -> impl Iterator<Item = &'a str> {
        let places = &self.plan.facts.places;
        let is_named = |step: &Step| {
            matches!(step, Step::Root(_) | Step::Attribute(_) | Step::Item(Operand::Literal(Literal::Str(_))))
        };
        let own = self.ids.iter().filter_map(move |&id| match &places[id].step {
            Step::Call { first: Operand::Literal(Literal::Str(key)), .. }
                if matches!(places.name(id), "get" | "pop") =>
            {
                Some(key.as_str())
            }
            step => is_named(step).then(|| places.name(id)),
        });
        own.chain(self.uses().filter_map(|usage| if let Use::Named(name) = usage { Some(name.as_str()) } else { None }))
    }

    /// What the first telling name suggests: its own, its variable's, its function's, its parameter's or its list's.
    pub fn name_hint(&self) -> Option<NameHint> {
        let places = &self.plan.facts.places;
        let parameters =
            self.uses().filter_map(|usage| if let Use::Parameter(name) = usage { Some(*name) } else { None });
        let inherited = || {
            let id = *self.ids.first()?;
            match (&places[id].step, knowledge::name_hint(places.name(id))?) {
                (Step::Call { .. } | Step::Await, name_hint) => Some(name_hint),
                (Step::Each | Step::Item(_), NameHint::Many(one)) => one.map(NameHint::One),
                _ => None,
            }
        };
        let telling = |name_hint: &NameHint| !matches!(name_hint, NameHint::One(hint) if hint.weak);
        let mut named = self.names().filter_map(knowledge::name_hint).peekable();
        let weak = named.peek().copied();
        named
            .find(telling)
            .or_else(inherited)
            .or_else(|| {
                self.uses()
                    .find_map(|usage| if let Use::Labelled(text) = usage { knowledge::label_hint(text) } else { None })
            })
            .or(weak)
            .or_else(|| parameters.filter(|name| name.len() > 2).find_map(knowledge::name_hint))
    }

    /// Whether the value is one of many, such as an element, so that a prefix may write several.
    pub fn is_repeated(&self, id: PlaceId) -> bool {
        let places = &self.plan.facts.places;
        places.lineage(id).any(|id| matches!(places[id].step, Step::Each | Step::Item(Operand::Typed(_))))
    }

    pub fn of(&self, id: PlaceId) -> Self {
        Self::new(self.plan, vec![id])
    }

    /// Whether `id` is reached through this value.
    pub fn leads_to(&self, id: PlaceId) -> bool {
        self.plan.facts.places.lineage(id).any(|id| self.ids.contains(&id))
    }

    pub fn step(&self) -> Option<&'a Step> {
        self.ids.first().map(|&id| &self.plan.facts.places[id].step)
    }
}
