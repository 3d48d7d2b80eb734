//! What the user asks of a search.

use std::collections::BTreeSet;

use crate::context::{Context, Item, Origin, RECEIVER, Section};
use crate::limits::Limits;
use crate::schema::Stage;
use crate::supervision::{Progress, Workers};

#[derive(Clone, Debug)]
pub struct Settings {
    pub seed: u64,
    /// How many runs a policy may spend on one snippet. A slow run counts as several.
    pub max_runs: u32,
    /// How much fuel all its runs may burn together.
    pub max_fuel: u64,
    /// Whether a driver may call what the snippet only defines.
    pub driver: bool,
    /// The agents after this one do not run.
    pub last_stage: Stage,
    pub given: Given,
    pub limits: Limits,
    /// Whether to keep a record of every turn.
    pub trajectory: bool,
    pub progress: Progress,
    pub workers: Workers,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            max_runs: 600,
            max_fuel: 25_000_000_000,
            driver: true,
            last_stage: Stage::Evolution,
            given: Given::default(),
            limits: Limits::default(),
            trajectory: false,
            progress: Progress::default(),
            workers: Workers::default(),
        }
    }
}

/// What the user fixes, and the search must keep.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Given {
    /// Python that ends every prefix, just as it was typed. It is no part of a context, so nothing can shrink, vary or
    /// override it.
    pub code: String,
    /// The variables that the code binds. One that it only fills, as in `self.limit = 0`, is still to be supplied.
    pub names: BTreeSet<String>,
    /// The code in two parts: what needs no `self` that it does not bind itself, and the rest.
    plain: String,
    on_self: String,
    /// The paths of the files that the runner supplies.
    pub files: Vec<String>,
}

impl Given {
    pub fn new(code: &str, files: Vec<String>) -> Self {
        let parsed = Context::parse(code, "", Origin::Given);
        let names: BTreeSet<String> = parsed.items().flat_map(|(_, item)| item.binds()).map(str::to_owned).collect();
        let needs_self = |item: &Item| !names.contains("self") && item.reads().any(|name| name == "self");
        let part =
            |wanted| parsed.filter_map(|_, it| (needs_self(it) == wanted).then(|| it.clone())).prefix().to_owned();
        Self { code: code.to_owned(), plain: part(false), on_self: part(true), names, files }
    }

    /// Whether it sets a member of a `self` that the search supplies.
    pub fn fills_self(&self) -> bool {
        !self.on_self.is_empty()
    }

    /// The whole prefix that runs for a context.
    pub fn after(&self, context: &Context) -> String {
        let code = if self.is_for_a_driver(context) { &self.plain } else { &self.code };
        match code.trim_end() {
            "" => context.prefix().to_owned(),
            code => format!("{}{code}\n", context.prefix()),
        }
    }

    /// The whole driver. The instance that it makes is `self` to the code, just before each call on that instance.
    pub fn driver(&self, context: &Context) -> String {
        if !self.is_for_a_driver(context) {
            return context.driver().to_owned();
        }
        let statements = context.items().filter(|(section, _)| *section == Section::Driver).map(|(_, item)| {
            let statement = Context::new(Vec::new(), vec![item.clone()]).driver().to_owned();
            if is_a_call_on_self(item) { format!("self = {RECEIVER}\n{}{statement}", self.on_self) } else { statement }
        });
        statements.collect()
    }

    /// Whether all of the code runs with this context.
    pub fn is_applied(&self, context: &Context) -> bool {
        !self.is_for_a_driver(context) || context.items().any(|(_, item)| is_a_call_on_self(item))
    }

    /// A method's body has its `self` from the prefix. A whole method has none until a driver makes one.
    fn is_for_a_driver(&self, context: &Context) -> bool {
        self.fills_self() && !context.items().any(|(_, item)| item.binds().contains(&"self"))
    }
}

fn is_a_call_on_self(item: &Item) -> bool {
    !matches!(item, Item::Bind { .. }) && item.reads().any(|name| name == RECEIVER)
}
