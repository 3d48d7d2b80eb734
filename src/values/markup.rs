//! A web page that has what is looked for in it with Beautiful Soup.

use std::sync::LazyLock;

use regex::Regex;

use super::formats::escaped;
use super::knowledge::KNOWLEDGE;
use super::{Builder, ValueSpec};
use crate::analysis::third_party::THIRD_PARTY;
use crate::analysis::{Operand, Step, Use};
use crate::python::Literal;

/// No one reads deeper into a made-up page.
const MAX_DEPTH: usize = 8;

/// One piece of a CSS selector: a tag, `.class`, `#id` or `[name=value]`.
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(^|[.#\[])([\w-]+)(?:\W?=["']?([^"'\]]*))?"#).expect("the pattern is valid"));

struct Tag {
    name: String,
    attributes: Vec<(String, String)>,
}

impl Tag {
    fn selected_by(selector: &str) -> Self {
        let mut tag = Self { name: "div".to_owned(), attributes: Vec::new() };
        for piece in PIECE.captures_iter(selector) {
            let (name, value) = (piece[2].to_owned(), piece.get(3).map_or("", |it| it.as_str()).to_owned());
            match &piece[1] {
                "" => tag.name = name,
                "." => tag.set("class", name),
                "#" => tag.set("id", name),
                _ => tag.set(&name, value),
            }
        }
        tag
    }

    fn set(&mut self, name: &str, value: String) {
        match self.attributes.iter_mut().find(|(own, _)| own == name) {
            Some((_, classes)) if name == "class" => *classes += &format!(" {value}"),
            Some(_) => {}
            None => self.attributes.push((name.to_owned(), value)),
        }
    }

    fn around(&self, inside: &str) -> String {
        let attributes: String =
            self.attributes.iter().map(|(name, value)| format!(" {name}=\"{}\"", escaped(value))).collect();
        format!("<{0}{attributes}>{inside}</{0}>", self.name)
    }
}

impl<'a> Builder<'a> {
    /// `None` if nothing is looked for.
    pub(super) fn page(&mut self, text: &ValueSpec<'a>) -> Option<String> {
        Some(self.children(&text.through(&["html"]), MAX_DEPTH)).filter(|page| !page.is_empty())
    }

    fn children(&mut self, parent: &ValueSpec<'a>, depth: usize) -> String {
        let mut html = String::new();
        for (step, under) in parent.branches().into_iter().filter(|_| depth > 0) {
            let Step::Attribute(name) = step else { continue };
            if KNOWLEDGE.html_tags.contains(name) {
                html += &self.tag(Tag::selected_by(name), &under, depth);
            }
            for (first, found) in under.called().keyed().into_iter().filter(|_| THIRD_PARTY.finders.contains(name)) {
                let selector = if let Operand::Literal(Literal::Str(selector)) = first { selector } else { "" };
                let mut outer: Vec<&str> = selector.split([' ', '>']).filter(|part| !part.is_empty()).collect();
                let last = outer.pop().unwrap_or_default();
                let is_one = THIRD_PARTY.single_finders.contains(name);
                let specs = if is_one { vec![found.clone()] } else { self.element_specs(&found, 1) };
                let mut inner = String::new();
                for element in specs.iter().filter(|_| found.truth() != Some(false)).take(12) {
                    let mut tag = Tag::selected_by(last);
                    for usage in found.uses() {
                        if let Use::Filtered(name, value) = usage {
                            tag.set(name, value.clone());
                        }
                    }
                    inner += &self.tag(tag, element, depth);
                }
                html += &outer.iter().rfold(inner, |inner, part| Tag::selected_by(part).around(&inner));
            }
        }
        html
    }

    fn tag(&mut self, mut tag: Tag, element: &ValueSpec<'a>, depth: usize) -> String {
        let holders = element.clone().and(&element.attribute("attrs"));
        for (name, value) in self.named([holders.items().keyed(), holders.calls(&["get", "has_attr"])].concat()) {
            tag.set(&name, self.text(&value, 0));
        }
        let text = element.attribute("text").and(&element.attribute("string")).and(&element.results(&["get_text"]));
        match self.children(element, depth - 1) {
            children if children.is_empty() => tag.around(&escaped(&self.text(&text, 0))),
            children => tag.around(&children),
        }
    }
}
