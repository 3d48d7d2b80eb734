//! `None` where a value is needed, and what told the code to expect it.

use super::flow::{Source, Trail};
use super::guesses::Depth;
use super::syntax::{self, arguments, function_of, last_name, quoted, scope_of};
use super::table::HABITS;
use super::{Charge, Grounds, Scene};
use crate::analysis::library;
use crate::python::{self, Node};
use crate::types::Type;

impl<'t> Scene<'t> {
    pub(super) fn none_in(&self, culprit: Node<'t>) -> Option<Charge> {
        let trail = self.flow.trail(culprit);
        let invitations = Vec::from_iter(trail.sources.iter().filter_map(|&source| self.none_from(source)));
        let invited = invitations.iter().find(|it| it.is_ok()).or(invitations.first()).cloned();
        let invited = invited.map(|it| it.and_then(|why| self.doubt_about_a_field(&trail).map_or(Ok(why), Err)));
        let grounds = match invited {
            Some(Ok(why)) => Ok(why),
            in_doubt => self.test_for_none(&trail).map(Ok).or(in_doubt)?,
        };
        self.accuse_of_a_mismatch(culprit, syntax::first_mention(culprit), grounds)
    }

    /// `None` if nothing at all speaks for a `None` from this source.
    fn none_from(&self, source: Source<'t>) -> Option<Grounds> {
        if let Some(input) = self.input(source).filter(|_| source.expression().is_none()) {
            let why = match input.ty.members().contains(&Type::None) {
                true => input.to_string(),
                false => input.defaults_to_none.then(|| format!("`{}` defaults to `None`", input.name))?,
            };
            return Some(
                match input.function.filter(|_| input.defaults_to_none).and_then(|it| self.foreign_decorator(it)) {
                    Some(decorator) => Err(format!("{} may supply `{}`", quoted(decorator), input.name)),
                    None => self.check_callers(&input).map(|()| why),
                },
            );
        }
        match source {
            Source::Expression(none) if none.is("none") => {
                // To start with `None` is to allow for its not being replaced. But a test around the use may rule that out.
                let guards =
                    syntax::guards_of(self.node).into_iter().filter(|it| !syntax::guards_of(none).contains(it));
                let invited = self.invitation(&Vec::from_iter(guards.flat_map(|it| self.inputs(it))));
                let checked =
                    invited.and_then(|_| self.deciding_inputs(none).iter().try_for_each(|it| self.check_callers(it)));
                Some(checked.map(|()| format!("line {} makes it `None`", none.line())))
            }
            Source::Expression(call) if call.is("call") && self.finds_nothing(call) => {
                let checked = self.inputs(call).iter().try_for_each(|it| self.check_callers(it));
                Some(checked.map(|()| format!("{} gives `None` where it finds nothing", quoted(call))))
            }
            Source::Expression(member) if self.is_an_open_member(member) => {
                Some(Err(format!("nothing says that {} may be `None`", quoted(member))))
            }
            // What a real function gives for fair arguments, or a real instance holds.
            Source::Expression(node) | Source::Item(node) if self.guess_in(node, Depth::Throughout).is_none() => {
                let what = match source {
                    Source::Item(_) => "holds",
                    _ if node.is("call") => "gives",
                    _ => "can be",
                };
                Some(self.with_an_invitation(&self.inputs(node), format!("{} {what} `None`", quoted(node))))
            }
            _ => None,
        }
    }

