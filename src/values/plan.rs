//! What the rules want of each place. A plan is built into a context; steering and repair only change plans.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::kind::{Cell, Kind};
use crate::analysis::{EntryPointId, Facts, Operand, PlaceId, Root, Step};
use crate::python::Literal;
use crate::types::Type;

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    Truthy,
    Falsy,
    Is(Operand),
    IsNot(Operand),
    Above(f64, Bound),
    Below(f64, Bound),
    InstanceOf(Operand),
    NotInstanceOf(Operand),
    SubclassOf(Operand),
    Has(Operand),
    Lacks(Operand),
    Present,
    Absent,
    /// Of a call's result: the call raises this instead.
    Raises(Operand),
    /// This kind of value, though another fits its uses better.
    Kind(Kind),
    /// Another value of the same kind: the nth that comes to mind.
    Variant(usize),
    /// Of an instance whose constructor raises: a stand-in, whose members still have their declared types.
    Imitated,
    /// Of an array or a table: so many elements along each axis.
    Extents(Vec<usize>),
    /// Of the same: this in its cells, or with a name, in that column.
    Cells(Option<String>, Cell),
    /// Of the same: just these elements.
    Elements(Literal),
}

/// Whether a limit is itself allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Inclusive,
    Exclusive,
}

impl Goal {
    pub const NONE: Self = Self::Is(Operand::Literal(Literal::None));

    pub fn is(literal: impl Into<Literal>) -> Self {
        Self::Is(Operand::Literal(literal.into()))
    }

    pub fn truth(truthy: bool) -> Self {
        if truthy { Self::Truthy } else { Self::Falsy }
    }

    /// Whether a constant meets the goal; `None` where that cannot be told.
    pub fn admits(&self, value: &Literal) -> Option<bool> {
        let equals = |other: &Literal| other == value || (value.number().is_some() && other.number() == value.number());
        let is_a = |class: &str| match (Type::builtin(class), Type::of(value)) {
            (Some(Type::Int), Type::Bool) => true,
            (Some(class), own) => class == own,
            (None, _) => class == "object",
        };
        Some(match self {
            Self::Truthy => value.is_truthy(),
            Self::Falsy => !value.is_truthy(),
            Self::Is(Operand::Literal(other)) => equals(other),
            Self::IsNot(Operand::Literal(other)) => !equals(other),
            Self::Above(limit, Bound::Inclusive) => value.number().is_some_and(|it| it >= *limit),
            Self::Above(limit, Bound::Exclusive) => value.number().is_some_and(|it| it > *limit),
            Self::Below(limit, Bound::Inclusive) => value.number().is_some_and(|it| it <= *limit),
            Self::Below(limit, Bound::Exclusive) => value.number().is_some_and(|it| it < *limit),
            Self::InstanceOf(Operand::Library(class)) if !class.contains('.') => is_a(class),
            Self::NotInstanceOf(Operand::Library(class)) if !class.contains('.') => !is_a(class),
            Self::InstanceOf(Operand::Place(_) | Operand::Own(_)) | Self::SubclassOf(_) => false,
            Self::Has(Operand::Literal(part)) => holds(value, part)?,
            Self::Lacks(Operand::Literal(part)) => !holds(value, part)?,
            Self::Has(_) => return (!value.is_truthy()).then_some(false),
            _ => return None,
        })
    }

    pub fn conflicts_with(&self, other: &Self) -> bool {
        self != other && (self.rules_out(other) || other.rules_out(self))
    }

    fn rules_out(&self, other: &Self) -> bool {
        use Goal::*;
        match (self, other) {
            (Extents(_) | Elements(_), Extents(_) | Elements(_)) | (Cells(None, _), Elements(_)) => true,
            (Cells(a, _), Cells(b, _)) => a == b,
            (Kind(_), Kind(_)) | (Variant(_), Variant(_)) => true,
            (Kind(_) | Variant(_), Is(Operand::Literal(_)) | InstanceOf(_)) => true,
            (Kind(_) | Variant(_), _) | (_, Kind(_) | Variant(_)) => false,
            (Absent | Raises(_), _) => true,
            (Is(_), Is(_)) | (InstanceOf(_), InstanceOf(_)) | (Falsy, Truthy | Has(_)) => true,
            (Is(a), IsNot(b)) | (InstanceOf(a), NotInstanceOf(b)) | (Has(a), Lacks(b)) => a == b,
            (Is(Operand::Literal(value)), other) => other.admits(value) == Some(false),
            (Is(_), Above(..) | Below(..) | Falsy) => true,
            (Above(low, Bound::Inclusive), Below(high, Bound::Inclusive)) => low > high,
            (Above(low, _), Below(high, _)) => low >= high,
            (Falsy, Above(..) | Below(..)) => other.admits(&Literal::Int(0)) == Some(false),
            _ => false,
        }
    }

