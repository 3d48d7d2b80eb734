//! What a document says of a block: its language, or the directive that holds it and that directive's options.

use std::sync::LazyLock;

use regex::Regex;

use super::Block;
use crate::snippet::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Python,
    /// Python as IPython runs it, with magics.
    Cell,
    Absent,
    /// Text that is only shown, which may quote Python.
    Quotation,
    Other,
}

const LANGUAGES: [(Mark, &str); 4] = [
    (Mark::Python, "python py python3 py3 python2 py2 pycon pycon3 pyi pyodide numpy doctest"),
    (Mark::Cell, "ipython ipython2 ipython3"),
    (Mark::Absent, "default diff patch"),
    (Mark::Quotation, "text txt plain plaintext none console markdown md myst rst rest"),
];

/// The directives of Sphinx and its extensions whose body is not more of the document.
const DIRECTIVES: [(Mark, &str); 4] = [
    (Mark::Python, "doctest testcode testsetup testcleanup plot exec_code"),
    (Mark::Cell, "code-cell ipython jupyter-execute nbinput"),
    (Mark::Quotation, "parsed-literal"),
    (Mark::Other, "testoutput nboutput raw raw-cell math literalinclude toctree graphviz mermaid"),
];

/// Those whose argument is the language.
const OF_ANY_LANGUAGE: &str = "code-block code sourcecode code-cell code-tab";

static OPTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*:[\w-]+:(?:\s|$)"));

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it.eq_ignore_ascii_case(name))
}

impl Mark {
    /// `info` starts with the language, as `python title="a.py"` and `{.py .annotate}` do.
    pub fn of_language(info: &str) -> Self {
        let mut words = info.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        match words.find(|word| !lists("language lang", word)) {
            None => Self::Absent,
            // As in `title="a.py"`, where an option is all there is.
            Some(word) if info.contains(&format!("{word}=")) && !lists(LANGUAGES[0].1, word) => Self::Absent,
            Some(word) => LANGUAGES.iter().find(|(_, names)| lists(names, word)).map_or(Self::Other, |it| it.0),
        }
    }

    /// `None` for a directive that holds more of the document, as `note` does.
    pub fn of_directive(name: &str, argument: &str) -> Option<Self> {
        let own = DIRECTIVES.iter().find(|(_, names)| lists(names, name)).map(|it| it.0);
        match lists(OF_ANY_LANGUAGE, name).then(|| Self::of_language(argument)) {
            Some(Self::Absent | Self::Python) if own.is_some() => own,
            by_argument => by_argument.or(own),
        }
    }
}

impl Block {
    /// For the body of a directive, which may open with lines of `:option: value`, or with YAML between `---`.
    pub(super) fn without_options(self) -> Self {
        let lines: Vec<&str> = self.text.lines().collect();
        let is_rule = |line: &&str| line.trim() == "---";
        let count = match &lines[..] {
            [first, rest @ ..] if is_rule(first) => rest.iter().position(is_rule).map_or(0, |at| at + 2),
            [first, ..] if OPTION.is_match(first) => {
                lines.iter().take_while(|it| OPTION.is_match(it) || it.starts_with([' ', '\t'])).count()
            }
            _ => 0,
        };
        let (options, code) = lines.split_at(count);
        let may_raise = |line: &&str| ["raises-exception", ":okexcept:", ":raises:"].iter().any(|it| line.contains(it));
        Self {
            line: self.line + count as u32,
            text: code.join("\n"),
            mark: self.mark,
            raises: options.iter().any(may_raise).then(|| "Exception".to_owned()),
        }
    }
}
