//! The effects of one run, gathered within the limits.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Deserialize;

use super::fs::Contents;
use crate::limits::Limits;
use crate::schema::{Effect, EffectKind, FileLine};

/// As much of an [`Effect`] as the guest may say. The rest is for the host to find out.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct ReportedEffect {
    kind: EffectKind,
    target: String,
    pub line: u32,
    call: Option<String>,
    data: Option<String>,
    within: Option<FileLine>,
    /// Only the decoy machine says these.
    #[serde(flatten)]
    decoy: Remarks,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
struct Remarks {
    invented: bool,
    forced: bool,
    conditions: Vec<String>,
    sensitive: Option<String>,
    carries: Vec<String>,
    function: Option<String>,
}

impl ReportedEffect {
    /// Making a folder or a link, or changing permissions, is a write that has no contents.
    pub fn fills_a_file(&self) -> bool {
        self.kind == EffectKind::FileWrite && matches!(self.call.as_deref(), None | Some("os.rename"))
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    /// Each with what was written, if it opened a file to write to.
    kept: IndexMap<ReportedEffect, Option<Contents>>,
    counts: HashMap<(EffectKind, u32, Option<FileLine>), usize>,
    pub overflowed: bool,
}

impl Effects {
    /// Gives the effect's number, unless it is dropped. `afford` is asked only for one that is new and would fit.
    pub fn add(&mut self, reported: ReportedEffect, limits: &Limits, afford: impl FnOnce() -> bool) -> Option<usize> {
        if let Some(number) = self.kept.get_index_of(&reported) {
            return Some(number);
        }
        let place = (reported.kind, reported.line, reported.within.clone());
        let on_line = self.counts.get(&place).copied().unwrap_or(0);
        if self.kept.len() >= limits.effects || on_line >= limits.effects_per_line || !afford() {
            self.overflowed = true;
            return None;
        }
        self.counts.insert(place, on_line + 1);
        Some(self.kept.insert_full(reported, None).0)
    }

    pub fn set_contents(&mut self, number: usize, contents: Contents) {
        if let Some((_, slot)) = self.kept.get_index_mut(number) {
            *slot = Some(contents);
        }
    }

    pub fn finish(self) -> Vec<Effect> {
        let effect = |(ReportedEffect { kind, target, line, call, data, within, decoy }, contents)| {
            let Remarks { invented, forced, conditions, sensitive, carries, function } = decoy;
            let plain = Effect { call, data, within, ..Effect::new(kind, target, line) };
            let effect = Effect { invented, forced, conditions, sensitive, carries, function, ..plain };
            match contents {
                Some(Contents { start, size, sha256 }) => {
                    Effect { data: Some(start), size: Some(size), sha256: Some(sha256), ..effect }
                }
                None => effect,
            }
        };
        self.kept.into_iter().map(effect).collect()
    }
}
