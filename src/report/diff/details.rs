//! A comparison or a replay in full: the changed lines, each context, and both behaviours side by side.

use anstyle::Style;
use similar::{DiffTag, TextDiff};
use unicode_width::UnicodeWidthStr;

use super::digest::headline;
use super::doubts;
use crate::report::page::{BAD, FAINT, GOOD, NOTABLE, PLAIN, Page, STRONG};
use crate::report::phrases::{self, count};
use crate::report::text::{escape, wrap};
use crate::schema::{Aspect, AspectKind, Comparison, Replay, Report, Side, Standing, Verdict};

/// Of output or calls that differ, only so many lines of each side are shown.
const MAX_ROWS: usize = 6;
const MAX_LINES: usize = 10;
/// Below this, the two sides go one under the other.
const MIN_COLUMN: usize = 24;
const MAX_COLUMN: usize = 60;

pub fn replay(replay: &Replay, saved: &Report, width: Option<usize>) -> String {
    let mut page = Page::new(width);
    page.prose(&[], STRONG, &replay.against.as_ref().map_or(replay.id.clone(), |new| format!("{} → {new}", replay.id)));
    for ((number, replayed), prefix) in (1..).zip(&replay.prefixes).zip(&saved.prefixes) {
        let (style, standing) = match replayed.standing {
            Standing::Same => (GOOD, "is the same"),
            Standing::NowPasses => (GOOD, "failed before, and now passes"),
            Standing::NowFails => (BAD, "now fails"),
            Standing::Changed => (BAD, "does something else"),
        };
        page.prose(&[(STRONG, &format!("Prefix {number} "))], style, standing);
        if replayed.standing != Standing::Same {
            context(&mut page, &prefix.prefix, &prefix.driver);
            aspects(&mut page, &replayed.aspects, ["saved", "now"]);
        }
    }
    replay.notes.iter().for_each(|note| page.prose(&[(STRONG, "note: ")], PLAIN, note));
    let same = replay.prefixes.iter().filter(|it| it.standing == Standing::Same).count();
    let (style, word) = if replay.passed { (GOOD, "Passed: ") } else { (BAD, "Failed: ") };
    page.prose(
        &[(style.bold(), word)],
        PLAIN,
        &format!("{same} of {} the same", count(replay.prefixes.len(), "prefix", "prefixes")),
    );
    page.finish()
}

pub fn compared(page: &mut Page, comparison: &Comparison) {
    let Comparison { verdict, old, new, differences, undefined, compared, notes, cost, .. } = comparison;
    page.prose(&[], STRONG, &format!("{} → {}", old.id, new.id));
    quote(page, old, &old.changed, (BAD, "-"));
    quote(page, new, &new.changed, (GOOD, "+"));
    for (number, difference) in (1..).zip(differences) {
        let (side, lines) = if difference.new_lines.is_empty() {
            ("old", &difference.old_lines)
        } else {
            ("new", &difference.new_lines)
        };
        let place =
            if lines.is_empty() { String::new() } else { format!(" through {side} {}", phrases::lines(lines, lines)) };
        page.blank();
        page.prose(&[(STRONG, &format!("Difference {number}"))], PLAIN, place.trim_end());
        context(page, &difference.prefix, &difference.driver);
        if !difference.stand_ins.is_empty() {
            page.prose(&[(FAINT, "  stand-ins  ")], NOTABLE, &difference.stand_ins.join(", "));
        }
        if !difference.suggested.is_empty() {
            page.prose(&[(FAINT, "  by model   ")], PLAIN, &phrases::suggested(&difference.suggested));
        }
        aspects(page, &difference.aspects, ["old", "new"]);
    }
    for unsettled in &comparison.unsettled {
        page.blank();
        page.prose(&[(STRONG, "Unsettled: ")], PLAIN, &doubts::unsettled(unsettled).plain());
        context(page, &unsettled.difference.prefix, &unsettled.difference.driver);
        aspects(page, &unsettled.difference.aspects, ["old", "new"]);
    }
    if !old.one_way.is_empty() || !new.one_way.is_empty() {
        page.blank();
        page.prose(&[], STRONG, "Changed, with a condition that went only one way");
        quote(page, old, &old.one_way, (BAD, "-"));
        quote(page, new, &new.one_way, (GOOD, "+"));
    }
    if !old.not_run.is_empty() || !new.not_run.is_empty() {
        page.blank();
        page.prose(&[], STRONG, "Changed, and not run in any context that suits both versions");
        quote(page, old, &old.not_run, (BAD, "-"));
        quote(page, new, &new.not_run, (GOOD, "+"));
    }
    page.blank();
    for it in undefined {
        let (dot, doubt) = if it.attribute { (".", "a typo") } else { ("", "a typo, or a missing import") };
        let text = format!("`{dot}{}` on new line {} is defined nowhere in sight: {doubt}?", it.name, it.line);
        page.prose(&[(BAD.bold(), "warning: ")], PLAIN, &text);
    }
    let own_notes =
        [old, new].into_iter().flat_map(|side| side.notes.iter().map(move |note| format!("{}: {note}", side.id)));
    for note in notes.iter().cloned().chain(own_notes.filter(|note| !note.ends_with("does not need"))) {
        page.prose(&[(NOTABLE, "note: ")], PLAIN, &note);
    }
    let what = match verdict {
        Verdict::Different => count(differences.len(), "distinct difference", "distinct differences"),
        Verdict::Inconclusive => "no difference seen, but not all could be checked".to_owned(),
        Verdict::NoDifferenceFound if old.changed.is_empty() && new.changed.is_empty() => {
            "no statement is changed".to_owned()
        }
        Verdict::NoDifferenceFound => "every changed line ran".to_owned(),
    };
    let effort =
        format!("{what}; {} compared in {:.2} s", count(*compared as usize, "context", "contexts"), cost.seconds);
    page.prose(&[(style_of(*verdict).bold(), &format!("{}: ", headline(*verdict)))], PLAIN, &effort);
}

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::NoDifferenceFound => GOOD,
        Verdict::Inconclusive => NOTABLE,
        Verdict::Different => BAD,
    }
}

