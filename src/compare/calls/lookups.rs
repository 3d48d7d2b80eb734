//! `d.get(k)`, `d[k]` and `k in d`, which are three ways to ask a stand-in about one key.

use crate::trace::StandInCall;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Lookup<'a> {
    pub way: Way<'a>,
    /// What is asked, and the key.
    pub about: (&'a str, &'a str),
    answer: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way<'a> {
    Get { default: &'a str },
    Subscript,
    Search,
}

impl<'a> Lookup<'a> {
    pub fn of(call: &'a StandInCall) -> Option<Self> {
        let (key, way) = match (call.name(), &call.arguments[..]) {
            _ if !call.keywords.is_empty() => return None,
            ("get", [key]) => (key, Way::Get { default: "None" }),
            ("get", [key, default]) => (key, Way::Get { default }),
            ("__getitem__", [key]) => (key, Way::Subscript),
            ("__contains__", [key]) => (key, Way::Search),
            _ => return None,
        };
        Some(Self { way, about: (call.owner(), key), answer: call.answer.as_deref() })
    }

    /// Whether the two ask the same, but for the way. To give another default is to ask something else.
    pub fn rephrases(self, other: Self) -> bool {
        let are_both_gets = matches!((self.way, other.way), (Way::Get { .. }, Way::Get { .. }));
        self.about == other.about && (!are_both_gets || self.way == other.way)
    }

    /// Whether no mapping could have given both answers.
    pub fn contradicts(self, other: Self) -> bool {
        self.about == other.about
            && match (self.way, other.way) {
                (Way::Get { .. }, Way::Subscript) if other.answer.is_some() => self.answer != other.answer,
                (Way::Get { default }, Way::Subscript) => self.answer != Some(default),
                (Way::Get { default }, Way::Search) => other.is_absent() && self.answer != Some(default),
                (Way::Subscript, Way::Search) => other.is_absent() == self.answer.is_some(),
                _ => false,
            }
    }

    fn is_absent(self) -> bool {
        self.answer == Some("False")
    }
}
