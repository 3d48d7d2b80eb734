//! The blocks of Markdown, with those of MkDocs and MyST.
//!
//! Each dialect has containers of its own, whose bodies CommonMark takes for quoted text. So fences are found here, at
//! any depth and whatever holds them, and the parser is left only the blocks that have no fence.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::lines::{depth, is_blank, outdented};
use super::marks::Mark;
use super::{Block, rst};
use crate::snippet::pattern;
use crate::snippet::repairs::unescaped;
use crate::snippet::scan::columns;

const TAB: usize = 4;

static FENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^((?:[ \t]*>)*)((?:[ \t]|[-*+:][ \t]|\d+[.)][ \t])*)(?:(`{3,})([^`]*)|(~{3,}|:{3,})(.*))$")
});
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\{([\w:-]+)\}(.*)"));
/// `!!! note`, `???+ example` and `=== "Tab"`.
static ADMONITION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^\s*(?:!!!|\?\?\?\+?|===[!+]*) +[\w"]"#));
static PREFORMATTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?ms)^\s*(<pre\b[^>]*>(?:\s*<code\b[^>]*>)?)(.*?)(?:</code>\s*)?</pre>"));

struct Fence<'a> {
    /// How many block quotes it is in, and its column inside the last.
    quotes: usize,
    column: usize,
    marker: &'a str,
    info: &'a str,
}

/// What a fence opens.
enum Body {
    Code(Mark),
    Directive(Mark),
    Rst,
    Markdown,
}

/// In order.
pub fn blocks(text: &str) -> Vec<Block> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut blocks, mut prose) = (Vec::new(), vec![""; lines.len()]);
    let (mut containers, mut next) = (Vec::<Fence>::new(), 0);
    while let Some(&line) = lines.get(next) {
        next += 1;
        if line.trim_start().starts_with("<!--") {
            next += lines[next - 1..].iter().take_while(|line| !line.contains("-->")).count();
            continue;
        }
        let Some(fence) = Fence::on(line) else {
            prose[next - 1] = line;
            continue;
        };
        if containers.pop_if(|open| fence.closes(open)).is_some() {
            continue;
        }
        let first = next as u32 + 1;
        match fence.body() {
            Body::Code(mark) => blocks.push(Block::new(first, fence.take_body(&lines, &mut next), mark)),
            Body::Directive(mark) => {
                blocks.push(Block::new(first, fence.take_body(&lines, &mut next), mark).without_options());
            }
            Body::Rst => blocks.extend(rst::blocks(&fence.take_body(&lines, &mut next), first)),
            Body::Markdown => containers.push(fence),
        }
    }
    let prose = without_admonitions(&prose);
    blocks.extend(indented(&prose).into_iter().chain(preformatted(&prose)));
    blocks.sort_by_key(|block| block.line);
    blocks
}

impl<'a> Fence<'a> {
    fn on(line: &'a str) -> Option<Self> {
        let (_, [quotes, margin, marker, info]) = FENCE.captures(line)?.extract();
        let margin = margin.strip_prefix(' ').filter(|_| !quotes.is_empty()).unwrap_or(margin);
        Some(Self { quotes: quotes.matches('>').count(), column: columns(margin, TAB), marker, info: info.trim() })
    }

    /// One that is much further in is part of the code, as in a docstring.
    fn closes(&self, open: &Self) -> bool {
        self.info.is_empty() && self.marker.starts_with(open.marker) && self.column < open.column + TAB
    }

    fn body(&self) -> Body {
        let language = Mark::of_language(self.info);
        match DIRECTIVE.captures(self.info).map(|found| found.extract().1) {
            Some(["eval-rst", _]) => Body::Rst,
            Some([name, argument]) if let Some(mark) = Mark::of_directive(name, argument) => Body::Directive(mark),
            // Quarto's `{python}`, and `:::python`.
            _ if language == Mark::Python && !self.info.starts_with("{py:") && !self.is_reference() => {
                Body::Code(language)
            }
            None if !self.marker.starts_with(':') => Body::Code(language),
            _ => Body::Markdown,
        }
    }

    /// `::: numpy.linalg` stands for the documentation of that module.
    fn is_reference(&self) -> bool {
        self.marker.starts_with(':') && self.info.contains(['.', '_'])
    }

    /// The lines from `next` to the closing fence, or to the end of what holds this one. Moves `next` past them.
    fn take_body(&self, lines: &[&str], next: &mut usize) -> String {
        let mut body = String::new();
        while let Some(&line) = lines.get(*next) {
            let is_last = Fence::on(line).is_some_and(|it| it.quotes == self.quotes && it.closes(self));
            let is_inside = |it: &&str| is_last || is_blank(it) || depth(it, TAB) + TAB > self.column;
            let Some(line) = unquoted(line, self.quotes).filter(is_inside) else { break };
            *next += 1;
            if is_last {
                break;
            }
            body.extend([&outdented(line, self.column, TAB), "\n"]);
        }
        body
    }
}

fn unquoted(line: &str, quotes: usize) -> Option<&str> {
    (0..quotes).try_fold(line, |line, _| {
        let rest = line.trim_start().strip_prefix('>')?;
        Some(rest.strip_prefix(' ').unwrap_or(rest))
    })
}

/// With the body of each at the margin, so that only code is left indented.
fn without_admonitions(lines: &[&str]) -> String {
    let (mut text, mut bodies) = (String::new(), Vec::new());
    for line in lines {
        while bodies.pop_if(|column| !is_blank(line) && depth(line, TAB) < *column).is_some() {}
        if ADMONITION.is_match(line) {
            bodies.push(depth(line, TAB) + TAB);
        } else {
            text += &outdented(line, bodies.last().copied().unwrap_or(0), TAB);
        }
        text.push('\n');
    }
    text
}

/// Gives the line of each offset, for offsets in order.
fn line_counter(text: &str) -> impl FnMut(usize) -> u32 {
    let (mut line, mut counted) = (1, 0);
    move |offset| {
        line += text.get(counted..offset).unwrap_or_default().matches('\n').count() as u32;
        counted = counted.max(offset);
        line
    }
}

fn indented(prose: &str) -> Vec<Block> {
    let (mut blocks, mut line_at, mut is_in_code) = (Vec::new(), line_counter(prose), false);
    for (event, bytes) in Parser::new(prose).into_offset_iter() {
        match (event, blocks.last_mut()) {
            (Event::Start(Tag::CodeBlock(_)), _) => {
                blocks.push(Block::new(line_at(bytes.start), String::new(), Mark::Absent));
                is_in_code = true;
            }
            (Event::Text(text), Some(block)) if is_in_code => block.text += &text,
            (Event::End(TagEnd::CodeBlock), _) => is_in_code = false,
            _ => {}
        }
    }
    blocks
}

fn preformatted(prose: &str) -> impl Iterator<Item = Block> {
    let mut line_at = line_counter(prose);
    PREFORMATTED.captures_iter(prose).filter_map(move |found| {
        let mark = if found[1].contains("python") { Mark::Python } else { Mark::Quotation };
        let code = found.get(2)?;
        Some(Block::new(line_at(code.start()), unescaped(code.as_str()), mark))
    })
}
