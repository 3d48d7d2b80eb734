//! Texts: the code's own words, what its patterns match, and those joined by the punctuation that it looks for.

use super::drawn::{Drawn, Shape, Wanted};
use super::lexicon::Lexicon;
use super::table::DRAWS;
use super::{Drawer, patterns};
use crate::analysis::declarations::Term;
use crate::python::{self, Literal};
use crate::values::knowledge::{self, NameHint};
use crate::values::weights::{draw as weight, oddity};

const MAX_LENGTH: usize = 160;

impl Drawer {
    pub(super) fn text(&mut self, wanted: &Wanted) -> Drawn {
        let lexicon = self.lexicon_for(wanted);
        let unusual = match self.dice.weighted(weight::TEXTS.into_iter()) {
            0 => self.term(&lexicon.near).map(|text| {
                let is_remote = lexicon.remote.contains(&Term::Constant(text.as_str().into()));
                (text, if is_remote { oddity::BORROWED } else { oddity::USUAL })
            }),
            1 => None,
            2 => self.term(&lexicon.all).map(|it| (it, oddity::BORROWED)),
            3 => self.dice.pick(&self.texts).map(|it| (it.clone(), oddity::BORROWED)),
            4 => self.dice.pick(&DRAWS.edge_texts).map(|it| (it.clone(), oddity::EDGE)),
            _ => self.composed(wanted, &lexicon).map(|it| (it, oddity::COMPOSED)),
        };
        let (text, oddity) = unusual.unwrap_or_else(|| {
            let text = self.suggested(wanted);
            let is_a_filler = DRAWS.words.contains(&text);
            (text, if is_a_filler { oddity::FILLER } else { oddity::USUAL })
        });
        wanted.drawn(Shape::Constant(Literal::Str(text)), oddity)
    }

    /// A relative one, and never a word of the code's, so that it cannot lead out of the working folder.
    pub(super) fn path(&mut self, wanted: &Wanted) -> Option<Drawn> {
        let is_a_path = |text: &String| text.starts_with(char::is_alphabetic) && !text.contains([' ', ':', '@']);
        let named = Some(self.suggested(wanted)).filter(is_a_path);
        let text = named.unwrap_or_else(|| self.suggested(&Wanted { name: "path".into(), ..wanted.clone() }));
        Some(wanted.drawn(Shape::Fixed(text.as_str().into()), oddity::USUAL))
    }

    /// By its name.
    fn suggested(&mut self, wanted: &Wanted) -> String {
        let suggested: Vec<String> = match knowledge::name_hint(&wanted.name) {
            Some(NameHint::One(hint) | NameHint::Many(Some(hint))) => {
                hint.values().filter_map(|it| it.text()).collect()
            }
            _ => Vec::new(),
        };
        self.dice.pick(if suggested.is_empty() { &DRAWS.words } else { &suggested }).cloned().unwrap_or_default()
    }

    /// A word, or a text that a pattern matches. There are few patterns, and each stands for many texts.
    fn term(&mut self, terms: &[Term]) -> Option<String> {
        let patterns: Vec<_> =
            terms.iter().filter_map(|it| if let Term::Pattern(it) = it { Some(it) } else { None }).collect();
        let words = terms.iter().filter_map(|term| match term {
            Term::Constant(constant) => constant.text().filter(|it| it.contains(char::is_alphanumeric)),
            Term::Quotation(text) => Some(text.clone()),
            Term::Pattern(_) | Term::Class(_) => None,
        });
        let mut words: Vec<String> = words.collect();
        if !patterns.is_empty() && (words.is_empty() || self.dice.usually(0.5)) {
            return patterns::matching(patterns[self.dice.early(patterns.len(), 0.8)], &mut self.dice);
        }
        match self.dice.is_random() {
            true => (!words.is_empty()).then(|| words.swap_remove(self.dice.early(words.len(), 0.97))),
            false => self.dice.pick(&words).cloned(),
        }
    }

