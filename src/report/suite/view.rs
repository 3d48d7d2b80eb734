//! What `partex tests` shows.

use std::path::Path;

use crate::report::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG, VALUE};
use crate::report::phrases::{self, count};
use crate::schema::{LeftOut, Omission, Suggested, TestFile};

/// Crashes and omissions beyond this many are only counted.
const MAX_LISTED: usize = 8;

/// About one source file.
pub fn view(file: &TestFile, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    page.prose(&[], STRONG, &file.id);
    let indent = [(PLAIN, "  ")];
    let (covered, all) = (file.covered.len(), file.statements.len());
    let summary = match &file.output {
        Some(output) => format!(
            "{} in {output}, covering {covered} of {} in its functions ({}%)",
            count(file.tests, "test", "tests"),
            count(all, "line", "lines"),
            (100 * covered).checked_div(all).unwrap_or(100),
        ),
        None if all == 0 => "no function that a test could call".to_owned(),
        None if file.tests > 0 => format!("{}, not written", count(file.tests, "test", "tests")),
        None => "no test, and so no file".to_owned(),
    };
    page.prose(&indent, if file.output.is_some() { GOOD } else { NOTABLE }, &summary);
    let missed: Vec<u32> =
        file.statements.iter().copied().filter(|it| file.covered.binary_search(it).is_err()).collect();
    if !missed.is_empty() && covered > 0 {
        page.prose(&[indent[0], (FAINT, "not covered: ")], PLAIN, &phrases::lines(&missed, &file.statements));
    }
    listed(&mut page, &file.suggested, "from the model", |page, Suggested { function, suggestion, .. }| {
        let text = format!("{function}: {} = {}", suggestion.name, suggestion.value);
        page.clipped(&[indent[0], (FAINT, "by model ")], PLAIN, &text);
    });
    listed(&mut page, &file.crashes, "crashes", |page, crash| {
        let text = format!("line {}: {}: {}", crash.line, crash.type_name, crash.message);
        page.clipped(&[indent[0], (BAD.bold(), "crash ")], PLAIN, &text);
        crash.driver.lines().for_each(|line| page.whole(&[(PLAIN, "      ")], VALUE, line));
    });
    listed(&mut page, &file.left_out, "left out", |page, it| {
        page.prose(&[indent[0], (NOTABLE, "left out ")], PLAIN, &format!("a test of {}: {}", it.function, reason(it)));
    });
    file.notes.iter().for_each(|note| page.prose(&[indent[0], (NOTABLE, "note: ")], PLAIN, note));
    page.finish()
}

/// After all of them.
pub fn closing(files: &[TestFile], folder: &Path, seconds: f64, width: Option<usize>) -> String {
    let (tests, written) = (
        files.iter().filter(|it| it.output.is_some()).map(|it| it.tests).sum(),
        files.iter().filter(|it| it.output.is_some()).count(),
    );
    let mut page = Page::new(width);
    page.blank();
    let text = format!("{} in {}, in {seconds:.1} s", count(tests, "test", "tests"), count(written, "file", "files"));
    page.prose(&[(GOOD.bold(), "Wrote ")], PLAIN, &text);
    if written > 0 {
        let advice = format!(
            "They assert what the code does now, right or wrong. Read them, then run pytest on {}",
            folder.display()
        );
        page.prose(&[], PLAIN, &advice);
    }
    page.finish()
}

fn listed<T>(page: &mut Page, all: &[T], what: &str, show: impl Fn(&mut Page, &T)) {
    all.iter().take(MAX_LISTED).for_each(|it| show(page, it));
    if all.len() > MAX_LISTED {
        page.prose(&[(PLAIN, "  ")], FAINT, &format!("… and {} more {what}, in --json", all.len() - MAX_LISTED));
    }
}

fn reason(LeftOut { reason, detail, .. }: &LeftOut) -> String {
    let detail = detail.as_deref().unwrap_or_default();
    match reason {
        Omission::Effects => format!("its effect on {detail} would be real; --allow-effects writes it all the same"),
        Omission::Machine => format!("it depends on {detail}, which differs from one machine to the next"),
        Omission::StandIn => format!("it uses {detail}, which is missing; --site or --wheels offers real packages"),
        Omission::Unsteady => "what it does varies with the clock, chance, the machine or other tests".to_owned(),
        Omission::Slow => format!("it waits for {detail}"),
        Omission::Threads => format!("what it gave in the sandbox may be wrong: {detail}"),
        Omission::NoCall => "no call with real values was found that it could assert anything of".to_owned(),
    }
}
