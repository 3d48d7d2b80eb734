//! Strings and bytes, put together from what is looked for in them and parsed out of them.

use super::{Builder, ValueSpec, regex};
use crate::analysis::{Operand, Step, Use};
use crate::context::Value;
use crate::python::{self, Literal};
use crate::types::Type;
use crate::values::knowledge::{KNOWLEDGE, NameHint};
use crate::values::plan::Goal;

const USUAL: [&str; 3] = ["apple", "banana", "cherry"];
/// What to try when the usual text made a line fail.
const UNUSUAL: [&str; 7] = ["12", "a", "hello world 42, again", "1 2 3", "A", "1,2,3", ""];

impl<'a> ValueSpec<'a> {
    pub(super) fn as_text(&self) -> Self {
        self.closure(|spec| spec.results(&KNOWLEDGE.text_preserving_methods).and(&spec.through(&["str"])))
    }
}

impl<'a> Builder<'a> {
    pub(super) fn string(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let spec = spec.as_text();
        let (json, code) = (spec.through(&["json.loads"]), spec.through(&["eval", "ast.literal_eval"]));
        match spec.exact() {
            None if !json.is_empty() => self.json(&json, nth),
            None if !code.is_empty() => self.data(&code, nth).within("repr($0)"),
            _ => Literal::Str(self.text(&spec, nth)).into(),
        }
    }

