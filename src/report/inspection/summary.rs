//! The rows that the view and the page of an inspection start with, and what they say could not be seen.

use indexmap::IndexMap;
use serde::Serialize;

use crate::report::phrases::{self, count, some_of};
use crate::schema::{Concern, EffectKind, InspectedFile, Inspection, PackageEffect, Unseen, UnseenKind, When};

/// Those that have a row even when nothing was seen, and then the others.
const ALWAYS: [(Concern, &str); 6] = [
    (Concern::Flow, "data sent out"),
    (Concern::Process, "commands"),
    (Concern::Network, "hosts"),
    (Concern::Sensitive, "sensitive files read"),
    (Concern::FileWrite, "files written"),
    (Concern::DynamicCode, "payloads"),
];
const IF_SEEN: [(Concern, &str); 4] = [
    (Concern::FileDelete, "files deleted"),
    (Concern::Registry, "registry keys"),
    (Concern::NativeCall, "native calls"),
    (Concern::EnvWrite, "variables set"),
];

/// So many names are listed for one cause.
const MAX_NAMES: usize = 6;

#[derive(Serialize)]
pub struct Topic {
    pub title: &'static str,
    /// The most telling first.
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    pub what: String,
    /// Such as `on import, demo/_util.py:3`.
    pub place: String,
    pub condition: String,
    /// Whether it happens with no call from the user.
    pub is_unasked: bool,
}

pub fn topics(inspection: &Inspection) -> Vec<Topic> {
    let topic = |(concern, title)| Topic { title, rows: rows(inspection, concern) };
    let others = IF_SEEN.into_iter().map(topic).filter(|topic| !topic.rows.is_empty());
    ALWAYS.into_iter().map(topic).chain(others).collect()
}

fn rows(inspection: &Inspection, concern: Concern) -> Vec<Row> {
    let mut effects: Vec<&PackageEffect> = inspection.about(concern).collect();
    // That a file was made ready or runnable says less than what was put in it.
    effects.sort_by_key(|it| {
        (
            it.when == When::Call,
            it.effect.invented,
            it.effect.is_on_a_file() && it.effect.call.is_some(),
            it.effect.forced,
        )
    });
    let mut rows = IndexMap::new();
    // Of layers that unpack one another on one line, the last is the one that does something.
    let is_one_line = |a: &&PackageEffect, b: &&PackageEffect| {
        concern == Concern::DynamicCode && (&a.file, a.effect.line) == (&b.file, b.effect.line)
    };
    for &found in effects.chunk_by(is_one_line).filter_map(<[_]>::last) {
        rows.entry(what(found, concern)).or_insert(found);
    }
    let row = |(what, found): (String, &PackageEffect)| {
        let forced = if found.effect.forced { "forced: " } else { "if " };
        let conditions = found.effect.conditions.join(", and ");
        Row {
            what,
            place: format!("{}, {}:{}", found.when.phrase(), found.file, found.effect.line),
            condition: if conditions.is_empty() { conditions } else { format!("{forced}{conditions}") },
            is_unasked: found.when != When::Call,
        }
    };
    rows.into_iter().map(row).collect()
}

fn what(PackageEffect { effect, .. }: &PackageEffect, concern: Concern) -> String {
    let target = match effect.kind {
        EffectKind::Network if effect.invented => "an address that it is given",
        EffectKind::Network if effect.call.as_deref() == Some("socket.bind") => {
            &format!("listens on {}", effect.target)
        }
        EffectKind::Network => host_of(&effect.target),
        EffectKind::DynamicCode if effect.invented => "code that it fetches, or gets from a caller or a stand-in",
        EffectKind::DynamicCode if let Some(texts) = &effect.data => &format!("{}: {texts}", effect.target),
        _ if effect.invented => &format!("{} (invented)", effect.target),
        _ => &effect.target,
    };
    match (concern, &effect.sensitive) {
        (Concern::Flow, _) => format!("{} → {target}", some_of(&effect.carries, 2)),
        (_, Some(secret)) => format!("{target} ({secret})"),
        _ => target.to_owned(),
    }
}

/// With its port. A bucket keeps its scheme, since the name alone would not say whose it is.
fn host_of(address: &str) -> &str {
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let host = rest.split(['/', '?']).next().unwrap_or_default();
    if matches!(scheme, "" | "http" | "https") { host } else { &address[..address.len() - rest.len() + host.len()] }
}

/// Each cause, with what it applies to.
pub fn blind_spots(inspection: &Inspection) -> Vec<(&'static str, String)> {
    let named = |Unseen { name, detail, .. }: &Unseen| {
        if detail.is_empty() { name.clone() } else { format!("{name} ({detail})") }
    };
    let groups = inspection.unseen.chunk_by(|a, b| a.kind == b.kind);
    let mut spots: Vec<_> =
        groups.map(|all| (cause(all[0].kind), some_of(&Vec::from_iter(all.iter().map(named)), MAX_NAMES))).collect();
    let skipped = [When::Install, When::Startup, When::Import, When::Call]
        .into_iter()
        .filter(|it| !inspection.stages.contains(it));
    let skipped: Vec<&str> = skipped.map(When::phrase).collect();
    spots.extend((!skipped.is_empty()).then(|| ("not looked at", format!("what it does {}", skipped.join(", ")))));

    let mut files: Vec<&InspectedFile> = inspection.files.iter().filter(|it| !it.unreached.is_empty()).collect();
    files.sort_by_key(|it| std::cmp::Reverse(it.unreached.len()));
    let listed = |it: &&InspectedFile| match it.unreached.len() {
        ..=MAX_NAMES => format!("{} ({})", it.file, phrases::lines(&it.unreached, &it.statements)),
        lines => format!("{} ({lines} lines)", it.file),
    };
    spots.extend(
        (!files.is_empty())
            .then(|| ("lines not reached", some_of(&Vec::from_iter(files.iter().map(listed)), MAX_NAMES))),
    );
    spots
}

fn cause(kind: UnseenKind) -> &'static str {
    match kind {
        UnseenKind::Native => "native code",
        UnseenKind::Compiled => "compiled for another Python",
        UnseenKind::Unreadable => "not read",
        UnseenKind::Stopped => "ended early",
        UnseenKind::Fetched => "code that is not at hand",
        UnseenKind::Budget => "beyond the budget",
        UnseenKind::StandIn => "inside stand-ins",
        UnseenKind::Link => "links",
        UnseenKind::NotInstalled => "not installed",
    }
}

/// How much ran, and what that does not prove.
pub fn closing(inspection: &Inspection) -> String {
    let total =
        |lines: fn(&InspectedFile) -> &Vec<u32>| inspection.files.iter().map(|it| lines(it).len()).sum::<usize>();
    let (all, forced) = (total(|it| &it.statements), total(|it| &it.forced));
    let more = if forced > 0 { format!(", and {forced} more when forced,") } else { String::new() };
    let runs = count(inspection.cost.runs as usize, "run", "runs");
    format!(
        "{} of {} ran{more} in {runs} and {:.1} s. Code can hide from this report.",
        all - forced - total(|it| &it.unreached),
        count(all, "line", "lines"),
        inspection.cost.seconds
    )
}
