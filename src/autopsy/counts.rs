//! A collection that has too few items for a division or a `max`, too many to unpack, or changes while it is iterated.

use super::indexes::arithmetic;
use super::operation::{is_consumed, operands, operator};
use super::syntax::{self, last_name, quoted};
use super::table::HABITS;
use super::{Charge, Scene};

impl<'t> Scene<'t> {
    pub(super) fn division_by_a_length(&self) -> Option<Charge> {
        let [_, divisor] = operands(self.node)[..] else { return None };
        if !matches!(operator(self.node), "/" | "//" | "%") || !self.failed_here() {
            return None;
        }
        let sources = self.sources_through(divisor, arithmetic);
        let is_a_length = sources.iter().any(|it| it.is(|it| it.is("call") && HABITS.measures.contains(last_name(it))));
        // `count = 0`, and then `count += 1`
        let is_a_count = sources.iter().all(|&it| it.constant().is_some() || !arithmetic(it).is_empty());
        if self.is_the_callers_choice(divisor) || !(is_a_length || is_a_count) {
            return None;
        }
        let inputs = self.deciding_inputs(divisor);
        self.accuse(self.node, self.with_an_invitation(&inputs, format!("{} can be 0", quoted(divisor))))
    }

    /// `max([])`, or `a, b = 1, 2, 3`
    pub(super) fn wrong_count(&self) -> Option<Charge> {
        let grounds = match (self.node.kind(), &operands(self.node)[..]) {
            _ if !self.failed_here() => return None,
            ("call", &[function, all])
                if HABITS.need_an_item.contains(function.text()) && self.length(all) == Some(0) =>
            {
                self.with_an_invitation(&self.deciding_inputs(all), format!("{} can be empty", quoted(all)))
            }
            ("pattern_list" | "tuple_pattern" | "list_pattern", &[all]) => {
                match self.fixed_length(all, self.length(all)?) {
                    Some(count) => Ok(format!("{} always has {count}", quoted(all))),
                    None if self.comes_from(all, |it| HABITS.splitters.contains(last_name(it))) => {
                        Err("this may be how it refuses such a text".to_owned())
                    }
                    None => return None,
                }
            }
            _ => return None,
        };
        self.accuse(self.node, grounds)
    }

    /// `for key in table: del table[key]`
    pub(super) fn changed_while_iterated(&self) -> Option<Charge> {
        let is_a_comprehension = self.node.child("for_in_clause").is_some();
        let walked = if is_a_comprehension { *operands(self.node).first()? } else { self.node };
        let all = syntax::receiver_of(walked).unwrap_or(walked);
        let is_walked = self.failed_here() && (is_a_comprehension || is_consumed(walked));
        // A generator that meets `StopIteration` raises the same class, but from a frame of its own.
        is_walked.then(|| self.accuse(self.node, Ok(format!("the loop itself changes {}", quoted(all)))))?
    }
}
