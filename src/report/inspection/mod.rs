//! What `partex inspect` shows: a summary that fits a screen, what could not be seen, and then each effect.

mod diagnostics;
pub(super) mod summary;

pub use diagnostics::diagnostics;

use super::effects;
use super::page::{BAD, FAINT, NOTABLE, PLAIN, Page, STRONG};
use super::phrases::count;
use crate::schema::{EffectKind, IN_THE_PACKAGE, Inspection, PackageEffect, When};
use summary::Topic;

/// The findings that the summary has room for. Each takes two rows.
const MAX_IN_THE_SUMMARY: usize = 8;
/// Effects of one stage beyond this many are only counted.
const MAX_OF_A_STAGE: usize = 20;

/// For a terminal of `width` columns, if there is one.
pub fn view(inspection: &Inspection, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    page.prose(&[], STRONG, &inspection.id);
    show_summary(&mut page, &summary::topics(inspection));
    let spots = summary::blind_spots(inspection);
    if let Some(width) = spots.iter().map(|(cause, _)| cause.len()).max() {
        page.blank();
        page.prose(&[], NOTABLE.bold(), "Not seen");
        spots.iter().for_each(|(cause, names)| page.prose(&[(FAINT, &format!("  {cause:width$}  "))], PLAIN, names));
    }
    inspection.effects.chunk_by(|a, b| a.when == b.when).for_each(|effects| show_stage(&mut page, effects));
    page.blank();
    inspection.notes.iter().for_each(|note| page.prose(&[(NOTABLE, "note: ")], PLAIN, note));
    page.prose(&[], PLAIN, &summary::closing(inspection));
    page.finish()
}

fn show_summary(page: &mut Page, topics: &[Topic]) {
    // The same share for each, and as large as fits.
    let shown = |each: usize| topics.iter().map(|topic| topic.rows.len().min(each)).sum::<usize>();
    let each = (1..=MAX_IN_THE_SUMMARY).take_while(|&each| shown(each) <= MAX_IN_THE_SUMMARY).last().unwrap_or(1);
    let title = |topic: &Topic| match topic.rows.len() {
        all if all > each => format!("{} ({each} of {all})", topic.title),
        _ => topic.title.to_owned(),
    };
    let width = topics.iter().map(|topic| title(topic).len()).max().unwrap_or(0);
    let blank = " ".repeat(width + 4);
    for topic in topics {
        let title = format!("  {:width$}  ", title(topic));
        if topic.rows.is_empty() {
            page.clipped(&[(FAINT, &title)], FAINT, "none seen");
        }
        for (at, row) in topic.rows.iter().take(each).enumerate() {
            let margin = [(STRONG, if at == 0 { &*title } else { &blank })];
            page.clipped(&margin, if row.is_unasked { BAD.bold() } else { PLAIN }, &row.what);
            let details = [&*row.place, &row.condition].map(str::to_owned).join(", ");
            page.clipped(&[(PLAIN, &blank), (PLAIN, "  ")], FAINT, details.trim_end_matches(", "));
        }
    }
}

fn show_stage(page: &mut Page, all: &[PackageEffect]) {
    let mut shown: Vec<&PackageEffect> = all.iter().filter(|it| is_worth_a_row(it)).collect();
    shown
        .sort_by_key(|it| (!(it.effect.acts() || it.effect.sensitive.is_some()), it.effect.invented, it.effect.forced));
    shown.truncate(MAX_OF_A_STAGE);
    shown.sort_by_key(|it| (&it.file, it.effect.line));
    page.blank();
    page.prose(&[], NOTABLE.bold(), &format!("Effects {}", all[0].when.phrase()));
    let width = shown.iter().map(|it| it.effect.line.to_string().len()).max().unwrap_or(0) + "  line ".len();
    for file in shown.chunk_by(|a, b| a.file == b.file) {
        page.prose(&[(PLAIN, "  ")], STRONG, &file[0].file);
        effects::rows(page, file.iter().map(|it| (format!("  line {}", it.effect.line), &it.effect)), width);
    }
    if let hidden @ 1.. = all.len() - shown.len() {
        let more = count(hidden, "more effect", "more effects");
        page.prose(&[(PLAIN, "  ")], FAINT, &format!("… {more}, in --json and --html"));
    }
}

/// Most packages read their own files, and a few variables.
fn is_worth_a_row(PackageEffect { effect, when, .. }: &PackageEffect) -> bool {
    match effect.kind {
        EffectKind::FileRead if effect.sensitive.is_some() => true,
        EffectKind::FileRead => !(effect.target.starts_with(IN_THE_PACKAGE) || effect.invented || *when == When::Call),
        EffectKind::EnvRead => *when != When::Call || effect.target == "*",
        _ => true,
    }
}
