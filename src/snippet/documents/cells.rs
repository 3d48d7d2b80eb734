//! The magics that take a whole cell, and those that IPython lets a cell name without their `%`.

use std::path::Path;

use super::Block;
use super::marks::Mark;
use crate::python::Literal;
use crate::snippet::Snippet;
use crate::snippet::automagics::{automagic, shadowed_magics};

/// The cell magics under which a cell is still Python.
const PYTHON_CELLS: [&str; 6] = ["time", "timeit", "capture", "prun", "python", "python3"];
const FILE_CELLS: [&str; 2] = ["writefile", "file"];

/// Makes Python of each cell, or empties it. Gives the snippet with notes of that.
pub fn translate(blocks: &mut [Block], snippet: Snippet) -> Snippet {
    let code = blocks.iter().filter(|block| !block.text.trim_start().starts_with("%%"));
    let shadowed = Vec::from_iter(code.flat_map(|block| shadowed_magics(&block.text)));
    let (mut written, mut foreign) = (Vec::new(), Vec::new());
    for Block { line, text, mark, .. } in blocks {
        let (blank, cell) = text.split_at(text.len() - text.trim_start().len());
        let (header, body) = cell.split_once('\n').unwrap_or((cell, ""));
        let line = *line + blank.matches('\n').count() as u32;
        let magic = header.strip_prefix("%%").map(|it| it.split_once(char::is_whitespace).unwrap_or((it, "")));
        *text = match magic {
            Some((name, _)) if PYTHON_CELLS.contains(&name) => continue,
            Some((name, arguments)) if FILE_CELLS.contains(&name) => {
                written.push(line);
                format!("{blank}{}", writing(arguments, body))
            }
            Some(_) => {
                foreign.push(line);
                String::new()
            }
            None if *mark == Mark::Cell
                && lone_magic(cell).is_some_and(|it| !shadowed.iter().any(|name| name == it)) =>
            {
                format!("{blank}%{cell}")
            }
            None => continue,
        };
    }
    let snippet = snippet.noting_lines("made code that writes its file of the %%writefile on", &written);
    snippet.noting_lines("left out each cell under a magic for another language, from", &foreign)
}

/// `ls -l` and `cd /tmp` are valid Python, but not to IPython if they are all that a cell has.
fn lone_magic(cell: &str) -> Option<&str> {
    automagic(cell.trim()).filter(|_| !cell.trim().contains('\n'))
}

/// A statement on as many lines as the cell. So the file is there from that point on, wherever the code is run.
fn writing(arguments: &str, body: &str) -> String {
    let is_flag = |word: &&str| matches!(*word, "-a" | "--append");
    let mode = if arguments.split_whitespace().any(|it| is_flag(&it)) { 'a' } else { 'w' };
    let path = arguments.split_whitespace().filter(|it| !is_flag(it)).collect::<Vec<_>>().join(" ");
    let path = path.trim_matches(['"', '\'']);
    // The `!mkdir` that made its folder is left out.
    let folder = Path::new(path).parent().and_then(Path::to_str).filter(|it| !it.is_empty());
    let making = folder.map(|it| format!("__import__('os').makedirs({}, exist_ok=True); ", Literal::from(it)));
    let text = body.strip_suffix('\n').unwrap_or(body).replace('\\', r"\\").replace("'''", r"\'\'\'");
    let text = if body.is_empty() { "''".to_owned() } else { format!("'''\\\n{text}\\n'''") };
    format!("{}open({}, '{mode}', encoding='utf-8').write({text})", making.unwrap_or_default(), Literal::from(path))
}