    pub(super) fn bytes(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Value {
        match spec.through(&["pickle.loads"]) {
            pickled if pickled.is_empty() => encoded(self.string(spec, nth)),
            pickled => self.data(&pickled, nth).within("${pickle}.dumps($0)"),
        }
    }

    pub(super) fn json(&mut self, parsed: &ValueSpec<'a>, nth: usize) -> Value {
        match parsed.is_opaque() {
            true => KNOWLEDGE.contents["json"].as_str().into(),
            false => self.data(parsed, nth).within("${json}.dumps($0)"),
        }
    }

    pub(super) fn text(&mut self, spec: &ValueSpec<'a>, nth: usize) -> String {
        self.text_from(None, spec, nth)
    }

    /// This text, changed as far as the goals and uses demand.
    pub(super) fn text_like(&mut self, preferred: &str, spec: &ValueSpec<'a>) -> String {
        self.text_from(Some(preferred), spec, 0)
    }

    fn text_from(&mut self, preferred: Option<&str>, spec: &ValueSpec<'a>, nth: usize) -> String {
        let spec = &self.with_equals(&spec.as_text());
        if let Some(exact) = spec.exact() {
            return exact.text().unwrap_or_else(|| exact.to_string());
        }
        let text = self.parsed(spec, nth).unwrap_or_else(|| self.plain(preferred, spec, nth));
        let mut text = self.with_required_parts(spec, text);
        let length = self.length(spec, text.chars().count());
        if length != text.chars().count() {
            text = text.chars().chain("abcdefgh".chars().cycle()).take(length).collect();
        }
        text
    }

    /// A text for something that takes it apart.
    fn parsed(&mut self, spec: &ValueSpec<'a>, nth: usize) -> Option<String> {
        if let Some(page) = self.page(spec) {
            return Some(page);
        }
        let (whole, real) = (spec.through(&["int"]), spec.through(&["float", "decimal.Decimal"]));
        if !whole.is_empty() || !real.is_empty() {
            let number = if whole.is_empty() { self.float(&real, nth) } else { self.integer(&whole.and(&real), nth) };
            return Some(number.to_string());
        }
        if let Some(code) = Some(spec.through(&["ord"])).filter(|code| !code.is_empty()) {
            let code = self.nearest(&code, &[97.0 + (nth % 26) as f64], |code| code >= 0.0);
            return char::from_u32(code as u32).map(String::from);
        }
        let mut patterns: Vec<_> =
            spec.branches().into_iter().filter(|(step, _)| matches!(step, Step::Regex { .. })).collect();
        patterns.sort_by_key(|(_, found)| found.goals().next().is_none());
        for (step, found) in patterns {
            match step {
                _ if found.truth() == Some(false) => return Some("?".to_owned()),
                Step::Regex { pattern, method }
                    if spec.variant() == 0 && !matches!(method.as_str(), "sub" | "split") =>
                {
                    if let Some(text) = regex::matching(pattern) {
                        return Some(text);
                    }
                }
                _ => {}
            }
        }
        for usage in spec.uses().filter(|_| spec.variant() == 0) {
            let Use::Passed { function, with } = usage else { continue };
            match (python::last_name(function), with) {
                ("strptime", format) => return Some(date(format.as_deref().unwrap_or("%Y-%m-%d"))),
                ("compile", _) if function.starts_with("re.") => {}
                ("parse", _) if !function.starts_with("ast.") => {}
                (name, _) if KNOWLEDGE.accepted.contains_key(name) => return Some(KNOWLEDGE.accepted[name].clone()),
                _ => {}
            }
        }
        let mut splits = spec.calls(&["split", "rsplit", "splitlines"]);
        splits.retain(|(_, parts)| !parts.is_opaque());
        let (separator, _) = splits.first()?;
        let separator = match separator {
            Operand::Literal(literal) => literal.text(),
            other => self.operand(other, 0).and_then(|value| value.text()),
        };
        let by_line = !spec.results(&["splitlines"]).is_empty();
        let parts =
            splits.iter().filter(|(own, _)| *own == splits[0].0).fold(spec.none(), |all, (_, parts)| all.and(parts));
        Some(self.texts(&parts, nth).join(separator.as_deref().unwrap_or(if by_line { "\n" } else { " " })))
    }

    /// The elements of a list of strings.
    pub(super) fn texts(&mut self, list: &ValueSpec<'a>, nth: usize) -> Vec<String> {
        let specs = self.element_specs(list, 3);
        specs.iter().enumerate().map(|(index, element)| self.text(element, nth + index)).collect()
    }

    fn plain(&mut self, preferred: Option<&str>, spec: &ValueSpec<'a>, nth: usize) -> String {
        for (step, method) in spec.branches() {
            if let (Step::Attribute(name), Some(truth)) = (step, method.called().truth())
                && let Some(texts) = KNOWLEDGE.predicates.get(name)
            {
                return texts[usize::from(!truth)].clone();
            }
        }
        let mut usual: Vec<String> = match spec.name_hint() {
            Some(NameHint::One(hint)) => hint.values().filter_map(|value| value.text()).collect(),
            _ => Vec::new(),
        };
        if spec.used(&Use::Needs(Type::FilePath))
            && !usual.first().is_some_and(|text| text.starts_with(char::is_alphabetic) && !text.contains([' ', ':']))
        {
            usual = vec!["data.txt".to_owned(), "notes.txt".to_owned()];
        }
        let name = python::words(spec.name()).join("_");
        if usual.is_empty()
            || (spec.name().chars().all(|letter| !letter.is_lowercase())
                && spec.is_leaf()
                && !spec.uses().any(|it| matches!(it, Use::Needs(_))))
        {
            let generic =
                name.len() < 2 || name.starts_with("read") || spec.ids.first().is_none_or(|&id| spec.is_repeated(id));
            usual = if generic { USUAL.map(str::to_owned).into() } else { vec![name.clone()] };
        }
        let turn = nth % usual.len();
        usual.rotate_left(turn);
        let example = spec.examples().find_map(Literal::text).filter(|text| !text.is_empty() && text.len() < 60);
        let example = preferred.map(str::to_owned).or(example);
        let unusual = spec.variant().checked_sub(1).map(|variant| UNUSUAL[variant % UNUSUAL.len()].to_owned());
        let mut avoided = Vec::new();
        for goal in spec.goals() {
            if let Goal::IsNot(other @ Operand::Place(_)) = goal {
                avoided.extend(self.operand(other, 0).and_then(|value| value.text()));
            }
        }
        let mut candidates =
            unusual.into_iter().chain(example).chain(usual).chain([name, "other".to_owned(), "xyz".to_owned()]);
        let meets = |text: &String| {
            let refuses = |goal: &Goal| {
                matches!(goal, Goal::IsNot(_) | Goal::Lacks(_)) && goal.admits(&text.as_str().into()) == Some(false)
            };
            !avoided.contains(text) && !spec.goals().any(refuses)
        };
        candidates.find(meets).unwrap_or_default()
    }

    /// Adds what the goals want found in the text, or at its ends.
    fn with_required_parts(&mut self, spec: &ValueSpec<'a>, mut text: String) -> String {
        let mut wanted: Vec<(&Operand, &str)> = spec
            .goals()
            .filter_map(|goal| if let Goal::Has(part) = goal { Some((part, "in")) } else { None })
            .collect();
        for method in ["find", "rfind", "count", "index", "partition", "rpartition", "startswith", "endswith"] {
            let absent = Literal::Int(if method == "count" { 0 } else { -1 });
            let found = |result: &ValueSpec| match method {
                "startswith" | "endswith" => result.truth() == Some(true),
                "index" | "partition" | "rpartition" => true,
                _ => !result.admits(&absent),
            };
            wanted.extend(
                spec.calls(&[method]).into_iter().filter(|(_, result)| found(result)).map(|(part, _)| (part, method)),
            );
        }
        for (part, method) in wanted {
            let part = self.operand(part, 0).and_then(|value| match value.literal()? {
                Literal::Tuple(options) => options.first()?.text(),
                literal => literal.text(),
            });
            match (part, method) {
                (Some(part), "startswith") if !text.starts_with(&part) => text.insert_str(0, &part),
                (Some(part), "endswith") if !text.ends_with(&part) => text.push_str(&part),
                (Some(part), _) if !text.contains(&part) => text = format!("{text}{part}x"),
                _ => {}
            }
        }
        for (step, piece) in spec
            .branches()
            .into_iter()
            .filter(|(_, piece)| piece.has_goals_within() || !piece.through(&["int"]).is_empty())
        {
            let at = match step {
                Step::Item(Operand::Literal(Literal::Int(index))) | Step::Slice(Some(index), _) => *index,
                Step::Each | Step::Item(_) | Step::Slice(..) => 0,
                _ => continue,
            };
            let mut piece = self.text(&piece, 0);
            if !matches!(step, Step::Slice(..)) {
                piece = piece.chars().take(1).collect();
            }
            let mut letters: Vec<char> = text.chars().collect();
            let at =
                if at < 0 { letters.len().saturating_sub(at.unsigned_abs() as usize) } else { (at as usize).min(200) };
            letters.resize(letters.len().max(at), 'x');
            let end =
                if matches!(step, Step::Each) { letters.len() } else { letters.len().min(at + piece.chars().count()) };
            letters.splice(at..end, piece.chars());
            text = letters.into_iter().collect();
        }
        text
    }
}

pub(super) fn encoded(text: Value) -> Value {
    match text.text() {
        Some(text) => Literal::latin1(&text).into(),
        None => text.within("$0.encode()"),
    }
}

/// A moment written in a `strptime` format.
fn date(format: &str) -> String {
    let mut letters = format.chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        match letter {
            '%' => text
                .extend(letters.next().and_then(|directive| KNOWLEDGE.directives.get(&directive)).map(String::as_str)),
            _ => text.push(letter),
        }
    }
    text
}
