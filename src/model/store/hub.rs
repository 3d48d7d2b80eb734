//! Speaks to Hugging Face, or a mirror of it.
//!
//! Not with `hf-hub`: it neither resumes nor checks a download, hides its token lookup, and needs reqwest and Xet.

use std::io::{ErrorKind, Read};
use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, Proxy, RequestBuilder};

use super::retry::{Backoff, Failure, FailureKind, parse_retry_after};
use super::{Error, Progress, Source, environment};
use crate::model::llama::digest::is_sha256;

const ENDPOINT: &str = "https://huggingface.co";

/// How long the other end may be silent. A download as a whole may take any time.
const PATIENCE: Duration = Duration::from_secs(60);

const MOST_REDIRECTS: usize = 5;

/// How many bytes of a refusal are read in search of its message.
const LONGEST_ERROR_BODY: u64 = 1 << 16;

/// How many characters of that message are passed on.
const LONGEST_MESSAGE: usize = 500;

pub struct Hub {
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

/// A file, as the hub describes it.
pub struct Remote {
    pub url: String,
    pub size: u64,
    pub sha256: String,
}

impl Hub {
    pub fn from_environment() -> Result<Self, Error> {
        let endpoint = environment::variable("HF_ENDPOINT").unwrap_or_else(|| ENDPOINT.into());
        Ok(Self::new(&endpoint, environment::token()?, environment::proxy(&endpoint)?))
    }

    pub fn new(endpoint: &str, token: Option<String>, proxy: Option<Proxy>) -> Self {
        let config = Agent::config_builder()
            .user_agent(concat!("partex/", env!("CARGO_PKG_VERSION")))
            .proxy(proxy)
            // The system's certificates, which include those of a company's proxy.
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            // The token is for the hub, and not for the storage that it redirects to.
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            // Sizes and ranges must count the file's own bytes.
            .accept_encoding("identity")
            .http_status_as_error(false)
            .timeout_connect(Some(PATIENCE))
            .timeout_per_read(Some(PATIENCE))
            .build();
        Self { agent: config.into(), endpoint: endpoint.trim_end_matches('/').to_owned(), token }
    }

    pub fn describe(
        &self,
        source: &Source,
        backoff: &mut Backoff,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Remote, Error> {
        let file = format!("/resolve/main/{}", source.file);
        let mut url = format!("{}/{}{file}", self.endpoint, source.repository);
        for _ in 0..MOST_REDIRECTS {
            let refused = |reason| Error::Refused { url: url.clone(), reason };
            let response = loop {
                match self.head(&url) {
                    Ok(response) => break response,
                    // A wrong address or no network, most likely, which no wait would mend.
                    Err(Failure { reason, kind: FailureKind::Unreachable }) => return Err(refused(reason)),
                    Err(failure) => backoff.wait(failure, progress).map_err(refused)?,
                }
            };
            let linked = header(&response, "x-linked-etag");
            if linked.is_none()
                && response.status().is_redirection()
                && let Some(moved) = header(&response, "location")
            {
                url = if moved.starts_with('/') { format!("{}{moved}", self.origin()) } else { moved.to_owned() };
                continue;
            }
            // A mirror may serve the file itself. The ETag of storage looks the same, but is a Xet hash.
            let is_served_by_hub = response.status().is_success() && self.is_own(&url) && url.ends_with(&file);
            let own = |name| header(&response, name).filter(|_| is_served_by_hub);
            let tag = linked.or(own("etag")).map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
            let length = header(&response, "content-length").filter(|_| response.status().is_success());
            let size = header(&response, "x-linked-size").or(length);
            return match (tag.filter(|tag| is_sha256(tag)), size.and_then(|size| size.parse().ok())) {
                (Some(sha256), Some(size)) => Ok(Remote { url, size, sha256: sha256.into() }),
                _ => Err(refused("the server gives no size and SHA-256 to check it by".into())),
            };
        }
        Err(Error::Refused { url, reason: "too many redirects".into() })
    }

    /// The file from `offset` on, or from the start if the server cannot do that; and which of the two it is.
    pub fn read_from(&self, remote: &Remote, offset: u64) -> Result<(u64, impl Read + use<>), Failure> {
        let mut response = self.send(self.agent.get(&remote.url).header("range", format!("bytes={offset}-")))?;
        if is_refusal(&response) {
            let message = error_message(&mut response);
            return Err(refusal(&response, message));
        }
        let start = if response.status() == StatusCode::PARTIAL_CONTENT { offset } else { 0 };
        Ok((start, response.into_body().into_reader().take(remote.size - start)))
    }

    /// Follows no redirect: the checksum is in the hub's own answer, and storage does not know it.
    fn head(&self, url: &str) -> Result<Response<Body>, Failure> {
        let mut response = self.send(self.agent.head(url).config().max_redirects(0).build())?;
        if !is_refusal(&response) {
            return Ok(response);
        }
        // An answer to HEAD has no body, where the message may be. A busy server is spared the second request.
        let from_body = || {
            let request = self.agent.get(url).header("range", "bytes=0-0").config().max_redirects(0).build();
            error_message(&mut self.send(request).ok().filter(is_refusal)?)
        };
        let message = match error_message(&mut response) {
            None if !is_temporary(response.status()) => from_body(),
            message => message,
        };
        Err(refusal(&response, message))
    }

    /// `Ok` is any answer, even a refusal.
    fn send(&self, mut request: RequestBuilder<WithoutBody>) -> Result<Response<Body>, Failure> {
        let is_for_hub = request.uri_ref().is_some_and(|uri| self.is_own(&uri.to_string()));
        if let Some(token) = self.token.as_ref().filter(|_| is_for_hub) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|error| {
            let error = error.into_io();
            match error.kind() {
                ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted | ErrorKind::UnexpectedEof => {
                    Failure::broken(error.to_string())
                }
                _ => Failure { reason: error.to_string(), kind: FailureKind::Unreachable },
            }
        })
    }

