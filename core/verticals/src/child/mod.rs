//! A vertical that runs as our child process and speaks over stdio.

mod group;
mod lines;
mod output;
mod process;

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use async_trait::async_trait;
use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use portico_protocol::{
    Effect, Payload, Server, Vertical, VerticalError, VerticalFailure, VerticalRequest,
};
use tokio::time::{Instant, timeout, timeout_at};

use self::process::Process;
use crate::{
    ReplyLimits,
    dialect::{self, Dialect, Greeting},
};

/// How long a server may be silent about `server/discover` before it is sent `initialize` too.
const DISCOVERY_WAIT: Duration = Duration::from_secs(3);
/// Longer than any request's deadline: a launcher may first have to download the server.
const START_TIMEOUT: Duration = Duration::from_secs(120);

/// How to start a server. It has no `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct ChildSettings {
    pub program: String,
    pub args: Vec<String>,
    /// Added to the few variables that every program needs; the rest of ours is not passed on.
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
    pub limits: ReplyLimits,
}

impl ChildSettings {
    pub fn new(program: impl Into<String>, args: Vec<String>) -> Self {
        let limits = ReplyLimits::default();
        Self { program: program.into(), args, env: BTreeMap::new(), cwd: None, limits }
    }
}

/// A server that is started when first needed, started again after it exits or blocks, and ended on
/// drop.
pub struct ChildVertical {
    settings: Arc<ChildSettings>,
    /// The latest start. It outlives the request that began it, so a slow server gets to finish.
    start: Mutex<Option<Start>>,
}

type Start = Shared<BoxFuture<'static, Result<Arc<Link>, VerticalError>>>;

struct Link {
    process: Process,
    greeting: Greeting,
}

impl ChildVertical {
    pub fn new(settings: ChildSettings) -> Self {
        Self { settings: Arc::new(settings), start: Mutex::new(None) }
    }

    fn link(&self) -> Start {
        let mut latest = self.start.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|start| match start.clone().now_or_never() {
            Some(link) => !link.is_ok_and(|link| link.process.is_running()),
            None => false,
        });
        latest.get_or_insert_with(|| start(self.settings.clone()).boxed().shared()).clone()
    }
}

#[async_trait]
impl Vertical for ChildVertical {
    async fn describe(&self, deadline: Instant) -> Result<Server, VerticalError> {
        let link =
            timeout_at(deadline, self.link()).await.map_err(|_| VerticalError::Timeout)??;
        Ok(link.greeting.server.clone())
    }

    async fn request(&self, request: VerticalRequest) -> Result<Payload, VerticalFailure> {
        let link = timeout_at(request.deadline, self.link()).await;
        let link = link.unwrap_or(Err(VerticalError::Timeout));
        let link = link.map_err(|error| VerticalFailure { error, effect: Effect::NotRun })?;
        let answer =
            timeout_at(request.deadline, link.process.ask(link.greeting.dialect, &request));
        Ok(answer.await.unwrap_or(Err(VerticalError::Timeout))?)
    }
}

async fn start(settings: Arc<ChildSettings>) -> Result<Arc<Link>, VerticalError> {
    let deadline = Instant::now() + START_TIMEOUT;
    let link = async {
        let mut process = Process::start(&settings)?;
        let mut greeting = greet(&process, deadline).await;
        // Some legacy servers exit when their first message is not `initialize`.
        if !process.is_running() {
            process = Process::start(&settings)?;
            greeting = initialize(&process, deadline).await;
        }
        Ok(Arc::new(Link { greeting: greeting?, process }))
    };
    timeout_at(deadline, link).await.unwrap_or(Err(VerticalError::Timeout)).map_err(|error| {
        match error {
            VerticalError::Interrupted(ending) => VerticalError::Unreachable(ending),
            other => other,
        }
    })
}

async fn greet(process: &Process, deadline: Instant) -> Result<Greeting, VerticalError> {
    let request = dialect::discover(deadline);
    let discovery = process.ask(Dialect::Modern, &request);
    let mut discovery = std::pin::pin!(discovery.map(|it| Greeting::from_discover(it.ok()?)));
    match timeout(DISCOVERY_WAIT, &mut discovery).await {
        Ok(Some(modern)) => Ok(modern),
        Ok(None) => initialize(process, deadline).await,
        // It is slow to start, or ignores what it does not know. If it accepts `initialize` it has
        // settled on the legacy era, whatever it says to the discovery.
        Err(_) => match initialize(process, deadline).await {
            Err(refusal) => timeout(DISCOVERY_WAIT, discovery).await.ok().flatten().ok_or(refusal),
            legacy => legacy,
        },
    }
}

async fn initialize(process: &Process, deadline: Instant) -> Result<Greeting, VerticalError> {
    let request = dialect::initialize(&dialect::discover(deadline));
    let outcome = process.ask(Dialect::Legacy(None), &request).await;
    let greeting = Greeting::from_initialize(outcome)?;
    process.tell(dialect::INITIALIZED.into()).await?;
    Ok(greeting)
}