    /// One that is imported from outside the standard library, as `@click.option('--name')` is.
    fn foreign_decorator(&self, function: Node<'t>) -> Option<Node<'t>> {
        let decorators = function.parent()?.children().into_iter().filter(|it| it.is("decorator"));
        decorators.into_iter().find(|decorator| {
            let root = python::identifiers(decorator.text()).next().unwrap_or_default();
            let origin = syntax::bindings(self.flow.file, root).pop().map(|(target, _)| syntax::statement_of(target));
            origin.is_some_and(|it| {
                let module = it.field("module_name").map_or(root, |it| python::top_level(it.text()));
                !it.kind().ends_with("definition") && !library::is_module(module)
            })
        })
    }

    /// `context.user`, where that is of a class in the project which does not say what its `user` is.
    fn is_an_open_member(&self, node: Node<'t>) -> bool {
        let owners = node.field("object").map(|it| self.flow.trail(it).sources).unwrap_or_default();
        let classes = owners.into_iter().filter_map(|it| self.input(it)).flat_map(|it| it.ty.members().to_vec());
        let mut members = classes
            .filter(|it| self.declarations.class(it).is_some())
            .map(|it| self.declarations.member_type(&it, last_name(node)));
        members.any(|it| !self.is_closed(&it, Depth::Surface))
    }

    /// `re.match(pattern, text)`, `settings.get('port')`, `next(rows, None)`
    fn finds_nothing(&self, call: Node) -> bool {
        let (name, arguments) = (last_name(call), arguments(call));
        let falls_back = HABITS.with_a_fallback.contains(name) && arguments.last().is_some_and(|it| it.is("none"));
        let may_give_none = HABITS.may_give_none.get(name).is_some_and(|&most| arguments.len() <= most);
        (falls_back || may_give_none) && !self.flow.planted.contains(name)
    }

    /// Where the code itself allows for it: `if name is None`, or an `if not name` that has led here.
    fn test_for_none(&self, trail: &Trail<'t>) -> Option<String> {
        let on_the_stack =
            trail.aliases.iter().filter(|it| self.flow.frames.iter().any(|frame| scope_of(*frame) == scope_of(**it)));
        let mentions = on_the_stack.filter(|it| !it.is("none")).flat_map(|alias| {
            // What holds of `self.key` holds of `other.key`.
            let own = alias.text().strip_prefix("other.").map(|it| format!("self.{it}"));
            [Some(alias.text()), own.as_deref()]
                .map(|it| it.map(|it| scope_of(*alias).mentions(it)))
                .into_iter()
                .flatten()
                .flatten()
        });
        let has_led_here = |mention: Node| {
            let negation = mention.parent().filter(|it| it.is("not_operator"));
            let branch = negation.and_then(|it| syntax::statement_of(it).field("consequence"));
            branch.is_some_and(|it| it.holds(self.node))
        };
        // `if not user`, and then `user.name`: no builtin that can be empty has that.
        let is_an_object = self.node.is("attribute")
            && ["str", "list", "dict", "set", "int", "bytes"]
                .iter()
                .all(|it| library::member(it, last_name(self.node)).is_none());
        let allows_for_it =
            |it: Node| syntax::is_compared_with_none(it) || has_led_here(it) || (is_an_object && syntax::is_tested(it));
        let is_an_assertion = |mention: Node| syntax::statement_of(mention).is("assert_statement");
        let test = mentions.into_iter().find(|&it| allows_for_it(it) && !is_an_assertion(it))?;
        let checked = trail.sources.iter().filter_map(|it| self.input(*it)).all(|it| self.check_callers(&it).is_ok());
        checked.then(|| format!("line {} allows for {} being `None`", test.line(), quoted(test)))
    }

    /// An attribute that starts as `None` is mostly set before it is used, by a method or by a subclass.
    fn doubt_about_a_field(&self, trail: &Trail<'t>) -> Option<String> {
        let field = *trail.aliases.iter().find(|it| it.is("attribute"))?;
        let name = last_name(field);
        let is_chosen = |none: Node| scope_of(none) == scope_of(self.node) || !syntax::guards_of(none).is_empty();
        let starts_so = trail.sources.iter().any(|it| it.is(|it| it.is("none") && !is_chosen(it)));
        let is_set_later = |target: Node| {
            // `if self.child: self.child = copy(self.child)` sets only what is set already.
            let is_replaced = syntax::guards_of(target)
                .iter()
                .any(|it| [target.text(), &format!("{} is not None", target.text())].contains(&it.text()));
            !is_replaced
                && function_of(target).is_some_and(|it| it.text_of("name") != "__init__" && !it.holds(self.node))
        };
        if starts_so || syntax::attribute_targets(self.flow.file, name).any(is_set_later) {
            return Some(format!("{} may always be set before this is called", quoted(field)));
        }
        let helper = self.helper()?;
        let tests_it = |usage: &Node| scope_of(*usage).mentions(field.text()).into_iter().any(syntax::is_tested);
        let callers = syntax::uses_of(helper);
        callers
            .iter()
            .any(tests_it)
            .then(|| format!("a caller of `{}` tests {}", helper.text_of("name"), quoted(field)))
    }
}
