//! Whether a crash was there before a change.

use super::findings::{Found, Setting};
use super::searches::Searches;
use crate::engine::Error;
use crate::python::{Span, Tree};
use crate::search::{RunMode, Runner};
use crate::snippet::Snippet;
use crate::trace::Position;

impl Searches<'_> {
    /// Whether this version raises as a `later` one does, in the same context and at the same expression.
    pub fn repeats(&self, Found { crash, setting }: &Found, later: &Self) -> Result<bool, Error> {
        let apart;
        let runner = match (setting, &self.imported) {
            (Setting::Imported, Ok(loaded)) => loaded.runner(&self.options),
            (Setting::Selected(name) | Setting::Alone(name), _)
                if let Some(lines) = self.snippet.function_lines().get(name) =>
            {
                apart = self.apart(setting, lines)?;
                apart.runner()
            }
            _ => return Ok(false),
        };
        let trace = runner
            .run(&crash.prefix, &crash.driver, RunMode::Cover, &self.options.limits())
            .map_err(Error::internal)?;
        // An expression that is gone may have become the one that fails now.
        let is_the_same = |at: &Position| {
            let (then, now) = (text_at(&self.snippet, at.span()), text_at(&later.snippet, crash.charge.span));
            let is_there = self.snippet.function_at(at.line) == later.snippet.function_at(crash.charge.span.start.0);
            is_there && (then == now || !later.snippet.source.contains(&then))
        };
        Ok(trace.failures.iter().any(|it| it.kind == crash.kind && !it.deliberate && it.positions().any(is_the_same)))
    }
}

fn text_at(file: &Snippet, span: Span) -> String {
    Tree::parse(&file.source).root().part_at(span).map(|it| it.text().to_owned()).unwrap_or_default()
}
