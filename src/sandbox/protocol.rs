//! How the host and the harness talk. `guest/_partex/channel.py` is the other end.
//!
//! They use nothing but WASI calls on descriptors that cannot be closed, so the harness needs no C and suits any
//! build of CPython.

use std::sync::Arc;

use serde::Deserialize;

use super::effects::ReportedEffect;
use super::program::Extra;
use super::{GivenFiles, Job, Purpose};
use crate::schema::ThreadHazard;
use crate::trace::{
    CallDetail, CallReport, Exploration, Failure, Invalid, Mark, Observation, Phase, RecordedStep, SplitDriver,
};

/// Reading it gives the [`Request`]. Each write to it is one [`Event`].
pub const CHANNEL_FD: u32 = 1 << 29;

/// `fsync` on this descriptor or a higher one is a [`CounterHit`]: the cheapest way from Python to the host.
const FIRST_COUNTER_FD: u32 = 1 << 30;
const FIRST_CONDITION_FD: u32 = 3 << 29;

/// The Python that makes the harness read a message and carry it out, and the same for two.
pub const SERVE: &str = "serve()";
pub const SERVE_TWICE: &str = "serve(); serve()";

pub enum Request<'a> {
    Compile {
        source: &'a str,
        purpose: Purpose,
    },
    Run(&'a Job<'a>),
    CallEach {
        job: &'a Job<'a>,
        drivers: &'a [SplitDriver],
        detail: CallDetail,
    },
    Script {
        source: &'a str,
    },
    /// Answered with the contents of a `.pyc` file.
    Bytecode {
        source: &'a [u8],
    },
    /// Asked and answered in JSON.
    Introspection {
        questions: &'a str,
    },
}

impl Request<'_> {
    /// Of a job, this has the prefix and the snippet.
    pub fn first_message(&self) -> Vec<u8> {
        match *self {
            Self::Compile { source, purpose } => {
                let purpose = match purpose {
                    Purpose::Coverage => "coverage",
                    Purpose::Truths => "truths",
                    Purpose::Conditions => "conditions",
                    Purpose::Comparisons => "comparisons",
                    Purpose::Elsewhere => "elsewhere",
                    Purpose::Values => "values",
                    Purpose::Trace => "trace",
                };
                message(&[b"compile", source.as_bytes(), purpose.as_bytes()])
            }
            Self::Run(Job { program, prefix, .. }) | Self::CallEach { job: Job { program, prefix, .. }, .. } => {
                let wish = match program.extra {
                    Some(Extra::Behaviour) => "behaviour",
                    Some(Extra::Decoy) => "decoy",
                    Some(Extra::Figures) => "figures",
                    Some(Extra::Observations) => "observations",
                    Some(Extra::Raises) => "raises",
                    None => "",
                };
                message(&[b"begin", program.source.as_bytes(), &program.code, prefix.as_bytes(), wish.as_bytes()])
            }
            Self::Script { source } => message(&[b"script", source.as_bytes()]),
            Self::Bytecode { source } => message(&[b"bytecode", source]),
            Self::Introspection { questions } => message(&[b"introspect", questions.as_bytes()]),
        }
    }

    /// Only a job has one. It has the drivers, and ends the run.
    pub fn second_message(&self) -> Option<Vec<u8>> {
        match *self {
            Self::Run(job) => Some(message(&[b"drive", job.driver.as_bytes()])),
            Self::CallEach { drivers, detail, .. } => {
                let wish: &[u8] = match detail {
                    CallDetail::Ending => b"",
                    CallDetail::Digest => b"digest",
                    CallDetail::Account => b"describe",
                };
                let drivers = drivers.iter().flat_map(|it| [it.set_up.as_bytes(), it.last.as_bytes()]);
                Some(message(&Vec::from_iter([b"call_each", wish].into_iter().chain(drivers))))
            }
            _ => None,
        }
    }

    pub fn job(&self) -> Option<&Job<'_>> {
        match *self {
            Self::Run(job) | Self::CallEach { job, .. } => Some(job),
            _ => None,
        }
    }

    pub fn has_a_driver(&self) -> bool {
        matches!(self, Self::CallEach { .. }) || self.job().is_some_and(|job| !job.driver.is_empty())
    }

    /// The contents of `snippet.py`, if code is to run.
    pub fn snippet(&self) -> Option<&str> {
        if let Self::Script { source } = self { Some(source) } else { Some(&self.job()?.program.source) }
    }

    pub fn files(&self) -> &GivenFiles {
        self.job().map_or(GivenFiles::NONE, |job| job.files)
    }

    /// The line of each statement that has counters.
    pub fn lines(&self) -> Arc<[u32]> {
        self.job().map(|job| Arc::clone(&job.program.lines)).unwrap_or_default()
    }
}

/// A command and its arguments, each after its length, and all after their total length.
fn message(fields: &[&[u8]]) -> Vec<u8> {
    let length = |bytes: usize| (bytes as u64).to_le_bytes();
    let mut encoded = length(fields.iter().map(|field| 8 + field.len()).sum()).to_vec();
    for field in fields {
        encoded.extend(length(field.len()));
        encoded.extend(*field);
    }
    encoded
}

pub enum CounterHit {
    /// The statement of this number is covered. `branch` is the way that its test went, if it has one.
    Statement { number: usize, branch: Option<bool> },
    /// A condition inside a statement went one way.
    Condition(Mark),
}

impl CounterHit {
    pub fn from_fd(fd: u32) -> Option<Self> {
        if let Some(offset) = fd.checked_sub(FIRST_CONDITION_FD) {
            let (site, way) = (offset / 2, offset % 2 == 1);
            return Some(Self::Condition(Mark { line: site >> 8, site: site as u8, way: Some(way) }));
        }
        let offset = fd.checked_sub(FIRST_COUNTER_FD)? as usize;
        Some(Self::Statement { number: offset / 3, branch: [None, Some(true), Some(false)][offset % 3] })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Began(Phase),
    Failed(Box<Failure>),
    /// An exception is passing through the snippet, and may yet be caught.
    Raised(Box<Failure>),
    Exited {
        status: i32,
        line: Option<u32>,
    },
    Effect(ReportedEffect),
    /// The code that this line evaluated follows.
    Payload {
        line: u32,
    },
    Observed(Observation),
    /// What the decoy machine has found since it last said.
    Explored(Exploration),
    /// The stand-in for this missing dependency was used.
    StoodIn(String),
    ThreadHazard(ThreadHazard),
    /// The last statement of one of many drivers begins, and that driver is done.
    Calling {},
    Called(Box<CallReport>),
    Step(RecordedStep),
    /// What a variable held at the end.
    Left {
        name: String,
        value: String,
    },
    /// The marshalled code follows.
    Compiled {
        lines: Vec<u32>,
    },
    Invalid(Invalid),
    /// The answer follows.
    Answered {},
    /// The picture's file follows.
    Figure {
        name: String,
    },
}

impl Event {
    /// Splits a write into a line of JSON, of at most `limit` bytes, and the raw bytes after it.
    pub fn decode(write: &[u8], limit: usize) -> Option<(Self, &[u8])> {
        let end = write.iter().take(limit).position(|&byte| byte == b'\n')?;
        Some((serde_json::from_slice(&write[..end]).ok()?, &write[end + 1..]))
    }
}