    /// Whether a value that meets the goal has no parts to put further goals on.
    fn leaves_nothing_inside(&self) -> bool {
        matches!(
            self,
            Self::Falsy | Self::Is(Operand::Literal(_) | Operand::Library(_)) | Self::Absent | Self::Raises(_)
        )
    }
}

fn holds(whole: &Literal, part: &Literal) -> Option<bool> {
    match whole {
        Literal::Tuple(items) | Literal::List(items) => Some(items.contains(part)),
        Literal::None => Some(false),
        _ => Some(whole.text()?.contains(&part.text()?)),
    }
}

pub type Goals = Vec<(PlaceId, Goal)>;

/// How far installed libraries are used for real. Their outside calls never are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Always,
    UntilTheyFail,
    Never,
}

#[derive(Clone)]
pub struct Plan {
    pub facts: Rc<Facts>,
    pub goals: BTreeMap<PlaceId, Vec<Goal>>,
    /// The entry points that the driver calls, in order.
    pub calls: Vec<EntryPointId>,
    /// Those of them that are stopped at their first `yield`, each by an exception of this class.
    pub interrupted: BTreeMap<EntryPointId, Operand>,
    /// Whether to supply the unresolved names too, or only the world: modules, files and input.
    pub with_names: bool,
    pub trust: Trust,
}

impl Plan {
    pub fn new(facts: Rc<Facts>) -> Self {
        let (goals, calls, interrupted) = Default::default();
        Self { facts, goals, calls, interrupted, with_names: false, trust: Trust::Always }
    }

    pub fn goals_of(&self, place: PlaceId) -> &[Goal] {
        self.goals.get(&place).map_or(&[], Vec::as_slice)
    }

    /// The plan with these goals, and without the earlier ones that stand in their way. One that would break an
    /// annotation is left out.
    pub fn with(&self, goals: &[(PlaceId, Goal)]) -> Self {
        let mut plan = self.clone();
        let goals: Vec<_> = goals.iter().filter(|(place, goal)| self.permits(*place, goal)).collect();
        for (place, goal) in &goals {
            for (own, old) in plan.goals.iter_mut() {
                old.retain(|old| !self.in_the_way((*own, old), (*place, goal)));
            }
        }
        for (place, goal) in goals {
            let own = plan.goals.entry(*place).or_default();
            if !own.contains(goal) {
                own.push(goal.clone());
            }
        }
        plan.goals.retain(|_, goals| !goals.is_empty());
        plan
    }

    /// Whether the goals can be added without giving up any.
    pub fn allows(&self, goals: &[(PlaceId, Goal)]) -> bool {
        let mut present = self.goals.iter().flat_map(|(own, olds)| olds.iter().map(move |old| (*own, old)));
        !present.any(|old| goals.iter().any(|(place, goal)| self.in_the_way(old, (*place, goal))))
    }

    fn in_the_way(&self, (own, old): (PlaceId, &Goal), (place, goal): (PlaceId, &Goal)) -> bool {
        match (old, goal) {
            _ if own == place => old.conflicts_with(goal),
            // Equality is kept on one side only, so it also has to be undone from the other.
            (Goal::Is(Operand::Place(other)), Goal::IsNot(Operand::Place(back))) => (*other, *back) == (place, own),
            // What a file `Is` is its path, which says nothing of what is there.
            (Goal::Is(_), _) if matches!(self.facts.places[own].step, Step::Root(Root::File { .. })) => false,
            _ => old.leaves_nothing_inside() && own < place && self.facts.places.lineage(place).any(|it| it == own),
        }
    }

    /// The plan with a further driver call, made first or last.
    pub fn calling(&self, entry_point: Option<EntryPointId>, first: bool) -> Self {
        let mut plan = self.clone();
        if let Some(entry_point) = entry_point.filter(|entry_point| !self.runs(Some(*entry_point))) {
            plan.calls.insert(if first { 0 } else { self.calls.len() }, entry_point);
        }
        plan
    }

    /// Whether what was read through this entry point is part of the plan's run.
    pub fn runs(&self, entry_point: Option<EntryPointId>) -> bool {
        let chain = |call: &EntryPointId| self.facts.call_chain(*call);
        entry_point.is_none_or(|entry_point| self.calls.iter().flat_map(chain).any(|call| call == entry_point))
    }
}
