//! Reads a snippet as if running it with symbols for values, and notes what it asks of the unknown ones.
//!
//! Both sides of a branch are read and then joined. Calls to the snippet's own functions are followed, and each
//! definition is read once more as a driver would call it.

mod access;
mod annotations;
mod argparse;
mod builtins;
mod calls;
mod click;
mod clock;
mod commands;
mod control;
mod definitions;
mod entry_points;
mod expressions;
mod imports;
mod installed;
mod library_calls;
mod listings;
mod operators;
mod paths;
mod patterns;
mod readings;
mod receivers;
mod scopes;
mod settings;
mod statements;

use std::collections::{BTreeMap, HashMap};

use commands::CommandCode;
use definitions::{Class, Function, Instance};
use scopes::{Scope, Variables};

use super::guess::{self, Mentions};
use super::ids::{ClassId, CommandId, EntryPointId, FunctionId, IdVec, InstanceId, ScopeId};
use super::{Collection, Facts, Guard, GuardKind, Operand, PlaceId, Root, Step, Symbol, Use};
use crate::python::{Node, Tree};
use crate::types::Type;

/// Expressions nested deeper than this are not looked into.
const MAX_NESTING: u32 = 200;
/// Reading stops after this many expressions, which bounds its memory however large the source.
const MAX_SITES: usize = 100_000;
/// Calls are followed and loops read twice only while this many expressions, for each byte of source, are unspent.
const EFFORT_PER_BYTE: usize = 8;

pub fn read(tree: &Tree, facts: Facts) -> Facts {
    let root = tree.root();
    let mut walker = Walker {
        facts,
        mentions: guess::mentions(root),
        scopes: IdVec::from_iter([Scope::default()]),
        frame: Frame::default(),
        functions: IdVec::default(),
        classes: IdVec::default(),
        instances: IdVec::default(),
        star_imports: Vec::new(),
        postpones_annotations: false,
        settings: HashMap::new(),
        commands: BTreeMap::new(),
        opened_options: HashMap::new(),
        active: Vec::new(),
        entry_point: None,
        line: 1,
        route: 0,
        nesting: 0,
        effort: 20_000 + root.text().len() * EFFORT_PER_BYTE,
    };
    walker.facts.package_depth = imports::package_depth(root);
    walker.bind_distrusted();
    walker.block(root);
    walker.read_entry_points();
    walker.facts
}

struct Walker<'a> {
    facts: Facts,
    mentions: HashMap<&'a str, Mentions<'a>>,
    scopes: IdVec<ScopeId, Scope>,
    frame: Frame,
    functions: IdVec<FunctionId, Function<'a>>,
    classes: IdVec<ClassId, Class<'a>>,
    instances: IdVec<InstanceId, Instance>,
    star_imports: Vec<String>,
    /// `from __future__ import annotations`
    postpones_annotations: bool,
    /// What each [`Symbol::Settings`] last read.
    settings: HashMap<u32, Symbol>,
    commands: BTreeMap<CommandId, CommandCode>,
    /// The file that a parser opens for each option of that type.
    opened_options: HashMap<PlaceId, Symbol>,
    /// The functions being followed, outermost first.
    active: Vec<FunctionId>,
    entry_point: Option<EntryPointId>,
    line: u32,
    /// A hash of the calls and loop passes that led here, which tells evaluations of one expression apart.
    route: u32,
    nesting: u32,
    effort: usize,
}

/// The state of the module or of one followed call.
#[derive(Default)]
struct Frame {
    scope: ScopeId,
    /// The class whose body lexically holds the code, and the `self` of its method.
    class: Option<ClassId>,
    receiver: Option<Symbol>,
    /// Whether the call is made only under some condition.
    is_conditional: bool,
    /// What must hold to get here.
    conditions: Vec<Symbol>,
    /// For each open loop, the states in which `break` and `continue` leave its body.
    loops: Vec<Vec<(Symbol, Variables)>>,
    returns: Vec<(Symbol, Symbol)>,
    yields: Vec<Symbol>,
}

