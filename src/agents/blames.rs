//! Whose fault each failure is that a result tells of.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::analysis::Facts;
use crate::autopsy::{Case, Examiner, Extent};
use crate::python::Tree;
use crate::schema::Blame;
use crate::search::{Budget, Given, RunError, Subject};

pub struct Blames<'a> {
    subject: Subject<'a>,
    given: &'a Given,
    budget: &'a mut Budget,
    /// Most results tell of no failure, and need no reading.
    reading: OnceCell<(Facts, Tree<'a>)>,
}

impl<'a> Blames<'a> {
    pub fn new(subject: Subject<'a>, given: &'a Given, budget: &'a mut Budget) -> Self {
        Self { subject, given, budget, reading: OnceCell::new() }
    }

    pub fn of(&mut self, case: Case) -> Result<Blame, RunError> {
        let Subject { runner, source, installed, .. } = self.subject;
        let (facts, file) =
            self.reading.get_or_init(|| (Facts::read_with(source, Arc::clone(installed)), Tree::parse(source)));
        let (given, declarations) = (self.given, &*facts.declarations);
        Examiner { runner, given, facts, file, declarations, extent: Extent::Snippet }.blame(case, self.budget)
    }
}
