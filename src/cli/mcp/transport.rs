//! One message to a line. rmcp's own transport drops a line that is not JSON, and its client would wait for ever.

use std::io::{self, BufRead, Read};
use std::thread;

use rmcp::model::{ClientJsonRpcMessage, ErrorData, ServerJsonRpcMessage};
use rmcp::{RoleServer, transport};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::cli::console;

const MAX_MESSAGE_BYTES: u64 = 16 << 20;

pub struct Stdio(mpsc::UnboundedReceiver<ClientJsonRpcMessage>);

impl Stdio {
    pub fn open() -> io::Result<Self> {
        let (sender, messages) = mpsc::unbounded_channel();
        let read = move || {
            while let Ok(Some(line)) = next_line(&mut io::stdin().lock()) {
                match parse(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)) {
                    Ok(Some(message)) => _ = sender.send(message),
                    Ok(None) => {}
                    Err(reply) => _ = console::show_json(&reply),
                }
            }
        };
        thread::Builder::new().spawn(read)?;
        Ok(Self(messages))
    }
}

impl transport::Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(console::show_json(&message).map_err(|_| io::Error::other("cannot write a reply")))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Of one that is too long, only the start.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? as u64 == MAX_MESSAGE_BYTES && !line.ends_with(b"\n")
    {
        input.skip_until(b'\n')?;
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

/// The message, if there is one to act on; or else the reply that refuses it.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    /// What is skipped is not decoded, so this can be read from a request with a lone surrogate in it.
    #[derive(Deserialize)]
    struct Envelope {
        /// Even `null` asks for a reply.
        #[serde(default, deserialize_with = "present")]
        id: Option<Value>,
        method: Option<IgnoredAny>,
    }
    let envelope = serde_json::from_slice::<Envelope>(line).ok().filter(|_| line.trim_ascii().starts_with(b"{"));
    let id = envelope.as_ref().and_then(|it| it.id.as_ref());
    let is_a_notification = id.is_none() && envelope.as_ref().is_some_and(|it| it.method.is_some());
    let error = match serde_json::from_slice(line) {
        // That is how rmcp reads a request whose id it cannot.
        Ok(ClientJsonRpcMessage::Notification(_)) if id.is_some() => {
            ErrorData::invalid_request("the id must be a string or an integer", None)
        }
        Ok(message) => return Ok(Some(message)),
        Err(_) if is_a_notification || line.trim_ascii().is_empty() => return Ok(None),
        Err(_) if line.len() as u64 >= MAX_MESSAGE_BYTES => {
            ErrorData::invalid_request(format!("the message is over {} MiB", MAX_MESSAGE_BYTES >> 20), None)
        }
        Err(cause) if cause.is_data() => ErrorData::invalid_request("the message is no request of JSON-RPC 2.0", None),
        Err(_) if envelope.is_some() => {
            ErrorData::parse_error("the message has a lone surrogate escape, is not UTF-8, or nests too deeply", None)
        }
        Err(cause) => ErrorData::parse_error(format!("the message is not JSON: {cause}"), None),
    };
    Err(json!({"jsonrpc": "2.0", "id": id.cloned().or_else(|| leading_id(line)), "error": error}))
}

fn present<'de, D: Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

/// The id of a message that is broken or cut short only after that.
fn leading_id(line: &[u8]) -> Option<Value> {
    let pattern = regex::bytes::Regex::new(r#"^\s*\{[^{]*?"id"\s*:\s*(-?\d+|"[^"\\]*")\s*[,}]"#).ok()?;
    serde_json::from_slice(pattern.captures(line)?.get(1)?.as_bytes()).ok()
}
