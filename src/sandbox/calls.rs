//! Tells the calls of one run apart: each gets the counters that fired while it was under way.

use std::time::Duration;

use crate::trace::{CallReport, Mark};

#[derive(Clone, Default)]
pub struct CallLog {
    pub reports: Vec<CallReport>,
    /// What the host has seen of the call that is under way.
    pending: Option<CallReport>,
    /// A driver's values may depend on the clock as well as its call.
    has_read_the_clock: bool,
}

impl CallLog {
    pub fn begin(&mut self) {
        self.pending = Some(CallReport::default());
    }

    pub fn is_under_way(&self) -> bool {
        self.pending.is_some()
    }

    pub fn mark(&mut self, mark: Mark) {
        if let Some(call) = &mut self.pending {
            call.marks.insert(mark);
        }
    }

    pub fn note_clock_reading(&mut self) {
        self.has_read_the_clock = true;
    }

    pub fn note_waiting(&mut self, time: Duration) {
        if let Some(call) = &mut self.pending {
            call.waited = call.waited.saturating_add(time);
        }
    }

    pub fn pending_bytes(&self) -> usize {
        size_of::<CallReport>() + self.pending.as_ref().map_or(0, |call| call.marks.len() * size_of::<Mark>())
    }

    pub fn end(&mut self, reported: CallReport) {
        let CallReport { marks, waited, .. } = self.pending.take().unwrap_or_default();
        let read_the_clock = std::mem::take(&mut self.has_read_the_clock);
        self.reports.push(CallReport { marks, waited, read_the_clock, ..reported });
    }
}
