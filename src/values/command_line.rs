//! The words in `sys.argv` with which a program's parser finds what the goals want.

use super::plan::Goal;
use super::{Builder, Kind, ValueSpec};
use crate::analysis::{Arity, CommandId, CommandOption, Use};
use crate::context::Item;
use crate::python::Literal;
use crate::types::Type;

/// How many values an option gets that takes any number.
const USUAL_VALUES: usize = 2;
const MAX_VALUES: usize = 20;

impl<'a> Builder<'a> {
    /// The command that parses `sys.argv` in this plan's run.
    pub(super) fn program(&self) -> Option<CommandId> {
        let mut parsed = self.plan.facts.command_line.parsed.iter();
        parsed.find(|(_, entry_point)| self.plan.runs(*entry_point)).map(|(id, _)| *id)
    }

    pub(super) fn command_line(&mut self) {
        let (mut words, mut next) = (Vec::new(), self.program());
        while let Some(id) = next {
            let (positional, flagged): (Vec<_>, Vec<_>) = self.given(id).into_iter().partition(|it| it.flag.is_none());
            // An option that takes several values would swallow the arguments after it.
            positional.into_iter().chain(flagged).for_each(|option| words.extend(self.words_for(option)));
            next = self.subcommand(id);
            words.extend(next.map(|id| self.plan.facts.command_line.commands[id].name.clone()));
        }
        if !words.is_empty() {
            let words = Literal::List(words.into_iter().map(Literal::Str).collect());
            self.writer.set_up(Item::template("${sys}.argv[1:] = $0", &[words.into()]));
        }
    }

    /// Of those that the goals allow, the first with an option that something is wanted of, or else the first.
    fn subcommand(&self, parent: CommandId) -> Option<CommandId> {
        let line = &self.plan.facts.command_line;
        let name = self.spec(line.commands[parent].subcommand?);
        let allowed = || line.subcommands(parent).filter(|&id| name.admits(&line.commands[id].name.as_str().into()));
        let is_steered =
            |id: &CommandId| line.commands[*id].options.iter().any(|it| self.spec(it.place).has_goals_within());
        allowed().find(is_steered).or_else(|| allowed().next())
    }

    /// The options of a command that are to be written.
    fn given(&self, id: CommandId) -> Vec<&'a CommandOption> {
        let options = &self.plan.facts.command_line.commands[id].options;
        let needed = options.iter().filter(|it| it.is_required || is_wanted(it, &self.spec(it.place)));
        let to_fill_a_group = options.iter().filter(|option| {
            option.exclusive.is_some_and(|group| group.is_required) && self.spec(option.place).truth() != Some(false)
        });
        let mut given: Vec<&CommandOption> = Vec::new();
        for option in needed.chain(to_fill_a_group) {
            let excludes = |it: &&CommandOption| {
                it.place == option.place || (it.exclusive.is_some() && it.exclusive == option.exclusive)
            };
            if !given.iter().any(excludes) {
                given.push(option);
            }
        }
        given
    }

    fn words_for(&mut self, option: &CommandOption) -> Vec<String> {
        let (spec, flag) = (self.spec(option.place), || option.flag.iter().cloned());
        match option.arity {
            Arity::Switch(_) => flag().collect(),
            Arity::Count => {
                let times = self.nearest(&spec, &[1.0], |times| (0.0..=MAX_VALUES as f64).contains(&times));
                flag().cycle().take(times as usize).collect()
            }
            Arity::One => flag().chain([self.word(option, &spec, 0)]).collect(),
            Arity::Several(count) => flag().chain(self.each_word(option, count)).collect(),
            Arity::Repeated => self.each_word(option, None).into_iter().flat_map(|it| flag().chain([it])).collect(),
        }
    }

    fn each_word(&mut self, option: &CommandOption, count: Option<usize>) -> Vec<String> {
        let elements = self.element_specs(&self.spec(option.place), count.unwrap_or(USUAL_VALUES).min(MAX_VALUES));
        elements.iter().take(MAX_VALUES).enumerate().map(|(nth, element)| self.word(option, element, nth)).collect()
    }

    fn word(&mut self, option: &CommandOption, spec: &ValueSpec<'a>, nth: usize) -> String {
        let mut choices = option.choices.iter().cycle().skip(nth).take(option.choices.len());
        let (kind, value) = match choices.find(|it| spec.admits(it)).or(option.choices.first()) {
            Some(choice) => return choice.text().unwrap_or_else(|| choice.to_string()),
            None if spec.used(&Use::Needs(Type::Int)) => (Kind::Int, self.integer(spec, nth).to_string()),
            None if spec.used(&Use::Needs(Type::Float)) => (Kind::Float, self.float(spec, nth).to_string()),
            None if spec.used(&Use::Like(Type::PATH)) && !spec.is_leaf() && spec.exact().is_none() => {
                return self.path_of(spec).text().unwrap_or_default();
            }
            None => (Kind::Str, self.text(spec, nth)),
        };
        self.kinds.extend(spec.ids.iter().map(|&id| (id, kind)));
        value
    }
}

/// Whether the program would not find what is wanted, or anything to work on, if the option were left out.
fn is_wanted(option: &CommandOption, spec: &ValueSpec) -> bool {
    let is_steered = spec.goals().any(|goal| matches!(goal, Goal::Variant(_) | Goal::Is(_) | Goal::Has(_)));
    let default_will_do = option.default.as_ref().is_some_and(|default| spec.admits(default));
    match &option.arity {
        Arity::Switch(stored) => !default_will_do && spec.has_goals_within() && spec.admits(stored),
        _ if spec.truth() == Some(false) && default_will_do => false,
        _ if !spec.is_leaf() || spec.used(&Use::Needs(Type::FilePath)) => true,
        _ if option.default == Some(Literal::None) && spec.used(&Use::Ordered) => true,
        _ => spec.has_goals_within() && (is_steered || !default_will_do),
    }
}
