//! Which lines of a file some of its lines need: the blocks around them, then whatever defines the names in use, then
//! what helps to make instances of the classes among those.

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use super::classes::{self, definition};
use super::mentions::{self, Mentions};
use crate::python::{self, Node};

/// Beyond so many lines, what is still named is left for the prefix to stand in for. The nearest needs go first.
const MAX_BORROWED_LINES: usize = 1000;
/// Beyond so many, nothing is added that may only be useful.
const MAX_WITH_USEFUL_LINES: usize = 400;
/// A class whose base is elsewhere is kept whole up to this size, since there is no telling what that base calls.
const MAX_WHOLE_CLASS_LINES: usize = 150;

pub struct Kept {
    pub lines: BTreeSet<u32>,
    /// The first lines of the blocks of which nothing is kept.
    pub emptied: BTreeSet<u32>,
}

/// A statement, or the header of a class, that is kept if it is needed.
struct Candidate<'a> {
    statement: Node<'a>,
    nodes: Vec<Node<'a>>,
    lines: Vec<u32>,
    provides: Vec<&'a str>,
    /// What it counts for against the limits.
    cost: usize,
    /// The class that it is a member of.
    owner: Option<CandidateId>,
    /// For a class: its members.
    members: Vec<CandidateId>,
    is_kept: bool,
}

type CandidateId = usize;

/// Why a candidate is wanted, the strongest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// Its class would be broken without it.
    Integral,
    Named,
    /// It may help to make an instance, or to bring one into some state.
    Useful,
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Module,
    Class(CandidateId),
    Function,
}

#[derive(Default)]
struct Needs<'a> {
    focus: &'a [RangeInclusive<u32>],
    candidates: Vec<Candidate<'a>>,
    lines: BTreeSet<u32>,
    mentions: Mentions<'a>,
    /// What the focus itself mentions, with the blocks around it.
    own_mentions: Mentions<'a>,
    /// The functions and classes inside a function that hold some of the focus.
    inner_functions: Vec<&'a str>,
}

pub fn kept<'a>(root: Node<'a>, focus: &'a [RangeInclusive<u32>]) -> Kept {
    let mut needs = Needs { focus, ..Needs::default() };
    let mut pending = vec![(root, Scope::Module)];
    while let Some((block, scope)) = pending.pop() {
        for statement in block.children() {
            pending.extend(needs.sort(statement, scope));
        }
    }
    needs.borrow();
    let bodies =
        needs.candidates.iter().filter(|it| it.is_kept).filter_map(|it| definition(it.statement).field("body"));
    let is_empty = |body: &Node| !body.children().iter().any(|it| needs.lines.contains(&it.line()));
    let emptied: BTreeSet<u32> = bodies.filter(is_empty).map(Node::line).collect();
    Kept { lines: &needs.lines | &emptied, emptied }
}

impl<'a> Needs<'a> {
    fn touches(&self, node: Node) -> bool {
        let lines = lines_of(node);
        self.focus.iter().any(|focus| focus.start() <= lines.end() && lines.start() <= focus.end())
    }

    /// Keeps a statement, or its frame, or sets it aside. Gives the blocks of it that are still to sort.
    fn sort(&mut self, statement: Node<'a>, scope: Scope) -> Vec<(Node<'a>, Scope)> {
        if !self.touches(statement) {
            // What follows the selection in its function runs too late to matter, unless it calls a function in it.
            let is_late = self.focus.iter().all(|focus| *focus.end() < statement.line());
            if scope == Scope::Function && is_late {
                self.keep_if_it_uses_the_focus(statement, scope);
            } else {
                self.set_aside(statement, scope);
            }
            return Vec::new();
        }
        let definition = definition(statement);
        if scope == Scope::Function && definition.kind().ends_with("_definition") {
            self.inner_functions.push(definition.text_of("name"));
        }
        let is_touched = |block: &Node| block.children().into_iter().any(|it| self.touches(it));
        let thinned: Vec<Node> = blocks(statement).into_iter().filter(is_touched).collect();
        let id = self.add(statement, &thinned, scope);
        self.own_mentions.add(&self.candidates[id].nodes);
        self.keep(id);
        let inner = match definition.kind() {
            "function_definition" => Scope::Function,
            "class_definition" => Scope::Class(id),
            _ => scope,
        };
        thinned.into_iter().map(|block| (block, inner)).collect()
    }

