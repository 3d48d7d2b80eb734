//! Arithmetic and comparison.

use std::rc::Rc;

use super::Walker;
use crate::analysis::{Operand, Relation, Step, Symbol, Use};
use crate::python::{Literal, Node};
use crate::types::Type;

const METHODS: [(&str, &str); 13] = [
    ("+", "add"),
    ("-", "sub"),
    ("*", "mul"),
    ("/", "truediv"),
    ("//", "floordiv"),
    ("%", "mod"),
    ("**", "pow"),
    ("@", "matmul"),
    ("&", "and"),
    ("|", "or"),
    ("^", "xor"),
    ("<<", "lshift"),
    (">>", "rshift"),
];

impl Step {
    /// The step for an operator's method, such as `add` or `radd`.
    pub fn operator(method: &str) -> Option<Self> {
        let (_, name) = METHODS.iter().find(|(_, name)| method == *name || method.strip_prefix('r') == Some(name))?;
        Some(Self::Operator { name, other: Operand::UNKNOWN, reflected: method != *name })
    }
}

impl<'a> Walker<'a> {
    pub(super) fn arithmetic(&mut self, sign: &str, left: &Symbol, right: &Symbol) -> Symbol {
        let Some(&(_, name)) = METHODS.iter().find(|(known, _)| *known == sign) else { return Symbol::Unknown };
        if let (Symbol::Literal(left), Symbol::Literal(right)) = (left, right)
            && let Some(folded) = fold(name, left, right)
        {
            return Symbol::Literal(folded);
        }
        let (left_type, right_type) = (self.ty(left), self.ty(right));
        match (name, left) {
            ("mod", _) if left_type.is_text() => return self.percent_format(left, right),
            ("truediv", Symbol::Path(folder)) => {
                self.note(right, Use::Needs(Type::FilePath));
                return Symbol::Path(Rc::new(self.join_paths(&[(**folder).clone(), right.clone()])));
            }
            ("add", Symbol::Collection(_)) => {
                self.note(right, Use::Like(left_type.clone()));
                let items = [self.each(left), self.each(right)];
                return self.derived(left_type, Symbol::any_of(items), &left.clone().or(right.clone()));
            }
            _ => {}
        }
        let is_open = |symbol: &Symbol| symbol.alternatives().iter().any(|it| matches!(it, Symbol::Place(_)));
        let reflected = !is_open(left);
        let (subject, other) = if reflected { (right, left) } else { (left, right) };
        let step = Step::Operator { name, other: self.operand(other), reflected };
        if !reflected {
            // The right side takes part too, and must be something that the left one accepts.
            let mirrored = Step::Operator { name, other: self.operand(left), reflected: true };
            self.map(right, &mut |walker, right| match right {
                Symbol::Place(id) => walker.step(*id, mirrored.clone()),
                _ => Symbol::Unknown,
            });
        }
        let result = self.map(subject, &mut |walker, subject| match (subject, &left_type, &right_type) {
            (Symbol::Place(id), ..) => walker.step(*id, step.clone()),
            (_, Type::Int, Type::Int) if name == "truediv" => walker.computed(Type::Float, [left, right]),
            (_, &Type::DATE | &Type::DATETIME, &Type::DATE | &Type::DATETIME) => {
                walker.computed(Type::TIMEDELTA, [left, right])
            }
            (_, Type::Int | Type::Unknown, ty) | (_, ty, _) => walker.computed(ty.clone(), [left, right]),
        });
        self.time_arithmetic(name, [left, right], result)
    }

    fn percent_format(&mut self, template: &Symbol, values: &Symbol) -> Symbol {
        if let Symbol::Literal(text) = template {
            let text = text.text().unwrap_or_default().replace("%%", "");
            let specifiers: Vec<&str> = text.split('%').skip(1).collect();
            for (index, specifier) in specifiers.iter().enumerate() {
                let (value, rest) = match specifier.strip_prefix('(').and_then(|named| named.split_once(')')) {
                    Some((key, rest)) => (self.item(values, &Symbol::Literal(key.into())), rest),
                    None if specifiers.len() == 1 && self.ty(values) != Type::Tuple => (values.clone(), *specifier),
                    None => {
                        self.note(values, Use::Needs(Type::Tuple));
                        self.note(values, Use::Unpacked(specifiers.len()));
                        (self.item(values, &Symbol::Literal(Literal::Int(index as i64))), *specifier)
                    }
                };
                let end = rest.find(|letter: char| letter.is_ascii_alphabetic());
                self.formatted(&value, end.map_or("", |end| &rest[..=end]));
            }
        }
        self.computed(self.ty(template), [values])
    }

    pub(super) fn unary(&mut self, node: Node<'a>) -> Symbol {
        if let Some(literal) = Literal::of(node) {
            return Symbol::Literal(literal);
        }
        let name = match node.text_of("operator") {
            "-" => "neg",
            "+" => "pos",
            _ => "invert",
        };
        let value = self.evaluate_field(node, "argument");
        self.map(&value, &mut |walker, value| match value {
            Symbol::Place(id) => walker.step(*id, Step::Operator { name, other: Operand::UNKNOWN, reflected: false }),
            _ => walker.computed(walker.ty(value), [value]),
        })
    }

