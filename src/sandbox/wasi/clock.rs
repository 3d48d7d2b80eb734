//! Virtual time: it depends only on what the guest has done, and sleeping takes none of the host's.

use std::time::Duration;

use super::Call;
use crate::sandbox::fs::{Errno, Result, START_NANOS};

const SECOND: u64 = 1_000_000_000;

/// What the monotonic clock reads at the start. Code takes zero to mean "long ago".
const UPTIME_NANOS: u64 = 86_400 * SECOND;

/// Roughly the speed of native CPython.
const FUEL_PER_NANO: u64 = 8;

const REALTIME: u32 = 0;
const MONOTONIC: u32 = 1;

const SUBSCRIPTION_BYTES: u32 = 48;
const MAX_SUBSCRIPTIONS: u32 = 4096;
const ON_CLOCK: u8 = 0;
const ABSOLUTE: u64 = 1;

#[derive(Clone, Default)]
pub struct Clock {
    /// Nanoseconds that passed without fuel being used.
    skipped: u64,
    readings: u64,
}

impl Clock {
    pub fn time_of_day(&self, fuel: u64) -> u64 {
        self.now(REALTIME, fuel)
    }

    fn now(&self, id: u32, fuel: u64) -> u64 {
        let working = fuel / FUEL_PER_NANO;
        match id {
            REALTIME => START_NANOS.saturating_add(self.skipped).saturating_add(working),
            MONOTONIC => UPTIME_NANOS.saturating_add(self.skipped).saturating_add(working),
            _processor_time => working,
        }
    }

    fn skip(&mut self, nanos: u64) {
        self.skipped = self.skipped.saturating_add(nanos);
    }

    /// Each reading takes longer than the last, up to a second. A few change nothing that a program would notice,
    /// and a loop that watches the clock for an hour ends after some 20,000.
    fn read(&mut self, id: u32, fuel: u64) -> u64 {
        self.readings += 1;
        self.skip(self.readings.saturating_pow(2).min(SECOND));
        self.now(id, fuel)
    }
}

impl Call<'_> {
    pub fn clock_res_get(&mut self, _id: u32, out: u32) -> Result<()> {
        self.memory.write_words(out, [1])
    }

    pub fn clock_time_get(&mut self, id: u32, _precision: u64, out: u32) -> Result<()> {
        self.host.recorder.calls.note_clock_reading();
        self.memory.write_words(out, [self.host.clock.read(id, self.fuel)])
    }

    /// Every descriptor is always ready. With none to watch, the clock jumps to the nearest deadline.
    pub fn poll_oneoff(&mut self, subscriptions: u32, events: u32, count: u32, out: u32) -> Result<()> {
        if count > MAX_SUBSCRIPTIONS {
            return Err(Errno::Invalid);
        }
        let mut waits = Vec::new();
        for index in 0..count {
            let address = subscriptions.checked_add(index * SUBSCRIPTION_BYTES).ok_or(Errno::Fault)?;
            let [userdata, kind, id, time, _precision, flags] = self.memory.words(address)?;
            let nanos = match kind as u8 {
                ON_CLOCK if flags & ABSOLUTE != 0 => time.saturating_sub(self.host.clock.now(id as u32, self.fuel)),
                ON_CLOCK => time,
                _ => 0,
            };
            waits.push((nanos, [userdata, u64::from(kind as u8) << 16, 0, 0]));
        }
        let shortest = waits.iter().map(|&(nanos, _)| nanos).min().ok_or(Errno::Invalid)?;
        self.host.clock.skip(shortest);
        self.host.recorder.calls.note_waiting(Duration::from_nanos(shortest));
        waits.retain(|&(nanos, _)| nanos == shortest);
        let ready: Vec<_> = waits.iter().flat_map(|(_, event)| event.map(u64::to_le_bytes)).collect();
        self.memory.write(events, ready.as_flattened())?;
        self.memory.write_size(out, waits.len())
    }
}
