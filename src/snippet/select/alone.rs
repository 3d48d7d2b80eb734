//! A selection without the functions and classes that it borrows, which a prefix then stands in for.

use std::ops::RangeInclusive;

use super::classes::definition;
use super::needs::lines_of;
use crate::python::{self, Node, Tree};
use crate::snippet::{NO_BODY, Snippet};

type Lines = RangeInclusive<u32>;

impl Snippet {
    pub fn can_be_alone(&self) -> bool {
        self.focus.is_some() && !self.is_alone
    }

    /// `stays` is asked about the last name and the lines of each definition. A class goes only if nothing but
    /// annotations name it, since code may need it to be what it is.
    pub fn alone(&self, stays: impl Fn(&str, &Lines) -> bool) -> Option<Self> {
        let focus = self.focus.as_ref()?;
        let goes = |(name, lines): &(&str, Lines)| {
            !focus.iter().any(|it| it.start() <= lines.end() && lines.start() <= it.end()) && !stays(name, lines)
        };
        let functions = self.function_lines();
        let functions =
            functions.iter().flat_map(|(name, all)| all.iter().map(|lines| (python::last_name(name), lines.clone())));
        let thinned = self.without(functions.filter(goes).map(|it| it.1), focus);
        let tree = Tree::parse(&thinned.source);
        let classes = only_for_annotations(tree.root()).into_iter().filter(goes);
        Some(Self { is_alone: true, ..thinned.without(classes.map(|it| it.1), focus) })
    }

    /// Without these definitions, and without what only they needed.
    fn without(&self, definitions: impl Iterator<Item = Lines>, focus: &[Lines]) -> Self {
        let mut lines = Vec::from_iter(self.source.lines().map(str::to_owned));
        for range in definitions {
            if let Some([first, rest @ ..]) = lines.get_mut(*range.start() as usize - 1..*range.end() as usize) {
                first.replace_range(first.len() - first.trim_start().len().., NO_BODY);
                rest.fill(String::new());
            }
        }
        let thinned = Self { source: lines.join("\n") + "\n", ..self.clone() };
        thinned.focused(&Tree::parse(&thinned.source), focus.to_vec())
    }
}

fn only_for_annotations(root: Node<'_>) -> Vec<(&str, Lines)> {
    let code = root.descendants_where(|node| !node.is("type"));
    let classes = root.children().into_iter().filter(|it| definition(*it).is("class_definition"));
    let mut classes = Vec::from_iter(classes.map(|it| (definition(it).text_of("name"), lines_of(it))));
    classes.retain(|(name, lines)| {
        !code.iter().any(|it| it.is("identifier") && it.text() == *name && !lines.contains(&it.line()))
    });
    classes
}

#[cfg(test)]
mod tests {
    use crate::snippet::{Selection, Snippet};

    #[test]
    fn only_what_must_be_real_stays() {
        let file = "class Order:\n    id = 1\nclass Late(Exception): pass\ndef tax(): return 1\ndef fee(): return 2\n\
                    def pay(order: Order):\n    raise Late(tax() + fee())\n";
        let selection = Snippet::verbatim(file).narrowed(Some(&Selection::Name("pay".into()))).unwrap();
        let alone = selection.alone(|name, _| name == "fee").unwrap();
        let kept = "class Late(Exception): pass\n\ndef fee(): return 2\ndef pay(order: Order):\n    raise Late(tax() + fee())\n";
        assert_eq!(alone.source, format!("\n\n{kept}"));
    }
}
