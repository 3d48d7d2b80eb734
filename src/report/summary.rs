//! The totals of a batch.

use std::time::Duration;

use super::page::{BAD, GOOD, PLAIN, Page, STRONG};
use super::phrases::count;
use crate::engine::Coverage;
use crate::schema::Entry;

/// Running totals, of constant size however many snippets there are.
#[derive(Debug, Default)]
pub struct Summary {
    pub results: usize,
    pub errors: usize,
    full: usize,
    single_best: f64,
    cumulative: f64,
}

impl Summary {
    pub fn add(&mut self, entry: &Entry) {
        let Some(report) = entry.report() else { return self.errors += 1 };
        let coverage = Coverage::of(&report.statements, &report.prefixes);
        self.results += 1;
        self.full += usize::from(coverage.is_full());
        self.single_best += coverage.single_best();
        self.cumulative += coverage.cumulative();
    }

    /// The figures are means over the snippets that have a result, each of which counts the same.
    pub fn view(&self, elapsed: Duration) -> String {
        let mut page = Page::new(None);
        let total = count(self.results + self.errors, "snippet", "snippets");
        let mut text = format!("{total} in {:.1} s", elapsed.as_secs_f64());
        if self.errors > 0 {
            text += &format!(", with {} left out of the figures", count(self.errors, "error", "errors"));
        }
        page.prose(&[(if self.errors > 0 { BAD } else { GOOD }.bold(), "Finished ")], PLAIN, &text);
        if self.results > 0 {
            let mean = |sum: f64| format!("{:.3}", sum / self.results as f64);
            let full = format!("{} ({} of {})", mean(self.full as f64), self.full, self.results);
            page.prose(&[(PLAIN, "  single-best  ")], STRONG, &mean(self.single_best));
            page.prose(&[(PLAIN, "  cumulative   ")], STRONG, &mean(self.cumulative));
            page.prose(&[(PLAIN, "  full         ")], STRONG, &full);
        }
        page.finish()
    }
}
