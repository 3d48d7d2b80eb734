//! A package's effects, and what could not be seen of it, for CI.

use std::path::Path;

use clap::ValueEnum;

use super::summary;
use crate::report::ci::{self, Diagnostic, Level, NOT_CHECKED, Region, Role, Rule};
use crate::report::phrases;
use crate::schema::{Concern, Inspection, PackageEffect, Unseen, UnseenKind, When};

const NOT_SEEN: Rule = Rule::new("not-seen", Role::Remark, "The effects of a part of the package are unknown");

/// `folder` is what the package's paths are relative to. An archive has none, and is itself the place of all in it.
pub fn diagnostics(inspection: &Inspection, folder: Option<&Path>, failing: &[Concern]) -> Vec<Diagnostic> {
    let placed = |diagnostic: Diagnostic, file: &str, line: u32| match folder {
        Some(folder) => diagnostic.at(folder.join(file), Region::line(line)),
        None => diagnostic.at(&inspection.id, None),
    };
    let effects =
        inspection.effects.iter().filter_map(|it| Some(placed(effect(it, failing)?, &it.file, it.effect.line)));
    let unread = inspection.unseen.iter().filter(|it| it.kind == UnseenKind::Unreadable);
    let blind_spot = |(cause, names)| Diagnostic::new(NOT_SEEN, Level::Warning, [format!("{cause}: {names}")]);
    effects
        .chain(unread.map(|it| placed(not_read(it), &it.name, 0)))
        .chain(summary::blind_spots(inspection).into_iter().map(blind_spot))
        .chain(ci::remarks(inspection.notes.iter().cloned(), inspection.cost.stopped_by))
        .collect()
}

/// Its rule is the gravest kind of effect that it is, of those that fail the command if any does.
fn effect(found: &PackageEffect, failing: &[Concern]) -> Option<Diagnostic> {
    let PackageEffect { when, file, effect } = found;
    let mut concerns = Concern::value_variants().iter().filter(|it| it.applies_to(effect));
    let (concern, level) = match concerns.clone().find(|it| failing.contains(it)) {
        Some(concern) => (concern, Level::Error),
        None => {
            let concern = concerns.next().filter(|_| super::is_worth_a_row(found))?;
            let is_mild = *when == When::Call || matches!(concern, Concern::FileRead | Concern::EnvRead);
            (concern, if is_mild { Level::Note } else { Level::Warning })
        }
    };
    let kind = concern.to_possible_value()?;
    let (id, description) = (format!("effect/{}", kind.get_name()), kind.get_help()?.to_string());
    let rule = Rule { id: id.into(), role: Role::Finding, description: description.into() };
    let heading = format!("{} {}", phrases::effect(effect.kind), phrases::target(effect));
    let place = format!("{}, at {file}:{}", when.phrase(), effect.line);
    let circumstances = phrases::circumstances(effect).into_iter().map(|(word, text)| format!("{word} {text}"));
    let diagnostic = Diagnostic::new(rule, level, [heading, place].into_iter().chain(circumstances));
    // What partex invented may change with the seed.
    Some(diagnostic.known_by(&[file, if effect.invented { "" } else { &effect.target }]))
}

fn not_read(Unseen { name, detail, .. }: &Unseen) -> Diagnostic {
    Diagnostic::new(NOT_CHECKED, Level::Warning, [format!("{name} was not read: {detail}")]).known_by(&[name])
}
