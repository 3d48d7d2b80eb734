//! Real objects of the standard library, from the table of samples: `created = datetime.datetime(2024, 1, 15, 9, 30)`.

use super::{Candidate, ValueSource};
use crate::context::{Origin, Value};
use crate::types::Type;
use crate::values::evidence::Evidence;
use crate::values::knowledge::KNOWLEDGE;
use crate::values::weights::{THRESHOLD, sample as weight};
use crate::values::{Builder, Kind, ValueSpec};

pub struct Samples;

impl ValueSource for Samples {
    fn origin(&self) -> Origin {
        Origin::Inferred
    }

    fn candidates(&self, spec: &ValueSpec, evidence: &Evidence) -> Vec<Candidate> {
        let attributes = spec.attribute_names();
        let scored = KNOWLEDGE.samples.iter().enumerate().map(|(index, sample)| {
            let is_given_away = attributes.iter().any(|name| sample.signs.contains(name));
            let (kind, prior) =
                (Kind::Sample(index), if is_given_away { weight::TELLING_ATTRIBUTE } else { weight::USUAL });
            Candidate { source: &Self, kind, score: evidence.score(kind, prior) }
        });
        scored.filter(|it| it.score > THRESHOLD && spec.can_be(it.kind)).collect()
    }

    fn build<'a>(&self, builder: &mut Builder<'a>, kind: Kind, spec: &ValueSpec<'a>, nth: usize) -> Value {
        let Kind::Sample(index) = kind else { unreachable!("{kind:?} is another source's") };
        let sample = &KNOWLEDGE.samples[index];
        let content = match sample.ty {
            Type::MATCH if !spec.is_leaf() => return builder.regex_match(spec, nth),
            Type::STRING_IO => builder.content(spec),
            Type::BYTES_IO => builder.binary_content(spec),
            Type::PATH => builder.path_of(spec),
            Type::DEQUE => builder.list(spec, nth),
            _ => return Value::code(&sample.code),
        };
        content.within(&sample.code)
    }
}
