//! Results as one page that needs nothing else. The templates escape all that they are given.

mod inspection;
mod result;

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::{Environment, Value};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::summary::Summary;
use super::text::{clip, escape_lines};
use crate::schema::{Inspection, Report, ResultLine};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("sort.js");
const MAX_COLUMNS_OF_A_ROW: usize = 300;

static TEMPLATES: LazyLock<Environment> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    // Controls of direction could make code read as other than it is, here as on a terminal.
    templates.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => minijinja::escape_formatter(out, state, &escape_lines(text).into()),
        _ => minijinja::escape_formatter(out, state, value),
    });
    templates.add_filter("truncated", |text: &str| clip(text, MAX_COLUMNS_OF_A_ROW));
    for (name, text) in [
        ("head.html", include_str!("head.html")),
        ("effects.html", include_str!("effects.html")),
        ("inspection.html", include_str!("inspection.html")),
        ("result.html", include_str!("result.html")),
        ("index.html", include_str!("index.html")),
    ] {
        templates.add_template(name, text).expect("the bundled templates are valid");
    }
    templates
});

fn render(template: &str, context: impl Serialize) -> String {
    let rendered =
        TEMPLATES.get_template(template).and_then(|template| template.render(Value::from_serialize(context)));
    rendered.expect("the bundled templates suit their contexts")
}

/// The page's policy allows its own script, by hash, and no request at all.
fn head(title: &str, is_batch: bool) -> String {
    let script_hash = BASE64_STANDARD.encode(Sha256::digest(SCRIPT));
    render("head.html", json!({"title": title, "style": STYLE, "script_hash": script_hash, "is_batch": is_batch}))
}

/// The page for one snippet.
pub fn page(report: &Report) -> String {
    head(&report.id, false) + &render("result.html", result::context(report, 0))
}

/// The page for a package.
pub fn inspection(inspection: &Inspection) -> String {
    head(&inspection.id, false) + &render("inspection.html", inspection::context(inspection))
}

/// The page for many, made piece by piece so that they need not all be in memory: its start, a section for each, and
/// last the index, which is what shows first.
#[derive(Default)]
pub struct Index {
    rows: Vec<Row>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Row {
    Result { id: String, lines: usize, best: f64, all: f64, prefixes: usize, effects: usize, seconds: f64 },
    Error { id: String, error: String },
}

impl Index {
    pub fn start() -> String {
        head("partex results", true)
    }

    pub fn add(&mut self, entry: &ResultLine) -> String {
        let id = entry.id().to_owned();
        self.rows.push(match entry {
            ResultLine::Rejection(rejection) => Row::Error { id, error: rejection.error.message.clone() },
            ResultLine::Report(report) => Row::Result {
                id,
                lines: report.statements.len(),
                best: report.single_best,
                all: report.cumulative,
                prefixes: report.prefixes.len(),
                effects: report.effects.len(),
                seconds: report.cost.seconds,
            },
        });
        entry.report().map(|report| render("result.html", result::context(report, self.rows.len()))).unwrap_or_default()
    }

    pub fn finish(&self, summary: &Summary) -> String {
        render("index.html", json!({"rows": self.rows, "totals": summary.figures(), "script": SCRIPT}))
    }
}
