//! Speaks to Hugging Face, or a mirror of it, and honours the variables that its own clients do.

use std::io::Read;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::{Error, Source};
use crate::model::llama::digest::is_sha256;

const ENDPOINT: &str = "https://huggingface.co";

/// How long the other end may be silent. A download as a whole may take any time.
const PATIENCE: Duration = Duration::from_secs(60);

const MOST_REDIRECTS: usize = 5;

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
    pub fn from_environment() -> Self {
        let variable = |name| Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty());
        let config = Agent::config_builder()
            .user_agent(concat!("partex/", env!("CARGO_PKG_VERSION")))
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
        let endpoint = variable("HF_ENDPOINT").as_deref().unwrap_or(ENDPOINT).trim_end_matches('/').to_owned();
        Self { agent: config.into(), endpoint, token: variable("HF_TOKEN") }
    }

    pub(super) fn describe(&self, source: &Source) -> Result<Remote, Error> {
        let mut url = format!("{}/{}/resolve/main/{}", self.endpoint, source.repository, source.file);
        for _ in 0..MOST_REDIRECTS {
            let refused = |reason| Error::Refused { url: url.clone(), reason };
            // The checksum is in the hub's own answer, which redirects to storage that does not know it.
            let response = self.send(self.agent.head(&url).config().max_redirects(0).build()).map_err(refused)?;
            let linked = header(&response, "x-linked-etag");
            if linked.is_none()
                && response.status().is_redirection()
                && let Some(moved) = header(&response, "location")
            {
                url = if moved.starts_with('/') { format!("{}{moved}", self.origin()) } else { moved.to_owned() };
                continue;
            }
            let tag = linked.or(header(&response, "etag")).map(|tag| tag.trim_start_matches("W/").trim_matches('"'));
            let size = header(&response, "x-linked-size").or(header(&response, "content-length"));
            return match (tag.filter(|tag| is_sha256(tag)), size.and_then(|size| size.parse().ok())) {
                (Some(sha256), Some(size)) => Ok(Remote { url, size, sha256: sha256.into() }),
                _ => Err(refused("the server gives no size and SHA-256 to check it by".into())),
            };
        }
        Err(Error::Refused { url, reason: "too many redirects".into() })
    }

    /// The file from `offset` on, or from the start if the server cannot do that; and which of the two it is.
    pub(super) fn read_from(&self, remote: &Remote, offset: u64) -> Result<(u64, impl Read + use<>), String> {
        let response = self.send(self.agent.get(&remote.url).header("range", format!("bytes={offset}-")))?;
        let start = if response.status() == StatusCode::PARTIAL_CONTENT { offset } else { 0 };
        Ok((start, response.into_body().into_reader().take(remote.size - start)))
    }

    fn send(&self, mut request: RequestBuilder<WithoutBody>) -> Result<Response<Body>, String> {
        let is_for_hub =
            request.uri_ref().is_some_and(|uri| uri.to_string().starts_with(&format!("{}/", self.origin())));
        if let Some(token) = self.token.as_ref().filter(|_| is_for_hub) {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let response = request.call().map_err(|error| error.into_io().to_string())?;
        let advice = match response.status().as_u16() {
            ..=399 => return Ok(response),
            401 | 403 => "; check the name, and set HF_TOKEN if the model is private or gated",
            404 => "; check the names of the repository and the file",
            _ => "",
        };
        Err(format!("the server answered {}{advice}", response.status()))
    }

    /// The endpoint without its path, which a mirror may have.
    fn origin(&self) -> &str {
        self.endpoint.match_indices('/').nth(2).map_or(&self.endpoint, |(end, _)| &self.endpoint[..end])
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