    fn keep_if_it_uses_the_focus(&mut self, statement: Node<'a>, scope: Scope) {
        if statement.descendants().iter().any(|it| it.is("identifier") && self.inner_functions.contains(&it.text())) {
            let id = self.add(statement, &[], scope);
            self.keep(id);
        }
    }

    fn set_aside(&mut self, statement: Node<'a>, scope: Scope) {
        if statement.is("if_statement") && statement.text_of("condition").contains("__name__") {
            return;
        }
        let definition = definition(statement);
        let is_outer_class = definition.is("class_definition") && !matches!(scope, Scope::Class(_));
        let body = definition.field("body").filter(|body| is_outer_class && starts_a_line(*body, definition));
        let id = self.add(statement, body.as_slice(), scope);
        for member in body.into_iter().flat_map(Node::children) {
            self.set_aside(member, Scope::Class(id));
        }
    }

    fn add(&mut self, statement: Node<'a>, without: &[Node<'a>], scope: Scope) -> CandidateId {
        let (id, (nodes, lines)) = (self.candidates.len(), frame(statement, without));
        let owner = if let Scope::Class(owner) = scope { Some(owner) } else { None };
        owner.into_iter().for_each(|owner| self.candidates[owner].members.push(id));
        let provides = mentions::provided(statement, scope == Scope::Function);
        // An import is never worse than a stand-in.
        let cost = if statement.kind().contains("import") { 0 } else { code_lines(&nodes) };
        let (members, is_kept) = Default::default();
        self.candidates.push(Candidate { statement, nodes, lines, provides, cost, owner, members, is_kept });
        id
    }

    fn keep(&mut self, id: CandidateId) {
        let candidate = &mut self.candidates[id];
        candidate.is_kept = true;
        self.lines.extend(&candidate.lines);
        self.mentions.add(&candidate.nodes);
        // So that subclasses keep what implements it.
        if candidate.owner.is_some() && classes::is_abstract(candidate.statement) {
            self.mentions.attributes.extend(&candidate.provides);
        }
    }

    /// Keeps what is needed, then what that needs, and so on.
    fn borrow(&mut self) {
        let mut borrowed = 0;
        loop {
            let fits = |borrowed: usize, need: Need, cost: usize| match need {
                Need::Integral => true,
                Need::Named => cost == 0 || borrowed + cost <= MAX_BORROWED_LINES,
                Need::Useful => borrowed + cost <= MAX_WITH_USEFUL_LINES,
            };
            let left = self.candidates.iter().enumerate().filter(|(_, it)| !it.is_kept);
            let mut wanted: Vec<_> = left.filter_map(|(id, it)| Some((self.need_for(it)?, it.cost, id))).collect();
            wanted.retain(|&(need, cost, _)| fits(borrowed, need, cost));
            wanted.sort_unstable();
            let Some(&(strongest, ..)) = wanted.first() else { return };
            // What is only useful comes one at a time, each with all that it names.
            let count = if strongest == Need::Useful { 1 } else { wanted.partition_point(|it| it.0 < Need::Useful) };
            for &(need, cost, id) in &wanted[..count] {
                if fits(borrowed, need, cost) {
                    borrowed += cost;
                    self.keep(id);
                }
            }
        }
    }

    fn need_for(&self, candidate: &Candidate) -> Option<Need> {
        let is_named = candidate.provides.iter().any(|name| *name == "*" || self.mentions.names.contains(name));
        match candidate.owner.map(|owner| &self.candidates[owner]) {
            None if is_named => Some(Need::Named),
            None => self.is_first_concrete_subclass(candidate).then_some(Need::Useful),
            Some(class) if !class.is_kept => None,
            Some(_) if is_integral(candidate) => Some(Need::Integral),
            Some(_) if is_named || candidate.provides.iter().any(|it| self.mentions.has_attribute(it)) => {
                Some(Need::Named)
            }
            Some(class) => self.is_useful_to(class, candidate.statement).then_some(Need::Useful),
        }
    }

    fn is_useful_to(&self, class: &Candidate, member: Node) -> bool {
        let name = definition(class.statement).text_of("name");
        let size = || class.members.iter().map(|&id| self.candidates[id].cost).sum::<usize>();
        let may_be_called_by_a_base =
            || self.has_a_base_elsewhere(class) && (size() <= MAX_WHOLE_CLASS_LINES || classes::overrides(member));
        let sets_what_the_focus_reads =
            || classes::changed_by(member).iter().any(|it| self.own_mentions.has_attribute(it));
        definition(member).is("function_definition")
            && self.is_close(class)
            && (may_be_called_by_a_base() || classes::is_factory(member, name) || sets_what_the_focus_reads())
    }

    /// Whether the focus is in this class or names it, or it is a relative of such a one.
    fn is_close(&self, class: &Candidate) -> bool {
        let is_own = |name: &&str| self.own_mentions.names.contains(name);
        class.provides.iter().chain(&classes::bases(definition(class.statement))).any(is_own)
    }

    fn has_a_base_elsewhere(&self, class: &Candidate) -> bool {
        let is_here = |name: &str| self.classes().any(|it| it.provides.contains(&name));
        classes::bases(definition(class.statement)).into_iter().any(|base| !is_here(base))
    }

    /// Whether it implements an abstract class that is kept, and nothing that is kept does.
    fn is_first_concrete_subclass(&self, candidate: &Candidate) -> bool {
        let is_abstract = |id: &&CandidateId| classes::is_abstract(self.candidates[**id].statement);
        let implements = |class: &Candidate, base: &Candidate| {
            let is_implemented = |id: &CandidateId| {
                let is_same = |own: &&CandidateId| self.candidates[**own].provides == self.candidates[*id].provides;
                class.members.iter().find(is_same).is_some_and(|own| !is_abstract(&own))
            };
            classes::bases(definition(class.statement)).iter().any(|name| base.provides.contains(name))
                && base.members.iter().filter(is_abstract).all(is_implemented)
        };
        let mut bases = self.classes().filter(|base| base.is_kept && implements(candidate, base));
        !candidate.members.is_empty()
            && bases.any(|base| {
                base.members.iter().any(|id| is_abstract(&id))
                    && !self.classes().any(|other| other.is_kept && implements(other, base))
            })
    }

    fn classes(&self) -> impl Iterator<Item = &Candidate<'a>> {
        self.candidates.iter().filter(|it| !it.members.is_empty())
    }
}

