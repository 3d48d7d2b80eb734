//! A line of a report, in which partex's words are kept apart from what came from the user or the code.

#[derive(Clone, Default, PartialEq)]
pub struct Phrase(pub Vec<Span>);

#[derive(Clone, PartialEq)]
pub enum Span {
    /// Our own words, and nothing else.
    Words(String),
    /// A name, a path, a value or a message. It may hold anything.
    Quoted(String),
}

impl Phrase {
    pub fn of(words: impl Into<String>) -> Self {
        Self::default().words(words)
    }

    pub fn quoting(text: impl Into<String>) -> Self {
        Self::default().quoted(text)
    }

    /// The first `most`, and how many more there are.
    pub fn list(items: impl ExactSizeIterator<Item = Self>, most: usize) -> Self {
        let more = items.len().saturating_sub(most);
        let list = items.take(most).reduce(|list, item| list.words(", ").then(item)).unwrap_or_default();
        if more > 0 { list.words(format!(" and {more} more")) } else { list }
    }

    pub fn words(mut self, words: impl Into<String>) -> Self {
        self.0.push(Span::Words(words.into()));
        self
    }

    pub fn quoted(mut self, text: impl Into<String>) -> Self {
        self.0.push(Span::Quoted(text.into()));
        self
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|(Span::Words(text) | Span::Quoted(text))| text.as_str()).collect()
    }
}
