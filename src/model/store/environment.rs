//! The token and the proxy, found where the hub's own clients find them.

use std::path::PathBuf;
use std::{env, fs};

use ureq::http::Uri;
use ureq::{Proxy, ProxyProtocol};

use super::Error;

/// In order of preference. ureq's own order starts with `ALL_PROXY`, even if that is SOCKS, which it then ignores.
const PROXY_VARIABLES: [&str; 6] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy"];

/// An empty one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    Some(env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// `HF_TOKEN`, or else the one that `hf auth login` saved. A public model needs none, so the file need not be there.
pub fn token() -> Result<Option<String>, Error> {
    let saved = || {
        let path = token_file().filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))?;
        let token = fs::read_to_string(&path).ok()?.trim_start_matches('\u{feff}').trim().to_owned();
        (!token.is_empty()).then(|| (token, path.display().to_string()))
    };
    match variable("HF_TOKEN").map(|token| (token, "HF_TOKEN".into())).or_else(saved) {
        Some((token, place)) if !token.bytes().all(|byte| byte.is_ascii_graphic()) => Err(Error::BadToken { place }),
        found => Ok(found.map(|(token, _)| token)),
    }
}

/// It is under `~/.cache` on every platform.
fn token_file() -> Option<PathBuf> {
    let path = |name| {
        let path = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
        match path.strip_prefix("~") {
            Ok(rest) => Some(env::home_dir()?.join(rest)),
            Err(_) => Some(path),
        }
    };
    let cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(cache()?.join("huggingface")));
    path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))
}

fn is_on(name: &str) -> bool {
    variable(name).is_some_and(|value| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str()))
}

/// The first HTTP proxy that is set. If there are only others, to connect directly would go against the user's wish.
pub fn proxy(endpoint: &str) -> Result<Option<Proxy>, Error> {
    let mut unusable = None;
    for name in PROXY_VARIABLES {
        let Some(address) = variable(name) else { continue };
        match parse_proxy(&address) {
            Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
                return Ok(Some(proxy));
            }
            Ok(_) => unusable = unusable.or(Some(Error::SocksProxy(name))),
            Err(_) => unusable = unusable.or(Some(Error::BadProxy(name))),
        }
    }
    unusable.filter(|_| !is_exempt(endpoint)).map_or(Ok(None), Err)
}

/// `Proxy::new` alone knows nothing of `NO_PROXY`.
fn parse_proxy(address: &str) -> Result<Proxy, ureq::Error> {
    let parsed = Proxy::new(address)?;
    let mut builder = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
    if let Some(username) = parsed.username() {
        builder = builder.username(username);
    }
    if let Some(password) = parsed.password() {
        builder = builder.password(password);
    }
    with_exemptions(builder)
}

fn with_exemptions(builder: ureq::ProxyBuilder) -> Result<Proxy, ureq::Error> {
    let hosts = variable("NO_PROXY").or_else(|| variable("no_proxy")).unwrap_or_default();
    hosts.split(',').map(str::trim).fold(builder, ureq::ProxyBuilder::no_proxy).build()
}

/// Whether `NO_PROXY` names its host.
fn is_exempt(url: &str) -> bool {
    let any_proxy = with_exemptions(Proxy::builder(ProxyProtocol::Http));
    any_proxy.is_ok_and(|proxy| url.parse::<Uri>().is_ok_and(|uri| proxy.is_no_proxy(&uri)))
}
