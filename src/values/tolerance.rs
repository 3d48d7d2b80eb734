//! What else the code was meant to take in the place of a value: what it declares, or else what its uses show.
//!
//! A yes that is wrong leads to a false alarm, so where nothing speaks for a value the answer is no.

use std::collections::BTreeSet;

use super::{Input, Kind, ValueSpec, draw};
use crate::analysis::declarations::ClassKind;
use crate::analysis::{Operand, Relation, Root, Step, Symbol, Use};
use crate::context::{Brackets, Form, Value};
use crate::python::{self, Literal, Node, Span, Tree};
use crate::types::Type;

/// The operators that a fraction does not bear, or with which it was hardly meant to.
const FOR_WHOLE_NUMBERS: [&str; 8] = ["and", "or", "xor", "lshift", "rshift", "invert", "mod", "floordiv"];
/// What asks for the truth of its parts.
const TESTING: [&str; 6] =
    ["if_statement", "elif_clause", "not_operator", "boolean_operator", "conditional_expression", "named_expression"];
/// What may evaluate its parts again and again.
const REPEATING: [&str; 7] = [
    "for_statement",
    "while_statement",
    "lambda",
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
];

impl Input<'_> {
    /// `code` is that which the facts were read from.
    pub fn takes_none(&self, code: &Tree) -> bool {
        let spec = &self.spec;
        if self.declared().members().contains(&Type::None) {
            // That `get` may give `None` does not let a `dict[str, int]` hold one.
            return !spec.is_from_a_lookup() || self.value().declared().is_unknown();
        }
        let is_a_flag = matches!(self.value().literal(), Some(Literal::Bool(_)));
        let is_an_element = spec.ids.iter().any(|&id| spec.is_repeated(id));
        let is_guessed = !is_a_flag && !is_an_element && self.declared().is_unknown();
        let is_expected = spec.is_compared_with_none() || spec.parameters().any(|it| it.defaults_to_none);
        spec.declared().is_unknown() && (is_expected || (is_guessed && spec.is_tested_before_use(code)))
    }

    pub fn takes_fractions(&self) -> bool {
        let spec = &self.spec;
        if !self.declared().is_unknown() {
            return self.declared().members().contains(&Type::Float);
        }
        let is_a_sign = |step: &Step| match step {
            Step::Operator { other, .. } => other.ty() == Type::Float,
            step => matches!(step, Step::Through("int" | "float" | "round")),
        };
        let is_for_whole =
            |step: &Step| matches!(step, Step::Operator { name, .. } if FOR_WHOLE_NUMBERS.contains(name));
        let has_a_sign = matches!(self.value().literal(), Some(Literal::Float(_)))
            || spec.uses().any(|usage| matches!(usage, Use::Needs(Type::Float) | Use::Like(Type::Float)))
            || (spec.steps().any(is_a_sign) && !spec.steps().any(is_for_whole));
        has_a_sign && !self.counts()
    }

    /// Whether it is an index, or a number of times.
    pub fn counts(&self) -> bool {
        self.spec.used(&Use::Needs(Type::Int)) || self.spec.used(&Use::Key)
    }

    /// Whether it is a parameter with no type, that the code does nothing with but convert: `int(size)`.
    pub fn is_only_converted_by(&self, functions: &[&str]) -> bool {
        let is_one = |step: &Step| matches!(step, Step::Through(function) if functions.contains(function));
        let is_idle = |usage: &Use| matches!(usage, Use::Named(_) | Use::Labelled(_));
        let spec = &self.spec;
        self.is_an_open_parameter() && !spec.is_leaf() && spec.steps().all(is_one) && spec.uses().all(is_idle)
    }

    /// Whether it must have as many elements as it has.
    pub fn has_a_fixed_length(&self) -> bool {
        let is_a_tuple = matches!(self.value().form(), Form::Collection(Brackets::Tuple, _));
        let is_open = self.declared().members().iter().any(|it| matches!(it, Type::TupleOf(_)))
            || (self.declared().is_unknown() && !self.spec.each().is_empty());
        self.spec.has_a_fixed_length() || (is_a_tuple && !is_open)
    }

    pub fn takes_a_tuple(&self, code: &Tree) -> bool {
        self.is_declared_as(&["Iterable", "Collection", "Sequence", "Reversible"])
            || (self.is_an_open_parameter() && self.spec.is_only_copied(code))
    }

    pub fn takes_a_set(&self) -> bool {
        self.is_declared_as(&["Iterable", "Collection"]) && self.spec.can_be(Kind::Set)
    }

    pub fn takes_an_iterator(&self, code: &Tree) -> bool {
        let spec = &self.spec;
        let is_only_walked = spec.needs_only(|step| *step == Step::Each) && !spec.used(&Use::Tested);
        (self.is_declared_as(&["Iterable"]) && is_only_walked)
            || (self.is_an_open_parameter() && spec.is_only_copied(code))
    }

    /// Whether the code allows for a dictionary without this key.
    pub fn may_lack(&self, key: &Value) -> bool {
        let (spec, key) = (&self.spec, key.constant());
        let is_it = |asked: &Operand| !matches!(asked, Operand::Literal(asked) if Some(asked) != key.as_ref());
        let is_subscript =
            spec.items().keyed().iter().any(|(asked, _)| matches!(asked, Operand::Literal(_)) && is_it(asked));
        let is_looked_for = spec.uses().any(|usage| matches!(usage, Use::Searched(asked) if is_it(asked)))
            || spec.calls(&["get", "pop", "setdefault"]).iter().any(|(asked, _)| is_it(asked));
        !is_subscript || is_looked_for || !spec.plan.facts.handlers.is_empty()
    }

    /// Whether the code never looks at what is in a dictionary, and nothing says what that is.
    pub fn holds_anything(&self) -> bool {
        self.spec.is_leaf() && self.declared().members().contains(&Type::Dict)
    }

    /// Whether the code goes through a dictionary, rather than only asking it for some keys.
    pub fn is_walked(&self) -> bool {
        !self.spec.each().is_empty() || !self.spec.results(&["items", "keys", "values"]).is_empty()
    }

    /// Whether the code reads this key by name, and so expects something of its value.
    pub fn is_asked_for(&self, key: &Literal) -> bool {
        let mut asked = self.spec.items().keyed().into_iter().chain(self.spec.calls(&["get", "pop", "setdefault"]));
        asked.any(|(asked, _)| matches!(asked, Operand::Literal(it) if it == key))
    }

    /// `f(**options)`, which takes only the keys that `f` does.
    pub fn is_spread(&self) -> bool {
        self.spec.used(&Use::Keywords)
    }

    /// The keys that a `TypedDict` must have, if it is one.
    pub fn required_keys(&self) -> Option<Vec<String>> {
        let facts = &self.spec.plan.facts;
        let ty = self.declared().members().iter().find(|ty| matches!(ty.origin(), Type::Named(_)))?;
        let Some(class) = facts.declarations.class(ty) else {
            return Some(self.value().children().into_iter().step_by(2).filter_map(Value::text).collect());
        };
        let fields = facts.declarations.fields_of(&class).into_iter();
        Some(fields.filter(|it| it.parameter.as_ref().is_some_and(|it| !it.is_optional)).map(|it| it.name).collect())
    }

    /// The members of its enumeration, the constants of its `Literal`, and a value of each other type in its union.
    pub fn declared_choices(&self) -> Vec<Value> {
        let (facts, declared) = (&self.spec.plan.facts, self.declared());
        let is_an_enum =
            |ty| facts.declarations.class(ty).is_some_and(|it| facts.declarations.kind_of(&it) == ClassKind::Enum);
        let choices = declared.members().iter().flat_map(|ty| match (ty, self.value().form()) {
            (Type::Literal(constants), _) => constants.iter().cloned().map(Value::from).collect(),
            (_, Form::Attribute(class, own)) if is_an_enum(ty) => {
                let members = facts.declarations.makers(ty);
                let names = members.iter().map(|it| it.address.last_name());
                let is_its_class = names.clone().any(|name| name == own);
                names.filter(|_| is_its_class).map(|name| class.clone().attribute(name)).collect()
            }
            _ if *ty != Type::None && declared.members().len() > 1 && !draw::fits(self.value(), ty) => {
                Vec::from_iter(draw::usual(facts, ty, self.spec.name(), 0).filter(is_self_contained))
            }
            _ => Vec::new(),
        });
        choices.collect()
    }

    /// The constants that it meets, or that what is made of it does: the `','` of `line.strip().split(',')`.
    pub fn constants(&self) -> Vec<Literal> {
        let derived = self.spec.closure(|spec| spec.via(|_| true));
        let literal = |operand: &Operand| if let Operand::Literal(it) = operand { Some(it.clone()) } else { None };
        let passed = derived.steps().filter_map(|step| match step {
            Step::Call { first: operand, .. } | Step::Operator { other: operand, .. } => literal(operand),
            Step::Regex { pattern, .. } => Some(pattern.as_str().into()),
            _ => None,
        });
        let sought = derived.uses().filter_map(|it| if let Use::Searched(part) = it { literal(part) } else { None });
        let all = derived.examples().cloned().chain(sought).chain(passed);
        all.flat_map(|it| if let Literal::Tuple(items) | Literal::List(items) = it { items } else { vec![it] })
            .collect()
    }

    fn is_an_open_parameter(&self) -> bool {
        matches!(self.spec.step(), Some(Step::Root(Root::Argument { .. }))) && self.declared().is_unknown()
    }

    /// By the last names of abstract classes.
    fn is_declared_as(&self, names: &[&str]) -> bool {
        self.declared().members().iter().any(|ty| match ty.origin() {
            Type::Iterable => names.contains(&"Iterable"),
            origin => origin.class_name().map(python::last_name).is_some_and(|it| names.contains(&it)),
        })
    }
}

