//! What the searches of an inspection have found, put together.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;

use crate::analysis;
use crate::libraries::Package;
use crate::rules::LeadFollower;
use crate::schema::{Cost, Effect, EffectKind, FileLine, InspectedFile, PackageEffect, Unseen, UnseenKind, When};
use crate::search::{Effects, TrialRunner};

type Lines = BTreeMap<String, BTreeSet<u32>>;

#[derive(Default)]
pub struct Findings {
    effects: Vec<PackageEffect>,
    pub statements: Lines,
    /// The lines that ran with nothing forced, and those that ran at all.
    reached: Lines,
    reached_somehow: Lines,
    pub unseen: Vec<Unseen>,
    /// The modules that can be imported to their end.
    pub importable: Vec<String>,
    pub cost: Cost,
}

impl Findings {
    pub fn add(&mut self, other: Self) {
        self.effects.extend(other.effects);
        self.statements.extend(other.statements);
        merge(&mut self.reached, &other.reached);
        merge(&mut self.reached_somehow, &other.reached_somehow);
        self.unseen.extend(other.unseen);
        self.importable.extend(other.importable);
        self.cost.add(other.cost);
    }

    /// `stage` is that of those which no call led to, and `snippet` the file that the search's own lines are in.
    pub fn add_effects(&mut self, effects: Vec<Effect>, stage: When, snippet: &str) {
        self.effects.extend(effects.into_iter().map(|mut effect| {
            let FileLine { file, line } =
                effect.within.take().unwrap_or_else(|| FileLine { file: snippet.to_owned(), line: effect.line });
            let when = if effect.function.is_some() { When::Call } else { stage };
            PackageEffect { when, file, effect: Effect { line, ..effect } }
        }));
    }

    /// Takes in all but the effects of a search, which is about the thing of this name.
    pub fn add_search(&mut self, runner: &TrialRunner<Effects>, follower: &mut LeadFollower, name: &str) {
        let traces = || runner.state.trials.iter().map(|trial| &trial.trace);
        for trace in traces() {
            // The decoy leaves the top of a module to the snippet's own counters.
            let counted = Lines::from([(name.to_owned(), trace.covered.clone())]);
            for lines in [&trace.exploration.lines, &counted] {
                merge(&mut self.reached_somehow, lines);
                if !trace.exploration.forced {
                    merge(&mut self.reached, lines);
                }
            }
        }
        let absent: BTreeSet<&String> = traces().flat_map(|trace| &trace.absent_modules).collect();
        self.unseen.extend(absent.into_iter().map(|module| Unseen::new(UnseenKind::StandIn, module, "")));
        if let left @ 1.. = follower.unfollowed(&runner.state) {
            self.unseen.push(Unseen::new(UnseenKind::Budget, name, format!("{left} leads not followed")));
        }
        if traces().any(|trace| trace.dropped_effects) {
            self.unseen.push(Unseen::new(UnseenKind::Budget, name, "more effects than are listed"));
        }
        self.cost.add(Cost { runs: runner.budget.runs, stopped_by: runner.budget.stopped_by, ..Cost::default() });
    }

    /// Each once, at the earliest stage at which it happens, and with the guards that its line is under.
    pub fn effects(&self, package: &Package, stages: &[When]) -> Vec<PackageEffect> {
        let key = |PackageEffect { file, effect: it, .. }: &PackageEffect| {
            (file.clone(), it.line, it.kind, (!it.invented).then(|| it.target.clone()), it.carries.clone())
        };
        let mut all: Vec<&PackageEffect> = self.effects.iter().collect();
        // Before a call, the first to have seen it is the run that was most like the real thing.
        all.sort_by_key(|it| (it.when, it.when == When::Call && it.effect.forced));
        let mut distinct: IndexMap<_, &PackageEffect> = IndexMap::new();
        for effect in all {
            // What an sdist does as `setup.py` imports it, it does again on any other import.
            let is_known = |when| distinct.contains_key(&(when, key(effect)));
            if effect.when != When::Call || ![When::Install, When::Startup, When::Import].into_iter().any(is_known) {
                distinct.entry((effect.when, key(effect))).or_insert(effect);
            }
        }
        let mut effects: Vec<PackageEffect> =
            distinct.into_values().filter(|it| stages.contains(&it.when)).cloned().collect();
        effects.sort_by(|a, b| (a.when, &a.file, a.effect.line).cmp(&(b.when, &b.file, b.effect.line)));
        add_guards(&mut effects, package);
        effects
    }

    pub fn files(&self) -> Vec<InspectedFile> {
        let file = |(file, statements): (&String, &BTreeSet<u32>)| {
            // A statement of several lines may begin on any of them.
            let started = |lines: &Lines| -> BTreeSet<u32> {
                let lines = lines.get(file).into_iter().flatten();
                lines.filter_map(|&line| statements.range(..=line).next_back().copied()).collect()
            };
            let (reached, somehow) = (started(&self.reached), started(&self.reached_somehow));
            InspectedFile {
                file: file.clone(),
                statements: statements.iter().copied().collect(),
                forced: somehow.difference(&reached).copied().collect(),
                unreached: statements.difference(&somehow).copied().collect(),
            }
        };
        self.statements.iter().map(file).collect()
    }

    pub fn unseen(&self, package: &Package) -> Vec<Unseen> {
        let is_fetched = |it: &&PackageEffect| {
            it.effect.kind == EffectKind::DynamicCode && it.effect.invented && it.when != When::Call
        };
        let fetched = self.effects.iter().filter(is_fetched);
        let fetched = fetched.map(|it| Unseen::new(UnseenKind::Fetched, format!("{}:{}", it.file, it.effect.line), ""));
        let all: BTreeSet<Unseen> = package.unseen.iter().chain(&self.unseen).cloned().chain(fetched).collect();
        all.into_iter().collect()
    }
}

fn merge(all: &mut Lines, more: &Lines) {
    more.iter().for_each(|(file, lines)| all.entry(file.clone()).or_default().extend(lines));
}

/// The decoy machine names only what it did otherwise than usual, and a guard may hold as it is.
fn add_guards(effects: &mut [PackageEffect], package: &Package) {
    let sources: HashMap<&str, &[u8]> = package.scripts.iter().map(|it| (&*it.path, &*it.bytes)).collect();
    for effects in effects.chunk_by_mut(|a, b| a.file == b.file) {
        let Some(source) = sources.get(&*effects[0].file) else { continue };
        let guards = analysis::GuardTexts::read(&String::from_utf8_lossy(source));
        for PackageEffect { effect, .. } in effects {
            let unsaid =
                guards.around(effect.line).filter(|guard| !effect.conditions.iter().any(|it| guard.overlaps(it)));
            let unsaid: Vec<String> = unsaid.map(ToString::to_string).collect();
            effect.conditions.extend(unsaid);
        }
    }
}
