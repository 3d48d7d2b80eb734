//! Which failed requests are made again, and how long after.

use std::time::{Duration, SystemTime};

use super::Progress;

/// The seconds before each retry. When they run out with no progress made, the failure is final.
const WAITS: [u64; 5] = [1, 2, 4, 8, 16];

/// The longest wait that a server may ask for. A longer one is a failure, since the same command resumes later.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Why a request did not deliver.
pub struct Failure {
    /// It may quote the server, so it must be escaped before it is shown.
    pub reason: String,
    pub kind: FailureKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailureKind {
    /// The same request would get the same answer, such as 404.
    Permanent,
    /// There was no answer: an unknown host, a closed port, a bad certificate.
    Unreachable,
    /// A busy server or a broken connection.
    Temporary { retry_after: Option<Duration> },
}

impl Failure {
    pub fn permanent(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), kind: FailureKind::Permanent }
    }

    pub fn broken(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), kind: FailureKind::Temporary { retry_after: None } }
    }
}

/// Counts the failures in a row, and waits longer after each.
pub struct Backoff<'a> {
    failures: usize,
    sleep: &'a dyn Fn(Duration),
}

impl<'a> Backoff<'a> {
    pub fn new(sleep: &'a dyn Fn(Duration)) -> Self {
        Self { failures: 0, sleep }
    }

    pub fn reset(&mut self) {
        self.failures = 0;
    }

    /// Returns when it is time to try again, or gives the reason not to.
    pub fn wait(&mut self, failure: Failure, progress: &mut dyn FnMut(Progress)) -> Result<(), String> {
        let Failure { reason, kind } = failure;
        let asked = match kind {
            FailureKind::Permanent => return Err(reason),
            FailureKind::Unreachable => Duration::ZERO,
            FailureKind::Temporary { retry_after } => retry_after.unwrap_or_default(),
        };
        if asked > LONGEST_WAIT {
            let (asked, longest) = (asked.as_secs(), LONGEST_WAIT.as_secs());
            return Err(format!("{reason}; it asks for a wait of {asked} s, and partex waits {longest} s at most"));
        }
        let Some(&seconds) = WAITS.get(self.failures) else {
            return Err(format!("{reason}; gave up after {} retries", WAITS.len()));
        };
        self.failures += 1;
        let wait = asked.max(Duration::from_secs(seconds));
        progress(Progress::Waiting { reason, wait });
        (self.sleep)(wait);
        Ok(())
    }
}

/// Reads a `Retry-After` header, which is a number of seconds or a date.
pub fn parse_retry_after(value: &str, now: SystemTime) -> Option<Duration> {
    if !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some(Duration::from_secs(value.parse().unwrap_or(u64::MAX)));
    }
    let wait = httpdate::parse_http_date(value).ok()?.duration_since(now).unwrap_or_default();
    Some(Duration::from_secs(wait.as_secs() + u64::from(wait.subsec_nanos() > 0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:00 GMT").unwrap() + Duration::from_millis(500);
        for (value, seconds) in [
            ("120", Some(120)),
            ("99999999999999999999999", Some(u64::MAX)),
            ("Sun, 06 Nov 1994 08:49:37 GMT", Some(37)),
            ("Sunday, 06-Nov-94 08:49:37 GMT", Some(37)),
            ("Sat, 05 Nov 1994 08:49:37 GMT", Some(0)),
            ("Sun, 99 Nov 0000 08:49:37 GMT", None),
            ("-1", None),
            ("soon", None),
            ("", None),
        ] {
            assert_eq!(parse_retry_after(value, now), seconds.map(Duration::from_secs), "{value}");
        }
    }
}