fn quote(page: &mut Page, side: &Side, lines: &[u32], (style, sign): (Style, &str)) {
    for &number in lines.iter().take(MAX_LINES) {
        let text = side.source.lines().nth((number as usize).saturating_sub(1)).unwrap_or_default();
        page.clipped(&[(style, &format!("  {sign}")), (FAINT, &format!("{number:>4} │ "))], PLAIN, text);
    }
    if let Some(rest) = lines.get(MAX_LINES..).filter(|rest| !rest.is_empty()) {
        page.prose(&[(style, &format!("  {sign}    "))], FAINT, &format!("and {}", phrases::lines(rest, lines)));
    }
}

fn context(page: &mut Page, prefix: &str, driver: &str) {
    prefix.lines().for_each(|line| page.whole(&[(PLAIN, "    ")], PLAIN, line));
    if !driver.is_empty() && !prefix.is_empty() {
        page.whole(&[(PLAIN, "    ")], FAINT, "# after the snippet:");
    }
    driver.lines().for_each(|line| page.whole(&[(PLAIN, "    ")], PLAIN, line));
}

/// The two behaviours, side by side if there is room.
fn aspects(page: &mut Page, aspects: &[Aspect], [old, new]: [&str; 2]) {
    let column = ((page.room(&[]) - 7) / 2).min(MAX_COLUMN);
    for aspect in aspects {
        page.clipped(&[(PLAIN, "  ")], STRONG, &title(aspect));
        let [left, right] = differing_rows(aspect);
        if column < MIN_COLUMN {
            for (label, rows) in [(old, left), (new, right)] {
                rows.iter().for_each(|row| page.prose(&[(FAINT, &format!("    {label:5} "))], PLAIN, row));
            }
            continue;
        }
        let [left, right] = [(old, left), (new, right)].map(|(label, rows)| {
            let wrapped = rows.iter().flat_map(|row| {
                wrap(&escape(row), column - 7).into_iter().take(4).map(str::to_owned).collect::<Vec<_>>()
            });
            wrapped
                .enumerate()
                .map(|(index, row)| format!("{:w$}  {row}", if index == 0 { label } else { "" }, w = label.len()))
                .collect::<Vec<_>>()
        });
        let used = left.iter().map(|row| row.width()).max().unwrap_or(0).max(MIN_COLUMN);
        for index in 0..left.len().max(right.len()) {
            let [left, right] = [&left, &right].map(|rows| rows.get(index).map_or("", String::as_str));
            let padded = format!("    {left}{}", " ".repeat(used - left.width()));
            page.clipped(&[(PLAIN, &padded), (FAINT, " │ ")], PLAIN, right);
        }
    }
}

fn title(Aspect { kind, subject, .. }: &Aspect) -> String {
    match kind {
        AspectKind::Exception if subject.is_empty() => "raises".to_owned(),
        AspectKind::Exception if subject.starts_with("its ") => subject.clone(),
        AspectKind::Sharing => subject.clone(),
        AspectKind::Exception => format!("{subject} raises"),
        AspectKind::Result => format!("result of {subject}"),
        AspectKind::Ending => "ending".to_owned(),
        AspectKind::State | AspectKind::Variable => format!("{subject} afterwards"),
        AspectKind::Output => subject.clone(),
        AspectKind::Effects => "effects".to_owned(),
        AspectKind::Calls => "calls to stand-ins".to_owned(),
        AspectKind::Covered => "lines covered".to_owned(),
    }
}

/// Each side's lines from the first that differs.
fn differing_rows(aspect: &Aspect) -> [Vec<String>; 2] {
    let [old, new] = [&aspect.old, &aspect.new].map(|side| side.as_deref().unwrap_or_default());
    let alike = TextDiff::from_lines(old, new)
        .ops()
        .first()
        .filter(|it| it.tag() == DiffTag::Equal)
        .map_or(0, |it| it.old_range().len());
    let nothing = match aspect.kind {
        AspectKind::State => "(unchanged)",
        _ if alike > 0 => "(nothing more)",
        _ => "(nothing)",
    };
    [old, new].map(|text| {
        let mut rows: Vec<String> = text.lines().skip(alike).take(MAX_ROWS + 1).map(str::to_owned).collect();
        match rows.len() {
            0 => rows.push(nothing.to_owned()),
            more if more > MAX_ROWS => rows[MAX_ROWS] = "…".to_owned(),
            _ => {}
        }
        rows
    })
}
