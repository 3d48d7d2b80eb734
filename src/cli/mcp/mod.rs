//! `partex mcp`: the Model Context Protocol over standard input and output.

mod replies;
mod requests;
mod tools;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;
use std::{panic, thread};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Semaphore;

use super::error::CommandError;
use super::flags::{self, SearchFlags};
use super::{Status, progress};
use crate::engine::Error;
use requests::Request;
use tools::Tools;

const INSTRUCTIONS: &str = "Runs Python in a WebAssembly sandbox, even when names, files or libraries are missing. \
    Send code as text: nothing is read from or written to the host. To check an edit, use `diff`, or `run` before it \
    and `replay` after.";

const EXAMPLES: &str = "\
Examples:
  partex mcp                                   serve run, exec, diff and replay
  partex mcp --max-runs 200 --max-seconds 20   with lower caps on what a client may ask for";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Mcp {
    /// The wall time of one call; at its end a search gives what it has found
    #[arg(long, value_name = "SECONDS", default_value_t = 120.0, value_parser = flags::seconds)]
    max_seconds: f64,

    #[command(flatten)]
    search: SearchFlags,
}

struct Server {
    tools: Arc<Tools>,
    /// One for each call that may be at work.
    workers: Arc<Semaphore>,
}

impl Mcp {
    pub(super) fn execute(self) -> Result<Status, CommandError> {
        if self.search.trajectory.is_some() {
            return Err(CommandError::Other("the server writes no trajectory".to_owned()));
        }
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let tools = Tools::new(progress::sandbox()?, self.search.options(cores)?, self.max_seconds);
        let server = Server { tools: Arc::new(tools), workers: Arc::new(Semaphore::new(cores)) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| CommandError::io("start a thread", &error))?;
        let served = runtime.block_on(async {
            let running = server.serve(rmcp::transport::stdio()).await.map_err(|error| error.to_string())?;
            running.waiting().await.map_err(|error| error.to_string())
        });
        // The client has gone, and nobody wants the calls that are still under way.
        runtime.shutdown_background();
        served.map(|_| Status::Done).map_err(|error| CommandError::Other(format!("cannot serve the client: {error}")))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("partex", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(requests::catalogue()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let request = Request::parse(&call.name, call.arguments.unwrap_or_default().into());
        let request =
            request.ok_or_else(|| ErrorData::invalid_params(format!("there is no tool {}", call.name), None))?;
        // A model can read a tool's error, and try again. It is never shown one of the protocol.
        let reply = match request {
            Ok(request) => self.perform(request, &context).await,
            Err(error) => Err(replies::problem("arguments", &Error::bad_arguments(error))),
        };
        Ok(reply.map_or_else(CallToolResult::structured_error, CallToolResult::structured).into())
    }
}

impl Server {
    async fn perform(&self, request: Request, context: &RequestContext<RoleServer>) -> tools::Reply {
        let failed = |cause: &str| replies::problem("server", &Error::internal(cause));
        let permit = context.ct.run_until_cancelled(Arc::clone(&self.workers).acquire_owned()).await;
        let permit = permit.and_then(Result::ok).ok_or_else(|| failed("cancelled"))?;
        let (options, seconds) = self.tools.grant(request.budget());
        let (tools, cancellation) = (Arc::clone(&self.tools), options.cancellation.clone());
        let mut work = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            panic::catch_unwind(panic::AssertUnwindSafe(|| tools.perform(request, &options, seconds)))
        });
        let finished = tokio::select! {
            finished = &mut work => Some(finished),
            () = context.ct.cancelled() => None,
            () = tokio::time::sleep(Duration::from_secs_f64(seconds)) => None,
        };
        cancellation.request();
        let finished = if let Some(finished) = finished { finished } else { work.await };
        finished.ok().and_then(Result::ok).unwrap_or_else(|| Err(failed("partex panicked")))
    }
}
