//! Texts that are put together from constants, as long regular expressions are.

use super::Declarations;
use super::annotations::Scope;
use super::modules::Target;
use crate::python::{Literal, Node};

/// How many variables deep a text is followed.
const MAX_DEPTH: u32 = 8;
/// Each variable can double a text.
const MAX_BYTES: usize = 20_000;

impl Declarations {
    /// What `"^" + NAME + rf"({NUMBER})$"` comes to.
    pub(super) fn folded(&self, scope: &Scope, expression: Node) -> Option<String> {
        self.fold(scope, expression, MAX_DEPTH)
    }

    fn fold(&self, scope: &Scope, node: Node, depth: u32) -> Option<String> {
        let joined =
            |parts: Vec<Node>| parts.into_iter().map(|it| self.fold(scope, it, depth)).collect::<Option<String>>();
        let text = match node.kind() {
            _ if let Some(literal) = Literal::of(node) => literal.text(),
            "concatenated_string" | "parenthesized_expression" => joined(node.children()),
            "binary_operator" if node.text_of("operator") == "+" => joined(node.children()),
            "string" => self.interpolated(scope, node, depth),
            "identifier" | "attribute" => {
                let (module, path) = self.variable(scope, node.text())?;
                let class = path.rsplit_once('.').map(|(class, _)| class);
                self.fold(&Scope::new(&module, class), module.statement(&path)?.field("right")?, depth.checked_sub(1)?)
            }
            _ => None,
        };
        text.filter(|it| it.len() <= MAX_BYTES)
    }

    fn interpolated(&self, scope: &Scope, string: Node, depth: u32) -> Option<String> {
        let (open, close) =
            (string.child("string_start")?.text().replace(['f', 'F'], ""), string.child("string_end")?.text());
        let part = |part: Node| match part.kind() {
            "interpolation" => self.fold(scope, part.first()?, depth),
            "string_content" => {
                Literal::parse(&format!("{open}{}{close}", part.text().replace("{{", "{").replace("}}", "}")))?.text()
            }
            _ => Some(String::new()),
        };
        string.children().into_iter().map(part).collect()
    }

    /// Where a name that is read in a scope is defined: `LIMIT`, `self.pattern`, `units.SIZES`.
    pub(super) fn variable(&self, scope: &Scope, dotted: &str) -> Option<(std::rc::Rc<super::Module>, String)> {
        let member = ["self.", "cls."].iter().find_map(|receiver| dotted.strip_prefix(receiver));
        let class = scope.class.and_then(|class| self.class_at(&scope.module.address(class)));
        let inherited = class.iter().flat_map(|class| self.ancestry(class)).find_map(|class| {
            let (module, path) =
                (self.module(class.address.module.as_deref())?, class.address.member(member.unwrap_or(dotted)).path);
            module.statement(&path).is_some().then_some((module, path))
        });
        let global = || match self.resolve(scope.module, dotted)? {
            Target::Defined(module, path) => module.statement(&path).is_some().then_some((module, path)),
            Target::Foreign(_) => None,
        };
        if member.is_some() { inherited } else { global().or(inherited) }
    }
}