    fn is_own(&self, url: &str) -> bool {
        url.strip_prefix(self.origin()).is_some_and(|path| path.starts_with('/'))
    }

    /// The endpoint without its path, which a mirror may have.
    fn origin(&self) -> &str {
        self.endpoint.match_indices('/').nth(2).map_or(&self.endpoint, |(end, _)| &self.endpoint[..end])
    }
}

fn is_refusal(response: &Response<Body>) -> bool {
    response.status().as_u16() >= 400
}

fn is_temporary(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504 | 520..=524)
}

fn refusal(response: &Response<Body>, message: Option<String>) -> Failure {
    let status = response.status();
    let message = message.map(|message| format!(": \"{message}\"")).unwrap_or_default();
    let advice = match status.as_u16() {
        401 | 403 => "; check the name, and set HF_TOKEN or run `hf auth login` if the model is private or gated",
        404 => "; check the names of the repository and the file",
        _ => "",
    };
    let reason = format!("the server answered {status}{message}{advice}");
    if !is_temporary(status) {
        return Failure::permanent(reason);
    }
    // A date is by the server's clock, which ours may not agree with.
    let now = header(response, "date").and_then(|date| httpdate::parse_http_date(date).ok());
    let retry_after =
        header(response, "retry-after").and_then(|value| parse_retry_after(value, now.unwrap_or_else(SystemTime::now)));
    Failure { reason, kind: FailureKind::Temporary { retry_after } }
}

/// The server's own words, on one line: from `X-Error-Message`, or from a body such as `{"error": "Entry not found"}`.
fn error_message(response: &mut Response<Body>) -> Option<String> {
    let text = match response.headers().get("x-error-message").filter(|value| !value.is_empty()) {
        Some(value) => String::from_utf8_lossy(value.as_bytes()).into_owned(),
        None => {
            let body = response.body_mut().as_reader().take(LONGEST_ERROR_BODY);
            match serde_json::from_reader::<_, Value>(body).ok()?.get("error")? {
                Value::Array(errors) => errors.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; "),
                error => error.as_str()?.to_owned(),
            }
        }
    };
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(LONGEST_MESSAGE) {
        line.replace_range(end.., "...");
    }
    Some(line).filter(|line| !line.is_empty())
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
