//! `click`: decorators describe a command, and its function is called with a place for each option.

use super::Walker;
use super::calls::Call;
use crate::analysis::ids::{CommandId, FunctionId};
use crate::analysis::{Arity, CommandOption, Symbol};
use crate::python::{Literal, Node};

impl<'a> Walker<'a> {
    /// The command that these decorators make of a function, if they make one.
    pub(super) fn click_command(&mut self, function: FunctionId, decorators: &[Node<'a>]) -> Option<Symbol> {
        if !self.is_installed("click") {
            return None;
        }
        let (mut id, name) = (None, self.functions[function].node.text_of("name"));
        for &decorator in decorators {
            let (group, role) = match self.evaluate(decorator.field("function").unwrap_or(decorator)) {
                Symbol::Library(ref path) if let Some(role) = path.strip_prefix("click.") => (None, role.to_owned()),
                Symbol::Method(owner, role) if let Symbol::Command(group, _) = *owner => {
                    (Some(group), role.to_string())
                }
                _ => continue,
            };
            let call = self.arguments(decorator, decorator.field("arguments"));
            match (role.as_str(), id) {
                ("command" | "group", None) => {
                    let given = call.positional.first().or(call.keyword("name")).and_then(Symbol::text);
                    group.into_iter().for_each(|group| self.allow_subcommands(group, None));
                    id = Some(self.command(&given.unwrap_or_else(|| command_name(name)), group));
                }
                ("option" | "argument", Some(id)) => {
                    self.click_option(&call).into_iter().for_each(|option| self.add_option(id, option));
                }
                _ => {}
            }
        }
        self.commands.entry(id?).or_default().callback = Some(function);
        Some(Symbol::Command(id?, None))
    }

    /// `cli.add_command(sync)`
    pub(super) fn add_click_command(&mut self, group: CommandId, call: &Call<'a>) -> Option<Symbol> {
        let Symbol::Command(id, _) = call.argument(0) else { return None };
        if self.facts.command_line.lineage(group).all(|outer| outer != id) {
            self.allow_subcommands(group, None);
            let command = &mut self.facts.command_line.commands[id];
            command.parent = Some(group);
            if let Some(name) = call.positional.get(1).or(call.keyword("name")).and_then(Symbol::text) {
                command.name = name;
            }
        }
        Some(Symbol::NONE)
    }

    /// `cli()`
    pub(super) fn call_click_command(&mut self, id: CommandId, node: Node<'a>) -> Symbol {
        self.facts.command_line.parsed.push((id, self.entry_point));
        self.invoke(id, node);
        Symbol::Unknown
    }

    fn invoke(&mut self, id: CommandId, node: Node<'a>) {
        let Some(callback) = self.commands.get(&id).and_then(|code| code.callback) else { return };
        let options = self.facts.command_line.commands[id].options.iter();
        let keywords = options.map(|it| (self.facts.places.name(it.place).to_owned(), self.option_value(it.place)));
        let call = Call { keywords: keywords.collect(), ..Call::new(node, Vec::new()) };
        self.dispatch(id, callback);
        self.follow(callback, None, &call);
        for subcommand in Vec::from_iter(self.facts.command_line.subcommands(id)) {
            self.invoke(subcommand, node);
        }
    }

    fn click_option(&mut self, call: &Call<'a>) -> Option<CommandOption> {
        let names: Vec<String> = call.positional.iter().filter_map(Symbol::text).collect();
        let dashed = names.iter().find(|it| it.starts_with("--")).or(names.iter().find(|it| it.starts_with('-')));
        let constant = |keyword| call.keyword(keyword).and_then(|it| it.constant(&self.facts.collections));
        let (is_on, pair) = (call.is_set("default"), dashed.and_then(|flags| flags.split_once('/')));
        // Of `--shout/--no-shout`, the one that changes something.
        let flag = pair.map(|(on, off)| if is_on { off } else { on }.trim().to_owned()).or(dashed.cloned());
        let (arity, absent) = match (constant("nargs"), constant("flag_value")) {
            (_, Some(stored)) => (Arity::Switch(stored), Literal::None),
            _ if pair.is_some() || call.is_set("is_flag") => {
                (Arity::Switch(Literal::Bool(!is_on)), Literal::Bool(is_on))
            }
            _ if call.is_set("count") => (Arity::Count, Literal::Int(0)),
            _ if call.is_set("multiple") => (Arity::Repeated, Literal::Tuple(Vec::new())),
            (Some(Literal::Int(count @ (..0 | 2..))), _) => {
                (Arity::Several(usize::try_from(count).ok()), Literal::None)
            }
            _ => (Arity::One, Literal::None),
        };
        let has_default = call.keyword("default").is_some();
        let is_required = match call.keyword("required") {
            Some(_) => call.is_set("required"),
            None => call.keyword("prompt").is_some() || (flag.is_none() && !has_default),
        };
        let default = if has_default { constant("default") } else { Some(absent) };
        let plain = names.iter().find(|it| !it.starts_with('-')).map(String::as_str);
        let place = self.option_place(&plain.or(pair.map(|(on, _)| on.trim())).or(flag.as_deref())?.to_lowercase())?;
        let option = CommandOption { flag, place, arity, is_required, default, choices: Vec::new(), exclusive: None };
        Some(self.typed(option, call))
    }
}

/// `init-db`, for the function `init_db_command`.
fn command_name(function: &str) -> String {
    let stem = ["_command", "_cmd", "_group", "_grp"].iter().find_map(|suffix| function.strip_suffix(suffix));
    stem.unwrap_or(function).to_lowercase().replace('_', "-")
}
