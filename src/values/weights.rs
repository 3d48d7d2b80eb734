//! Every number that decides which kind of value a place gets.
//!
//! A kind's score is its source's prior plus the evidence for it, and the highest wins. As a scale: under 1 breaks a
//! tie, a name is worth 3, a use that hints is worth 4, and one that demands is worth 8.

use super::kind::Kind;

/// How likely each builtin kind is when nothing speaks for it.
pub const BUILTINS: [(Kind, f64); 12] = [
    (Kind::Str, 1.0),
    (Kind::List, 0.95),
    (Kind::Int, 0.9),
    (Kind::Dict, 0.85),
    (Kind::Set, 0.7),
    (Kind::Bytes, 0.6),
    (Kind::Iterator, 0.55),
    (Kind::Tuple, 0.4),
    (Kind::Float, 0.3),
    (Kind::Bool, 0.2),
    (Kind::DefaultDict, 0.1),
    (Kind::None, -2.0),
];

/// A builtin or a sample is offered only above this score.
pub const THRESHOLD: f64 = 0.0;

/// What the project itself passes comes before all else.
pub const FOUND: f64 = 1000.0;

/// The priors of the members of a declared union.
pub mod declared {
    /// `x.upper()`, for the `str` of `int | str`.
    pub const BEARS_USES: f64 = 100.0;
    /// Anything but `None`, and what a type only tolerates.
    pub const USUAL: f64 = 1.0;
}

/// The priors of an instance of a class in sight, where none is declared.
pub mod instance {
    /// `isinstance(x, Order)`
    pub const ASKED_FOR: f64 = 50.0;
    /// `x == Size.LARGE`
    pub const COMPARED: f64 = 12.0;
    /// `x.total`, where `Order` has that. It comes after any builtin that fits, and before a stand-in.
    pub const HAS_THE_ATTRIBUTES: f64 = 0.52;
}

/// The priors of real objects.
pub mod sample {
    /// Under the threshold, so that no `datetime` is offered for no reason.
    pub const USUAL: f64 = -1.0;
    /// `x.strftime`
    pub const TELLING_ATTRIBUTE: f64 = 4.0;
    /// `self.assertIn(a, b)`. It is above a made-up function, which would check nothing.
    pub const ASSERTION: f64 = 6.0;
}

/// The priors of made-up things.
pub mod stand_in {
    /// After the commoner builtins that fit.
    pub const OBJECT: f64 = 0.5;
    /// `except x`, `await x`: nothing else will do.
    pub const ONLY_CHOICE: f64 = 20.0;
    /// `Order(1).total`
    pub const CAPITALISED_CLASS: f64 = 5.0;
    /// `Count(1) + 1`, which is more likely a function.
    pub const DOUBTFUL_CLASS: f64 = 0.1;
    /// `x()`
    pub const CALLED_FUNCTION: f64 = 4.0;
    /// `register(x)`
    pub const UNCALLED_FUNCTION: f64 = 0.0;
    /// `with x:`
    pub const MANAGER: f64 = 3.0;
}

/// The parts of the prior of an array, a Series or a DataFrame, in code that uses a library for them.
pub mod array {
    /// `self`, `x.y`, `f()`
    pub const NOT_A_VARIABLE: f64 = 0.05;
    /// `x`: the likelier of an array and a DataFrame.
    pub const VARIABLE: f64 = 1.7;
    /// `x` as an array, where pandas is used too.
    pub const VARIABLE_AMONG_FRAMES: f64 = 1.4;
    pub const VARIABLE_AS_SERIES: f64 = 1.3;
    /// `prices`, but not `price_list`
    pub const PLURAL_NAME: f64 = 2.6;
    /// `x[0]`, `x * 2`
    pub const INDEXED_OR_COMPUTED_WITH: f64 = 0.7;
    /// `df`
    pub const NAME: f64 = 5.0;
    /// `print("Original array:", x)`
    pub const LABEL: f64 = 2.0;
    /// `x.reshape`
    pub const OWN_MEMBER: f64 = 4.0;
    /// `x.customer`, which could be a column.
    pub const OTHER_MEMBER: f64 = -1.5;
    /// `x.tolist`, against a DataFrame.
    pub const MEMBER_OF_SERIES_ONLY: f64 = -9.0;
    /// `x[0, 1]` for an array, and `x[['a', 'b']]` for a DataFrame.
    pub const SEVERAL_KEYS: f64 = 5.0;
    /// `x['a']` for a DataFrame, and `x[x > 0]` for any.
    pub const LABEL_OR_MASK_KEY: f64 = 4.0;
}

/// What speaks for a type, whichever source has a value of it. Of two equal weights for one kind, only one counts.
pub mod evidence {
    /// `url`
    pub const NAME: f64 = 3.0;
    /// `urls`: a list.
    pub const PLURAL_NAME: f64 = 2.5;
    /// `x`: a number.
    pub const WEAK_NAME: f64 = 0.3;
    /// `self`: an object.
    pub const RECEIVER_NAME: f64 = 10.0;