impl ValueSpec<'_> {
    /// The expressions that stand for it.
    fn mentions<'t>(&self, code: &'t Tree) -> Vec<Node<'t>> {
        let sites = self.plan.facts.sites.iter().filter(|site| self.may_be(&site.symbol));
        let spans: BTreeSet<Span> = sites.map(|site| site.span).collect();
        let mut nodes = code.root().descendants_where(|node| spans.iter().any(|&span| node.span().contains(span)));
        nodes.retain(|node| spans.contains(&node.span()));
        nodes.dedup_by_key(|node| node.span());
        nodes
    }

    /// `if not name: return`, which is how most code allows for `None`.
    fn is_tested_before_use(&self, code: &Tree) -> bool {
        let places = &self.plan.facts.places;
        let first_use = self.via(|_| true).ids.iter().map(|&id| places[id].line).min().unwrap_or(u32::MAX);
        let is_a_test = |node: &Node| node.parent().is_some_and(|it| TESTING.contains(&it.kind()));
        self.used(&Use::Tested) && self.mentions(code).iter().any(|node| node.line() <= first_use && is_a_test(node))
    }

    fn may_be(&self, symbol: &Symbol) -> bool {
        symbol.alternatives().into_iter().filter_map(Symbol::place).any(|id| self.ids.contains(&id))
    }

    fn is_compared_with_none(&self) -> bool {
        self.plan.facts.sites.iter().any(|site| {
            let comparison = if let Symbol::Not(inner) = &site.symbol { inner } else { &site.symbol };
            matches!(comparison, Symbol::Compare(Relation::Equal, sides, _)
                if sides.iter().any(|it| it.is(&Symbol::NONE)) && sides.iter().any(|it| self.may_be(it)))
        })
    }

    /// `settings.get('port')`
    fn is_from_a_lookup(&self) -> bool {
        let places = &self.plan.facts.places;
        let is_a_lookup = |id| matches!(places[id].step, Step::Call { .. }) && matches!(places.name(id), "get" | "pop");
        self.ids.iter().copied().any(is_a_lookup)
    }

    /// `values = list(values)`, which is how code says that it takes more than lists.
    fn is_only_copied(&self, code: &Tree) -> bool {
        let is_a_copy = |call: Node| matches!(call.text_of("function"), "list" | "tuple") && is_evaluated_once(call);
        matches!(self.mentions(code)[..], [only] if only.parent().and_then(Node::parent).is_some_and(is_a_copy))
    }
}

/// Whether one call of the function around it evaluates it at most once.
fn is_evaluated_once(node: Node) -> bool {
    let around = node.ancestors().take_while(|it| !it.is("function_definition"));
    around.filter(|it| REPEATING.contains(&it.kind())).all(|repeating| {
        let walked = repeating.child("for_in_clause").unwrap_or(repeating).field("right");
        walked.is_some_and(|it| it.holds(node))
    })
}

/// Whether it needs no import or definition.
fn is_self_contained(value: &Value) -> bool {
    value.descendants().all(|it| it.literal().is_some() || it.is_collection())
}
