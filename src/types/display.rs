//! A type written as an annotation, with the names from `typing` left bare.

use std::fmt::{self, Display};

use super::{Generic, Signature, Type};

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unknown => out.write_str("Any"),
            Self::None => out.write_str("None"),
            Self::Iterable => out.write_str("Iterable"),
            Self::Iterator => out.write_str("Iterator"),
            Self::Callable => out.write_str("Callable"),
            Self::File => out.write_str("IO"),
            Self::FilePath => out.write_str("str | os.PathLike"),
            Self::Generic(generic) => generic.fmt(out),
            Self::TupleOf(item) => write!(out, "tuple[{item}, ...]"),
            Self::Union(members) => out.write_str(&joined(members, " | ")),
            Self::Literal(constants) => write!(out, "Literal[{}]", joined(constants, ", ")),
            Self::Function(signature) => signature.fmt(out),
            class => out.write_str(class.class_name().unwrap_or_default().trim_start_matches("typing.")),
        }
    }
}

impl Display for Generic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.arguments[..] {
            [] => write!(out, "{}[()]", self.origin),
            arguments => write!(out, "{}[{}]", self.origin, joined(arguments, ", ")),
        }
    }
}

impl Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.parameters {
            Some(parameters) => write!(out, "Callable[[{}], {}]", joined(parameters, ", "), self.result),
            None => write!(out, "Callable[..., {}]", self.result),
        }
    }
}

fn joined(parts: &[impl Display], separator: &str) -> String {
    parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}