    /// A word or a number, to go between separators.
    fn atom(&mut self, wanted: &Wanted, lexicon: &Lexicon) -> String {
        let atom = match self.dice.weighted(weight::ATOMS.into_iter()) {
            0 => self.dice.pick(&DRAWS.words).cloned(),
            1 => self.dice.pick(&["0", "1", "2", "5", "10", "100", "0.5"]).map(|it| it.to_string()),
            2 => self.term(&lexicon.all),
            _ => None,
        };
        atom.unwrap_or_else(|| self.suggested(wanted))
    }

    fn separator(&mut self, lexicon: &Lexicon) -> String {
        let own =
            lexicon.separators.get(self.dice.early(lexicon.separators.len(), 0.92)).filter(|_| self.dice.usually(0.9));
        own.cloned().unwrap_or_else(|| {
            self.dice.pick(&[" ", ", ", "-", ".", "=", "\n"]).map(|it| it.to_string()).unwrap_or_default()
        })
    }

    /// `key=5,other`
    fn composed(&mut self, wanted: &Wanted, lexicon: &Lexicon) -> Option<String> {
        lexicon.separators.first()?;
        let mut text = self.atom(wanted, lexicon);
        for _ in 0..=self.dice.early(3, 0.6) {
            text = text + &self.separator(lexicon) + &self.atom(wanted, lexicon);
        }
        Some(text)
    }

    /// The text with one of its words or separators changed, added or removed.
    pub(super) fn varied_text(&mut self, wanted: &Wanted, text: &str) -> Option<String> {
        let lexicon = self.lexicon_for(wanted);
        let (atom, separator) = (self.atom(wanted, &lexicon), self.separator(&lexicon));
        let mut pieces = pieces(text);
        let at = self.dice.early(pieces.len(), 1.0);
        let is_a_word = pieces.get(at).is_some_and(|it| it.starts_with(char::is_alphanumeric));
        match self.dice.weighted(weight::TEXT_CHANGES.into_iter()) {
            0 => pieces.extend([separator, atom]),
            1 => pieces.insert(0, atom + &separator),
            2 => pieces.extend([separator, self.varied_text(wanted, text).unwrap_or(text.to_owned())]),
            3 => pieces
                .insert(self.dice.early(pieces.len() + 1, 1.0), if self.dice.chance(0.6) { separator } else { atom }),
            4 => pieces.insert(0, self.term(&lexicon.all)?),
            5 => pieces.push(self.term(&lexicon.all)?),
            _ if pieces.is_empty() => pieces.push(atom),
            6 => pieces[at] = if is_a_word { atom } else { separator },
            7 => _ = pieces.remove(at),
            8 => pieces.truncate(at),
            9 if self.dice.chance(0.5) => pieces = vec![separator.clone(), text.to_owned(), separator],
            9 => pieces[at] = format!("{separator}{}{separator}", pieces[at]),
            _ => {
                pieces[at] = match pieces[at].parse::<i64>() {
                    Ok(number) => self.varied_number(wanted, &Literal::Int(number))?.to_string().replace('-', ""),
                    Err(_) => pieces[at].to_uppercase(),
                }
            }
        }
        Some(pieces.concat()).filter(|it| it.len() <= MAX_LENGTH)
    }

    /// A name for a keyword argument that a function collects.
    pub(super) fn keyword(&mut self, wanted: &Wanted) -> String {
        let lexicon = self.lexicon_for(wanted);
        let word = self.term(&lexicon.near).filter(|it| python::is_identifier(it));
        word.unwrap_or_else(|| self.dice.pick(&DRAWS.words).cloned().unwrap_or_default())
    }
}

/// Its runs of letters, its runs of digits, and each other character.
pub(super) fn pieces(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.chars().collect();
    let go_together =
        |a: &char, b: &char| (a.is_alphabetic() && b.is_alphabetic()) || (a.is_numeric() && b.is_numeric());
    letters.chunk_by(go_together).map(String::from_iter).collect()
}