    /// `a < b <= c` is `a < b and b <= c`.
    pub(super) fn comparisons(&mut self, node: Node<'a>) -> Symbol {
        let operands = node.children();
        let values: Vec<Symbol> = operands.iter().map(|operand| self.evaluate(*operand)).collect();
        let mut all = Symbol::TRUE;
        for (sign, (pair, nodes)) in
            node.fields("operators").into_iter().zip(values.windows(2).zip(operands.windows(2)))
        {
            let exact_type = nodes[0].text_of("function") == "type" || nodes[0].text_of("attribute") == "__class__";
            let compared = match (sign.kind(), &pair[0]) {
                ("==" | "is" | "in" | "!=" | "is not" | "not in", Symbol::Computed(_, of))
                    if exact_type && !of.is_empty() =>
                {
                    let same = self.is_instance(Relation::InstanceOf, &Symbol::Place(of[0]), &pair[1], node);
                    if matches!(sign.kind(), "==" | "is" | "in") { same } else { same.negated() }
                }
                (sign, _) => self.compare(sign, &pair[0], &pair[1], node),
            };
            all = all.and(compared);
        }
        all
    }

    pub(super) fn compare(&mut self, sign: &str, left: &Symbol, right: &Symbol, node: Node) -> Symbol {
        let relate =
            |relation, a: &Symbol, b: &Symbol| Symbol::Compare(relation, Rc::new([a.clone(), b.clone()]), node.span());
        if let "in" | "not in" = sign {
            self.note(right, Use::Searched(self.operand(left)));
            match right {
                Symbol::Collection(_) => {
                    let example = self.each(right);
                    self.note_similar(left, example.alternatives()[0]);
                }
                _ if self.ty(right) == Type::Str => self.note(left, Use::Needs(Type::Str)),
                _ => {}
            }
        } else {
            self.note_similar(left, right);
            self.note_similar(right, left);
        }
        let [left, right] = &if let "<" | ">" | "<=" | ">=" = sign {
            self.note(left, Use::Ordered);
            self.note(right, Use::Ordered);
            self.in_order([left, right])
        } else {
            self.in_seconds([left, right])
        };
        match sign {
            "==" | "is" => relate(Relation::Equal, left, right),
            "<" => relate(Relation::Less, left, right),
            ">" => relate(Relation::Less, right, left),
            "<=" => relate(Relation::Less, right, left).negated(),
            ">=" => relate(Relation::Less, left, right).negated(),
            "in" => relate(Relation::In, left, right),
            "not in" => relate(Relation::In, left, right).negated(),
            _ => relate(Relation::Equal, left, right).negated(),
        }
    }

    /// The result of a comparison that is used as an array is: `(a > b).any()`.
    pub(super) fn elementwise(&mut self, comparison: &Symbol) -> Symbol {
        match comparison {
            Symbol::Not(inner) => self.elementwise(inner),
            Symbol::Compare(relation @ (Relation::Equal | Relation::Less), sides, _) => {
                let name = if *relation == Relation::Equal { "eq" } else { "lt" };
                let place = sides.iter().flat_map(Symbol::alternatives).find_map(Symbol::place);
                let step = Step::Operator { name, other: Operand::UNKNOWN, reflected: false };
                place.map(|place| self.step(place, step)).unwrap_or_default()
            }
            _ => Symbol::Unknown,
        }
    }

    pub(super) fn is_instance(&mut self, relation: Relation, value: &Symbol, classes: &Symbol, node: Node) -> Symbol {
        let mut any = Symbol::FALSE;
        if relation == Relation::SubclassOf {
            self.note(value, Use::Class);
        }
        for class in self.members(classes) {
            self.note(&class, Use::Class);
            any = any.or(Symbol::Compare(relation, Rc::new([value.clone(), class]), node.span()));
        }
        any
    }

    /// Notes that `value` is probably of the same type as `other`.
    pub(super) fn note_similar(&mut self, value: &Symbol, other: &Symbol) {
        let ty = self.ty(other);
        if ty.is_informative() {
            self.note(value, Use::Like(ty.origin().clone()));
        }
        if let Some(example) = other.constant(&self.facts.collections).filter(|it| *it != Literal::None) {
            self.note(value, Use::Example(example));
        }
    }
}

fn fold(name: &str, left: &Literal, right: &Literal) -> Option<Literal> {
    match (name, left, right) {
        ("add", Literal::Int(a), Literal::Int(b)) => a.checked_add(*b).map(Literal::Int),
        ("sub", Literal::Int(a), Literal::Int(b)) => a.checked_sub(*b).map(Literal::Int),
        ("mul", Literal::Int(a), Literal::Int(b)) => a.checked_mul(*b).map(Literal::Int),
        ("add", ..) => left.concatenate(right).filter(|text| text.length() < Some(1000)),
        _ => None,
    }
}
