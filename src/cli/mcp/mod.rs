//! `partex mcp`: the Model Context Protocol over standard input and output.

mod project;
mod replies;
mod requests;
mod tools;
mod transport;

use std::convert::Infallible;
use std::sync::Arc;

use std::thread;
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Semaphore;

use super::error::CommandError;
use super::flags::SearchFlags;
use super::{Status, supervising};
use crate::engine::Error;
use crate::schema::Stop;
use crate::supervision::Progress;
use requests::Request;
use tools::{Grant, Tools};
use transport::Stdio;

const INSTRUCTIONS: &str = "Runs Python in a WebAssembly sandbox, even when names, files or libraries are missing. \
    Nothing is written to the host, and nothing is read from it but the server's project, as it is at each call. To \
    check an edit, use `diff`, or `run` before it and `replay` after. `check` finds crashes, `tests` writes pytest files, \
    and `inspect` shows what untrusted code would do.";

const EXAMPLES: &str = "\
Examples:
  partex mcp                                   serve the tools, for code that is sent as text
  partex mcp --project . --site .venv          and for the files of a project, with its dependencies
  partex mcp --max-runs 200 --max-seconds 20   with lower caps on what a client may ask for";

/// Clients give up after a minute.
const USUAL_TIME: Duration = Duration::from_secs(45);
const MAX_SECONDS: &str = "The wall time of one call, which then gives what it has found [default: 45]";
/// How long after its time a call is answered with an error, whatever is holding it up.
const LATE_REPLY: Duration = Duration::from_secs(2);
const BETWEEN_NOTIFICATIONS: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("max_seconds", |arg| arg.help(MAX_SECONDS)))]
pub struct Mcp {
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
        let (jobs, max_time) = (supervising::jobs(None), self.search.budget.max_time().unwrap_or(USUAL_TIME));
        let tools = Arc::new(Tools::new(self.search.options(jobs)?, max_time));
        let server = Server { tools: Arc::clone(&tools), workers: Arc::new(Semaphore::new(jobs)) };
        thread::Builder::new().spawn(move || _ = tools.sandbox()).map_err(CommandError::no_thread)?;
        let stdio = Stdio::open().map_err(CommandError::no_thread)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(CommandError::no_thread)?;
        let served = runtime.block_on(async {
            let running = server.serve(stdio).await.map_err(|error| error.to_string())?;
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
        let grant = self.tools.grant(request.budget());
        let stopped = |stop| Err(replies::problem("server", &Error::stopped(stop)));
        let reply = tokio::select! {
            reply = self.work(request, grant.clone()) => reply,
            () = context.ct.cancelled() => stopped(Stop::Interrupt),
            // The work ends in time by itself, unless it is still waiting for a worker or for the sandbox.
            () = tokio::time::sleep(grant.time + LATE_REPLY) => stopped(Stop::Time),
            never = send_progress(&grant.options.supervision.progress, context) => match never {},
        };
        grant.options.cancellation.cancel();
        reply
    }

    async fn work(&self, request: Request, grant: Grant) -> tools::Reply {
        let (tools, permit) = (Arc::clone(&self.tools), Arc::clone(&self.workers).acquire_owned().await);
        let finished = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            tools.perform(request, &grant)
        });
        finished.await.unwrap_or_else(|_| Err(replies::problem("server", &Error::internal("partex panicked"))))
    }
}

/// For as long as the call lasts, if the client gave a token for that. What increases is the seconds so far.
async fn send_progress(progress: &Progress, context: &RequestContext<RoleServer>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let start = Instant::now();
    loop {
        let mut notification = ProgressNotificationParam::new(token.clone(), start.elapsed().as_secs_f64());
        notification.message = Some(progress.latest());
        _ = context.peer.notify_progress(notification).await;
        tokio::time::sleep(BETWEEN_NOTIFICATIONS).await;
    }
}
