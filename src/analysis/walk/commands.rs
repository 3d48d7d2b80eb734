//! What reading `argparse` and `click` have in common: commands, their options, and the functions that they lead to.

use std::rc::Rc;

use super::Walker;
use super::calls::Call;
use crate::analysis::ids::{CommandId, FunctionId};
use crate::analysis::library::STDLIB;
use crate::analysis::{Arity, Command, CommandOption, GuardKind, PlaceId, Relation, Root, Step, Symbol, Use};
use crate::python::{self, Literal, Span};
use crate::types::Type;

/// The snippet's own part in a command.
#[derive(Default)]
pub struct CommandCode {
    /// What `click` calls.
    pub callback: Option<FunctionId>,
    /// What `set_defaults` was given.
    pub defaults: Vec<(String, Symbol)>,
}

impl<'a> Walker<'a> {
    pub(super) fn command(&mut self, name: &str, parent: Option<CommandId>) -> CommandId {
        let (commands, line) = (&mut self.facts.command_line.commands, self.line);
        let known = commands.ids().find(|&id| commands[id].line == line && commands[id].name == name);
        known.unwrap_or_else(|| commands.push(Command { name: name.to_owned(), line, parent, ..Command::default() }))
    }

    pub(super) fn add_option(&mut self, id: CommandId, option: CommandOption) {
        let options = &mut self.facts.command_line.commands[id].options;
        if !options.contains(&option) {
            options.push(option);
        }
    }

    /// The name of the chosen subcommand has a place, even where the program has no `destination` for it.
    pub(super) fn allow_subcommands(&mut self, id: CommandId, destination: Option<String>) {
        let place = self.option_place(&destination.unwrap_or_else(|| format!("subcommand {}", id.0)));
        self.facts.command_line.commands[id].subcommand = place;
    }

    /// `args.dry_run`, for `--dry-run`.
    pub(super) fn option_place(&mut self, name: &str) -> Option<PlaceId> {
        let parsed = self.root(Root::CommandLine);
        self.step(parsed, Step::Attribute(name.trim_start_matches('-').replace('-', "_"))).place()
    }

    /// What the program gets for an option: the word itself, or the file that the parser has opened by that name.
    pub(super) fn option_value(&self, word: PlaceId) -> Symbol {
        self.opened_options.get(&word).cloned().unwrap_or(Symbol::Place(word))
    }

    /// The condition that the command line names this command.
    pub(super) fn is_chosen(&self, id: CommandId) -> Symbol {
        let line = &self.facts.command_line;
        let named = line.lineage(id).map(|id| &line.commands[id]).filter_map(|command| {
            let place = Symbol::Place(line.commands[command.parent?].subcommand?);
            let sides = [place, Symbol::Literal(command.name.as_str().into())];
            let nowhere = Span { start: (command.line, 0), end: (command.line, 0) };
            Some(Symbol::Compare(Relation::Equal, Rc::new(sides), nowhere))
        });
        named.fold(Symbol::TRUE, Symbol::and)
    }

    /// Notes that a function runs when the command line names this command.
    pub(super) fn dispatch(&mut self, id: CommandId, handler: FunctionId) {
        let node = self.functions[handler].node;
        self.guard(GuardKind::Command, node.line(), node, self.is_chosen(id));
    }

    pub(super) fn constants_in(&self, collection: Option<&Symbol>) -> Vec<Literal> {
        let Some(Symbol::Collection(id)) = collection else { return Vec::new() };
        self.facts.collections[*id].members().iter().filter_map(|it| it.constant(&self.facts.collections)).collect()
    }

    /// The option with what its `type=` says: what each of its words must be, and perhaps its choices.
    pub(super) fn typed(&mut self, mut option: CommandOption, call: &Call<'a>) -> CommandOption {
        let whole = Symbol::Place(option.place);
        let word = match option.arity {
            Arity::Switch(_) | Arity::Count => return option,
            Arity::One => whole,
            Arity::Several(_) | Arity::Repeated => self.each(&whole),
        };
        let (name, details) = self.converter(call);
        let of_default = option.default.as_ref().map(Type::of).filter(|ty| matches!(ty, Type::Int | Type::Float));
        let ty = STDLIB.option_types.get(name).cloned().or(of_default).unwrap_or(Type::Str);
        match (call.keyword("type"), details) {
            (Some(own @ Symbol::Function(..)), _) => _ = self.call(own, &Call::new(call.node, vec![word.clone()])),
            (_, Some(details)) if name == "Choice" => option.choices = self.constants_in(details.positional.first()),
            (_, Some(details)) if ty == Type::File => {
                let file = self.touch_file("open", &word, details.positional.first(), Type::File);
                self.opened_options.extend(word.place().map(|path| (path, file)));
            }
            (_, Some(details)) if details.is_set("exists") => {
                let is_folder = details.keyword("file_okay").is_some_and(|it| it.is(&Symbol::FALSE));
                self.touch_file(if is_folder { "list" } else { "open" }, &word, None, Type::File);
            }
            (_, Some(range)) => self.note_similar(&word, &range.argument(0)),
            _ => {}
        }
        if name == "Path" {
            self.note(&word, Use::Like(Type::PATH));
        }
        self.note(&word, Use::Needs(if ty == Type::File { Type::FilePath } else { ty }));
        option
    }

    /// The last name in `type=click.Path(exists=True)`, and the call if it is one.
    fn converter(&mut self, call: &Call<'a>) -> (&'a str, Option<Call<'a>>) {
        let arguments = call.node.field("arguments").map(|list| list.children()).unwrap_or_default();
        let Some(node) = arguments.iter().find(|it| it.text_of("name") == "type").and_then(|it| it.field("value"))
        else {
            return ("", None);
        };
        let name = python::last_name(node.field("function").unwrap_or(node).text());
        (name, node.is("call").then(|| self.arguments(node, node.field("arguments"))))
    }
}
