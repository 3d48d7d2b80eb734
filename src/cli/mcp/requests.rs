//! What a client may ask for. The comments on the fields are what it reads of them.

use std::collections::BTreeMap;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::schema::When;

pub enum Request {
    Run(Run),
    Exec(Exec),
    Diff(Diff),
    Replay(Replay),
    Check(Check),
    Tests(Tests),
    Inspect(Inspect),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// Python: a snippet, a function body or a whole file.
    pub code: String,
    /// A function or class to select from it, such as `Cart.add`.
    pub name: Option<String>,
    /// The lines to select from it, such as `10-25`.
    pub lines: Option<String>,
    /// Python that fixes values which the search must keep, such as `limit = 0`.
    pub given: Option<String>,
    /// Reply with the whole result, not its summary.
    #[serde(default)]
    pub full: bool,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exec {
    /// A complete Python program.
    pub code: String,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Diff {
    /// The Python before the change.
    pub old: String,
    /// The Python after it.
    pub new: String,
    /// A function or class to select from both, such as `Cart.add`.
    pub name: Option<String>,
    /// The lines to select from the old code, such as `10-25`.
    pub old_lines: Option<String>,
    /// The lines to select from the new code.
    pub new_lines: Option<String>,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replay {
    /// The `result_id` of an earlier `run` on this server.
    pub result_id: Option<String>,
    /// In place of that, a whole result: what `run` gives with `full`, or `partex run --json` prints.
    pub result: Option<JsonObject>,
    /// The edited Python to hold to that result. Without it, the saved code runs again.
    pub code: Option<String>,
    /// A function or class to select from the edited code.
    pub name: Option<String>,
    /// The lines to select from the edited code.
    pub lines: Option<String>,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// A file or a folder in the server's project, such as `shop/cart.py`.
    pub path: Option<String>,
    /// In place of that, a module's Python.
    pub code: Option<String>,
    /// The only function or class to check, such as `Cart.add`.
    pub name: Option<String>,
    /// Also report the crashes that the code may not be to blame for.
    #[serde(default)]
    pub all: bool,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tests {
    /// A file in the server's project, such as `shop/cart.py`.
    pub path: Option<String>,
    /// In place of that, a module's Python.
    pub code: Option<String>,
    /// The name by which the tests import that `code`, such as `shop.cart`.
    pub module: Option<String>,
    /// The only function or class to test, such as `Cart.add`.
    pub name: Option<String>,
    #[serde(default)]
    pub budget: Budget,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Inspect {
    /// A wheel, an sdist, a zip file or a folder in the server's project.
    pub path: Option<String>,
    /// In place of that, a package's texts by their paths, such as `setup.py` and `demo/__init__.py`.
    pub files: Option<BTreeMap<String, String>>,
    /// The stages to look at, if not all.
    #[serde(default)]
    pub when: Vec<When>,
    #[serde(default)]
    pub budget: Budget,
}

/// What the call may spend. The server's own limits are the defaults, and cap each.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Budget {
    /// Runs that a search may make.
    pub max_runs: Option<u32>,
    /// The work of one run, in about one unit for each WebAssembly instruction.
    pub fuel: Option<u64>,
    /// The MiB that one run may allocate.
    pub memory: Option<u32>,
    /// The wall time of the whole call.
    pub seconds: Option<f64>,
}

impl Request {
    /// `None` if there is no such tool.
    pub fn parse(tool: &str, arguments: Value) -> Option<serde_json::Result<Self>> {
        Some(match tool {
            "run" => serde_json::from_value(arguments).map(Self::Run),
            "exec" => serde_json::from_value(arguments).map(Self::Exec),
            "diff" => serde_json::from_value(arguments).map(Self::Diff),
            "replay" => serde_json::from_value(arguments).map(Self::Replay),
            "check" => serde_json::from_value(arguments).map(Self::Check),
            "tests" => serde_json::from_value(arguments).map(Self::Tests),
            "inspect" => serde_json::from_value(arguments).map(Self::Inspect),
            _ => return None,
        })
    }

    pub fn budget(&self) -> Budget {
        let (Self::Run(Run { budget, .. })
        | Self::Exec(Exec { budget, .. })
        | Self::Diff(Diff { budget, .. })
        | Self::Replay(Replay { budget, .. })
        | Self::Check(Check { budget, .. })
        | Self::Tests(Tests { budget, .. })
        | Self::Inspect(Inspect { budget, .. })) = self;
        *budget
    }
}

pub fn catalogue() -> Vec<Tool> {
    fn tool<T: JsonSchema + 'static>(name: &'static str, description: &'static str) -> Tool {
        let harmless = ToolAnnotations::new().read_only(true).open_world(false);
        Tool::new(name, description, JsonObject::new()).with_input_schema::<T>().with_annotations(harmless)
    }
    vec![
        tool::<Run>(
            "run",
            "Run incomplete Python. Writes the values, files and stand-ins that it lacks, and reports what it returned, \
             printed, raised and tried to do, and why any line did not run.",
        ),
        tool::<Exec>("exec", "Run a complete Python program once in the sandbox, adding nothing."),
        tool::<Diff>(
            "diff",
            "Look for inputs on which two versions of some Python behave differently. Needs no project environment. \
             `no_difference_found` means that every changed line ran and none showed one; it is no proof.",
        ),
        tool::<Replay>(
            "replay",
            "Use an earlier `run` as a frozen test: run its prefixes unchanged on edited code, and report what is the \
             same, what now fails and what now passes.",
        ),
        tool::<Check>(
            "check",
            "Find the crashes that functions bring on themselves. Each finding has a call that raises, and the reason \
             why its input is fair.",
        ),
        tool::<Tests>(
            "tests",
            "Write pytest tests for one module, which assert what its functions do now. Gives the text of the file, for \
             you to save.",
        ),
        tool::<Inspect>(
            "inspect",
            "Show what an untrusted package would do at install, at start-up, on import and when called: commands, \
             hosts and files. To show nothing is no proof that it is harmless.",
        ),
    ]
}
