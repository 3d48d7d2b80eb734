//! Whether a failure is an accident that the code brings on itself, and if so why its input is fair.
//!
//! [`blame`] rules out what the sandbox or a stand-in raised. For the rest, one more run evaluates the operands of the
//! failing expression, and the value at fault is followed back to where it came from. Each kind of accident then has
//! a file that says which origins make it the code's own. Whatever none of them claims is no finding.

mod attributes;
mod counts;
mod doubts;
mod flow;
mod formats;
mod guesses;
mod indexes;
mod inputs;
mod keys;
mod mismatches;
mod nones;
mod operation;
mod scene;
mod syntax;
mod table;
mod unbound;
mod warrants;

use crate::analysis::Facts;
use crate::analysis::declarations::Declarations;
use crate::context::Context;
use crate::python::{self, Literal, Node, Span, Tree};
use crate::schema::Blame;
use crate::search::{Budget, Fuel, Given, Owner, RunError, RunMode, Runner, Trial, blame};
use crate::trace::{Failure, Frame, Phase, Position, SeenValue, Trace};
use flow::Flow;

pub use syntax::{is_a_helper, uses_of};

/// An accident that the code is accused of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Charge {
    /// The expression to point at.
    pub span: Span,
    /// What is at fault. Accidents with the same cause in one function have one remedy.
    pub cause: Span,
    /// Why the input is fair, or else what is in doubt.
    pub why: String,
    pub is_doubtful: bool,
}

/// Why an input is fair, or else what is in doubt.
type Grounds = Result<String, String>;

/// What is known of the code, whichever context it fails in.
pub struct Examiner<'a> {
    pub runner: &'a dyn Runner,
    pub given: &'a Given,
    /// Of the code that runs, and of the whole file that it is from. The lines and columns are the same in both.
    pub facts: &'a Facts,
    pub file: &'a Tree<'a>,
    pub declarations: &'a Declarations,
    pub extent: Extent,
}

/// A failure, with the run that it is from.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub context: &'a Context,
    pub trace: &'a Trace,
    pub failure: &'a Failure,
}

/// How much of a program the code is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// A snippet, whose undefined names are for a context to supply.
    Snippet,
    /// Some of a file that should define all that it needs.
    PartOfAFile,
    WholeFile,
}

/// One failure, with all that is known about it.
struct Scene<'t> {
    failure: &'t Failure,
    context: &'t Context,
    driver: Node<'t>,
    declarations: &'t Declarations,
    extent: Extent,
    flow: Flow<'t>,
    /// The innermost expression of the snippet's that failed, and the values of its parts.
    node: Node<'t>,
    values: Vec<SeenValue>,
}

impl<'a> Case<'a> {
    pub fn of(Trial { context, trace, .. }: &'a Trial, failure: &'a Failure) -> Self {
        Self { context, trace, failure }
    }
}

impl Examiner<'_> {
    /// The line on which the statement around an expression starts.
    pub fn statement_at(&self, at: Position) -> Option<u32> {
        Some(syntax::statement_of(operation::at(self.file.root(), at)?).line())
    }

    /// `None` if the failure is no accident of the code's.
    pub fn charge(&self, case: Case, budget: &mut Budget) -> Result<Option<Charge>, RunError> {
        let driver = Tree::parse(case.context.driver());
        let Some(scene) = self.scene(case, &driver).filter(|it| self.may_be_an_accident(it)) else { return Ok(None) };
        let values = self.evaluate(&scene, budget)?;
        Ok(Scene { values, ..scene }.charge())
    }

    /// Whose fault a failure is, whether or not it is an accident.
    pub fn blame(&self, case: Case, budget: &mut Budget) -> Result<Blame, RunError> {
        let driver = Tree::parse(case.context.driver());
        Ok(match (blame(case.failure, case.context, self.facts), self.scene(case, &driver)) {
            (Owner::Sandbox, _) => Blame::Sandbox,
            _ if case.failure.deliberate || self.charge(case, budget)?.is_some_and(|it| !it.is_doubtful) => Blame::Code,
            _ if case.failure.is("MemoryError") => Blame::Sandbox,
            (Owner::Code, Some(scene)) if scene.is_of_the_platform() => Blame::Sandbox,
            (Owner::Code, Some(scene)) if !scene.is_circumstantial() && scene.inputs(scene.node).is_empty() => {
                Blame::Code
            }
            _ => Blame::InventedValue,
        })
    }

    fn scene<'t>(&'t self, Case { context, trace, failure }: Case<'t>, driver: &'t Tree) -> Option<Scene<'t>> {
        let file = self.file.root();
        let frames: Vec<Node> = failure.positions().map(|&at| operation::at(file, at)).collect::<Option<_>>()?;
        let node = *frames.last()?;
        let absent = trace.absent_modules.iter().map(|it| python::last_name(it).to_owned());
        let flow = Flow { file, frames, trace, planted: context.planted().into_iter().chain(absent).collect() };
        Some(Scene {
            failure,
            context,
            driver: driver.root(),
            declarations: self.declarations,
            extent: self.extent,
            flow,
            node,
            values: Vec::new(),
        })
    }

    fn may_be_an_accident(&self, scene: &Scene) -> bool {
        let Scene { failure, context, .. } = *scene;
        let is_the_codes = match blame(failure, context, self.facts) {
            Owner::Code => true,
            // A stand-in beside the value at fault does not excuse the code, as `self` does not in `[self] + ()`.
            Owner::StandIn => !scene.inner_frames().any(|it| matches!(it, Frame::Prefix { .. } | Frame::Driver { .. })),
            Owner::Input => self.extent != Extent::Snippet && failure.is("NameError") && failure.phase != Phase::Prefix,
            Owner::Sandbox => false,
        };
        let is_meant = failure.deliberate || failure.refused_by_the_project || failure.is("AssertionError");
        is_the_codes && !is_meant && !failure.staged && !scene.is_circumstantial() && !scene.is_documented()
    }

    /// Runs the context again, for the values of the parts of the failing expression.
    fn evaluate(&self, scene: &Scene, budget: &mut Budget) -> Result<Vec<SeenValue>, RunError> {
        let Scene { failure, context, node, .. } = *scene;
        let questions = operation::questions(node);
        let Some(position) = failure.position().filter(|_| !questions.is_empty() && !failure.is("NameError")) else {
            return Ok(Vec::new());
        };
        let list = |texts: Vec<&str>| Literal::List(texts.into_iter().map(Literal::from).collect());
        let module = node.field("object").filter(|_| failure.missing_member().is_some());
        let file = module.map(|it| format!("{}.__file__", it.text()));
        let expressions = list(questions.into_iter().map(Node::text).chain(["self"]).chain(file.as_deref()).collect());
        let (kind, made_up) = (Literal::from(&*failure.kind), list(Vec::from_iter(context.stand_in_classes())));
        let ask =
            format!("__import__('_partex.autopsy').autopsy.ask({}, {kind}, {expressions}, {made_up})", position.line);
        let code = [&format!("{}{ask}\n", self.given.after(context)), &self.given.driver(context)];
        let trace = budget.run(self.runner, code.map(String::as_str), RunMode::Cover, Fuel::More)?;
        let again = trace.failures.into_iter().find(|it| it.position() == Some(position));
        Ok(again.map(|it| it.operands).unwrap_or_default())
    }
}
