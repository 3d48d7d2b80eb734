//! `argparse`: a parser's calls describe a command, and what it parses is a place with an attribute for each option.

use super::Walker;
use super::calls::Call;
use crate::analysis::ids::CommandId;
use crate::analysis::{Arity, CommandOption, ExclusiveGroup, Root, Symbol};
use crate::python::Literal;
use crate::types::Type;

impl<'a> Walker<'a> {
    pub(super) fn argument_parser(&mut self, name: &str, parent: Option<CommandId>, call: &Call<'a>) -> Symbol {
        let id = self.command(name, parent);
        for inherited in call.keyword("parents").map(|parents| self.members(parents)).unwrap_or_default() {
            if let Symbol::Command(inherited, _) = inherited {
                let options = self.facts.command_line.commands[inherited].options.clone();
                options.into_iter().for_each(|option| self.add_option(id, option));
            }
        }
        Symbol::Command(id, None)
    }

    /// The parser stands for its groups too, and for what `add_subparsers` gives.
    pub(super) fn call_parser_method(
        &mut self,
        (id, group): (CommandId, Option<ExclusiveGroup>),
        name: &str,
        call: &Call<'a>,
    ) -> Option<Symbol> {
        Some(match name {
            "add_argument" => {
                let option = self.argument(call)?;
                self.add_option(id, CommandOption { exclusive: group, ..option });
                Symbol::Unknown
            }
            "add_argument_group" => Symbol::Command(id, None),
            "add_mutually_exclusive_group" => {
                Symbol::Command(id, Some(ExclusiveGroup { line: self.line, is_required: call.is_set("required") }))
            }
            "add_subparsers" => {
                self.allow_subcommands(id, call.keyword("dest").and_then(Symbol::text));
                Symbol::Command(id, None)
            }
            "add_parser" => self.argument_parser(&call.argument(0).text()?, Some(id), call),
            "set_defaults" => {
                self.commands.entry(id).or_default().defaults.clone_from(&call.keywords);
                Symbol::NONE
            }
            "parse_args" | "parse_intermixed_args" => self.parse_arguments(id, call)?,
            "parse_known_args" => {
                let parts = vec![self.parse_arguments(id, call)?, Symbol::of_type(Type::List)];
                self.sequence(Type::Tuple, parts)
            }
            _ => return None,
        })
    }

    fn parse_arguments(&mut self, id: CommandId, call: &Call<'a>) -> Option<Symbol> {
        let words = call.positional.first().or(call.keyword("args"));
        if words.is_some_and(|words| matches!(words, Symbol::Collection(_))) {
            return None;
        }
        self.facts.command_line.parsed.push((id, self.entry_point));
        for (command, handler) in self.defaults_of_commands(|_, value| matches!(value, Symbol::Function(..))) {
            if let Symbol::Function(handler, _) = handler {
                self.dispatch(command, handler);
            }
        }
        Some(Symbol::Place(self.root(Root::CommandLine)))
    }

    /// An attribute of what was parsed. That may be an option, or `args.func`, where each subcommand sets its own.
    pub(super) fn parsed_attribute(&mut self, name: &str) -> Option<Symbol> {
        let mut defaults = self.defaults_of_commands(|own, _| own == name);
        // What the program itself sets is the default of an option, which may still be given.
        defaults.retain(|(command, _)| self.facts.command_line.commands[*command].parent.is_some());
        let Some((_, last)) = defaults.pop() else { return self.option_place(name).map(|it| self.option_value(it)) };
        Some(defaults.into_iter().fold(last, |others, (id, value)| Symbol::choice(self.is_chosen(id), value, others)))
    }

    fn defaults_of_commands(&self, is_wanted: impl Fn(&str, &Symbol) -> bool) -> Vec<(CommandId, Symbol)> {
        let all = self.commands.iter().flat_map(|(&id, code)| code.defaults.iter().map(move |default| (id, default)));
        all.filter(|(_, (name, value))| is_wanted(name, value)).map(|(id, (_, value))| (id, value.clone())).collect()
    }

    fn argument(&mut self, call: &Call<'a>) -> Option<CommandOption> {
        let names: Vec<String> = call.positional.iter().filter_map(Symbol::text).collect();
        let name = names.iter().find(|name| name.starts_with("--")).or(names.first())?;
        let flag = name.starts_with('-').then(|| name.clone());
        let constant = |keyword| call.keyword(keyword).and_then(|it| it.constant(&self.facts.collections));
        let action = match call.keyword("action") {
            Some(Symbol::Library(class)) if class.ends_with("BooleanOptionalAction") => Some("store_true".to_owned()),
            action => action.and_then(Symbol::text),
        };
        let count = constant("nargs");
        let (arity, absent) = match (action.as_deref(), &count) {
            (Some("help" | "version"), _) => return None,
            (Some("store_true"), _) => (Arity::Switch(Literal::Bool(true)), Literal::Bool(false)),
            (Some("store_false"), _) => (Arity::Switch(Literal::Bool(false)), Literal::Bool(true)),
            (Some("store_const" | "append_const"), _) => {
                (Arity::Switch(constant("const").unwrap_or(Literal::Bool(true))), Literal::None)
            }
            (Some("count"), _) => (Arity::Count, Literal::None),
            (_, Some(Literal::Int(count))) => (Arity::Several(usize::try_from(*count).ok()), Literal::None),
            (_, Some(Literal::Str(count))) if count != "?" => (Arity::Several(None), Literal::None),
            (Some("append" | "extend"), _) => (Arity::Repeated, Literal::None),
            _ => (Arity::One, Literal::None),
        };
        let may_be_left_out = matches!(count.and_then(|it| it.text()).as_deref(), Some("?" | "*"));
        let is_required = call.is_set("required") || (flag.is_none() && !may_be_left_out);
        let default = if call.keyword("default").is_some() { constant("default") } else { Some(absent) };
        let place = self.option_place(&call.keyword("dest").and_then(Symbol::text).unwrap_or_else(|| name.clone()))?;
        let choices = self.constants_in(call.keyword("choices"));
        Some(self.typed(CommandOption { flag, place, arity, is_required, default, choices, exclusive: None }, call))
    }
}
