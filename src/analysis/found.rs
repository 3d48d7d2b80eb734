//! What the project says about the parameters of the calls that a driver can make.

use std::rc::Rc;

use super::declarations::{Example, Function, Term};
use super::{EntryPoint, EntryPointId, Facts, PlaceId, Root, Step};
use crate::types::Type;

/// It is read when it is first asked for, since that may take a search of the project.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// The calls in doctests, in tests and elsewhere.
    pub examples: Rc<[Example]>,
    function: Option<Rc<Function>>,
}

impl Facts {
    pub fn found<'a>(&self, entry_point: &'a EntryPoint) -> &'a Found {
        entry_point.found.get_or_init(|| {
            let declarations = &self.declarations;
            if let Some(class) = declarations.class(&Type::Named(entry_point.path.as_str().into())) {
                let constructor = declarations.constructor(&class);
                return Found {
                    examples: declarations.examples_of_maker(&constructor),
                    function: constructor.function,
                };
            }
            let function = declarations.own_functions().into_iter().find(|it| it.lines == entry_point.lines);
            Found { examples: function.as_ref().map(|it| declarations.examples(it)).unwrap_or_default(), function }
        })
    }

    /// The text of each argument that the project passes for this place, if it is a parameter.
    pub fn found_arguments(&self, id: PlaceId) -> impl Iterator<Item = &str> {
        self.parameter(id).into_iter().flat_map(|(entry_point, name)| {
            let arguments = self.found(&self.entry_points[entry_point]).examples.iter().flat_map(|it| &it.0);
            arguments.filter(move |(own, _)| own == name).map(|(_, data)| data.as_str())
        })
    }

    /// The patterns and the constants that a parameter meets in the tables and the functions that it is handed to.
    pub fn found_terms(&self, id: PlaceId) -> Vec<Term> {
        let Some((entry_point, name)) = self.parameter(id) else { return Vec::new() };
        let Some(function) = &self.found(&self.entry_points[entry_point]).function else { return Vec::new() };
        let vocabulary = self.declarations.vocabulary(function);
        let met = vocabulary.words.iter().filter(|word| word.beside.iter().any(|it| it == name));
        met.filter(|word| word.distance > 0 || matches!(word.term, Term::Pattern(_)))
            .map(|it| it.term.clone())
            .collect()
    }

    fn parameter(&self, id: PlaceId) -> Option<(EntryPointId, &str)> {
        let Step::Root(Root::Argument { entry_point, name }) = &self.places[id].step else { return None };
        self.entry_points.get(*entry_point).map(|_| (*entry_point, name.as_str()))
    }
}
