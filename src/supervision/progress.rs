//! How far the work has got. Searches say so as they go, and whoever shows it looks when it suits them.

use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};

/// Its clones write to one line, so of several searches the last to report is seen. The default keeps nothing.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    latest: Option<Arc<Mutex<String>>>,
    /// The snippet or function at hand.
    subject: Option<Arc<str>>,
}

impl Progress {
    pub fn watched() -> Self {
        Self { latest: Some(Arc::default()), subject: None }
    }

    pub fn about(&self, subject: &str) -> Self {
        Self { subject: Some(subject.into()), ..self.clone() }
    }

    /// For a function of the present subject.
    pub fn about_part(&self, name: &str) -> Self {
        self.about(&format!("{}::{name}", self.subject.as_deref().unwrap_or_default()))
    }

    pub fn report(&self, stage: impl Display) {
        let Some(latest) = &self.latest else { return };
        let line = self.subject.as_ref().map_or_else(|| stage.to_string(), |subject| format!("{stage}: {subject}"));
        *latest.lock().unwrap_or_else(PoisonError::into_inner) = line;
    }

    pub fn report_lines(&self, stage: impl Display, covered: usize, wanted: usize) {
        match wanted {
            0 => self.report(stage),
            _ => self.report(format_args!("{stage}, {covered} of {wanted} lines")),
        }
    }

    /// Such as `refinement, 3 of 7 lines: cart.py::Cart.add`.
    pub fn latest(&self) -> String {
        self.latest.as_ref().map_or_else(String::new, |it| it.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}