/// The fields of a dataclass or an enumeration are used without being named, and so is a nested `Meta` or `Config`.
fn is_integral(member: &Candidate) -> bool {
    let is_method = definition(member.statement).is("function_definition");
    match is_method {
        true => classes::is_implicit(member.statement) || classes::is_abstract(member.statement),
        false => {
            member.statement.is("expression_statement") && !member.provides.is_empty()
                || member.provides.iter().any(|name| python::is_dunder(name) || matches!(*name, "Meta" | "Config"))
        }
    }
}

pub fn lines_of(node: Node) -> RangeInclusive<u32> {
    let span = node.span();
    span.start.0..=if span.end.1 == 0 { span.end.0.saturating_sub(1).max(span.start.0) } else { span.end.0 }
}

/// The blocks of a statement and of its clauses. A module is its own block.
pub fn blocks(statement: Node) -> Vec<Node> {
    if statement.is("module") {
        return vec![statement];
    }
    statement.descendants_where(|node| !node.is("block")).into_iter().filter(|node| node.is("block")).collect()
}

/// The nodes and lines of a statement that are outside some of its blocks.
fn frame<'a>(statement: Node<'a>, without: &[Node<'a>]) -> (Vec<Node<'a>>, Vec<u32>) {
    let nodes = statement
        .descendants_where(|node| !without.iter().any(|block| block.bytes() == node.bytes() && node.is("block")));
    let headers: HashSet<u32> = nodes.iter().filter(|node| !node.is("block")).map(|node| node.line()).collect();
    let is_inside = |line: &u32| !headers.contains(line) && without.iter().any(|block| lines_of(*block).contains(line));
    let lines = lines_of(statement).filter(|line| !is_inside(line)).collect();
    (nodes, lines)
}

fn starts_a_line(body: Node, definition: Node) -> bool {
    let header = definition.text().get(..body.bytes().start - definition.bytes().start).unwrap_or_default();
    header.trim_end_matches([' ', '\t']).ends_with('\n')
}

/// Comments and the insides of docstrings cost nothing to run.
fn code_lines(nodes: &[Node]) -> usize {
    nodes.iter().filter(|node| node.is("identifier")).map(|node| node.line()).collect::<HashSet<_>>().len()
}
