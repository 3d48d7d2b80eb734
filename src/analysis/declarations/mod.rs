//! What the code in sight declares: the snippet's, the project's and that of wheels.
//!
//! All of it is read from text, when it is first asked for. So it serves code that does not import, sees what stands
//! under `if TYPE_CHECKING:`, and costs a snippet without annotations nothing.

mod annotations;
mod classes;
mod examples;
mod functions;
mod makers;
mod modules;
mod strings;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

pub use annotations::real_class;
pub use classes::{Class, ClassKind, Field};
pub use examples::Example;
pub use functions::{Function, FunctionRole, Parameter};
pub use makers::Maker;
pub use modules::Address;
pub use vocabulary::{Term, Vocabulary, Word};

use super::AnalysisOptions;
use crate::python::{Installed, SourceFiles};
use examples::CallSites;
use modules::{Module, Target};

#[derive(Default)]
pub struct Declarations {
    source: String,
    /// The whole file, if the snippet is a selection from one.
    file: Option<Arc<str>>,
    /// The module of the project that the snippet is, and the package that its relative imports start from.
    home: Option<String>,
    package: Option<String>,
    libraries: Option<Arc<dyn SourceFiles>>,

    own: OnceCell<Rc<Module>>,
    modules: Memo<String, Option<Rc<Module>>>,
    located: Memo<(String, u32), Target>,
    classes: Memo<String, Option<Rc<Class>>>,
    functions: Memo<Address, Option<Rc<Function>>>,
    makers: Memo<String, Rc<[Maker]>>,
    call_sites: OnceCell<CallSites>,
    examples: Memo<Address, Rc<[Example]>>,
    vocabularies: Memo<(Address, u32), Rc<Vocabulary>>,
    /// What each name that contexts import stands for.
    imported: Memo<String, Address>,
}

impl Declarations {
    pub fn new(source: &str, installed: &Installed, options: &AnalysisOptions) -> Self {
        Self {
            source: source.to_owned(),
            file: options.file.clone(),
            home: options.module.clone(),
            package: installed.package.clone(),
            libraries: installed.sources.clone(),
            ..Self::default()
        }
    }
}

/// Answers that are worked out once. Working one out may ask for others.
struct Memo<K, V>(RefCell<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn get<Q>(&self, key: &Q, work_out: impl FnOnce() -> V) -> V
    where
        Q: ?Sized + Eq + Hash + ToOwned<Owned = K>,
        K: std::borrow::Borrow<Q>,
    {
        if let Some(known) = self.0.borrow().get(key) {
            return known.clone();
        }
        let answer = work_out();
        self.0.borrow_mut().insert(key.to_owned(), answer.clone());
        answer
    }
}
