//! Pastes that are valid Python by accident. They run as they stand, and a note says what they look like.

use super::Snippet;
use super::repairs::{has_entities, unnumbered};

struct Lookalike {
    is_like: fn(&str) -> bool,
    note: &'static str,
}

const LOOKALIKES: [Lookalike; 3] = [
    // `a &lt; b` is `a & lt`, and then `b`.
    Lookalike {
        is_like: has_entities,
        note: "it seems to have HTML entities such as `&amp;`, but is valid Python with them, so they were not decoded",
    },
    // `+print(a)`
    Lookalike {
        is_like: is_all_signed,
        note: "it looks like a diff, but is valid Python with the signs that begin its lines, so they were not removed",
    },
    // `1 | print(a)`
    Lookalike {
        is_like: |text| text.trim().contains('\n') && unnumbered(text).is_some(),
        note: "it seems to have line numbers, but is valid Python with them, so they were not removed",
    },
];

fn is_all_signed(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.clone().any(|line| line.starts_with('+')) && lines.all(|line| line.starts_with(['+', '-']))
}

impl Snippet {
    /// With a note for each that the source is like now. If CPython refuses it, the repair takes the note away.
    pub(super) fn noting_lookalikes(mut self) -> Self {
        for Lookalike { is_like, note } in LOOKALIKES {
            self.notes.retain(|it| it != note);
            self.notes.extend(is_like(&self.source).then(|| note.to_owned()));
        }
        self
    }
}
