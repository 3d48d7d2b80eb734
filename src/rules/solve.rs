//! From "this condition should be true" to goals on places.

use std::collections::HashMap;

use crate::analysis::{Collection, Facts, Operand, Relation, Root, Symbol};
use crate::python::{Literal, Span};
use crate::values::plan::{Bound, Goal, Goals};

/// How many ways are kept for one condition.
const MAX_WAYS: usize = 6;
const MAX_DEPTH: u32 = 12;
const MAX_STEPS: u32 = 2000;
/// The numbers to put between two unknowns: first small ones, then one beyond most computed values.
const PIVOTS: [f64; 3] = [2.0, 0.0, 100.0];

/// The two sides of each comparison, as a probe run last saw them.
pub type Observed = HashMap<Span, [Option<Literal>; 2]>;

/// Alternative sets of goals. None at all means impossible; an empty set means that there is nothing to do, or
/// nothing known to do.
type Ways = Vec<Goals>;

struct Solver<'a> {
    facts: &'a Facts,
    observed: &'a Observed,
    depth: u32,
    steps: u32,
}

/// Ways for a condition to meet a goal, most direct first.
pub fn ways(facts: &Facts, observed: &Observed, condition: &Symbol, goal: &Goal) -> Ways {
    let mut ways = Solver { facts, observed, depth: 0, steps: 0 }.solve(condition, goal);
    ways.retain(|way| !way.is_empty());
    ways
}

fn nothing_to_do() -> Ways {
    vec![Vec::new()]
}

fn either(mut first: Ways, second: Ways) -> Ways {
    // Interleaved, so that the cut keeps some of each.
    for (index, way) in second.into_iter().enumerate() {
        if !first.contains(&way) {
            first.insert((2 * index + 1).min(first.len()), way);
        }
    }
    first.truncate(MAX_WAYS);
    first
}

fn both(first: Ways, second: Ways) -> Ways {
    let mut pairs: Vec<(usize, usize)> =
        (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| (a, b))).collect();
    pairs.sort_by_key(|(a, b)| a + b);
    let agree =
        |a: &Goals, b: &Goals| !a.iter().any(|(own, x)| b.iter().any(|(other, y)| own == other && x.conflicts_with(y)));
    let agreeing = pairs.into_iter().map(|(a, b)| (&first[a], &second[b])).filter(|(a, b)| agree(a, b));
    agreeing.map(|(a, b)| a.iter().chain(b).cloned().collect()).take(MAX_WAYS).collect()
}