/// Whether control goes on to the next statement.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Continues,
    Stops,
}

impl<'a> Walker<'a> {
    fn root(&mut self, root: Root) -> PlaceId {
        self.facts.places.root(root, self.line)
    }

    fn step(&mut self, from: PlaceId, step: Step) -> Symbol {
        self.facts.child(from, step, self.line).map_or(Symbol::Unknown, Symbol::Place)
    }

    /// Records a use of every place that the symbol may be.
    fn note(&mut self, symbol: &Symbol, usage: Use) {
        for alternative in symbol.alternatives() {
            if let Symbol::Place(id) = alternative {
                self.facts.places.note(*id, usage.clone());
            }
        }
    }

    /// Applies an operation to each value that the symbol may have, keeping the conditions.
    fn map(&mut self, symbol: &Symbol, apply: &mut dyn FnMut(&mut Self, &Symbol) -> Symbol) -> Symbol {
        match symbol {
            Symbol::If(parts) => {
                let (then, otherwise) = (self.map(&parts[1], apply), self.map(&parts[2], apply));
                Symbol::choice(parts[0].clone(), then, otherwise)
            }
            Symbol::Or(parts) => {
                let (first, second) = (self.map(&parts[0], apply), self.map(&parts[1], apply));
                Symbol::choice(parts[0].clone(), first, second)
            }
            Symbol::And(parts) => self.map(&parts[1], apply),
            _ => apply(self, symbol),
        }
    }

    fn ty(&self, symbol: &Symbol) -> Type {
        symbol.ty(&self.facts.collections)
    }

    fn operand(&self, symbol: &Symbol) -> Operand {
        symbol.operand(&self.facts.collections)
    }

    /// The same, but of several constants the first: `.pem`, for `suffix` in `for suffix in (".pem", ".key")`.
    fn example_of(&self, symbol: &Symbol) -> Operand {
        self.operand(symbol.alternatives().into_iter().find(|it| matches!(it, Symbol::Literal(_))).unwrap_or(symbol))
    }

    fn computed<'s>(&self, ty: Type, from: impl IntoIterator<Item = &'s Symbol>) -> Symbol {
        let sources = from.into_iter().flat_map(|symbol| symbol.places(&self.facts.collections));
        Symbol::Computed(ty, sources.take(8).collect())
    }

    fn collect(&mut self, collection: Collection) -> Symbol {
        Symbol::Collection(self.facts.collections.push(collection))
    }

    /// A collection with exactly these elements.
    fn sequence(&mut self, ty: Type, items: Vec<Symbol>) -> Symbol {
        let filled = if items.is_empty() { Symbol::FALSE } else { Symbol::TRUE };
        self.collect(Collection { ty, items, exact: true, filled, ..Collection::default() })
    }

    /// A collection of items like `item`, as long as `source`.
    fn derived(&mut self, ty: Type, item: Symbol, source: &Symbol) -> Symbol {
        let (filled, source) = (source.clone(), Some(source.clone()));
        self.collect(Collection { ty, items: vec![item], filled, source, ..Collection::default() })
    }

    fn guard(&mut self, kind: GuardKind, line: u32, node: Node, condition: Symbol) {
        self.facts.guards.push(Guard { kind, line, span: node.span(), condition, entry_point: self.entry_point });
    }

    /// What must hold to get here from the start of the frame.
    fn path_condition(&self) -> Symbol {
        self.frame.conditions.iter().cloned().fold(Symbol::TRUE, Symbol::and)
    }

    fn route_through(&self, node: Node) -> u32 {
        (self.route.rotate_left(5) ^ node.bytes().end as u32).wrapping_mul(0x9e37_79b9)
    }

    /// Reads something as a further evaluation, distinct from the earlier ones of the same text.
    fn via<T>(&mut self, node: Node, read: impl FnOnce(&mut Self) -> T) -> T {
        let route = self.route_through(node);
        let outer = std::mem::replace(&mut self.route, route);
        let result = read(self);
        self.route = outer;
        result
    }
}
