//! The totals of many results.

use serde::Serialize;

use super::page::{BAD, GOOD, PLAIN, Page, STRONG};
use super::phrases::count;
use crate::engine::Coverage;
use crate::schema::{self, ResultLine};

/// Running totals, of constant size however many snippets there are.
#[derive(Debug, Default)]
pub struct Summary {
    results: usize,
    pub errors: usize,
    full: usize,
    single_best: f64,
    cumulative: f64,
    runs: u64,
    /// What the searches took, added up.
    pub seconds: f64,
}

/// `summary --json`. The shares are means over the snippets that have a result, each of which counts the same.
#[derive(Serialize)]
pub struct Figures {
    schema: u32,
    results: usize,
    errors: usize,
    single_best: f64,
    cumulative: f64,
    full: f64,
    runs: u64,
    seconds: f64,
}

impl Summary {
    pub fn add(&mut self, entry: &ResultLine) {
        let Some(report) = entry.report() else { return self.errors += 1 };
        let coverage = Coverage::of(&report.statements, &report.prefixes);
        self.results += 1;
        self.full += usize::from(coverage.is_full());
        self.single_best += coverage.single_best();
        self.cumulative += coverage.cumulative();
        self.runs = self.runs.saturating_add(report.cost.runs);
        self.seconds += report.cost.seconds;
    }

    pub fn figures(&self) -> Figures {
        // Rounded, so that the order of the results does not show in the last digit.
        let rounded = |value: f64| (value * 1e6).round() / 1e6;
        let mean = |sum: f64| rounded(sum / self.results.max(1) as f64);
        Figures {
            schema: schema::VERSION,
            results: self.results,
            errors: self.errors,
            single_best: mean(self.single_best),
            cumulative: mean(self.cumulative),
            full: mean(self.full as f64),
            runs: self.runs,
            seconds: rounded(self.seconds),
        }
    }

    pub fn view(&self, seconds: f64) -> String {
        let mut page = Page::new(None);
        let total = count(self.results + self.errors, "snippet", "snippets");
        let mut text = format!("{total} in {seconds:.1} s");
        if self.errors > 0 {
            text += &format!(", with {} left out of the figures", count(self.errors, "error", "errors"));
        }
        page.prose(&[(if self.errors > 0 { BAD } else { GOOD }.bold(), "Finished ")], PLAIN, &text);
        if self.results > 0 {
            let Figures { single_best, cumulative, full, .. } = self.figures();
            page.prose(&[(PLAIN, "  single-best  ")], STRONG, &format!("{single_best:.3}"));
            page.prose(&[(PLAIN, "  cumulative   ")], STRONG, &format!("{cumulative:.3}"));
            page.prose(
                &[(PLAIN, "  full         ")],
                STRONG,
                &format!("{full:.3} ({} of {})", self.full, self.results),
            );
        }
        page.finish()
    }
}
