//! The open ends outside the snippet's variables: its files, its input, its arguments and its environment.

use super::end::Link;
use super::{OpenEnd, OpenEnds, Rest, Shape, Text};
use crate::analysis::{Operand, Root, Use};
use crate::context::Slot;
use crate::python::Literal;
use crate::values::files::entered;
use crate::values::{Kind, ValueSpec};

impl OpenEnds {
    /// A file whose name the snippet does not spell out is taken for one whose path it computes.
    pub fn file(&self, name: &str) -> OpenEnd {
        let path = Operand::Literal(name.into());
        let named = self.rooted(|root| matches!(root, Root::File { path: own, .. } if *own == path));
        let computed =
            || self.rooted(|it| matches!(it, Root::File { path, .. } if !matches!(path, Operand::Literal(_))));
        let file = if named.is_empty() { computed() } else { named };
        let shape = match file.through(&["open"]) {
            handle if name.ends_with(".json") && handle.is_opaque() => handle.as_json(Kind::Str),
            handle => handle.stream_shape(),
        };
        OpenEnd::new(&file, Root::File { path, line: 0 }, Vec::new(), shape)
    }

    pub fn stdin(&self) -> OpenEnd {
        let (typed, stream) = (self.rooted(|it| *it == Root::Input).called(), self.rooted(|it| *it == Root::Stdin));
        let lines: Vec<Text> = typed.keyed().iter().map(|(_, line)| line.text_shape()).collect();
        // Any guard before a prompt may be that of a loop.
        let last = typed.ids.iter().map(|&id| self.facts().places[id].line).max();
        let is_open = self.facts().guards.iter().any(|guard| Some(guard.line) <= last);
        let shape = if lines.is_empty() { stream.stream_shape() } else { Shape::Lines { lines, is_open } };
        OpenEnd::new(&typed.and(&stream), Root::Stdin, Vec::new(), shape)
    }

    pub fn arguments(&self) -> OpenEnd {
        let all = self.rooted(|root| *root == Root::Argv);
        let items = all.positions(2).iter().skip(1).map(|it| Shape::Text(it.text_shape())).collect();
        OpenEnd::new(&all, Root::Argv, Vec::new(), Shape::Sequence { kind: Kind::List, items, is_open: true })
    }

    pub fn variable(&self, name: &Literal) -> OpenEnd {
        let all = self.rooted(|root| *root == Root::Environ);
        let own =
            all.lookups().into_iter().filter(|(key, _)| *key == name).fold(all.none(), |own, (_, it)| own.and(&it));
        OpenEnd::new(&own, Root::Environ, vec![Link::Key(name.clone())], Shape::Text(own.text_shape()))
    }

    /// The end that a slot fills, if it is a part of the world. A parser's options are no free text.
    pub(super) fn of_the_world(&self, Slot { path, .. }: &Slot) -> Option<OpenEnd> {
        let between = |start, end| Literal::parse(path.strip_prefix(start)?.strip_suffix(end)?);
        match path.as_str() {
            "sys.stdin" => Some(self.stdin()),
            "sys.argv[1:]" => self.rooted(|root| *root == Root::CommandLine).is_empty().then(|| self.arguments()),
            _ if let Some(name) = between("os.environ[", "]") => Some(self.variable(&name)),
            _ => Some(self.file(&between("open(", ").read()")?.text()?)),
        }
    }

    fn rooted(&self, is_wanted: impl Fn(&Root) -> bool) -> ValueSpec<'_> {
        let roots = self.plan.facts.places.roots().filter(|(_, root)| is_wanted(root));
        ValueSpec::new(&self.plan, roots.map(|(id, _)| id).collect())
    }
}

impl ValueSpec<'_> {
    /// Of what an open file holds.
    fn stream_shape(&self) -> Shape {
        let handle = entered(self);
        let whole = handle.results(&["read"]).as_text();
        let json = handle.through(&["json.load"]).and(&whole.through(&["json.loads"]));
        if !json.is_empty() {
            return json.as_json(Kind::Str);
        }
        let (rows, records) = (handle.through(&["csv.reader"]), handle.through(&["csv.DictReader"]));
        let columns = records.any_element().fields();
        let delimiter =
            rows.uses().chain(records.uses()).find_map(|it| if let Use::Separated(it) = it { Some(it) } else { None });
        let separator = delimiter.map_or(",", String::as_str).to_owned();
        let lines = handle.clone().and(&handle.results(&["readlines"])).and(&whole.results(&["splitlines"]));
        let line = lines.any_element().and(&lines.items()).and(&handle.results(&["readline"]));
        let lines = match () {
            _ if !columns.is_empty() => {
                let header: Vec<String> = columns.keys().filter_map(|name| name.text()).collect();
                let parts = columns.values().map(Self::text_shape).collect();
                vec![Text::Fixed(header.join(&separator)), Text::Joined { separator, parts, rest: Rest::Nothing }]
            }
            _ if !rows.is_empty() => vec![rows.any_element().joined_by(separator)],
            _ => vec![line.text_shape()],
        };
        Shape::Lines { lines, is_open: true }
    }
}