    /// `import x`: an object.
    pub const IMPORTED: f64 = 30.0;
    /// `f()` as a statement: `None`.
    pub const DISCARDED: f64 = 10.0;
    /// `range(x)`, `raise x`, `json.load(x)`
    pub const NEEDED: f64 = 8.0;
    /// `math.sqrt(x)`: an `int` will do too.
    pub const INT_FOR_FLOAT: f64 = 7.0;
    /// `x == 'a'`, `x: int`, `f(**x)`, `x.decode()`, `x + 1`
    pub const IMPLIED: f64 = 4.0;
    /// `if x:`, and nothing else: a `bool`.
    pub const ONLY_TESTED: f64 = 3.4;
    /// `a, b = x`: a tuple.
    pub const UNPACKED: f64 = 3.2;
    /// `x[name]`: a dictionary.
    pub const KEYED_BY_NO_NUMBER: f64 = 2.0;
    /// `x < y`, `items[x]`: an `int`.
    pub const ORDERED_OR_INDEX: f64 = 1.4;
    /// `abs(x)`: an `int`.
    pub const CONVERTED: f64 = 1.0;
    /// `len(x)`, `y in x`, `for y in x`: a list.
    pub const CONTAINER: f64 = 0.5;

    /// `today + x`: a `timedelta`, just before another date.
    pub const ADDED_TO_DATE: f64 = 4.5;
    /// `x * np.eye(3)`: another array.
    pub const WITH_ARRAY: f64 = 3.0;
    /// `x * y`: an `int`.
    pub const ARITHMETIC: f64 = 2.0;
    /// `x + name`: what the other's name suggests.
    pub const ADDED_TO_NAMED: f64 = 1.0;
    /// `x + y`, or the result of any operator: an `int`.
    pub const PERHAPS_ARITHMETIC: f64 = 0.6;
    /// The share of the evidence about `x + y` that counts for `x`.
    pub const SHARE_OF_SUM: f64 = 0.5;

    /// A goal of being above or below a number: an `int`.
    pub const BOUNDED: f64 = 5.0;
    /// A goal of being, or not being, a constant: its type.
    pub const COMPARED: f64 = 1.0;
}

/// How often a random draw goes each way.
pub mod draw {
    /// A usual number; one on or beside a constant of the code's; one at an edge; a product of two constants.
    pub const NUMBERS: [f64; 4] = [0.45, 0.33, 0.17, 0.05];
    /// A word or a match that goes with the name; what the name suggests; any word of the code's; a text that the
    /// code took or gave before; one at an edge; several joined.
    pub const TEXTS: [f64; 6] = [0.28, 0.17, 0.14, 0.14, 0.12, 0.15];
    /// What is joined: a plain word, a number, a word of the code's, what the name suggests.
    pub const ATOMS: [f64; 4] = [0.3, 0.33, 0.3, 0.07];
    /// In the order of `varied_text`.
    pub const TEXT_CHANGES: [f64; 11] = [2.0, 1.0, 1.0, 1.5, 0.7, 0.7, 2.0, 1.2, 0.5, 1.0, 1.2];
    /// `10**40`, `float('nan')`
    pub const EXTREME: f64 = 0.015;
    /// That a call has the arguments of one in the project, where there is one.
    pub const EXAMPLE: f64 = 0.4;
    /// That a constructor is given its first argument, though that has a default.
    pub const SUBJECT: f64 = 0.6;
    /// That an instance is one that has been made before.
    pub const KEPT_INSTANCE: f64 = 0.55;
    /// That something is done to a receiver before the call.
    pub const STEP: f64 = 0.2;
    /// That a variation draws a value afresh, and does not change a part of it.
    pub const REDRAW: f64 = 0.3;
}

/// How far a drawn value is from what a person would write. Of two calls that do the same, the plainer is kept.
pub mod oddity {
    /// The project itself has it.
    pub const FOUND: u32 = 0;
    pub const USUAL: u32 = 1;
    /// `0`, `''`, or a number that was varied.
    pub const EDGE: u32 = 2;
    /// `'apple'`, for want of anything better.
    pub const FILLER: u32 = 2;
    /// A text that was meant for something else.
    pub const BORROWED: u32 = 3;
    /// `'apple=5'`, or a text that was varied.
    pub const COMPOSED: u32 = 3;
    /// A text counts once more for each so many bytes.
    pub const TEXT_LENGTH: usize = 12;
    /// `''`, `'\n'`, or `style='style'`, beyond what it has as any text.
    pub const BLANK: u32 = 2;
    /// `10**40`
    pub const HUGE: u32 = 5;
    /// `None`, beyond what a usual value has.
    pub const NONE: u32 = 2;
    /// A collection with no item, and with one. They hide what a loop does.
    pub const FEW_ITEMS: [u32; 2] = [9, 4];
    /// `Text()`
    pub const HOLLOW: u32 = 5;
    /// `date.today()`
    pub const VARIES: u32 = 8;
    /// Nothing speaks for its type.
    pub const GUESSED_TYPE: u32 = 3;
    /// A method that is called first.
    pub const STEP: u32 = 3;
    /// `_Parser()`
    pub const PRIVATE: u32 = 12;
    /// A lambda, or a made-up subclass.
    pub const STAND_IN: u32 = 4;
    /// An instance that is odder is not drawn again.
    pub const MOST_TO_KEEP: u32 = 30;
}
