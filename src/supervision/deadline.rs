//! When a command must end. Its searches stop a little before that, to leave time for reporting what they found.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::cancellation::Cancellation;
use crate::schema::Stop;

/// The share of the time that is kept for reporting,
const RESERVED_SHARE: f64 = 0.25;
/// up to this much, which is also what is left after an interrupt.
const MAX_RESERVE: Duration = Duration::from_secs(5);

/// Its clones are one deadline. The default never comes.
#[derive(Clone, Debug, Default)]
pub struct Deadline(Option<Arc<Schedule>>);

#[derive(Debug)]
struct Schedule {
    end_of_searching: Option<Instant>,
    end: Option<Instant>,
    interrupt: Arc<AtomicBool>,
    time_after_interrupt: Duration,
    /// When the interrupt was first noticed. A signal handler can only set the flag.
    interrupted_at: OnceLock<Instant>,
}

impl Deadline {
    pub const NEVER: Self = Self(None);

    /// It comes when `time` is up, or soon after `interrupt` is set.
    pub fn new(time: Option<Duration>, interrupt: Arc<AtomicBool>) -> Self {
        Self::scheduled(time, interrupt, MAX_RESERVE)
    }

    /// It comes when `time` is up, or as soon as it is cancelled, since nobody then waits for a report.
    pub fn cancellable(time: Option<Duration>, cancellation: &Cancellation) -> Self {
        Self::scheduled(time, Arc::clone(&cancellation.0), Duration::ZERO)
    }

    fn scheduled(time: Option<Duration>, interrupt: Arc<AtomicBool>, time_after_interrupt: Duration) -> Self {
        let end = time.and_then(|time| Instant::now().checked_add(time));
        let end_of_searching = end.zip(time).map(|(end, time)| end - time.mul_f64(RESERVED_SHARE).min(MAX_RESERVE));
        let interrupted_at = OnceLock::new();
        Self(Some(Arc::new(Schedule { end_of_searching, end, interrupt, time_after_interrupt, interrupted_at })))
    }

    /// One that leaves searches this `share` of the time that they still have, so that work after them gets a turn.
    pub fn part(&self, share: f64) -> Self {
        let Some(whole) = self.0.as_ref().filter(|_| share < 1.0) else { return self.clone() };
        let now = Instant::now();
        let nearer = |moment: Option<Instant>| Some(now + moment?.saturating_duration_since(now).mul_f64(share));
        Self(Some(Arc::new(Schedule {
            end_of_searching: nearer(whole.end_of_searching),
            end: nearer(whole.end),
            interrupt: Arc::clone(&whole.interrupt),
            time_after_interrupt: whole.time_after_interrupt,
            interrupted_at: whole.interrupted_at.clone(),
        })))
    }

    /// Why searches must stop and report, if they must.
    pub fn stop(&self) -> Option<Stop> {
        let schedule = self.0.as_ref()?;
        match schedule.interrupted_at() {
            Some(_) => Some(Stop::Interrupt),
            None => is_past(schedule.end_of_searching).then_some(Stop::Time),
        }
    }

    /// Whether there is no time left even to report.
    pub fn has_passed(&self) -> bool {
        let Some(schedule) = &self.0 else { return false };
        is_past(schedule.end) || is_past(schedule.interrupted_at().map(|at| at + schedule.time_after_interrupt))
    }
}

impl Schedule {
    fn interrupted_at(&self) -> Option<Instant> {
        self.interrupt.load(Ordering::Relaxed).then(|| *self.interrupted_at.get_or_init(Instant::now))
    }
}

fn is_past(moment: Option<Instant>) -> bool {
    moment.is_some_and(|moment| moment <= Instant::now())
}

#[test]
fn an_interrupt_stops_searches_and_leaves_time_to_report() {
    let interrupt = Arc::<AtomicBool>::default();
    let deadline = Deadline::new(Some(Duration::from_secs(3600)), Arc::clone(&interrupt));
    assert_eq!((deadline.stop(), deadline.has_passed()), (None, false));
    interrupt.store(true, Ordering::Relaxed);
    assert_eq!((deadline.stop(), deadline.has_passed()), (Some(Stop::Interrupt), false));

    let past = Deadline::new(Some(Duration::ZERO), Arc::default());
    assert_eq!((past.stop(), past.has_passed()), (Some(Stop::Time), true));
}

#[test]
fn a_part_ends_before_the_whole_and_shares_its_interrupt() {
    let interrupt = Arc::<AtomicBool>::default();
    let whole = Deadline::new(Some(Duration::from_secs(3600)), Arc::clone(&interrupt));
    let half = whole.part(0.5);
    assert_eq!([&whole.part(0.0), &half, &whole].map(Deadline::stop), [Some(Stop::Time), None, None]);
    interrupt.store(true, Ordering::Relaxed);
    assert_eq!(half.stop(), Some(Stop::Interrupt));
}

#[test]
fn a_cancellation_leaves_no_time() {
    let cancellation = Cancellation::default();
    let deadline = Deadline::cancellable(Some(Duration::MAX), &cancellation);
    assert!(!deadline.has_passed());
    cancellation.cancel();
    assert!(deadline.has_passed());
}
