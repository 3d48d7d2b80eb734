//! Turns text into tokens, such that only a chat template can write a control token.
//!
//! A snippet may well contain `<|im_end|>`. Escaping puts a break inside it, and the text on either side of a break is
//! tokenized apart, so the model reads every character and no control token.

use llama_cpp_2::token::LlamaToken;
use llama_cpp_2::token_type::LlamaTokenAttr;
use llama_cpp_2::vocab::LlamaVocab;

const BREAK: char = '\0';

/// Some tokenizers find words with `std::regex`, which recurses for each character and overflows the stack.
const LONGEST_WORD: usize = 256;

pub struct Tokenizer {
    /// How the control tokens are spelt.
    controls: Vec<String>,
    /// The tokens of one byte each. Most vocabularies have all 256, so that they can spell anything.
    pub bytes: Vec<LlamaToken>,
}

impl Tokenizer {
    pub fn new(vocabulary: &LlamaVocab) -> Self {
        let (mut controls, mut bytes) = (Vec::new(), Vec::new());
        for token in vocabulary.tokens() {
            let (piece, attributes) = (vocabulary.token_to_piece(token, true, None), vocabulary.attr(token));
            // Tokens that a model's maker added are either markup, such as `<think>`, or runs of spaces.
            let is_markup = attributes.contains(LlamaTokenAttr::UserDefined) && !piece.trim_ascii().is_empty();
            if is_markup || attributes.intersects(LlamaTokenAttr::Control | LlamaTokenAttr::Unknown) {
                controls.extend(String::from_utf8(piece).ok().filter(|text| !text.is_empty()));
            } else if piece.len() == 1 {
                bytes.push(token);
            }
        }
        Self { controls, bytes }
    }

    pub fn escape(&self, text: &str) -> String {
        let mut starts = vec![false; text.len()];
        for (start, _) in self.controls.iter().flat_map(|control| text.match_indices(control)) {
            starts[start] = true;
        }
        let mut escaped = String::with_capacity(text.len());
        let (mut word_length, mut in_space) = (0, false);
        for (index, character) in text.char_indices() {
            escaped.push(if character == BREAK { char::REPLACEMENT_CHARACTER } else { character });
            word_length = if character.is_whitespace() == in_space { word_length + 1 } else { 1 };
            in_space = character.is_whitespace();
            if starts[index] || word_length % LONGEST_WORD == 0 {
                escaped.push(BREAK);
            }
        }
        escaped
    }

    /// All of `text` must be escaped, or else a template's own.
    pub fn tokenize(&self, vocabulary: &LlamaVocab, text: &str) -> Vec<LlamaToken> {
        let mut tokens: Vec<_> =
            text.split(BREAK).flat_map(|part| vocabulary.tokenize(part.as_bytes(), false, true)).collect();
        // Some templates write this token themselves, and a second one makes a model worse.
        if vocabulary.should_add_bos() && tokens.first().is_some_and(|&first| first != vocabulary.bos()) {
            tokens.insert(0, vocabulary.bos());
        }
        tokens
    }
}