impl Solver<'_> {
    fn solve(&mut self, symbol: &Symbol, goal: &Goal) -> Ways {
        self.steps += 1;
        if self.depth > MAX_DEPTH || self.steps > MAX_STEPS {
            return nothing_to_do();
        }
        self.depth += 1;
        let ways = self.by_symbol(symbol, goal);
        self.depth -= 1;
        ways
    }

    fn make_true(&mut self, symbol: &Symbol) -> Ways {
        self.solve(symbol, &Goal::Truthy)
    }

    fn make_false(&mut self, symbol: &Symbol) -> Ways {
        self.solve(symbol, &Goal::Falsy)
    }

    fn by_symbol(&mut self, symbol: &Symbol, goal: &Goal) -> Ways {
        let decided = |holds: Option<bool>| if holds == Some(false) { Vec::new() } else { nothing_to_do() };
        let wanted = match (goal.admits(&Literal::Bool(true)), goal.admits(&Literal::Bool(false))) {
            (Some(true), Some(false)) => Some(true),
            (Some(false), Some(true)) => Some(false),
            _ => None,
        };
        match (symbol, wanted) {
            (Symbol::Place(id) | Symbol::Reading(_, id), _) => vec![vec![(*id, goal.clone())]],
            (Symbol::Literal(value), _) => decided(goal.admits(value)),
            (Symbol::Not(inner), Some(wanted)) => self.solve(inner, &Goal::truth(!wanted)),
            (Symbol::Exists(id), Some(wanted)) => vec![vec![(*id, if wanted { Goal::Present } else { Goal::Absent })]],
            (Symbol::Compare(relation, sides, span), Some(wanted)) => self.compare(*relation, sides, *span, wanted),
            (Symbol::And(parts), _) if *goal == Goal::Falsy => {
                either(self.make_false(&parts[0]), both(self.make_true(&parts[0]), self.make_false(&parts[1])))
            }
            (Symbol::And(parts), _) => both(self.make_true(&parts[0]), self.solve(&parts[1], goal)),
            (Symbol::Or(parts), _) => {
                let first = if *goal == Goal::Falsy {
                    Vec::new()
                } else {
                    both(self.make_true(&parts[0]), self.solve(&parts[0], goal))
                };
                either(first, both(self.make_false(&parts[0]), self.solve(&parts[1], goal)))
            }
            (Symbol::If(parts), _) => {
                let then = both(self.make_true(&parts[0]), self.solve(&parts[1], goal));
                either(then, both(self.make_false(&parts[0]), self.solve(&parts[2], goal)))
            }
            (Symbol::Collection(id), _) => self.collection(&self.facts.collections[*id], goal),
            (Symbol::Member(own, _), _) => decided(match goal {
                Goal::Is(other) => Some(*other == Operand::Own(own.to_string())),
                Goal::IsNot(other) => Some(*other != Operand::Own(own.to_string())),
                _ => None,
            }),
            (Symbol::Function(..) | Symbol::Class(..) | Symbol::Instance(_), _) => decided(Some(*goal != Goal::NONE)),
            // Often a value is its source with little changed, as after `os.path.basename` or `str`.
            (Symbol::Computed(_, sources), _) => {
                let direct = sources.iter().take(2).map(|source| vec![(*source, goal.clone())]);
                either(nothing_to_do(), direct.filter(|_| *goal != Goal::NONE).collect())
            }
            _ => nothing_to_do(),
        }
    }

    fn collection(&mut self, collection: &Collection, goal: &Goal) -> Ways {
        let members = collection.members();
        match goal {
            Goal::Truthy | Goal::Falsy => self.solve(&collection.filled, goal),
            Goal::Is(Operand::Literal(Literal::None)) => Vec::new(),
            // `(today.month, today.day) == (4, 1)`
            Goal::Is(Operand::Literal(Literal::Tuple(values))) if collection.exact && values.len() == members.len() => {
                let each = members.iter().zip(values).map(|(item, value)| self.solve(item, &Goal::is(value.clone())));
                each.fold(nothing_to_do(), both)
            }
            Goal::Has(part) => {
                let found = members.iter().take(MAX_WAYS).map(|item| self.solve(item, &Goal::Is(part.clone())));
                let found = found.fold(Vec::new(), either);
                both(self.make_true(&collection.filled), found)
            }
            Goal::Is(_) | Goal::Lacks(_) if let Some(source) = &collection.source => {
                either(nothing_to_do(), self.solve(source, goal))
            }
            _ => nothing_to_do(),
        }
    }

    fn compare(&mut self, relation: Relation, sides: &[Symbol; 2], span: Span, wanted: bool) -> Ways {
        let read = self.related(relation, &sides[0], &sides[1], wanted);
        let Some([left, right]) = self.observed.get(&span) else { return read };
        // What a run saw settles the side that reading could not.
        let swapped = relation == Relation::Less;
        let mut seen = Vec::new();
        for (index, value) in
            [(1, right), (0, left), (0, right), (1, left)].into_iter().take(if swapped { 4 } else { 2 })
        {
            let is_settled = matches!(sides[1 - index], Symbol::Literal(_)) || self.is_the_sandboxs(&sides[index]);
            if let (Some(value), false) = (value, is_settled) {
                let mut sides = sides.clone();
                sides[index] = Symbol::Literal(value.clone());
                seen = either(seen, self.related(relation, &sides[0], &sides[1], wanted));
            }
        }
        seen.retain(|way| !way.is_empty());
        either(seen, read)
    }

    /// Whether it would be something else on the machine where the prefix is pasted, as the host name would.
    fn is_the_sandboxs(&self, symbol: &Symbol) -> bool {
        matches!(symbol, Symbol::Reading(_, id) if matches!(self.facts.places.root_of(*id), Root::Machine(_)))
    }

    fn related(&mut self, relation: Relation, left: &Symbol, right: &Symbol, wanted: bool) -> Ways {
        let facts = self.facts;
        let pick = |yes: fn(Operand) -> Goal, no: fn(Operand) -> Goal, operand| {
            if wanted { yes(operand) } else { no(operand) }
        };
        let known =
            |symbol: &Symbol| Some(symbol.operand(&facts.collections)).filter(|it| !matches!(it, Operand::Typed(_)));
        if let Symbol::If(parts) = right {
            let then = both(self.make_true(&parts[0]), self.related(relation, left, &parts[1], wanted));
            return either(then, both(self.make_false(&parts[0]), self.related(relation, left, &parts[2], wanted)));
        }
        match (relation, known(left), known(right)) {
            (Relation::InstanceOf, _, Some(class)) => {
                self.solve(left, &pick(Goal::InstanceOf, Goal::NotInstanceOf, class))
            }
            (Relation::SubclassOf, _, Some(class)) => self.solve(left, &pick(Goal::SubclassOf, Goal::IsNot, class)),
            (Relation::Less, ..) => self.less(left, right, wanted),
            (Relation::In, part, _) => self.membership(left, part, right, wanted),
            (Relation::Equal, Some(Operand::Place(_)), Some(other))
            | (Relation::Equal, None, Some(other @ (Operand::Literal(_) | Operand::Library(_) | Operand::Own(_)))) => {
                self.solve(left, &pick(Goal::Is, Goal::IsNot, other))
            }
            (Relation::Equal, Some(other), _) if !matches!(other, Operand::Place(_)) => {
                self.solve(right, &pick(Goal::Is, Goal::IsNot, other))
            }
            (Relation::Equal, None, Some(other)) => {
                either(self.solve(left, &pick(Goal::Is, Goal::IsNot, other)), self.mirrored(right, left, wanted))
            }
            (Relation::Equal, Some(_), None) => self.mirrored(left, right, wanted),
            _ => nothing_to_do(),
        }
    }

    /// A place against something that is built or computed.
    fn mirrored(&mut self, place: &Symbol, other: &Symbol, wanted: bool) -> Ways {
        match (other, place.place()) {
            (Symbol::Computed(_, sources), Some(id)) if wanted => either(
                nothing_to_do(),
                sources.iter().take(2).map(|it| vec![(id, Goal::Is(Operand::Place(*it)))]).collect(),
            ),
            (Symbol::Reading(..), Some(id)) if wanted => self.solve(other, &Goal::Is(Operand::Place(id))),
            (Symbol::Collection(_), _) if wanted => {
                either(nothing_to_do(), both(self.make_false(place), self.make_false(other)))
            }
            _ => nothing_to_do(),
        }
    }

    fn less(&mut self, left: &Symbol, right: &Symbol, wanted: bool) -> Ways {
        let constant = |symbol: &Symbol| symbol.constant(&self.facts.collections);
        let number = |symbol: &Symbol| constant(symbol).and_then(|literal| literal.number());
        let below =
            |bound| if wanted { Goal::Below(bound, Bound::Exclusive) } else { Goal::Above(bound, Bound::Inclusive) };
        let above =
            |bound| if wanted { Goal::Above(bound, Bound::Exclusive) } else { Goal::Below(bound, Bound::Inclusive) };
        match (number(left), number(right), constant(left), constant(right)) {
            (_, Some(bound), ..) => self.solve(left, &below(bound)),
            (Some(bound), ..) => self.solve(right, &above(bound)),
            (_, _, _, Some(bound)) if wanted => self.solve(left, &Goal::is(sorting_before(bound))),
            (_, _, Some(bound), _) if wanted => self.solve(right, &Goal::is(sorting_after(bound))),
            // The bound itself is on the right side, and `"A" <= grade <= "C"` needs one value for both.
            (_, _, _, Some(bound)) => either(self.solve(left, &Goal::is(bound)), nothing_to_do()),
            (_, _, Some(bound), _) => either(self.solve(right, &Goal::is(bound)), nothing_to_do()),
            _ => PIVOTS.into_iter().fold(Vec::new(), |ways, pivot| {
                let (low, high) = if wanted { (left, right) } else { (right, left) };
                let apart = both(
                    self.solve(low, &Goal::Below(pivot, Bound::Inclusive)),
                    self.solve(high, &Goal::Above(pivot, Bound::Exclusive)),
                );
                ways.into_iter().chain(apart.into_iter().take(2)).collect()
            }),
        }
    }

    fn membership(&mut self, item: &Symbol, part: Option<Operand>, whole: &Symbol, wanted: bool) -> Ways {
        let members = match whole {
            Symbol::Collection(id) => {
                let collection = &self.facts.collections[*id];
                Some((collection.members().to_vec(), collection.filled.clone()))
            }
            Symbol::Literal(Literal::List(items) | Literal::Tuple(items)) => {
                Some((items.iter().cloned().map(Symbol::Literal).collect(), Symbol::TRUE))
            }
            Symbol::Literal(Literal::Str(text)) => Some((
                text.chars().take(8).map(|letter| Symbol::Literal(Literal::Str(letter.into()))).collect(),
                Symbol::TRUE,
            )),
            _ => None,
        };
        let Some((members, filled)) = members else {
            let places = || item.alternatives().into_iter().find_map(Symbol::place).map(Operand::Place);
            // `any(word in name for word in ("key", "wallet"))`
            let words = || item.alternatives().into_iter().find(|it| it.text().is_some());
            let part = part.or_else(places).or_else(|| Some(words()?.operand(&self.facts.collections)));
            let part = part.unwrap_or(Operand::UNKNOWN);
            return self.solve(whole, &if wanted { Goal::Has(part) } else { Goal::Lacks(part) });
        };
        let each: Vec<Ways> =
            members.iter().take(12).map(|member| self.related(Relation::Equal, item, member, wanted)).collect();
        if wanted {
            let found = each.into_iter().flat_map(|ways| ways.into_iter().take(2)).take(MAX_WAYS).collect();
            both(self.make_true(&filled), found)
        } else {
            either(each.into_iter().fold(nothing_to_do(), both), self.make_false(&filled))
        }
    }
}

/// A text or tuple that is less than this one.
fn sorting_before(bound: Literal) -> Literal {
    match bound {
        Literal::Str(_) => Literal::from(" "),
        Literal::Tuple(items) => Literal::Tuple(vec![Literal::Int(0); items.len()]),
        other => other,
    }
}

/// One that is greater.
fn sorting_after(bound: Literal) -> Literal {
    match bound {
        Literal::Str(text) => Literal::Str(text + "z"),
        Literal::Tuple(items) => Literal::Tuple(vec![Literal::Int(99); items.len()]),
        other => other,
    }
}
