//! The values that mistakes hide behind, as variations for the mutator: `None`, nothing, one, a tie, a fraction, a
//! suffix twice over. Each is one that the code was meant to take, and is ranked by what the lines in question suggest.

mod collections;
mod constants;
mod cues;
mod table;
#[cfg(test)]
mod tests;

pub use cues::{Cues, Excerpt};

use super::Variation;
use crate::context::{Argument, Context, Form, Origin, Value};
use crate::python::{Literal, Tree};
use crate::values::{Input, Inputs};
use table::EdgeKind;

/// Values, each with its rank.
type Ranked = Vec<(u32, Value)>;

/// Those of one context.
pub struct EdgeCases<'a> {
    /// As the code that says what it takes has them.
    pub inputs: &'a Inputs<'a>,
    pub code: &'a Tree<'a>,
    pub cues: &'a Cues,
    /// The code's constants, on whichever line.
    pub constants: &'a [Literal],
    pub seed: u64,
}

impl EdgeCases<'_> {
    pub fn of(&self, input: &Input) -> Variation {
        let present = input.value();
        let constant = |literal| Value::spelled_out(&literal, Origin::Inferred).declared_as(input.declared());
        let mut all = match present.form() {
            Form::Literal(literal, _) => {
                self.of_constant(input, literal).into_iter().map(|(rank, it)| (rank, constant(it))).collect()
            }
            Form::Collection(brackets, items) => self.of_sequence(input, *brackets, items),
            Form::Dict(pairs) => self.of_dictionary(input, pairs),
            Form::Call(class, fields) if present.is_open_object() => self.of_object(present, class, fields),
            _ => Vec::new(),
        };
        let of_other_types = [
            (EdgeKind::None, input.takes_none(self.code), Literal::None),
            (EdgeKind::Unconverted, input.is_only_converted_by(&["str"]), Literal::Int(7)),
            (EdgeKind::Unconverted, input.is_only_converted_by(&["int", "float"]), "7".into()),
        ];
        for (kind, is_taken, literal) in of_other_types {
            all.extend(self.cues.ranking(kind, is_taken.then(|| constant(literal))));
        }
        let choices = input.declared_choices().into_iter().map(|it| it.declared_as(input.declared()));
        all.extend(self.cues.ranking(EdgeKind::DeclaredChoice, choices));
        Variation::ranked(present.clone(), all)
    }

    /// Without an attribute that a changed line names by a text, as `getattr(user, 'nick', None)` does.
    fn of_object(&self, object: &Value, class: &Value, fields: &[Argument]) -> Ranked {
        let named = fields.iter().filter_map(Argument::name).filter(|it| self.cues.constants.contains(&(*it).into()));
        let without = |name| fields.iter().filter(|it| it.name() != Some(name)).cloned().collect();
        self.cues
            .ranking(EdgeKind::AbsentAttribute, named.map(|it| object.in_form(Form::Call(class.clone(), without(it)))))
    }

    /// Those that are of no one input: a call with its defaults, a folder for a file, and a file with other lines.
    pub fn of_the_rest(&self, context: &Context) -> Vec<Variation> {
        let varied = |present: &Value, kind, others: Vec<Value>| {
            Variation::ranked(present.clone(), self.cues.ranking(kind, others))
        };
        let calls = self.inputs.with_defaults.iter();
        let mut all: Vec<_> = calls.map(|(call, bare)| varied(call, EdgeKind::Defaults, vec![bare.clone()])).collect();
        for (writing, content) in context.written_files() {
            // `Path('a').write_text('')`, `Path('a').write_text`, `Path('a')`
            let folder = writing.chain().nth(2).map(|path| path.clone().attribute("mkdir").call(None::<Argument>));
            all.push(varied(writing, EdgeKind::Folder, Vec::from_iter(folder)));
            let texts = content.value.text().into_iter().flat_map(|text| {
                [format!("{text}\n {}", text.trim_end()), String::new()].map(|it| Value::from(Literal::Str(it)))
            });
            all.push(varied(&content.value, EdgeKind::Content, texts.collect()));
        }
        all
    }
}
